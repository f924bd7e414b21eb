"""The environment of a child: its client's, less what describes another terminal or another agent."""

import os
import sys
from collections.abc import Mapping

from ccsm_tui.agents.homes import HOME_VARIABLES
from ccsm_tui.agents.launchers import LAUNCHERS
from ccsm_tui.store.records import SessionRecord
from ccsm_tui.store.settings import Cli

SSH_AGENT = "SSH_AUTH_SOCK"
_LONGEST_SOCKET = 107 if sys.platform == "linux" else 103
_OUTER_TERMINAL = (
    *("TMUX", "TMUX_PANE", "STY", "WINDOW", "TERMCAP", "COLUMNS", "LINES", "WINDOWID", "VTE_VERSION"),
    *("TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TERMINAL_EMULATOR", "XTERM_VERSION"),
    *("LC_TERMINAL", "LC_TERMINAL_VERSION", "WT_SESSION", "WT_PROFILE_ID", "OLDPWD", "SSH_PATH"),
    *("ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME"),
)
_OUTER_TERMINAL_FAMILIES = ("KITTY_", "GHOSTTY_", "WEZTERM_", "ALACRITTY_", "ITERM_", "KONSOLE_", "HERDR_")
# A session's config folders are those of its first launch, whatever the client has now.
_DROPPED = {*_OUTER_TERMINAL, *HOME_VARIABLES, *(name for cli in LAUNCHERS.values() for name in cli.MARKERS)}


def ssh_agent_link(socket: str, index: int) -> str:
    return os.path.join(os.path.dirname(socket), f"ssh{index}")


def config_folders(client: Mapping[str, str], cli: Cli) -> dict[str, str]:
    """The part of the environment that is stored with a new session."""
    return {name: value for name in HOME_VARIABLES if (value := cli.env.get(name) or client.get(name))}


def for_child(client: Mapping[str, str], cli: Cli, record: SessionRecord, socket: str) -> dict[str, str]:
    inside = [launcher for launcher in LAUNCHERS.values() if not client.keys().isdisjoint(launcher.MARKERS)]
    imposed = {setting for launcher in inside for setting in launcher.IMPOSED.items()}
    inherited = {
        name: value
        for name, value in client.items()
        if name not in _DROPPED and not name.startswith(_OUTER_TERMINAL_FAMILIES) and (name, value) not in imposed
    }
    ours = {"TERM": "xterm-256color", "PWD": record.cwd}
    pane = {"CCSM_SESSION": str(record.index), "CCSM_SOCKET": socket}
    link = ssh_agent_link(socket, record.index)
    if client.get(SSH_AGENT) and len(os.fsencode(link)) <= _LONGEST_SOCKET and os.name != "nt":
        ours[SSH_AGENT] = link
    return inherited | ours | cli.env | record.env | pane
