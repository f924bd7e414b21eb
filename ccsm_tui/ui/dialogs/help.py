from itertools import groupby
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from ccsm_tui.ui.dialogs.base import Dialog
from ccsm_tui.ui.keymap import label
from ccsm_tui.ui.look import GLYPHS

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_IN_SCROLLBACK = (
    ("hjkl ←↓↑→", "Move; also w b e 0 $ g G, PageUp and PageDown"),
    ("/  n  N", "Find upwards; older match; newer match"),
    ("v  V  y", "Select characters; select lines; copy"),
    ("q  Esc", "Back to the live screen"),
)
_MOUSE = (
    ("Wheel", "Scroll back, unless the program takes the mouse"),
    ("Drag", "Select and copy; move a divider"),
    ("Click ×2 ×3", "Copy a word; copy a line"),
)


class Help(Dialog[None]):
    BINDINGS = [Binding("q,question_mark,enter", "cancel")]
    DEFAULT_CSS = "Help { & > #box { height: 100%; } VerticalScroll { scrollbar-size-vertical: 1; } }"

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__("Keys", "↑↓ scroll · Esc close")
        self._ccsm = app

    def body(self) -> ComposeResult:
        app, look, keymap = self._ccsm, self._ccsm.look, self._ccsm.keymap
        sections: dict[str, list[tuple[str, str]]] = {"Go to": [("1…9, 12", "Go to that index")]}
        if direct := [key for key, name in keymap.direct.items() if name == "go_1"]:
            sections["Go to"].append((f"{label(direct[0])}…9", "The same, with no prefix"))
        for group, actions in groupby(app.actions.values(), lambda action: action.group):
            keyed = [(" ".join(keymap.keys_after_prefix(a.id)) or "palette", a.title) for a in actions if a.listed]
            sections.setdefault(group, []).extend(keyed)
        sections |= {"In scrollback": list(_IN_SCROLLBACK), "Mouse": list(_MOUSE)}
        prefixes = " or ".join(map(label, keymap.prefixes))
        text = Text.assemble("Press ", (prefixes, look.accent), ", then a key. Twice, it goes to the agent.\n")
        for heading, rows in sections.items():
            text.append(f"\n{heading}\n", look.strong)
            for keys, title in rows:
                text.append(f"  {keys:<12}", look.accent).append(f"{title}\n")
        text.append("\nStatus\n  ", look.strong)
        for status, glyph in GLYPHS.items():
            text.append(glyph, look.status[status]).append(f"\N{NO-BREAK SPACE}{status}  ")
        with VerticalScroll():
            yield Static(text)
