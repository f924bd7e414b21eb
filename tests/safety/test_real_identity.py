"""The identity and restore cases, on the real CLIs."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.agents import converse, transcripts_holding, wait_until_ready
from tests.support.mock_model import answer_to
from tests.support.waiting import wait_for


def say(machine, session, prompt):
    machine.ok("send", session, prompt, "--wait", "--timeout", 90)
    machine.wait_for_text(session, answer_to(prompt))
    machine.ok("wait", session)


def test_agents_started_at_once_in_one_folder_each_resume_their_own_after_a_crash(machine, cli):
    machine.new("--cli", cli)
    wait_until_ready(machine, 1)  # Codex and Copilot set their folders up at their first start
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: machine.new("--cli", cli), range(3)))
    for index in (3, 1, 4, 2):
        say(machine, index, f"first of s{index}")
    machine.kill_server()
    machine.ok("resume", "--all")
    for index in (1, 2, 3, 4):
        say(machine, index, f"second of s{index}")
        (transcript,) = transcripts_holding(machine, f"second of s{index}")
        assert transcripts_holding(machine, f"first of s{index}") == [transcript]


def test_a_new_conversation_is_followed_and_the_old_one_stays_in_reach(machine, cli):
    machine.new("--cli", cli)
    converse(machine, 1, "about apples")
    old = machine.row(1)["guid"]
    machine.ok("send", 1, "/clear", "--command", "--wait")
    wait_for(lambda: machine.row(1)["guid"] not in (old, None))
    say(machine, 1, "about pears")
    assert machine.row(1)["guid"] in str(transcripts_holding(machine, "about pears")[0])
    machine.ok("identify", 1, old)
    say(machine, 1, "apples again")
    assert transcripts_holding(machine, "apples again") == transcripts_holding(machine, "about apples")


def test_a_deleted_transcript_is_put_back_and_a_moved_project_followed(machine, model, cli):
    (old := machine.project / "v1.0 café").mkdir()
    machine.new("--cli", cli, cwd=old)
    say(machine, 1, "before the loss")
    machine.ok("stop", 1)
    (transcript,) = transcripts_holding(machine, "before the loss")
    wait_for(lambda: not list(transcript.parent.glob("inuse.*")))
    transcript.unlink()
    old.rename(new := machine.project / "moved")
    assert "relocate" in machine.fails("resume", 1, "-d")
    machine.ok("relocate", 1, new)
    machine.ok("resume", 1, "-d")
    say(machine, 1, "after the loss")
    assert any(answer_to("before the loss") in str(body) for body in model.was_sent("after the loss"))
    assert machine.row(1)["cwd"] == str(new)
