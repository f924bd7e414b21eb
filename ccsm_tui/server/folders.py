"""A session's working folder: following the agent to another, and noticing that it has gone."""

import os

from ccsm_tui.agents.homes import HOME_VARIABLES
from ccsm_tui.agents.launchers import LAUNCHERS
from ccsm_tui.safety.errors import FixableError
from ccsm_tui.server.session import Session
from ccsm_tui.server.sessions import Sessions
from ccsm_tui.text import short_path

REMEDY = "relocate"


def inode(folder: str) -> int | None:
    """It survives a rename, and so shows where a folder went."""
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None


def problem(session: Session) -> str | None:
    if os.path.isdir(cwd := session.record.cwd):
        return None
    return f"the folder {short_path(cwd)} does not exist; if it moved, run `ccsm relocate {session.index} DIR`"


def require(session: Session) -> None:
    if missing := problem(session):
        raise FixableError(missing, REMEDY)


def follow(sessions: Sessions, session: Session, folder: str | None) -> None:
    """The agent now works there. Paths that were relative to the old folder must go on meaning the same."""
    record = session.record
    if not folder or folder == record.cwd or not os.path.isdir(folder):
        return

    def anchored(word: str) -> str:
        return path if word and os.path.exists(path := os.path.join(record.cwd, word)) else word

    args, takes_paths = [], False
    for word in record.args:
        if word.startswith("-"):
            flag, equals, value = word.partition("=")
            takes_paths = flag in LAUNCHERS[record.kind].PATH_FLAGS
            args.append(flag + equals + anchored(value) if takes_paths else word)
        else:
            args.append(anchored(word) if takes_paths else word)
    command = anchored(record.command) if record.command and os.sep in record.command else record.command
    env = {name: anchored(value) if name in HOME_VARIABLES else value for name, value in record.env.items()}
    sessions.update(session, cwd=os.path.realpath(folder), inode=inode(folder), args=args, command=command, env=env)
