"""`ccsm rm`."""

from ccsm_tui.cli.common import Parser, confirm, request, say
from ccsm_tui.text import short_path


def run_rm(words: list[str]) -> None:
    parser = Parser("rm", session=True)
    parser.add_argument("--purge", action="store_true", help="also delete its transcript and ccsm's copies, for good")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask before stopping or deleting")
    options = parser.parse_args(words)
    row = request("get", session=options.session)
    label = f"session {row['index']} ({row['name']})"
    if not options.purge:
        if row["pid"] and not options.yes:
            confirm(f"S{label[1:]} is running. Stop and remove it?", "--yes")
        request("remove", session=row["name"])
        return
    if not options.yes:
        files = request("purge", session=row["name"], dry_run=True)["deleted"]
        what = f"{short_path(files[0])} and {len(files) - 1} other files" if files else "no file"
        confirm(f"{'Stop and remove' if row['pid'] else 'Remove'} {label}, and delete {what} for good?", "--yes")
    for path, guid in request("purge", session=row["name"])["kept"].items():
        say(f"kept {short_path(path)}, which conversation {guid} needs")
