import json
import shutil
from pathlib import Path

from ccsm_tui.store.paths import Paths
from tests.support.made_up import copies_holding, resuming
from tests.support.waiting import wait_for


def listed(machine):
    return {entry["path"]: entry["state"] for entry in json.loads(machine.ok("quarantine", "list", "--json"))}


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def copied_to(transcript, project):
    (stray := transcript.parents[1] / project / transcript.name).parent.mkdir(exist_ok=True)
    return Path(shutil.copy(transcript, stray))


def test_a_stray_is_flagged_set_aside_with_its_sidecars_and_restored(machine, agents):
    index, guid, transcript = agents.stopped("claude", "hello")
    stray = copied_to(transcript, "-another-project")
    (stray.with_suffix("") / "subagents").mkdir(parents=True)
    (stray.with_suffix("") / "subagents" / "agent-1.jsonl").write_bytes(b"\0\xff")
    (backup := machine.home / ".claude" / "file-history" / guid / "a@v1").parent.mkdir(parents=True)
    backup.write_text("the real one's")
    before = contents(stray.parent)
    assert listed(machine) == {str(stray): "stray"}
    agents.resume(index)
    machine.wait_for_row(index, remedy="strays")

    machine.ok("quarantine", "add", guid)
    assert (list(stray.parent.iterdir()), transcript.exists(), backup.exists()) == ([], True, True)
    assert listed(machine) == {str(stray): "quarantined"}
    assert machine.row(index)["problem"] is None

    stray.write_text("new")
    assert "nothing was restored" in machine.fails("quarantine", "restore", 1)
    stray.unlink()
    machine.ok("quarantine", "restore", guid)
    assert contents(stray.parent) == before
    machine.ok("quarantine", "keep", stray)
    assert listed(machine) == {}


def test_another_projects_transcript_in_this_folder_is_flagged_on_a_new_session(machine, agents):
    (elsewhere := machine.home / "elsewhere").mkdir()
    guid = agents.written_outside("claude", "not from here", cwd=elsewhere)
    (foreign,) = machine.home.glob(f".claude/projects/*/{guid}.jsonl")
    index, _, own = agents.stopped("claude", "hello")
    foreign.rename(own.with_name(foreign.name))
    agents.resume(index)
    machine.wait_for_row(index, remedy="strays")
    assert "it is from ~/elsewhere" in machine.ok("quarantine")


def test_a_resume_does_not_pick_among_copies_elsewhere(machine, agents):
    index, guid, transcript = agents.stopped("claude", "hello")
    first, _ = copied_to(transcript, "-one"), copied_to(transcript, "-two")
    transcript.unlink()
    shutil.rmtree(Path(Paths().data, "vault"))
    assert "several transcripts" in machine.fails("resume", index, "--detach")
    assert "give the path" in machine.fails("quarantine", "add", guid)
    machine.ok("quarantine", "add", first)
    assert agents.resume(index) == guid


def test_repeats_in_codex_and_copilot_are_found(machine, agents):
    rollout, events = agents.stopped("codex", "one")[2], agents.stopped("copilot", "two")[2]
    (older := rollout.parents[3] / "2020" / "01" / "01" / rollout.name).parent.mkdir(parents=True)
    older.write_text(rollout.read_text().splitlines()[0])
    twin = shutil.copytree(events.parent, events.parent.with_name("11111111-1111-4111-8111-111111111111"))
    assert listed(machine) == {str(older): "stray", str(twin / "events.jsonl"): "stray"}
    before = contents(twin)
    for path in listed(machine):
        machine.ok("quarantine", "add", path)
    assert (older.exists(), twin.exists(), rollout.exists(), events.exists()) == (False, False, True, True)
    machine.ok("quarantine", "restore", twin.name)
    assert contents(twin) == before


