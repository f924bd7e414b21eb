"""The picker and the reader, in a real terminal."""

import os
import subprocess
import sys
import time

import pytest

from tests.history.writers import Codex, Copilot
from tests.support.waiting import wait_for

ESCAPE, PAGE_DOWN = "\x1b[27u", "\x1b[6~"
CLEAR, CLI, FOLDER, AGE, READ, ONLY_ADOPT = "\x15", "\x14", "\x06", "\x07", "\x12", "\x13"


@pytest.fixture
def three(machine, begin):
    return [
        begin(when=time.time() - 60).exchange("Alpha [bold]", "the kiwi is ripe").save(),
        begin(Codex, cwd=machine.home, when=time.time() - 3 * 86_400).exchange("Bravo", "a kiwi too").save(),
        begin(Copilot, when=1e9).exchange("Charlie", "no fruit").save(),
    ]


def shows_only(window, *titles):
    def shown():
        return tuple(title for title in ("Alpha", "Bravo", "Charlie") if title in window.text())

    wait_for(lambda: shown() == titles, window.text)


@pytest.mark.parametrize("size", [(120, 30), (80, 24), (50, 30)])
def test_typing_and_filters_narrow_the_rows(machine, three, size):
    window = machine.open("adopt", size=size)
    window.wait_for("Alpha [bold]")
    window.wait_for("41k")
    for keys, titles in (
        ("kiw", ("Alpha", "Bravo")),
        (CLEAR + "charlei", ("Charlie",)),
        (CLEAR + CLI * 2, ("Bravo",)),
        (CLI * 2 + FOLDER, ("Alpha", "Charlie")),
        (FOLDER + AGE * 2, ("Alpha", "Bravo")),
        ("zzz", ()),
    ):
        window.type(keys)
        shows_only(window, *titles)
    window.wait_for("Nothing matches")
    window.type("\r" + ESCAPE)
    window.wait_for("(3 found)")
    assert machine.rows() == []


def test_the_preview_shows_the_match_highlighted(machine, begin):
    talk = begin().user("Long one")
    for n in range(200):
        talk.exchange(f"question {n}", "filler\n" * 50 + ("the needle\nand what follows" if n == 77 else "hay"))
    talk.save()
    window = machine.open("adopt")
    window.wait_for("Long one")
    window.type("needle")
    window.wait_for("question 78")
    x, y = window.wait_for("│ the needle")
    assert window.cell(x + 6, y)[1:] != window.cell(x + 2, y)[1:]


def test_keys_typed_ahead_adopt_what_the_query_finds(machine, three):
    machine.ok("history")
    window = machine.open()
    window.wait_for("3 found")
    window.type("ibravo" + ONLY_ADOPT)
    assert [(row["guid"], row["status"]) for row in wait_for(machine.rows)] == [(three[1].guid, "stopped")]
    window.wait_until_gone("History")
    window.command("i")
    window.wait_for("session 1")


def test_several_are_adopted_and_only_the_first_resumed(machine, three):
    machine.program("claude", "import sys; print('started', *sys.argv[-2:]); '--help' in sys.argv or input()")
    window = machine.open("adopt")
    window.wait_for("Charlie")
    window.type("\tcharlie\t")
    window.wait_for("2 marked")
    window.type("\r")
    machine.wait_for_text(wait_for(machine.rows)[0]["index"], "started")
    assert [(row["guid"], bool(row["pid"])) for row in machine.rows()] == [
        (three[0].guid, True),
        (three[2].guid, False),
    ]


def test_an_open_picker_follows_the_disk(machine, begin):
    window = machine.open("adopt")
    window.wait_for("No conversations on this machine yet")
    talk = begin(Copilot).exchange("Newcomer").save()
    window.wait_for("Newcomer")
    talk.exchange("More", "Appended just now").save()
    window.wait_for("Appended just now")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as owner:
        talk.path.with_name(f"inuse.{owner.pid}.lock").write_text(str(owner.pid))
        window.wait_for("open elsewhere")
    begin().save().path.write_text("junk\n")
    window.wait_for("1 skipped")


def test_more_rows_come_as_the_list_is_scrolled(machine, begin):
    for n in range(100):
        begin(when=2e8 - n).exchange(f"Number {n}.").save()
    machine.ok("history")
    window = machine.open("adopt")
    window.wait_for("Number 0.")
    wait_for(lambda: window.type(PAGE_DOWN) or "▌ Number 99." in window.text(), window.text)


def test_the_reader_renders_scrolls_unfolds_and_exports(machine, begin):
    talk = begin().user("The start").edit("first.py", "hidden output")
    for n in range(300):
        talk.user(f"question {n}").edit("a.py", "x" * 3000).agent(f"**answer {n}** Vec<String> [a](%1b[2J)")
    talk.agent("The end").save()
    machine.ok("adopt", talk.guid)
    window = machine.open()
    window.wait_for("Stopped")
    window.command("r")
    window.wait_for("The end")
    window.wait_for("answer 299 Vec<String>")
    window.type("b" * 25)
    window.wait_until_gone("The end")
    window.type(" " * 25)
    window.wait_for("The end")
    window.type("g")
    window.wait_for("▸ Edit first.py")
    assert "hidden output" not in window.text()
    window.type("t")
    window.wait_for("hidden output")
    exported = machine.project / "the-start.md"
    exported.write_text("mine")
    window.type("e\r")
    window.wait_for("cannot create")
    os.remove(exported)
    window.type("\r")
    window.wait_for("Exported to")
    assert exported.read_text() == machine.ok("show", 1, "--tools")


def test_a_conversation_that_cannot_be_resumed_opens_in_the_reader(machine, begin):
    flat = begin(Copilot).exchange("Flat", "# Heading")
    flat.path = flat.config / "session-state" / f"{flat.guid}.jsonl"
    flat.save()
    window = machine.open("adopt")
    window.wait_for("cannot resume")
    window.type("\r")
    window.wait_for("t tools")
    window.type("q")
    window.wait_for("Tab mark")
    assert machine.rows() == []
