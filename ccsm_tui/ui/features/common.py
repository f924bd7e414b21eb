"""What actions share."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

Answer = TypeVar("Answer")


def current(app: "CcsmApp") -> tuple[SessionKey, SessionRow]:
    """The session that an action applies to."""
    sidebar = app.sidebar
    if sidebar.heading or ((sidebar.shows_archive or sidebar.filter_text) and sidebar.cursor not in sidebar.order):
        raise CcsmError("The cursor is not on a session")
    if app.panes.focused is None or app.panes.focused_row is None:
        raise CcsmError("This pane has no session")
    return app.panes.focused, app.panes.focused_row


def host_in_view(app: "CcsmApp") -> str:
    if heading := app.sidebar.heading:
        return heading.host
    return app.panes.focused.host if app.panes.focused else LOCAL


def link_in_view(app: "CcsmApp") -> Link:
    return app.fleet.links[host_in_view(app)]


async def confirmed(app: "CcsmApp", question: str, verb: str) -> bool:
    from ccsm_tui.ui.dialogs.confirm import Confirm

    return bool(await app.ask(Confirm(question, verb)))


async def may_interrupt(app: "CcsmApp", row: SessionRow, verb: str) -> bool:
    if row.status not in ("working", "waiting"):
        return True
    return await confirmed(app, f"{row.name} is in the middle of a turn. {verb} it anyway?", verb)


async def choose(app: "CcsmApp", title: str, options: Iterable[tuple[str, str, Answer]]) -> Answer | None:
    """Each option is a label, a detail and the answer."""
    from ccsm_tui.ui.dialogs.chooser import Choice, Chooser

    return await app.ask(Chooser(title, [Choice(*option) for option in options]))


async def prompt(app: "CcsmApp", title: str, value: str, submit: Callable[[str], Awaitable[Answer]]) -> Answer | None:
    from ccsm_tui.ui.dialogs.prompt import Prompt

    return await app.ask(Prompt(title, value, submit))


async def edit(app: "CcsmApp", title: str, explanation: str, text: str, verb: str | None) -> str | None:
    from ccsm_tui.ui.dialogs.editor import Editor

    editor = Editor(title, explanation, text, verb)
    return editor.text if await app.ask(editor) else None