def test_what_is_in_use_or_no_transcript_is_not_quarantined(machine, agents):
    parent = agents.written_outside("codex", "parent")
    _, guid, _ = agents.stopped("claude", "own")
    agents.start("codex", "fork", parent)
    process, held = agents.outside("claude")
    process.stdin.write("open\n")
    process.stdout.readline()
    (machine.project / "notes.jsonl").write_text("mine")
    assert "session 1" in machine.fails("quarantine", "add", guid)
    assert "cannot be resumed without" in machine.fails("quarantine", "add", parent)
    assert str(process.pid) in machine.fails("quarantine", "add", held)
    assert "is no transcript" in machine.fails("quarantine", "add", "notes.jsonl")
    assert "nothing in the quarantine" in machine.fails("quarantine", "restore", "../x")
    machine.fails("quarantine", "add", status=2)


def test_the_app_quarantines_and_restores(machine, agents):
    index, _, transcript = agents.stopped("claude", "hello")
    stray = copied_to(transcript, "-another-project")
    window = machine.open(index)
    window.wait_for("on ")
    window.command("Q")
    window.wait_for("It repeats the GUID")
    window.type("\r")
    window.wait_for("Enter restores it")
    assert not stray.exists()
    window.type("\r")
    wait_for(stray.exists)


def test_purge_asks_then_removes_the_transcript_and_the_copies_and_nothing_else(machine, agents, kind):
    (machine.project / "work.py").write_text("mine")
    _, _, other = agents.stopped(kind, "to be kept")
    guid = agents.showing(index := agents.start(kind))
    transcript = agents.say(index, "to be purged")
    wait_for(lambda: copies_holding("to be purged"))
    assert "--yes" in machine.fails("rm", index, "--purge")
    assert machine.row(index)["pid"]
    machine.ok("rm", index, "--purge", "--yes")
    assert not transcript.exists()
    assert [path for path in machine.home.rglob(f"*{guid}*") if path.suffix != ".lock"] == []
    assert (len(machine.rows()), other.exists(), len(copies_holding("to be kept"))) == (1, True, 1)
    assert (machine.project / "work.py").exists()


def test_purge_leaves_what_a_fork_needs(machine, agents):
    _, _, rollout = agents.stopped("codex", "parent")
    machine.new("--fork", 1)
    fork = agents.showing(2)
    machine.ok("stop", 2)
    assert f"which conversation {fork} needs" in machine.run("rm", 1, "--purge", "--yes").stderr
    assert rollout.exists()

    index, _, transcript = agents.stopped("claude", "hello")
    (results := transcript.with_suffix("") / "tool-results").mkdir(parents=True)
    for name in ("needed.txt", "other.txt"):
        (results / name).write_text(name)
    transcript.with_stem("11111111-1111-4111-8111-111111111111").write_text(json.dumps(f"{results}/needed.txt"))
    machine.ok("rm", index, "--purge", "--yes")
    assert (transcript.exists(), [path.name for path in results.iterdir()]) == (False, ["needed.txt"])


def test_purge_refuses_a_conversation_that_is_needed_or_open(machine, agents):
    index, guid, transcript = agents.stopped("claude", "hello")
    machine.new("--fork", index)
    assert "session 2" in machine.fails("rm", index, "--purge", "--yes")
    machine.ok("rm", 2, "--yes")
    agents.outside(*resuming("claude", guid))
    assert "outside ccsm" in machine.fails("rm", index, "--purge", "--yes")
    assert transcript.exists()
    assert len(machine.rows()) == 1


def test_purge_says_that_earlier_conversations_stay(machine, agents):
    earlier, transcript = agents.showing(index := agents.start("claude")), agents.say(index, "before")
    agents.switch(index, "/new")
    agents.say(index, "after")
    assert f"earlier conversation {earlier}" in machine.run("rm", index, "--purge", "--yes").stderr
    machine.ok("adopt", earlier)
    machine.ok("rm", 1, "--purge", "--yes")
    assert (transcript.exists(), copies_holding("before")) == (False, [])


def test_a_quarantined_transcript_is_not_called_lost(machine, agents):
    earlier, transcript = agents.showing(index := agents.start("claude")), agents.say(index, "before")
    agents.switch(index, "/new")
    machine.ok("stop", index)
    machine.ok("quarantine", "add", transcript)
    machine.ok("identify", index, earlier)
    assert "ccsm quarantine restore 1" in machine.fails("resume", index, "--detach")
    machine.ok("quarantine", "restore", 1)
    assert (machine.row(index)["problem"], agents.resume(index)) == (None, earlier)
