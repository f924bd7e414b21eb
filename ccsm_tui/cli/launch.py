"""`ccsm`, `ccsm SESSION`, `ccsm new` and `ccsm resume`: the commands that may end in the app."""

import argparse
import gc
import os

from ccsm_tui.cli.common import Parser, folder, has_terminal, print_json, request, say
from ccsm_tui.cli.places import new_in_place
from ccsm_tui.cli.server import connect_offering_restart
from ccsm_tui.errors import CcsmError
from ccsm_tui.store.paths import Paths


def _is_inside_a_pane() -> bool:
    return os.environ.get("CCSM_SOCKET") == Paths().socket


def can_open_window() -> bool:
    return has_terminal() and not _is_inside_a_pane()


def require_window(otherwise: str) -> None:
    if not has_terminal():
        raise CcsmError(f"the app needs a terminal; {otherwise}")
    if _is_inside_a_pane():
        raise CcsmError(f"this is already a ccsm pane; {otherwise}")


def open_app(
    start: dict[str, object] | None = None, action: str | None = None, browser_size: tuple[int, int] | None = None
) -> int:
    """Run the app. It begins with the request `start`, or with one of its actions, or on this folder.

    The app makes the request, not the command, since a new child must be told the terminal's colours and size.
    """
    client, cwd = connect_offering_restart(), folder()
    gc.disable()  # importing Textual makes many objects and no garbage
    from ccsm_tui.ui.run import run

    return run(client, cwd, start, action, browser_size)


def open_session(reference: str | None) -> int:
    if reference is None:
        require_window("see `ccsm --help` for commands")
        return open_app()
    index = connect_offering_restart().call("get", session=reference)["index"]
    require_window(f"use `ccsm resume {index} --detach`")
    return open_app({"op": "resume", "session": str(index)})


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def _size(text: str) -> tuple[int, int]:
    columns, _, lines = text.lower().partition("x")
    if not (columns.isdecimal() and lines.isdecimal()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 120x40")
    return int(columns), int(lines)


def stays_detached(options: argparse.Namespace) -> bool:
    if options.detach or options.json or _is_inside_a_pane():
        return True
    require_window("pass --detach")
    return False


def run_new(words: list[str]) -> int:
    parser = Parser("new", as_json=True)
    parser.epilog = "After --, arguments for the CLI; or, without --cli, a whole command."
    parser.add_argument("--cli", metavar="ID", help="claude, codex, copilot, shell, or one from config.toml")
    parser.add_argument("--name")
    parser.add_argument("--cwd", metavar="DIR", help="where it runs (default: here)")
    parser.add_argument("--env", type=_variable, action="append", default=[], metavar="K=V", help="stored")
    parser.add_argument("--size", type=_size, metavar="120x40", help="until a window shows it")
    parser.add_argument("--workspace", action="store_true", help="start in a free workspace of clones")
    parser.add_argument("--repo", action="append", metavar="URL_OR_NAME", help="clone this there (default: the ticked)")
    parser.add_argument("--worktree", metavar="BRANCH", help="start in a new git worktree of this repository")
    parser.add_argument("--fork", metavar="SESSION", help="start from a copy of that session's conversation")
    parser.add_argument("--detach", "-d", action="store_true", help="do not open the app")
    split = words.index("--") if "--" in words else len(words)
    options, args = parser.parse_args(words[:split]), words[split + 1 :]
    is_workspace, is_worktree = options.workspace or bool(options.repo), options.worktree is not None
    if is_workspace and is_worktree:
        parser.error("a session starts in a workspace or in a worktree, not both")
    if options.fork and (
        is_workspace or is_worktree or options.cli or options.cwd or options.env or options.size or args
    ):
        parser.error("a fork has the CLI, folder and arguments of its session")
    if options.fork:
        op, fields = "fork", {"session": options.fork, "name": options.name}
    else:
        op, fields = "new", {"cwd": folder(options.cwd), "args": args, "env": dict(options.env)}
        fields |= {"cli": options.cli, "name": options.name, "size": options.size}
        fields |= {"workspace": is_workspace, "repos": options.repo, "worktree": options.worktree}
    if not stays_detached(options):
        return open_app({"op": op, **fields})
    row = new_in_place(fields) if is_workspace or is_worktree else request(op, **fields)
    if options.json:
        print_json(row)
    else:
        print(row["index"], row["name"])
    return 0


def run_resume(words: list[str]) -> int:
    parser = Parser("resume", as_json=True)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("session", nargs="?", help="its index or name")
    which.add_argument("--all", action="store_true", help="those that were running when the server went down")
    parser.add_argument("--detach", "-d", action="store_true", help="do not open the app")
    options = parser.parse_args(words)
    if not options.all and not stays_detached(options):
        return open_session(options.session)
    result = request("resume_all") if options.all else request("resume", session=options.session)
    if options.json:
        print_json(result)
    failed = [row for row in result if row["problem"] and not row["pid"]] if options.all else []
    for row in failed:
        say(f"session {row['index']} ({row['name']}): {row['problem']}")
    return 1 if failed else 0
