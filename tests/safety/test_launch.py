import json
import re
import stat
import time
from pathlib import Path

import pytest

from tests.support.made_up import resuming
from tests.support.waiting import wait_for


def settings_of(launch):
    assert launch["args"].count("--settings") == 1
    given = launch["args"][launch["args"].index("--settings") + 1]
    return json.loads(given if given.startswith("{") else Path(given).read_text())


def test_a_resume_has_its_flags_and_folders_but_not_its_first_prompt(machine, agents, kind):
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}[kind]
    prompt = ["-i", "first prompt"] if kind == "copilot" else ["first prompt"]
    environment = {variable: str(machine.home / "work"), "SECRET": "hunter2"}
    machine.new("--env", "KEPT=1", "--", kind, "--model", "big", "--yolo", *prompt, env=environment)
    guid = agents.showing(1)
    agents.type(1, "hello")
    machine.wait_for_text(1, "heard hello")
    machine.ok("server", "stop", "--force")
    machine.ok("resume", 1, "--detach", cwd=machine.home, env={variable: "/nowhere"})
    assert agents.showing(1) == guid
    first, second = agents.launches()
    assert "first prompt" in first["args"]
    assert second["args"][-3:] == ["--model", "big", "--yolo"]
    assert (second["cwd"], second["env"][variable], second["env"]["KEPT"]) == (first["cwd"], environment[variable], "1")
    assert "SECRET" not in second["env"]


@pytest.mark.parametrize("by_id", [True, False])
def test_the_users_own_choice_of_conversation_is_respected_once(machine, agents, kind, by_id):
    guid = agents.written_outside(kind, "from before")
    latest = [kind, "resume", "--last"] if kind == "codex" else [kind, "--continue"]
    machine.new("--", *(resuming(kind, guid) if by_id else latest))
    machine.wait_for_row(1, guid=agents.showing(1))
    machine.ok("stop", 1)
    agents.written_outside(kind, "a later one")
    assert agents.resume(1) == guid


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_fork_keeps_its_parents_turns_even_if_stopped_before_a_prompt(machine, agents, kind):
    _, parent, _ = agents.stopped(kind, "in the parent")
    machine.new("--fork", 1)
    assert agents.showing(2) != parent
    machine.ok("stop", 2)
    fork = agents.resume(2)
    assert re.search(f"in the parent|{parent}", agents.say(2, "in the fork").read_text())
    assert [row["guid"] for row in machine.rows()] == [parent, fork]


def test_a_custom_cli_is_started_resumed_and_forked_by_its_templates(machine):
    machine.program("tool", "import sys; print('got', *sys.argv[1:], '.'); input()")
    machine.write_settings("""
        [clis.tool]
        args = ["-v"]
        new_args = ["--id", "<id>"]
        resume_args = ["--load=<id>"]
        fork_args = ["--from", "<id>", "--id", "<new-id>"]
    """)
    guid = machine.new("--cli", "tool", "--", "extra")["guid"]
    machine.wait_for_text(1, f"got -v extra --id {guid} .")
    machine.ok("stop", 1)
    machine.ok("resume", 1, "--detach")
    machine.wait_for_text(1, f"got -v extra --load={guid} .")
    fork = machine.new("--fork", 1)["guid"]
    machine.wait_for_text(2, f"got -v extra --from {guid} --id {fork} .")


@pytest.mark.parametrize(("kind", "flag"), [("claude", "-w"), ("codex", "-C")])
def test_the_row_follows_the_agent_into_another_folder(machine, agents, kind, flag):
    (machine.project / "shared").mkdir()
    (tree := machine.project / "tree").mkdir()
    guid = agents.showing(index := agents.start(kind, "--add-dir", "shared", flag, "tree"))
    agents.say(index, "hello")
    machine.wait_for_row(index, cwd=str(tree))
    machine.ok("stop", index)
    assert agents.resume(index) == guid
    assert agents.launches()[-1]["cwd"] == str(tree)
    assert agents.launches()[-1]["args"][-2:] == ["--add-dir", str(machine.project / "shared")]


def test_every_settings_flag_is_merged_into_one(machine, agents):
    machine.write_settings("""[clis.claude]\nargs = ["--settings", '{"permissions": {"deny": ["Bash(rm:*)"]}}']""")
    hook = {"hooks": [{"type": "command", "command": "touch fired"}]}
    own = {"permissions": {"deny": ["WebFetch"]}, "hooks": {"SessionStart": [hook]}}
    agents.start("claude", "--add-dir", "a", f"--settings={json.dumps(own)}", "a prompt")
    (launch,) = agents.launches()
    assert settings_of(launch)["permissions"] == {"allow": ["mcp__ccsm"], "deny": ["Bash(rm:*)", "WebFetch"]}
    assert settings_of(launch)["cleanupPeriodDays"] == 100_000
    assert (machine.project / "fired").exists()
    assert launch["args"][-5:-2] == ["--add-dir", "a", "--settings"]


