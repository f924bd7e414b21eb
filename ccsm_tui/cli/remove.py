"""`ccsm rm`."""

from ccsm_tui.cli.common import Parser, confirm, request, say
from ccsm_tui.cli.places import offer_to_delete
from ccsm_tui.text import counted, short_path


def run_rm(words: list[str]) -> None:
    parser = Parser("rm", session=True)
    parser.add_argument("--purge", action="store_true", help="also delete its transcript and ccsm's copies, for good")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask before stopping or deleting")
    parser.add_argument(
        "--with-place", action="store_true", help="also delete its workspace or worktree, if that is safe"
    )
    options = parser.parse_args(words)
    row = request("get", session=options.session)
    label = f"session {row['index']} ({row['name']})"
    if options.purge:
        _purge(row["name"], f"{'Stop and remove' if row['pid'] else 'Remove'} {label}", options.yes)
    else:
        if row["pid"] and not options.yes:
            confirm(f"S{label[1:]} is running. Stop and remove it?", "--yes")
        request("remove", session=row["name"])
    offer_to_delete(row["cwd"], options.with_place)


def _purge(session: str, action: str, is_agreed: bool) -> None:
    if not is_agreed:
        files = request("purge", session=session, dry_run=True)["deleted"]
        others = f" and {counted(len(files) - 1, 'other file')}" if files[1:] else ""
        what = short_path(files[0]) + others if files else "no file"
        confirm(f"{action}, and delete {what} for good?", "--yes")
    purged = request("purge", session=session)
    for path, guid in purged["kept"].items():
        say(f"kept {short_path(path)}, which conversation {guid} needs")
    for guid in purged.get("earlier", ()):
        say(f"kept its earlier conversation {guid}; to delete that, adopt it and purge again")
