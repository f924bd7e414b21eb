import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import ccsm_tui
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from tests.support import stand_in
from tests.support.agents import transcripts_holding, wait_until_ready
from tests.support.mcp_client import Caller
from tests.support.mock_model import Reply
from tests.support.repos import commit, git
from tests.support.waiting import wait_for

COUNTING = (
    "import time\nfor n in range(1, 3001): print(f'\\x1b[3{n % 7}m表{n}\\x1b[m', flush=True); time.sleep(.001)\ninput()"
)


def test_a_restart_keeps_the_pids_all_output_the_window_and_a_waiting_command(machine):
    agent = stand_in.start(machine, name="agent")
    machine.ok("send", agent, "RUN it", "--wait")
    before = machine.wait_for_row(agent, status="waiting")
    window, relay = machine.open("new", "--", sys.executable, "-c", COUNTING), Caller(machine, "relay")
    waiting = subprocess.Popen(["ccsm", "wait", "agent", "--for", "done"])
    window.wait_for("表")
    servers, pids = {machine.server().pid}, [row["pid"] for row in machine.rows()]
    for _ in range(3):
        machine.ok("server", "restart")
        servers.add(machine.server().pid)
    assert (len(servers), [row["pid"] for row in machine.rows()], machine.row(agent)) == (4, pids, before)
    window.wait_for("表3000")
    counter = next(row["index"] for row in machine.rows() if row["name"] not in ("agent", "relay"))
    assert machine.screen(counter, scrollback=True).split() == [f"表{n}" for n in range(1, 3001)]
    assert relay.who_am_i()["name"] == "relay"
    window.type("\r")
    window.wait_for("Stopped")
    machine.ok("send", "--raw", agent, "\r")
    assert waiting.wait(30) == 0
    machine.ok("server", "restart")
    assert machine.row(agent)["status"] == "done"
    machine.ok("stop", agent)


def test_the_end_of_a_child_that_was_carried_over_is_not_taken_for_a_success(machine):
    killed, left, stopped = (machine.new("--", "cat") for _ in range(3))
    machine.ok("server", "restart")
    machine.ok("send", "--raw", left["index"], "\x04")
    machine.ok("stop", stopped["index"])
    for row in (left, stopped):
        machine.wait_for_row(row["index"], status="stopped", problem=None, interrupted=False)
    os.kill(killed["pid"], signal.SIGTERM)  # as at a shutdown
    assert "exit status is unknown" in machine.wait_for_row(killed["index"], status="stopped")["problem"]
    machine.ok("server", "stop")
    assert machine.row(killed["index"])["interrupted"]


@pytest.mark.parametrize("when", ["loading", "taking over"])
def test_the_old_server_carries_on_if_the_new_code_cannot_start(machine, when):
    machine.new("--", "cat")
    old = machine.server().pid
    source = {
        "loading": "raise SystemExit('no module named x')",
        "taking over": "from ccsm_tui.server import daemon, features\nfeatures.install = None\ndaemon.main()",
    }
    with pytest.raises(CcsmError, match=r"old one carries on: .*(no module named x|not callable)"):
        Client.if_running().call("restart_server", python=str(machine.program("python-new", source[when])))
    machine.ok("send", "--raw", 1, "still here\r")
    machine.wait_for_text(1, "still here\nstill here")
    assert machine.server().pid == old
    next(machine.home.rglob("daemon.log")).write_text("")


def test_an_upgrade_from_git_happens_under_a_real_agent_in_the_middle_of_its_answer(machine, model, cli, tmp_path):
    """The sandbox reaches no index, so the build tools and the dependencies are this environment's."""
    root, source, venv = Path(ccsm_tui.__file__).parents[1], tmp_path / "source", tmp_path / "venv"
    shutil.copytree(root / "ccsm_tui", source / "ccsm_tui", ignore=shutil.ignore_patterns("__pycache__"))
    git(source, "init", "-q")
    commit(source, {name: (root / name).read_text() for name in ("pyproject.toml", "README.md")})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    borrowed = "\n".join(path for path in sys.path if path.endswith("site-packages"))
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(borrowed)
    os.environ |= {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    subprocess.run([venv / "bin/python", "-m", "pip", "install", "-q", f"git+{source.as_uri()}"], check=True)
    (machine.home / "bin/ccsm").symlink_to(venv / "bin/ccsm")

    model.scenes["LONG"] = Reply("The first half.\n\n" * 3, hold=True, ending="And the second half.")
    window = machine.open("new", "--cli", cli)
    window.wait_for(f"· {cli}")
    wait_until_ready(machine, 1)
    machine.ok("send", 1, "LONG answer", "--wait")
    before = machine.wait_for_row(1, status="working")
    assert "up to date" in machine.ok("upgrade")
    commit(source, {"ccsm_tui/new_module.py": ""})
    new = git(source, "rev-parse", "HEAD")[:7]
    assert f"{new} is available" in machine.ok("upgrade", "--check") and new not in machine.ok("--version")
    machine.ok("upgrade")
    assert new in machine.ok("server", "status")
    assert (machine.row(1)["pid"], machine.row(1)["status"]) == (before["pid"], "working")
    window.wait_for("This window is ccsm")
    model.release.set()
    machine.wait_for_text(1, "And the second half.")
    wait_for(lambda: transcripts_holding(machine, "And the second half."))
    assert machine.ok("wait", 1).strip() in ("done", "idle") and machine.row(1)["guid"] == before["guid"]


def test_a_checkout_is_not_upgraded_by_name(machine):
    assert "ccsm server restart" in machine.fails("upgrade")


def test_a_package_that_names_no_installer_runs(machine, tmp_path):
    """As a Linux distribution builds it."""
    (packages := tmp_path / "packages" / "ccsm_tui-0.1.0.dist-info").mkdir(parents=True)
    packages.with_name("ccsm_tui").symlink_to(Path(ccsm_tui.__file__).parent)
    assert machine.ok("list", "--json", env={"PYTHONPATH": str(packages.parent)}) == "[]\n"
