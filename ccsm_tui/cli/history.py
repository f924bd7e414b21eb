"""`ccsm history`, `ccsm adopt` and `ccsm show`."""

from __future__ import annotations

import argparse
import os
import sys
import time

from ccsm_tui.cli.common import Parser, folder, print_json, print_table, request, say
from ccsm_tui.protocol.client import Client
from ccsm_tui.text import age, counted, lines_as_text, short_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TABLE_ROWS = 50
_WIDEST_TITLE = 60
_MANY_FILES = 200
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800, "y": 31_536_000}


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 18):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of rows")
    return int(text)


def _duration(text: str) -> int:
    number, unit = text[:-1], text[-1:].lower()
    if not (number.isdecimal() and len(number) < 10 and unit in _SECONDS):
        raise argparse.ArgumentTypeError(f"{text!r} is not an age such as 12h, 7d or 2w")
    return int(number) * _SECONDS[unit]


def run_history(words: list[str]) -> None:
    parser = Parser("history", as_json=True)
    parser.add_argument("query", nargs="*", help='words, or a "phrase"; after --, words may begin with a dash')
    parser.add_argument("--cli", metavar="ID", help="claude, codex or copilot")
    parser.add_argument("--cwd", metavar="DIR", help="only in that folder, or under it")
    parser.add_argument("--since", type=_duration, metavar="AGE", help="only those active within 12h, 7d, 2w, ...")
    parser.add_argument("--limit", type=_count, metavar="N", help=f"default: {_TABLE_ROWS}; with --json, all")
    parser.add_argument("--skipped", action="store_true", help="list the files that could not be read")
    split = words.index("--") if "--" in words else len(words)
    options, more = parser.parse_known_args(words[:split])
    if unknown := [word for word in more if word.startswith("-")]:
        parser.error(f"unknown option {unknown[0]}")
    if options.skipped:
        _print_skipped(options.json)
        return
    query = os.fsencode(" ".join((*options.query, *more, *words[split + 1 :]))).decode(errors="replace")
    limit = _TABLE_ROWS if options.limit is None and not options.json else options.limit
    cwd = options.cwd and folder(options.cwd)
    results = _search(query=query, cli=options.cli, cwd=cwd, max_age=options.since, limit=limit)
    rows = results["conversations"]
    if options.json:
        print_json([_as_json(row) for row in rows])
    elif rows:
        print_table(("GUID", "CLI", "AGE", "DIRECTORY", "TITLE", ""), [_as_cells(row) for row in rows])
    elif not results["matches"]:
        say(f"none of the {results['total']:,} conversations matches" if results["total"] else "no conversations yet")
    if options.limit is None and results["matches"] > len(rows):
        say(f"showing {len(rows)} of {results['matches']:,}; pass --limit for more")
    if skipped := results["skipped"]:
        say(f"skipped {counted(skipped, 'unreadable file')}; see `ccsm history --skipped`")


def _search(**fields: object) -> Any:
    """A first search waits for the index, so a terminal is shown how far that is."""
    shown = ""

    def show(line: str) -> None:
        nonlocal shown
        print(f"\r{' ' * len(shown)}\r{line}" if shown or line else "", end="", file=sys.stderr, flush=True)
        shown = line

    def on_event(event: dict[str, Any]) -> None:
        total = event.get("total", 0)
        show(f"ccsm: indexing, {event.get('done', 0):,} of {total:,}" if total >= _MANY_FILES else "")

    try:
        return request("search_history", on_event, with_progress=os.isatty(2), **fields)
    finally:
        show("")


def _as_json(row: dict[str, Any]) -> dict[str, object]:
    return {
        **{key: row[key] for key in ("guid", "cli", "cwd", "title")},
        "updated": time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(row["updated"])),
        **{key: row.get(key) or None for key in ("branch", "context_tokens", "session", "mark", "excerpt", "path")},
    }


def _as_cells(row: dict[str, Any]) -> tuple[str, ...]:
    title = row["title"] if len(row["title"]) <= _WIDEST_TITLE else row["title"][: _WIDEST_TITLE - 1] + "…"
    notes = ", ".join(filter(None, (row.get("session") and f"session {row['session']}", row["mark"])))
    return row["guid"], row["cli"], age(time.time() - row["updated"]), short_path(row["cwd"]), title, notes


def _print_skipped(as_json: bool) -> None:
    skipped = request("list_skipped")
    if as_json:
        print_json([{"path": path, "problem": problem} for path, problem in skipped])
    elif skipped:
        print_table(("FILE", "PROBLEM"), skipped)
    else:
        say("every file could be read")


def run_adopt(words: list[str]) -> int:
    parser = Parser("adopt", as_json=True)
    parser.add_argument("guid", nargs="?", help="from `ccsm history`, or the start of one; with none, the picker")
    parser.add_argument("--name")
    options = parser.parse_args(words)
    if options.guid is None:
        if options.name or options.json:
            parser.error("--name and --json need a GUID")
        from ccsm_tui.cli.launch import open_app, require_window

        require_window("pass a GUID from `ccsm history`")
        return open_app(action="import_history")
    row = request("adopt", guid=options.guid, name=options.name)
    if options.json:
        print_json(row)
    else:
        print(row["index"], row["name"])
    return 0


def run_show(words: list[str]) -> None:
    from ccsm_tui.history.export import front_matter

    parser = Parser("show")
    parser.add_argument("conversation", help="a session's index or name, a GUID, or the start of one")
    parser.add_argument("--tools", action="store_true", help="include each tool's input and output, folded")
    options = parser.parse_args(words)
    client = Client.connect()
    found = client.call("find_conversation", reference=options.conversation)
    sys.stdout.write(front_matter(*(found[key] for key in ("title", "cli", "guid", "cwd", "branch", "updated"))))
    where, stretch = {key: found[key] for key in ("cli", "home", "path")}, {"end": 0, "speaker": "", "text": ""}
    while stretch["end"] is not None:
        stretch = client.call(
            "export_markdown", **where, offset=stretch["end"], speaker=stretch["speaker"], with_tools=options.tools
        )
        sys.stdout.write(lines_as_text(str(stretch["text"])))
