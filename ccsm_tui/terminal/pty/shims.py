"""Turning a program and its arguments into a Windows command line, so that no argument is read as anything else."""

import contextlib
import ntpath
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from ccsm_tui.errors import CcsmError

_NPM_TARGET = re.compile(r'"%(?:dp0%|~dp0)\\([^"%]+)"\s+%\*')
_SPECIAL = re.compile(r'[()\[\]%!^"`<>&|;, *?]')


def command_line(argv: Sequence[str], environment: Mapping[str, str]) -> tuple[str, str]:
    """The program to start, and the rest of its command line."""
    if not argv[0].lower().endswith((".cmd", ".bat")):
        return argv[0], subprocess.list2cmdline(argv[1:])
    if behind := _behind_npm_shim(argv[0], environment):
        return behind[0], subprocess.list2cmdline([*behind[1:], *argv[1:]])
    if any("\n" in word or "\r" in word for word in argv):
        raise CcsmError(f"{argv[0]} is a batch file, which cannot be given a line break")
    # cmd reads the line once, and the batch file's %* has it read again.
    words = [_escaped(argv[0]), *(_escaped(_escaped(subprocess.list2cmdline([word]))) for word in argv[1:])]
    return environment.get("COMSPEC", "cmd.exe"), f'/d /s /c "{" ".join(words)}"'


def _escaped(word: str) -> str:
    return _SPECIAL.sub(r"^\g<0>", word)


def _behind_npm_shim(shim: str, environment: Mapping[str, str]) -> list[str]:
    """Going round cmd also lifts its limit of 8,191 characters."""
    with contextlib.suppress(OSError), open(shim, encoding="utf-8", errors="replace") as file:
        if found := _NPM_TARGET.search(text := file.read(1 << 14)):
            folder = os.path.dirname(shim)
            target = os.path.join(folder, *found[1].split(ntpath.sep))
            node = shutil.which("node", path=os.pathsep.join((folder, environment.get("PATH", ""))))
            return [target] if target.lower().endswith(".exe") else [node, target] if node and "node" in text else []
    return []
