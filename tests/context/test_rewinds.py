"""What the user took back is no longer part of the conversation."""

import re

import pytest

from tests.history.writers import Claude, Copilot


def turns(machine, index):
    return [line.split(None, 1)[1] for line in machine.ok("branch", index, "--turns").splitlines()[1:]]


def summary(machine, index):
    return machine.ok("refresh", index, "--print")


def test_rewound_turns_are_not_counted_summed_up_or_branched_from_and_are_marked_when_read(machine, adopt):
    talk = Claude(machine.home, machine.project).exchange("apples")
    point = talk.new_id()
    index = adopt(talk.exchange("pears", "Decision: use pears").exchange("plums"))
    assert "use pears" in summary(machine, index)
    talk.user("limes", parentUuid=point).user("figs", parentUuid=point).agent("Done.").exchange("kiwis").save()
    assert turns(machine, index) == ["apples", "figs", "kiwis"]
    said = summary(machine, index)
    assert [fruit for fruit in ("apples", "pears", "plums", "limes", "figs") if fruit in said] == ["apples", "figs"]
    before, rewound, after = re.split(r"(?m)^\*.*ewound.*", machine.ok("show", index))
    assert "apples" in before and "pears" in rewound and "limes" in rewound and "figs" in after
    page = machine.call("read_page", cli="claude", home=str(talk.config), path=str(talk.path), offset=None)
    assert [place for place, block in enumerate(page["blocks"]) if block["role"] == "note"] == [2, 8]
    machine.ok("branch", index, "--turn", 1, "-d", "--name", "early")
    assert turns(machine, "early") == ["apples"]


def test_a_rewind_to_the_start(machine, adopt):
    index = adopt(talk := Claude(machine.home, machine.project).user("apples", parentUuid=None).agent("Done."))
    assert "apples" in summary(machine, index)
    talk.user("figs", parentUuid=None).agent("Done.").save()
    assert turns(machine, index) == ["figs"] and "apples" not in summary(machine, index)


@pytest.mark.parametrize("fork", ["compaction", "lost record", "parallel calls", "late progress"])
def test_other_breaks_in_the_chain_are_no_rewind(machine, adopt, fork):
    talk = Claude(machine.home, machine.project).exchange("apples")
    point = talk.new_id()
    index = adopt(talk.exchange("pears"))
    summary(machine, index)
    if fork == "compaction":
        talk.record("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=point)
    elif fork == "lost record":
        talk.tick()
    elif fork == "parallel calls":
        call = talk.new_id()
        talk.edit("a.py").user([{"type": "tool_result", "tool_use_id": "b", "content": "ok"}], parentUuid=call)
    talk.exchange("figs")
    if fork == "late progress":
        talk.record("progress", parentUuid=point)
    talk.save()
    assert turns(machine, index) == ["apples", "pears", "figs"]
    assert all(fruit in summary(machine, index) for fruit in ("apples", "pears", "figs"))
    assert "ewound" not in machine.ok("show", index)


def test_a_transcript_that_was_cut_back_and_has_grown_past_its_old_end_is_read_afresh(machine, adopt):
    talk = Copilot(machine.home, machine.project).exchange("apples").save()
    kept = talk.path.read_bytes()
    index = adopt(talk.exchange("pears"))
    assert "pears" in summary(machine, index)
    talk.path.write_bytes(kept)
    talk.exchange("figs").exchange("kiwis").save()
    said = summary(machine, index)
    assert "pears" not in said and "figs" in said
