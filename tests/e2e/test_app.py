"""The app around the panes: opening, switching, dialogs and leaving."""

import signal
import termios

import pytest

from tests.support.probe import Probe
from tests.support.waiting import wait_for


def start(machine, name, **options):
    return machine.new("--name", name, "--", "sh", "-c", f"echo in {name}; cat", **options)


def test_the_first_run_says_what_to_press_and_keys_can_be_typed_ahead(machine):
    (machine.project / "sub folder").mkdir()
    window = machine.open()
    window.wait_for("Start an agent in ~/projects/demo")
    window.type("n[b]build\t~/projects/demo/su")
    window.wait_for("sub folder")
    window.type("\t\recho in $PWD\r")
    window.wait_for(f"in {machine.project}/sub folder"[:60])
    assert (machine.row(1)["name"], machine.row(1)["cli"]) == ("[b]build", "shell")
    window.wait_for("1 [b]build")


def test_the_new_session_dialog_keeps_what_was_typed_when_it_fails(machine):
    window = machine.open()
    window.wait_for("Start an agent")
    window.type("n\x1b[Ckept\r")
    window.wait_for("claude is not installed")
    window.type("\x1b[Z\x1b[D\r")
    window.wait_for("1 kept")


def test_switching_by_key_by_name_and_by_mouse(machine):
    for number in range(1, 13):
        machine.call("new", cwd=str(machine.project), name=f"s{number}", args=["sh", "-c", f"echo in s{number}.; cat"])
    window = machine.open("s3")
    window.wait_for("in s3.")
    steps = [("\x1b2", 2), ("\x1c12", 12), ("\x1cj", 1), ("\0k", 12), ("\x1c\t", 1), ("\x1cgs10\r", 10), ("\x1c7", 7)]
    for keys, number in [*steps, ("\x1cs\x1b[B\r", 8), ("\x1b[52;3u", 4), ("\x1cpnext sess\r", 5)]:
        window.type(keys)
        window.wait_for(f"in s{number}.")
    window.click(*window.wait_for("s11"))
    window.wait_for("in s11.")
    wait_for(lambda: b" - s11\a" in window.output)


def test_bare_ccsm_finds_this_folders_session_or_offers_a_choice(machine):
    start(machine, "here")
    start(machine, "away-one", cwd=machine.home)
    start(machine, "away-two", cwd=machine.home)
    machine.open().wait_for("in here")
    several = machine.open(cwd=machine.home)
    several.wait_for("Sessions in ~")
    several.type("one\r")
    several.wait_for("in away-one")
    none = machine.open(cwd=machine.project.parent)
    none.wait_for("No session in ~/projects yet")
    none.type("\r")
    none.wait_for("Folder")


def test_a_stopped_session_shows_its_last_screen_and_resumes_only_when_asked(machine):
    start(machine, "running")
    machine.new("--name", "halted", "--", "sh", "-c", "echo run $(echo . >> runs; wc -l < runs); cat")
    machine.wait_for_text(2, "run 1")
    machine.ok("server", "stop", "--force")
    window = machine.open(1)
    window.wait_for("in running")
    window.command("j")
    window.wait_for("run 1")
    window.type("ignored")
    window.wait_for("Stopped")
    assert machine.row(2)["status"] == "stopped"
    window.type("\r")
    window.wait_for("run 2")
    window.command("x")
    window.click(*window.wait_for("Stopped"))
    window.wait_for("run 3")


def test_a_stopped_pane_loses_its_blank_rows_first_in_a_shorter_window(machine):
    machine.new("--", "sh", "-c", r"echo ready; read go; printf '\n\nthe top\033[99Bthe bottom'; cat")
    window = machine.open(1, size=(100, 40))
    window.wait_for("ready")
    window.type("\r")
    window.wait_for("the bottom")
    machine.ok("stop", 1)
    window.resize(100, 12)
    wait_for(lambda: len(window.text().splitlines()) <= 12 and "Stopped" in window.text(), window.text)
    window.wait_for("the top")
    window.wait_for("the bottom")


def test_the_notice_does_not_cover_a_programs_last_words(machine):
    machine.new("--", "sh", "-c", "echo ready; read go; seq 100; echo last words; exit 3")
    window = machine.open(1)
    window.wait_for("ready")
    window.type("\r")
    window.wait_for("status 3")
    window.wait_for("last words")
    window.resize(100, 12)
    wait_for(lambda: len(window.text().splitlines()) <= 12 and "Stopped" in window.text(), window.text)
    window.wait_for("last words")


def test_stopping_a_working_agent_asks_first(machine):
    window = Probe(machine, "\x1b]7501;state=working\a").window(machine)
    machine.wait_for_row(1, status="working")
    window.command("x")
    window.wait_for("in the middle of a turn")
    window.type("n")
    window.wait_until_gone("in the middle of a turn")
    assert machine.row(1)["pid"]
    window.command("xy")
    machine.wait_for_row(1, status="stopped")


def test_rename_archive_and_remove(machine):
    start(machine, "one")
    start(machine, "two")
    window = machine.open("two")
    window.wait_for("in two")
    window.command(",one\r")
    window.wait_for("is taken by session 1")
    window.type("-more\r")
    machine.wait_for_row(2, name="one-more")
    window.command("A")
    window.wait_for("Archived one-more")
    machine.wait_for_row(2, archived=True, pid=None)
    window.wait_for("in one")
    window.command("Xy")
    wait_for(lambda: [row["index"] for row in machine.rows()] == [2])
    window.wait_for("Start an agent")


def test_keys_can_be_rebound_and_a_bad_one_is_reported(machine):
    machine.write_settings('[keys]\nprefix = "Ctrl+B"\nnext_session = ["direct:alt+j"]\nhelp = "hyper+h"\n')
    probe = Probe(machine)
    start(machine, "other")
    window = probe.window(machine)
    window.wait_for("keys.help")
    window.type("\x1c\x1bj")
    probe.expect("\x1c")
    window.wait_for("in other")
    window.type("\x02d")
    assert window.wait_for_exit() == 0


@pytest.mark.parametrize("how", ["detach", "server stops", "cannot start", signal.SIGTERM, signal.SIGHUP])
def test_the_terminal_is_restored_after_any_exit(machine, how):
    if how == "cannot start":
        window = machine.open("new", "--", "no-such-program")
    else:
        window = Probe(machine, "\x1b[5 q").window(machine)
    if how == "detach":
        window.command("d")
    elif how == "server stops":
        machine.server().kill()
    elif how != "cannot start":
        window.process.send_signal(how)
    assert window.wait_for_exit() == (how == "cannot start")
    assert [mode for mode in (1049, 1000, 1002, 1003, 1004, 1006, 2004) if window.terminal.mode(mode)] == []
    assert window.terminal.mode(7)
    assert window.cursor()
    assert termios.tcgetattr(window.tty)[3] & (termios.ICANON | termios.ECHO) == termios.ICANON | termios.ECHO
    assert "Traceback" not in window.text()
    assert ("no-such-program is not installed" in window.text()) == (how == "cannot start")


def test_losing_the_terminal_leaves_the_agent_running(machine):
    window = Probe(machine).window(machine)
    pid = machine.row(1)["pid"]
    window.close()
    assert window.process.returncode == 0
    assert machine.row(1)["pid"] == pid
    machine.open(1).wait_for("probe ready")


def test_the_app_refuses_to_open_inside_its_own_pane(machine):
    machine.new("--", "sh", "-c", "ccsm; cat")
    machine.wait_for_text(1, "already a ccsm pane")
