"""Keeping the index current, with bad files, damage, and workers that come and go."""

import os
import stat
from pathlib import Path

import psutil
import pytest

from ccsm_tui.store.paths import Paths
from tests.history.writers import Codex
from tests.support.machine import has_ended
from tests.support.waiting import wait_for


def index():
    return Path(Paths().cache, "history.db")


def workers(machine):
    return [child for child in machine.server().children() if not has_ended(child)]


def bytes_read(machine):
    return sum(worker.io_counters().read_chars for worker in workers(machine))


SPOILERS = {
    "cut last line": lambda data: data + b'{"type":"user","mess',
    "no last newline": lambda data: data.rstrip(),
    "NUL bytes": lambda data: data.replace(b"\n", b"\n\0\0\0") + b"\0" * 5000,
    "byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF and blank lines": lambda data: data.replace(b"\n", b"\r\n\r\n"),
    "raw U+2028": lambda data: data.replace(b"reply", "reply\u2028".encode()),
    "half an emoji": lambda data: data.replace(b"reply", rb"reply \ud83d"),
    "bad UTF-8": lambda data: data.replace(b"reply", b"reply \xff"),
    "2 MB record": lambda data: data.replace(b"reply", b"long " * 400_000 + b"reply"),
    "lines of junk": lambda data: data.replace(b"\n", b'\n[1]\nnull\n{"type":7}\n}{\n{"x":' + b"[" * 9000 + b"\n"),
}


def test_a_spoiled_transcript_is_listed_and_left_as_it_is(machine, begin, writer, history):
    saved = {}
    for name, spoil in SPOILERS.items():
        talk = begin(writer).user(name).agent("reply").save()
        saved[talk.path] = spoil(talk.path.read_bytes())
        talk.path.write_bytes(saved[talk.path])
    assert {row["title"]: row["cwd"] for row in history("reply")} == dict.fromkeys(SPOILERS, str(machine.project))
    assert history("--skipped") == []
    assert all(path.read_bytes() == data for path, data in saved.items())


def test_files_that_cannot_be_read_are_counted_and_named(machine, begin, history):
    begin().exchange("fine").save()
    junk, loop, pipe = (begin().save().path for _ in range(3))
    junk.write_bytes(b"\x89PNG\nnot a transcript\n")
    loop.unlink()
    loop.symlink_to(loop)
    pipe.unlink()
    os.mkfifo(pipe)
    one_line = begin().exchange("no line ends").save().path
    one_line.write_bytes(one_line.read_bytes().replace(b"\n", b"\r"))
    packed = begin(Codex).save().path
    packed = packed.rename(f"{packed}.zst")
    result = machine.run("history")
    assert "fine" in result.stdout and "skipped 4 unreadable files" in result.stderr
    assert {row["path"] for row in history("--skipped")} == {str(junk), str(loop), str(one_line), str(packed)}
    for path in (junk, loop, one_line, packed):
        path.unlink()
    assert machine.run("history").stderr == ""


def test_a_line_that_was_being_written_is_read_once_it_is_whole(begin, writer, titles):
    talk = begin(writer).exchange("start").save()
    data = b"".join(talk.user("unfinished").lines)
    for piece, found in ((data[:-20], []), (data[-20:], ["start"])):
        with talk.path.open("ab") as file:
            file.write(piece)
        assert titles("unfinished") == found


def test_a_transcript_that_is_rewritten_or_deleted_leaves_nothing_behind(begin, writer, titles):
    talk = begin(writer, when=1e9).exchange("secret 秘密").save()
    assert titles("secret") == ["secret 秘密"]
    for title in ("public 公開", "a longer text than before"):
        talk.path.write_bytes(b"")
        begin(writer, guid=talk.guid, when=1e9).exchange(title).save()
        assert (titles(), titles("secret"), titles("秘密")) == ([title], [], [])
    talk.path.unlink()
    assert titles() == []
    begin(writer).exchange("newcomer").save()
    assert titles("longer") == []


@pytest.mark.skipif(not hasattr(psutil.Process, "io_counters"), reason="needs a count of the bytes read")
def test_only_appended_bytes_are_read_and_subagents_never(machine, begin, titles):
    talks = [begin().user(f"talk {n}").edit("a.py", "x" * 1_000_000).agent("Done").save() for n in range(12)]
    subagents = talks[0].path.with_suffix("") / "subagents"
    subagents.mkdir(parents=True)
    for n in range(500):
        os.link(talks[1].path, subagents / f"agent-{n}.jsonl")
    assert len(titles("talk")) == 12
    talks[1].exchange("warming up").save()
    assert titles("warming") == ["talk 1"]
    before = bytes_read(machine)
    assert len(titles()) == 12
    talks[0].exchange("appended").save()
    assert titles("appended") == ["talk 0"]
    assert bytes_read(machine) - before < 1_000_000


def test_a_conversation_bigger_than_a_batch_is_indexed_whole(begin, titles):
    talk = begin().user("big")
    for n in range(800):
        talk.agent(f"mark{n}x " + "filler " * 1500)
    talk.save()
    assert titles("mark0x mark400x mark799x") == ["big"]


@pytest.mark.skipif(len(getattr(os, "sched_getaffinity", lambda pid: ())(0)) < 2, reason="needs two cores, on Linux")
@pytest.mark.parametrize("has_window", [True, False])
def test_indexing_leaves_a_core_free_only_for_a_window(machine, begin, titles, has_window):
    if has_window:
        machine.open().wait_for("none found")
    for n in range(20):
        begin().exchange(f"talk {n}", "filler " * 100_000).save()
    assert len(titles("filler")) == 20
    fewest = min(len(worker.cpu_affinity()) for worker in workers(machine))
    assert fewest == len(machine.server().cpu_affinity()) - has_window


DAMAGE = {
    "overwritten": lambda data: b"junk" * 5000,
    "cut short": lambda data: data[:20_000],
    "middle zeroed": lambda data: data[:16_384] + bytes(len(data) - 16_384),
    "emptied": lambda data: b"",
    "another version": lambda data: data[:60] + (999).to_bytes(4) + data[64:],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_index_is_built_again(machine, begin, titles, damage):
    begin().exchange("survivor", "still here").save()
    assert titles() == ["survivor"]
    machine.ok("server", "stop")
    index().write_bytes(damage(index().read_bytes()))
    assert titles("still") == ["survivor"]


def test_the_index_is_private_and_can_be_deleted_at_any_time(begin, titles):
    begin(when=1e8).exchange("one").save()
    assert titles() == ["one"]
    assert stat.S_IMODE(index().stat().st_mode) == 0o600
    index().unlink()
    begin().exchange("two").save()
    assert titles() == ["two", "one"]


def test_killed_workers_are_replaced_and_all_die_with_the_server(machine, begin, titles):
    begin().exchange("one").save()
    assert titles() == ["one"]
    for worker in workers(machine):
        worker.kill()
    assert titles() == ["one"]
    machine.open("adopt").wait_for("one")
    wait_for(lambda: len(workers(machine)) == 3)
    machine.kill_server()


def test_the_first_screen_counts_conversations_and_leaves_no_worker(machine, begin):
    for _ in range(3):
        begin().exchange("hello").save()
    machine.open().wait_for("past conversation (3 found)")
    wait_for(lambda: not workers(machine))
