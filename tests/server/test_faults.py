import os
import resource
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from ccsm_tui.protocol import LONGEST_MESSAGE
from ccsm_tui.store.paths import Paths
from tests.support import stand_in
from tests.support.chaos import kill_at_random
from tests.support.mcp_client import Caller
from tests.support.repos import repository
from tests.support.waiting import wait_for


def echoes(machine, session, word):
    machine.ok("send", "--raw", session, f"{word}\r")
    machine.wait_for_text(session, f"{word}\n{word}")


def test_kills_at_random_moments_lose_nothing_acknowledged(machine):
    assert kill_at_random(machine, kills=24, seed=1) > 5


def _overwrite_a_page(path):
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)


DAMAGE = {
    "garbage": lambda path: path.write_bytes(b"not a database" * 1000),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:10_000]),
    "page": _overwrite_a_page,
    "record": lambda path: path.write_bytes(path.read_bytes().replace(b'"name":"kept"', b'"name"!"kept"')),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_database_falls_back_on_its_backup_and_the_user_is_told(machine, how):
    machine.new("--name", "kept", "--", "cat")
    machine.ok("server", "stop", "--force")
    DAMAGE[how](Path(Paths().registry))
    listed = machine.run("list")
    assert "kept" in listed.stdout and "backup of" in listed.stderr
    assert len(list(Path(Paths().data).glob("state.db.damaged-*[0-9]"))) == 1
    assert machine.run("list").stderr == ""


def test_the_backup_is_made_while_the_server_runs(machine):
    machine.new("--name", "kept", "--", "cat")
    backup = Path(Paths().registry + ".backup")
    wait_for(lambda: backup.exists() and b'"kept"' in backup.read_bytes())


@pytest.mark.parametrize(("fault", "cause"), [("full", "full|No space"), ("read-only", "Read-only|readonly|unable")])
def test_a_disk_that_cannot_be_written_is_named_and_running_sessions_go_on(machine, fault, cause):
    data = Path(Paths().data)
    with machine.small_disk(data, "2m"):
        machine.new("--name", "kept", "--", "cat")
        if fault == "full":
            subprocess.run(f"cat /dev/zero > {data}/filler", shell=True, stderr=subprocess.DEVNULL)
            echoes(machine, 1, "alive")
        else:
            machine.ok("server", "stop", "--force")
            wait_for(lambda: not subprocess.run(["mount", "-o", "remount,ro", data], capture_output=True).returncode)
        assert any(word in machine.fails("new", "-d", "--name", "lost", "--", "cat") for word in cause.split("|"))
        subprocess.run(["mount", "-o", "remount,rw,size=8m", data], check=True)
        machine.new("--name", "after", "--", "cat")
        machine.ok("server", "stop", "--force")
        assert [row["name"] for row in machine.rows()] == ["kept", "after"]
        machine.ok("server", "stop")


def test_running_out_of_descriptors_refuses_the_new_session_and_harms_no_other(machine):
    machine.new("--", "cat")
    server = machine.server()
    usual = server.rlimit(resource.RLIMIT_NOFILE)
    server.rlimit(resource.RLIMIT_NOFILE, (server.num_fds() + 12, usual[1]))
    refusal = next(result for result in (machine.run("new", "-d", "--", "cat") for _ in range(20)) if result.returncode)
    assert "Too many open files" in refusal.stderr and len(refusal.stderr.splitlines()) == 1
    echoes(machine, 1, "alive")
    assert all(row["pid"] for row in machine.rows())
    server.rlimit(resource.RLIMIT_NOFILE, usual)
    machine.new("--", "cat")


def test_running_out_of_watches_is_said_and_all_else_works(machine):
    repository(machine.project)
    (machine.project / "new").write_text("one line\n")
    limited = "echo 0 > /proc/sys/user/max_inotify_watches && exec ccsm new -d --name one -- cat"
    if subprocess.run(
        ["unshare", "--user", "--map-root-user", "sh", "-c", limited], cwd=machine.project, capture_output=True
    ).returncode:
        pytest.skip("needs user namespaces")
    window = machine.open(1)
    window.wait_for("+1")
    window.wait_for("watch")
    window.type("typed\r")
    machine.wait_for_text(1, "typed\ntyped")


def test_a_frame_that_never_ends_is_cut_off(machine, monkeypatch):
    machine.new("--", "cat")
    monkeypatch.chdir(Paths().data)
    with socket.socket(socket.AF_UNIX) as client, pytest.raises(ConnectionError):
        client.connect("daemon.sock")
        for _ in range(LONGEST_MESSAGE // (1 << 20) + 16):
            client.sendall(b"x" * (1 << 20))
    echoes(machine, 1, "alive")


@pytest.mark.parametrize("keys", ["", "|", "n", "i", "w", "c", "D", "S", "?", "m", "["])
def test_every_screen_survives_one_cell(machine, keys):
    (repository(machine.project) / "new").write_text("one line\n")
    window = machine.open(
        "new",
        "--name",
        "tiny",
        "--",
        "sh",
        "-c",
        "trap 'stty size | tr \\  x' WINCH; echo begun; while :; do sleep .05; done",
    )
    window.wait_for("begun")
    before = window.text()
    window.command(keys or "z")
    wait_for(lambda: window.text() != before)
    window.resize(1, 1)
    wait_for(lambda: keys == "|" or "1x2" in "".join(machine.screen(1, True).split("\n")))
    window.resize(120, 30)
    window.type("\x1b")
    window.wait_for("1 tiny")
    assert window.process.poll() is None


def test_nobody_else_can_reach_the_files_and_no_secret_is_in_a_log_or_an_argument(machine):
    os.umask(0)
    stand_in.install(machine)
    (machine.project / "own.json").write_text('{"env": {"TOKEN": "hunter2"}}')
    os.environ["API_KEY"] = "hunter2"
    machine.new("--cli", "claude", "--env", "OTHER=hunter2", "--", "--settings", "own.json")
    machine.ok("send", 1, "the password is hunter2", "--wait")
    Caller(machine).who_am_i()
    for words in (["snapshot", 1, "s"], ["history"], ["server", "restart"], ["memory"], ["fails"]):
        machine.run(*words)
    os.umask(0o22)
    made = [path for folder in (Paths().data, Paths().cache) for path in (Path(folder), *Path(folder).rglob("*"))]
    assert [path for path in made if stat.S_IMODE(path.lstat().st_mode) & 0o077] == []
    arguments = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    ours = [line for line in arguments.splitlines() if str(machine.home) in line or "ccsm_tui" in line]
    assert ours and "hunter2" not in "".join(ours) + Path(Paths().log).read_text()
