from ccsm_tui.agents.codex import hooks
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.launch import Launch, Plan
from ccsm_tui.agents.usage import Usage, find, flags_without
from ccsm_tui.errors import CcsmError

MARKERS: tuple[str, ...] = (
    *("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"),
    *("CODEX_VERSION", "CODEX_MANAGED_BY_NPM", "CODEX_MANAGED_BY_BUN", "CODEX_MANAGED_PACKAGE_ROOT"),
    *("CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS", "OSC7577_TOKEN"),
)
IMPOSED = {"NO_COLOR": "1", "PAGER": "cat", "GIT_PAGER": "cat", "GH_PAGER": "cat", "COLORTERM": ""}
UNRECORDED_RUN: tuple[str, ...] = ("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "-")
CAN_FORK = True
PATH_FLAGS: tuple[str, ...] = ("--add-dir",)
_SWITCHES = (
    *("--last", "--all", "--include-non-interactive", "--no-daemon", "--yolo", "--full-auto", "--search", "--oss"),
    *("--no-alt-screen", "--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check", "--json"),
)
_FIRST_LAUNCH_ONLY = ("--last", "--all", "--include-non-interactive", "-i", "--image", "--worktree", "-C", "--cd")
_INTERACTIVE = (None, "resume", "fork")
# The title is the one place where Codex always shows which conversation is on screen.
_TITLE = "tui.terminal_title"
_STAY_IN_THIS_FOLDER = ["-c", 'tui.resume_cwd="current"']


def plan(launch: Launch) -> Plan:
    usage = launch.usage if launch.usage.options else Usage(commands=["resume", "fork", "exec", "login"])
    given = usage.parse(launch.args, _SWITCHES)
    command, moved = usage.command_in(given), find(given, "-C", "--cd")
    folder = moved.value if moved else None
    if command not in _INTERACTIVE:
        return Plan(launch.args, cwd=folder)
    # With the shared daemon, a turn would run on after its pane was stopped.
    in_pane = ["--no-daemon"] if usage.supports("--no-daemon") and not find(given, "--no-daemon") else []
    ours = [*in_pane, "-c", f'{_TITLE}=["session-id"]', *hooks.launch_args(launch.integration, usage, launch.notes)]
    kept = [found for found in given if not (found.flag and (found.value or "").startswith(_TITLE))]
    theirs = [word for found in kept if found.words != [command] for word in found.words]
    if launch.mode in ("resume", "fork"):
        if usage.commands and launch.mode not in usage.commands:
            raise CcsmError(f"this version of Codex cannot {launch.mode} a conversation; upgrade it")
        return _of_conversation(launch.mode, launch.guid, [str(launch.guid), *ours, *_STAY_IN_THIS_FOLDER, *theirs])
    if command is None:
        return Plan([*ours, *theirs], cwd=folder)
    words = [found.value for found in given if found.flag is None]
    guid = as_guid(words[1]) if words[1:] else None
    at = 1 if guid and theirs[0] == words[1] else 0
    chosen = _of_conversation(command, guid, [*theirs[:at], *ours, *theirs[at:]])
    chosen.cwd, chosen.picks = folder, None if command == "fork" else "latest" if find(given, "--last") else "other"
    return chosen


def _of_conversation(command: str, guid: str | None, args: list[str]) -> Plan:
    return Plan([command, *args], forks=guid) if command == "fork" else Plan([command, *args], guid, opens=guid)


def lasting_args(args: list[str], usage: Usage) -> list[str]:
    given = usage.parse(args, _SWITCHES)
    if usage.command_in(given) not in _INTERACTIVE:  # `codex exec` has flags that `codex resume` refuses
        given = [found for found in given if found.flag in usage.options]
    return flags_without(given, _FIRST_LAUNCH_ONLY)
