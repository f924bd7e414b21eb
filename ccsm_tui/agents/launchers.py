from ccsm_tui.agents import custom
from ccsm_tui.agents.claude import launch as claude
from ccsm_tui.agents.codex import launch as codex
from ccsm_tui.agents.copilot import launch as copilot
from ccsm_tui.agents.launch import Launcher

LAUNCHERS: dict[str, Launcher] = {"claude": claude, "codex": codex, "copilot": copilot, "custom": custom}
