"""`config.toml`: reading it when it has changed, and editing it with its comments kept."""

import os
from pathlib import Path
from typing import Any

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.atomic import replacing
from ccsm_tui.store.settings import Cli, Settings
from ccsm_tui.store.toml_file import InvalidValueError, parse_toml, read_text, typed


class SettingsFile:
    """The settings as last read well, and what is wrong with the file now, if anything."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.last_good = Settings()
        self.problem: str | None = None
        self._seen: tuple[int, ...] = ()

    def refresh(self) -> Settings:
        try:
            stat = os.stat(self.path)
            seen: tuple[int, ...] = (stat.st_ino, stat.st_ctime_ns, stat.st_size)
        except OSError as error:
            seen = (error.errno or 0,)
        if seen != self._seen:
            self._seen = seen
            try:
                self.last_good, self.problem = parse_settings(read_text(self.path), self.path), None
            except CcsmError as error:
                self.problem = str(error)
        return self.last_good

    def require(self) -> Settings:
        """For starting an agent, which must not go ahead without flags that the user meant it to have."""
        settings = self.refresh()
        if self.problem:
            raise CcsmError(self.problem)
        return settings

    def change(self, keys: list[str], value: object) -> None:
        """Set one value, or remove it if it is None. Nothing is written unless the result is valid."""
        self.require()
        text = _edited(read_text(self.path), keys, msgspec.to_builtins(value))
        parse_settings(text, self.path)
        target = os.path.realpath(self.path)
        try:
            with replacing(Path(target)) as draft:
                draft.write(text.encode())
        except OSError as error:
            raise CcsmError(f"cannot write {target}: {error.strerror}") from error


def _edited(text: str, keys: list[str], value: object) -> str:
    import tomlkit

    def as_spelled(key: str) -> str:
        return next((spelled for spelled in table if spelled.lower() == key.lower()), key)

    table: Any
    table = document = tomlkit.parse(text)
    for key in keys[:-1]:
        table = table.setdefault(as_spelled(key), tomlkit.table(is_super_table=key == "clis"))
    if value is None:
        table.pop(as_spelled(keys[-1]), None)
    else:
        table[as_spelled(keys[-1])] = value
    edited = document.as_string()
    return edited.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else edited


def parse_settings(text: str, path: str) -> Settings:
    return parse_toml(text, path, _convert)


def _convert(table: dict[str, Any]) -> Settings:
    if isinstance(clis := table.get("clis"), dict):
        # One at a time, since msgspec's error would not say which entry is at fault.
        for name, entry in clis.items():
            typed(entry, Cli, ["clis", name])
    settings = typed(table, Settings)
    if settings.default_cli not in settings.clis:
        raise InvalidValueError(["default_cli"], f"must be one of {', '.join(settings.clis)}")
    for name, cli in settings.clis.items():
        if cli.kind != "custom" and (cli.new_args or cli.resume_args or cli.fork_args):
            raise InvalidValueError(["clis", name], 'new_args, resume_args and fork_args need type = "custom"')
    return settings
