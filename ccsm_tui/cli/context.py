"""`ccsm snapshot`, `branch`, `tree`, `export`, `trim`, `refresh` and `checkpoint`."""

from __future__ import annotations

import argparse
import os
import re
import time

from ccsm_tui.cli.common import Parser, edited, folder, has_terminal, print_json, print_table, request, say, text_from
from ccsm_tui.cli.launch import open_session, stays_detached
from ccsm_tui.text import age, lines_as_text, one_line, saving, short_path, size, tree_branches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _starting_parser(command: str, session: bool = False) -> Parser:
    parser = Parser(command, session, as_json=True)
    parser.add_argument("--name", help="of the new session")
    parser.add_argument("--detach", "-d", action="store_true", help="do not open the app")
    return parser


def _show_session(row: dict[str, Any], options: argparse.Namespace) -> int:
    if not stays_detached(options):
        return open_session(str(row["index"]))
    print_json(row) if options.json else print(row["index"], row["name"])
    return 0


def run_snapshot(words: list[str]) -> None:
    parser = Parser("snapshot", as_json=True)
    parser.add_argument("session", nargs="?", help="its index or name, or the whole GUID of one of its conversations")
    parser.add_argument("name", nargs="?")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--delete", metavar="NAME")
    options = parser.parse_args(words)
    if bool(options.name) + options.list + bool(options.delete) != 1 or bool(options.session) != bool(options.name):
        parser.error("give a session and a name, or --list, or --delete NAME")
    if options.delete:
        request("delete_snapshot", name=options.delete)
        return
    result = (
        request("list_snapshots") if options.list else request("snapshot", session=options.session, name=options.name)
    )
    if options.json:
        print_json(result)
    elif not options.list:
        print(result["name"], result["guid"])
    elif result:
        table = [
            (s["name"], s["cli"], age(time.time() - s["created"]), size(s["size"]), short_path(s["cwd"]))
            for s in result
        ]
        print_table(("NAME", "CLI", "AGE", "SIZE", "DIRECTORY"), table)
    else:
        say("no snapshots yet")


def run_branch(words: list[str]) -> int:
    parser = _starting_parser("branch")
    parser.add_argument("source", metavar="SNAPSHOT|SESSION")
    parser.add_argument("--turn", type=int, metavar="N", help="keep turns 1 to N only")
    parser.add_argument("--turns", action="store_true", help="list the turns, and start nothing")
    parser.add_argument("--cwd", metavar="DIR", help="where it runs (default: where the original did)")
    options = parser.parse_args(words)
    if options.turns:
        turns = request("list_turns", source=options.source)
        print_json(turns) if options.json else print_table(("TURN", "PROMPT"), list(enumerate(turns, 1)))
        return 0
    stays_detached(options)
    fields = {"name": options.name, "turn": options.turn, "cwd": options.cwd and folder(options.cwd)}
    return _show_session(request("branch", source=options.source, **fields), options)


def run_tree(words: list[str]) -> None:
    options, nodes = Parser("tree", as_json=True).parse_args(words), request("tree")
    if options.json:
        print_json(nodes)
    elif nodes:
        for node, lines in zip(nodes, tree_branches([node["depth"] for node in nodes]), strict=True):
            print(one_line(f"{lines}{node['label']}  {node['how']}").rstrip())
    else:
        say("no snapshots, branches, trims or refreshes yet")


def run_export(words: list[str]) -> None:
    parser = Parser("export")
    parser.add_argument("snapshot")
    parser.add_argument("file", nargs="?", help="default: NAME.ccsm.zip; `ccsm import FILE` reads it")
    options = parser.parse_args(words)
    file = folder(options.file or re.sub(r"[^\w.-]+", "-", options.snapshot) + ".ccsm.zip")
    request("export_snapshot", name=options.snapshot, file=file)
    print(file)


def run_trim(words: list[str]) -> None:
    parser = Parser("trim", session=True, as_json=True)
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--dry-run", action="store_true", help="only show the saving")
    how.add_argument("--undo", action="store_true", help="go back to the conversation that it had before")
    parser.add_argument("--detach", "-d", action="store_true", help=argparse.SUPPRESS)  # it never opens the app
    options = parser.parse_args(words)
    if options.undo:
        result = request("go_back", session=options.session)
    else:
        result = request("trim", session=options.session, dry_run=options.dry_run)
    if options.json:
        print_json(result)
    elif not options.undo:
        print(saving(*(result[key] for key in ("stubs", "context_saved", "size_before", "size_after"))))


def run_refresh(words: list[str]) -> int:
    parser = _starting_parser("refresh", session=True)
    parser.add_argument("--cli", metavar="ID", help="hand the work to this CLI")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--print", action="store_true", help="print the summary, and start nothing")
    how.add_argument("--from", dest="file", metavar="FILE", help="use this summary; - is standard input")
    options = parser.parse_args(words)
    text = text_from(options.file) if options.file else request("summarise", session=options.session)
    if options.print:
        print(lines_as_text(text))
        return 0
    if (
        not (stays_detached(options) or options.file)
        and has_terminal()
        and (os.getenv("VISUAL") or os.getenv("EDITOR"))
    ):
        text = edited(text)
    return _show_session(
        request("refresh", session=options.session, text=text, cli=options.cli, name=options.name), options
    )


def run_checkpoint(words: list[str]) -> None:
    print(lines_as_text(request("checkpoint", session=Parser("checkpoint", session=True).parse_args(words).session)))
