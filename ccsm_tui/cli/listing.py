"""`ccsm list` and `ccsm read`."""

from ccsm_tui.cli.common import Parser, print_json, print_table, request, say
from ccsm_tui.text import short_path


def run_list(words: list[str]) -> None:
    parser = Parser("list", as_json=True)
    parser.add_argument("--all", action="store_true", help="include archived sessions")
    options = parser.parse_args(words)
    rows = request("list", include_archived=options.all)
    if options.json:
        print_json(rows)
    elif not rows:
        say("no sessions yet; start one with `ccsm new`")
    else:
        table = [
            (
                *(row["index"], row["name"], row["cli"]),
                "archived" if row["archived"] else row["status"],
                short_path(row["cwd"]),
                row["problem"],
            )
            for row in rows
        ]
        print_table(("#", "NAME", "CLI", "STATUS", "DIRECTORY", ""), table)


def run_read(words: list[str]) -> None:
    parser = Parser("read", session=True)
    parser.add_argument("--scrollback", action="store_true", help="begin with the lines that have scrolled off")
    options = parser.parse_args(words)
    print("\n".join(request("read", session=options.session, scrollback=options.scrollback)))
