"""Putting a session to sleep."""

from typing import TYPE_CHECKING

from ccsm_tui.protocol.status import SleepSession, WhyAwake
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import confirmed, current

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def _sleep(app: "CcsmApp") -> None:
    key, row = current(app)
    if row.status == "asleep":
        app.resume(key)
        return
    link = app.fleet.links[key.host]
    reason = await link.call(WhyAwake(row.name))
    if reason is None or await confirmed(app, f"{row.name} {reason}. Put it to sleep anyway?", "Sleep"):
        app.spawn(link.call(SleepSession(row.name, force=reason is not None)))


ACTIONS = [Action("sleep", "Put the session to sleep, or wake it", "Sessions", ("Z",), _sleep)]
