"""Getting from one session to another."""

from functools import partial
from typing import TYPE_CHECKING

from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.text import short_path
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def choose_session(app: "CcsmApp", title: str, keys: list[SessionKey]) -> None:
    from ccsm_tui.ui.dialogs.chooser import Choice, Chooser

    choices = []
    for key in keys:
        row = app.fleet.rows[key]
        detail = (
            f"{key.host} · " * bool(key.host)
            + f"{row.cli} · {'archived' if row.archived else row.status} · {short_path(row.cwd)}"
        )
        choices.append(Choice(f"{row.index} {row.name}", detail, key))
    if chosen := await app.ask(Chooser(title, choices)):
        app.go_to(chosen)


async def _go_by_name(app: "CcsmApp") -> None:
    archived = [key for key, row in app.fleet.rows.items() if row.archived]
    await choose_session(app, "Go to", [*app.fleet.by_last_use(), *archived])


def _go_back(app: "CcsmApp") -> None:
    others = (key for key in (app.panes.previous, *app.fleet.by_last_use()) if key != app.panes.focused)
    if key := next((key for key in others if key in app.fleet.rows), None):
        app.go_to(key)


def _go_to_index(index: int, app: "CcsmApp") -> None:
    app.go_to(SessionKey(LOCAL, index))


def _toggle_sidebar(app: "CcsmApp") -> None:
    app.focus_sidebar(not app.sidebar.has_keyboard)


ACTIONS = [
    Action("go_to", "Go to a session by name", "Go to", ("g",), _go_by_name, "go"),
    Action("next_session", "Next session", "Go to", ("j",), lambda app: app.step(1), "next"),
    Action("previous_session", "Previous session", "Go to", ("k",), lambda app: app.step(-1)),
    Action("last_session", "Last used session", "Go to", ("tab",), _go_back, "last"),
    Action("sidebar", "Focus the sidebar", "Go to", ("s",), _toggle_sidebar, "sidebar"),
    *(
        Action(
            f"go_{n}",
            f"Go to session {n}",
            "Go to",
            (f"direct:alt+{n}",),
            partial(_go_to_index, n),
            listed=False,
        )
        for n in range(1, 10)
    ),
]
