"""The line above a pane."""

from typing import TYPE_CHECKING

from rich.text import Text

from ccsm_tui.protocol.layout import Leaf
from ccsm_tui.text import one_line, short_path
from ccsm_tui.ui.look import GLYPHS

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


def title(app: "CcsmApp", leaf: Leaf, width: int) -> Text:
    look, layout, key = app.look, app.panes.layout, leaf.session
    is_split = len(layout.leaves) > 1
    text = Text(" ")
    if key and (row := app.fleet.rows.get(key)):
        own_title = app.panes.screens[key].frame.title if key in app.panes.screens else ""
        details = (row.cli, short_path(row.cwd), own_title, "zoomed" if layout.zoomed else "")
        text.append(f"{GLYPHS[row.status]} ", look.status[row.status])
        text.append(f"{row.index} {row.name}", look.accent if leaf is layout.focused else look.plain)
        text.append("".join(f" · {one_line(detail)}" for detail in details if detail) + " ", look.muted)
    if is_split:
        text.append("─" * (width - text.cell_len), look.border)
    return text
