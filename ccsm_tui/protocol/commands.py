"""The commands of `ccsm`. The server needs them too: a session cannot take a command's name."""

# name: (module under ccsm_tui.cli, summary)
COMMANDS = {
    "new": ("launch", "Start a session"),
    "list": ("listing", "List the sessions"),
    "resume": ("launch", "Resume a session's conversation"),
    "stop": ("manage", "Stop a session; its conversation can be resumed"),
    "rename": ("manage", "Rename a session"),
    "move": ("organise", "Move a session to a sidebar folder"),
    "folder": ("organise", "List, add, rename or remove sidebar folders"),
    "archive": ("manage", "Stop a session and hide it"),
    "unarchive": ("manage", "Bring an archived session back"),
    "rm": ("remove", "Forget a session"),
    "read": ("listing", "Print a session's screen"),
    "send": ("sending", "Send text to a session"),
    "wait": ("sending", "Wait for a session to reach a status"),
    "history": ("history", "Search the conversations on this machine"),
    "adopt": ("history", "Make a past conversation a session"),
    "diff": ("places", "Print what a session has changed"),
    "workspace": ("places", "List or delete the workspaces and worktrees that ccsm made"),
    "import": ("moving_in", "Bring over the data of the browser ccsm and ClaudeCM"),
    "protect": ("safety", "Stop Claude from deleting old transcripts"),
    "identify": ("safety", "Show the evidence for a session's conversation, or choose it"),
    "recover": ("safety", "Start afresh from what is left of a lost conversation"),
    "relocate": ("safety", "Follow a project folder that has moved"),
    "quarantine": ("safety", "List, set aside or restore stray transcripts"),
    "sleep": ("status", "Free a session's memory until it is next opened"),
    "doctor": ("status", "Explain a session's status"),
    "show": ("history", "Print a conversation as Markdown"),
    "channel": ("channels", "List channels, read or post messages, and add or remove members"),
    "setup": ("channels", "Let agents started outside ccsm join in; edits the CLIs' settings"),
    "mcp": ("mcp", "For agents: ccsm's MCP server"),
    "hook": ("hook", "For agents: ccsm's hook"),
    "server": ("server", "Show, restart or stop the server"),
}

RESERVED_NAMES = frozenset(COMMANDS) | {
    *("branch", "completion", "export", "help", "memory", "user"),
    *("refresh", "snapshot", "tree", "trim", "upgrade", "web"),
}
