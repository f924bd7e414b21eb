"""The delivery queue, with made-up programs."""

import json
import subprocess

from tests.support import stand_in
from tests.support.stand_in import recorded
from tests.support.waiting import wait_for


def states(machine):
    return [prompt["state"] for prompt in machine.call("list_prompts", session="1")]


def test_prompts_go_in_one_at_a_time_in_order(machine):
    stand_in.start(machine)
    texts = ["HOLD first", *(f"same {number // 2}" for number in range(6))]
    for text in texts:
        machine.ok("send", 1, text)
    machine.wait_for_row(1, queued=6, held="it is working")
    (machine.project / "release").touch()
    assert machine.ok("wait", 1, "--for", "done") == "done\n"
    assert recorded(machine) == texts


def test_a_dim_suggestion_is_not_a_draft_but_typed_text_is(machine):
    stand_in.start(machine, "--suggest")
    machine.ok("send", "--wait", 1, "over the suggestion")
    window = machine.open(1)
    window.wait_for("Try fixing")
    window.type("x")
    window.wait_for("❯ x")
    machine.ok("send", 1, "after the draft")
    machine.wait_for_row(1, held="it holds a draft")
    assert "holds a draft" in machine.run("wait", 1).stderr
    window.type("\r")
    wait_for(lambda: recorded(machine) == ["over the suggestion", "x", "after the draft"])


def test_a_prompt_never_approves_a_dialog(machine):
    stand_in.start(machine)
    machine.ok("send", 1, "RUN rm")
    machine.wait_for_row(1, status="waiting")
    assert "waiting for an answer" in machine.fails("send", 1, "--wait", "--timeout", 1, "next")
    machine.ok("send", "--raw", 1, "\x1b")
    assert machine.ok("wait", 1, "--for", "done") == "done\n"
    assert recorded(machine) == ["RUN rm", "next"]
    assert not (machine.project / "approved").exists()


def test_nor_one_that_opens_during_the_paste(machine):
    stand_in.start(machine, "--ambush")
    machine.ok("send", 1, "badly timed")
    machine.wait_for_row(1, status="waiting")
    machine.fails("wait", 1, "--for", "done", "--timeout", 1)
    machine.ok("send", "--raw", 1, "\x1b")
    machine.wait_for_row(1, queued=0)
    assert recorded(machine) == ["badly timed"]
    assert not (machine.project / "approved").exists()


def test_a_paste_that_the_user_has_typed_after_is_left_to_them(machine):
    stand_in.start(machine, "--ambush")
    machine.ok("send", 1, "badly timed")
    machine.wait_for_row(1, status="waiting")
    machine.ok("send", "--raw", 1, "\x1b, mine")
    machine.wait_for_row(1, held="it is in the input box, for you to send or clear")
    machine.fails("wait", 1, "--for", "done", "--timeout", 2.5)
    machine.ok("send", "--raw", 1, "\r")
    machine.wait_for_row(1, queued=0)
    assert recorded(machine) == ["badly timed, mine"]


def test_a_paste_that_shows_only_much_later_is_still_sent(machine):
    stand_in.start(machine, "--cramped")
    machine.ok("send", 1, "no room for this")
    machine.wait_for_row(1, held="its input box is not on screen")
    (machine.project / "room").touch()
    machine.wait_for_row(1, queued=0)
    assert recorded(machine) == ["no room for this"]


def test_a_crash_before_the_record_sends_again(machine):
    stand_in.start(machine, "--slow-record")
    for text in ("one", "two"):
        machine.ok("send", 1, text)
    wait_for(lambda: states(machine) == ["written", "queued"])
    machine.kill_server()
    (machine.project / "record").touch()
    machine.ok("resume", 1, "--detach")
    machine.ok("wait", 1)
    assert recorded(machine) == ["one", "two"]


