"""`ccsm identify`, `protect`, `recover`, `relocate` and `quarantine`."""

import os
import sys
import time

from ccsm_tui.cli.common import Parser, confirm, edited, folder, has_terminal, print_json, print_table, request, say
from ccsm_tui.errors import CcsmError
from ccsm_tui.text import age, one_line, short_path


def _age(when: float | None) -> str:
    return "-" if when is None else age(time.time() - when)


def run_identify(words: list[str]) -> None:
    parser = Parser("identify", session=True, as_json=True)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("guid", nargs="?", help="make this its conversation; the start of a listed GUID will do")
    choice.add_argument("--new", action="store_true", help="none of them: begin a new conversation")
    options = parser.parse_args(words)
    if options.guid is not None or options.new:
        row = request("choose_conversation", session=options.session, guid=options.guid)
        if options.json:
            print_json(row)
        else:
            say(f"session {row['index']} ({row['name']}) now has {row['guid'] or 'a new conversation'}")
        return
    evidence = request("identify", session=options.session)
    if options.json:
        print_json(evidence)
        return
    verdict = f"not certain: {evidence['doubt']}" if evidence["doubt"] else evidence["guid"] or "none yet"
    print_table(("Conversation", verdict), [(source, short_path(found)) for source, found in evidence["layers"]])
    if found := evidence["options"]:
        print()
        rows = [(each["guid"], each["role"], _age(each["updated"]), each["first_prompt"][:60]) for each in found]
        print_table(("GUID", "ROLE", "AGE", "FIRST PROMPT"), rows)
    if evidence["doubt"]:
        say(f"choose with `ccsm identify {options.session} GUID`, or with --new")


def sweeping(days: float | None) -> str:
    return f"Claude deletes transcripts after {30 if days is None else days:g} days"


def run_protect(words: list[str]) -> int:
    parser = Parser("protect", as_json=True)
    parser.add_argument("--check", action="store_true", help="change nothing; exit 1 if Claude may still delete")
    options = parser.parse_args(words)
    result = request("protect", only_check=options.check)
    file = short_path(result["settings"])
    if options.json:
        print_json(result)
    elif result["changed"]:
        backup = f"; the old file is {short_path(result['backup'])}" if result["backup"] else ""
        say(f"set cleanupPeriodDays to {result['days']:g} in {file}{backup}")
    elif result["is_protected"]:
        say(f"cleanupPeriodDays is already {result['days']:.0f} in {file}")
    else:
        say(f"{sweeping(result['days'])}; `ccsm protect` changes that in {file}")
    return 0 if result["is_protected"] else 1


def run_recover(words: list[str]) -> int:
    parser = Parser("recover", session=True, as_json=True)
    parser.epilog = "With no terminal and no --start, it writes the prompt and prints its path."
    parser.add_argument("--start", "--yes", "-y", action="store_true", help="begin a new conversation with the prompt")
    parser.add_argument("--edit", action="store_true", help="open the prompt in $VISUAL or $EDITOR first")
    parser.add_argument("--rebuild", action="store_true", help="write the prompt anew; the old one is kept")
    parser.add_argument("--detach", "-d", action="store_true", help="do not open the app")
    options = parser.parse_args(words)
    name = request("get", session=options.session)["name"]
    prompt = request("prepare_recovery", session=name, rebuild=options.rebuild)
    if options.edit:
        if not has_terminal():
            raise CcsmError(f"--edit needs a terminal; the prompt is {prompt['path']}")
        prompt = request("save_recovery", session=name, text=edited(prompt["text"]))
    from ccsm_tui.cli.launch import can_open_window, open_session

    opens_app = can_open_window() and not (options.detach or options.json)
    if options.start:
        row = request("recover", session=name)
        if options.json:
            print_json(row)
    elif options.json:
        print_json(prompt)
    elif not opens_app:
        print(prompt["path"])
        say(f"edit that file if you like, then run `ccsm recover {options.session} --start`")
    # Opening a lost session shows the prompt.
    return open_session(name) if opens_app else 0


def run_relocate(words: list[str]) -> None:
    parser = Parser("relocate", session=True, as_json=True)
    parser.add_argument("folder", nargs="?", metavar="DIR", help="where it is now (default: look for it, and ask)")
    options = parser.parse_args(words)
    target = folder(options.folder) if options.folder else request("suggest_folder", session=options.session)
    if target is None:
        raise CcsmError(f"say where the project is now: `ccsm relocate {options.session} DIR`")
    if not options.folder:
        confirm(f"Is the project now in {short_path(target)}?", "that folder")
    rows = request("relocate", session=options.session, folder=target)
    if options.json:
        print_json(rows)
    for row in () if options.json else rows:
        say(f"session {row['index']} ({row['name']}) is now in {short_path(row['cwd'])}")


def run_quarantine(words: list[str]) -> None:
    parser = Parser("quarantine", as_json=True)
    parser.epilog = "`add` moves a transcript and its sidecars aside, `restore` brings them back, `keep` unflags it."
    parser.add_argument("action", nargs="?", default="list", choices=("list", "add", "restore", "keep"))
    parser.add_argument("transcript", nargs="?", help="a path or a GUID; to restore, also its number")
    parser.add_argument("--yes", "-y", action="store_true", help="accepted for scripts; naming a transcript is enough")
    options = parser.parse_with_text(words)
    if (options.action == "list") != (options.transcript is None):
        parser.error("list takes no argument" if options.transcript else f"{options.action} needs a transcript")
    if options.action == "list":
        _list_strays(options.json)
        return
    named = options.transcript
    named = os.path.abspath(os.path.expanduser(named)) if os.sep in named or ".jsonl" in named else named
    if options.action == "keep":
        request("accept_stray", transcript=named)
        return
    is_adding = options.action == "add"
    entry = request("quarantine", transcript=named) if is_adding else request("unquarantine", entry=named)
    path = short_path(entry["stray"]["path"])
    if options.json:
        print_json(entry)
    else:
        say(f"set aside {path}; `ccsm quarantine restore {entry['id']}` undoes it" if is_adding else f"restored {path}")


def _list_strays(as_json: bool) -> None:
    found = request("list_strays")
    entries = [stray | {"state": "stray", "id": None} for stray in found["strays"]]
    entries += [entry["stray"] | {"state": "quarantined", "id": entry["id"]} for entry in found["quarantined"]]
    if as_json:
        print_json(entries)
    elif not entries:
        say("no stray transcripts, and nothing in the quarantine")
    for entry in () if as_json else entries:
        state = f"quarantined as {entry['id']}" if entry["id"] else "stray"
        sys.stdout.write(f"{one_line(short_path(entry['path']))}\n    {state}: {one_line(entry['reason'])}\n")
