import json

import pytest

from tests.support.agents import converse, transcripts_holding, wait_until_ready
from tests.support.mock_model import calling
from tests.support.sandbox import AGENTS
from tests.support.waiting import wait_for

pytestmark = pytest.mark.real_cli


def test_three_vendors_invite_accept_broadcast_reply_and_leave(machine, model):
    def holders(text):
        paths = transcripts_holding(machine, text)
        return {row["name"] for row in machine.rows() if any(row["guid"] in str(path) for path in paths)}

    def members():
        return sorted(member["name"] for channel in machine.call("list_channels") for member in channel["members"])

    def make(name, tool, **arguments):
        model.scenes["CALL"] = calling(tool, channel="#deploy", **arguments)
        for other in AGENTS:
            machine.ok("wait", other)
        machine.ok("send", name, "CALL", "--wait")
        machine.ok("wait", name)

    model.scenes["invites"] = calling("accept_invite", channel="deploy")
    for name in AGENTS:
        machine.new("--cli", name, "--name", name, "--", *["--permission-mode", "manual"] * (name == "claude"))
    make("claude", "invite_to_channel", target_name="codex")
    wait_for(lambda: members() == ["claude", "codex"], lambda: machine.screen("codex") + machine.screen("claude"))
    make("codex", "invite_to_channel", target_name="copilot")
    wait_for(lambda: members() == list(AGENTS), lambda: machine.screen("copilot"))
    make("claude", "send_message", message="ship it")
    wait_for(lambda: holders("[#deploy] claude: ship it") == {"codex", "copilot"})
    make("copilot", "send_message", message="shipped", to="claude")
    wait_for(lambda: holders("[#deploy] copilot: shipped") == {"claude"})
    machine.ok("server", "stop", "--force")
    machine.ok("resume", "--all")
    machine.ok("send", "claude", "/clear", "--command", "--wait")
    for name in AGENTS:
        assert name in members()
        make(name, "leave_channel")
    wait_for(lambda: not members())


def test_the_agent_is_told_its_name_and_the_users_settings_stay_and_work(machine, model, cli):
    mark = machine.home / "own-hook-ran"
    hook = {"type": "command", "command": f"touch {mark}"}
    own = {
        ".claude/settings.json": {
            "hooks": {"UserPromptSubmit": [{"hooks": [hook]}]},
            "statusLine": {"type": "command", "command": "grep -q session_id && echo my own line"},
        },
        ".codex/hooks.json": {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}},
        ".copilot/hooks/own.json": {
            "version": 1,
            "hooks": {"userPromptSubmitted": [{"type": "command", "bash": f"touch {mark}"}]},
        },
    }
    for name, content in own.items():
        (machine.home / name).parent.mkdir(exist_ok=True, parents=True)
        (machine.home / name).write_text(json.dumps(content))
    codex_settings = (machine.home / ".codex/config.toml").read_text()
    machine.new("--cli", cli, "--name", "api-auth", "--", *["--dangerously-bypass-hook-trust"] * (cli == "codex"))
    converse(machine, 1, "who am i")
    assert model.was_sent('ccsm is "api-auth"') and mark.exists()
    if cli == "claude":
        machine.wait_for_text(1, "api-auth · my own line")
    machine.ok("stop", 1)
    assert own == {name: json.loads((machine.home / name).read_text()) for name in own}
    assert "ccsm" not in (machine.home / ".codex/config.toml").read_text().replace(codex_settings, "")


def test_the_setting_turns_it_off(machine, model, cli):
    machine.write_settings("[messaging]\nenabled = false")
    machine.new("--cli", cli)
    wait_until_ready(machine, 1)
    converse(machine, 1, "who am i")
    assert not model.was_sent("accept_invite") and not model.was_sent("ccsm is ")
