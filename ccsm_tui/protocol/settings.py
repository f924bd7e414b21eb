from typing import Any

from ccsm_tui.protocol.base import Event, Request
from ccsm_tui.store.settings import Settings


class ChangeSetting(Request[None], tag="change_setting"):
    keys: list[str]
    value: Any = None  # None puts the default back


class SettingsChanged(Event, tag="settings"):
    """Also sent when one of the user's theme files changes."""

    settings: Settings
    problem: str | None = None
