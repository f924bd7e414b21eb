"""The mouse over the panes: focus by click, dragging dividers, and passing the rest to the pane under it."""

from typing import TYPE_CHECKING

from ccsm_tui.protocol.layout import Area, Leaf, Split
from ccsm_tui.protocol.windows import PaneInput
from ccsm_tui.terminal.keys import LEFT_BUTTON, NO_BUTTON, Mouse
from ccsm_tui.ui.panes import body_of

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


class StageMouse:
    def __init__(self, app: "CcsmApp") -> None:
        self._app = app
        # Whatever a button went down on gets the drag and the release, wherever they happen.
        self._held: tuple[Leaf | Split, Area] | None = None
        self._held_elsewhere = False
        self._has_dragged = False

    def take(self, mouse: Mouse) -> bool:
        """False if the event is for another widget."""
        is_press = mouse.button < NO_BUTTON and not (mouse.moved or mouse.released)
        continues = not is_press and mouse.button < NO_BUTTON
        if continues and self._held_elsewhere:
            return False
        target = self._held if continues else self._under(mouse)
        if is_press:
            self._held, self._held_elsewhere, self._has_dragged = target, target is None, False
        self._has_dragged |= mouse.moved and continues
        if mouse.released:
            self._held = None
        if target is None:
            return False
        node, area = target
        if isinstance(node, Leaf):
            self._on_pane(node, area, mouse, is_press)
        elif continues and mouse.moved:
            node.move_divider(area, mouse.x if node.side_by_side else mouse.y)
            self._app.panes.update()
        return True

    def _under(self, mouse: Mouse) -> tuple[Leaf | Split, Area] | None:
        app = self._app
        if not app.stage.region.contains(mouse.x, mouse.y):
            return None
        if app.is_stage_covered and app.get_widget_at(mouse.x, mouse.y)[0] is not app.stage:
            return None
        for node, area in app.panes.layout.place(app.stage_area):
            if (node.divider(area) if isinstance(node, Split) else area).contains(mouse.x, mouse.y):
                return node, area
        return None

    def _on_pane(self, leaf: Leaf, area: Area, mouse: Mouse, is_press: bool) -> None:
        app, body, key = self._app, body_of(area), leaf.session
        if leaf not in app.panes.areas:
            return
        if is_press:
            app.panes.layout.focus = app.panes.layout.leaves.index(leaf)
            app.focus_sidebar(False)
        if key is None or (mouse.y < body.y and (is_press or mouse.button >= NO_BUTTON)):
            return
        inside = mouse._replace(x=mouse.x - body.x, y=mouse.y - body.y)
        app.fleet.links[key.host].send(PaneInput(key.number, mouse=inside))
        is_click = mouse.released and mouse.button == LEFT_BUTTON and not self._has_dragged
        if is_click and not app.panes.is_live and not app.panes.hint:
            app.resume(key)
