from ccsm_tui.agents.claude import storage as claude
from ccsm_tui.agents.codex import storage as codex
from ccsm_tui.agents.copilot import storage as copilot
from ccsm_tui.agents.storage import Storage

STORAGES: dict[str, Storage] = {"claude": claude, "codex": codex, "copilot": copilot}
