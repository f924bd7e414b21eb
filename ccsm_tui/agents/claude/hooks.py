"""Claude's hooks. Codex has the same events and answers, and uses `understand` and `reply` from here."""

import json
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ccsm_tui.agents import hooks
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.hooks import HookAnswer, HookCall, Integration, Json, Moment, ToolUse, text_in
from ccsm_tui.agents.usage import Usage

ROOM = 9500  # past 10,000 it is replaced by a preview and a path
EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "PreCompact": "before_compaction",
    "SessionEnd": "end",
}
_EDITING = ("Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch")
ALLOWED = {"permissions": {"allow": [f"mcp__{hooks.SERVER_NAME}"]}}
# Without `alwaysLoad` the model sees only the tools' names, until it searches for them.
_SERVERS = {"mcpServers": {hooks.SERVER_NAME: hooks.mcp_command("claude") | {"alwaysLoad": True}}}


def entries(kind: str, moments: Collection[Moment], is_outside: bool = False) -> Json:
    def entry(event: str) -> Json:
        command = hooks.hook_command(kind, event, is_outside)
        return {"hooks": [{"type": "command", "command": command, "timeout": hooks.TIMEOUT_SECONDS}]}

    return {event: [entry(event)] for event, moment in EVENTS.items() if moment in moments}


def launch_args(integration: Integration, usage: Usage, notes: Path) -> list[str]:
    """The hooks go with the rest of the `--settings`."""
    return [f"--mcp-config={json.dumps(_SERVERS)}"] if integration.mcp and usage.supports("--mcp-config") else []


def understand(event: str, payload: Json) -> HookCall | None:
    if event not in EVENTS:
        return None
    source = payload.get("source")
    return HookCall(
        EVENTS[event],
        as_guid(text_in(payload, "session_id")),
        text_in(payload, "cwd"),
        is_fresh=source in ("startup", "clear"),
        is_switch=payload.get("reason") in ("clear", "resume"),
        prompt=text_in(payload, "prompt"),
        subagent=text_in(payload, "agent_id"),
        tool=_tool(event, payload) if isinstance(payload.get("tool_input"), dict) else None,
    )


def _tool(event: str, payload: Json) -> ToolUse:
    name, given = payload.get("tool_name"), payload["tool_input"]
    has_failed = event == "PostToolUseFailure" and not payload.get("is_interrupt")
    rest = (given, text_in(payload, "tool_use_id"), has_failed)
    if name == "Read":
        part = [given.get(key) for key in ("offset", "limit", "pages")]
        return ToolUse("read", text_in(given, "file_path"), json.dumps(part) if any(part) else "", *rest)
    if name in ("Bash", "PowerShell"):
        return ToolUse("command", text_in(given, "command"), "", *rest)
    return ToolUse("edit" if name in _EDITING else "other", "", "", *rest)


def reply(event: str, call: HookCall, answer: HookAnswer) -> Json | None:
    output: Json = {"additionalContext": answer.context} if answer.context else {}
    if answer.refusal:
        output |= {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    elif answer.most_lines and call.tool:  # with no decision, so that the user's own rules still apply
        given = call.tool.arguments
        output["updatedInput"] = given | {"limit": min(answer.most_lines, int(given.get("limit") or answer.most_lines))}
    return {"hookSpecificOutput": {"hookEventName": event, **output}} if output else None


def additions(home: Path, is_default_home: bool, read: Callable[[Path], Json]) -> dict[Path, Json]:
    settings = {"hooks": entries("claude", hooks.OUTSIDE_MOMENTS, is_outside=True), **ALLOWED}
    return {home / "settings.json": settings, (home.parent if is_default_home else home) / ".claude.json": _SERVERS}


def conversation_among_many(command: Sequence[str], meta: Json) -> str | None:
    return None
