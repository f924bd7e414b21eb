"""What the commands share: parsing, asking, and printing."""

from __future__ import annotations

import argparse
import json
import os
import sys

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from ccsm_tui.protocol.commands import COMMANDS
from ccsm_tui.text import one_line

TYPE_CHECKING = False  # importing `typing` would slow every command
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn

_LONGEST_TEXT = 1 << 20
# ccsm speaks only English, and looking for translations would add a tenth to the time of a command.
argparse._ = lambda message: message  # type: ignore[attr-defined]


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, session: bool = False, as_json: bool = False) -> None:
        super().__init__(
            f"ccsm {command}",
            description=COMMANDS[command][1],
            # With no width, argparse imports shutil and three compression libraries to measure the terminal.
            formatter_class=lambda prog: argparse.HelpFormatter(prog, width=100),
        )
        if session:
            self.add_argument("session", help="its index or name")
        if as_json:
            self.add_argument("--json", action="store_true", help="print JSON")

    def parse_with_text(self, words: list[str]) -> argparse.Namespace:
        """Flags may stand anywhere before `--`. argparse mishandles that, so a NUL hides the dashes after it."""
        end = words.index("--") if "--" in words else len(words)
        hidden = ["\0" * word.startswith("-") + word for word in words[end + 1 :]]

        def shown(value: object) -> object:
            if isinstance(value, list):
                return list(map(shown, value))
            return value.removeprefix("\0") if isinstance(value, str) else value

        options = self.parse_intermixed_args([*words[:end], *hidden])
        return argparse.Namespace(**{name: shown(value) for name, value in vars(options).items()})

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {one_line(message)}; see `{self.prog} --help`\n")


def request(op: str, on_event: Callable[[dict[str, Any]], object] | None = None, /, **fields: object) -> Any:
    client = Client.connect()
    client.on_event = on_event or client.on_event
    result = client.call(op, **fields)
    if client.warning:
        say(client.warning)
    return result


def say(message: str) -> None:
    print(f"ccsm: {one_line(message)}", file=sys.stderr)


def has_terminal() -> bool:
    return os.isatty(0) and os.isatty(1)


def confirm(question: str, flag: str) -> None:
    """Return if the user says yes; otherwise fail."""
    if not (os.isatty(0) and os.isatty(2)):
        raise CcsmError(f"{question} Pass {flag} to confirm.")
    if not agrees(question):
        raise CcsmError("nothing was changed")


def agrees(question: str) -> bool:
    """With no terminal, the answer is no."""
    if not (os.isatty(0) and os.isatty(2)):
        return False
    print(one_line(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def folder(path: str | None = None) -> str:
    """An absolute path; by default the current folder."""
    try:
        return os.path.realpath(os.path.expanduser(path or os.getcwd()))
    except FileNotFoundError as error:
        raise CcsmError("the current folder no longer exists; change to another") from error


def text_from(file: str) -> str:
    """`-` is standard input."""
    name = "standard input" if file == "-" else file
    try:
        with open(0 if file == "-" else file, encoding="utf-8-sig", closefd=file != "-") as source:
            text = source.read(_LONGEST_TEXT + 1)
    except UnicodeDecodeError as error:
        raise CcsmError(f"{name} is not valid UTF-8") from error
    except OSError as error:
        raise CcsmError(f"cannot read {name}: {error.strerror}") from error
    if len(text) > _LONGEST_TEXT:
        raise CcsmError(f"{name} is too long for a prompt; put it in a file and name that")
    return text


def edited(text: str) -> str:
    import shlex
    import subprocess
    import tempfile

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    with tempfile.TemporaryDirectory(prefix="ccsm-") as scratch:
        with open(file := os.path.join(scratch, "text.md"), "w", encoding="utf-8") as draft:
            draft.write(text)
        try:
            subprocess.run([*shlex.split(editor, posix=os.name != "nt"), file], check=True)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise CcsmError(f"the editor {editor} failed, so nothing was changed") from error
        return text_from(file)


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = [[one_line("" if cell is None else str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)] for row in table)
    print("\n".join("  ".join(row).rstrip() for row in padded))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    import unicodedata

    return sum(1 + (unicodedata.east_asian_width(c) in "WF") - bool(unicodedata.combining(c)) for c in text)
