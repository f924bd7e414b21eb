from ccsm_tui.agents.claude import hooks as claude
from ccsm_tui.agents.codex import hooks as codex
from ccsm_tui.agents.copilot import hooks as copilot
from ccsm_tui.agents.hooks import Hooks

HOOKS: dict[str, Hooks] = {"claude": claude, "codex": codex, "copilot": copilot}
