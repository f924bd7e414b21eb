from ccsm_tui.agents.claude import status as claude
from ccsm_tui.agents.codex import status as codex
from ccsm_tui.agents.copilot import status as copilot
from ccsm_tui.agents.status import StatusReader

STATUS_READERS: dict[str, StatusReader] = {"claude": claude, "codex": codex, "copilot": copilot}
