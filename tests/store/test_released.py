"""A data folder from each released format opens whole. `/HOME` in one stands for the home folder."""

import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from ccsm_tui.store.schema import MIGRATIONS
from tests.support.made_up import MadeUp
from tests.support.mcp_client import Caller

RELEASED = Path(__file__).with_name("released")


def test_there_is_one_for_the_present_format():
    assert (RELEASED / f"format-{len(MIGRATIONS)}").is_dir()


@pytest.mark.parametrize("folder", sorted(RELEASED.iterdir()), ids=lambda folder: folder.name)
def test_it_opens_whole(machine, folder):
    data = Path(shutil.copytree(folder, machine.home / "data"))
    os.environ["CCSM_HOME"], agents = str(data), MadeUp(machine)
    with sqlite3.connect(data / "state.db") as database:
        database.executescript((data / "state.sql").read_text().replace("/HOME", str(machine.home)))
    database.close()
    for path in data.glob("snapshots/*/snapshot.json"):
        path.write_text(path.read_text().replace("/HOME", str(machine.home)))
    shelf = next(data.glob("vault/claude-*"))
    shelf.rename(machine.home / ".claude")  # its name is made from the path of the home folder

    listed = machine.run("list", "--all", "--json")
    rows = [
        (row["name"], row["cli"], row["folder"], row["archived"], row["queued"]) for row in json.loads(listed.stdout)
    ]
    assert (rows, listed.stderr) == ([("api", "claude", "Backend", False, 2), ("tool", "mine", None, True, 0)], "")
    assert "heard move the invoices" in machine.screen("api")
    assert [prompt["text"] for prompt in machine.call("list_prompts", session="api")] == [
        "later",
        "[#team] user: hello",
    ]
    assert machine.call("channel_log", channel="team")[0]["receipts"] == {"api": "queued"}
    assert "move the invoices" in machine.ok("memory") and "kept  snapshot" in machine.ok("tree")
    assert machine.call("describe_machine")["repos"] == {"api": True}
    assert agents.resume("api") == machine.row("api")["guid"]
    machine.ok("import", data / "kept.ccsm.zip", "--name", "carried")
    for snapshot in ("kept", "carried"):
        assert machine.call("list_turns", source=snapshot) == ["move the invoices"]
    assert [each["name"] for each in Caller(machine, "ann").list_sessions()] == ["api", "ann"]
