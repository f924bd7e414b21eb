"""`ccsm channel` and `ccsm setup`."""

import json
import os
import time

from ccsm_tui.cli.common import Parser, confirm, print_json, print_table, request, say, text_from
from ccsm_tui.store.paths import Paths
from ccsm_tui.text import lines_as_text, one_line, receipts_in_brief, short_path

_TAKES = {"list": 0, "log": 1, "resume": 1, "send": 2, "add": 2, "remove": 2}


def run_channel(words: list[str]) -> None:
    parser = Parser("channel", as_json=True)
    parser.usage = (
        "ccsm channel list | log CHANNEL | send CHANNEL TEXT | add CHANNEL S | remove CHANNEL S | resume CHANNEL"
    )
    parser.add_argument("action", choices=_TAKES, nargs="?", default="list")
    parser.add_argument("words", nargs="*", help="a channel's # is optional; a TEXT of - reads standard input")
    parser.add_argument("--to", metavar="S", help="with send: only to this member")
    parser.add_argument("--limit", type=int, metavar="N", help="with log: only the last N messages")
    options = parser.parse_with_text(words)
    action, given = options.action, options.words
    if len(given) != _TAKES[action]:
        parser.error(f"{action} takes {('nothing more', 'a channel', 'a channel and one more word')[_TAKES[action]]}")
    if action in ("add", "remove"):
        request(f"{action}_member", channel=given[0], session=given[1])
    elif action == "resume":
        request("resume_channel", channel=given[0])
    elif action == "send":
        text = text_from("-") if given[1] == "-" else given[1]
        post = request("post", channel=given[0], text=text, to=options.to)
        print(json.dumps(post) if options.json else one_line(receipts_in_brief(post["receipts"])))
    elif action == "log":
        _log(given[0], options.limit, options.json)
    else:
        _list(options.json)


def _list(as_json: bool) -> None:
    channels = request("list_channels")
    if as_json:
        print_json(channels)
    elif channels:
        table = [
            (
                row["name"],
                ", ".join(m["name"] for m in row["members"]),
                ", ".join(row["invited"]),
                "paused" * row["paused"],
            )
            for row in channels
        ]
        print_table(("CHANNEL", "MEMBERS", "INVITED", ""), table)
    else:
        say("no channels yet; make one with `ccsm channel add NAME SESSION`")


def _log(channel: str, limit: int | None, as_json: bool) -> None:
    posts = request("channel_log", channel=channel, limit=-1 if limit is None else min(limit, 1 << 40))
    if as_json:
        print_json(posts)
        return
    for post in posts:
        when, to = time.strftime("%d %b %H:%M", time.localtime(post["time"])), f" → {post['to']}" if post["to"] else ""
        print(one_line(f"{when}  {post['sender']}{to}  ({receipts_in_brief(post['receipts'])})"))
        print("  " + lines_as_text(post["text"]).replace("\n", "\n  "))


def run_setup(words: list[str]) -> None:
    from ccsm_tui.router.setup import Setup
    from ccsm_tui.safety.errors import explained

    parser = Parser("setup")
    parser.add_argument("--remove", action="store_true", help="undo it; channels and messages are kept")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
    options = parser.parse_args(words)
    (paths := Paths()).create()
    with explained("edit the CLIs' settings"):
        setup = Setup(paths.data)
        if not (edits := setup.plan_removing() if options.remove else setup.plan_adding(os.environ)):
            say("nothing is set up" if options.remove else "it is already set up")
            return
        for edit in edits:
            added = edit.applied.added if edit.applied else setup.added_to(edit.file)
            print(f"{'Remove from' if options.remove else 'Add to'} {one_line(short_path(str(edit.file)))}:")
            print(*(f"  {key}: {json.dumps(value)}" for key, value in added.items()), sep="\n", flush=True)
        if not (options.yes or options.remove):
            confirm("Make these edits? Each file is backed up first.", "--yes")
        for edit in edits:
            if backup := setup.carry_out(edit):
                say(f"backed up as {short_path(backup)}")
