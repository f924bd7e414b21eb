"""What keys and drags do in the sidebar."""

from typing import TYPE_CHECKING, Any

from ccsm_tui.protocol.base import Request
from ccsm_tui.protocol.folders import CollapseFolder, MoveFolder, MoveSession
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.terminal.keys import SHIFT, Key
from ccsm_tui.ui.sidebar.outline import Entry, Heading

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp
    from ccsm_tui.ui.sidebar.widget import Sidebar

_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, "home": -(10**6), "end": 10**6}
_LONGEST_FILTER = 60


def key_hints(sidebar: "Sidebar") -> list[tuple[str, str]]:
    if sidebar.is_typing:
        return [("↑↓", "move"), ("Enter", "open"), ("Esc", "clear")]
    return [("↑↓", "move"), ("Enter", "open"), ("←→", "fold"), ("Esc", "back")]


def take_key(app: "CcsmApp", key: Key) -> bool:
    sidebar, chord = app.sidebar, key.chord
    if chord in _STEPS:
        step(app, _STEPS[chord])
    elif chord == "enter" and sidebar.cursor in sidebar.outline.entries:
        open_entry(app, sidebar.cursor)
    elif chord in ("escape", "enter"):
        has_mode = sidebar.filter_text is not None or sidebar.shows_archive
        sidebar.set_keyboard(False)
        app.focus_sidebar(has_mode)
    elif sidebar.is_typing:
        _type(app, key)
    elif chord in ("left", "right") and sidebar.cursor and len(sidebar.outline.members) > 1:
        sidebar.heading = Heading(sidebar.outline.folder_of(sidebar.cursor))
        _fold(app, sidebar.heading, chord == "left")
    elif chord in ("shift+up", "shift+down"):
        reorder(app, _STEPS[key.name])
    else:
        return False
    return True


def step(app: "CcsmApp", by: int) -> None:
    sidebar, entries = app.sidebar, app.sidebar.outline.entries
    if entries:
        here = entries.index(sidebar.cursor) if sidebar.cursor in entries else -1 if by > 0 else len(entries)
        sidebar.go_to(entries[max(0, min(here + by, len(entries) - 1))])


def _type(app: "CcsmApp", key: Key) -> None:
    text = app.sidebar.filter_text or ""
    if key.chord == "backspace":
        set_filter(app, text[:-1])
    elif key.character.isprintable() and not key.modifiers & ~SHIFT:
        set_filter(app, text + key.character)


def set_filter(app: "CcsmApp", text: str) -> None:
    app.sidebar.filter_text = text[:_LONGEST_FILTER]
    app.sidebar.redraw()
    keep_cursor_listed(app)


def keep_cursor_listed(app: "CcsmApp") -> None:
    sidebar = app.sidebar
    if sidebar.order and sidebar.cursor not in sidebar.order:
        sidebar.go_to(sidebar.order[0])


def open_entry(app: "CcsmApp", entry: Entry) -> None:
    if isinstance(entry, Heading):
        _fold(app, entry, entry.name not in app.sidebar.outline.collapsed)
    else:
        app.go_to(entry)
        app.resume(entry)


def _fold(app: "CcsmApp", heading: Heading, is_folded: bool) -> None:
    if heading.host:
        (app.sidebar.folded_hosts.add if is_folded else app.sidebar.folded_hosts.discard)(heading.host)
        app.sidebar.redraw()
    else:
        _ask(app, CollapseFolder(heading.name, is_folded))


def reorder(app: "CcsmApp", by: int) -> None:
    entry, outline = app.sidebar.cursor, app.sidebar.outline
    if entry is None or entry.host:
        return
    if isinstance(entry, Heading):
        _ask(app, MoveFolder(entry.name, list(outline.members).index(entry.name) + by))
    elif entry and entry in outline.members[outline.folder_of(entry)] and (place := outline.place_one_step(entry, by)):
        _move(app, entry, *place)


def drop(app: "CcsmApp", entry: Entry, target: Entry) -> None:
    outline = app.sidebar.outline
    if entry.host or target.host:
        return
    if isinstance(entry, Heading):
        _ask(app, MoveFolder(entry.name, list(outline.members).index(outline.folder_of(target))))
    else:
        _move(app, entry, *outline.place_onto(entry, target))


def _move(app: "CcsmApp", key: SessionKey, folder: str, before: SessionKey | None) -> None:
    if not Heading(folder).host:
        _ask(app, MoveSession(str(key.number), folder, before.number if before else None))


def _ask(app: "CcsmApp", request: Request[Any]) -> None:
    """As an action, so that the next key waits for the new order."""

    async def ask(app: "CcsmApp") -> None:
        await app.fleet.local.call(request)

    app.router.run(ask)
