import json
import shutil
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccsm_tui.safety.mirror import Mirror, is_damaged
from tests.support.made_up import copies_holding, resuming
from tests.support.waiting import wait_for

DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:40]),
    "zeroed": lambda path: path.write_bytes(b"\0" * 40),
    "all zeroed": lambda path: path.write_bytes(b"\0" * path.stat().st_size),
    "end zeroed": lambda path: path.write_bytes(path.read_bytes()[:-40] + b"\0" * 40),
    "folder gone": lambda path: shutil.rmtree(path.parent),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_transcript_is_put_back(machine, agents, kind, damage):
    index, guid, transcript = agents.stopped(kind, "precious words")
    whole, (copy,) = transcript.read_bytes(), copies_holding("precious words")
    assert (copy.stat().st_nlink, stat.S_IMODE(copy.stat().st_mode)) == (1, 0o600)
    DAMAGE[damage](transcript)
    assert agents.resume(index) == guid
    assert transcript.read_bytes() == whole


def test_the_copy_is_kept_current_by_appending_while_the_agent_runs(machine, agents, kind):
    agents.say(index := agents.start(kind), "first words")
    (copy,) = wait_for(lambda: copies_holding("first words"))
    inode, transcript = copy.stat().st_ino, agents.say(index, "second words")
    wait_for(lambda: copy.read_bytes() == transcript.read_bytes())
    assert copy.stat().st_ino == inode


def test_a_transcript_deleted_under_a_running_agent_gets_its_beginning_back(machine, agents):
    transcript = agents.say(index := agents.start("claude"), "first words")
    wait_for(lambda: copies_holding("first words"))
    transcript.unlink()
    agents.say(index, "later")
    machine.ok("stop", index)
    agents.resume(index)
    assert [json.loads(line)["message"]["content"] for line in transcript.open()] == ["first words", "later"]


@pytest.mark.parametrize(("times", "is_begun_again"), [((2, 3, 4), True), ((2, 1, 3), False)])
def test_a_longer_transcript_that_was_begun_again_is_told_from_one_that_was_rewritten(tmp_path, times, is_begun_again):
    original, copy, mirror = tmp_path / "a.jsonl", tmp_path / "kept" / "a.jsonl", Mirror()
    original.write_text(first := '{"timestamp":"2027-01-01","was":"first"}\n')
    mirror.update(original, copy)
    original.write_text(later := "".join(f'{{"timestamp":"2027-01-0{day}"}}\n' for day in times))
    mirror.update(original, copy)
    assert (copy.read_text(), is_damaged(original, copy)) == (first * is_begun_again + later, is_begun_again)


def test_sidecars_and_a_parents_tool_results_come_back_too(machine, agents):
    guid = agents.showing(index := machine.new("--cli", "claude", "--size", "500x40")["index"])
    folder = agents.say(index, "hello").parent
    result = folder / "11111111-1111-4111-8111-111111111111" / "tool-results" / "big.txt"
    files = [result, folder / guid / "subagents" / "agent-1.jsonl", folder.parents[1] / "file-history" / guid / "a@v1"]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text(file.name)
    agents.say(index, f"saved to {result}.".replace(str(machine.home), ""))
    machine.ok("server", "stop", "--force")
    agents.resume(index)
    machine.ok("stop", index)
    shutil.rmtree(machine.home / ".claude")
    agents.resume(index)
    assert [file.read_text() for file in files] == [file.name for file in files]


def test_a_codex_fork_gets_its_unmanaged_parent_back(machine, agents):
    parent = agents.written_outside("codex", "in the parent")
    index = agents.start("codex", "fork", parent)
    agents.say(index, "in the fork")
    machine.ok("stop", index)
    before = {path: path.read_bytes() for path in machine.home.glob(".codex/sessions/*/*/*/*")}
    shutil.rmtree(machine.home / ".codex")
    agents.resume(index)
    assert len(before) == 2
    assert {path: path.read_bytes() for path in before} == before


def test_an_archived_codex_transcript_is_not_put_back_beside_itself(machine, agents):
    index, _, transcript = agents.stopped("codex", "hello")
    (archive := machine.home / ".codex" / "archived_sessions").mkdir()
    transcript.rename(archive / transcript.name)
    machine.ok("resume", index, "--detach")
    assert not transcript.exists()


def test_adopted_earlier_and_removed_conversations_are_all_kept(machine, agents, kind):
    guid = agents.written_outside(kind, "adopted words")
    machine.ok("adopt", guid)
    wait_for(lambda: copies_holding("adopted words"))
    agents.resume(1)
    agents.switch(1, "/new")
    machine.ok("rm", 1, "--yes")
    shutil.rmtree(machine.home / f".{kind}")
    machine.new("--", *resuming(kind, guid))
    assert agents.showing(1) == guid


EDITS = st.lists(st.tuples(st.sampled_from(["append", "append", "cut", "restart"]), st.integers(0, 9)), max_size=12)


@given(edits=EDITS)
def test_no_line_that_was_ever_copied_is_lost(tmp_path_factory, edits):
    folder, mirror, lines, seen = tmp_path_factory.mktemp("mirror"), Mirror(), [], []
    for number, (edit, amount) in enumerate([("append", 1), *edits]):
        lines = lines[:amount] if edit == "cut" else [] if edit == "restart" else lines
        lines += [f'{{"edit": {number}, "line": {line}}}\n' for line in range(amount if edit == "append" else 0)]
        seen += [line for line in lines if line not in seen]
        (folder / "a.jsonl").write_text("".join(lines))
        mirror = Mirror() if amount == 5 else mirror  # as after a restart of the server
        mirror.update(folder / "a.jsonl", folder / "kept" / "a.jsonl")
        kept = [line for path in (folder / "kept").iterdir() for line in path.read_text().splitlines(keepends=True)]
        assert set(kept) == set(seen)
        assert (folder / "kept" / "a.jsonl").stat().st_size >= len("".join(lines))