def test_a_settings_file_stays_out_of_the_arguments(machine, agents):
    own = {"env": {"TOKEN": "hunter2"}, "cleanupPeriodDays": 7, "permissions": {"deny": ["Read(/key)", "Read(//etc)"]}}
    (machine.project / "own.json").write_text("\ufeff" + json.dumps(own) + "\r\n")
    agents.start("claude", "--settings", "own.json")
    (launch,) = agents.launches()
    assert "hunter2" not in str(launch["args"])
    assert stat.S_IMODE(Path(launch["args"][-1]).stat().st_mode) == 0o600
    merged = settings_of(launch)
    assert (merged["env"], merged["cleanupPeriodDays"]) == (own["env"], 7)
    assert merged["permissions"]["deny"] == [f"Read(/{machine.project}/key)", "Read(//etc)"]
    (machine.project / "own.json").write_text("{")
    assert "own.json is not valid JSON" in machine.fails("new", "-d", "--", "claude", "--settings", "own.json")
    assert "No such file" in machine.fails("new", "-d", "--", "claude", "--settings", "none.json")


@pytest.mark.parametrize("file", [".claude/settings.json", "projects/demo/.claude/settings.local.json"])
def test_a_period_that_the_user_set_is_left_alone(machine, agents, file):
    (machine.home / file).parent.mkdir()
    (machine.home / file).write_text('{"cleanupPeriodDays": 10}')
    agents.start("claude")
    assert "cleanupPeriodDays" not in settings_of(agents.launches()[0])


def test_a_flag_that_this_version_lacks_is_not_passed(machine, agents):
    lacks = {"LACKS": "--settings --fork-session --name --no-daemon"}
    assert "takes no --settings" in machine.row(agents.start("claude", env=lacks))["problem"]
    agents.say(1, "hello")
    wait_for(lambda: machine.call("identify", session="1")["options"][0]["updated"])
    machine.ok("stop", 1)
    assert "has no --fork-session" in machine.fails("new", "--detach", "--fork", 1)
    for kind in ("codex", "copilot"):
        index = agents.start(kind, env=lacks)
        machine.wait_for_row(index, guid=agents.showing(index))


def wrapper(machine, name, body):
    (path := machine.home / "wrappers" / name).parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_wrapper_with_a_config_folder_of_its_own(machine, agents, kind):
    homes = "export CLAUDE_CONFIG_DIR=~/work CODEX_HOME=~/work COPILOT_HOME=~/work"
    path = wrapper(machine, "at-work", f'{homes}\n{kind} "$@"\nexit')
    machine.write_settings(f'[clis.work]\ntype = "{kind}"\ncommand = "{path}"')
    agents.start("work")
    guid = agents.switch(1, "/new")
    agents.type(1, "hello")
    machine.wait_for_text(1, "heard hello")
    machine.wait_for_row(1, guid=guid)
    machine.ok("stop", 1)
    assert agents.resume(1) == guid


def test_a_wrapper_that_ignores_help_is_asked_once_and_briefly(machine, agents):
    path = wrapper(machine, "claude", 'echo $$ >> ~/runs\n[ "$1" = --help ] && exec sleep 600\nexec claude "$@"')
    began = time.monotonic()
    machine.new("--", path, "--dangerously-skip-permissions", "first prompt")
    assert time.monotonic() - began < 15
    agents.showing(1)
    machine.ok("stop", 1)
    agents.resume(1)
    asked, *others = (machine.home / "runs").read_text().split()
    assert len(others) == 2
    assert not Path("/proc", asked).exists()
    assert agents.launches()[-1]["args"][-1] == "--dangerously-skip-permissions"


def test_children_lose_an_outer_agents_markers_and_keep_the_users_settings(machine, agents):
    markers = ["CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_MESSAGING_TOKEN", "CODEX_THREAD_ID", "TMUX"]
    own = {"CLAUDE_CODE_USE_BEDROCK": "1", "PAGER": "less"}
    machine.new("--cli", "claude", env=dict.fromkeys(markers, "1") | own | {"GIT_EDITOR": "true"})
    agents.showing(1)
    machine.new("--cli", "claude", env={"GIT_EDITOR": "true"})
    agents.showing(2)
    inside, plain = (launch["env"] for launch in agents.launches())
    assert inside.keys().isdisjoint([*markers, "GIT_EDITOR"])
    assert inside.items() >= own.items()
    assert plain["GIT_EDITOR"] == "true"
