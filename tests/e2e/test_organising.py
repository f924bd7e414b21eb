import json
import re

from tests.support.waiting import wait_for


def start(machine, *names):
    for name in names:
        machine.call("new", cwd=str(machine.project), name=name, args=["sh", "-c", f"echo in {name}.; cat"])


def wait_for_outline(window, outline):
    def listed():
        lines = (line.partition("│")[0] for line in window.text().split("\n")[1:-1])
        found = (re.match(r" ([▾▸]) (\w+)|.. ?\d . (\w+)", line) for line in lines)
        return " ".join("".join(filter(None, match.groups())) for match in found if match)

    wait_for(lambda: listed() == outline, window.text)


def test_folders_from_the_command_line_survive_a_restart_and_removing_one_keeps_its_sessions(machine):
    start(machine, "a", "b", "c")
    machine.ok("move", "a", "Backend")
    machine.ok("move", "b", "backend", "--before", "a")
    machine.ok("folder", "add", "Empty")
    machine.ok("folder", "rename", "BACKEND", "Api")
    assert "already a folder" in machine.fails("folder", "rename", "Api", "empty")
    assert "cannot be changed" in machine.fails("folder", "rm", "unsorted")
    assert "control characters" in machine.fails("move", "c", "x\ny")
    machine.ok("server", "stop", "--force")
    assert machine.ok("folder", "list") == "Api\nEmpty\nUnsorted\n"
    assert [row["folder"] for row in json.loads(machine.ok("list", "--json"))] == ["Api", "Api", None]
    window = machine.open(3)
    wait_for_outline(window, "▾Api b a ▾Empty ▾Unsorted c")
    machine.ok("folder", "rm", "Api")
    wait_for_outline(window, "▾Empty ▾Unsorted a b c")


def test_organising_by_key(machine):
    start(machine, "a", "b", "c")
    window = machine.open("c")
    wait_for_outline(window, "a b c")
    for keys, outline in (
        ("\x1cK", "a c b"),
        ("\x1cfWeb\r", "▾Web c ▾Unsorted a b"),
        ("\x1csJJ", "▾Web ▾Unsorted a c b"),
        ("KKNOps\r", "▾Web c ▾Ops ▾Unsorted a b"),
        ("\x1b[D", "▸Web ▾Ops ▾Unsorted a b"),
        ("J,Site\r", "▾Ops ▸Site ▾Unsorted a b"),
        ("\r", "▾Ops ▾Site c ▾Unsorted a b"),
        ("Xy", "▾Ops ▾Unsorted a b c"),
    ):
        window.type(keys)
        wait_for_outline(window, outline)


def test_organising_by_drag(machine):
    start(machine, "aaa", "bbb", "ccc")
    machine.ok("folder", "add", "One")
    machine.ok("folder", "add", "Two")
    machine.ok("stop", "bbb")
    window = machine.open("ccc")
    wait_for_outline(window, "▾One ▾Two ▾Unsorted aaa bbb ccc")
    for what, onto, outline in (
        ("aaa", "bbb", "▾One ▾Two ▾Unsorted bbb aaa ccc"),
        ("bbb", "Two", "▾One ▾Two bbb ▾Unsorted aaa ccc"),
        ("aaa", "bbb", "▾One ▾Two aaa bbb ▾Unsorted ccc"),
        ("Two", "One", "▾Two aaa bbb ▾One ▾Unsorted ccc"),
    ):
        window.drag(window.wait_for(what), window.wait_for(onto))
        wait_for_outline(window, outline)
    window.click(*window.wait_for("Two"))
    wait_for_outline(window, "▸Two ▾One ▾Unsorted ccc")
    assert machine.row("bbb")["status"] == "stopped"


def test_the_filter_and_the_archive_view(machine):
    start(machine, "billing", "docs", "old", "dock")
    machine.wait_for_text("old", "in old.")
    machine.ok("archive", "old")
    window = machine.open(1)
    wait_for_outline(window, "billing docs dock")
    window.command("/DOC")
    wait_for_outline(window, "docs dock")
    window.type("k\rtyped")
    wait_for_outline(window, "billing docs dock")
    machine.wait_for_text("dock", "typed")
    window.command("v")
    wait_for_outline(window, "old")
    window.wait_for("in old.")
    assert machine.row("old")["archived"]
    window.type("\r")
    wait_for_outline(window, "billing docs old dock")
