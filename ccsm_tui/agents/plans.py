"""The to-do lists that the CLIs' models keep, as a table of each item's id to its status and its text."""

import contextlib
import re
import sqlite3
from pathlib import Path
from typing import Any

from ccsm_tui.agents.turns import Turn

Todos = dict[str, tuple[str, str]]
FINISHED = ("completed", "done", "deleted")
_CHECKBOX = re.compile(r"^\s*[-*] \[(.)\] (.+)", re.M)


def follow(todos: Todos, call: Turn) -> Todos:
    given: dict[str, Any] = call.arguments if isinstance(call.arguments, dict) else {}
    whole = (
        given.get("todos")
        if call.tool in ("TodoWrite", "update_todo")
        else given.get("plan")
        if call.tool == "update_plan"
        else None
    )
    if isinstance(whole, str):
        whole = [
            {"content": text, "status": "pending" if mark == " " else "done"} for mark, text in _CHECKBOX.findall(whole)
        ]
    if isinstance(whole, list):
        items = (item for item in whole if isinstance(item, dict))
        return {
            str(at): (str(item.get("status")), str(item.get("content") or item.get("step")))
            for at, item in enumerate(items, 1)
        }
    if call.tool == "TaskCreate":
        return todos | {str(len(todos) + 1): ("pending", str(given.get("subject")))}
    if call.tool == "TaskUpdate" and (number := str(given.get("taskId"))) in todos:
        status, text = todos[number]
        return todos | {number: (str(given.get("status") or status), str(given.get("subject") or text))}
    return todos


def kept_beside(transcript: Path) -> Todos:
    """Copilot's model keeps its list in a database of the conversation's own."""
    if not (file := transcript.with_name("session.db")).exists():
        return {}
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as store,
    ):
        rows = store.execute("SELECT id, status, title FROM todos ORDER BY rowid LIMIT 200")
        return {str(number): (str(status), str(title)) for number, status, title in rows}
    return {}
