"""`ccsm web`."""

import argparse
import os

from ccsm_tui.cli.common import Parser
from ccsm_tui.errors import CcsmError

DEFAULT_PORT = 7777


def run_web(words: list[str]) -> int:
    parser = Parser("web")
    parser.add_argument("--port", type=int, metavar="N", help=f"default: {DEFAULT_PORT}, or the next free one")
    parser.add_argument("--window", action="store_true", help=argparse.SUPPRESS)  # one browser tab's app
    options = parser.parse_args(words)
    if options.window:
        from ccsm_tui.cli.launch import open_app

        # Set for this process by textual-serve. They are not for the agents.
        size = int(os.environ.pop("COLUMNS")), int(os.environ.pop("ROWS"))
        for name in [name for name in os.environ if name.startswith("TEXTUAL")]:
            del os.environ[name]
        os.environ["COLORTERM"] = "truecolor"
        return open_app(browser_size=size)
    if not 0 <= (options.port or 0) <= 65535:
        parser.error("a port is between 0 and 65535")
    try:
        from ccsm_tui.ui.web import serve
    except ModuleNotFoundError as error:
        raise CcsmError("this needs the extra `web`: install ccsm again as `ccsm-tui[web] @ SOURCE`") from error
    serve(range(DEFAULT_PORT, DEFAULT_PORT + 100) if options.port is None else [options.port])
    return 0
