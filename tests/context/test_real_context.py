"""What the model is really sent, by the real CLIs."""

import json

import pytest

from tests.support.agents import transcripts_holding
from tests.support.mock_model import Reply
from tests.support.sandbox import AGENTS
from tests.support.waiting import wait_for

UNASKED = {
    "claude": ["--allowedTools", "Bash,Read,Write", "--permission-mode", "manual"],
    "codex": ["--yolo"],
    "copilot": ["--allow-all"],
}


def running(command, then=None):
    arguments = {"command": command, "description": "Run it"}
    return Reply("Running.", {"Bash": arguments, "bash": arguments, "exec_command": {"cmd": command}}, then=then)


def reading(path, then=None):
    tools = {"Read": {"file_path": str(path)}, "view": {"path": str(path)}, "exec_command": {"cmd": f"cat {path}"}}
    return Reply("Reading.", tools, then=then)


def start(machine, cli):
    return machine.new("--cli", cli, "--", *UNASKED[cli])["index"]


def turn(machine, model, session, prompt):
    """The conversation in the last request of that turn."""
    machine.ok("send", session, prompt, "--wait", "--timeout", 30)
    machine.ok("wait", session, "--timeout", 60)
    request = next(body for body in model.was_sent(prompt)[::-1] if len(body.get("tools") or ()) > 3)
    return json.dumps(
        [m for m in request.get("messages") or request["input"] if m.get("role") != "system" or "system" in request]
    )


def test_a_branch_from_a_session_a_turn_and_an_exported_snapshot(machine, model, cli):
    start(machine, cli)
    for prompt in ("about apples", "about pears"):
        turn(machine, model, 1, prompt)
    machine.ok("snapshot", 1, "two turns")
    turn(machine, model, 1, "about plums")
    machine.ok("stop", 1)
    (original,) = transcripts_holding(machine, "about plums")
    wait_for(lambda: not list(original.parent.glob("inuse.*")))  # Copilot writes on after its wrapper has gone
    before = original.read_bytes()
    machine.ok("import", machine.ok("export", "two turns").strip(), "--name", "carried")
    for source, kept in ((["1"], 3), (["1", "--turn", "1"], 1), (["carried"], 2)):
        row = json.loads(machine.ok("branch", *source, "--json"))
        sent = turn(machine, model, row["index"], f"go on {kept}")
        assert [f"Heard about-{fruit}" in sent for fruit in ("apples", "pears", "plums")] == [
            n < kept for n in range(3)
        ]
        assert ("about pears" in sent) == (kept > 1)
        machine.ok("stop", row["index"])
        assert [row["guid"] in str(path) for path in transcripts_holding(machine, f"go on {kept}")] == [True]
        assert machine.row(row["index"]).items() >= {"guid": row["guid"], "problem": None}.items()
    assert original.read_bytes() == before


def test_a_fork_can_be_branched_when_its_parent_is_gone(machine, model, cli):
    start(machine, cli)
    turn(machine, model, 1, "in the parent")
    machine.ok("new", "--fork", 1, "--detach")
    turn(machine, model, 2, "in the fork")
    machine.ok("snapshot", 2, "kept")
    machine.ok("server", "stop", "--force")
    for path in transcripts_holding(machine, "in the "):
        path.unlink()
    machine.ok("branch", "kept", "--detach")
    sent = turn(machine, model, 3, "in the branch")
    assert "Heard in-the-parent" in sent and "Heard in-the-fork" in sent
    assert [line.split()[-1] for line in machine.ok("tree").splitlines()[1:]][1:] == ["snapshot", "branch"]


