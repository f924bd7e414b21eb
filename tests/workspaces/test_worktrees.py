import os
import subprocess
from pathlib import Path

import psutil
import pytest

from ccsm_tui.workspaces.git import Checkout
from tests.support import sandbox
from tests.support.agents import converse, transcripts_holding
from tests.support.repos import commit, git, repository
from tests.support.waiting import wait_for


@pytest.fixture
def repo(machine):
    return repository(machine.project, {"src/main.py": ""})


def start(machine, branch, **options):
    return Path(machine.new("--cli", "shell", "--worktree", branch, **options)["cwd"])


def test_a_new_an_existing_and_a_remote_branch(machine, repo):
    git(repo, "branch", "old")
    git(other := repository(machine.home / "other", {"theirs": ""}), "branch", "review")
    git(repo, "remote", "add", "-f", "origin", other)
    fresh, old, review = start(machine, "feat/login", cwd=repo / "src"), start(machine, "old"), start(machine, "review")
    assert fresh == machine.home / "ccsm-workspaces/worktrees/demo/feat-login/src"
    assert [git(path, "status", "-sb") for path in (fresh, old, review)] == [
        "## feat/login",
        "## old",
        "## review...origin/review",
    ]


def test_a_remotes_branch_by_its_full_name_and_no_branch_that_hides_another_name(machine, repo):
    git(other := repository(machine.home / "other", {"theirs": ""}), "branch", "review")
    git(repo, "remote", "add", "-f", "origin", other)
    git(repo, "tag", "v1")
    assert git(start(machine, "origin/review"), "status", "-sb") == "## review...origin/review"
    causes = {"origin/main": "does not follow", "origin/new": "git fetch", "v1": "a tag", "refs/heads/x": "full ref"}
    for branch, cause in causes.items():
        assert cause in machine.fails("new", "-d", "--cli", "shell", "--worktree", branch)
    assert git(repo, "branch", "--format=%(refname:short)").split() == ["main", "review"]


def test_a_subfolder_stands_for_its_repository(machine, repo):
    assert Path(machine.new("--cli", "shell", "--repo", ".", cwd=repo / "src")["cwd"], "demo/app.py").exists()


def test_ignored_files_are_copied_before_the_set_up_runs(machine, repo):
    for name in (".env", "src/.env"):
        (repo / name).write_text("KEY=1")
    machine.write_settings(
        'worktree_copy = ["**/.env", "missing"]\nworktree_setup = "mkdir build; cp .env build/$CCSM_BRANCH"'
    )
    path = start(machine, "work")
    assert (path / "src/.env").read_text() == (path / "build/work").read_text() == "KEY=1"
    assert "ignored files, such as build/work" in machine.run("rm", 1, "--yes", "--with-place").stderr
    (path / "build/work").unlink()
    machine.ok("workspace", "delete", path)
    assert not path.exists() and "work" in git(repo, "branch")


def test_a_failed_set_up_is_explained_and_taken_back(machine, repo):
    machine.write_settings('worktree_setup = "touch half; echo no such package >&2; exit 3"')
    assert "set-up command failed: no such package" in machine.fails(
        "new", "-d", "--cli", "shell", "--worktree", "work"
    )
    assert (git(repo, "branch"), git(repo, "worktree", "list").count("\n"), machine.rows()) == ("* main", 0, [])


@pytest.mark.parametrize("branch", ["main", "-b", "../up", "a..b", "", "@{-1}", "a b"])
def test_a_bad_branch_is_refused(machine, repo, branch):
    said = machine.fails("new", "-d", "--cli", "shell", f"--worktree={branch}")
    assert ("is already" if branch == "main" else "not a valid branch name") in said
    assert git(repo, "branch") == "* main" and not list(machine.home.glob("ccsm-workspaces/*/*/*"))


def test_a_folder_that_is_no_repository_is_refused(machine):
    assert "not a git repository" in machine.fails("new", "-d", "--cli", "shell", "--worktree", "work")


