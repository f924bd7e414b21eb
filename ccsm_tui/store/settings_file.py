"""Reads `config.toml`. An error names the file, the line and the cause."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.settings import Cli, Settings

_SYNTAX_ERROR = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_UNKNOWN_FIELD = re.compile(r"Object contains unknown field `(.*)`")


class _InvalidError(Exception):
    def __init__(self, keys: list[str], cause: str) -> None:
        self.keys, self.cause = keys, cause


class SettingsFile:
    """The settings as last read well, and what is wrong with the file now, if anything."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.last_good = Settings()
        self.problem: str | None = None
        self._seen: tuple[int, int, int] | None = None

    def refresh(self) -> Settings:
        try:
            stat = os.stat(self.path)
            if self._seen != (seen := (stat.st_ino, stat.st_mtime_ns, stat.st_size)):
                self._seen = seen
                self.last_good = parse_settings(Path(self.path).read_text("utf-8-sig"), self.path)
                self.problem = None
        except FileNotFoundError:
            self.last_good, self.problem, self._seen = Settings(), None, None
        except OSError as error:
            self.problem, self._seen = f"{self.path}: {error.strerror}", None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self.problem = f"{self.path}, line {line}: not UTF-8 text; save the file as UTF-8"
        except CcsmError as error:
            self.problem = str(error)
        return self.last_good

    def require(self) -> Settings:
        """For starting an agent, which must not go ahead without flags that the user meant it to have."""
        settings = self.refresh()
        if self.problem:
            raise CcsmError(self.problem)
        return settings


def parse_settings(text: str, path: str) -> Settings:
    try:
        return _convert(_fold_case(tomllib.loads(text)))
    except tomllib.TOMLDecodeError as error:
        cause, line = match.groups() if (match := _SYNTAX_ERROR.fullmatch(str(error))) else (error, None)
        raise CcsmError(f"{path}, line {line or len(text.splitlines())}: {cause}") from error
    except _InvalidError as error:
        where = f"{path}, line {_line_of(error.keys, text)}"
        raise CcsmError(f"{where}: {'.'.join(error.keys)}: {error.cause}") from error


def _fold_case(table: dict[str, Any]) -> dict[str, Any]:
    """Letter case is ignored in the names of settings and of agents, but not of environment variables."""
    folded: dict[str, Any] = {}
    for spelled, value in table.items():
        key = spelled.lower()
        if isinstance(value, dict) and key != "env":
            earlier = folded.get(key)
            value = _fold_case(earlier | value if isinstance(earlier, dict) else value)
        folded[key] = value.lower() if key == "type" and isinstance(value, str) else value
    return folded


def _convert(table: dict[str, Any]) -> Settings:
    if isinstance(clis := table.get("clis"), dict):
        # One at a time, since msgspec's error would not say which entry is at fault.
        for name, entry in clis.items():
            _typed(entry, Cli, ["clis", name])
    settings: Settings = _typed(table, Settings, [])
    if settings.default_cli not in settings.clis:
        raise _InvalidError(["default_cli"], f"must be one of {', '.join(settings.clis)}")
    for name, cli in settings.clis.items():
        if cli.kind != "custom" and (cli.new_args or cli.resume_args or cli.fork_args):
            raise _InvalidError(["clis", name], 'new_args, resume_args and fork_args need type = "custom"')
    return settings


def _typed(table: object, struct: type, keys: list[str]) -> Any:
    try:
        return msgspec.convert(table, struct)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        keys = keys + re.findall(r"\.(\w+)", place)
        if unknown := _UNKNOWN_FIELD.match(cause):
            raise _InvalidError([*keys, unknown[1]], "there is no such setting") from error
        raise _InvalidError(keys, cause[0].lower() + cause[1:].replace("`", "")) from error


def _line_of(keys: list[str], text: str) -> int:
    position = 0
    for key in keys:
        named = re.compile(rf"^[^#\n]*?(?<![\w-])(?={re.escape(key)}[\"']?\s*[=.\]])", re.I | re.M)
        if match := named.search(text, position):
            position = match.start()
    return text.count("\n", 0, position) + 1
