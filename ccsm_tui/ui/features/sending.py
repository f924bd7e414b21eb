"""Sending one prompt to several sessions."""

from typing import TYPE_CHECKING

from ccsm_tui.protocol.delivery import CancelPrompts, ListPrompts
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import confirmed, current

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def _send(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.send_prompt import SendPromptDialog

    if all(row.archived for row in app.fleet.rows.values()):
        app.footer.flash("There are no sessions yet")
    elif names := await app.ask(SendPromptDialog(app)):
        app.footer.flash(f"Queued for {', '.join(names)}")


async def _cancel(app: "CcsmApp") -> None:
    key, row = current(app)
    link = app.fleet.links[key.host]
    if not (prompts := await link.call(ListPrompts(row.name))):  # with those that failed
        app.footer.flash(f"{row.name} has no queued prompts")
    elif await confirmed(app, f"Drop the prompts that {row.name} has not had ({len(prompts)})?", "Drop"):
        await link.call(CancelPrompts(row.name))


ACTIONS = [
    Action("send_prompt", "Send a prompt to several sessions", "Sessions", ("m",), _send),
    Action("cancel_prompts", "Drop the session's queued prompts", "Sessions", (), _cancel),
]
