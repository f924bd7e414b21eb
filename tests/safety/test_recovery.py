import json
import shutil
import subprocess
from pathlib import Path

from ccsm_tui.store.paths import Paths
from tests.support.waiting import wait_for


def lost(agents, kind):
    index, guid, transcript = agents.stopped(kind, "port the billing module")
    transcript.unlink()
    shutil.rmtree(Path(Paths().data, "vault"))
    return index, guid, transcript


def queued(machine, session):
    return [prompt["text"] for prompt in machine.call("list_prompts", session=str(session))]


def test_a_lost_conversation_is_never_opened_blank(machine, agents, kind):
    index, guid, _ = lost(agents, kind)
    assert "`ccsm recover 1`" in machine.fails("resume", index, "--detach")
    assert machine.row(index).items() >= {"remedy": "recover", "guid": guid, "status": "stopped"}.items()
    assert len(agents.launches()) == 1
    assert "port the billing module" in Path(machine.ok("recover", index).strip()).read_text()


def test_the_prompt_holds_what_survives_and_begins_a_new_conversation(machine, agents):
    subprocess.run(["git", "init", "-q", "-b", "billing"], cwd=machine.project, check=True)
    (machine.project / "half-done.py").touch()
    index, guid, transcript = lost(agents, "claude")
    report = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Found \x1b[31m three tables."}]}}
    for name, text in {"memory/MEMORY.md": "notes", f"{guid}/subagents/agent-1.jsonl": json.dumps(report)}.items():
        (transcript.parent / name).parent.mkdir(parents=True)
        (transcript.parent / name).write_text(text + "\n")
    name, file = machine.row(index)["name"], Path(machine.ok("recover", index).strip())
    assert file.name == "recovery-prompt.md"
    for expected in ("memory/MEMORY.md", "three tables.", "- port the billing module", "?? half-done.py", "billing"):
        assert expected in file.read_text()
    assert "\x1b" not in file.read_text()

    file.write_text("My own words.")
    machine.ok("recover", index)
    assert file.read_text() == "My own words."
    machine.ok("recover", index, "--rebuild")
    assert file.with_name("recovery-prompt.1.md").read_text() == "My own words."

    file.write_text("\ufeffCarry on.\r\n")
    machine.ok("recover", index, "--start")
    assert agents.showing(index) != guid
    assert machine.row(index).items() >= {"name": name, "problem": None}.items()
    assert [text.strip() for text in queued(machine, index)] == ["Carry on."]
    assert guid in machine.ok("identify", index)


def test_a_conversation_that_is_not_lost_is_not_recovered(machine, agents):
    index, _, transcript = agents.stopped("claude", "hello")
    transcript.unlink()
    assert "is not lost" in machine.fails("recover", index, "--start")


def test_picking_a_lost_session_in_the_app_offers_the_prompt_to_edit(machine, agents):
    index, guid, _ = lost(agents, "claude")
    window = machine.open(index)
    window.wait_for("port the billing module")
    window.wait_for("Ctrl+S start")
    window.type("Urgent \x13")
    assert wait_for(lambda: queued(machine, index))[0].startswith("Urgent # Recovering")
    assert agents.showing(index) != guid


def test_the_prompt_is_edited_in_the_users_editor(machine, agents):
    index, _, _ = lost(agents, "claude")
    assert "needs a terminal" in machine.fails("recover", index, "--edit")
    window = machine.open("recover", index, "--edit", "--start", "-d", env={"VISUAL": "sed -i.old s/billing/payroll/"})
    assert window.wait_for_exit() == 0
    assert "port the payroll module" in queued(machine, index)[0]
