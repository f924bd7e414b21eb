"""Reads a TOML file into a struct. An error names the file, the line and the cause."""

import re
import tomllib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import msgspec

from ccsm_tui.errors import CcsmError

T = TypeVar("T")
_SYNTAX_ERROR = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_UNKNOWN_FIELD = re.compile(r"Object contains unknown field `(.*)`")


class InvalidValueError(Exception):
    def __init__(self, keys: list[str], cause: str) -> None:
        self.keys, self.cause = keys, cause


def read_text(path: str) -> str:
    """Empty if there is no such file."""
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            return file.read()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise CcsmError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CcsmError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error


def parse_toml(text: str, path: str, convert: Callable[[dict[str, Any]], T]) -> T:
    try:
        return convert(_fold_case(tomllib.loads(text)))
    except tomllib.TOMLDecodeError as error:
        cause, line = match.groups() if (match := _SYNTAX_ERROR.fullmatch(str(error))) else (error, None)
        raise CcsmError(f"{path}, line {line or len(text.splitlines())}: {cause}") from error
    except InvalidValueError as error:
        place = f", line {_line_of(error.keys, text)}: {'.'.join(error.keys)}" if error.keys else ""
        raise CcsmError(f"{path}{place}: {error.cause}") from error


def typed(table: object, struct: type[T], within: Sequence[str] = ()) -> T:
    try:
        return msgspec.convert(table, struct)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        keys = [*within, *re.findall(r"\.(\w+)", place)]
        if unknown := _UNKNOWN_FIELD.match(cause):
            raise InvalidValueError([*keys, unknown[1]], "there is no such setting") from error
        raise InvalidValueError(keys, cause[0].lower() + cause[1:].replace("`", "")) from error


def _fold_case(table: dict[str, Any]) -> dict[str, Any]:
    """Letter case is ignored in the names of settings and of agents, but not of environment variables."""
    folded: dict[str, Any] = {}
    for spelled, value in table.items():
        key = spelled.lower()
        if isinstance(value, dict) and key != "env":
            earlier = folded.get(key)
            value = _fold_case(earlier | value if isinstance(earlier, dict) else value)
        elif isinstance(value, list):
            value = [_fold_case(item) if isinstance(item, dict) else item for item in value]
        folded[key] = value.lower() if key == "type" and isinstance(value, str) else value
    return folded


def _line_of(keys: list[str], text: str) -> int:
    position = 0
    for key in keys:
        named = re.compile(rf"^[^#\n]*?(?<![\w-])(?={re.escape(key)}[\"']?\s*[=.\]])", re.I | re.M)
        if match := named.search(text, position):
            position = match.start()
    return text.count("\n", 0, position) + 1
