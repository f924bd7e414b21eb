from ccsm_tui.agents.scan import GUID_LENGTH, Scan


def look(scan: Scan) -> None:
    """Subagents are in a folder beside the transcript, which is never entered, or have a name that is no GUID."""
    projects = f"{scan.home}/projects"
    for project in scan.names_in(projects, is_trunk=True):
        for name in scan.names_in(f"{projects}/{project}", is_trunk=True):
            if name[GUID_LENGTH:] == ".jsonl":
                scan.add(name[:GUID_LENGTH], f"{projects}/{project}/{name}")
