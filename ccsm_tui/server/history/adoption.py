"""Making a session of a conversation that was begun elsewhere."""

import contextlib
import os
from collections.abc import Mapping

from ccsm_tui.agents.homes import HOMES, home_of
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.history import Conversation
from ccsm_tui.server import environment
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.store.settings import Settings


def home_of_session(session: Session) -> str:
    return home_of(session.record.kind, session.record.env, session.record.cwd)


def holders(server: Server) -> dict[str, list[Session]]:
    by_guid: dict[str, list[Session]] = {}
    for session in server.sessions:
        by_guid.setdefault(session.record.guid or "", []).append(session)
    return by_guid


def holder_among(sessions: list[Session], home: str) -> Session | None:
    """A copy of a conversation in another config folder has gone its own way."""
    return next((session for session in sessions if _is_same(home_of_session(session), home)), None)


def adopt(server: Server, conversation: Conversation, name: str | None, client: Mapping[str, str]) -> Session:
    sessions, kind = server.sessions, conversation.cli
    if session := holder_among(holders(server).get(conversation.guid, []), conversation.home):
        name = session.record.name if name is None else sessions.free_name(name, session)
        sessions.update(session, name=name, archived=False)
        return session
    if not conversation.can_resume:
        raise CcsmError(f"{kind} can no longer resume this old format; `ccsm show {conversation.guid}` prints it")
    if name is None and conversation.name:
        with contextlib.suppress(CcsmError):  # taken, or not fit to be a session's
            name = sessions.free_name(conversation.name)
    cwd = conversation.cwd if os.path.isabs(conversation.cwd) and "\0" not in conversation.cwd else "~"
    cwd = os.path.realpath(os.path.expanduser(cwd))
    cli, env = _cli_for(server.settings.require(), kind, conversation.home, cwd, client)
    fields = {"cli": cli, "kind": kind, "cwd": cwd, "guid": conversation.guid, "has_transcript": True, "env": env}
    return sessions.add(sessions.draft(name, **fields))


def _cli_for(
    settings: Settings, kind: str, home: str, cwd: str, client: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    """The CLI from the settings that uses that config folder, and the variables that lead it there."""
    variable = HOMES[kind][0]
    of_kind = {name: cli for name, cli in settings.clis.items() if cli.kind == kind}
    if not of_kind:
        raise CcsmError(f"no CLI in config.toml has the type {kind}")
    made_for_it = (name for name, cli in of_kind.items() if _is_same(cli.env.get(variable), home))
    name = next(made_for_it, kind if kind in of_kind else next(iter(of_kind)))
    env, only_home = environment.config_folders(client, of_kind[name]), {"HOME": client.get("HOME", "")}
    if not _is_same(home_of(kind, only_home | env, cwd), home):
        env[variable] = home
        # Naming the default folder is not the same as leaving it be: Claude would look for its login inside it.
        if _is_same(home_of(kind, only_home), home) and variable not in of_kind[name].env:
            del env[variable]
    return name, env


def _is_same(folder: str | None, other: str) -> bool:
    return folder == other or bool(folder and os.path.realpath(folder) == os.path.realpath(other))
