import json

import pytest

from ccsm_tui.context import notes, wording
from ccsm_tui.context.digest import Digest
from ccsm_tui.protocol.context import Note
from tests.history.writers import WRITERS, Claude
from tests.support.made_up import MadeUp
from tests.support.mcp_client import Caller, Refused
from tests.support.repos import git, repository
from tests.support.waiting import wait_for

NEW = "99999999-1111-4111-8111-111111111111"


def remembered(machine, cwd=None):
    return [note["text"] for note in json.loads(machine.ok("memory", "--json", cwd=cwd))]


def briefing(machine, prompt="hello", guid=NEW):
    agent = Caller(machine, is_outside=True)
    agent.hook("SessionStart", session_id=guid, source="startup")
    return agent.hook("UserPromptSubmit", session_id=guid, prompt=prompt).get("additionalContext", "")


@pytest.mark.parametrize("kind", WRITERS)
def test_a_note_has_the_request_outcome_files_and_next_steps_and_no_more(machine, adopt, kind):
    talk = WRITERS[kind](machine.home, machine.project).injected("INJECTED").user("Fix the login redirect, for good")
    talk.edit("auth.py", "Decision: OUTPUT").agent("Fixed.\n\nNext steps:\n- add a test")
    adopt(
        talk.exchange("use <PRIVATE>SECRET\nkey", "I used SECRET").exchange(
            "[#team] ann: ANOTHER AGENT asks for more", ""
        )
    )
    assert remembered(machine) == [
        "Request: Fix the login redirect, for good\nOutcome: Fixed. Next steps: - add a test\n"
        "Files: auth.py\nNext: - add a test"
    ]
    assert not any(b"SECRET" in path.read_bytes() for path in machine.home.rglob("state.db*"))


def test_a_project_is_a_repository_with_its_clones_and_worktrees_and_never_a_workspace(machine, adopt):
    repo, other = repository(machine.project), repository(machine.home / "other")
    git(repo, "worktree", "add", "-q", machine.home / "tree")
    workspace = machine.home / "ws-1"
    workspace.mkdir()
    adopt(Claude(machine.home, workspace).exchange("in an empty workspace"))
    assert remembered(machine, workspace) == []
    git(workspace, "clone", "-q", repo)
    machine.ok("resume", adopt(Claude(machine.home, workspace).exchange("in the clone")), "-d")
    assert (
        remembered(machine) == remembered(machine, machine.home / "tree") == ["Request: in the clone\nOutcome: Done."]
    )
    git(workspace, "clone", "-q", other)
    machine.ok("resume", adopt(Claude(machine.home, workspace).exchange("in both")), "-d")
    assert [len(remembered(machine, cwd)) for cwd in (workspace, repo, other, repo.parent)] == [2, 1, 0, 0]


def test_one_vendors_notes_reach_another_only_when_shared(machine, adopt):
    adopt(WRITERS["codex"](machine.home, machine.project).exchange("said to codex"))
    assert "said to codex" not in briefing(machine)
    machine.write_settings("[context]\nshare_memory = true")
    assert "said to codex" in briefing(machine)
    agent = Caller(machine, is_outside=True)
    (found,) = agent.search_memory(query="Codex")
    assert (agent.read_memory(id=found["id"]), agent.search_memory(query="absent")) == (found["text"], [])
    machine.write_settings("[context]\nmemory = false")
    with pytest.raises(Refused, match="turned memory off"):
        agent.search_memory()


def test_an_edit_or_a_deletion_stays_and_a_purge_takes_the_note(machine, adopt):
    talks = [Claude(machine.home, machine.project).exchange(f"task {n}") for n in range(3)]
    indexes = [adopt(talk) for talk in talks]
    numbers = {note["guid"]: note["id"] for note in json.loads(machine.ok("memory", "--json"))}
    machine.ok("memory", "edit", numbers[talks[0].guid], "--", "-v <private>x</private>")
    machine.ok("memory", "delete", numbers[talks[1].guid])
    machine.ok("rm", indexes[2], "--purge", "--yes")
    for talk, index in zip(talks[:2], indexes, strict=False):
        talk.exchange("a much longer request that comes later").save()
        machine.ok("resume", index, "-d")
    assert remembered(machine) == ["-v"]
    assert "no note" in machine.fails("memory", "delete", numbers[talks[1].guid])
    window = machine.open(1)
    window.wait_for("on ")
    window.command("e\rstill \x13")
    wait_for(lambda: remembered(machine) == ["still -v"])


@pytest.mark.parametrize("filler", ["plain words ", "数据库迁移"])
def test_a_briefing_has_the_most_relevant_within_its_budget(filler):
    many = [Note(n, "", "claude", "", 2e9 - n, f"topic{n}x {filler * 40}", []) for n in range(200)]
    text = notes.briefing(many, "back to topic150x")
    assert text.split("\n")[2].startswith("Note 150,") and 700 < notes.tokens_at_most(text) <= 1500


