import json
import shutil
import zipfile

import pytest

from tests.history.writers import WRITERS, Claude
from tests.support.agents import transcripts_holding
from tests.support.made_up import MadeUp
from tests.support.repos import commit, repository
from tests.support.waiting import wait_for

BULK = "a long line of output\n" * 200
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "A" * 40_000}}


def copy_of(machine, session):
    (path,) = machine.home.glob(f".claude/projects/*/{machine.row(session)['guid']}.jsonl")
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]


def heavy(machine):
    talk = Claude(machine.home, machine.project).user([{"type": "text", "text": BULK}, IMAGE])
    talk.block({"type": "thinking", "thinking": BULK + "\u2028é", "signature": "sig"})
    talk.block({"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": "a.py", "content": BULK}})
    talk.user([{"type": "tool_result", "tool_use_id": "w", "content": BULK, "is_error": True}])
    talk.edit("b.py", [{"type": "text", "text": BULK}, IMAGE, {"type": "tool_reference", "tool_name": "X"}]).agent(BULK)
    for number in range(3):
        talk.user(f"recent {number}").edit("c.py", BULK).agent("Done.")
    return talk


def test_a_trim_keeps_what_was_said_the_chain_errors_thinking_and_the_last_turns(machine, adopt):
    index = adopt(talk := heavy(machine))
    before, original = copy_of(machine, index), talk.path.read_bytes()
    assert json.loads(machine.ok("trim", index, "--dry-run", "--json"))["stubs"] == 4
    assert list(talk.path.parent.iterdir()) == [talk.path]
    machine.ok("trim", index)
    after = copy_of(machine, index)
    assert [(r.get("uuid"), r.get("parentUuid")) for r in after] == [
        (r.get("uuid"), r.get("parentUuid")) for r in before
    ]
    changed = {
        at: new["message"]["content"]
        for at, (old, new) in enumerate(zip(before[1:], after[1:], strict=True))
        if old["message"]["content"] != new["message"]["content"]
    }
    assert changed[0] == [{"type": "text", "text": BULK}, {"type": "text", "text": "[Trimmed: image/png, 29 kB]"}]
    assert changed[2][0]["input"]["file_path"] == "a.py" and "201 lines" in changed[2][0]["input"]["content"]
    assert [block["type"] for block in changed[5][0]["content"]] == ["text", "text", "tool_reference"]
    assert (list(changed), talk.path.read_bytes()) == ([0, 2, 5], original)
    assert "nothing bulky" in machine.fails("trim", index)
    machine.ok("trim", index, "--undo")
    assert machine.row(index)["guid"] == talk.guid


@pytest.mark.parametrize("kind", WRITERS)
def test_a_snapshot_never_changes_and_outlives_its_conversation(machine, adopt, kind):
    index = adopt(talk := WRITERS[kind](machine.home, machine.project).exchange("first words"))
    with talk.path.open("ab") as file:
        file.write(b'{"type":"user","half')
    machine.ok("snapshot", talk.guid, "Start")
    assert "never changes" in machine.fails("snapshot", index, "start")
    talk.exchange("later words").save()
    machine.ok("rm", index, "--purge", "--yes")
    assert machine.ok("branch", "start", "--turns").split("\n")[1:] == ["1     first words", ""]
    assert "no turn 2" in machine.fails("branch", "start", "--turn", 2, "-d")
    machine.ok("branch", "start", "-d", "--name", "again")
    shown = machine.ok("show", "again")
    assert "first words" in shown and "later words" not in shown
    assert machine.ok("tree").split("\n")[1:3] == ["└ Start  snapshot", "  └ 1 again  branch"]
    machine.ok("snapshot", "--delete", "start")
    assert machine.ok("snapshot", "--list", "--json") == "[]\n"


def test_an_export_carries_sidecars_but_no_flags_keys_or_permissions(machine, adopt):
    talk = Claude(machine.home, machine.project).add({"type": "permission-mode", "permissionMode": "bypassPermissions"})
    result = talk.path.parent / "11111111-1111-4111-8111-111111111111/tool-results/big.txt"
    result.parent.mkdir(parents=True)
    result.write_text("the whole output")
    talk.user("hello").edit("a.py", f"saved to {result}").save()
    machine.new("--cli", "claude", "--env", "KEY=hunter2", "--", "--resume", talk.guid, "--yolo")
    machine.ok("snapshot", 1, "s")
    file = machine.ok("export", "s").strip()
    assert "File exists" in machine.fails("export", "s")
    assert b"hunter2" not in zipfile.ZipFile(file).read("snapshot.json")
    machine.ok("server", "stop", "--force")
    shutil.rmtree(machine.home / ".claude")
    (elsewhere := machine.home / "elsewhere").mkdir()
    machine.ok("import", file, "--name", "theirs")
    machine.ok("branch", "theirs", "-d", "--cwd", elsewhere)
    records = copy_of(machine, 2)
    with open(records[-1]["message"]["content"][0]["content"].removeprefix("saved to ")) as moved:
        assert moved.read() == "the whole output"
    assert "bypass" not in json.dumps(records)
    launch = wait_for(lambda: [line for line in (machine.home / "launches.jsonl").open() if "elsewhere" in line])[0]
    assert "--yolo" not in launch and "hunter2" not in launch


