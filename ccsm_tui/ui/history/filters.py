"""The picker's filters. Each key steps to the next value, and back round to none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from rich.text import Text

from ccsm_tui.agents.homes import HOMES
from ccsm_tui.text import one_line, short_path
from ccsm_tui.ui.look import Look

Value = TypeVar("Value")
_AGES = {86_400: "last day", 7 * 86_400: "last week", 30 * 86_400: "last month", 365 * 86_400: "last year"}
_WIDEST_FOLDER = 24


@dataclass
class Filters:
    cli: str | None = None
    cwd: str | None = None
    max_age: int | None = None

    def next_cli(self) -> None:
        self.cli = _after(self.cli, list(HOMES))

    def next_age(self) -> None:
        self.max_age = _after(self.max_age, list(_AGES))

    def next_folder(self, folders: Sequence[str]) -> None:
        self.cwd = _after(self.cwd, list(dict.fromkeys(filter(None, folders))))

    def describe(self, look: Look) -> Text:
        folder = self.cwd and one_line(short_path(self.cwd))
        if folder and len(folder) > _WIDEST_FOLDER:
            folder = "…" + folder[1 - _WIDEST_FOLDER :]
        line = Text()
        for key, value, otherwise in (
            ("^T", self.cli, "any CLI"),
            ("^F", folder, "any folder"),
            ("^G", _AGES.get(self.max_age or 0), "any age"),
        ):
            line.append(f"{key} ", look.muted).append(f"{value or otherwise}  ", look.accent if value else look.muted)
        return line


def _after(value: Value | None, values: list[Value]) -> Value | None:
    ring = [None, *values, None]
    return ring[ring.index(value) + 1] if value in ring else None
