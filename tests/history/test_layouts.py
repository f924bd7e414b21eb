"""What becomes a row, for every layout that the CLIs have used."""

import json
import shutil
import uuid
from datetime import datetime

import pytest
import zstandard

from tests.history.writers import Codex, Copilot
from tests.support.samples import SAMPLES


def test_a_row_has_the_facts_of_its_conversation(machine, begin, writer, history):
    talk = begin(writer, branch="feat/login", when=1_700_000_000).exchange("Why is the\nlogin slow?").save()
    (row,) = history()
    assert datetime.fromisoformat(row.pop("updated")).timestamp() == 1_700_000_000
    assert row == {
        **{"guid": talk.guid, "cli": talk.kind, "cwd": str(machine.project), "title": "Why is the login slow?"},
        **{"branch": "feat/login", "context_tokens": 41_000, "path": str(talk.path)},
        **dict.fromkeys(("session", "mark", "excerpt")),
    }


def test_what_was_said_and_touched_is_found_but_not_what_was_injected(begin, writer, titles):
    talk = begin(writer, branch="feat/quince").instructions("apple").injected("banana").user("cherry")
    talk.edit("/src/damson/jam.py", output="elderberry").agent("fig").save()
    for found in ("cherry", "fig", "damson/jam.py", "quince", "demo", talk.guid[:8], talk.guid):
        assert titles(found) == ["cherry"], found
    for hidden in ("apple", "banana", "elderberry"):
        assert titles(hidden) == [], hidden


def test_a_new_title_is_seen(begin, writer, titles):
    talk = begin(writer).exchange("hello").title("Made up").save()
    assert titles() == ["Made up"]
    talk.rename("no: really").save()
    assert titles() == titles("really") == ["no: really"]


def test_a_name_that_ccsm_made_up_is_no_title(machine, begin, titles):
    machine.write_settings('machine_name = "devbox"')
    begin(when=3e8).exchange("a").title("Speed up the login").rename("laptop - brisk-otter").save()
    begin(when=2e8).exchange("b").title("Whatever").rename("devbox - api-auth").save()
    begin(Copilot, when=1e8).exchange("The first prompt").rename("devbox - calm-yak-2").save()
    assert titles() == ["Speed up the login", "api-auth", "The first prompt"]
    assert titles("brisk-otter") == ["Speed up the login"]
    assert titles("whatever") == ["api-auth"]


def test_empty_conversations_and_subagents_are_not_rows(begin, writer, titles):
    begin(writer).instructions("Be good").injected("The date").title("Unused").save()
    begin().user("<command-name>/clear</command-name>").save()
    begin().user("Look into this", isSidechain=True).save()
    child = begin(Codex)
    child.begin(thread_source="subagent")
    child.exchange("Say hello " * 1000).save()
    begin().save().path.write_bytes(b"")
    assert titles() == titles("hello") == []


def test_claudes_commands_and_queued_prompts(begin, titles):
    talk = begin().user("<command-name>/review</command-name>\n<command-args>a < b</command-args>").agent("Fine")
    talk.record("attachment", attachment={"type": "queued_command", "prompt": "typed meanwhile"})
    talk.user("<task-notification>background</task-notification>", origin={"kind": "task-notification"})
    talk.user("A summary of earlier", isCompactSummary=True)
    talk.save()
    assert titles("meanwhile") == ["typed meanwhile"]
    assert titles("/review") == ["typed meanwhile"]
    assert titles("background") == titles("summary") == []


def test_claudes_folder_is_the_one_it_is_filed_under(machine, begin, history):
    talk = begin()
    talk.cwd = "/before/it/moved"
    talk.exchange("one")
    for talk.cwd in (str(machine.project), f"{machine.project}/sub"):
        talk.exchange("more")
    talk.add({"type": "continued-in", "continuedInSessionId": str(uuid.uuid4())}).save()
    assert [(row["cwd"], row["mark"]) for row in history()] == [(str(machine.project), "continued")]


def test_codexs_summary_for_a_compaction_is_not_an_answer(begin, titles):
    summary = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "digest"}]}
    talk = begin(Codex).exchange("question", "answer")
    talk.add({"type": "response_item", "payload": summary, "metadata": {"compaction_output": True}}).save()
    assert (titles("answer"), titles("digest")) == (["question"], [])


