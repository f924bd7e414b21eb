import uuid

from ccsm_tui.agents.copilot import hooks
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.launch import Launch, Plan
from ccsm_tui.agents.usage import Argument, Usage, find, flags_without

MARKERS: tuple[str, ...] = (
    *("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_LOADER_PID"),
    *("COPILOT_CLI_BINARY_VERSION", "COPILOT_CLI_RESOLVED_DIST_DIR"),
)
IMPOSED = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GCM_INTERACTIVE": "Never",
}
UNRECORDED_RUN: tuple[str, ...] = ()
CAN_FORK = False
PATH_FLAGS: tuple[str, ...] = ("--add-dir", "--plugin-dir", "--log-dir")
_SWITCHES = ("--continue",)
_PICKS_CONVERSATION = ("-r", "--resume", "--continue", "--session-id", "--connect")
_FIRST_LAUNCH_ONLY = (
    *(*_PICKS_CONVERSATION, "-n", "--name", "-i", "--interactive", "--attachment", "-C"),
    *("-p", "--prompt", "-s", "--silent", "--output-format", "--share", "--share-gist"),
)


def plan(launch: Launch) -> Plan:
    usage, given = launch.usage, launch.usage.parse(launch.args, _SWITCHES)
    if usage.command_in(given):
        return Plan(launch.args)
    chosen = _conversation(launch, given)
    chosen.args[:0] = hooks.launch_args(launch.integration, usage, launch.notes)
    return chosen


def _conversation(launch: Launch, given: list[Argument]) -> Plan:
    usage = launch.usage
    if launch.mode == "resume":
        launch.require("--resume", "resume a conversation")
        # Not --session-id, which would open a lost conversation as a blank one.
        return Plan([f"--resume={launch.guid}", *launch.args], launch.guid, opens=launch.guid)
    folder = moved.value if (moved := find(given, "-C")) else None
    if choice := find(given, *_PICKS_CONVERSATION):
        guid, is_latest = as_guid(choice.value), choice.flag == "--continue"
        return Plan(launch.args, guid, opens=guid, picks="latest" if is_latest else "other", cwd=folder)
    guid = (launch.guid or str(uuid.uuid4())) if usage.supports("--session-id") else None
    ours = [f"--session-id={guid}"] if guid else []
    # Copilot refuses a name for an id that it has seen before.
    if usage.supports("--name") and not (launch.guid or find(given, "-n", "--name")):
        ours.append(f"--name={launch.display_name}")
    return Plan([*ours, *launch.args], guid, cwd=folder)


def lasting_args(args: list[str], usage: Usage) -> list[str]:
    return flags_without(usage.parse(args, _SWITCHES), _FIRST_LAUNCH_ONLY)
