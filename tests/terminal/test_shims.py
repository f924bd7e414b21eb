import pytest

from ccsm_tui.errors import CcsmError
from ccsm_tui.terminal.pty.shims import command_line


def test_an_npm_shim_is_gone_round(machine, tmp_path):
    node = machine.program("node", "")
    (shim := tmp_path / "codex.cmd").write_text(
        'SET "_prog=node"\r\n"%_prog%"  "%dp0%\\node_modules\\codex\\bin.js" %*\r\n'
    )
    program, rest = command_line([str(shim), "-c", 'a="b & c"'], {"PATH": str(node.parent)})
    assert (program, rest) == (str(node), f'{tmp_path}/node_modules/codex/bin.js -c "a=\\"b & c\\""')
    shim.write_text('"%dp0%\\claude.exe"   %*')
    assert command_line([str(shim), "x"], {}) == (f"{tmp_path}/claude.exe", "x")


def test_another_batch_file_gets_nothing_that_cmd_would_act_on():
    assert command_line(["C:\\a b\\run.bat", "x&y"], {}) == ("cmd.exe", '/d /s /c "C:\\a^ b\\run.bat x^^^&y"')
    with pytest.raises(CcsmError, match="line break"):
        command_line(["run.bat", "a\nb"], {})
