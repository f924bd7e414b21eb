from ccsm_tui.agents.claude import copies as claude
from ccsm_tui.agents.codex import copies as codex
from ccsm_tui.agents.copies import Copier
from ccsm_tui.agents.copilot import copies as copilot

COPIERS: dict[str, Copier] = {"claude": claude, "codex": codex, "copilot": copilot}
