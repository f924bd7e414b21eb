import json
import os

import pytest

from ccsm_tui.store.paths import Paths
from ccsm_tui.store.settings_file import SettingsFile
from tests.support.made_up import MadeUp

A, B, C = (f"{letter * 8}-1111-4111-8111-111111111111" for letter in "abc")


def browser_data(machine, folder):
    cwd = str(machine.project)
    files = {
        "config.json": {
            "workDir": "~/work",
            "defaultCliId": "codex",
            "tunnel": {"token": "hush"},
            "repos": [
                {"name": "api", "url": "git@host:org/api.git", "defaultSelected": True},
                {"name": "../x", "url": "u"},
            ],
            "clis": [
                {
                    "id": "claude",
                    "command": "claude",
                    "args": [],
                    "type": "claude",
                    "resumeIdArgs": ["--resume", "<id>"],
                },
                {"id": "Aider", "command": "aider", "type": "other", "env": {"K": "v"}, "resumeIdArgs": ["-r", "<id>"]},
            ],
        },
        "folders.json": [{"id": "f2", "name": "Later", "order": 2}, {"id": "f1", "name": "Backend", "order": 1}],
        "sessions.json": [
            {"id": "s1", "cliId": "claude", "cwd": cwd, "title": "api auth", "folderId": "f1", "cliSessionId": A},
            {"id": "s2", "cliId": "claude", "cwd": cwd, "title": "api auth", "folderId": None, "cliSessionId": A},
            {"id": "s3", "cliId": "aider", "cwd": cwd, "title": "42", "cliSessionId": "chat-7", "lastActiveAt": 1.7e12},
            {"id": "s4", "cliId": "codex", "cwd": cwd, "title": "thrown away", "deletedAt": 1.7e12},
            {"id": "s5", "cliId": "gone", "cwd": cwd, "title": "orphan"},
            {"id": "s6"},
        ],
    }
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8-sig")
    return {name: (folder / name).read_bytes() for name in files}


def claudecm_data(machine, text):
    (machine.home / ".claudecm").mkdir()
    (machine.home / ".claudecm/sessions.txt").write_bytes(text if isinstance(text, bytes) else text.encode())


def listed(machine, *fields):
    return [tuple(row[field] for field in fields) for row in machine.rows()]


def test_the_browsers_data_comes_over_once_and_is_left_as_it_was(machine):
    os.environ["CCSM_HOME"] = str(shared := machine.home / "shared")
    before = browser_data(machine, shared)
    said = machine.run("import").stderr
    assert all(word in said for word in ("another session's", "no CLI is called gone", "session 6", "../x"))
    rows = [
        ("api auth", "claude", A, "Backend"),
        ("api auth-2", "claude", None, None),
        ("session 42", "aider", "chat-7", None),
    ]
    assert listed(machine, "name", "cli", "guid", "folder") == rows
    settings = SettingsFile(Paths().settings).require()
    assert (settings.work_folder, settings.default_cli, settings.clis["aider"].resume_args) == (
        "~/work",
        "codex",
        ["-r", "<id>"],
    )
    assert [(repo.name, repo.selected) for repo in settings.repos] == [("api", True)]
    assert [folder["name"] for folder in machine.call("folders")] == ["Backend", "Later", "Unsorted"]
    machine.ok("rm", 3)
    written = (shared / "config.toml").read_text()
    assert "0 sessions, 0 folders (3 already here)" in machine.ok("import", "ccsm")
    assert (len(machine.rows()), (shared / "config.toml").read_text()) == (2, written) and "hush" not in written
    assert before == {name: (shared / name).read_bytes() for name in before}


def test_the_users_own_settings_are_not_overwritten(machine):
    browser_data(machine, machine.home / ".ccsm")
    machine.write_settings('work_folder = "~/mine"\n[clis.aider]\ncommand = "my-aider"')
    machine.ok("import")
    settings = SettingsFile(Paths().settings).require()
    assert (settings.work_folder, settings.clis["aider"].command) == ("~/mine", "my-aider")
    assert settings.clis[machine.row(3)["cli"]].command == "aider"


def test_claudecm_as_powershell_writes_it(machine):
    (piped := machine.home / "a|b").mkdir()
    lines = [
        f"{A.upper()}|{machine.project}|fix a | b|12345",
        "",
        "junk",
        f"{B}|{piped}|list|",
        "[Archived]",
        f"{C}|C:\\src|old",
    ]
    claudecm_data(machine, "\ufeff" + "\r\n".join(lines))
    (machine.home / ".claudecm/machine-name.txt").write_text("\ufeffdesk\r\n")
    assert "line 3" in machine.run("import", "ClaudeCM").stderr
    assert listed(machine, "name", "cwd", "guid", "archived") == [
        ("fix a | b", str(machine.project), A, False),
        ("session list", str(piped), B, False),
        ("old", "C:\\src", C, True),
    ]
    assert SettingsFile(Paths().settings).require().machine_name == "desk"


@pytest.mark.parametrize(("broken", "cause"), [("sessions.json", "not valid JSON"), ("sessions.txt", "not UTF-8")])
def test_a_broken_file_changes_nothing(machine, broken, cause):
    assert "found no data" in machine.fails("import")
    browser_data(machine, machine.home / ".ccsm")
    claudecm_data(machine, f"{B}|/x|y|")
    next(machine.home.glob(f".*/{broken}")).write_bytes(b"[{" if "json" in broken else "x".encode("utf-16"))
    assert cause in machine.fails("import")
    assert not machine.rows()


def test_the_first_run_offers_it_and_the_session_resumes(machine):
    agents = MadeUp(machine)
    guid = agents.written_outside("claude", "hello")
    claudecm_data(machine, f"{guid}|{machine.project}|old work|")
    window = machine.open()
    window.wait_for("Import from ClaudeCM")
    window.type("M")
    window.wait_for("Stopped")
    window.type("\r")
    assert agents.showing("old work") == guid


def test_half_an_emoji_and_nameless_entries_do_not_stop_the_rest(machine):
    config = {
        "defaultCliId": "shell",
        "clis": [{"id": ""}, {"id": "shell", "command": "claude", "type": "claude"}],
        "repos": [{"url": "https://host/a/api"}, {"url": "https://me:hunter2@host/b/api"}],
    }
    sessions = [{"id": 1, "cwd": "/x", "title": "cut \ud83d"}, {"id": 2, "cwd": ""}]
    (folder := machine.home / ".ccsm").mkdir()
    for name, content in (("config.json", config), ("sessions.json", sessions)):
        (folder / name).write_text(json.dumps(content))
    for _ in range(2):
        said = machine.run("import").stderr
        assert all(text in said for text in ("cli 1", "session 2", "https://host/b/api")) and "hunter2" not in said
    assert listed(machine, "name", "cli") == [("cut ?", "shell-imported")]
    assert SettingsFile(Paths().settings).require().default_cli == "shell-imported"
