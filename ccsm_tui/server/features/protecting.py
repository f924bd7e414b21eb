"""`ccsm protect`: the one edit that ccsm makes to a CLI's settings, and only when asked."""

import asyncio
from pathlib import Path

from ccsm_tui.agents.claude.settings import PERIOD, parse
from ccsm_tui.agents.homes import home_of
from ccsm_tui.protocol.safety import Protect, Protection
from ccsm_tui.safety import user_files
from ccsm_tui.safety.errors import explained
from ccsm_tui.safety.protect import is_enough, protect
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server


def install(server: Server) -> None:
    server.handle(Protect, _protect)


async def _protect(connection: Connection, request: Protect) -> Protection:
    server, client = connection.server, connection.environment
    environment = client | server.settings.last_good.cli("claude").env
    settings = Path(home_of("claude", environment, client.get("PWD", "")), "settings.json")
    changed, backup = False, None
    if not request.only_check:
        changed, backup = await asyncio.to_thread(protect, settings, Path(server.paths.data, "protect.lock"))
    with explained(f"read {settings}"):
        period = parse(user_files.content(settings) or b"", settings).get(PERIOD)
    days = period if isinstance(period, int | float) else None
    return Protection(str(settings), days, is_enough(period), changed, str(backup) if backup else None)
