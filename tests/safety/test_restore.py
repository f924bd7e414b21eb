import os
import signal
import subprocess

import pytest

from tests.support.waiting import wait_for


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 0), (signal.SIGHUP, 1), (9, 0)])
def test_children_that_die_just_before_the_server_are_restored(machine, agents, number, status):
    index, guid, _ = agents.stopped("claude", "hello")
    machine.ok("resume", index, "--detach", env={"STATUS_ON_SIGNAL": str(status)})
    machine.wait_for_row(index, status="idle")
    os.kill(machine.row(index)["pid"], number)
    machine.wait_for_row(index, status="stopped")
    machine.ok("server", "stop")
    assert machine.row(index)["interrupted"]
    assert f"on {guid}" in machine.screen(index)
    machine.ok("resume", "--all")
    assert agents.showing(index) == guid


def test_what_the_user_ended_is_not_restored(machine, agents):
    agents.stopped("claude", "stopped")
    agents.type(agents.start("claude"), "/exit")
    machine.wait_for_row(2, status="stopped")
    machine.kill_server()
    assert machine.ok("resume", "--all", "--json").strip() == "[]"


def test_a_resume_that_fails_shows_why_and_is_not_tried_again(machine, agents):
    agents.say(agents.start("claude"), "hello")
    machine.kill_server()
    assert "No conversation found" in machine.fails("resume", "--all", env={"OPENS": "nothing"})
    assert "No conversation found" in machine.screen(1)
    machine.ok("resume", "--all")
    assert len(agents.launches()) == 2


def test_a_restore_starts_a_few_at_a_time(machine, agents):
    for _ in range(8):
        agents.start("claude")
    machine.kill_server()
    gate = machine.home / "gate"
    restore = subprocess.Popen(["ccsm", "resume", "--all"], env=os.environ | {"SLOW": str(gate)})
    wait_for(lambda: len(agents.launches()) >= 8 + 3)
    assert sum(row["status"] != "stopped" for row in machine.rows()) == 3
    gate.touch()
    assert restore.wait(60) == 0
    assert all(row["pid"] for row in machine.rows())


def test_the_app_offers_to_restore_with_one_key(machine, agents):
    guids = [agents.showing(agents.start(kind)) for kind in ("claude", "codex")]
    agents.say(1, "one"), agents.say(2, "two")
    machine.ok("server", "stop", "--force")
    window = machine.open()
    window.wait_for("2 sessions were running")
    window.wait_for("Sessions in")
    window.command("R")
    wait_for(lambda: all(row["pid"] for row in machine.rows()))
    assert [agents.showing(1), agents.showing(2)] == guids
