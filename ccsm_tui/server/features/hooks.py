"""Calls from the agents' hooks. Whatever goes wrong here, the agent goes on."""

import inspect
import logging

from ccsm_tui.agents.hook_table import HOOKS
from ccsm_tui.agents.hooks import HookAnswer, Json, text_in
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.channels import Hook
from ccsm_tui.server.agents.roster import roster_of
from ccsm_tui.server.agents.services import Hearing, services_of
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server

log = logging.getLogger(__name__)


def install(server: Server) -> None:
    server.handle(Hook, _answer)


async def _answer(connection: Connection, request: Hook) -> Json | None:
    server, roster = connection.server, roster_of(connection.server)
    hooks, event = HOOKS.get(request.cli), request.event or text_in(request.payload, "hook_event_name")
    if not (hooks and (call := hooks.understand(event, request.payload))):
        return None
    server.settings.refresh()
    agent = roster.caller(connection, request.cli, request.payload, None if call.subagent else call.guid)
    # With the user's own settings set up too, an agent in a pane has every hook twice; and so has one that it runs.
    if request.outside and agent.session and agent.kind != "custom":
        return None
    hearing = Hearing(agent, call, HookAnswer(), hooks.ROOM)
    for listener in services_of(server).listeners:
        try:
            if inspect.isawaitable(work := listener(hearing)):
                await work
        except CcsmError as error:
            log.warning("a hook of %s: %s", request.cli, error)
    if call.moment == "end" and not call.is_switch and not agent.session:
        roster.depart(agent)
    return hooks.reply(event, call, hearing.answer)
