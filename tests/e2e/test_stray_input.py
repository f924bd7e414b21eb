"""Keys, pastes and actions go to what the user is looking at, and to nothing else."""

import pytest

from tests.support import stand_in
from tests.support.probe import Probe
from tests.support.waiting import wait_for


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def start(machine, *names):
    for name in names:
        machine.call("new", cwd=str(machine.project), name=name, args=["sh", "-c", f"echo in {name}.; cat"])


def test_a_paste_goes_to_the_filter_and_never_past_the_sidebar(machine):
    probe = Probe(machine)
    start(machine, "wanted")
    window = probe.window(machine)
    window.command("s" + pasted("stray\n"))
    window.wait_for("Nothing was pasted")
    window.type("/" + pasted("want\n"))
    window.wait_for("in wanted.")
    window.type("\r\x1b1end")
    probe.expect("end")


def test_a_paste_into_a_stopped_session_is_not_lost_in_silence(machine):
    window = Probe(machine).window(machine)
    machine.ok("stop", 1)
    window.wait_for("Stopped")
    window.type(pasted("a long prompt"))
    window.wait_for("Nothing was pasted")


def test_a_paste_or_a_click_takes_back_the_prefix(machine):
    probe = Probe(machine)
    window = probe.window(machine)
    window.command(pasted("one ") + "x")
    probe.expect("one x")
    window.command("")
    window.click(60, 10)
    window.type("x")
    probe.expect("x")


def test_a_paste_of_several_lines_into_a_field_is_kept_whole(machine):
    window = Probe(machine).window(machine)
    window.command("," + pasted("two\nlines\n") + "\r")
    machine.wait_for_row(1, name="two lines")


def test_the_way_to_session_12_does_not_lead_through_session_1(machine):
    stand_in.start(machine)
    probe = Probe(machine)
    start(machine, *(f"s{number}" for number in range(3, 13)))
    machine.ok("send", 1, "hello")
    machine.wait_for_row(1, status="done")
    window = probe.window(machine)
    window.command("12")
    window.wait_for("in s12.")
    window.command("\tback")
    probe.expect("back")
    assert machine.row(1)["status"] == "done"
    for keys, shown in (("1", "Heard hello"), ("1draft", "❯ draft"), ("1\r more", "❯ draft more")):
        window.type("\x1b3")
        window.wait_for("in s3.")
        window.command(keys)
        window.wait_for(shown)


def test_last_used_is_not_a_session_that_the_cursor_passed(machine):
    probe = Probe(machine)
    start(machine, "passed", "opened")
    window = probe.window(machine)
    window.command("s\x1b[B\x1b[B\r")
    window.wait_for("in opened.")
    window.command("\tback")
    probe.expect("back")


@pytest.mark.parametrize("keys", ["v", "s\x1b[A"], ids=["an empty archive", "a folder"])
def test_with_no_session_under_the_cursor_none_is_stopped(machine, keys):
    probe = Probe(machine)
    machine.ok("move", 1, "Work")
    window = probe.window(machine)
    window.wait_for("Work")
    window.command(keys + "x")
    window.wait_for("not on a session")
    assert machine.row(1)["pid"]


def test_the_cursor_stays_in_the_archive_as_that_is_emptied(machine):
    start(machine, "live", "old", "older")
    for name in ("old", "older"):
        machine.ok("archive", name)
    window = machine.open("live")
    window.wait_for("in live.")
    window.command("vXy")
    window.wait_for("3 older ·")
    window.type("Xy")
    wait_for(lambda: [row["name"] for row in machine.rows()] == ["live"])


def test_scrollback_keeps_the_keyboard_and_its_place_across_a_resize(machine):
    probe = Probe(machine)
    window = probe.window(machine)
    probe.print("".join(f"line {number}.\r\n" for number in range(200)))
    window.wait_for("line 199.")
    window.command("[/line 50.\r")
    window.wait_for("line 51.")
    window.command("z")
    wait_for(lambda: window.wait_for("line 51.")[0] == 0)
    window.type("jjqafter")
    probe.expect("after")


def test_stopping_asks_first_if_a_draft_or_a_program_would_be_lost(machine):
    stand_in.start(machine)
    machine.new("--cli", "shell")
    machine.ok("send", "--wait", 2, "sleep 600 &")
    machine.ok("wait", 2)
    window = machine.open(1)
    window.wait_for("a custom status line")
    window.type("half a thought")
    window.wait_for("half a thought")
    window.command("x")
    window.wait_for("holds a draft. Stop it anyway?")
    window.type("n\x1b2")
    window.command("A")
    window.wait_for("is running sleep")
    window.type("y")
    machine.wait_for_row(2, archived=True)
    assert machine.row(1)["pid"]


def test_a_click_beside_the_prompt_dialog_does_not_throw_its_text_away(machine):
    stand_in.start(machine)
    window = machine.open(1)
    window.wait_for("a custom status line")
    window.command("mworth keeping")
    window.click(118, 1)
    window.type("\r")
    wait_for(lambda: stand_in.recorded(machine) == ["worth keeping"])


def test_a_short_window_shows_a_menus_cursor_and_a_dialogs_problem(machine):
    start(machine, *(f"s{number}" for number in range(1, 13)))
    window = machine.open(1, size=(50, 14))
    window.wait_for("in s1.")
    window.command("p\x1b[A")
    window.wait_for("Help")
    window.wait_for("^\\ ?")
    window.command("mhello\r")
    window.wait_for("Tick at least one")
    window.type("\t\x1b[A")
    window.wait_for("s12")


def test_clicks_on_toasts_as_they_go_do_not_end_the_app(machine):
    probe = Probe(machine)
    window = probe.window(machine)
    for _ in range(5):
        window.command("vxxxx")
        place = window.wait_for("not on a session")
        wait_for(lambda place=place: window.click(*place) or "not on a session" not in window.text(), window.text)
        window.type("\x1b1.")
        probe.expect(".")
