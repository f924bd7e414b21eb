"""Turning any text into a paste that an agent takes as a prompt and as nothing else."""

import re
import unicodedata

from ccsm_tui.errors import CcsmError

LONGEST_PROMPT = 200_000
LABEL = "Message: "
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# A shell command, a slash command, a note to memory, a background task, the help, or a word that quits.
# A space in front is not enough: Copilot runs " !cmd" and Claude runs " /cmd".
_ACTS = re.compile(r"[\s\ufeff\u200b-\u200f\u2060]*(?:[!/&$]|#(?![# ])|(?:\?|exit|quit|:w?q!?)\Z)", re.IGNORECASE)
# What a CLI records in place of an image's path or a very long paste.
_STAND_IN = re.compile(r"\[Image #\d+\]|<pasted_content file=")


def cleaned(text: str) -> str:
    """With no character left that could act as a key or end the paste."""
    if len(text) > LONGEST_PROMPT:
        raise CcsmError(f"a prompt can have at most {LONGEST_PROMPT:,} characters; put the rest in a file and name it")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _CONTROLS.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)
    if not text.strip():
        raise CcsmError("the prompt is empty")
    return text.rstrip().lstrip("\n")


def would_act(text: str) -> bool:
    return bool(_ACTS.match(text))


def for_agent(text: str, as_command: bool) -> str:
    label = LABEL if would_act(text) and not as_command else ""
    # After a backslash Enter makes a new line, and after @word, $word or #word it picks a completion.
    last_word = text.rsplit(maxsplit=1)[-1]
    return label + text + (" " if as_command or re.search(r"[@$#/:\\]", last_word) else "")


def holds(recorded: str, text: str) -> bool:
    """Whether a prompt in a transcript is this text. The CLIs change white space and wrap long pastes."""
    return _essence(text) in _essence(recorded) or bool(_STAND_IN.search(recorded))


def is_same(shown: str, text: str) -> bool:
    """Whether an input box shows just this text, however it is wrapped."""
    return "".join(shown.split()) == "".join(text.split())


def _essence(text: str) -> str:
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", text))
