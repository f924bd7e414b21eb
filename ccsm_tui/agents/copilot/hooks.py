import contextlib
import json
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ccsm_tui.agents import hooks
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.hooks import HookAnswer, HookCall, Integration, Json, Moment, ToolUse, text_in
from ccsm_tui.agents.usage import Usage

ROOM = 9500
_EVENTS: dict[str, Moment] = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "preCompact": "before_compaction",
    "sessionEnd": "end",
}
_SERVERS = {"mcpServers": {hooks.SERVER_NAME: {"type": "local", **hooks.mcp_command("copilot"), "tools": ["*"]}}}
_FAILURE = re.compile(r"exit code -?[1-9]\d*>\s*$")


def _hooks(moments: Collection[Moment], is_outside: bool = False) -> Json:
    def entry(event: str) -> Json:
        command = hooks.hook_command("copilot", event, is_outside)
        return {"type": "command", "bash": command, "powershell": f"& {command}", "timeoutSec": hooks.TIMEOUT_SECONDS}

    return {"version": 1, "hooks": {event: [entry(event)] for event, moment in _EVENTS.items() if moment in moments}}


def launch_args(integration: Integration, usage: Usage, notes: Path) -> list[str]:
    args = []
    if integration.mcp and usage.supports("--additional-mcp-config"):
        args += [f"--additional-mcp-config={json.dumps(_SERVERS)}", f"--allow-tool={hooks.SERVER_NAME}"]
    if integration.moments and usage.supports("--plugin-dir"):
        (plugin := notes / "plugin").mkdir()
        (plugin / "plugin.json").write_text(json.dumps({"name": "ccsm", "version": "1.0.0", "hooks": "hooks.json"}))
        (plugin / "hooks.json").write_text(json.dumps(_hooks(integration.moments)))
        args.append(f"--plugin-dir={plugin}")
    return args


def understand(event: str, payload: Json) -> HookCall | None:
    if event not in _EVENTS:
        return None
    return HookCall(
        _EVENTS[event],
        as_guid(text_in(payload, "sessionId")),
        text_in(payload, "cwd"),
        is_fresh=payload.get("source") in ("new", "startup"),
        is_switch=True,  # it ends a conversation and carries on, so only the end of the process counts
        prompt=text_in(payload, "prompt"),
        subagent=text_in(payload, "agentId"),
        tool=_tool(payload) if "toolName" in payload else None,
    )


def _tool(payload: Json) -> ToolUse:
    name, given, result = payload["toolName"], payload.get("toolArgs"), payload.get("toolResult")
    with contextlib.suppress(TypeError, ValueError):  # older versions send it as text
        given = json.loads(given)  # type: ignore[arg-type]
    given = given if isinstance(given, dict) else {}
    has_failed = isinstance(result, dict) and bool(_FAILURE.search(text_in(result, "textResultForLlm")[-200:]))
    if name == "view":
        return ToolUse("read", text_in(given, "path"), str(given.get("view_range") or ""), given, "", has_failed)
    if name in ("bash", "powershell"):
        return ToolUse("command", text_in(given, "command"), "", given, "", has_failed)
    return ToolUse("edit" if name in ("edit", "create", "apply_patch", "str_replace_editor") else "other")


def reply(event: str, call: HookCall, answer: HookAnswer) -> Json | None:
    output: Json = {"additionalContext": answer.context} if answer.context else {}
    if answer.refusal:
        output |= {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    elif answer.most_lines and call.tool:
        first, last = call.tool.arguments.get("view_range") or (1, -1)
        shortened = first + answer.most_lines - 1
        output["modifiedArgs"] = call.tool.arguments | {
            "view_range": [first, min(last, shortened) if last > 0 else shortened]
        }
    return output or None


def additions(home: Path, is_default_home: bool, read: Callable[[Path], Json]) -> dict[Path, Json]:
    return {home / "mcp-config.json": _SERVERS, home / "hooks" / "ccsm.json": _hooks(("start", "prompt"), True)}


def conversation_among_many(command: Sequence[str], meta: Json) -> str | None:
    return None
