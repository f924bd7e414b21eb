import json
import os
import shutil

from pygments.lexers import find_lexer_class_for_filename

from ccsm_tui.ui.diff.listing import _lexer
from ccsm_tui.workspaces import changes
from tests.support.repos import commit, git, repository
from tests.support.waiting import wait_for


def changed(machine, session=1):
    files = json.loads(machine.ok("diff", session, "--json"))["files"]
    return {file["path"]: (file["added"], file["removed"], file["note"]) for file in files}


def test_a_diff_has_commits_edits_and_untracked_files_and_changes_nothing(machine):
    repo = repository(machine.project, {"old name": "same\n" * 9, "gone": "x\n", "link": "a file\n"})
    machine.new("--cli", "shell")
    commit(repo, {"committed.py": "a\nb\n"})
    for name, content in {"app.py": b"one = 1\n", 'ü "q"\n.txt': b"new", "image": b"\0", ".env": b"ignored"}.items():
        (repo / name).write_bytes(content)
    (repo / "old name").rename(repo / "new name")
    (repo / "gone").unlink()
    (repo / "link").unlink()
    (repo / "link").symlink_to("app.py")
    before = {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}
    assert changed(machine) == {
        "app.py": (0, 1, ""),
        "committed.py": (2, 0, "new"),
        "gone": (0, 1, "deleted"),
        "image": (0, 0, "new, binary"),
        "link": (1, 1, "deleted"),
        "new name": (0, 0, "renamed"),
        'ü "q"\n.txt': (1, 0, "new"),
    }
    assert before == {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}


def test_a_workspace_has_all_its_clones_and_what_was_pulled_is_not_the_sessions(machine):
    api, web = (repository(machine.home / name) for name in ("api", "web"))
    path = machine.home / machine.new("--cli", "shell", "--repo", api, "--repo", web)["cwd"]
    machine.new("--cli", "shell", cwd=path / "api")
    commit(api, {"theirs": "x\n"})
    git(path / "api", "pull", "-q")
    commit(path / "api", {"mine": "x\n"})
    (path / "web" / "page").write_text("x\n")
    assert (list(changed(machine, 1)), list(changed(machine, 2))) == (["api/mine", "web/page"], ["mine"])


def test_a_folder_without_commits_or_without_git(machine):
    machine.new("--cli", "shell")
    assert "not in a git repository" in machine.fails("diff", 1)
    git(machine.project, "init", "-q")
    (machine.project / "first").write_text("x\n")
    assert changed(machine) == {"first": (1, 0, "new")}


def test_the_sidebar_follows_the_files_and_ignored_ones_run_no_git(machine):
    repo, calls = repository(machine.project), machine.home / "git-calls"
    (repo / "build").mkdir()
    (machine.home / "bin/git").write_text(f'#!/bin/sh\necho "$*" >> {calls}\nexec {shutil.which("git")} "$@"')
    (machine.home / "bin/git").chmod(0o755)
    (repo / "app.py").write_text("one = 1\n2\n3\n4\n")
    window = machine.open("new", "--cli", "shell", "--name", "work")
    window.wait_for("+3 -1")
    counted = calls.read_text().count("--numstat")
    (repo / "build" / "output").write_text("ignored")
    (repo / "new" / "deep").mkdir(parents=True)
    (repo / "new" / "deep" / "a").write_text("1\n")
    window.wait_for("+4 -1")
    assert calls.read_text().count("--numstat") == counted + 1
    (repo / "new" / "deep" / "a").write_text("1\n2\n")
    window.wait_for("+5 -1")
    window.command("d")
    wait_for(lambda: [child.pid for child in machine.server().children()] == [machine.row(1)["pid"]])


