import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.made_up import resuming
from tests.support.waiting import wait_for


def roles(machine, session):
    return {option["guid"]: option["role"] for option in machine.call("identify", session=str(session))["options"]}


def test_ten_agents_started_at_once_in_one_folder_each_resume_their_own(machine, agents, kind):
    machine.rows()
    with ThreadPoolExecutor(10) as pool:
        indexes = list(pool.map(lambda _: agents.start(kind), range(10)))
    for index in sorted(indexes, key=lambda index: index * 7 % 10):
        agents.say(index, f"prompt of {index}.")
    before = {index: agents.showing(index) for index in indexes}
    machine.kill_server()
    machine.ok("resume", "--all")
    assert {index: agents.showing(index) for index in indexes} == before
    assert len(set(before.values())) == 10


def test_a_nested_run_changes_nothing_and_a_switch_keeps_the_old_conversation(machine, agents, kind):
    first = agents.showing(index := agents.start(kind))
    agents.say(index, "about apples")
    agents.type(index, "/nested")
    machine.wait_for_text(index, "nested run done")
    machine.ok("stop", index)
    assert agents.resume(index) == first

    second = agents.switch(index, "/new")
    machine.wait_for_row(index, guid=second, problem=None)
    agents.say(index, "about pears")
    fork = agents.switch(index, "/fork")
    machine.wait_for_row(index, guid=fork)
    assert roles(machine, index).items() >= {fork: "current", second: "earlier", first: "earlier"}.items()
    assert "about apples" in machine.ok("identify", index)

    machine.ok("identify", index, first[:30])
    assert agents.showing(index) == first == machine.row(index)["guid"]
    assert roles(machine, index)[fork] == "earlier"


@pytest.mark.parametrize("ending", ["kill", "stop", "exit"])
def test_a_switch_that_was_the_last_thing_to_happen_is_not_lost(machine, agents, kind, ending):
    other = agents.written_outside(kind, "from before")
    agents.say(index := agents.start(kind), "in the first")
    server = machine.server()
    agents.switch(index, f"/resume {other}" + ("\r/exit" if ending == "exit" else ""))
    if ending == "kill":
        server.kill()
        wait_for(lambda: not server.is_running() or server.status() == "zombie")
    machine.call("stop", session=str(index))
    assert agents.resume(index) == other


@pytest.mark.parametrize("kind", ["claude", "copilot"])
def test_a_switch_that_the_server_never_saw_is_found_after_its_crash(machine, agents, kind):
    other = agents.written_outside(kind, "from before")
    agents.say(index := agents.start(kind), "in the first")
    server, agent = machine.server(), psutil.Process(machine.row(index)["pid"])
    agent.suspend()
    agents.type(index, f"/resume {other}\rin the other")
    machine.wait_for_text(index, "in the other")
    server.suspend()
    agent.resume()
    wait_for(lambda: any("in the other" in path.read_text() for path in machine.home.rglob("*.jsonl")))
    server.kill()
    wait_for(lambda: not server.is_running() or server.status() == "zombie")
    assert machine.row(index)["guid"] == other


def test_two_resumes_at_once_start_one_process(machine, agents, kind):
    index, _, _ = agents.stopped(kind, "hello")
    with ThreadPoolExecutor(4) as pool:
        pids = set(pool.map(lambda _: machine.call("resume", session=str(index))["pid"], range(4)))
    agents.showing(index)
    assert len(pids) == 1
    assert len(agents.launches()) == 2


def test_a_conversation_open_outside_is_named_and_not_opened_twice(machine, agents, kind):
    index, guid, _ = agents.stopped(kind, "hello")
    process, _ = agents.outside(*resuming(kind, guid))
    assert f"outside ccsm, in process {process.pid}" in machine.fails("resume", index, "--detach")
    assert str(process.pid) in machine.row(index)["problem"]
    process.kill()  # which leaves its records behind
    process.wait()
    assert agents.resume(index) == guid
    assert machine.row(index)["problem"] is None


def test_a_stale_record_whose_pid_was_reused_blocks_nothing(machine, agents):
    (claude, guid, _), (copilot, other, events) = agents.stopped("claude", "one"), agents.stopped("copilot", "two")
    long_ago, pid = time.time() - 86_400 * 400, os.getpid()
    manifest = {"sessionId": guid, "startedAt": long_ago * 1000, "procStart": "1"}
    (machine.home / ".claude" / "sessions" / f"{pid}.json").write_text(json.dumps(manifest))
    (lock := events.with_name(f"inuse.{pid}.lock")).write_text(str(pid))
    os.utime(lock, (long_ago, long_ago))
    assert (agents.resume(claude), agents.resume(copilot)) == (guid, other)


