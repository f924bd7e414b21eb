from ccsm_tui.agents.claude import identity as claude
from ccsm_tui.agents.codex import identity as codex
from ccsm_tui.agents.copilot import identity as copilot
from ccsm_tui.agents.identity import Identity

IDENTITIES: dict[str, Identity] = {"claude": claude, "codex": codex, "copilot": copilot}
