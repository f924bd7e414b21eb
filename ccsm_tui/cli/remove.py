"""`ccsm rm`."""

from ccsm_tui.cli.common import Parser, confirm, request


def run_rm(words: list[str]) -> None:
    parser = Parser("rm", session=True)
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask before stopping it")
    options = parser.parse_args(words)
    row = request("get", session=options.session)
    if row["pid"] and not options.yes:
        confirm(f"Session {row['index']} ({row['name']}) is running. Stop and remove it?", "--yes")
    request("remove", session=row["name"])
