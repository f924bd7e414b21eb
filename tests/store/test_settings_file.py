import pytest

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.settings_file import SettingsFile, parse_settings

CLEAN = 'default_cli = "aider"\n[clis.aider]\nargs = ["--Fast"]\nenv = { Key = "V" }\n[clis.work]\ntype = "claude"\n'
AS_SAVED = (
    '\ufeffDefault_CLI = "Aider"\r\n\r\n[CLIS.Aider]\r\nArgs = ["--Fast"]\r\nENV = { Key = "V" }\r\n'
    '\r\n[clis.Work]\r\nType = "Claude"'
)


def test_a_file_as_people_save_it_reads_like_a_clean_one(machine):
    settings = SettingsFile(str(machine.write_settings(AS_SAVED.encode()))).require()
    assert settings == parse_settings(CLEAN, "")
    assert (settings.cli("aider").command, settings.cli("aider").env) == ("aider", {"Key": "V"})
    assert (settings.cli("work").command, settings.cli("work").kind) == ("claude", "claude")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\n\nmachine_name = box", 3, "Invalid value"),
        ('theme = "x"\nkeys = [', 2, "Invalid value"),
        ("# scrollback_lines = 1\nscrollback_lines = -1", 2, "scrollback_lines: expected int >= 0"),
        ("\nscrollbak = 1", 2, "scrollbak: there is no such setting"),
        ('[clis.a]\nargs = []\n[clis.b]\nargs = "-x"', 4, "clis.b.args: expected array, got str"),
        ('default_cli = "nobody"', 1, "must be one of claude, codex, copilot"),
        ('\n[clis.claude]\nresume_args = ["<id>"]', 2, 'need type = "custom"'),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(text, line, cause):
    with pytest.raises(CcsmError, match=f"^config.toml, line {line}: .*{cause}"):
        parse_settings(text, "config.toml")


def test_a_broken_file_blocks_launches_but_not_what_already_runs(machine):
    machine.new("--name", "running", "--", "cat")
    path = machine.write_settings(b"\nmachine_name = 'caf\xe9'")
    assert f"{path}, line 2: not UTF-8" in machine.fails("new", "--detach", "--", "cat")
    listing = machine.run("list")
    assert (listing.returncode, "running" in listing.stdout, "line 2" in listing.stderr) == (0, True, True)
    path.unlink()
    assert machine.new("--", "cat")["index"] == 2
