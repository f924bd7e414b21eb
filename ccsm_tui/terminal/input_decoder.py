"""Reads what the user's terminal sends, in any of its key encodings, without losing anything."""

import re
import sys
from typing import NamedTuple

from ccsm_tui.terminal import keys
from ccsm_tui.terminal.keys import ALT, CTRL, SHIFT, Key, Mouse

LONGEST_PASTE = 16 << 20


class Text(NamedTuple):
    text: str


class Paste(NamedTuple):
    text: str
    too_long: bool = False


class Focus(NamedTuple):
    gained: bool


class Reply(NamedTuple):
    """The terminal's answer to a query."""

    sequence: str


InputEvent = Text | Key | Mouse | Paste | Focus | Reply

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_TOKEN = re.compile(
    r"""(?P<text>[^\x00-\x1f\x7f]+)
      | \x1b\[M(?P<old_mouse>...)
      | \x1b\[(?P<parameters>[0-?]{0,64})(?P<final>[ -/]?[@-~])
      | \x1bO(?P<ss3_modifiers>[0-9]?)(?P<ss3>[A-FHMP-SXj-y])
      | (?P<string>\x1b(?:\][0-9]+;|P[0-9]?[>$+!]|_G)[^\a\x1b]*(?:\a|\x1b\\))
      | (?P<alt>\x1b(?!\x1b))?(?P<character>.)""",
    re.VERBOSE | re.DOTALL,
)
_UNFINISHED = re.compile(
    r"\x1b(?:\[M.?.?|\[[0-?]{0,64}[ -/]?|O[0-9]?|\][0-9]*|P[0-9]?|_|(?:\][0-9]+;|P[0-9]?[>$+!]|_G)[^\a\x1b]*\x1b?)?\Z",
    re.DOTALL,
)
_BY_LETTER = {letter: name for name, letter in keys.LETTER_KEYS.items()}
_BY_NUMBER = {number: name for name, number in keys.TILDE_KEYS.items()}
_BY_NUMBER |= {1: "home", 4: "end", 7: "home", 8: "end", 11: "f1", 12: "f2", 13: "f3", 14: "f4"}
_KEYPAD = (*"0123456789./*-+", "enter", "=", ",", "left", "right", "up", "down", "pageup", "pagedown")
_BY_CODE = {code: name for name, code in keys.CODE_KEYS.items()} | {8: "backspace"}
_BY_CODE |= dict(enumerate((*_KEYPAD, "home", "end", "insert", "delete", "begin"), 57399))
_SS3_KEYPAD = dict(zip("jklmnopqrstuvwxyX", "*+,-./0123456789=", strict=True)) | {"M": "enter"}
_LOCK_KEYS = 64 | 128


class InputDecoder:
    def __init__(self) -> None:
        self._held = ""
        self._paste: list[str] | None = None
        self._paste_length = 0

    @property
    def patience(self) -> float | None:
        """Seconds to wait for the rest of a sequence before calling `flush`, or None if nothing is held."""
        if not self._held or self._paste is not None:
            return None
        # ESC alone, or with one more character, is most likely a key; anything longer was cut in transit.
        return {1: 0.005, 2: 0.025}.get(len(self._held), 0.5)

    def feed(self, data: str) -> list[InputEvent]:
        data, self._held = self._held + data, ""
        return self._decode(data, may_wait=True)

    def flush(self) -> list[InputEvent]:
        data, self._held = self._held, ""
        return self._decode(data, may_wait=False) if len(data) <= 2 else []

    def _decode(self, data: str, may_wait: bool) -> list[InputEvent]:
        events: list[InputEvent] = []
        position = 0
        while position < len(data):
            if self._paste is not None:
                position = self._collect_paste(self._paste, data, position, events)
            elif may_wait and _UNFINISHED.match(data, position):
                self._held = data[position:]
                break
            elif token := _TOKEN.match(data, position):
                position = token.end()
                if token[0] == _PASTE_START:
                    self._paste, self._paste_length = [], 0
                elif event := _interpret(token):
                    events.append(event)
        return events

    def _collect_paste(self, pieces: list[str], data: str, position: int, events: list[InputEvent]) -> int:
        end = data.find(_PASTE_END, position)
        stop = end if end >= 0 else max(position, len(data) - len(_PASTE_END) + 1)
        self._paste_length += stop - position
        too_long = self._paste_length > LONGEST_PASTE
        if not too_long:
            pieces.append(data[position:stop])
        if end < 0:
            self._held = data[stop:]
            return len(data)
        events.append(Paste("" if too_long else "".join(pieces), too_long))
        self._paste = None
        return end + len(_PASTE_END)


def _interpret(token: re.Match[str]) -> InputEvent | None:
    if token["text"]:
        return Text(token["text"])
    if token["character"]:
        return _legacy_key(token["character"], ALT if token["alt"] else 0)
    if token["ss3"]:
        modifiers = max(0, int(token["ss3_modifiers"] or 1) - 1)
        return Key(_BY_LETTER.get(token["ss3"]) or _SS3_KEYPAD[token["ss3"]], modifiers)
    if token["old_mouse"]:
        code, x, y = (ord(character) - 32 for character in token["old_mouse"])
        released = code & 0b1100011 == keys.NO_BUTTON
        return Mouse(code & ~3 if released else code, x - 1, y - 1, released)
    if token["string"]:
        return Reply(token[0])
    return _control_sequence(token["parameters"], token["final"]) or Reply(token[0])


def _legacy_key(character: str, modifiers: int) -> Key:
    code = ord(character)
    if code in keys.CODE_KEYS.values():
        return Key(_BY_CODE[code], modifiers)
    if code < 32:
        return Key(chr(code + 64).lower() if code else " ", modifiers | CTRL)
    return keys.typed(character, modifiers)


def _control_sequence(parameters: str, final: str) -> InputEvent | None:
    if not re.fullmatch(r"<?[0-9;:]*", parameters):
        return None
    fields = [[int(part or 0) for part in field.split(":")] for field in parameters.lstrip("<").split(";")]
    if parameters.startswith("<"):
        if final not in ("M", "m") or len(fields) != 3:
            return None
        return Mouse(fields[0][0], fields[1][0] - 1, fields[2][0] - 1, final == "m")
    (number, *alternates), (held, *event_type), third = (*fields, [0], [0])[:3]
    modifiers = max(0, held - 1) & 255 & ~_LOCK_KEYS
    if event_type == [3]:  # a release
        return None
    if final in ("I", "O"):
        return Focus(final == "I")
    if final == "Z":
        return Key("tab", modifiers | SHIFT)
    if final == "u":
        return _coded_key(number, modifiers, alternates)
    if final == "~" and number == 27:
        return _coded_key(third[0], modifiers, [])
    name = _BY_NUMBER.get(number) if final == "~" else _BY_LETTER.get(final)
    return Key(name, modifiers) if name else None


def _coded_key(code: int, modifiers: int, alternates: list[int]) -> Key | None:
    if code in _BY_CODE:
        return Key(_BY_CODE[code], modifiers)
    shifted, on_us_layout = (*alternates, 0, 0)[:2]
    if not all(_is_character(value) for value in (code, shifted or code, on_us_layout or code)):
        return None
    if on_us_layout and code > 127 and modifiers & CTRL:
        # Ctrl+С on a Cyrillic layout is Ctrl+C.
        return Key(chr(on_us_layout), modifiers)
    return Key(chr(code), modifiers, chr(shifted)) if shifted else keys.typed(chr(code), modifiers)


def _is_character(code: int) -> bool:
    return 32 <= code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF
