import gc
import os
import sys

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.commands import COMMANDS
from ccsm_tui.text import one_line

_USAGE = """\
usage: ccsm            open the app on this folder's session
       ccsm SESSION    open it on that session (an index or a name), resuming it if stopped
       ccsm COMMAND    see `ccsm COMMAND --help`
       ccsm --host HOST …   any of those, on another machine
       ccsm --version
"""


def main() -> int:
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except CcsmError as error:
        print(f"ccsm: {one_line(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `ccsm list | head -1`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    gc.freeze()  # or else Python, on its way out, looks through every object for garbage
    return status


def _run(words: list[str]) -> int:
    first = words[0] if words else None
    if first in COMMANDS:
        name = f"ccsm_tui.cli.{COMMANDS[first][0]}"
        __import__(name)
        return int(getattr(sys.modules[name], f"run_{first}")(words[1:]) or 0)
    if first == "--packed" and len(words) == 2:
        from ccsm_tui.protocol.ssh import unpacked

        return _run(unpacked(words[1]))
    if first and (first.startswith("--host=") or (first == "--host" and words[1:])):
        from ccsm_tui.cli.remote import run_on

        name, *rest = words[1:] if first == "--host" else [first.removeprefix("--host="), *words[1:]]
        return run_on(name, rest)
    if first in ("-V", "--version"):
        from ccsm_tui.installation import running_build

        print(f"ccsm {running_build()}")
    elif first in ("-h", "--help", "help"):
        print(
            _USAGE, *(f"  {name:<12}{summary}" for name, (_, summary) in COMMANDS.items() if name != "bridge"), sep="\n"
        )
    elif first is not None and (first.startswith("-") or len(words) > 1):
        print(f"ccsm: unknown command or option {first!r}; see `ccsm --help`", file=sys.stderr)
        return 2
    else:
        from ccsm_tui.cli.launch import open_session

        return open_session(first)
    return 0
