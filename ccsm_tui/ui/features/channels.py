"""What the agents say to each other."""

from typing import TYPE_CHECKING

from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import link_in_view

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def _channels(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.channels import ChannelsScreen

    await app.ask(ChannelsScreen(app, link_in_view(app)))


ACTIONS = [Action("channels", "Channels: the agents' messages", "Go to", ("c",), _channels, "channels")]
