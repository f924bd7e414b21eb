import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ccsm_tui.store.paths import Paths
from tests.support.window import Window


def test_a_sound_installation_passes_and_the_terminal_is_asked(machine):
    window = machine.open("doctor")
    assert window.wait_for_exit() == 0
    assert all(
        text in window.text() for text in ("✓ Shift+Enter", "✓ server", "✓ index", "✓ PATH", "fix: ccsm protect")
    )


def test_each_finding_has_its_fix(machine):
    machine.rows()
    machine.program("claude", "print('1.0.3 (Claude Code)')")
    machine.program("codex", "raise SystemExit(1)")
    machine.write_settings("theme = ").parent.chmod(0o755)
    real = shutil.which("ccsm")
    machine.program("ccsm", "print('0.22.3')")
    done = subprocess.run([real, "doctor", "--json"], capture_output=True)
    found = {each["topic"]: each for each in json.loads(done.stdout) if each["fix"]}
    assert (done.returncode, found["files"]["fix"]) == (1, f"chmod go= {Paths().config}")
    assert {topic: found[topic]["level"] for topic in ("claude", "codex", "copilot", "settings", "PATH")} == {
        **dict.fromkeys(("claude", "copilot"), "note"),
        **dict.fromkeys(("codex", "settings", "PATH"), "problem"),
    }


def test_a_fix_can_be_pasted_and_the_users_own_period_is_told(machine):
    (data := machine.home / "Application Support").mkdir()
    (machine.home / ".claude").mkdir()
    (machine.home / ".claude" / "settings.json").write_text('{"cleanupPeriodDays": 7}')
    os.environ["CCSM_HOME"] = str(data)
    machine.rows()
    Path(Paths().registry).chmod(0o644)
    found = {each["topic"]: each for each in json.loads(machine.run("doctor", "--json").stdout)}
    assert found["protection"]["text"] == "Claude deletes transcripts after 7 days"
    subprocess.run(found["files"]["fix"], shell=True, check=True)


SHELLS = {
    "bash": (["bash", "--norc"], "source <(ccsm completion bash)"),
    "zsh": (["zsh", "-f"], "autoload compinit; compinit -u; source <(ccsm completion zsh)"),
    "fish": (["fish", "--no-config"], "ccsm completion fish | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion_has_commands_flags_and_session_names(machine, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    machine.new("--name", "api $(touch pwned)", "--", "cat")
    machine.windows.append(window := Window(SHELLS[shell][0], machine.project))
    window.type(f"{SHELLS[shell][1]}; echo set''up\r")
    window.wait_for("setup")
    window.type("ccsm rena\tap\trenamed\r")
    machine.wait_for_row(1, name="renamed")
    window.type("ccsm list --js\t\r")
    window.wait_for('"name": "renamed"')
    assert not (machine.project / "pwned").exists()