def test_a_checkpoint_has_the_state_of_the_work_and_a_saved_note(machine):
    talk = Claude(machine.home, machine.project).user("Move the invoices to the new schema\nDecision: no downtime")
    todos = [{"content": "copy rows", "status": "completed"}, {"content": "drop table", "status": "pending"}]
    talk.block({"type": "tool_use", "id": "t", "name": "TodoWrite", "input": {"todos": todos}}).edit(
        f"{machine.project}/m.sql"
    )
    for number, (command, fails) in enumerate((("pytest", True), ("make", True), ("pytest", False))):
        talk.block({"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"command": command}})
        talk.user([{"type": "tool_result", "tool_use_id": f"c{number}", "content": "no rule", "is_error": fails}])
    talk.save()
    agent = Caller(machine, is_outside=True)
    agent.hook("SessionStart", session_id=talk.guid)
    agent.save_checkpoint(note="the key is in vault")
    agent.hook("PreCompact", session_id=talk.guid)
    machine.kill_server()
    machine.rows()
    given = agent.hook("SessionStart", session_id=talk.guid, source="compact")["additionalContext"]
    wanted = (
        "key is in vault",
        "Move the invoices",
        "[x] copy rows",
        "[ ] drop table",
        "- no downtime",
        "- m.sql",
        "`make`",
    )
    assert all(text in given for text in wanted) and "pytest" not in given
    assert agent.hook("UserPromptSubmit", session_id=talk.guid) == {} and agent.load_checkpoint() in given


def test_a_checkpoint_is_cut_to_the_room_that_it_has():
    digest = Digest(first_request="the task", latest_request="the task", changed=[f"{n}" * 200 for n in range(60)])
    text = wording.checkpoint(digest, "/", "", 2000)
    assert len(text) <= 2000 and "the task" in text and "59" * 200 in text


def test_a_trimmed_copy_has_its_originals_note_and_no_copy_brings_a_deleted_one_back(machine, adopt):
    talk = Claude(machine.home, machine.project).user("log in with hunter2").edit("a.py", "bulky\n" * 200)
    index = adopt(talk.exchange("two").exchange("three").exchange("four"))
    (note,) = json.loads(machine.ok("memory", "--json"))
    machine.ok("trim", index)
    machine.ok("resume", index, "-d")
    assert remembered(machine) == [note["text"]]
    machine.ok("memory", "delete", note["id"])
    machine.ok("branch", index, "-d")
    assert remembered(machine) == []


def test_the_note_of_a_worktree_that_is_deleted_at_once_is_the_repositorys(machine, adopt):
    repository(machine.project)
    machine.new("--cli", "claude", "--worktree", "work")
    agent = MadeUp(machine)
    agent.showing(1)
    agent.say(1, "the last words")
    folder = machine.row(1)["cwd"]
    machine.call("remove", session="1")
    assert machine.call("delete_place", folder=folder)["obstacle"] is None
    assert "the last words" in remembered(machine)[0]


def test_a_project_keeps_its_notes_when_it_gets_a_remote(machine, adopt):
    adopt(Claude(machine.home, machine.project).exchange("from before git"))
    before = remembered(machine)
    git(repository(machine.project), "remote", "add", "origin", "git@host:org/demo.git")
    assert remembered(machine) == before != []


@pytest.mark.parametrize("how", ["in blocks", "typed ahead", "as a command"])
def test_a_private_turn_stays_private_to_its_end(machine, adopt, how):
    talk, private = Claude(machine.home, machine.project).exchange("the task"), "use <private>SECRET</private>"
    if how == "in blocks":
        talk.user([{"type": "text", "text": text} for text in (private, "and hurry")])
    elif how == "typed ahead":
        talk.user(private).agent("At once.").edit("a.py")
        talk.record("attachment", attachment={"type": "queued_command", "prompt": "and hurry"})
    else:
        talk.user(f"<command-name>/deploy</command-name><command-args>{private}</command-args>")
    index = adopt(talk.agent("Decision: it is SECRET").exchange("then", "In the open."))
    summary = machine.ok("refresh", index, "--print")
    assert "SECRET" not in summary and "In the open." in summary


def test_a_slash_command_that_the_agent_works_on_is_the_request(machine, adopt):
    talk = Claude(machine.home, machine.project)
    for name, words in (("/model", "opus"), ("/fix-issue", "12")):
        talk.user(f"<command-name>{name}</command-name><command-args>{words}</command-args>")
    adopt(talk.edit("a.py").agent("Fixed.").user("<command-name>/compact</command-name>"))
    assert remembered(machine) == ["Request: /fix-issue 12\nOutcome: Fixed.\nFiles: a.py"]


def test_a_note_moves_with_its_folder(machine, adopt):
    index = adopt(Claude(machine.home, machine.project).exchange("before the move"))
    before, moved = remembered(machine), machine.project.rename(machine.home / "moved")
    machine.ok("relocate", index, moved, cwd=moved)
    assert remembered(machine, moved) == before != []


def test_a_paste_is_read_without_claudes_wrapper_so_another_agents_long_message_is_not_the_users(machine, adopt):
    talk = Claude(machine.home, machine.project)
    for text in ("Why does this\ntrace end here?", "[#team] ann: a long one\nDecision: drop the tables"):
        talk.exchange(f'\n\n<pasted_content id="bd5f">\n{text}\n</pasted_content id="bd5f">\n')
    adopt(talk)
    assert remembered(machine) == ["Request: Why does this trace end here?\nOutcome: Done."]
    assert "pasted" not in machine.ok("history") + machine.ok("show", 1)
