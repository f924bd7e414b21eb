import re
import sys
from pathlib import Path

import pytest

from ccsm_tui.store.themes import load_theme, theme_files
from tests.support.probe import Probe
from tests.support.waiting import wait_for

ESCAPE = "\x1b[27u"


def test_the_settings_screen_saves_with_comments_kept_and_through_a_symlink(machine):
    path = machine.write_settings("")
    real = machine.home / "dotfiles.toml"
    real.write_bytes(b'# mine\r\nMachine_Name = "old"  # why\r\n')
    path.unlink()
    path.symlink_to(real)
    window = Probe(machine).window(machine)
    window.command("Smachine\rdevbox\r")
    window.wait_for("ccsm · devbox")
    window.type("scrollback\rmany\r")
    window.wait_for("'many' is not a number")
    window.type(f"{ESCAPE}bell\rCLIs…\radd\raider\raider\rarguments\r--model 'a b'\r{ESCAPE}{ESCAPE}")
    window.type("keys\rhelp\rhyper+x\r")
    window.wait_for("is not a key")
    window.type(f"\x15h\r{ESCAPE}{ESCAPE}\x1ch")
    window.wait_for("then a key")
    assert path.is_symlink()
    assert [line for line in real.read_bytes().decode().split("\r\n") if line] == [
        *("# mine", 'Machine_Name = "devbox"  # why', "[notifications]", "bell = true"),
        *("[clis.aider]", 'command = "aider"', 'args = ["--model", "a b"]', "[keys]", 'help = ["h"]'),
    ]


def test_edits_to_the_file_apply_live_and_a_bad_one_keeps_the_last_good_settings(machine):
    window = Probe(machine).window(machine)

    def saved_and_shown(settings, text):
        def is_shown():
            if text not in window.text() and not is_shown.waits % 25:  # the watcher may not have begun yet
                machine.write_settings(settings)
            is_shown.waits += 1
            return text in window.text()

        is_shown.waits = 0
        wait_for(is_shown, window.text)

    saved_and_shown('machine_name = "first"\ntheme = "light"', "ccsm · first")
    wait_for(lambda: window.cell(0, 5)[1].get("bg") == ("rgb", (0xEE, 0xF0, 0xF3)))
    assert "bg" not in window.cell(80, 5)[1]
    saved_and_shown('machine_name = "second"\ntheme = ', "Invalid")
    assert "ccsm · first" in window.text()

    own = Path(machine.write_settings('theme = "Mine"').parent, "themes", "mine.toml")
    if sys.platform == "linux":  # a name that is not UTF-8 ends a watch
        own.with_name("caf\udce9").touch()
    own.write_text('Background = "#010203"')
    wait_for(lambda: window.cell(0, 5)[1].get("bg") == ("rgb", (1, 2, 3)))


@pytest.mark.parametrize("name", ["terminal", "dark", "light", "high-contrast"])
def test_the_shipped_themes_load(name):
    assert name in theme_files(None)
    assert load_theme(name).accent != "default"


def test_no_color_is_honoured(machine):
    machine.write_settings('theme = "dark"')
    window = Probe(machine).window(machine, env={"NO_COLOR": "1"})
    window.command("p")
    window.wait_for("Next session")
    codes = {code for sgr in re.findall(rb"\x1b\[([0-9;]*)m", window.output) for code in sgr.split(b";")}
    assert {int(code or 0) for code in codes} <= {0, 1, 2, 4, 7, 39, 49}
