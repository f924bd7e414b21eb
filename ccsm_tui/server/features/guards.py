"""Putting each tool call before its conversation's guard."""

import asyncio
from functools import partial

from ccsm_tui.context.guards import Guard
from ccsm_tui.safety.excerpts import has_failed
from ccsm_tui.server.agents.roster import roster_of
from ccsm_tui.server.agents.services import Hearing, services_of
from ccsm_tui.server.core import Server

_MOST_CONVERSATIONS = 500


def install(server: Server) -> None:
    guards: dict[tuple[int, str], tuple[Guard, asyncio.Lock]] = {}

    async def on_hook(hearing: Hearing) -> None:
        agent, call, answer, _ = hearing
        if not (server.settings.last_good.context.guards and call.guid):
            return
        key = (agent.id, call.guid)
        guard, turn = guards[key] = guards.pop(key, (Guard(), asyncio.Lock()))
        if len(guards) > _MOST_CONVERSATIONS:
            del guards[next(iter(guards))]
        async with turn:
            if call.moment in ("start", "before_compaction"):
                guard.on_compaction()
            elif call.moment == "prompt":
                guard.on_prompt()
            elif call.tool and call.moment == "after_tool":
                await asyncio.to_thread(guard.after, call.subagent, call.tool, call.cwd)
            elif call.tool:
                outcome = partial(has_failed, roster_of(server).conversation_of(agent, call.guid))
                await asyncio.to_thread(guard.before, call.subagent, call.tool, call.cwd, answer, outcome)

    services_of(server).listeners.append(on_hook)