def test_removing_a_session_never_deletes_a_dirty_worktree_or_unpushed_commits(machine, repo):
    path = start(machine, "work")
    machine.new("--cli", "shell", cwd=path / "src")
    assert "session 2" in machine.run("rm", 1, "--yes", "--with-place").stderr
    (path / "app.py").write_text("changed")
    assert "uncommitted changes" in machine.run("rm", 2, "--yes", "--with-place").stderr
    commit(path, {})
    assert "unpushed commits" in machine.fails("workspace", "delete", path)
    git(repo, "merge", "-q", "work")
    machine.ok("workspace", "delete", path)
    assert git(repo, "worktree", "list").count("\n") == 0


@pytest.mark.parametrize("place", [["--workspace", "--repo", "."], ["--worktree", "work"]], ids=["clone", "worktree"])
def test_a_real_agent_starts_and_resumes_there(machine, model, cli, repo, place):
    expected = machine.home / "ccsm-workspaces" / ("ws-1" if "--workspace" in place else "worktrees/demo/work")
    os.environ |= sandbox.configure_agents(machine.home, model.url, [repo, expected])
    machine.new("--cli", cli, *place)
    converse(machine, 1, "before the stop")
    machine.ok("server", "stop", "--force")
    machine.ok("resume", 1, "--detach", cwd=machine.home)
    converse(machine, 1, "after the stop")
    assert wait_for(lambda: transcripts_holding(machine, "after the stop")) == transcripts_holding(
        machine, "before the stop"
    )
    assert os.readlink(f"/proc/{machine.row(1)['pid']}/cwd") == machine.row(1)["cwd"] == str(expected)


def test_one_with_a_submodule_is_deleted_unless_that_has_unsaved_work(machine, repo):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    git(repo, "submodule", "add", "-q", repository(machine.home / "lib"), "lib")
    commit(repo, {})
    machine.write_settings('worktree_setup = "git submodule update --init"')
    path = start(machine, "work")
    git(path / "lib", "checkout", "-qb", "mine")
    commit(path / "lib", {"new": ""})
    git(path / "lib", "checkout", "-q", "-")
    assert "unpushed commits in lib" in machine.run("rm", 1, "--yes", "--with-place").stderr
    git(path, "submodule", "deinit", "-q", "lib")
    assert "unpushed commits in the submodule lib" in machine.fails("workspace", "delete", path)
    git(path, "submodule", "update", "-q", "--init")
    git(path / "lib", "branch", "-D", "mine")
    git(repo, "worktree", "lock", path)
    assert "locked" in machine.ok("workspace", "list")
    git(repo, "worktree", "unlock", path)
    machine.ok("workspace", "delete", path)
    assert not path.exists()


def test_one_that_was_moved_or_deleted_by_hand_is_left_alone(machine, repo):
    path = start(machine, "a/b")
    machine.ok("rm", 1, "--yes")
    moved = path.rename(machine.home / "moved")
    (moved / "staged").write_text("only in the index")
    git(moved, "add", "staged")
    assert machine.ok("workspace", "list", "--json") == "[]\n"
    assert "git worktree prune" in machine.fails("new", "-d", "--cli", "shell", "--worktree", "a/b")
    assert start(machine, "a-b") != path
    assert git(moved, "status", "-s") == "A  staged"


def test_ccsms_own_git_is_not_taken_for_someone_at_work(machine, repo):
    path = start(machine, "work")
    machine.ok("rm", 1, "--yes")
    with subprocess.Popen(Checkout(path).command("cat-file", "--batch"), stdin=subprocess.PIPE) as reader:
        wait_for(lambda: psutil.Process(reader.pid).cwd() == str(path))
        machine.ok("workspace", "delete", path)


@pytest.mark.parametrize("place", [["--repo", "."], ["--worktree", "work"]], ids=["clone", "worktree"])
def test_a_place_has_the_users_umask_and_not_the_servers(machine, repo, place):
    (repo / "build").mkdir()
    (repo / "build/.env").write_text("KEY=1")
    machine.write_settings('worktree_copy = ["**/.env"]\nworktree_setup = "touch made"')
    subprocess.run(["ccsm", "new", "-d", "--cli", "shell", *place], cwd=repo, umask=0o022, check=True)
    made = [*machine.home.glob("ccsm-workspaces"), *machine.home.glob("ccsm-workspaces/**/[!.]*")]
    made = [path for path in (*made, *repo.glob(".git/refs/heads/*")) if path.name != "ccsm-fetched-tags"]
    assert [path for path in made if not path.stat().st_mode & 0o004] == []
