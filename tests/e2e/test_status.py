"""Status and meters, with made-up programs."""

import json
import subprocess

import pytest

from tests.support import stand_in
from tests.support.waiting import wait_for


def stays(machine, status, seconds):
    others = {"starting", "working", "waiting", "done", "idle", "error", "stopped"} - {status}
    assert f"is {status}" in machine.fails("wait", 1, "--for", ",".join(others), "--timeout", seconds)


@pytest.mark.parametrize("without", [(), ("--no-reports",), ("--no-reports", "--no-transcript")], ids=" ".join)
def test_each_source_gives_the_status_when_the_better_ones_are_missing(machine, without):
    stand_in.start(machine, *without)
    machine.ok("send", "--raw", 1, "HOLD on\r")
    machine.wait_for_row(1, status="working")
    stays(machine, "working", 2.5)  # by now only an unknown spinner shows, above a custom status line
    (machine.project / "release").touch()
    assert machine.ok("wait", 1) == "done\n"

    machine.ok("send", "--raw", 1, "RUN make\r")
    row = machine.wait_for_row(1, status="waiting")
    assert row["asking"] == ("Do you want to proceed?" if without else "approve Bash: make")
    machine.ok("send", "--raw", 1, "\x1b")
    machine.wait_for_row(1, status="idle", asking=None)

    machine.ok("send", "--raw", 1, "HOLD again\r")
    machine.wait_for_row(1, status="working")
    machine.ok("send", "--raw", 1, "\x1b")
    assert machine.ok("wait", 1) == "idle\n"

    if "--no-transcript" not in without:
        machine.ok("send", "--raw", 1, "BREAK\r")
        machine.wait_for_row(1, status="error", asking="API Error: 500 no luck")


def test_a_question_in_the_conversation_is_not_a_dialog(machine):
    stand_in.start(machine, "--no-reports")
    machine.ok("send", "--wait", 1, "Do you want to proceed? esc to cancel")
    assert machine.ok("wait", 1) == "done\n"
    stays(machine, "done", 1.5)


def test_a_turn_too_quick_to_be_reported_is_still_done(machine):
    stand_in.start(machine)
    for text in ("hello", "BLINK"):
        machine.ok("send", 1, text)
        assert machine.ok("wait", 1) == "done\n"


def test_done_stays_until_it_is_seen(machine):
    stand_in.start(machine)
    stand_in.start(machine)
    window = machine.open(2)
    window.wait_for("a custom status line")
    for index in (1, 2):
        machine.ok("send", "--wait", index, "hello")
    machine.wait_for_row(2, status="idle")
    machine.ok("read", 1)
    stays(machine, "done", 1)
    window.command("1")
    machine.wait_for_row(1, status="idle")


def test_a_resumed_session_is_not_done_with_its_last_run(machine):
    stand_in.start(machine, "--no-reports")
    machine.ok("send", "--wait", 1, "hello")
    machine.ok("stop", 1)
    machine.ok("resume", 1, "--detach")
    assert machine.ok("wait", 1) == "idle\n"


def test_a_silent_program_leaves_starting(machine):
    machine.new("--", "sleep", "600")
    assert machine.ok("wait", 1, "--timeout", 10) == "idle\n"


def test_a_shell_works_while_a_command_has_its_terminal(machine):
    machine.new("--cli", "shell")
    machine.ok("send", "--wait", 1, "sh -c 'until [ -e release ]; do sleep 0.05; done'; echo over$?")
    stays(machine, "working", 3.5)
    (machine.project / "release").touch()
    assert machine.ok("wait", 1) == "done\n"
    assert "over0" in machine.screen(1)


@pytest.mark.parametrize("asks", ["input('Overwrite it? [y/N] ')", "getpass.getpass('Secret ')"])
def test_a_plain_program_that_asks_is_waiting_and_gets_no_prompt(machine, asks):
    machine.program("asker", f"import getpass\nprint('answer:', {asks})\nprint('then:', input())\ninput()")
    machine.new("--", "asker")
    machine.ok("send", 1, "yes")
    assert machine.wait_for_row(1, status="waiting", queued=1)["asking"] in asks
    machine.ok("send", "--raw", 1, "no\r")
    assert "answer: no" in machine.wait_for_text(1, "then: yes")


def test_a_custom_cli_has_the_rules_in_its_settings(machine):
    machine.write_settings("""
        [clis.tool]
        command = "cat"
        screen.waiting = ['^pick (?P<detail>.*)']
        """)
    machine.new("--cli", "tool")
    machine.ok("send", 1, "pick a card")
    machine.wait_for_row(1, status="waiting", asking="a card")
    assert "screen rule /^pick" in machine.ok("doctor", 1)


def test_what_a_program_reports_is_shown_as_one_short_line_of_text(machine):
    machine.program(
        "loud",
        r"""
        import base64
        message = base64.b64encode(b"\x1b[2Jone\ntwo \xff" + b"x" * 900).decode()
        print(f"\x1b]7501;state=nonsense\a\x1b]7501;state=blocked:msg={message}\a", flush=True)
        input()
        """,
    )
    machine.new("--", "loud")
    asking = machine.wait_for_row(1, status="waiting")["asking"]
    assert asking.startswith("[2Jone two \ufffdxx") and len(asking) == 200


def test_meters_follow_the_transcript_and_the_branch_and_outlive_the_server(machine):
    subprocess.run(["git", "init", "-qb", "main"], cwd=machine.project, check=True)
    stand_in.start(machine)
    assert machine.row(1)["meters"] == {"branch": "main"}
    subprocess.run(["git", "checkout", "-qb", "feat/login"], cwd=machine.project, check=True)
    machine.ok("send", "--wait", 1, "hello")
    meters = {"branch": "feat/login", "model": "stand-in-1", "context_tokens": 41_000}
    machine.wait_for_row(1, meters=meters)
    machine.ok("server", "stop", "--force")
    assert machine.row(1)["meters"] == meters


def test_doctor_explains_a_sessions_status(machine):
    stand_in.start(machine, name="api")
    machine.ok("send", "--wait", 1, "RUN pytest -x")
    machine.wait_for_row(1, status="waiting")
    lines = [" ".join(line.split()) for line in machine.ok("doctor", "api").splitlines()]
    assert lines[:3] == ["1 api (claude) is waiting", "asking approve Bash: pytest -x", "because OSC 7501"]
    machine.ok("stop", 1)
    assert "no process is running" in machine.ok("doctor", 1)
    assert json.loads(machine.ok("doctor", 1, "--json"))["row"]["status"] == "stopped"


def test_wait_fails_clearly(machine):
    stand_in.start(machine)
    assert "'busy' is not a status" in machine.fails("wait", 1, "--for", "busy", status=2)
    assert "number of seconds" in machine.fails("wait", 1, "--timeout", "nan", status=2)
    assert "no session" in machine.fails("wait", 7)
    assert machine.ok("wait", 1, "--for", "Idle, done", "--timeout", 0) == "idle\n"


def test_nothing_wakes_the_server_once_its_sessions_have_settled(machine):
    stand_in.start(machine)
    machine.ok("send", "--wait", 1, "RUN it")
    machine.ok("send", 1, "held behind the dialog")
    server = machine.server()

    def slept_through():
        before = server.num_ctx_switches().voluntary
        with pytest.raises(Exception, match="timeout"):
            server.wait(1.5)
        return server.num_ctx_switches().voluntary == before

    assert wait_for(slept_through)
