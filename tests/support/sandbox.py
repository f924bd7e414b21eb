"""A made-up machine: a scratch HOME, an environment built from nothing, and dummy keys.

ccsm and the agent CLIs read and write under HOME, so nothing in this project runs with the real one.
"""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

AGENTS = ("claude", "codex", "copilot")
CLIS_VARIABLE = "CCSM_TEST_CLIS"
DUMMY_KEY = "dummy-key-for-the-mock-model-00000000"


def link_tools(folder, clis=None):
    """Fill a PATH folder with the system's programs, less any agent CLI that the machine has."""
    folder.mkdir(parents=True, exist_ok=True)
    programs = {entry.name: entry.path for place in ("/bin", "/usr/bin") for entry in os.scandir(place)}
    programs |= {name: found for name in ("node", "git", "tmux", "vim") if (found := shutil.which(name))}
    for name in AGENTS:
        programs.pop(name, None)
        if clis:
            programs[name] = Path(clis, "node_modules", ".bin", name).resolve()
    programs["ccsm"] = Path(sys.executable).with_name("ccsm")
    for name, target in programs.items():
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(Path(target).resolve())
    return folder


def scratch_environment(home, tools):
    (home / "bin").mkdir(parents=True, exist_ok=True)
    return {
        "HOME": str(home),
        "PATH": f"{home / 'bin'}:{tools}",
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/sh",
        "USER": "dev",
    }


def only_loopback():
    return [name for _, name in socket.if_nameindex() if not name.startswith(("sit", "tunl"))] == ["lo"]


def configure_agents(home, model_url, trusted):
    """Take the three CLIs past onboarding and point them at the mock model. Returns their variables."""
    folders = [str(folder) for folder in trusted]
    claude = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]},
        "projects": {folder: {"hasTrustDialogAccepted": True} for folder in folders},
    }
    codex = [
        'model = "mock-model"',
        'model_provider = "mock"',
        "[model_providers.mock]",
        'name = "Mock"',
        f'base_url = "{model_url}/v1"',
        'wire_api = "responses"',
        *(f'[projects.{json.dumps(f, ensure_ascii=False)}]\ntrust_level = "trusted"' for f in folders),
    ]
    for name, content in {
        ".claude.json": json.dumps(claude),
        ".codex/config.toml": "\n".join(codex) + "\n",
        ".copilot/config.json": json.dumps({"trustedFolders": folders}),
    }.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(content)
    return {
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": model_url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{model_url}/v1",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_MODEL": "gpt-4.1",
    }
