"""Everything that the user can ask the app to do. Keys, the palette and the help all come from this table."""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from ccsm_tui.ui import features

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

Run = Callable[["CcsmApp"], Awaitable[None] | None]
GROUPS = ("Go to", "Sessions", "Conversations", "Context", "Organise", "Panes", "App")


class Action(NamedTuple):
    id: str  # its name under [keys] in config.toml
    title: str
    group: str
    # Chords to press after the prefix. One that begins "direct:" needs no prefix.
    keys: tuple[str, ...]
    run: Run
    hint: str = ""  # a word or two, if the footer should offer it
    listed: bool = True


def feature_modules() -> list[ModuleType]:
    found = pkgutil.iter_modules(features.__path__)
    return [importlib.import_module(f"{features.__name__}.{module.name}") for module in found]


def _place(action: Action) -> tuple[int, bool, bool]:
    """In each group, what the footer offers comes first, and what has no key last."""
    return GROUPS.index(action.group), not action.hint, not action.keys


def all_actions() -> dict[str, Action]:
    actions = [action for module in feature_modules() for action in getattr(module, "ACTIONS", ())]
    return {action.id: action for action in sorted(actions, key=_place)}
