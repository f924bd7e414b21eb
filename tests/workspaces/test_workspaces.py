import base64
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from tests.support.machine import has_ended
from tests.support.repos import commit, git, repository
from tests.support.waiting import wait_for


@pytest.fixture
def api(machine):
    return repository(machine.home / "remotes" / "api")


def start(machine, *repos):
    row = machine.new("--cli", "shell", "--workspace", *(word for repo in repos for word in ("--repo", repo)))
    return row["index"], Path(row["cwd"])


def left(machine, *repos):
    """A workspace that no session refers to any more."""
    index, path = start(machine, *repos)
    machine.ok("rm", index, "--yes")
    return path


def hanging_ssh(machine):
    machine.program(
        "ssh", "import os, time\nopen(os.environ['HOME'] + '/ssh.pid', 'w').write(str(os.getpid()))\ntime.sleep(600)"
    )
    pid = machine.home / "ssh.pid"
    return lambda: psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))


def test_saved_and_given_repos_are_cloned_side_by_side(machine, api):
    web = repository(machine.home / "remotes" / "web.git")
    machine.write_settings(f'work_folder = "~/w"\n[[repos]]\nName = "Backend"\nurl = "file://{api}"\nselected = true')
    _, path = start(machine, "backend", "../../remotes/web.git", web)
    assert (path, sorted(clone.name for clone in path.glob("[!.]*"))) == (machine.home / "w/ws-1", ["Backend", "web"])
    assert [clone.name for clone in start(machine)[1].glob("[!.]*")] == ["Backend"]


def test_a_free_workspace_is_fetched_and_reused(machine, api):
    git(api, "checkout", "-q", "--detach")
    commit(api, {"release": "on no branch"})
    git(api, "tag", "v1")
    git(api, "checkout", "-q", "main")
    path = left(machine, api)
    git(path / "api", "checkout", "-qb", "pushed")
    (path / "api" / ".env").write_text("kept")
    commit(api, {"new.py": ""})
    assert start(machine, api)[1] == path
    assert git(path / "api", "status", "-sb") == "## main...origin/main"
    assert {"new.py", ".env"} <= set(os.listdir(path / "api"))


WORK = {
    "uncommitted changes": "echo x >> app.py",
    "such as notes": "touch notes",
    "stashed": "echo x >> app.py; git stash -q",
    "unpushed commits": "git checkout -qb side; git commit -qm x --allow-empty; git checkout -q main",
    "has unpushed": "git commit -qm x --allow-empty; git tag mine; git reset -q --hard HEAD^",
    "told not to check": "git update-index --assume-unchanged app.py; echo x >> app.py",
    "in no repository": "touch ../plan.md",
    "worktrees of its own": "git worktree add -q --detach ~/elsewhere",
    "unfinished rebase": "echo x >> app.py; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi --autostash",
    "unpushed commits in inner": "git init -q inner; git -C inner commit -qm x --allow-empty; git add inner; "
    "git commit -qm x; git push -q origin HEAD:other",
    "cannot read": "echo damaged > .git/index",
}


@pytest.mark.parametrize("why", WORK)
def test_a_workspace_with_unsaved_work_is_neither_reused_nor_deleted(machine, api, why):
    index, path = start(machine, api)
    git(api, "config", "--global", "user.name", "dev")
    git(api, "config", "--global", "user.email", "dev@example.invalid")
    subprocess.run(WORK[why], shell=True, cwd=path / "api", check=True)
    assert why in machine.run("rm", index, "--yes", "--with-place").stderr
    assert start(machine, api)[1].name == "ws-2"
    assert (path / "api" / "app.py").exists()


def test_a_workspace_that_is_referred_to_or_is_not_ccsms_is_not_handed_out(machine, api):
    (machine.home / "ccsm-workspaces" / "ws-1").mkdir(parents=True)
    stopped, archived = start(machine, api), start(machine, api)
    machine.ok("stop", stopped[0])
    machine.ok("archive", archived[0])
    visited, replaced = left(machine, api), left(machine, repository(machine.home / "other"))
    (replaced / ".ccsm-place").unlink()
    with subprocess.Popen(["cat"], cwd=visited / "api", stdin=subprocess.PIPE):
        assert [path.name for path in (stopped[1], visited, start(machine, api)[1])] == ["ws-2", "ws-4", "ws-6"]
    assert "not a workspace" in machine.fails("workspace", "delete", replaced)
    assert "session 1" in machine.fails("workspace", "delete", stopped[1])


def test_simultaneous_launches_get_different_workspaces(machine, api):
    left(machine, api)
    with ThreadPoolExecutor(6) as pool:
        paths = {path for _, path in pool.map(lambda _: start(machine, api), range(6))}
    assert len(paths) == 6


def test_only_a_yes_to_that_question_deletes_a_place_and_ignored_files_count(machine, api):
    path = left(machine, api)
    (path / "api" / ".env").write_text("a key")
    assert "ignored files, such as .env" in machine.fails("workspace", "delete", path)
    (path / "api" / ".env").unlink()
    window = machine.open("rm", start(machine, api)[0], "--yes")
    window.wait_for("Delete the workspace")
    window.type("y\r")
    assert window.wait_for_exit() == 0
    assert os.listdir(path.parent) == []
    machine.ok("rm", machine.new("--cli", "shell", cwd=api)["index"], "--yes", "--with-place")
    assert api.exists()