def test_codex_archived_and_compressed(machine, begin, history):
    talk = begin(Codex).exchange("Put away", "For good").save()
    assert [row["mark"] for row in history("good")] == [None]
    packed = talk.config / "archived_sessions" / f"{talk.path.name}.zst"
    packed.parent.mkdir()
    packed.write_bytes(zstandard.compress(talk.path.read_bytes()))
    talk.path.unlink()
    assert [(row["guid"], row["mark"]) for row in history("good")] == [(talk.guid, "archived")]
    assert "For good" in machine.ok("show", talk.guid)


def test_codex_forks_and_continuations_include_their_earlier_turns(machine, begin, history):
    first = begin(Codex).exchange("shared start").save()
    base = {"thread_id": first.guid, "end_byte_offset": first.path.stat().st_size}
    first.exchange("abandoned").save()
    assert len(history("abandoned")) == 1
    edited, fork = begin(Codex, guid=first.guid), begin(Codex)
    edited.begin(history_base=base)
    edited.path = edited.path.with_name(f"{edited.path.stem}_{uuid.uuid4()}.jsonl")
    edited.exchange("edited").save()
    fork.begin(history_base=base)
    fork.exchange("forked").save()
    assert sorted(row["guid"] for row in history("shared")) == sorted([first.guid, fork.guid])
    assert [row["guid"] for row in history("shared edited")] == [first.guid]
    assert history("abandoned") == []
    shown = machine.ok("show", fork.guid)
    assert shown.rindex("shared start") < shown.index("forked") and "abandoned" not in shown


def test_older_layouts_are_listed_and_marked(machine, begin, history):
    older = begin(Codex, when=5e8)
    older.record("event_msg", type="user_message", message="older codex").message("assistant", "Yes").save()
    oldest = begin(Codex)
    oldest.lines.clear()
    oldest.add({"id": oldest.guid, "instructions": None, "git": {"branch": "old"}}).add({"record_type": "state"})
    for text in ("<environment_context>\n<cwd>/old/place</cwd></environment_context>", "oldest codex"):
        oldest.add({"type": "message", "id": None, "role": "user", "content": [{"type": "input_text", "text": text}]})
    oldest.save()
    flat = begin(Copilot).exchange("flat copilot")
    flat.path = flat.config / "session-state" / f"{flat.guid}.jsonl"
    flat.save()
    whole = flat.config / "history-session-state" / f"session_{uuid.uuid4()}_1700000000000.json"
    whole.parent.mkdir()
    whole.write_text(json.dumps({"chatMessages": [{"role": "user", "content": "json copilot"}]}, indent=2))
    assert {row["title"]: row["mark"] for row in history()} == {
        "older codex": None,
        **dict.fromkeys(("oldest codex", "flat copilot", "json copilot"), "old format"),
    }
    assert [(row["cwd"], row["branch"]) for row in history("oldest")] == [("/old/place", "old")]
    assert "can no longer resume" in machine.fails("adopt", flat.guid)
    assert machine.rows() == []


def test_every_config_folder_ever_seen_is_scanned(machine, begin, titles, history):
    begin(when=3e8).exchange("default").save()
    begin(config=machine.home / "work", when=2e8).exchange("from a client").save()
    begin(Codex, config=machine.home / "other", when=1e8).exchange("from a session").save()
    (machine.home / "link").symlink_to("work")
    assert titles() == ["default"]
    for folder in ("work", "link"):
        machine.ok("list", env={"CLAUDE_CONFIG_DIR": str(machine.home / folder)})
    machine.new("--env", f"CODEX_HOME={machine.home / 'other'}", "--", "cat")
    machine.ok("rm", 1, "--yes")
    machine.ok("server", "stop", "--force")
    assert [row["title"] for row in history()] == ["default", "from a client", "from a session"]


@pytest.mark.skipif(not (SAMPLES / "home").is_dir(), reason="needs the samples")
def test_what_the_real_clis_wrote(machine, history):
    shutil.copytree(SAMPLES / "home", machine.home, dirs_exist_ok=True)
    assert [len(history("--cli", cli)) for cli in ("claude", "codex", "copilot")] == [3, 19, 11]
    assert history("--skipped") == history("environment_context") == history("say hello from the child") == []
    assert [row["title"] for row in history("server.log")] == ["try another way", "greeting fix"]
