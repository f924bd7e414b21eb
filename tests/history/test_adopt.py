import json

import msgspec

from ccsm_tui.agents.homes import HOMES
from ccsm_tui.store.paths import Paths
from ccsm_tui.store.registry import Registry


def adopt(machine, *words, **options):
    return json.loads(machine.ok("adopt", "--json", *words, **options))


def stored(machine):
    machine.ok("server", "stop")
    return [msgspec.structs.asdict(record) for record in Registry(Paths().registry).sessions()]


def test_adopting_twice_gives_one_stopped_session(machine, begin, writer, history):
    talk = begin(writer).exchange("hello").save()
    row = adopt(machine, talk.guid)
    assert (row["cli"], row["guid"], row["cwd"], row["status"]) == (talk.kind, talk.guid, talk.cwd, "stopped")
    machine.ok("archive", 1)
    again = adopt(machine, talk.guid[:13].upper(), "--name", "mine")
    assert (again["index"], again["name"], again["archived"], len(machine.rows())) == (1, "mine", False, 1)
    assert history()[0]["session"] == 1


def test_a_session_keeps_the_name_that_the_user_gave_its_conversation(machine, begin):
    first, second = (begin().exchange("hello").rename("greeting fix").save() for _ in range(2))
    assert adopt(machine, first.guid)["name"] == "greeting fix"
    assert "taken" in machine.fails("adopt", second.guid, "--name", "greeting fix")
    assert adopt(machine, second.guid)["name"] != "greeting fix"


def test_a_session_uses_the_config_folder_of_its_conversation(machine, begin, writer):
    moved = {HOMES[writer.kind][0]: str(machine.home / "work")}
    at_work = begin(writer, config=machine.home / "work").exchange("work").save()
    at_home = begin(writer).exchange("home").save()
    adopt(machine, at_home.guid, env=moved)
    adopt(machine, at_work.guid)
    assert [record["env"] for record in stored(machine)] == [{}, moved]


def test_a_cli_from_the_settings_gets_its_own_conversations(machine, begin):
    machine.write_settings(f'[clis.work]\ntype = "claude"\nenv = {{ CLAUDE_CONFIG_DIR = "{machine.home}/work" }}')
    assert adopt(machine, begin(config=machine.home / "work").exchange("hello").save().guid)["cli"] == "work"


def test_a_wrong_guid_is_refused(machine, begin):
    for last in "12":
        begin(guid=f"abcdef00-0000-4000-8000-00000000000{last}").exchange("hello").save()
    assert "several" in machine.fails("adopt", "abcdef00")
    for wrong in ("12345678", "", "%%%%"):
        assert "no conversation" in machine.fails("adopt", wrong)
    assert "pass a GUID" in machine.fails("adopt")
    assert machine.rows() == []
