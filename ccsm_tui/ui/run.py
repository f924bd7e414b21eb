"""Runs the app in this terminal."""

import gc
import sys
from typing import Any

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from ccsm_tui.protocol.sessions import ForkSession, NewSession, ResumeSession
from ccsm_tui.ui.app import CcsmApp
from ccsm_tui.ui.opening import Opening


def run(client: Client, cwd: str, start: dict[str, Any] | None, action: str | None) -> int:
    request = msgspec.convert(start, NewSession | ForkSession | ResumeSession | None)
    app = CcsmApp(client, Opening(cwd, request, action))
    gc.freeze()
    gc.enable()
    farewell = app.run()
    if app.return_code and farewell:
        raise CcsmError(farewell)
    if farewell:
        print(farewell, file=sys.stderr)
    return app.return_code or 0
