"""Status, meters, sending and sleep, with the real CLIs."""

import contextlib
import json
import subprocess

import pytest

from ccsm_tui.agents.status_readers import STATUS_READERS
from ccsm_tui.status.transcript import Transcript
from tests.support.agents import transcripts_holding
from tests.support.mock_model import TOOL_FINISHED, Reply, answer_to
from tests.support.waiting import wait_for

ASKS_FIRST = {"claude": ["--", "--permission-mode", "manual"]}


def start(machine, cli, *words):
    machine.new("--cli", cli, *words, *ASKS_FIRST.get(cli, ()))
    return expect(machine, "idle")


def expect(machine, status, asking=""):
    def reached():
        row = machine.row(1)
        return row["status"] == status and asking in (row["asking"] or "") and row

    return wait_for(reached, lambda: f"{status} {asking}\n{machine.ok('doctor', 1)}{machine.screen(1)}", timeout=25)


def send(machine, text, *flags):
    result = machine.run("send", "--wait", "--timeout", 25, *flags, 1, "--", text)
    assert result.returncode == 0, result.stderr + machine.ok("doctor", 1) + machine.screen(1)


def press(machine, keys):
    machine.ok("send", "--raw", 1, keys)


def answer(machine, keys):
    """A dialog ignores keys for a moment after it opens."""
    since = machine.row(1)["status_since"]
    for _ in range(3):
        press(machine, keys)
        with contextlib.suppress(AssertionError):
            return wait_for(lambda: machine.row(1)["status_since"] != since, timeout=4)
    raise AssertionError(machine.screen(1))


def prompts_seen(machine, cli):
    (path,) = transcripts_holding(machine, "")
    return [prompt.strip() for prompt in Transcript(path, STATUS_READERS[cli]).new_prompts()]


