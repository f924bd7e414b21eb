import json
import tomllib

import pytest

from tests.support.agents import READY, submission
from tests.support.mcp_client import Caller
from tests.support.mock_model import TOOL_FINISHED, answer_to, calling
from tests.support.waiting import wait_for
from tests.support.window import Window

THEIRS = {
    ".claude/settings.json": b'\xef\xbb\xbf{"hooks":{"SessionStart":[{"hooks":[]}]},\r\n"permissions":{"allow":[]}}',
    ".codex/config.toml": b'# mine\nmodel = "m"\n[[hooks.SessionStart]]\nhooks = []\n[mcp_servers.a]\ncommand = "x"\n',
    ".copilot/config.json": b"{}",
}


def settings_files(machine):
    files = (
        path for path in machine.home.rglob("*") if path.suffix in (".json", ".toml") and ".local" not in path.parts
    )
    return {str(path.relative_to(machine.home)): path.read_bytes() for path in files}


@pytest.fixture
def theirs(machine):
    for name, content in THEIRS.items():
        (machine.home / name).parent.mkdir()
        (machine.home / name).write_bytes(content)


def test_it_shows_its_edits_can_run_twice_and_is_undone_byte_for_byte(machine, theirs):
    asked = machine.run("setup")
    assert ("--yes" in asked.stderr, "mcp_servers" in asked.stdout, settings_files(machine)) == (True, True, THEIRS)
    machine.ok("setup", "--yes")
    once = settings_files(machine)
    assert "already" in machine.run("setup", "--yes").stderr and settings_files(machine) == once
    assert [path.read_bytes() for path in machine.home.glob(".codex/*.bak")] == [THEIRS[".codex/config.toml"]]
    machine.ok("setup", "--remove")
    assert settings_files(machine) == THEIRS


def test_what_the_user_changed_since_is_kept(machine, theirs):
    machine.ok("setup", "--yes")
    claude, codex = (machine.home / name for name in list(THEIRS)[:2])
    claude.write_text(json.dumps(json.loads(claude.read_text()) | {"theme": "light"}))
    codex.write_text(codex.read_text() + '\n[tui]\ntheme = "x"\n')
    machine.ok("setup", "--remove")
    assert json.loads(claude.read_text()) == json.loads(THEIRS[".claude/settings.json"]) | {"theme": "light"}
    assert tomllib.loads(codex.read_text()) == tomllib.loads(THEIRS[".codex/config.toml"].decode()) | {
        "tui": {"theme": "x"}
    }
    assert codex.read_text().startswith("# mine")


def test_a_file_that_cannot_be_read_stops_all_of_it(machine, theirs):
    (machine.home / ".codex/config.toml").write_text("[broken")
    before = settings_files(machine)
    assert "config.toml" in machine.fails("setup", "--yes") and settings_files(machine) == before


def test_a_real_agent_outside_ccsm_joins_and_gets_a_message_at_its_next_turn(machine, model, cli):
    machine.ok("setup", "--yes")
    ann = Caller(machine, "ann")
    flags = {"claude": [], "codex": ["--no-daemon"], "copilot": ["--allow-tool=ccsm"]}[cli]
    machine.windows.append(window := Window([cli, *flags], machine.project))
    window.wait_for(READY[cli])
    window.type(submission("hello out there"))
    window.wait_for(answer_to("hello out there"))
    (name,) = (each["name"] for each in ann.list_sessions() if each["cli"] == cli)
    assert model.was_sent(f'ccsm is "{name}"')
    ann.invite_to_channel(channel="deploy", target_name=name)
    model.scenes["JOIN"] = calling("accept_invite", channel="deploy")
    window.type(submission("JOIN"))
    window.wait_for(TOOL_FINISHED)
    ann.send_message(channel="deploy", message="the build is green")
    assert "hello out there" in [turn["text"] for turn in ann.read_session_transcript(name_or_id=name)]
    window.type(submission("any news yet"))
    wait_for(lambda: model.was_sent("[#deploy] ann: the build is green"), window.text)
    window.close()
    wait_for(lambda: len(ann.list_sessions()) == 1)
