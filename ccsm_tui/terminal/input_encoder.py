"""Spells keys, pastes and mouse reports the way that a child asked for them."""

from ccsm_tui.terminal import keys
from ccsm_tui.terminal.keys import ALT, CTRL, SHIFT, InputModes, Key, Mouse

_CONTROL_CODES = {chr(code): chr(code & 31) for code in (*range(0x40, 0x60), *range(0x61, 0x7B))}
_CONTROL_CODES |= dict(zip(" `2345678/-?~", "\0\0\0\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f\x1e", strict=True))
_PRIVATE_USE = range(0xE000, 0xF900)  # where the kitty protocol puts keys that have no character


def encode_text(text: str, modes: InputModes) -> str:
    if modes.kitty_flags & keys.KITTY_ALL_KEYS:
        return "".join(_kitty(keys.typed(character), modes.kitty_flags) for character in text)
    return text


def encode_key(key: Key, modes: InputModes) -> str:
    if key.name in keys.LETTER_KEYS or key.name in keys.TILDE_KEYS:
        return _functional(key, modes)
    if modes.kitty_flags & (keys.KITTY_DISAMBIGUATE | keys.KITTY_ALL_KEYS):
        return _kitty(key, modes.kitty_flags)
    if _wants_modify_other_keys(key, modes.modify_other_keys):
        return f"\x1b[27;{key.modifiers + 1};{keys.CODE_KEYS.get(key.name) or ord(key.character[0])}~"
    return ("\x1b" if key.modifiers & ALT else "") + _legacy(key)


def _functional(key: Key, modes: InputModes) -> str:
    number = 13 if key.name == "f3" and modes.kitty_flags else keys.TILDE_KEYS.get(key.name)
    if number:
        return f"\x1b[{number};{key.modifiers + 1}~" if key.modifiers else f"\x1b[{number}~"
    letter = keys.LETTER_KEYS[key.name]
    if key.modifiers:
        return f"\x1b[1;{key.modifiers + 1}{letter}"
    uses_ss3 = (letter in "PQRS" or modes.application_cursor) and not modes.kitty_flags
    return ("\x1bO" if uses_ss3 else "\x1b[") + letter


def _kitty(key: Key, flags: int) -> str:
    code = keys.CODE_KEYS.get(key.name) or ord(key.name)
    text = key.character if not key.modifiers & ~SHIFT and code not in _PRIVATE_USE else ""
    if not flags & keys.KITTY_ALL_KEYS:
        if text:
            return text
        if key.name in ("enter", "tab", "backspace") and not key.modifiers:
            return chr(code)
    fields = [str(code), str(key.modifiers + 1) if key.modifiers else ""]
    if flags & keys.KITTY_ALTERNATES and key.modifiers & SHIFT and key.character not in ("", key.name):
        fields[0] += f":{ord(key.character[0])}"
    if flags & keys.KITTY_TEXT and text:
        fields.append(str(ord(text[0])))
    return f"\x1b[{';'.join(fields).rstrip(';')}u"


def _wants_modify_other_keys(key: Key, level: int) -> bool:
    if not level or not key.modifiers or key.chord == "shift+tab":
        return False
    if key.character and key.modifiers == SHIFT:
        return False
    if level == 1:  # only the keys that have no spelling of their own
        return bool(key.modifiers & ~ALT) and _legacy(key) == _legacy(key._replace(modifiers=0))
    # Programs that ask for level 2 still rely on the tty to make signals of these.
    return key.chord not in ("ctrl+c", "ctrl+z")


def _legacy(key: Key) -> str:
    if key.name == "enter":
        return "\n" if key.modifiers & SHIFT else "\r"
    if key.name == "tab":
        return "\x1b[Z" if key.modifiers & SHIFT else "\t"
    if key.name == "backspace":
        return "\b" if key.modifiers & CTRL else "\x7f"
    if key.name == "escape":
        return "\x1b"
    if ord(key.name) in _PRIVATE_USE or key.modifiers & keys.SUPER:
        return ""
    if key.modifiers & CTRL:
        return _CONTROL_CODES.get(key.character) or _CONTROL_CODES.get(key.name, key.character)
    return key.character


def encode_paste(text: str, modes: InputModes) -> str:
    if not modes.bracketed_paste:
        return text.replace("\r\n", "\r").replace("\n", "\r")
    # Replaced rather than removed, so that what is left cannot close up into another end marker.
    inert = text.replace("\x1b[201~", "␛[201~").replace("\x9b201~", "␛[201~")
    return f"\x1b[200~{inert}\x1b[201~"


def encode_mouse(mouse: Mouse, modes: InputModes) -> bytes:
    tracking = modes.mouse_tracking
    needed = (1003 if mouse.button == keys.NO_BUTTON else 1002) if mouse.moved else 1000 if mouse.released else 9
    if tracking < needed:
        return b""
    if modes.sgr_mouse:
        return f"\x1b[<{mouse.code};{mouse.x + 1};{mouse.y + 1}{'m' if mouse.released else 'M'}".encode()
    values = (
        32 + (mouse.code | keys.NO_BUTTON if mouse.released else mouse.code),
        33 + mouse.x,
        33 + mouse.y,
    )
    return b"\x1b[M" + bytes(values) if max(values) < 256 else b""
