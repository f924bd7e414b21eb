"""Splits, zoom, scrollback, and what a pane sends to the user's terminal: the clipboard and the bell."""

from functools import partial
from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.layout import Node, Split
from ccsm_tui.protocol.windows import Bell, Clipboard, EnterScrollback
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import current

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_SMALLEST_TO_SPLIT = (21, 5)
_RESIZE_STEP = (4, 2)
# name: (axis, sign)
_DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}


def install(app: "CcsmApp") -> None:
    async def copy(event: Clipboard) -> None:
        from ccsm_tui.ui import clipboard

        outcome = await clipboard.copy(event.text, app.terminal.write)
        if event.from_user:
            app.footer.flash(outcome)

    app.fleet.listen(Clipboard, lambda host, event: app.spawn(copy(event)))
    app.fleet.listen(Bell, lambda host, event: app.terminal.write("\a"))


def _split(side_by_side: bool, app: "CcsmApp") -> None:
    """The new pane shows the last used session that is not in view, or else offers to start one."""
    layout, axis = app.panes.layout, 0 if side_by_side else 1
    if app.panes.focused_size[axis] < _SMALLEST_TO_SPLIT[axis]:
        raise CcsmError("This pane is too small to split")
    shown = [leaf.session for leaf in layout.leaves]
    layout.split(side_by_side, next((key for key in app.fleet.by_last_use() if key not in shown), None))
    app.panes.update()


def _other(app: "CcsmApp") -> None:
    layout = app.panes.layout
    layout.focus = (layout.focus + 1) % len(layout.leaves)
    app.panes.update()


def _close(app: "CcsmApp") -> None:
    app.panes.layout.close(app.panes.layout.focused)
    app.panes.update()


def _zoom(app: "CcsmApp") -> None:
    app.panes.layout.zoomed = not app.panes.layout.zoomed
    app.panes.update()


def _focus_towards(axis: int, sign: int, app: "CcsmApp") -> None:
    layout = app.panes.layout
    here = app.panes.areas[layout.focused]
    point = [here.x, here.y]
    # One step over the edge, and side by side one more for the divider.
    point[axis] += here[2 + axis] + 1 - axis if sign > 0 else axis - 2
    for leaf, area in app.panes.areas.items():
        if area.contains(*point):
            layout.focus = layout.leaves.index(leaf)
    app.panes.update()


def _move_divider(axis: int, sign: int, app: "CcsmApp") -> None:
    layout = app.panes.layout
    areas = dict(layout.place(app.stage_area))
    node: Node | None = layout.focused
    while node and not (isinstance(node, Split) and node.side_by_side == (axis == 0)):
        node = layout.parent_of(node)
    if isinstance(node, Split) and node in areas:
        node.move_divider(areas[node], node.divider(areas[node])[axis] + sign * _RESIZE_STEP[axis])
        app.panes.update()


def _scrollback(app: "CcsmApp") -> None:
    key, _ = current(app)
    app.focus_sidebar(False)
    app.fleet.links[key.host].send(EnterScrollback(key.number))


ACTIONS = [
    Action("split_right", "Split side by side", "Panes", ("|",), partial(_split, True), "split"),
    Action("split_down", "Split stacked", "Panes", ("-",), partial(_split, False), "stack"),
    Action("other_pane", "Other pane", "Panes", ("o",), _other),
    Action("zoom", "Zoom the pane to the whole window", "Panes", ("z",), _zoom, "zoom"),
    Action("close_pane", "Close the pane; its session carries on", "Panes", ("q",), _close),
    Action("scrollback", "Scrollback, find and copy", "Panes", ("[",), _scrollback, "scroll"),
    *(
        Action(f"pane_{name}", f"Focus the pane {name}wards", "Panes", (name,), partial(_focus_towards, *way))
        for name, way in _DIRECTIONS.items()
    ),
    *(
        Action(
            f"resize_{name}",
            f"Move the divider {name}",
            "Panes",
            (f"shift+{name}",),
            partial(_move_divider, *way),
        )
        for name, way in _DIRECTIONS.items()
    ),
]
