import uuid
from pathlib import Path

from ccsm_tui.agents.claude import hooks, settings, storage
from ccsm_tui.agents.claude.folders import project_folder
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.launch import Launch, Plan
from ccsm_tui.agents.usage import Argument, Usage, find, flags_without
from ccsm_tui.errors import CcsmError

MARKERS: tuple[str, ...] = (
    *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_EFFORT", "CLAUDE_ENV_FILE", "AI_AGENT"),
    *("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT"),
    *("CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ATTENDED"),
    *("CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_PERSONS_COREDUMP_FILTER"),
    *("CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"),
)
IMPOSED = {"GIT_EDITOR": "true", "COREPACK_ENABLE_AUTO_PIN": "0", "NoDefaultCurrentDirectoryInExePath": "1"}
UNRECORDED_RUN: tuple[str, ...] = ("-p", "--no-session-persistence", "--strict-mcp-config", "--tools", "")
CAN_FORK = True
PATH_FLAGS: tuple[str, ...] = (
    *("--settings", "--mcp-config", "--add-dir", "--plugin-dir", "--agents"),
    *("--system-prompt-file", "--append-system-prompt-file"),
)
_SWITCHES = (
    *("-c", "--continue", "--fork-session", "-p", "--print", "--verbose", "--bare", "--ide", "--chrome"),
    *("--no-chrome", "--dangerously-skip-permissions", "--allow-dangerously-skip-permissions", "--strict-mcp-config"),
)
_PICKS_CONVERSATION = ("-r", "--resume", "-c", "--continue", "--from-pr", "--teleport")
_FIRST_LAUNCH_ONLY = (
    *(*_PICKS_CONVERSATION, "--session-id", "--fork-session", "-w", "--worktree", "--tmux", "--file"),
    *("-p", "--print", "--output-format", "--input-format", "--json-schema", "--include-partial-messages"),
    *("--include-hook-events", "--replay-user-messages", "--no-session-persistence", "--bg", "--background"),
)
# Otherwise the left arrow moves the conversation to a daemon that outlives the pane.
_ENV = {"CLAUDE_CODE_DISABLE_AGENT_VIEW": "1"}


def plan(launch: Launch) -> Plan:
    usage, given = launch.usage, launch.usage.parse(launch.args, _SWITCHES)
    if usage.command_in(given):
        return Plan(launch.args)
    chosen = _conversation(launch, given)
    if usage.supports("-n") and not find(given, "-n", "--name"):
        chosen.args += ["-n", launch.display_name]
    chosen.args += hooks.launch_args(launch.integration, usage, launch.notes)
    own = [found for found in given if found.flag == "--settings" and found.value]
    if usage.supports("--settings"):
        values = [str(found.value) for found in own]
        merged = ["--settings", settings.for_launch(values, launch)]
        # In the place of the user's last, where it may be what ends the values of the flag before it.
        place = max((at for at, found in enumerate(given) if found in own), default=-1) + 1
        given.insert(place, Argument("--settings", None, merged))
        given = [found for found in given if found not in own]
    else:
        chosen.notice = "this Claude takes no --settings, so it may delete old transcripts; run `ccsm protect`"
    # Ours go first: a flag of the user's that takes many values would swallow them.
    chosen.args += [word for found in given for word in found.words]
    chosen.env = dict(_ENV)
    return chosen


def _conversation(launch: Launch, given: list[Argument]) -> Plan:
    if launch.mode == "resume":
        launch.require("--resume", "resume a conversation")
        return Plan(["--resume", str(launch.guid)], launch.guid, opens=launch.guid)
    if launch.mode == "fork":
        launch.require("--fork-session", "fork a conversation")
        fork = _with_new_id(launch, None)
        return Plan(["--resume", str(launch.guid), "--fork-session", *fork.args], fork.guid, forks=launch.guid)
    own_id, choice = find(given, "--session-id"), find(given, *_PICKS_CONVERSATION)
    guid, old = as_guid(own_id.value) if own_id else None, as_guid(choice.value) if choice else None
    # From another folder Claude would accept the id, and begin a second transcript with it.
    if guid and (used := storage.copies(Path(launch.home), guid)):
        raise CcsmError(f"the id {guid} already belongs to {used[0]}; to carry it on, use --resume")
    if choice and find(given, "--fork-session"):
        return Plan([], guid, forks=old)
    if choice:
        return Plan([], old, opens=old, picks="latest" if choice.flag in ("-c", "--continue") else "other")
    return Plan([], guid) if own_id else _with_new_id(launch, launch.guid)


def _with_new_id(launch: Launch, unused: str | None) -> Plan:
    if not launch.usage.supports("--session-id"):
        return Plan([])
    # Claude refuses an id that has a file, even an empty one.
    if not unused or (project_folder(Path(launch.home), launch.cwd) / f"{unused}.jsonl").exists():
        unused = str(uuid.uuid4())
    return Plan(["--session-id", unused], unused)


def lasting_args(args: list[str], usage: Usage) -> list[str]:
    return flags_without(usage.parse(args, _SWITCHES), _FIRST_LAUNCH_ONLY)
