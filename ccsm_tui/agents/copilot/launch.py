import uuid

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.launch import Launch, Plan
from ccsm_tui.agents.usage import Usage, find, flags_without
from ccsm_tui.errors import CcsmError

MARKERS: tuple[str, ...] = ("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_LOADER_PID")
_SWITCHES = ("--continue",)
_PICKS_CONVERSATION = ("-r", "--resume", "--continue", "--session-id", "--connect")
_FIRST_LAUNCH_ONLY = (
    *(*_PICKS_CONVERSATION, "-n", "--name", "-i", "--interactive", "--attachment"),
    *("-p", "--prompt", "-s", "--silent", "--output-format"),
)


def plan(launch: Launch) -> Plan:
    given = launch.usage.parse(launch.args, _SWITCHES)
    if launch.usage.command_in(given):
        return Plan(launch.args)
    if launch.mode == "fork":
        raise CcsmError("Copilot cannot be started as a fork; type /fork inside the session")
    if launch.mode == "resume":
        # Not --session-id, which would open a lost conversation as a blank one.
        return Plan([f"--resume={launch.guid}", *launch.args], launch.guid)
    if choice := find(given, *_PICKS_CONVERSATION):
        return Plan(launch.args, as_guid(choice.value))
    guid = launch.guid or str(uuid.uuid4())
    # Copilot refuses a name for an id that it has seen before.
    named = [] if launch.guid or find(given, "-n", "--name") else [f"--name={launch.display_name}"]
    return Plan([f"--session-id={guid}", *named, *launch.args], guid)


def lasting_args(args: list[str], usage: Usage) -> list[str]:
    return flags_without(usage.parse(args, _SWITCHES), _FIRST_LAUNCH_ONLY)
