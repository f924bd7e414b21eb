"""Snapshots, and branching a new session from a session, a snapshot or an earlier turn."""

import asyncio
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from ccsm_tui.agents.homes import home_of
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import context as requests
from ccsm_tui.protocol.context import Launched, Snapshot, SnapshotRow
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.safety.errors import explained
from ccsm_tui.safety.vault import Conversation
from ccsm_tui.server import environment, names, preparing
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.context.lineage import lineage_of
from ccsm_tui.server.context.reading import reading_of
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session

if TYPE_CHECKING:
    from ccsm_tui.context.snapshots import Snapshots

_ONLY_SNAPSHOT = "snapshot:"


class _Source(NamedTuple):
    conversation: Conversation
    session: Session | None = None
    snapshot: Snapshot | None = None


def install(server: Server) -> None:
    lineage = lineage_of(server)
    server.handle(requests.TakeSnapshot, _take)
    server.handle(requests.ListSnapshots, lambda _, request: list(map(_row, _snapshots(server).all())))
    server.handle(requests.DeleteSnapshot, _delete)
    server.handle(
        requests.ExportSnapshot, lambda _, r: reading_of(server).work("export_snapshot", name=r.name, file=r.file)
    )
    server.handle(requests.ImportSnapshot, _import)
    server.handle(requests.ListTurns, _turns)
    server.handle(requests.Branch, branch)
    server.handle(requests.Tree, lambda _, request: lineage.tree(_snapshots(server).all()))


def _snapshots(server: Server) -> "Snapshots":
    from ccsm_tui.context.snapshots import Snapshots  # zipfile is slow to import

    return Snapshots(server.paths.data)


def _row(snapshot: object) -> SnapshotRow:
    return msgspec.convert(snapshot, SnapshotRow, from_attributes=True)


def _fit_name(name: str) -> str:
    if (name := names.printable(name)).isdigit() or name.startswith("-"):
        raise CcsmError(f"{name!r} looks like an index or an option; start the name with a letter")
    return name


async def _of_session(server: Server, reference: str) -> _Source:
    guid = reference.strip().lower()
    holder = next((session for session in server.sessions if guid in session.record.guids), None)
    session = holder or server.sessions.find(reference)
    return _Source(await reading_of(server).conversation_of(session, guid if holder else None), session)


async def _source(server: Server, reference: str) -> _Source:
    snapshots, name = _snapshots(server), reference.removeprefix(_ONLY_SNAPSHOT)
    if not (snapshot := snapshots.named(name) if name == reference else snapshots.require(name)):
        return await _of_session(server, reference)
    if name == reference and any(session.record.name.casefold() == name.casefold() for session in server.sessions):
        raise CcsmError(f"{name!r} is both a session and a snapshot; give the index, or {_ONLY_SNAPSHOT}{name}")
    return _Source(snapshots.conversation_in(snapshot), snapshot=snapshot)


async def _take(connection: Connection, request: requests.TakeSnapshot) -> SnapshotRow:
    name = _fit_name(request.name)
    (kind, home, guid, cwd), session, _ = await _of_session(connection.server, request.session)
    assert session
    record = session.record
    snapshot = Snapshot(
        name, record.cli, kind, guid, cwd, str(home), time.time(), Launched(record.command, record.args, record.env)
    )
    return _row(await reading_of(connection.server).work("take_snapshot", snapshot=msgspec.to_builtins(snapshot)))


async def _delete(connection: Connection, request: requests.DeleteSnapshot) -> None:
    snapshots = _snapshots(connection.server)
    with explained("delete the snapshot"):
        await asyncio.to_thread(snapshots.delete, snapshots.require(request.name))


async def _import(connection: Connection, request: requests.ImportSnapshot) -> SnapshotRow:
    with explained("read the snapshot"):
        name = request.name or (await asyncio.to_thread(_snapshots(connection.server).inside, Path(request.file))).name
    return _row(await reading_of(connection.server).work("import_snapshot", file=request.file, name=_fit_name(name)))


async def _turns(connection: Connection, request: requests.ListTurns) -> Any:
    source = await _source(connection.server, request.source)
    return await reading_of(connection.server).work("prompts", where=source.conversation.plain())


def _has_lost_its_workspace(server: Server, snapshot: Snapshot, cwd: str) -> bool:
    """An imported one may be from another machine's workspace of the same name."""
    handed_out = preparing.places_of(server).handed_out(cwd)
    return handed_out is not None and (not snapshot.launch or handed_out > snapshot.created)


async def branch(connection: Connection, request: requests.Branch) -> SessionRow:
    server, client = connection.server, connection.environment
    conversation, session, snapshot = await _source(server, request.source)
    fields: dict[str, Any] = {"kind": conversation.kind, "cwd": os.path.realpath(request.cwd or conversation.cwd)}
    if session:
        fields |= {
            name: getattr(session.record, name)
            for name in ("cli", "command", "args", "env", "home", "size", "folder", "base")
        }
    elif snapshot and snapshot.launch:
        fields |= {"cli": snapshot.cli, "home": snapshot.home, **msgspec.structs.asdict(snapshot.launch)}
    else:
        fields |= {
            "cli": conversation.kind,
            "env": environment.config_folders(client, server.settings.require().cli(conversation.kind)),
        }
    if not os.path.isdir(fields["cwd"]):
        raise CcsmError(f"the folder {fields['cwd']} does not exist; choose another with --cwd")
    if snapshot and not request.cwd and _has_lost_its_workspace(server, snapshot, fields["cwd"]):
        raise CcsmError(f"the workspace {fields['cwd']} may hold other work by now; name it or another with --cwd")
    if not session or fields["cwd"] != session.record.cwd:
        fields["base"] = await preparing.commit_in(fields["cwd"])
    draft = server.sessions.draft(request.name, **fields)
    home = draft.home or home_of(draft.kind, server.lifecycle.locate(draft, client)[2], draft.cwd)
    how = {"written_in": snapshot.home if snapshot else home, "is_foreign": bool(snapshot and not snapshot.launch)}
    copied = await reading_of(server).work(
        "copy", where=conversation.plain(), home=home, cwd=draft.cwd, last_turn=request.turn, **how
    )
    lineage_of(server).record(copied["guid"], conversation.guid, "branch", snapshot.id if snapshot else None)
    made = server.sessions.add(server.sessions.draft(request.name, guid=copied["guid"], has_transcript=True, **fields))
    await server.lifecycle.resume(made, client)
    return made.row()