def test_the_status_is_right_at_every_step(machine, model, cli):
    subprocess.run(["git", "init", "-qb", "feat/login"], cwd=machine.project, check=True)
    start(machine, cli)

    send(machine, "HOLD a turn")
    machine.wait_for_text(1, "HOLD a turn")
    expect(machine, "working")
    model.release.set()
    assert machine.ok("wait", 1) == "done\n"
    meters = wait_for(lambda: (meters := machine.row(1)["meters"]).get("context_tokens") and meters)
    assert (meters["branch"], meters["context_tokens"] // 100) == ("feat/login", 200)
    assert meters["model"] == model.requests[-1]["model"] or cli == "claude"
    assert meters.get("context_window") == {"codex": 258_400, "copilot": 64_000}.get(cli)

    send(machine, "RUN and be refused")
    expect(machine, "waiting", "touch made-by-agent")
    machine.wait_for_text(1, "1. Yes")
    answer(machine, "\x1b")
    expect(machine, "idle")
    assert not (machine.project / "made-by-agent").exists()

    send(machine, "RUN and be approved")
    expect(machine, "waiting", "touch made-by-agent")
    machine.wait_for_text(1, "1. Yes")
    answer(machine, "\r")
    expect(machine, "done")
    assert (machine.project / "made-by-agent").exists()

    if cli == "codex":
        press(machine, "\x1b[Z")
        machine.wait_for_text(1, "Plan mode")
    send(machine, "ASK me")
    expect(machine, "waiting", "Which colour?")
    machine.wait_for_text(1, "Blue")
    answer(machine, "\r")
    expect(machine, "done")

    model.release.clear()
    asked = len(model.requests)
    send(machine, "HOLD until interrupted")
    wait_for(lambda: len(model.requests) > asked)
    expect(machine, "working")
    press(machine, "\x1b")
    if cli == "copilot":
        machine.wait_for_text(1, "again")
        press(machine, "\x1b")
    expect(machine, "idle")

    press(machine, "\x15")  # Claude gives the prompt back if no word of the answer had come
    send(machine, "BREAK now")
    expect(machine, "error", "the mock model refused")


def test_a_prompt_waits_for_a_draft_a_dialog_and_a_menu(machine, cli):
    start(machine, cli)
    press(machine, "my draft")
    machine.wait_for_text(1, "my draft")
    machine.ok("send", 1, "RUN first")
    machine.ok("send", 1, "then the second")
    machine.wait_for_row(1, held="it holds a draft", queued=2)
    assert machine.ok("wait", 1) == "idle\n"
    press(machine, "\x15")

    assert machine.ok("wait", 1, "--for", "waiting", "--timeout", 25) == "waiting\n"
    machine.wait_for_row(1, held="it is waiting for an answer", queued=1)
    assert "still queued" in machine.fails("send", "--wait", "--timeout", 2, 1, "and the third")
    assert not (machine.project / "made-by-agent").exists()
    answer(machine, "\x1b")
    machine.wait_for_text(1, answer_to("and the third"))
    assert machine.ok("wait", 1) == "done\n"
    assert prompts_seen(machine, cli) == ["RUN first", "then the second", "and the third"]

    send(machine, "/model", "--command")
    expect(machine, "waiting")
    machine.ok("send", 1, "after the menu")
    machine.wait_for_row(1, held="it is waiting for an answer")
    answer(machine, "\x1b")
    machine.wait_for_text(1, answer_to("after the menu"))


def test_any_text_arrives_as_a_prompt_and_nothing_else(machine, cli):
    (machine.project / "README.md").write_text("")
    start(machine, cli)
    texts = [
        *("!touch ran", " !touch ran", "/clear", "exit", "?", "# a heading", "ends in a backslash \\"),
        *("look at @READ", "costs $H", "see issue #1", "escape \x1b[201~\r!touch ran", "表 ✅\ttab"),
        "\n".join(f"line {n}" for n in range(12)),
        "a long one " * 4000,
    ]
    for text in texts:
        send(machine, text)
    assert machine.ok("wait", 1) == "done\n"
    assert not (machine.project / "ran").exists()
    seen = prompts_seen(machine, cli)
    assert len(seen) == len(texts)
    assert seen[:3] == ["Message: !touch ran", "Message:  !touch ran", "Message: /clear"]
    assert seen[6:10] == texts[6:10]


@pytest.mark.parametrize("size", ["54x22", "54x10"])
def test_a_prompt_that_is_taller_than_the_input_box_arrives(machine, cli, size):
    start(machine, cli, "--size", size)
    # Short enough not to be folded into a label.
    text = " ".join(map(str, range(180)))
    send(machine, text)
    assert prompts_seen(machine, cli) == [text]


def test_a_prompt_right_after_clear_is_found_in_the_new_conversation(machine, cli):
    start(machine, cli)
    send(machine, "the same words")
    machine.ok("send", "--command", 1, "/clear")
    send(machine, "the same words")
    assert machine.ok("wait", 1) == "done\n"
    assert len(transcripts_holding(machine, "the same words")) == 2


def test_a_prompt_never_answers_the_trust_dialog(machine, cli, tmp_path):
    (untrusted := tmp_path / "elsewhere").mkdir()
    subprocess.run(["git", "init", "-q"], cwd=untrusted, check=True)
    machine.new("--cli", cli, "--cwd", untrusted)
    machine.ok("send", 1, "once it is trusted")
    expect(machine, "waiting")
    machine.fails("wait", 1, "--for", "done,idle,working,stopped", "--timeout", 3)
    if cli == "claude":
        press(machine, "\x1b[A")
        machine.wait_for_text(1, "❯ Yes")
    answer(machine, "\r")
    wait_for(lambda: answer_to("once it is trusted") in machine.screen(1), lambda: machine.ok("doctor", 1))


def test_prompts_arrive_once_and_in_order_across_a_crash(machine, cli):
    start(machine, cli)
    send(machine, "number 0")
    for number in range(1, 4):
        machine.call("send", session="1", text=f"number {number}")
    wait_for(lambda: any(prompt["state"] == "written" for prompt in machine.call("list_prompts", session="1")))
    machine.kill_server()
    machine.ok("resume", 1, "--detach")
    machine.ok("wait", 1, "--timeout", 40)
    assert prompts_seen(machine, cli) == [f"number {number}" for number in range(4)]


def test_a_prompt_reaches_a_pane_whose_window_has_lost_the_focus(machine, cli):
    start(machine, cli)
    window = machine.open(1)
    window.wait_for("detach")
    window.type("\x1b[I\x1b[O")
    send(machine, "while you were away")
    expect(machine, "done")
    window.type("\x1b[I")
    expect(machine, "idle")


def test_sleep_frees_the_process_and_a_prompt_wakes_the_same_conversation(machine, cli):
    start(machine, cli)
    send(machine, "before the nap")
    machine.ok("wait", 1)
    guid = machine.row(1)["guid"]
    machine.write_settings("sleep_after_minutes = 0.02")
    row = machine.wait_for_row(1, status="asleep", pid=None, unseen=True)
    assert bool(row["meters"].get("cost_usd")) == (cli == "claude")
    machine.write_settings("")
    send(machine, "after the nap")
    assert machine.row(1)["guid"] == guid
    assert prompts_seen(machine, cli) == ["before the nap", "after the nap"]


def test_a_background_command_prevents_sleep(machine, model, cli):
    command = {"command": "sleep 600", "description": "Wait"}
    escalated = {"sandbox_permissions": "require_escalated", "justification": "Wait?"}
    model.scenes["SERVE"] = Reply(
        "Starting it.",
        {
            "Bash": command | {"run_in_background": True},
            "bash": command | {"mode": "async"},
            "exec_command": {"cmd": "sleep 600", "yield_time_ms": 300} | escalated,
        },
    )
    start(machine, cli)
    send(machine, "SERVE it")
    if machine.ok("wait", 1, "--timeout", 20) == "waiting\n":
        machine.wait_for_text(1, "1. Yes")
        answer(machine, "\r")
    machine.wait_for_text(1, TOOL_FINISHED)
    if cli == "copilot":  # it keeps the turn open until its commands end
        assert "is working" in machine.fails("sleep", 1)
    else:
        expect(machine, "done")
        assert "is running" in machine.fails("sleep", 1)
        send(machine, "and a prompt still gets in")
    machine.ok("sleep", 1, "--force")
    assert json.loads(machine.ok("list", "--json"))[0]["status"] == "asleep"


def test_a_finished_command_does_not_prevent_sleep(machine, cli):
    start(machine, cli)
    send(machine, "RUN it")
    machine.wait_for_text(1, "1. Yes")
    expect(machine, "waiting")
    answer(machine, "\r")
    expect(machine, "done")
    machine.ok("sleep", 1)
    assert machine.row(1)["pid"] is None