@pytest.mark.parametrize(
    ("repos", "cause"),
    [
        (["/no/such/repo"], "does not exist"),
        (["--upload-pack=touch pwned"], "not a URL"),
        (["unsaved"], "no saved repo"),
        (["file:///a/api", "file:///b/API.git"], "both be cloned as"),
        (["file:///a/-x"], "cannot be a folder's name"),
        (["file:///a/.."], "cannot be a folder's name"),
    ],
)
def test_a_bad_repo_is_refused_and_leaves_nothing(machine, repos, cause):
    assert cause in machine.fails("new", "-d", "--cli", "shell", "--workspace", *(f"--repo={repo}" for repo in repos))
    assert not machine.rows()
    assert not list(machine.home.glob("ccsm-workspaces/*"))


def test_a_missing_cli_or_a_taken_name_is_found_before_the_clone(machine, api):
    assert "not installed" in machine.fails("new", "-d", "--cli", "codex", "--workspace", "--repo", api)
    assert "index" in machine.fails("new", "-d", "--cli", "shell", "--name", "7", "--workspace", "--repo", api)
    assert not (machine.home / "ccsm-workspaces").exists()


def test_a_repo_that_wants_a_password_fails_at_once_without_showing_one(machine):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    asker = machine.program("ask", "import time; time.sleep(600)")
    with ThreadingHTTPServer(("127.0.0.1", 0), Locked) as remote:
        threading.Thread(target=remote.serve_forever, daemon=True).start()
        for user, cause in (("", "could not read Username"), ("me:hunter2@", "Authentication failed")):
            url = f"http://{user}127.0.0.1:{remote.server_port}/api"
            said = machine.fails("new", "-d", "--cli", "shell", "--repo", url, env={"GIT_ASKPASS": str(asker)})
            assert cause in said and "hunter2" not in said
        remote.shutdown()


def test_a_full_disk_leaves_no_half_clone(machine, api):
    commit(api, {"big": base64.b64encode(os.urandom(2 << 20)).decode()})
    disk = machine.home / "ccsm-workspaces"
    with machine.small_disk(disk, "1m"):
        assert "No space left" in machine.fails("new", "-d", "--cli", "shell", "--repo", f"file://{api}")
        assert os.listdir(disk) == []


def test_ctrl_c_cancels_and_the_finished_clone_is_reused(machine, api):
    ssh = hanging_ssh(machine)
    window = machine.open("new", "-d", "--cli", "shell", "--repo", f"file://{api}", "--repo", "ssh://box/slow")
    window.wait_for("ready")
    stuck = ssh()
    window.process.send_signal(signal.SIGINT)
    path = machine.home / "ccsm-workspaces" / "ws-1"
    wait_for(lambda: has_ended(stuck) and "free" in machine.ok("workspace", "list"))
    assert (sorted(os.listdir(path)), machine.rows()) == ([".ccsm-place", "api"], [])
    assert start(machine, api)[1] == path


def test_a_clone_cut_short_by_a_crash_is_never_taken_for_whole(machine, api):
    path = left(machine)
    repository(path / ".ccsm-partial-api", {"half": ""})
    assert start(machine, api)[1] == path
    assert not list(path.glob("*/half"))


def test_the_app_shows_bars_and_can_cancel_retry_and_delete(machine, api):
    ssh, later = hanging_ssh(machine), machine.home / "later"
    machine.write_settings(f'[[repos]]\nurl = "{api}"\n[[repos]]\nurl = "ssh://box/slow"\nselected = true')
    window = machine.open()
    window.wait_for("Start an agent")
    window.type("n\t\t\x1b[C\t \r")
    window.wait_for("ready")
    stuck = ssh()
    window.type("\x1b")
    window.wait_until_gone("ready")
    wait_for(lambda: has_ended(stuck))
    window.type(f"\x1b[C \tfile://{later}\r")
    window.wait_for("r retry")
    repository(later)
    window.type("r")
    window.wait_for("ccsm-workspaces/ws-1")
    assert sorted(os.listdir(machine.row(1)["cwd"])) == [".ccsm-place", "api", "later"]
    window.command("Xy")
    window.wait_for("Delete the workspace")
    window.type("y")
    wait_for(lambda: not os.listdir(machine.home / "ccsm-workspaces"))


def test_the_settings_screen_edits_the_work_folder_and_the_repos(machine, api):
    window = machine.open()
    window.wait_for("Start an agent")
    window.type(f"Swork folder\r~/w\rsaved repos\radd\r{api}\r")
    window.wait_for("api  ")
    window.type("api\rticked\r")
    window.wait_for("  on")
    _, path = start(machine)
    assert (path / "api").is_dir() and path.parent == machine.home / "w"


def test_a_reused_clone_follows_branches_that_were_renamed_or_deleted(machine, api):
    path = left(machine, api)
    git(path / "api", "checkout", "-qb", "fix")
    commit(path / "api", {"squashed": ""})
    git(path / "api", "push", "-q", "origin", "fix")
    git(api, "branch", "-D", "fix")
    git(api, "branch", "fix/again")
    git(api, "branch", "-m", "trunk")
    assert left(machine, api) == path
    assert git(path / "api", "status", "-sb") == "## trunk...origin/trunk"
    machine.ok("workspace", "delete", path)


def test_a_workspace_that_a_sessions_option_names_is_not_handed_out(machine, api):
    path = left(machine, api)
    machine.new("--", "true", f"--add-dir={path}/api")
    assert start(machine, api)[1] != path


def test_a_workspace_that_cannot_be_brought_up_to_date_stands_in_the_way_only_once(machine, api):
    path = left(machine, api)
    (path / "api" / ".env").write_text("mine")
    commit(api, {".gitignore": "", ".env": "theirs"})
    said = machine.fails("new", "-d", "--cli", "shell", "--repo", api)
    assert start(machine, api)[1] != path and (path / "api" / ".env").read_text() == "mine"
    assert ".env" in said and "another workspace" in said
