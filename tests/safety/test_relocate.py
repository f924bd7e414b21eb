import json
import shutil

import pytest

from ccsm_tui.agents.homes import HOMES
from ccsm_tui.safety.relocate import likely_place
from tests.support.agents import transcripts_holding
from tests.support.made_up import copies_holding


def test_a_moved_project_is_noticed_and_followed(machine, agents, kind):
    (old := machine.project / "my.site v2").mkdir()
    (old / "sub").mkdir()
    index, guid, _ = agents.stopped(kind, "before the move", cwd=old)
    agents.stopped(kind, "in a subfolder", cwd=old / "sub")
    new = old.rename(machine.project / "café 日本.d")
    assert "ccsm relocate 1 DIR" in machine.ok("list")
    assert "does not exist" in machine.fails("resume", index, "--detach")
    assert new.name in machine.fails("relocate", index)
    assert "does not exist" in machine.fails("relocate", index, "nowhere")

    machine.ok("relocate", index, new)
    assert [(row["cwd"], row["problem"]) for row in machine.rows()] == [(str(new), None), (str(new / "sub"), None)]
    assert agents.resume(index) == guid
    assert [agents.say(index, "after the move")] == transcripts_holding(machine, "before the move")
    assert "stop it first" in machine.fails("relocate", index, machine.home)
    machine.ok("stop", index)
    assert machine.row(index)["cwd"] == str(new)
    assert json.loads(machine.ok("quarantine", "list", "--json")) == []


def test_claudes_memory_and_other_conversations_move_with_the_project(machine, agents):
    (old := machine.project / "old").mkdir()
    other = agents.written_outside("claude", "unmanaged", cwd=old)
    index, guid, transcript = agents.stopped("claude", "hello", cwd=old)
    result = transcript.with_suffix("") / "tool-results" / "big.txt"
    for file in (result, transcript.with_name("memory") / "MEMORY.md"):
        file.parent.mkdir(parents=True)
        file.write_text("kept")
    machine.ok("relocate", index, old.rename(machine.project / "new"))
    (moved,) = transcripts_holding(machine, "hello")
    assert moved.parent.name.endswith("-demo-new")
    assert {path.name for path in moved.parent.iterdir()} == {f"{guid}.jsonl", guid, f"{other}.jsonl", "memory"}
    assert result.read_text() == "kept"
    assert json.loads(machine.ok("quarantine", "list", "--json")) == []
    moved.unlink()
    agents.resume(index)
    assert transcripts_holding(machine, "hello") == [moved]


def test_a_project_that_claude_files_under_the_same_name_keeps_its_own(machine, agents):
    for name in ("项目", "工作"):
        (machine.project / name).mkdir()
    _, _, staying = agents.stopped("claude", "stays", cwd=machine.project / "工作")
    index, _, going = agents.stopped("claude", "goes", cwd=machine.project / "项目")
    assert staying.parent == going.parent
    (memory := staying.with_name("memory")).mkdir()
    (memory / "MEMORY.md").write_text("shared")
    machine.ok("relocate", index, (machine.project / "项目").rename(machine.project / "new"))
    assert {path for path in staying.parent.rglob("*") if path.is_file()} == {staying, memory / "MEMORY.md"}
    assert transcripts_holding(machine, "goes")[0].parent.name.endswith("-demo-new")


def test_a_folder_that_was_given_a_deleted_projects_inode_is_not_suggested(machine):
    (file := machine.project / "file").touch()
    gone, inode, made = str(machine.project.with_name("gone")), machine.project.stat().st_ino, file.stat().st_ctime
    assert likely_place(gone, inode, last_seen=made) == str(machine.project)
    assert likely_place(gone, inode, last_seen=made - 1) is None


@pytest.mark.parametrize("is_relative", [False, True])
def test_a_config_folder_and_other_paths_inside_the_project_move_with_it(machine, agents, kind, is_relative):
    (old := machine.project / "old").mkdir()
    env = {HOMES[kind][0]: ".config" if is_relative else str(old / ".config"), "BESIDE": f"{old}er"}
    guid = agents.showing(index := agents.start(kind, f"--model={old}/model", cwd=old, env=env))
    agents.type(index, "hello")
    machine.wait_for_text(index, "heard hello")
    machine.ok("stop", index)
    machine.ok("relocate", index, new := old.rename(machine.project / "new"))
    assert agents.resume(index) == guid
    assert not old.exists()
    launch = agents.launches()[-1]
    assert (f"--model={new}/model" in launch["args"], launch["env"]["BESIDE"]) == (True, f"{old}er")
    machine.ok("rm", index, "--purge", "--yes")
    assert (copies_holding("hello"), list(new.rglob(f"*{guid}*.jsonl"))) == ([], [])


def test_when_the_old_folder_remains_only_that_session_goes(machine, agents):
    index, _, _ = agents.stopped("claude", "goes")
    _, _, staying = agents.stopped("claude", "stays")
    machine.ok("relocate", index, copy := shutil.copytree(machine.project, machine.home / "copy"))
    assert [row["cwd"] for row in machine.rows()] == [str(copy), str(machine.project)]
    assert list(staying.parent.iterdir()) == [staying]


def test_the_app_suggests_where_the_project_went(machine, agents):
    (old := machine.project / "old").mkdir()
    index, guid, _ = agents.stopped("claude", "hello", cwd=old)
    new = old.rename(machine.project.with_name("renamed"))
    window = machine.open(index)
    window.wait_for("~/projects/renamed")
    window.type("\r")
    machine.wait_for_row(index, cwd=str(new), status="idle")
    assert agents.showing(index) == guid
