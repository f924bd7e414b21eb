"""Input events, independent of how any terminal spells them."""

from typing import NamedTuple

SHIFT, ALT, CTRL, SUPER = 1, 2, 4, 8
MODIFIERS = {"ctrl": CTRL, "alt": ALT, "super": SUPER, "shift": SHIFT}

KITTY_DISAMBIGUATE, KITTY_ALTERNATES, KITTY_ALL_KEYS, KITTY_TEXT = 1, 4, 8, 16
# Key releases (flag 2) are not collected from the outer terminal, so a child is told that they are off.
KITTY_FLAGS_SUPPORTED = KITTY_DISAMBIGUATE | KITTY_ALTERNATES | KITTY_ALL_KEYS | KITTY_TEXT

# Keys that are spelled `CSI 1;modifiers LETTER`, `CSI NUMBER;modifiers ~`, or by a code point.
LETTER_KEYS = {"up": "A", "down": "B", "right": "C", "left": "D", "begin": "E", "end": "F", "home": "H"}
LETTER_KEYS |= {"f1": "P", "f2": "Q", "f3": "R", "f4": "S"}
TILDE_KEYS = {"insert": 2, "delete": 3, "pageup": 5, "pagedown": 6, "f5": 15, "f6": 17, "f7": 18, "f8": 19}
TILDE_KEYS |= {"f9": 20, "f10": 21, "f11": 23, "f12": 24}
CODE_KEYS = {"tab": 9, "enter": 13, "escape": 27, "backspace": 127}
_SPELLED_OUT = {" ": "space"}
_ALIASES = {"space": " ", "backslash": "\\", "esc": "escape", "return": "enter", "comma": ",", "plus": "+"}


class Key(NamedTuple):
    """A key press. `name` is a character (the unshifted one, where known) or a name from the tables above."""

    name: str
    modifiers: int = 0
    shifted: str = ""  # the character with Shift applied, where the terminal said

    @property
    def character(self) -> str:
        """What the key would type without Ctrl or Alt, or "" for a named key."""
        if len(self.name) > 1:
            return ""
        return (self.shifted or self.name.upper()) if self.modifiers & SHIFT else self.name

    @property
    def chord(self) -> str:
        """One spelling for a key however it was reported: `ctrl+space`, `alt+1`, `N`, `shift+tab`."""
        name, modifiers = self.name, self.modifiers
        if self.character not in ("", name) and not modifiers & CTRL:
            name, modifiers = self.character, modifiers & ~SHIFT
        held = [word for word, bit in MODIFIERS.items() if modifiers & bit]
        return "+".join([*held, _SPELLED_OUT.get(name, name)])


def typed(character: str, modifiers: int = 0) -> Key:
    """The key that makes this character."""
    lower = character.lower()
    if lower != character and len(lower) == 1:
        return Key(lower, modifiers | SHIFT, character)
    return Key(character, modifiers)


def parse_chord(chord: str) -> Key:
    """The key for a spelling such as `Ctrl+\\` or `alt+enter`. Raises ValueError."""
    held, _, name = chord[:-1].rpartition("+")
    name += chord[-1:]
    words = held.lower().split("+") if held else []
    if len(name) > 1 or "ctrl" in words:
        name = _ALIASES.get(name.lower(), name.lower())
    is_known = len(name) == 1 or name in LETTER_KEYS or name in TILDE_KEYS or name in CODE_KEYS
    if not is_known or not set(words) <= set(MODIFIERS):
        raise ValueError(f"{chord!r} is not a key; write it like ctrl+b, alt+enter, f5 or x")
    modifiers = sum(MODIFIERS[word] for word in set(words))
    return typed(name, modifiers) if len(name) == 1 else Key(name, modifiers)


class Mouse(NamedTuple):
    """A mouse report in SGR terms, with a zero-based position."""

    code: int
    x: int
    y: int
    released: bool = False

    @property
    def button(self) -> int:
        """0 left, 1 middle, 2 right, 3 none, 64 to 67 the wheel."""
        return self.code & ~0b111100

    @property
    def moved(self) -> bool:
        return bool(self.code & 32)

    @property
    def shift(self) -> bool:
        return bool(self.code & 4)


LEFT_BUTTON, NO_BUTTON, WHEEL_UP, WHEEL_DOWN = 0, 3, 64, 65


class InputModes(NamedTuple):
    """How a child has asked for its input."""

    application_cursor: bool = False
    application_keypad: bool = False
    modify_other_keys: int = 0
    kitty_flags: int = 0
    bracketed_paste: bool = False
    mouse_tracking: int = 0
    sgr_mouse: bool = False