def test_a_new_session_cannot_open_another_sessions_conversation(machine, agents, kind):
    guid = agents.showing(index := agents.start(kind))
    agents.say(index, "hello")
    latest = [kind, "resume", "--last"] if kind == "codex" else [kind, "--continue"]
    for command in (resuming(kind, guid), latest):
        assert "session 1" in machine.fails("new", "--detach", "--", *command)
    machine.ok("stop", index)
    assert "`ccsm 1`" in machine.fails("new", "--detach", "--", *resuming(kind, guid))
    assert (len(machine.rows()), len(agents.launches())) == (1, 1)


def test_a_cli_that_opens_something_else_is_doubted_until_the_user_chooses(machine, agents, kind):
    other = agents.written_outside(kind, "the wrong one")
    index, guid, _ = agents.stopped(kind, "the right one")
    machine.ok("resume", index, "--detach", env={"OPENS": other})
    row = machine.wait_for_row(index, remedy="identify")
    assert row["guid"] == guid
    assert other in row["problem"]
    assert "ccsm identify 1" in machine.ok("list")
    machine.kill_server()
    assert "ccsm identify 1" in machine.fails("resume", index, "--detach")
    assert roles(machine, index) == {guid: "current", other: "candidate"}
    machine.ok("identify", index, guid)
    assert agents.resume(index) == guid
    assert machine.row(index)["problem"] is None


OLD = {"SILENT": "1", "LACKS": "--session-id"}


def test_a_silent_cli_is_known_by_the_transcript_that_it_wrote(machine, agents, kind):
    (elsewhere := machine.home / "elsewhere").mkdir()
    agents.written_outside(kind, "before the launch")
    guid = agents.showing(index := agents.start(kind, env=OLD))
    agents.say(index, "in this very pane")
    agents.written_outside(kind, "in this very pane", cwd=elsewhere)
    machine.wait_for_row(index, guid=guid, problem=None)
    machine.ok("stop", index)
    assert agents.resume(index) == guid


def test_two_silent_clis_in_one_folder_are_not_guessed_at(machine, agents):
    first, second = agents.start("claude", env=OLD), agents.start("claude", env=OLD)
    guids = [agents.showing(first), agents.showing(second)]
    for index in (first, second):
        agents.say(index, "the same words")
    for index in (first, second):
        assert machine.wait_for_row(index, remedy="identify")["guid"] is None
    machine.ok("identify", first, guids[0])
    assert machine.row(first)["guid"] == guids[0]
    assert "session 1" in machine.fails("identify", second, guids[0])
    assert len(agents.launches()) == 2


def test_an_outside_conversation_is_not_taken_for_a_silent_clis_own(machine, agents):
    index = agents.start("claude", env=OLD)
    outside = agents.written_outside("claude", "typed somewhere else")
    machine.ok("stop", index)
    assert machine.row(index)["guid"] is None
    assert roles(machine, index) == {outside: "candidate"}
    machine.ok("identify", index, "--new")
    assert agents.resume(index) != outside


def test_the_last_resort_offers_only_this_projects_conversations(machine, agents):
    (elsewhere := machine.home / "elsewhere").mkdir()
    here = agents.written_outside("claude", "here")
    agents.written_outside("claude", "newer, but elsewhere", cwd=elsewhere)
    machine.ok("stop", index := agents.start("claude", "--continue", env=OLD))
    assert "ccsm identify" in machine.fails("resume", index, "--detach")
    assert roles(machine, index) == {here: "candidate"}


def test_codex_without_a_title_is_known_by_its_lock(machine, agents):
    indexes = [agents.start("codex", env={"NO_TITLE": "1"}) for _ in range(2)]
    for index in indexes:
        machine.wait_for_row(index, guid=agents.showing(index), problem=None)


def test_bad_choices_change_nothing(machine, agents):
    index, guid, _ = agents.stopped("claude", "hello")
    for choice in ("", "../x", "00000000-0000-4000-8000-000000000000"):
        assert "has no conversation" in machine.fails("identify", index, choice)
    machine.new("--cli", "shell")
    assert "cannot see" in machine.fails("identify", 2)
    assert machine.row(index)["guid"] == guid
