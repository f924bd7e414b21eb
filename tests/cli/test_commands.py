import json
import os
import re
import subprocess
import sys

import pytest

from ccsm_tui import __version__

CAT = ("--", "cat")


def listed(machine, *flags):
    return {row["index"]: row["name"] for row in json.loads(machine.ok("list", "--json", *flags))}


def test_new_and_list_give_the_fixed_json(machine):
    row = machine.new(*CAT)
    assert re.fullmatch(r"[a-z]+-[a-z]+", row["name"])
    fixed = {"index": 1, "cli": "cat", "cwd": str(machine.project), "guid": None, "folder": None}
    for shown in (row, *json.loads(machine.ok("list", "--json"))):
        assert fixed.items() <= shown.items()
        assert shown["pid"] > 0
    assert row["name"] in machine.ok("list")


def test_an_index_is_kept_until_its_session_is_removed(machine):
    for name in "abc":
        machine.new("--name", name, *CAT)
    machine.ok("archive", "a")
    machine.ok("rename", 3, "Third one")
    assert "--yes" in machine.fails("rm", "b")
    machine.ok("rm", "b", "--yes")
    machine.ok("server", "stop", "--force")
    assert listed(machine) == {3: "Third one"}
    assert machine.new("--name", "d", *CAT)["index"] == 2
    machine.ok("unarchive", "A")
    assert listed(machine) == listed(machine, "--all") == {1: "a", 2: "d", 3: "Third one"}


def test_send_raw_and_read(machine):
    machine.new("--size", "10x3", *CAT)
    machine.ok("send", "--raw", 1, "héllo\r")
    machine.ok("send", "--raw", 1, "--", "-x\r")
    machine.wait_for_text(1, "-x\n-x")
    assert machine.ok("read", 1) == "-x\n-x\n\n"
    assert machine.ok("read", 1, "--scrollback") == "héllo\nhéllo\n-x\n-x\n\n"
    machine.ok("stop", 1)
    assert "stopped" in machine.fails("send", "--raw", 1, "x")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--cli", "codex"], "codex is not installed"),
        (["--cli", "nobody"], "no CLI is called 'nobody'"),
        (["--cwd", "/no/such/folder", *CAT], "/no/such/folder does not exist"),
        (["--name", "TAKEN", *CAT], "taken by session 1"),
        (["--name", "12", *CAT], "looks like an index"),
        (["--name", "List", *CAT], "is a ccsm command"),
        (["--name", "a\x1b[2Jb", *CAT], "control characters"),
        (["--name", " ", *CAT], "cannot be empty"),
        (["--size", "0x99999", *CAT], "a size must be"),
        (["--", "./not-a-program"], "cannot start"),
        (["--", "cat", os.fsdecode(b"\xff")], "not valid UTF-8"),
    ],
)
def test_a_session_that_cannot_start_gets_one_line_and_leaves_no_row(machine, words, cause):
    (machine.project / "not-a-program").write_bytes(b"\0")
    (machine.project / "not-a-program").chmod(0o755)
    machine.call("new", cwd=str(machine.project), name="taken", args=["cat"])
    assert cause in machine.fails("new", "--detach", *words)
    assert len(machine.rows()) == 1


def test_other_failures_and_wrong_usage(machine):
    assert "no session has index 7" in machine.fails("stop", 7)
    assert "no session is called 'nobody'" in machine.fails("nobody")
    assert "--detach" in machine.fails("new", *CAT)
    assert "needs a terminal" in machine.fails()
    for words in (["--nonsense"], ["no", "such"], ["stop"], ["new", "--env", "X"], ["new", "--size", "big"]):
        machine.fails(*words, status=2)
    assert machine.rows() == []
    assert machine.ok("--version") == f"ccsm {__version__}\n"


def test_list_loads_no_heavy_module(machine):
    machine.rows()
    script = "import sys; sys.argv[1:] = ['list']; from ccsm_tui.cli.main import main; main(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "ccsm_tui.cli.listing" in loaded
    assert {"textual", "msgspec", "asyncio", "pyte", "filelock", "sqlite3", "subprocess"}.isdisjoint(loaded)
