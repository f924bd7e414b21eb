"""How a cell looks.

A style is a string: canonical SGR parameters, then `|` and the OSC 8 payload if the cell is a link. Equal
looks are equal strings, so styles compare, hash and serialise for free, and painting one is concatenation.
"""

from collections.abc import Iterator
from functools import lru_cache
from sys import intern

Style = str
PLAIN: Style = ""
# Marks cells that selective erasing spares. It sits in the link's place, which SGR leaves alone too.
PROTECTED = ";"
END_LINK = "\x1b]8;;\x1b\\"

# Each attribute has a slot, named by the SGR code that sets it.
FOREGROUND, BACKGROUND, UNDERLINE_COLOUR, _UNDERLINE = 38, 48, 58, 4
_SETS = {code: (code, str(code)) for code in (1, 2, 3, 4, 5, 7, 8, 9, 53)}
_SETS |= {6: (5, "5"), 21: (_UNDERLINE, "4:2")}
_SETS |= {code: (FOREGROUND, str(code)) for code in (*range(30, 38), *range(90, 98))}
_SETS |= {code: (BACKGROUND, str(code)) for code in (*range(40, 48), *range(100, 108))}
_CLEARS = {22: (1, 2), 23: (3,), 24: (4,), 25: (5,), 27: (7,), 28: (8,), 29: (9,), 55: (53,)}
_CLEARS |= {39: (FOREGROUND,), 49: (BACKGROUND,), 59: (UNDERLINE_COLOUR,)}


def _colour(slot: int, values: list[int]) -> str | None:
    # Underline colour is written with colons, so that a terminal without it skips it whole.
    joint = ":" if slot == UNDERLINE_COLOUR else ";"
    match values:
        case [5, index, *_]:
            return joint.join(map(str, (slot, 5, index & 255)))
        case [2, red, green, blue] | [2, _, red, green, blue]:
            colour_space = ("",) if joint == ":" else ()
            return joint.join(map(str, (slot, 2, *colour_space, red & 255, green & 255, blue & 255)))
    return None


def _take_colour(groups: Iterator[list[int]]) -> list[int]:
    kind = next(groups, [0])[0]
    wanted = {5: 1, 2: 3}.get(kind, 0)
    return [kind, *(group[0] for _, group in zip(range(wanted), groups, strict=False))]


def attributes(parameters: str) -> dict[int, str]:
    """The slots that these SGR parameters leave set, starting from plain."""
    slots: dict[int, str] = {}
    groups = ([int(value or 0) for value in group.split(":")] for group in parameters.split(";"))
    for code, *details in groups:
        if code in (FOREGROUND, BACKGROUND, UNDERLINE_COLOUR):
            if colour := _colour(code, details or _take_colour(groups)):
                slots[code] = colour
        elif code == _UNDERLINE and details:
            slots[code] = f"4:{details[0]}" if 2 <= details[0] <= 5 else "4"
            if details[0] == 0:
                del slots[code]
        elif details:
            continue
        elif code == 0:
            slots.clear()
        elif code in _SETS:
            slot, slots[slot] = _SETS[code]
        else:
            for slot in _CLEARS.get(code, ()):
                slots.pop(slot, None)
    return slots


@lru_cache(maxsize=8192)
def apply_sgr(style: Style, parameters: str) -> Style:
    current, bar, link = style.partition("|")
    slots = attributes(f"{current};{parameters}")
    return intern(";".join(slots[slot] for slot in sorted(slots)) + bar + link)


def with_link(style: Style, link: str) -> Style:
    return intern(style.partition("|")[0] + (f"|{link}" if link else ""))


@lru_cache(maxsize=1024)
def erased(style: Style) -> Style:
    """What a cell erased with this pen looks like: its background alone."""
    return intern(attributes(style.partition("|")[0]).get(BACKGROUND, PLAIN))


def styled(text: str, style: Style) -> str:
    """The text with the escapes that give it this style, whatever came before."""
    parameters, _, link = style.partition("|")
    sgr = f"\x1b[0;{parameters}m" if parameters else "\x1b[m"
    return f"{sgr}\x1b]8;{link}\x1b\\{text}{END_LINK}" if link else sgr + text
