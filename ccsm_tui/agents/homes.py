"""Where each CLI keeps its settings and transcripts."""

import os
from collections.abc import Mapping

# kind: (the variable that moves the folder, its name under the user's home)
HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", ".claude"),
    "codex": ("CODEX_HOME", ".codex"),
    "copilot": ("COPILOT_HOME", ".copilot"),
}
# kind: (its npm package, the version that the tests run)
TESTED = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.4"),
    "copilot": ("@github/copilot", "1.0.102"),
}
HOME_VARIABLES = tuple(variable for variable, _ in HOMES.values())


def home_of(kind: str, environment: Mapping[str, str], cwd: str = "") -> str:
    """The folder that the CLI uses when started there with that environment; "" for a custom CLI."""
    if kind not in HOMES:
        return ""
    variable, name = HOMES[kind]
    default = os.path.join(environment.get("HOME") or os.path.expanduser("~"), name)
    return os.path.normpath(os.path.join(cwd, environment.get(variable) or default))
