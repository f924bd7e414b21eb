from tests.support.agents import READY, converse, transcripts_holding, wait_until_ready
from tests.support.mock_model import answer_to
from tests.support.waiting import wait_for


def ask_in(window, prompt):
    window.type(f"\x1b[200~{prompt}\x1b[201~")
    window.wait_for(prompt)
    window.type("\r")
    window.wait_for(answer_to(prompt))


def test_a_conversation_outlives_its_window_and_the_server(machine, cli):
    window = machine.open("new", "--cli", cli, "--name", "api-auth")
    window.wait_for(READY[cli])
    wait_until_ready(machine, 1)
    ask_in(window, "first of two")
    window.command("d")
    assert window.wait_for_exit() == 0
    before = machine.row(1)
    assert before["pid"]

    window = machine.open()
    window.wait_for(answer_to("first of two"))
    machine.ok("server", "stop", "--force")
    window.wait_for_exit()

    window = machine.open(1, cwd=machine.home)
    wait_for(lambda: machine.row(1)["pid"])
    machine.wait_for_text(1, answer_to("first of two"))
    wait_until_ready(machine, 1)
    ask_in(window, "second of two")

    (transcript,) = wait_for(lambda: transcripts_holding(machine, "second of two"))
    assert transcripts_holding(machine, "first of two") == [transcript]
    assert before["guid"] in str(transcript)
    assert machine.row(1)["guid"] == before["guid"]


def test_a_session_that_was_never_prompted_resumes(machine, cli):
    machine.new("--cli", cli)
    wait_until_ready(machine, 1)
    machine.ok("stop", 1)
    machine.ok("resume", 1, "--detach")
    converse(machine, 1, "only just begun")
    (transcript,) = wait_for(lambda: transcripts_holding(machine, "only just begun"))
    assert machine.row(1)["guid"] in str(transcript)