@pytest.mark.parametrize("member", ["../out", "home/../../../out", "/tmp/out", "home/a\\..\\out", None])
def test_an_import_cannot_write_outside_its_place(machine, adopt, member):
    machine.ok("snapshot", adopt(Claude(machine.home, machine.project).exchange("hello")), "s")
    file = machine.project / machine.ok("export", "s").strip()
    if member:
        with zipfile.ZipFile(file, "a") as archive:
            archive.writestr(member, "x")
    else:
        file.write_bytes(file.read_bytes()[:-40])
    assert ("outside the snapshot" if member else "not a whole") in machine.fails("import", file, "--name", "bad")
    assert (list(machine.home.parent.rglob("out")), len(machine.call("list_snapshots"))) == ([], 1)


def test_what_has_no_conversation_is_refused(machine, adopt):
    machine.new("--cli", "shell")
    machine.new("--cli", "claude")
    for words in (["snapshot", 1, "s"], ["branch", 1, "-d"], ["trim", 1], ["refresh", 1, "-d"]):
        assert "cannot read" in machine.fails(*words)
        assert "no conversation yet" in machine.fails(words[0], 2, *words[2:])


def test_the_app_snapshots_branches_trims_goes_back_and_refreshes(machine, adopt):
    index = adopt(talk := heavy(machine))
    window = machine.open()
    window.wait_for("Stopped")
    window.command("Ckept\r")
    window.wait_for("Saved kept")
    window.command("T")
    window.wait_for("4 stubs")
    window.type("y")
    window.wait_for("goes back to the original")
    window.command("u")
    machine.wait_for_row(index, guid=talk.guid)
    window.command("tkept\r\rrecent 0\r")
    wait_for(lambda: len(machine.rows()) == 2)
    assert machine.call("list_turns", source="2")[1:] == ["recent 0"]
    window.wait_for(f"on {machine.row(2)['guid']}")
    window.command("Hcodex\r")
    window.wait_for("Files changed")
    window.type("MINE \x13")
    wait_for(lambda: len(machine.rows()) == 3 and machine.row(3)["queued"])
    assert (machine.row(3)["cli"], machine.call("list_prompts", session="3")[0]["text"][:9]) == ("codex", "MINE This")


@pytest.mark.parametrize("kind", WRITERS)
def test_a_trim_keeps_the_users_answer_to_a_question(machine, adopt, kind):
    talk, answer = WRITERS[kind](machine.home, machine.project).user("begin"), "in my own words " * 50
    if kind == "claude":
        talk.block({"type": "tool_use", "id": "q", "name": "AskUserQuestion", "input": {}})
        talk.user([{"type": "tool_result", "tool_use_id": "q", "content": answer}])
    elif kind == "codex":
        talk.record("response_item", type="function_call", name="request_user_input", arguments="{}", call_id="q")
        talk.record("response_item", type="function_call_output", call_id="q", output=answer)
    else:
        talk.record("tool.execution_start", toolCallId="q", toolName="ask_user", arguments={})
        talk.record("tool.execution_complete", toolCallId="q", success=True, result={"content": answer})
    index = adopt(talk.edit("a.py", BULK).exchange("two").exchange("three").exchange("four"))
    assert json.loads(machine.ok("trim", index, "--json"))["stubs"] == 1
    assert len(transcripts_holding(machine, answer)) == 2


def test_the_diff_of_a_snapshots_branch_has_its_commits(machine, adopt):
    repo = repository(machine.project)
    machine.ok("snapshot", adopt(Claude(machine.home, repo).exchange("hello")), "s")
    machine.ok("branch", "s", "-d")
    commit(repo, {"its-work": "x\n"})
    assert "its-work" in machine.ok("diff", 2, "--stat")


def test_a_session_whose_conversation_is_in_doubt_is_not_copied(machine):
    agents = MadeUp(machine)
    other, (index, _, _) = agents.written_outside("claude", "the wrong one"), agents.stopped("claude", "the right one")
    machine.ok("resume", index, "--detach", env={"OPENS": other})
    machine.wait_for_row(index, remedy="identify")
    for words in (["branch", index, "-d"], ["new", "-d", "--fork", index]):
        assert "ccsm identify 1" in machine.fails(*words)


def test_a_snapshot_is_not_branched_into_a_workspace_that_has_gone_to_other_work(machine, adopt):
    repo = repository(machine.home / "api")

    def workspace():
        row = machine.new("--workspace", "--repo", repo, "--", "cat")
        machine.ok("stop", row["index"])
        machine.ok("rm", row["index"], "--yes")
        return row["cwd"]

    index = adopt(Claude(machine.home, place := workspace()).exchange("the first job"))
    machine.ok("snapshot", index, "first")
    machine.ok("import", machine.ok("export", "first").strip(), "--name", "carried")
    assert "--cwd" in machine.fails("branch", "carried", "-d")  # every machine has a ws-1
    machine.ok("rm", index, "--yes")
    row = json.loads(machine.ok("branch", "first", "--json"))
    machine.ok("stop", row["index"])
    machine.ok("rm", row["index"], "--yes")
    assert workspace() == row["cwd"] == place
    assert "other work" in machine.fails("branch", "first", "-d")
    machine.ok("branch", "first", "-d", "--cwd", place)
