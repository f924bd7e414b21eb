import uuid

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.launch import Launch, Plan
from ccsm_tui.agents.usage import Usage, find, flags_without

MARKERS: tuple[str, ...] = (
    *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_CHILD_SESSION"),
    *("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SSE_PORT"),
)
_SWITCHES = ("-c", "--continue", "--fork-session", "-p", "--print")
_PICKS_CONVERSATION = ("-r", "--resume", "-c", "--continue", "--session-id", "--from-pr", "--teleport")
_FIRST_LAUNCH_ONLY = (
    *(*_PICKS_CONVERSATION, "--fork-session", "-w", "--worktree", "--tmux", "--file"),
    *("-p", "--print", "--output-format", "--input-format", "--json-schema", "--include-partial-messages"),
)
# Otherwise the left arrow moves the conversation to a daemon that outlives the pane.
_ENV = {"CLAUDE_CODE_DISABLE_AGENT_VIEW": "1"}


def plan(launch: Launch) -> Plan:
    given = launch.usage.parse(launch.args, _SWITCHES)
    if launch.usage.command_in(given):
        return Plan(launch.args)
    ours = [] if find(given, "-n", "--name") or not launch.usage.supports("-n") else ["-n", launch.display_name]
    guid: str | None = launch.guid if launch.guid and launch.mode != "fork" else str(uuid.uuid4())
    if launch.mode == "resume":
        ours += ["--resume", str(guid)]
    elif launch.mode == "fork":
        ours += ["--resume", str(launch.guid), "--fork-session", "--session-id", str(guid)]
    elif choice := find(given, "--session-id") or find(given, *_PICKS_CONVERSATION):
        guid = as_guid(choice.value) if choice.flag == "--session-id" or not find(given, "--fork-session") else None
    else:
        ours += ["--session-id", str(guid)]
    # Ours go first: a flag of the user's that takes many values would swallow them.
    return Plan([*ours, *launch.args], guid, dict(_ENV))


def lasting_args(args: list[str], usage: Usage) -> list[str]:
    return flags_without(usage.parse(args, _SWITCHES), _FIRST_LAUNCH_ONLY)
