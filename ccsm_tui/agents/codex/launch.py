from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.launch import Launch, Plan
from ccsm_tui.agents.usage import Usage, find, flags_without

MARKERS: tuple[str, ...] = (
    *("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"),
    *("CODEX_MANAGED_BY_NPM", "OSC7577_TOKEN"),
)
_SWITCHES = ("--last", "--all", "--include-non-interactive", "--no-daemon", "--yolo", "--full-auto")
_FIRST_LAUNCH_ONLY = ("--last", "--all", "--include-non-interactive", "-i", "--image", "--worktree")
_INTERACTIVE = (None, "resume", "fork")
# The title is the one place where Codex always shows which conversation is on screen.
_TITLE_IS_ID = ["-c", 'tui.terminal_title=["session-id"]']
_STAY_IN_THIS_FOLDER = ["-c", 'tui.resume_cwd="current"']


def plan(launch: Launch) -> Plan:
    given = launch.usage.parse(launch.args, _SWITCHES)
    command = launch.usage.command_in(given)
    if command not in _INTERACTIVE:
        return Plan(launch.args)
    # With the shared daemon, a turn would run on after its pane was stopped.
    in_pane = ["--no-daemon"] if launch.usage.supports("--no-daemon") and not find(given, "--no-daemon") else []
    ours = [*in_pane, *_TITLE_IS_ID]
    if launch.mode in ("resume", "fork"):
        args = [launch.mode, str(launch.guid), *ours, *_STAY_IN_THIS_FOLDER, *launch.args]
        return Plan(args, launch.guid if launch.mode == "resume" else None)
    if command is None:
        return Plan([*ours, *launch.args])
    words = [argument.value for argument in given if argument.flag is None]
    flags_and_words = [word for argument in given if argument.words != [command] for word in argument.words]
    guid = as_guid(words[1]) if command == "resume" and len(words) > 1 else None
    return Plan([command, *ours, *flags_and_words], guid)


def lasting_args(args: list[str], usage: Usage) -> list[str]:
    return flags_without(usage.parse(args, _SWITCHES), _FIRST_LAUNCH_ONLY)
