"""Past conversations: the picker, the reader, and the count on the first screen."""

import asyncio
import contextlib
from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.history import CountHistory, FindConversation
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.sessions import GetSession
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import current
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

# With sessions to show, the scan waits until they are on screen.
_SCAN_DELAY = 2


def install(app: "CcsmApp") -> None:
    app.welcome_offers["import_history"] = "Resume a past conversation (looking…)"
    app.spawn(_count(app, _SCAN_DELAY if app.fleet.rows else 0))


async def _count(app: "CcsmApp", delay: float) -> None:
    await asyncio.sleep(delay)
    found = ""
    with contextlib.suppress(CcsmError):  # the picker says what is wrong
        count = await app.fleet.local.call(CountHistory())
        found = f" ({count:,} found)" if count else " (none found)"
    app.welcome_offers["import_history"] = f"Resume a past conversation{found}"
    app.redraw()


async def _pick(app: "CcsmApp") -> None:
    from ccsm_tui.ui.history.picker import Picker

    key, row = app.panes.focused, app.panes.focused_row
    host = key.host if key else LOCAL
    if not (answer := await app.ask(Picker(app, host, row.cwd if row else app.cwd))):
        return
    adopted, and_resume = answer
    await app.start(GetSession(str(adopted[0].index)), host)
    if and_resume:
        app.resume(SessionKey(host, adopted[0].index))
    if adopted[1:]:
        app.footer.flash(f"Adopted {len(adopted)} conversations. Each resumes when you press Enter on it.")


async def _read(app: "CcsmApp") -> None:
    from ccsm_tui.history.terms import Matcher
    from ccsm_tui.ui.history.reader import Reader

    key, row = current(app)
    link = app.fleet.links[key.host]
    await app.ask(Reader(app, link, await link.call(FindConversation(str(row.index))), Matcher("")))


ACTIONS = [
    Action("import_history", "Search and import past conversations", "Conversations", ("i",), _pick, "import"),
    Action("read_conversation", "Read the session's conversation", "Conversations", ("r",), _read),
]
