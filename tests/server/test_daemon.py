import json
import os
import socket
import sqlite3
import stat
import subprocess
from pathlib import Path

import psutil
import pytest

from ccsm_tui import __version__
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from ccsm_tui.store.paths import Paths
from tests.support.machine import has_ended
from tests.support.waiting import wait_for


def status(machine):
    return json.loads(machine.ok("server", "status", "--json"))


def test_it_starts_on_demand_and_stops_only_with_force_while_sessions_run(machine):
    assert status(machine) == {"running": False, "pid": None, "version": None}
    child = psutil.Process(machine.new("--", "cat")["pid"])
    assert status(machine) == {"running": True, "pid": child.ppid(), "version": __version__}
    assert "--force" in machine.fails("server", "stop")
    machine.ok("server", "stop", "--force")
    assert has_ended(child)
    assert not status(machine)["running"]


def test_commands_that_race_share_one_server(machine):
    command = ["ccsm", "new", "--detach", "--json", "--", "cat"]
    racing = [subprocess.Popen(command, cwd=machine.project, stdout=subprocess.PIPE) for _ in range(4)]
    rows = [json.loads(process.communicate()[0]) for process in racing]
    assert sorted(row["index"] for row in rows) == [1, 2, 3, 4]
    assert len({psutil.Process(row["pid"]).ppid() for row in rows}) == 1


def test_it_exits_once_nothing_runs_and_nobody_is_attached(machine):
    machine.write_settings("server_idle_seconds = 0.2")
    server = psutil.Process(machine.new("--", "sh", "-c", "mkfifo gate; echo ready; cat gate")["pid"]).parent()
    machine.wait_for_text(1, "ready")
    (machine.project / "gate").write_text("")
    wait_for(lambda: has_ended(server))
    assert machine.row(1)["status"] == "stopped"


def test_a_stale_socket_is_replaced_and_a_vanished_one_is_bound_again(machine):
    machine.new("--name", "kept", "--", "cat")
    machine.kill_server()
    assert not status(machine)["running"]
    assert "kept" in machine.ok("list")
    pid = status(machine)["pid"]
    os.unlink(Paths().socket)
    assert "kept" in machine.ok("list")
    assert status(machine)["pid"] == pid


def test_a_home_too_long_for_a_socket_path_works_and_is_private(machine):
    home = machine.home / ("long-" * 30) / "ccsm"
    os.environ["CCSM_HOME"] = str(home)
    machine.new("--", "sh", "-c", "echo mask $(umask); cat")
    umask = os.umask(0)
    os.umask(umask)
    machine.open(1).wait_for(f"mask {umask:04o}")
    assert (home / "state.db").exists()
    assert [path for path in (home, *home.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_home_that_cannot_be_used_gets_one_line(machine):
    (machine.home / "file").touch()
    assert "cannot create the folder" in machine.fails("list", env={"CCSM_HOME": str(machine.home / "file")})
    Paths().create()
    with sqlite3.connect(Paths().registry) as database:
        database.execute("PRAGMA user_version = 999")
    assert "newer ccsm" in machine.fails("list")


def test_a_client_of_another_protocol_is_told_what_to_do_and_can_stop_the_server(machine):
    machine.rows()
    client = Client.if_running()
    with pytest.raises(CcsmError, match="ccsm server restart"):
        client.call("hello", protocol=0, version="0.0.1")
    with pytest.raises(CcsmError, match="hello"):
        client.call("list")
    client.call("stop_server")
    client.wait_until_closed()
    assert not status(machine)["running"]


@pytest.mark.parametrize(
    "garbage", [b"\xff\x00\n", b"[]\n", b'{"op": "nothing", "id": 1}\n', b"[" * 100_000 + b"\n"], ids=len
)
def test_garbage_gets_an_error_and_harms_nobody(machine, garbage, monkeypatch):
    pid = machine.new("--", "cat")["pid"]
    monkeypatch.chdir(Paths().data)
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(Path(Paths().socket).name)
        client.sendall(garbage)
        assert "error" in json.loads(client.makefile().readline())
    assert machine.row(1)["pid"] == pid


def test_a_child_gets_its_own_clients_environment_and_only_env_values_are_stored(machine):
    machine.ok("list", env={"FROM_FIRST_CLIENT": "wrong"})
    script = "echo [$FROM_FIRST_CLIENT] [$SECRET] [$GIVEN] [$TMUX] $(printf %s $ODD | od -An -tx1); cat"
    client = {"SECRET": "hunter-two", "TMUX": "/outer", "ODD": os.fsdecode(b"\xff")}
    machine.new("--env", "GIVEN=a=b", "--", "sh", "-c", script, env=client)
    machine.wait_for_text(1, "[] [hunter-two] [a=b] [] ff")
    machine.ok("stop", 1)
    machine.ok("resume", 1, "--detach", env={"SECRET": "other"})
    machine.wait_for_text(1, "[] [other] [a=b] []")
    machine.ok("server", "stop", "--force")
    assert [
        path for path in Path(Paths().data).rglob("*") if path.is_file() and b"hunter-two" in path.read_bytes()
    ] == []


def test_a_child_that_ignores_the_hang_up_is_still_stopped(machine):
    machine.new("--", "sh", "-c", "trap '' HUP; echo ready; exec cat")
    machine.wait_for_text(1, "ready")
    machine.ok("stop", 1)
    assert machine.row(1)["status"] == "stopped"
