import pytest

from tests.support.mcp_client import Caller

GUID = "99999999-1111-4111-8111-111111111111"


class Agent:
    def __init__(self, machine):
        self._caller, self.folder = Caller(machine, is_outside=True), machine.project
        (self.folder / "a.py").write_text("one")

    def hook(self, event, **payload):
        return self._caller.hook(event, session_id=GUID, cwd=str(self.folder), **payload)

    def use(self, tool, given, fails=False, **payload):
        answer = self.hook("PreToolUse", tool_name=tool, tool_input=given, **payload)
        if answer.get("permissionDecision") == "deny":
            return "blocked"
        given = answer.get("updatedInput", given)
        self.hook("PostToolUseFailure" if fails else "PostToolUse", tool_name=tool, tool_input=given, **payload)
        return "cut" if answer else "ran"

    def read(self, agent_id="", **part):
        return self.use("Read", {"file_path": str(self.folder / "a.py"), **part}, agent_id=agent_id)

    def run(self, command="pytest", fails=True):
        return self.use("Bash", {"command": command}, fails)


@pytest.fixture
def agent(machine):
    machine.write_settings("[context]\nguards = true")
    return Agent(machine)


def test_they_are_off_by_default(machine):
    agent = Agent(machine)
    assert {agent.read() for _ in range(4)} | {agent.run() for _ in range(3)} == {"ran"}


def test_a_third_read_is_cut_and_a_fourth_blocked_unless_something_is_different(agent):
    assert [agent.read() for _ in range(5)] == ["ran", "ran", "cut", "blocked", "blocked"]
    assert (agent.read(offset=10), agent.read(agent_id="helper")) == ("ran", "ran")
    (agent.folder / "a.py").write_text("two")
    assert [agent.read() for _ in range(3)] == ["ran", "ran", "cut"]
    agent.hook("PreCompact")
    assert agent.read() == "ran"


def test_a_command_that_failed_twice_is_blocked_until_something_changes(agent):
    changes = (
        lambda: agent.use("Edit", {"file_path": "/elsewhere"}),
        lambda: agent.hook("UserPromptSubmit", prompt="again"),
        lambda: (agent.folder / "a.py").write_text("by the user"),
        lambda: agent.run("pip install x", fails=False),
    )
    for change in changes:
        assert [agent.run(), agent.run(), agent.run("ls -l", fails=False), agent.run()] == [
            "ran",
            "ran",
            "ran",
            "blocked",
        ]
        change()
    assert [agent.run(fails=False) for _ in range(3)] == ["ran"] * 3
