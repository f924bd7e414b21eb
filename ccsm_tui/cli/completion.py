"""`ccsm completion`. The scripts ask ccsm itself, so they know the sessions and never go out of date."""

import contextlib
import io
import re

from ccsm_tui.cli.common import Parser
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client
from ccsm_tui.protocol.commands import COMMANDS, UNLISTED

_ASK = "--after"
_SCRIPTS = {
    "bash": """\
_ccsm() {
    local word typed=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    while IFS= read -r word; do
        printf -v word %q "$word"
        [[ $word == "$typed"* ]] && COMPREPLY+=("$word")
    done < <(ccsm completion --after "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}
complete -o default -F _ccsm ccsm""",
    "zsh": """\
#compdef ccsm
_ccsm() {
    local -a found=(${(f)"$(ccsm completion --after "${(@)words[2,CURRENT-1]}" 2>/dev/null)"})
    compadd -a found || _files
}
if [[ $funcstack[1] == _ccsm ]]; then _ccsm "$@"; else compdef _ccsm ccsm; fi""",
    "fish": """\
function __ccsm
    set -l words (commandline -opc)
    set -e words[1]
    ccsm completion --after $words 2>/dev/null
end
complete -c ccsm -f -a '(__ccsm)'
complete -c ccsm -F -n '__fish_seen_subcommand_from import export relocate workspace new'""",
}


def run_completion(words: list[str]) -> None:
    if words[:1] == [_ASK]:
        with contextlib.suppress(CcsmError):
            print(*_candidates(words[1:]), sep="\n")
        return
    parser = Parser("completion")
    parser.add_argument("shell", choices=_SCRIPTS)
    print(_SCRIPTS[parser.parse_args(words).shell])


def _sessions() -> list[str]:
    return [row["name"] for row in Client.connect().call("list", include_archived=True)]


def _candidates(before: list[str]) -> list[str]:
    if not before:
        return [*(name for name in COMMANDS if name not in UNLISTED), *_sessions(), "--host", "--version"]
    if before[0] not in COMMANDS or before[0] in UNLISTED or "--" in before:
        return []
    if before[-1] == "--cli":
        return list(Client.connect().call("describe_machine")["installed"])
    usage = help_of(before[0])
    if before[-1] in ("--fork", "--to"):
        return _sessions()
    if re.search(rf"^ +{re.escape(before[-1])} [A-Z0-9]", usage, re.M) and before[-1].startswith("-"):
        return []
    given = [word for word in before[1:] if not word.startswith("-")]
    found = re.findall(r"^  (--[\w-]+)", usage, re.M)
    if not given:
        found += [choice for choices in re.findall(r"^  {([\w,]+)}", usage, re.M) for choice in choices.split(",")]
    takes_session = re.search(r"^  (session|conversation|SNAPSHOT\|SESSION)\b", usage, re.M) and not given
    return [*(_sessions() if takes_session or (before[0] == "channel" and len(given) == 2) else ()), *found]


def help_of(command: str) -> str:
    module = __import__(f"ccsm_tui.cli.{COMMANDS[command][0]}", fromlist=["*"])
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        getattr(module, f"run_{command}")(["--help"])
    return printed.getvalue()
