"""`ccsm memory`."""

import time

from ccsm_tui.cli.common import Parser, edited, folder, has_terminal, print_json, print_table, request, say, text_from
from ccsm_tui.errors import CcsmError
from ccsm_tui.text import age, lines_as_text, short_path

_BY_NUMBER = ("show", "edit", "delete")


def run_memory(words: list[str]) -> None:
    parser = Parser("memory", as_json=True)
    parser.usage = "ccsm memory [list] | search WORDS | show N | edit N [TEXT] | delete N"
    parser.add_argument("action", choices=("list", "search", *_BY_NUMBER), nargs="?", default="list")
    parser.add_argument("words", nargs="*", help="for edit, - reads standard input, and no text opens your editor")
    parser.add_argument("--cwd", metavar="DIR", help="that folder's project (default: this one's)")
    parser.add_argument("--all", action="store_true", help="every project")
    options = parser.parse_with_text(words)
    if options.action not in _BY_NUMBER:
        notes = request("list_notes", cwd=None if options.all else folder(options.cwd), query=" ".join(options.words))
        table = [
            (n["id"], n["cli"], age(time.time() - n["time"]), short_path(n["cwd"]), _gist(n["text"])) for n in notes
        ]
        if options.json:
            print_json(notes)
        elif notes:
            print_table(("#", "CLI", "AGE", "DIRECTORY", "NOTE"), table)
        else:
            say("no notes" + ("" if options.all else " for this project; --all shows the others"))
    elif options.words and options.words[0].isdecimal() and len(options.words[0]) < 18:
        _one(options.action, int(options.words[0]), " ".join(options.words[1:]), options.json)
    else:
        parser.error(f"{options.action} takes a note's number")


def _gist(text: str) -> str:
    return text.partition("\n")[0].removeprefix("Request: ")[:70]


def _one(action: str, number: int, text: str, as_json: bool) -> None:
    if action == "delete" or (action == "edit" and text):
        request("edit_note", note=number, text="" if action == "delete" else text_from("-") if text == "-" else text)
    elif (note := next((note for note in request("list_notes") if note["id"] == number), None)) is None:
        raise CcsmError(f"there is no note {number}; `ccsm memory` lists them")
    elif action == "show":
        print_json(note) if as_json else print(lines_as_text(note["text"]))
    elif has_terminal():
        request("edit_note", note=number, text=edited(note["text"]))
    else:
        raise CcsmError("there is no terminal for an editor; pass the text, or - for standard input")
