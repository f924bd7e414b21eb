"""Runs the app."""

import gc
import sys
from typing import Any

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from ccsm_tui.protocol.sessions import ForkSession, NewSession, ResumeSession
from ccsm_tui.store.settings import Host
from ccsm_tui.ui import consoles
from ccsm_tui.ui.app import CcsmApp
from ccsm_tui.ui.connections import Primary, require_same_protocol
from ccsm_tui.ui.opening import Opening


def run(
    client: Client, cwd: str, start: dict[str, Any] | None, action: str | None, browser_size: tuple[int, int] | None
) -> int:
    opening = Opening(cwd, msgspec.convert(start, NewSession | ForkSession | ResumeSession | None), action)
    if browser_size:
        from ccsm_tui.ui.consoles.browser import BrowserConsole

        return _run(Primary(client.channel, client.warning), opening, BrowserConsole(browser_size))
    return _run(Primary(client.channel, client.warning), opening, consoles.for_this_platform())


def run_remote(name: str, host: Host, session: str | None) -> int:
    from ccsm_tui.protocol.ssh import Bridge

    bridge = Bridge(name, host, may_ask=True)
    try:
        require_same_protocol(name, bridge.wait_until_ready())
        opening = Opening(str(bridge.greeting["cwd"]), ResumeSession(session) if session else None, has_folder=False)
        return _run(Primary(bridge, bridge.greeting["warning"], (name, host)), opening, consoles.for_this_platform())
    finally:
        bridge.close()


def _run(primary: Primary, opening: Opening, console: consoles.Console) -> int:
    app = CcsmApp(primary, opening, console)
    gc.freeze()
    gc.enable()
    farewell = app.run()
    if app.return_code and farewell:
        raise CcsmError(farewell)
    if farewell:
        print(farewell, file=sys.stderr)
    return app.return_code or 0
