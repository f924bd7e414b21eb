"""A desktop notification through the user's terminal, which also works over SSH."""

import uuid
from collections.abc import Mapping

from ccsm_tui.text import one_line


def notification(title: str, text: str, environment: Mapping[str, str]) -> str:
    """One sequence only, since some terminals know several and would show each."""
    title, text = one_line(f"ccsm: {title}"), one_line(text)
    term = f"{environment.get('TERM', '')} {environment.get('TERM_PROGRAM', '')}".lower()
    if "kitty" in term or "KITTY_WINDOW_ID" in environment:
        name = uuid.uuid4().hex
        sequence = f"\x1b]99;i={name}:d=0;{title}\x1b\\\x1b]99;i={name}:p=body;{text}\x1b\\"
    elif "foot" in term or "rxvt" in term or environment.keys() & {"VTE_VERSION", "KONSOLE_VERSION", "WT_SESSION"}:
        sequence = f"\x1b]777;notify;{title.replace(';', ',')};{text.replace(';', ',')}\a"
    else:
        sequence = f"\x1b]9;{title} {text}\a"
    if "TMUX" in environment:
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence
