"""What `ccsm doctor` looks at. Each finding that is not good says how to mend it."""

import contextlib
import os
import re
import select
import shlex
import shutil
import stat
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from ccsm_tui.agents.homes import HOMES, TESTED
from ccsm_tui.cli.common import has_terminal
from ccsm_tui.cli.safety import sweeping
from ccsm_tui.errors import CcsmError
from ccsm_tui.installation import running_build
from ccsm_tui.protocol.client import Client, OtherVersionError
from ccsm_tui.store.paths import Paths
from ccsm_tui.store.settings_file import SettingsFile
from ccsm_tui.text import counted, short_path

# Kitty's keyboard flags, modifyOtherKeys, the clipboard's terminfo entry, and then attributes, which all answer.
_QUERIES = b"\x1b[?u\x1b[?4m\x1bP+q4d73\x1b\\\x1b[c"


class Finding(NamedTuple):
    topic: str
    level: Literal["ok", "note", "problem"]
    text: str
    fix: str = ""


def all_findings() -> list[Finding]:
    return [*_settings_and_clis(Paths()), *_terminal(), *_server(), *_files(Paths()), *_other_ccsm()]


def _output(command: list[str]) -> str:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=30
        ).stdout
    return ""


def _settings_and_clis(paths: Paths) -> Iterator[Finding]:
    file = SettingsFile(paths.settings)
    clis = {name: cli for name, cli in file.refresh().clis.items() if cli.command}
    yield (
        Finding("settings", "problem", file.problem, "mend that line")
        if file.problem
        else Finding("settings", "ok", short_path(file.path))
    )
    programs = {name: shutil.which(os.path.expanduser(cli.command)) for name, cli in clis.items()}
    asked = {name: program for name, program in programs.items() if program and clis[name].kind in HOMES}
    with ThreadPoolExecutor() as pool:
        said = dict(zip(asked, pool.map(lambda program: _output([program, "--version"]), asked.values()), strict=True))
    for name, cli in clis.items():
        package, tested = TESTED.get(cli.kind, ("", ""))
        install = f"npm install -g {package}" if package else f"correct clis.{name}.command in config.toml"
        version = found[0] if (found := re.search(r"\d+\.\d+\.\d+", said.get(name, ""))) else None
        if not programs[name]:
            yield Finding(name, "note", "not installed", install)
        elif name in asked and version is None:
            yield Finding(name, "problem", f"{programs[name]} does not tell its version", install)
        elif version and [*map(int, version.split("."))] < [*map(int, tested.split("."))]:
            yield Finding(name, "note", f"{version} is older than {tested}, which ccsm is tested with", install)
        else:
            yield Finding(name, "ok", version or str(programs[name]))
    if not shutil.which("git"):
        yield Finding("git", "note", "not installed, so there are no workspaces or diffs", "install git")


def _terminals_answers() -> bytes:
    if sys.platform == "win32":
        return b""
    else:
        import termios
        import tty

        modes, answers, deadline = termios.tcgetattr(0), b"", time.monotonic() + 1
        try:
            tty.setraw(0)
            os.write(1, _QUERIES)
            while (
                not re.search(rb"\x1b\[\?[\d;]*c", answers)
                and select.select([0], [], [], max(0, deadline - time.monotonic()))[0]
            ):
                answers += os.read(0, 1024)
        finally:
            termios.tcsetattr(0, termios.TCSAFLUSH, modes)
        return answers


def _terminal() -> Iterator[Finding]:
    if not has_terminal():
        yield Finding("terminal", "note", "not checked", "run `ccsm doctor` in the terminal that you use")
        return
    answers, in_tmux = _terminals_answers(), "TMUX" in os.environ
    if re.search(rb"\x1b\[(\?\d+u|>4;\d+m)", answers) or (
        in_tmux and "off" not in _output(["tmux", "show", "-sv", "extended-keys"])
    ):
        yield Finding("Shift+Enter", "ok", "this terminal can tell it from Enter")
    else:
        fix = "add `set -g extended-keys on` to ~/.tmux.conf" if in_tmux else "press Ctrl+J or Alt+Enter for a new line"
        yield Finding("Shift+Enter", "note", "this terminal does not say that it can tell it from Enter", fix)
    tool = "SSH_CONNECTION" not in os.environ and next(
        filter(shutil.which, ("wl-copy", "xclip", "xsel", "pbcopy")), None
    )
    if tool or in_tmux or re.search(rb"P1\+r4[dD]73|\[\?[\d;]*;52[;c]", answers):
        yield Finding("clipboard", "ok", f"through {tool or ('tmux' if in_tmux else 'OSC 52')}")
    else:
        yield Finding(
            "clipboard",
            "note",
            "this terminal does not say that it takes OSC 52",
            "allow that in its settings, or install wl-copy or xclip",
        )
    if os.environ.get("COLORTERM") in ("truecolor", "24bit"):
        yield Finding("colour", "ok", "24-bit")
    else:
        yield Finding(
            "colour",
            "note",
            "agents will use 256 colours at most",
            "if it has 24-bit colour, export COLORTERM=truecolor",
        )


def _server() -> Iterator[Finding]:
    try:
        client = Client.connect()
        info = client.call("server_status")
    except CcsmError as error:
        fix = "ccsm server restart" if isinstance(error, OtherVersionError) else f"see {short_path(Paths().log)}"
        yield Finding("server", "problem", str(error), fix)
        return
    if info["build"] == running_build():
        yield Finding(
            "server",
            "ok",
            f"{info['build']}, pid {info['pid']}, {counted(len(info['sessions_running']), 'session')} running",
        )
    else:
        yield Finding(
            "server", "problem", f"it is {info['build']}, and this is {running_build()}", "ccsm server restart"
        )
    try:
        count, skipped = client.call("count_history"), len(client.call("list_skipped"))
        indexed = counted(count, "conversation")
        unread = Finding(
            "index", "note", f"{indexed}; {counted(skipped, 'file')} could not be read", "ccsm history --skipped"
        )
        yield unread if skipped else Finding("index", "ok", indexed)
    except CcsmError as error:
        yield Finding("index", "problem", str(error), f"make room, or delete history.db in {short_path(Paths().cache)}")
    try:
        if (protection := client.call("protect", only_check=True))["is_protected"]:
            yield Finding("protection", "ok", "Claude keeps its transcripts")
        else:
            where = "outside ccsm, " if protection["days"] is None else ""  # the user's own period holds in ccsm too
            text = where + sweeping(protection["days"])
            yield Finding("protection", "note", text, "ccsm protect")
    except CcsmError as error:
        yield Finding("protection", "problem", str(error), "mend that file, then run `ccsm protect`")


def _files(paths: Paths) -> Iterator[Finding]:
    findings = []
    for path in dict.fromkeys((paths.config, paths.data, paths.cache, paths.registry, paths.socket)):
        if not os.path.exists(path):
            continue
        word = shlex.quote(path)
        if not os.access(path, os.R_OK | os.W_OK):
            findings.append(Finding("files", "problem", f"{short_path(path)} cannot be written", f"chmod u+rwX {word}"))
        elif os.name != "nt" and stat.S_IMODE(os.stat(path).st_mode) & 0o077:
            findings.append(
                Finding("files", "problem", f"other users can reach {short_path(path)}", f"chmod go= {word}")
            )
    yield from findings or [Finding("files", "ok", "only you can reach them")]


def _other_ccsm() -> Iterator[Finding]:
    """The browser ccsm has the same name."""
    if (first := shutil.which("ccsm")) is None:
        yield Finding("PATH", "note", "ccsm is not on it", f"add {Path(sys.argv[0]).parent} to PATH")
    elif (
        Path(first).resolve() == Path(sys.argv[0]).resolve()
        or _output([first, "--version"]).strip() == f"ccsm {running_build()}"
    ):
        yield Finding("PATH", "ok", short_path(first))
    else:
        yield Finding(
            "PATH",
            "problem",
            f"another ccsm comes first: {first}",
            f"remove it, or put {Path(sys.argv[0]).parent} before it",
        )
