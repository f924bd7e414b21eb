"""Answers to what a child asks its terminal. Each claims only what the emulator really does."""

from ccsm_tui import __version__
from ccsm_tui.terminal.palette import STANDARD, is_dark
from ccsm_tui.terminal.screen import ANSI_MODES, ORIGIN, PRIVATE_MODES, Screen
from ccsm_tui.terminal.style import styled, with_link

_GRAPHEME_CLUSTERS = 2027
_UNKNOWN, _SET, _RESET, _ALWAYS_SET = 0, 1, 2, 3
_CAPABILITIES = {"TN": "xterm-256color", "Co": "256", "colors": "256", "RGB": "8"}


def colour(screen: Screen, key: str) -> int | None:
    return screen.colours.get(key, screen.outer_colours.get(key, STANDARD.get(key)))


def primary_attributes(screen: Screen, request: int = 0) -> None:
    if not request:
        screen.replies.append("\x1b[?62;22;52c")  # VT220, with colour and clipboard writes


def secondary_attributes(screen: Screen, request: int = 0) -> None:
    if not request:
        screen.replies.append("\x1b[>1;10;0c")


def version(screen: Screen) -> None:
    screen.replies.append(f"\x1bP>|ccsm {__version__}\x1b\\")


def _position(screen: Screen) -> str:
    top = screen.region.top if screen.has(ORIGIN) else 0
    return f"{max(0, screen.cursor.y - top) + 1};{screen.column + 1}"


def status(screen: Screen, request: int = 0) -> None:
    if request == 5:
        screen.replies.append("\x1b[0n")
    elif request == 6:
        screen.replies.append(f"\x1b[{_position(screen)}R")


def private_status(screen: Screen, request: int = 0) -> None:
    if request == 6:
        screen.replies.append(f"\x1b[?{_position(screen)}R")
    elif request == 996:
        colour_scheme(screen)


def colour_scheme(screen: Screen) -> None:
    screen.replies.append(f"\x1b[?997;{1 if is_dark(screen.outer_colours.get('11', 0)) else 2}n")


def ansi_mode(screen: Screen, number: int = 0) -> None:
    state = _UNKNOWN if number not in ANSI_MODES else _SET if number in screen.mode else _RESET
    screen.replies.append(f"\x1b[{number};{state}$y")


def private_mode(screen: Screen, number: int = 0) -> None:
    state = _UNKNOWN if number not in PRIVATE_MODES else _SET if screen.has(number) else _RESET
    screen.replies.append(f"\x1b[?{number};{_ALWAYS_SET if number == _GRAPHEME_CLUSTERS else state}$y")


def kitty_flags(screen: Screen) -> None:
    screen.replies.append(f"\x1b[?{screen.kitty_flags}u")


def key_modifiers(screen: Screen, resource: int = 0) -> None:
    if resource == 4:
        screen.replies.append(f"\x1b[>4;{screen.modify_other_keys}m")


def window(screen: Screen, operation: int = 0) -> None:
    # Reporting the title (21) is left out: it would let output type into the child.
    if operation == 18:
        screen.replies.append(f"\x1b[8;{screen.lines};{screen.columns}t")
    elif operation == 22:
        screen.push_title()
    elif operation == 23:
        screen.pop_title()


def device_control(screen: Screen, body: str) -> None:
    if body.startswith("$q"):
        setting = {
            "m": styled("", with_link(screen.pen, ""))[2:] if screen.pen else "0m",
            "r": f"{screen.region.top + 1};{screen.region.bottom + 1}r",
            " q": f"{screen.cursor_shape} q",
        }.get(body[2:])
        screen.replies.append(f"\x1bP1$r{setting}\x1b\\" if setting else "\x1bP0$r\x1b\\")
    elif body.startswith("+q"):
        known = {name.encode().hex(): value.encode().hex() for name, value in _CAPABILITIES.items()}
        for name in body[2:].split(";")[:32]:
            value = known.get(name.lower())
            screen.replies.append(f"\x1bP1+r{name}={value}\x1b\\" if value else "\x1bP0+r\x1b\\")
