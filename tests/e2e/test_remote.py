import json
import os
import subprocess

import pytest

from tests.support.sshd import Box
from tests.support.waiting import wait_for


@pytest.fixture
def box(machine):
    box = Box(machine)
    yield box
    for window in machine.windows:
        window.close()
    box.stop()


def test_a_command_runs_there_with_that_machines_environment(machine, box):
    words = ["--name", "it's $(here) \\", "--cwd", "work", "--", "sh", "-c", 'echo "$PLACE-$SECRET-$PWD"; cat']
    row = json.loads(machine.ok("--host", "box", "new", "--json", *words, env={"SECRET": "local"}))
    assert (row["name"], machine.rows()) == ("it's $(here) \\", [])
    wait_for(lambda: f"box--{box.home}/work" in machine.ok("--host=box", "read", 1).replace("\n", ""))
    assert "no session has index 9" in machine.fails("--host", "box", "stop", 9)
    assert "not a host" in machine.fails("--host", "-oProxyCommand=x", "list")
    box.stop()
    assert "refused" in machine.fails("--host", "box", "list")


def test_a_host_that_is_set_up_to_log_in_to_a_command_of_its_own_is_reached(machine, box):
    box.config.write_text(f"RemoteCommand tmux attach\nRequestTTY force\n{box.config.read_text()}")
    assert machine.ok("--host", "box", "list", "--json") == "[]\n"
    machine.open("--host", "box").wait_for("Start an agent")


@pytest.mark.parametrize("words", [[], ["wait", "1"]])
def test_someone_may_take_their_time_to_log_in_and_a_silent_link_is_still_noticed(machine, box, words):
    ssh, told = machine.home / "bin/ssh", machine.home / "told"
    ssh.write_text(f"{ssh.read_text().replace(' -F ', ' -G -F ')} > {told}")
    machine.open("--host", "box", *words).wait_for_exit()
    assert {"connecttimeout none", "serveraliveinterval 5"} <= set(told.read_text().splitlines())


def test_the_app_on_another_machine_outlives_a_dropped_link_and_so_does_the_ssh_agent(machine, box):
    agent = subprocess.Popen(["ssh-agent", "-D"], stdout=subprocess.PIPE, text=True)
    machine.strangers.append(agent)
    os.environ["SSH_AUTH_SOCK"] = agent.stdout.readline().partition("=")[2].partition(";")[0]
    subprocess.run(["ssh-add", "-q", box.home / "user"], check=True)
    window = machine.open("--host", "box")
    window.wait_for("Start an agent")
    window.type("n\t\t\t~/wo\t\r")
    window.type("echo $PLACE-${PWD##*/}; ssh-add -l | wc -l\r")
    window.wait_for("box-work")
    box.stop()
    window.wait_for("Connection refused")
    box.start()
    window.wait_until_gone("Connection refused")
    window.type('echo "keys: $(ssh-add -l | grep -c ED25519)."\r')
    window.wait_for("keys: 1.")


def test_hosts_are_groups_in_one_sidebar_and_a_stuck_one_delays_nothing(machine, box):
    machine.write_settings('hosts = ["box", "stuck"]')
    machine.ok("--host", "box", "new", "-d", "--name", "there", "--", "sh")
    machine.new("--name", "here", "--", "cat")
    window = machine.open("here")
    assert window.wait_for("@box")[1] < window.wait_for("there")[1] < window.wait_for("@stuck")[1]
    window.wait_for("connecting…")
    machine.ok("--host", "box", "send", "there", r"printf '\033]7501;state=blocked:msg=b2s/\007'; read x")
    window.wait_for("box: 1 there needs you: ok?")
    window.command("a")
    window.type("\recho typed on $PLACE\r")
    window.wait_for("typed on box")
    window.command("w")
    window.wait_for("typed on box")
    window.type("\x1b")
    machine.write_settings("")
    window.wait_until_gone("there")


def test_a_session_that_cannot_be_reached_never_shows_anothers_screen(machine, box):
    machine.write_settings('hosts = ["box"]')
    machine.ok("--host", "box", "new", "-d", "--name", "there", "--", "sh")
    machine.new("--name", "here", "--", "sh", "-c", "echo local words; cat")
    window = machine.open("here")
    window.wait_for("there")
    box.stop()
    window.wait_for("offline")
    window.command("j")
    window.wait_for("Offline")
    assert "local words" not in window.text()