def test_a_crash_after_the_record_does_not(machine):
    stand_in.start(machine, "--slow-record")
    for text in ("one", "two"):
        machine.ok("send", 1, text)
    machine.wait_for_row(1, status="working")
    server = machine.server()
    server.suspend()
    (machine.project / "record").touch()
    wait_for(lambda: recorded(machine))
    server.kill()
    machine.ok("resume", 1, "--detach")
    machine.ok("wait", 1)
    assert recorded(machine) == ["one", "two"]


def test_a_prompt_that_is_never_recorded_is_reported_and_kept_but_not_repeated(machine):
    stand_in.start(machine)
    assert "the transcript does not hold it" in machine.fails("send", "--wait", 1, "FORGET this")
    assert "not delivered" in machine.row(1)["problem"]
    machine.ok("send", "--wait", 1, "the queue moves on")
    assert [prompt["text"] for prompt in json.loads(machine.ok("send", 1, "--list", "--json"))] == ["FORGET this"]
    assert machine.screen(1).count("Heard FORGET") == 1


def test_a_stopped_session_keeps_its_queue_and_a_removed_one_does_not(machine):
    stand_in.start(machine)
    machine.ok("stop", 1)
    machine.ok("send", 1, "dropped")
    machine.ok("send", 1, "--cancel")
    assert "when it is resumed" in machine.run("send", 1, "kept").stderr
    assert machine.ok("wait", 1) == "stopped\n"
    machine.ok("resume", 1, "--detach")
    machine.ok("wait", 1)
    machine.ok("stop", 1)
    machine.ok("send", 1, "for the old owner of this index")
    machine.ok("rm", 1, "--yes")
    assert stand_in.start(machine) == 1
    assert (states(machine), recorded(machine)) == ([], ["kept"])


def test_a_prompt_can_come_from_standard_input(machine):
    stand_in.start(machine)
    subprocess.run(["ccsm", "send", "--wait", "1", "-"], input=b"\xef\xbb\xbfone\r\ntwo\r\n", check=True)
    machine.ok("send", "--wait", 1, "--", "--looks like a flag")
    machine.ok("send", 1, "--wait", "--", "-x")
    machine.ok("send", "--wait", "--", 1, "-y")
    assert recorded(machine) == ["one\ntwo", "--looks like a flag", "-x", "-y"]


def test_bad_prompts_are_refused(machine):
    stand_in.start(machine)
    assert "empty" in machine.fails("send", 1, " \n")
    assert "text is missing" in machine.fails("send", 1, status=2)
    assert "--wait" in machine.fails("send", 1, "x", "--timeout", 1, status=2)
    too_long = subprocess.run(["ccsm", "send", "1", "-"], input="x" * 200_001, text=True, capture_output=True)
    assert "at most 200,000" in too_long.stderr
    assert states(machine) == []


def test_a_shell_gets_a_line_only_at_its_own_empty_prompt(machine):
    machine.new("--cli", "shell")
    machine.ok("wait", 1)
    machine.ok("send", "--raw", 1, "echo mine")
    machine.ok("send", 1, "cat > swallowed")
    machine.ok("send", 1, "/bin/echo se''nt")
    machine.wait_for_row(1, held="it holds a draft")
    machine.ok("send", "--raw", 1, "\r")
    machine.wait_for_row(1, queued=1, held="it is working")
    machine.ok("send", "--raw", 1, "\x04")
    machine.wait_for_text(1, "sent")
    assert (machine.project / "swallowed").read_text() == ""


def test_a_line_that_the_terminal_would_cut_is_not_written(machine):
    machine.new("--", "cat")
    assert "bytes a line" in machine.fails("send", "--wait", 1, "x" * 5000)
    assert "x" not in machine.screen(1)


def test_a_prompt_that_failed_can_be_dropped_in_the_app(machine):
    machine.new("--", "cat")
    machine.fails("send", "--wait", 1, "x" * 5000)
    window = machine.open(1)
    window.wait_for("not delivered")
    window.command("pdrop queued\r")
    window.wait_for("y drop")
    window.type("y")
    machine.wait_for_row(1, problem=None)
    assert states(machine) == []
