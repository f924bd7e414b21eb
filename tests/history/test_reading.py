"""Pages for the reader, and the export."""

import pytest
from markdown_it import MarkdownIt

from tests.history.writers import Copilot
from tests.support.made_up import KINDS, MadeUp, copies_holding
from tests.support.waiting import wait_for


def test_show_prints_markdown_with_tools_folded(machine, begin, writer):
    talk = (
        begin(writer).user("Fix it").agent("Cut short\n```py\nx").edit("a.py", "``` output").exchange("Thanks").save()
    )
    machine.ok("adopt", talk.guid, "--name", "mine")
    shown = machine.ok("show", "mine")
    assert shown == machine.ok("show", talk.guid) == machine.ok("show", 1)
    assert shown.startswith("# Fix it\n") and "a.py`" in shown and "output" not in shown
    for text in (shown, full := machine.ok("show", "mine", "--tools")):
        assert MarkdownIt().render(text).count("<h2>") == 4
    assert "<details><summary>Output</summary>\n\n````\n``` output\n````" in full
    machine.new("--name", "plain", "--", "cat")
    assert "no conversation" in machine.fails("show", "plain")
    assert "no session or conversation" in machine.fails("show", "nothing")


def test_pages_cover_a_conversation_once_in_either_direction(machine, begin, writer):
    talk = begin(writer)
    for n in range(60):
        talk.user(f"prompt {n}").edit("a.py", "x" * (700_000 if n == 30 else 9000)).agent(f"answer {n} " * 500)
    talk.save()
    where = {"cli": talk.kind, "home": str(talk.config), "path": str(talk.path)}
    forwards, backwards, page = [], [], {"end": 0}
    while page["end"] is not None:
        page = machine.call("read_page", **where, offset=page["end"])
        forwards += page["blocks"]
    page = {"start": None}
    while page["start"] != 0:
        page = machine.call("read_page", **where, offset=page["start"], backwards=True)
        backwards[:0] = page["blocks"]
    assert forwards == backwards
    assert [block["text"] for block in forwards if block["role"] == "user"] == [f"prompt {n}" for n in range(60)]
    answers = "".join(block["text"] for block in forwards if block["role"] == "agent")
    assert answers == "".join(f"answer {n} " * 500 for n in range(60))
    assert machine.ok("show", talk.guid, "--tools").count("\n## You\n") == 60


@pytest.mark.parametrize("kind", KINDS)
def test_a_session_is_read_from_the_kept_copy_when_its_transcript_was_swept(machine, kind):
    index, _, transcript = MadeUp(machine).stopped(kind, "worth keeping")
    wait_for(lambda: copies_holding("worth keeping"))
    transcript.unlink()
    assert "worth keeping" in machine.ok("show", index)


def test_a_fork_reads_as_its_parent_until_it_has_a_prompt(machine):
    index, _, _ = MadeUp(machine).stopped("claude", "in the parent")
    assert "in the parent" in machine.ok("show", machine.new("--fork", index)["index"])


def test_a_shell_command_typed_in_copilot_is_the_users(machine, begin):
    talk = begin(Copilot).exchange("hello")
    talk.record("tool.user_requested", toolName="local_shell", arguments={"command": "make all"}).save()
    assert machine.ok("show", talk.guid).endswith("## You\n\n!make all\n")
