"""`ccsm stop`, `rename`, `archive` and `unarchive`."""

from ccsm_tui.cli.common import Parser, request


def run_stop(words: list[str]) -> None:
    request("stop", session=Parser("stop", session=True).parse_args(words).session)


def run_rename(words: list[str]) -> None:
    parser = Parser("rename", session=True)
    parser.add_argument("name")
    options = parser.parse_args(words)
    request("rename", session=options.session, name=options.name)


def run_archive(words: list[str]) -> None:
    request("archive", session=Parser("archive", session=True).parse_args(words).session, archived=True)


def run_unarchive(words: list[str]) -> None:
    request("archive", session=Parser("unarchive", session=True).parse_args(words).session, archived=False)
