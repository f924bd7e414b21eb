"""What passes between a window and the server: what it shows, the user's input, and changed rows."""

from msgspec import Struct

from ccsm_tui.protocol.base import Event, Request
from ccsm_tui.protocol.layout import Layout
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.store.settings import Settings
from ccsm_tui.terminal.keys import Key, Mouse


class Attached(Struct):
    rows: list[SessionRow]
    settings: Settings
    layout: Layout | None


class Attach(Request[Attached], tag="attach"):
    """Makes this connection a window: from now on it gets events."""


class Show(Request[None], tag="show"):
    """The panes in view, by session index, with their sizes; and the one that has the keyboard."""

    panes: dict[int, tuple[int, int]]
    focused: int | None = None


class SaveLayout(Request[None], tag="save_layout"):
    layout: Layout


class SetColours(Request[None], tag="set_colours"):
    colours: dict[str, int]


class WindowFocus(Request[None], tag="window_focus"):
    gained: bool


class PaneInput(Request[None], tag="input"):
    """One of the four. The server spells it, since only it knows the child's modes at this instant."""

    session: int
    text: str | None = None
    key: Key | None = None
    paste: str | None = None
    mouse: Mouse | None = None


class EnterScrollback(Request[None], tag="scrollback"):
    session: int


class FramesPainted(Request[None], tag="painted"):
    """The answer to a frame with `confirm` set."""


class RowsChanged(Event, tag="rows"):
    rows: list[SessionRow] = []
    removed: list[int] = []


class Frame(Event, tag="frame"):
    session: int
    size: tuple[int, int]
    # The rows that changed: (row, [(column, text with SGR and OSC 8 escapes), ...])
    rows: list[tuple[int, tuple[tuple[int, str], ...]]]
    cursor: tuple[int, int] | None = None
    cursor_shape: int = 0
    # Set while the user is in scrollback: where they are and which keys work.
    hint: str = ""
    # The child's own title, where ccsm has nothing better to say about what it is doing.
    title: str = ""
    confirm: bool = False


class Clipboard(Event, tag="clipboard"):
    text: str
    from_user: bool = False


class Bell(Event, tag="bell"):
    session: int


class Notice(Event, tag="notice"):
    """Something went wrong in a request that had no id to answer."""

    message: str
