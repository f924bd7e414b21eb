import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def settings(machine):
    (machine.home / ".claude").mkdir()
    return machine.home / ".claude" / "settings.json"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  "model": "é"\n}\n', '{\n  "cleanupPeriodDays": 100000,\n  "model": "é"\n}\n'),
        ('\ufeff{\r\n\t"a": 1.10\r\n}', '\ufeff{\r\n\t"cleanupPeriodDays": 100000,\r\n\t"a": 1.10\r\n}'),
        ('{"a":[], "cleanupPeriodDays" : 0}', '{"a":[], "cleanupPeriodDays" : 100000}'),
        ('{"cleanupPeriodDays": "30 days"}', '{\n  "cleanupPeriodDays": 100000\n}\n'),
        ("{}", '{\n  "cleanupPeriodDays": 100000\n}\n'),
        ("\n", '{\n  "cleanupPeriodDays": 100000\n}\n'),
    ],
)
def test_only_the_period_changes_and_the_old_file_is_kept(machine, settings, before, after):
    settings.write_bytes(before.encode())
    assert machine.run("protect", "--check").returncode == 1
    result = json.loads(machine.ok("protect", "--json"))
    assert settings.read_bytes() == after.encode()
    assert (settings.parent / result["backup"]).read_bytes() == before.encode()
    assert not json.loads(machine.ok("protect", "--json"))["changed"]


def test_a_nested_key_of_the_same_name_is_not_the_period(machine, settings):
    settings.write_text('{"env": {"cleanupPeriodDays": "3"}, "cleanupPeriodDays": 5}')
    machine.ok("protect")
    assert json.loads(settings.read_text()) == {"env": {"cleanupPeriodDays": "3"}, "cleanupPeriodDays": 100_000}


def test_a_link_stays_a_link_and_the_mode_is_kept(machine, settings):
    (real := machine.home / "dotfiles.json").write_text('{"a": 1}')
    real.chmod(0o640)
    settings.symlink_to(real)
    machine.rows()
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: machine.call("protect")["changed"], range(4))) == 1
    assert settings.is_symlink()
    assert (json.loads(real.read_text())["cleanupPeriodDays"], stat.S_IMODE(real.stat().st_mode)) == (100_000, 0o640)


@pytest.mark.parametrize("content", [b'{"a": 1,}', b"[]", b"// note\n{}", b"\xff\xfe\xfd"])
def test_a_file_that_cannot_be_parsed_is_refused(machine, settings, content):
    settings.write_bytes(content)
    assert "settings.json" in machine.fails("protect")
    assert "JSON" in machine.fails("protect", "--check")
    assert [path.read_bytes() for path in settings.parent.iterdir()] == [content]


def test_the_first_run_offers_it_in_one_key(machine):
    window = machine.open(env={"CLAUDE_CONFIG_DIR": str(machine.home / "work")})
    window.wait_for("Stop Claude deleting old transcripts")
    assert not (machine.home / "work").exists()
    window.type("P")
    window.wait_for("Claude now keeps its transcripts")
    assert json.loads((machine.home / "work" / "settings.json").read_text()) == {"cleanupPeriodDays": 100_000}
