from ccsm_tui.agents.claude import scan as claude
from ccsm_tui.agents.codex import scan as codex
from ccsm_tui.agents.copilot import scan as copilot
from ccsm_tui.agents.scan import Scan

SCANNERS = {"claude": claude.look, "codex": codex.look, "copilot": copilot.look}


def scan_homes(homes: list[tuple[str, str]]) -> Scan:
    """Each home is a kind of CLI and its config folder."""
    scan = Scan()
    for scan.kind, scan.home in homes:
        SCANNERS[scan.kind](scan)
    return scan
