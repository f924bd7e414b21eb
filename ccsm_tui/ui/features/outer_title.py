"""Keeps the title of the user's terminal at `<machine> - <name>`, after the count of sessions that need them."""

from typing import TYPE_CHECKING

from ccsm_tui.text import one_line

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


def install(app: "CcsmApp") -> None:
    shown = ""

    def update() -> None:
        nonlocal shown
        row = app.panes.focused_row
        count = sum(other.needs_you and not other.archived for other in app.fleet.rows.values())
        title = one_line(f"{f'({count}) ' if count else ''}{app.settings.machine_name} - {row.name if row else 'ccsm'}")
        if title != shown:
            shown = title
            app.terminal.write(f"\x1b]0;{title}\a")

    app.on_redraw.append(update)
