"""`ccsm workspace` and `ccsm diff`, and the bars that `ccsm new` shows while it clones."""

from __future__ import annotations

import os
import sys

from ccsm_tui.cli.common import Parser, agrees, folder, print_json, print_table, request, say
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from ccsm_tui.text import bar, lines_as_text, one_line, short_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Bars:
    """Redrawn in place on a terminal. Elsewhere only a failure is said, as the command's one line."""

    def __init__(self) -> None:
        self._drawn = 0

    def show(self, event: dict[str, Any]) -> None:
        if event["op"] != "preparing" or not os.isatty(2):
            return
        steps = event["steps"]
        width = max((len(step["name"]) for step in steps), default=0)
        lines = [one_line(f"{step['name']:<{width}}  {bar(step['share'], 24)}  {step['doing']}") for step in steps]
        back = f"\x1b[{self._drawn}A" if self._drawn else ""
        sys.stderr.write(f"{back}\x1b[?7l" + "".join(f"\r\x1b[K{line}\n" for line in lines) + "\x1b[?7h")
        sys.stderr.flush()
        self._drawn = len(lines)

    @property
    def has_begun(self) -> bool:
        return bool(self._drawn)


def new_in_place(fields: dict[str, object]) -> Any:
    """Ctrl+C closes the connection, which cancels."""
    while True:
        client, bars = Client.connect(), _Bars()
        client.on_event = bars.show
        try:
            return client.call("new", **fields)
        except CcsmError as error:
            if not (bars.has_begun and os.isatty(0)):
                raise
            say(str(error))
            if not agrees("Try again?"):
                raise CcsmError("no session was started") from error


def offer_to_delete(cwd: str, is_agreed: bool) -> None:
    """After a session was removed."""
    if (place := request("delete_place", folder=cwd, dry_run=not is_agreed)) is None:
        return
    what = f"the {place['kind']} {short_path(place['path'])}"
    if not (place["obstacle"] or is_agreed):
        if not agrees(f"Delete {what} too? It holds no unsaved work."):
            say(f"kept {what}; `ccsm workspace delete` deletes it")
            return
        place = request("delete_place", folder=cwd)
    say(f"kept {what}: {place['obstacle']}" if place["obstacle"] else f"deleted {what}")


def run_workspace(words: list[str]) -> None:
    parser = Parser("workspace", as_json=True)
    parser.add_argument("action", choices=("list", "delete"), nargs="?", default="list")
    parser.add_argument("path", nargs="?", help="the workspace or worktree to delete")
    options = parser.parse_args(words)
    if (options.action == "delete") != bool(options.path):
        parser.error("delete takes a path, and list takes none")
    if options.path:
        if (place := request("delete_place", folder=folder(options.path))) is None:
            raise CcsmError(f"{options.path} is not a workspace or worktree that ccsm made")
        if place["obstacle"]:
            raise CcsmError(f"kept {short_path(place['path'])}: {place['obstacle']}")
    elif (places := request("list_places")) and not options.json:
        print_table(
            ("PATH", "KIND", "STATE"), [(short_path(p["path"]), p["kind"], p["obstacle"] or "free") for p in places]
        )
    elif options.json:
        print_json(places)
    else:
        say("none yet; see `ccsm new --help` for --workspace and --worktree")


def run_diff(words: list[str]) -> None:
    parser = Parser("diff", session=True, as_json=True)
    parser.add_argument("--stat", action="store_true", help="only the files, with lines added and removed")
    options = parser.parse_args(words)
    diff = request("diff", session=options.session)
    if options.json:
        print_json(diff)
    elif options.stat:
        print_table(("FILE", "+", "-", ""), [(f["path"], f["added"], f["removed"], f["note"]) for f in diff["files"]])
    else:
        patch = "".join(file["patch"] for file in diff["files"])
        sys.stdout.write(lines_as_text(patch) if os.isatty(1) else patch)
    if diff["is_cut"]:
        say("the diff is cut at 30 MB")
