import json
import subprocess

from tests.support.agents import ONE_SHOT, READY, converse, submission, transcripts_holding
from tests.support.mock_model import answer_to
from tests.support.waiting import wait_for
from tests.support.window import Window


def adopt_from_the_picker_and_carry_on(machine, prompt):
    (transcript,) = transcripts_holding(machine, prompt)
    window = machine.open("adopt", cwd=machine.home)
    window.type(prompt.split()[-1])
    window.wait_for(answer_to(prompt))
    window.type("\r")
    (row,) = wait_for(machine.rows)
    assert row["guid"] in str(transcript) and row["cwd"] == str(machine.project)
    window.wait_until_gone("Tab mark")
    window.wait_for(answer_to(prompt))
    converse(machine, 1, "carried on inside")
    assert wait_for(lambda: transcripts_holding(machine, "carried on inside")) == [transcript]
    (found,) = json.loads(machine.ok("history", "--json", prompt, "carried"))
    assert (found["guid"], found["session"]) == (row["guid"], 1)
    assert prompt in machine.ok("show", 1)


def test_a_one_shot_run_is_adopted_and_resumed(machine, cli):
    prompt = "asked once about quokkas"
    command = [cli, *ONE_SHOT[cli], prompt]
    subprocess.run(command, cwd=machine.project, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    adopt_from_the_picker_and_carry_on(machine, prompt)


def test_a_conversation_from_another_terminal_is_marked_then_adopted_and_resumed(machine, cli):
    prompt = "begun elsewhere about wombats"
    outside = Window([cli, *["--no-daemon"] * (cli == "codex")], machine.project)
    machine.windows.append(outside)
    outside.wait_for(READY[cli])
    outside.type(submission(prompt))
    outside.wait_for(answer_to(prompt))
    picker = machine.open("adopt")
    picker.wait_for(answer_to(prompt))
    picker.wait_for("open elsewhere")
    outside.close()
    picker.wait_until_gone("open elsewhere")
    picker.close()
    adopt_from_the_picker_and_carry_on(machine, prompt)
