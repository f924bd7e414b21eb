"""`ccsm send`."""

import binascii
import os

from ccsm_tui.cli.common import Parser, request


def run_send(words: list[str]) -> None:
    parser = Parser("send", session=True)
    parser.add_argument("--raw", action="store_true", required=True, help="write these bytes now, as they are")
    parser.add_argument("text")
    options = parser.parse_args(words)
    request(
        "send_raw",
        session=options.session,
        data=binascii.b2a_base64(os.fsencode(options.text), newline=False).decode(),
    )