def test_a_trimmed_conversation_resumes_with_85_percent_fewer_bytes(machine, model, cli, record_property):
    scene = running("echo it broke; seq 1000 1200; exit 1")
    for number in range(32):
        (file := machine.project / f"part{number}.txt").write_text(
            "".join(f"part {number} line {n} {'x' * 70}\n" for n in range(110))
        )
        scene = reading(file, scene)
    model.scenes |= {"STUDY": scene, "AGAIN": reading(machine.project / "part5.txt")}
    if cli == "copilot":  # or it would compact by itself
        machine.write_settings('[clis.copilot.env]\nCOPILOT_PROVIDER_MAX_PROMPT_TOKENS = "900000"')
    start(machine, cli)
    for prompt in ("STUDY the parts", "second thing", "third thing"):
        turn(machine, model, 1, prompt)
    before, guid = turn(machine, model, 1, "fourth thing"), machine.row(1)["guid"]
    assert "32 stubs" in machine.ok("trim", 1, "--dry-run") and machine.row(1)["guid"] == guid
    machine.ok("trim", 1)
    after = turn(machine, model, 1, "fifth thing")
    record_property("bytes", (len(before), len(after)))
    assert len(after) < 0.15 * len(before), (len(before), len(after))
    assert after.count("[Trimmed: tool output") == 32 and "1200" in after and "STUDY the parts" in after
    assert "part 5 line 100" in turn(machine, model, 1, "AGAIN please")
    machine.ok("trim", 1, "--undo")
    assert "part 7 line 100" in turn(machine, model, 1, "sixth thing") and machine.row(1)["guid"] == guid


def test_the_checkpoint_comes_back_after_a_compaction(machine, model, cli):
    model.scenes["WORK"] = running("make the-target", Reply("Decision: keep the old parser"))
    start(machine, cli)
    turn(machine, model, 1, "WORK on the invoice importer today")
    machine.ok("send", 1, "/compact", "--command", "--wait")
    wait_for(
        lambda: any(
            transcripts_holding(machine, mark) for mark in ("compact_boundary", '"compacted"', "compaction_complete")
        )
    )
    sent = turn(machine, model, 1, "carry on")
    checkpoint = sent.partition("ccsm checkpoint")[2][:1000]
    assert all(text in checkpoint for text in ("invoice importer", "keep the old parser", "`make the-target`")), sent[
        -3000:
    ]


def test_a_new_session_gets_the_projects_memory(machine, model, cli):
    start(machine, cli)
    turn(machine, model, 1, "rename the billing tables, all of them")
    turn(machine, model, 1, "and log in with <private>hunter2</private> please")
    sent = turn(machine, model, start(machine, cli), "what about billing")
    assert "Request: rename the billing tables" in sent and "hunter2" not in sent


def test_guards_cut_and_block_reads_and_a_failing_command(machine, model, cli):
    machine.write_settings("[context]\nguards = true")
    (file := machine.project / "long.txt").write_text("".join(f"row {number}.\n" for number in range(1, 101)))
    fail = f"echo . >> {machine.home}/runs; exit 1"
    model.scenes["LOOP"] = reading(file, reading(file, reading(file, reading(file))))
    model.scenes["RETRY"] = running(fail, running(fail, running(fail)))
    start(machine, cli)
    third = turn(machine, model, 1, "LOOP now")
    assert "three times, and it has not changed" in third
    assert third.count("row 100.") <= (3 if cli == "codex" else 2) and third.count("row 50.") >= 2
    assert "failed twice" in turn(machine, model, 1, "RETRY now")
    assert (machine.home / "runs").read_text() == ".\n.\n"


@pytest.mark.real_cli
def test_work_is_handed_from_vendor_to_vendor(machine, model):
    turn(machine, model, start(machine, "copilot"), "port the scheduler to the new queue")
    for source, cli in enumerate(AGENTS, 1):
        machine.ok("refresh", source, "--cli", cli, "--detach")
        machine.ok("wait", source + 1, "--timeout", 60)
        guid = machine.row(source + 1)["guid"]
        assert any(guid in str(path) for path in transcripts_holding(machine, "port the scheduler"))
    assert machine.ok("tree").count("refresh") == 3


@pytest.mark.real_cli
@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_model_writes_summaries_up_to_the_cap_and_leaves_no_transcript(machine, model, kind):
    machine.write_settings("[context]\nsummaries_per_day = 1")
    for index in (1, 2):
        turn(machine, model, start(machine, kind), f"task number {index}")
        machine.ok("stop", index)
        wait_for(lambda: "Summary, by a model" in machine.ok("memory", "--json"))
    assert machine.ok("memory", "--json").count("Summary, by a model") == 1
    assert len(transcripts_holding(machine, "task number")) == 2