def test_the_diff_screen_lists_files_colours_code_and_shows_text_as_text(machine):
    repo = repository(machine.project)
    window = machine.open("new", "--cli", "shell")
    window.wait_for("shell")
    (repo / "app.py").write_text("one = 1\nimport os  # [bold]\x1b[2J\n")
    (repo / "long.txt").write_text("".join(f"line {number}\n" for number in range(50_000)))
    (repo / os.fsdecode(b"z\xff")).write_text("last")
    window.command("D")
    window.wait_for("3 files · +50,002 -1")
    x, y = window.wait_for("2 + import os  # [bold] [2J")
    assert window.cell(x + 4, y)[1].get("fg") != window.cell(x + 11, y)[1].get("fg")
    window.type("nn")
    window.wait_for("1 + last")
    window.type("k" * 3)
    window.wait_for("50000 + line 49999")


def test_the_counts_follow_names_that_are_not_utf8(machine):
    repo = repository(machine.project)
    (odd := repo / os.fsdecode(b"caf\xe9")).mkdir()
    (odd / "menu").write_text("1\n")
    window = machine.open("new", "--cli", "shell", "--name", "work")
    window.wait_for(" +1 ")
    for count, name in enumerate((b"z\xff", b"plain"), 2):
        (repo / os.fsdecode(name)).write_text("1\n")
        window.wait_for(f" +{count} ")


def test_each_patch_is_its_own_files_while_the_agent_goes_on_editing(machine):
    repo = repository(machine.project)
    machine.new("--cli", "shell")
    (repo / "z").write_text("last\n")
    edit = f'case "$*" in *--numstat*) echo more >> {repo}/app.py;; esac'
    (machine.home / "bin/git").write_text(f'#!/bin/sh\n{shutil.which("git")} "$@"; status=$?\n{edit}\nexit $status')
    (machine.home / "bin/git").chmod(0o755)
    (file,) = json.loads(machine.ok("diff", 1, "--json"))["files"]
    assert file["path"] == "z" and file["patch"].endswith("+last\n")


def test_a_diff_runs_no_hook_and_is_not_put_off_by_odd_states(machine):
    repo = repository(machine.project, {"touched": "same\n", "tests/ws-1/case": ""})
    machine.new("--cli", "shell", cwd=repo / "tests/ws-1")
    git(repo, "config", "diff.autoRefreshIndex", "false")
    os.utime(repo / "touched", (1, 1))
    git(repo, "init", "-q", "nested")
    (repo / "z").write_text("last\n")
    (hook := repo / ".git/hooks/post-index-change").write_text(f"#!/bin/sh\ntouch {machine.home}/hooked")
    hook.chmod(0o755)
    assert changed(machine) == {"z": (1, 0, "new")}
    assert not (machine.home / "hooked").exists()


def test_a_cut_diff_still_lists_every_file(machine, monkeypatch):
    monkeypatch.setattr(changes, "LONGEST_DIFF", 1000)
    (workspace := machine.home / "ws-1").mkdir()
    for name in ("api", "web"):
        (repository(workspace / name) / "long").write_text("line\n" * 300_000)
    diff = changes.diff(str(workspace), None)
    files = [(file["path"], file["added"], len(file["patch"])) for file in diff["files"]]
    assert diff["is_cut"] and files == [("api/long", 300_000, 1000), ("web/long", 300_000, 0)]


def test_a_file_gets_the_lexer_that_pygments_would_choose():
    for name in ("a.py", "a.h", "a.m", "a.php5", "Makefile.am", "CMakeLists.txt", "a.txt", "a.html", "unknown"):
        assert type(_lexer(name)) is (find_lexer_class_for_filename(name) or type(None))


def test_the_diff_screen_shows_wide_names_old_names_and_changed_line_ends(machine):
    repo = repository(machine.project, {"before": "same\n" * 9, "dos": "kept\r\nold\r\n", "ends": "both\r\n"})
    window = machine.open("new", "--cli", "shell")
    window.wait_for("shell")
    (repo / "before").rename(repo / "after")
    commit(repo, {"dos": "kept\r\nnew\r\n", "ends": "both\n", "長" * 20 + "/z.py": ""})
    window.command("D")
    for text in ("renamed from before", "- both␍", "+ both ", "+ new ", "…長"):
        window.wait_for(text)
    assert window.wait_for("/z.py")[0] < 36
