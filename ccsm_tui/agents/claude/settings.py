"""The one `--settings` that a launch gets. Claude obeys only the last, so the user's are merged into ours."""

import contextlib
import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from ccsm_tui.agents.claude import hooks, status_line
from ccsm_tui.agents.launch import Launch
from ccsm_tui.errors import CcsmError

PERIOD, FOREVER = "cleanupPeriodDays", 100_000
NOTE = "session-start-"
# In a file's permission rules, one leading slash means that file's own folder.
_RULE_BESIDE_FILE = re.compile(r"^((?:Read|Edit|Write|NotebookEdit|Glob|Grep)\()/(?!/)")

Json = dict[str, Any]


def parse(text: str | bytes, source: object) -> Json:
    try:
        settings = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise CcsmError(f"{source} is not valid JSON: {error}") from error
    if not isinstance(settings, dict):
        raise CcsmError(f"{source} does not hold a JSON object")
    return settings


def _in(file: Path) -> Json:
    with contextlib.suppress(OSError, CcsmError):
        return parse(file.read_bytes(), file)
    return {}


def period_in(file: Path) -> object:
    return _in(file).get(PERIOD)


def for_launch(given: list[str], launch: Launch) -> str:
    """`given` holds the values of the user's own `--settings`, each JSON or a path."""
    home, cwd, notes, integration = Path(launch.home), launch.cwd, launch.notes, launch.integration
    # The note lets ccsm learn of a switch of conversation that was the last thing before a crash.
    command = f'{{ cat > {shlex.quote((notes / NOTE).as_posix())}"${{CLAUDE_PID:-$PPID}}"; }} 2>/dev/null || true'
    settings: Json = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}
    files = (home / "settings.json", Path(cwd, ".claude/settings.json"), Path(cwd, ".claude/settings.local.json"))
    if all(period_in(file) is None for file in files):
        settings[PERIOD] = FOREVER
    settings = _merged(settings, {"hooks": hooks.entries("claude", integration.moments)})
    settings |= hooks.ALLOWED if integration.mcp else {}
    for value in given:
        settings = _merged(settings, parse(value, "--settings") if _is_json(value) else _read(Path(cwd, value)))
    if integration.mcp:
        lines = (each.get("statusLine") for each in (settings, *map(_in, reversed(files))))
        settings["statusLine"] = status_line.beside(next(filter(None, lines), None), notes, launch.name)
    if all(map(_is_json, given)):
        return json.dumps(settings)
    # Anyone on the machine can read a process's arguments, and a file may hold a key.
    (notes / "settings.json").write_text(json.dumps(settings))
    return str(notes / "settings.json")


def _is_json(value: str) -> bool:
    return value.lstrip().startswith("{")


def _read(file: Path) -> Json:
    try:
        settings = parse(file.read_bytes(), file)
    except OSError as error:
        raise CcsmError(f"cannot read the --settings file {file}: {error.strerror}") from error
    folder, permissions = os.path.dirname(os.path.abspath(file)), settings.get("permissions")
    for name in ("allow", "ask", "deny"):
        if isinstance(permissions, dict) and isinstance(rules := permissions.get(name), list):
            permissions[name] = [_RULE_BESIDE_FILE.sub(lambda rule: f"{rule[1]}/{folder}/", str(r)) for r in rules]
    return settings


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: _merged(first.get(key), value) for key, value in second.items()}
    if isinstance(first, list) and isinstance(second, list):
        return [*first, *(item for item in second if item not in first)]
    return second
