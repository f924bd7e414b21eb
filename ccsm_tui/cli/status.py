"""`ccsm sleep` and `ccsm doctor`."""

from ccsm_tui.cli.common import Parser, print_json, print_table, request, say
from ccsm_tui.text import one_line


def run_sleep(words: list[str]) -> None:
    parser = Parser("sleep", session=True)
    parser.add_argument("--force", action="store_true", help="even if it is busy or holds a draft")
    options = parser.parse_args(words)
    request("sleep", session=options.session, force=options.force)


def run_doctor(words: list[str]) -> None:
    parser = Parser("doctor", as_json=True)
    parser.add_argument("session", nargs="?", help="its index or name; by default, a line for each")
    options = parser.parse_args(words)
    verdicts = request("explain", session=options.session)
    if options.json:
        print_json(verdicts if options.session is None else verdicts[0])
    elif not verdicts:
        say("no sessions yet; start one with `ccsm new`")
    elif options.session is None:
        table = [(*(v["row"][key] for key in ("index", "name", "cli", "status")), v["because"]) for v in verdicts]
        print_table(("#", "NAME", "CLI", "STATUS", "BECAUSE"), table)
    else:
        row = verdicts[0]["row"]
        facts = {"asking": row["asking"], "because": verdicts[0]["because"], **verdicts[0]["evidence"]}
        facts["queued prompts"] = row["queued"] and f"{row['queued']}; {row['held'] or 'the first is on its way'}"
        print(one_line(f"{row['index']} {row['name']} ({row['cli']}) is {row['status']}"))
        print(*(one_line(f"  {name:<16}{value}") for name, value in facts.items() if value), sep="\n")
