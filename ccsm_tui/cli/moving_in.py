"""`ccsm import`."""

import os

from ccsm_tui.cli.common import Parser, folder, print_json, request, say
from ccsm_tui.text import counted, one_line


def run_import(words: list[str]) -> None:
    parser = Parser("import", as_json=True)
    parser.add_argument("source", nargs="?", metavar="ccsm|claudecm|FILE", help="by default, both tools; or a snapshot")
    parser.add_argument("--name", help="for the snapshot")
    options = parser.parse_args(words)
    source = options.source and options.source.lower()
    if source not in (None, "ccsm", "claudecm"):
        if not os.path.exists(options.source):
            parser.error(f"{options.source!r} is not ccsm, claudecm or a file")
        snapshot = request("import_snapshot", file=folder(options.source), name=options.name)
        print_json(snapshot) if options.json else print(snapshot["name"], snapshot["guid"])
        return
    results = request("move_in", source=source)
    for result in results:
        for problem in result["problems"]:
            say(problem)
        if not options.json:
            brought = [
                counted(result["sessions"], "session"),
                counted(result["folders"], "folder"),
                *result["settings"],
            ]
            known = f" ({result['already_here']} already here)" if result["already_here"] else ""
            print(one_line(f"{result['title']}: {', '.join(brought)}{known}"))
    if options.json:
        print_json(results)
