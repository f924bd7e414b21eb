"""Colours: those of the user's terminal, and those that a child sets over them for its own pane."""

import re

from ccsm_tui.terminal.style import BACKGROUND, FOREGROUND, Style, attributes

# Keys are OSC codes as a child asks for them: "10" foreground, "11" background, "12" cursor, "4;N" indexed.
# Values are 0xRRGGBB.
Colours = dict[str, int]

_XTERM_16 = (
    *(0x000000, 0xCD0000, 0x00CD00, 0xCDCD00, 0x0000EE, 0xCD00CD, 0x00CDCD, 0xE5E5E5),
    *(0x7F7F7F, 0xFF0000, 0x00FF00, 0xFFFF00, 0x5C5CFF, 0xFF00FF, 0x00FFFF, 0xFFFFFF),
)
_LEVELS = (0, 95, 135, 175, 215, 255)
_CUBE = (red << 16 | green << 8 | blue for red in _LEVELS for green in _LEVELS for blue in _LEVELS)
_GREYS = (0x010101 * (8 + 10 * step) for step in range(24))
STANDARD: Colours = {f"4;{index}": colour for index, colour in enumerate((*_XTERM_16, *_CUBE, *_GREYS))}
STANDARD |= {"10": 0xE5E5E5, "11": 0x000000, "12": 0xE5E5E5}

_CHANNEL = "([0-9a-f]{1,4})"
_SPECIFICATION = re.compile(f"rgba?:{_CHANNEL}/{_CHANNEL}/{_CHANNEL}(?:/.*)?|#((?:[0-9a-f]{{3}}){{1,4}})", re.I)


def parse_colour(specification: str) -> int | None:
    if not (match := _SPECIFICATION.fullmatch(specification)):
        return None
    channels = list(match.groups()[:3])
    if digits := match[4]:
        step = len(digits) // 3
        channels = [digits[start : start + step] for start in range(0, len(digits), step)]
    return int.from_bytes(round(int(channel, 16) * 255 / (16 ** len(channel) - 1)) for channel in channels)


def format_colour(colour: int) -> str:
    return "rgb:" + "/".join(f"{channel:02x}" * 2 for channel in colour.to_bytes(3))


def is_dark(colour: int) -> bool:
    red, green, blue = colour.to_bytes(3)
    return 0.299 * red + 0.587 * green + 0.114 * blue < 128


def _key(slot: int, colour: str | None) -> str:
    if colour is None:
        return "10" if slot == FOREGROUND else "11"
    if colour.isdigit():
        return f"4;{int(colour) % 10 + (8 if int(colour) >= 90 else 0)}"
    return f"4;{colour[5:]}" if colour[3] == "5" else ""


def recolour(style: Style, overrides: Colours) -> Style:
    """The style with the child's own colours spelled out, so that they stay inside its pane."""
    parameters, bar, link = style.partition("|")
    slots = attributes(parameters)
    for slot in (FOREGROUND, BACKGROUND):
        if (colour := overrides.get(_key(slot, slots.get(slot)))) is not None:
            slots[slot] = ";".join(map(str, (slot, 2, *colour.to_bytes(3))))
    return ";".join(slots.values()) + bar + link
