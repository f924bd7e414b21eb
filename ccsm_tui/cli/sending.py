"""`ccsm send` and `ccsm wait`."""

import argparse
import binascii
import os

from ccsm_tui.cli.common import Parser, print_json, print_table, request, say, text_from

_STATUSES = ("starting", "working", "waiting", "done", "idle", "error", "asleep", "stopped")


def _seconds(text: str) -> float:
    try:
        if 0 <= float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")


def _statuses(text: str) -> list[str]:
    statuses = [word.strip().lower() for word in text.split(",")]
    for status in statuses:
        if status not in _STATUSES:
            raise argparse.ArgumentTypeError(f"{status!r} is not a status; use {', '.join(_STATUSES)}")
    return statuses


def run_send(words: list[str]) -> None:
    parser = Parser("send", session=True, as_json=True)
    parser.add_argument("text", nargs="?", help="the prompt; - reads it from standard input")
    parser.add_argument("--wait", action="store_true", help="return when it is delivered, not when it is queued")
    parser.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="with --wait: exit 1 after this long")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--command", action="store_true", help="let a leading / or ! act as the CLI's own command")
    how.add_argument("--raw", action="store_true", help="write these bytes now, as they are")
    how.add_argument("--list", action="store_true", help="show the prompts that are not yet delivered")
    how.add_argument("--cancel", action="store_true", help="drop them")
    options = parser.parse_with_text(words)
    if (options.text is None) != (options.list or options.cancel):
        parser.error("the text is missing" if options.text is None else "--list and --cancel take no text")
    if options.wait and (options.raw or options.text is None):
        parser.error("--wait goes only with a prompt")
    if options.timeout is not None and not options.wait:
        parser.error("--timeout goes only with --wait")
    if options.list:
        _list(options.session, options.json)
    elif options.cancel:
        say(f"prompts dropped: {request('cancel_prompts', session=options.session)}")
    elif options.raw:
        data = binascii.b2a_base64(os.fsencode(options.text), newline=False).decode()
        request("send_raw", session=options.session, data=data)
    else:
        _send(options)


def _send(options: argparse.Namespace) -> None:
    text = text_from("-") if options.text == "-" else options.text
    fields = {"text": text, "as_command": options.command}
    receipt = request("send", session=options.session, **fields)
    if receipt["note"]:
        say(receipt["note"])
    if options.wait:
        request("await_delivery", session=options.session, message=receipt["id"], timeout=options.timeout)
    if options.json:
        print_json({"id": receipt["id"], "state": "delivered" if options.wait else "queued"})


def _list(session: str, as_json: bool) -> None:
    prompts = request("list_prompts", session=session)
    if as_json:
        print_json(prompts)
    elif prompts:
        print_table(("ID", "STATE", "TEXT"), [(each["id"], each["state"], each["text"][:80]) for each in prompts])
    else:
        say("no prompts are queued")


def run_wait(words: list[str]) -> None:
    parser = Parser("wait", session=True, as_json=True)
    parser.add_argument(
        "--for",
        dest="statuses",
        type=_statuses,
        action="extend",
        metavar="STATUS,…",
        help="by default, until it stops working and has no queued prompt that it could take",
    )
    parser.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="exit 1 after this long")
    options = parser.parse_args(words)
    row = request("wait", session=options.session, statuses=options.statuses or [], timeout=options.timeout)
    if options.json:
        print_json(row)
    else:
        print(row["status"])
    if row["queued"] and row["held"] and not options.statuses:
        say(f"prompts still queued: {row['queued']}; {row['held']}")
