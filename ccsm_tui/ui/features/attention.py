"""Finding the sessions that need the user, and being told when one does."""

import os
from typing import TYPE_CHECKING

from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.status import Attention
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.look import GLYPHS

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


def install(app: "CcsmApp") -> None:
    app.fleet.listen(Attention, lambda host, event: _announce(app, host, event))


def _announce(app: "CcsmApp", host: str, event: Attention) -> None:
    wanted, title = app.settings.notifications, f"{host}: " * bool(host) + event.title
    if wanted.toast:
        # On the bottom line, where it covers nothing that an agent has drawn.
        app.footer.flash(f"{GLYPHS[event.status]} {title} {event.text}")
    if wanted.bell:
        app.terminal.write("\a")
    if wanted.desktop:
        from ccsm_tui.ui.desktop import notification

        app.terminal.write(notification(title, event.text, os.environ))


def longest_waiting_first(app: "CcsmApp") -> list[SessionKey]:
    keys = (key for key, row in app.fleet.rows.items() if row.needs_you and not row.archived)
    return sorted(keys, key=lambda key: app.fleet.rows[key].status_since)


def _next_waiting(app: "CcsmApp") -> None:
    """From one that still waits it moves on to the next, so that pressing it again and again visits them all."""
    keys, here = longest_waiting_first(app), app.panes.focused
    if not keys or keys == [here]:
        app.footer.flash("No other session needs you" if keys else "No session needs you")
    else:
        app.go_to(keys[(keys.index(here) + 1) % len(keys)] if here in keys else keys[0])


async def _overview(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.overview import Overview

    if all(row.archived for row in app.fleet.rows.values()):
        app.footer.flash("There are no sessions yet")
    elif key := await app.ask(Overview(app)):
        app.go_to(key)


ACTIONS = [
    Action("next_waiting", "Next session that needs you", "Go to", ("a",), _next_waiting, "next waiting"),
    Action("overview", "Overview of all sessions", "Go to", ("w",), _overview, "overview"),
]
