import hashlib
import json
import re
import shlex
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ccsm_tui.agents import hooks
from ccsm_tui.agents.claude import hooks as claude
from ccsm_tui.agents.guids import as_guid
from ccsm_tui.agents.hooks import HookAnswer, HookCall, Integration, Json, Moment, text_in
from ccsm_tui.agents.usage import Usage

ROOM = 9500
# An MCP server inherits only the variables that are named.
_SERVER = hooks.mcp_command("codex") | {
    "env_vars": ["CCSM_SOCKET", "CCSM_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"],
    "default_tools_approval_mode": "approve",
}
# Codex has no tool for reading: the model uses these.
_READING = re.compile(r"(cat|sed -n '?\d+,\d+p'?|(?:head|tail)(?: -n)?(?: -?\d+)?) ([^\s|&;<>$`*?]+|'[^']+')")
_LONGEST_END_SECONDS = 3


def _entries(moments: Collection[Moment], is_outside: bool = False) -> Json:
    entries = claude.entries("codex", moments, is_outside)
    entries.pop("PostToolUseFailure", None)
    for entry in entries.get("SessionEnd", ()):
        entry["hooks"][0]["timeout"] = _LONGEST_END_SECONDS
    return entries


def _trust(entries: Json, file: str, place_of: Callable[[str], int]) -> Json:
    """Without this, Codex opens with a screen that asks the user to review our hooks."""
    state = {}
    for event, (entry,) in entries.items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        identity = {"event_name": name, "hooks": [entry["hooks"][0] | {"async": False}]}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        state[f"{file}:{name}:{place_of(event)}:0"] = {
            "trusted_hash": f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
        }
    return state


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(inner)}" for key, inner in value.items()) + "}"
    return f"[{','.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def launch_args(integration: Integration, usage: Usage, notes: Path) -> list[str]:
    entries = _entries(integration.moments)
    settings: Json = {f"hooks.{event}": entry for event, entry in entries.items()}
    if entries:
        settings["hooks.state"] = _trust(entries, "/<session-flags>/config.toml", lambda event: 0)
    if integration.mcp:
        settings[f"mcp_servers.{hooks.SERVER_NAME}"] = _SERVER
    return [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]


def understand(event: str, payload: Json) -> HookCall | None:
    call = claude.understand(event, payload)
    if call and (tool := call.tool) and tool.kind == "command":
        call.tool = tool = tool._replace(has_failed=None)  # the hook is told the output, but not the status
        if read := _READING.fullmatch(tool.subject.strip()):
            path = shlex.split(read[2])[0] if read[2][0] == "'" else read[2]
            call.tool = tool._replace(kind="read", subject=path, part=read[1])
    return call


def reply(event: str, call: HookCall, answer: HookAnswer) -> Json | None:
    answer.most_lines = None  # Codex takes a changed command only together with its approval
    return claude.reply(event, call, answer)


def additions(home: Path, is_default_home: bool, read: Callable[[Path], Json]) -> dict[Path, Json]:
    file, entries = home / "config.toml", _entries(hooks.OUTSIDE_MOMENTS, is_outside=True)
    theirs = read(file).get("hooks", {})
    state = _trust(entries, str(file), lambda event: len(theirs.get(event, ())))
    return {file: {"mcp_servers": {hooks.SERVER_NAME: _SERVER}, "hooks": entries | {"state": state}}}


def conversation_among_many(command: Sequence[str], meta: Json) -> str | None:
    return as_guid(text_in(meta, "threadId") or text_in(meta, "session_id")) if "app-server" in command else None
