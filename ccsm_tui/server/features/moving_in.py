"""`ccsm import`. What ccsm already has is never overwritten, and a session is brought over only once."""

import asyncio
import os
import time
from pathlib import Path

from ccsm_tui.agents.guids import as_guid
from ccsm_tui.errors import CcsmError
from ccsm_tui.predecessors import browser, claudecm
from ccsm_tui.predecessors.found import Found, FoundSession
from ccsm_tui.protocol.moving_in import Imported, ListPredecessors, MoveIn
from ccsm_tui.server import environment, names
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.sidebar_folders import folders_of
from ccsm_tui.store.settings import Settings
from ccsm_tui.workspaces.git import without_credentials

_SOURCES = {"ccsm": browser, "claudecm": claudecm}


def install(server: Server) -> None:
    server.handle(ListPredecessors, _list)
    server.handle(MoveIn, _move_in)


def _list(connection: Connection, request: ListPredecessors) -> list[str]:
    fresh = (tool for name, tool in _SOURCES.items() if _brought(connection.server, name) is None)
    return [tool.TITLE for tool in fresh if tool.folder_in(connection.environment)]


def _brought(server: Server, source: str) -> set[str] | None:
    return server.registry.fact(f"imported:{source}", set[str])


async def _move_in(connection: Connection, request: MoveIn) -> list[Imported]:
    wanted = {name: tool for name, tool in _SOURCES.items() if request.source in (None, name)}
    folders = {name: folder for name, tool in wanted.items() if (folder := tool.folder_in(connection.environment))}
    if not folders:
        raise CcsmError(f"found no data of {' or '.join(tool.TITLE for tool in wanted.values())}")
    # All are read first, so that a broken file changes nothing.
    found = {name: await asyncio.to_thread(wanted[name].load, folder) for name, folder in folders.items()}
    return [_Import(connection, name, found[name]).run() for name in found]


class _Import:
    def __init__(self, connection: Connection, source: str, found: Found) -> None:
        self._server, self._client, self._found = connection.server, connection.environment, found
        self._result = Imported(source, _SOURCES[source].TITLE, problems=found.problems)
        self._brought = _brought(self._server, source) or set()
        self._cli_names: dict[str, str] = {}
        self._guids = {guid for session in self._server.sessions for guid in session.record.guids}
        self._guids_found: set[str] = set()

    def run(self) -> Imported:
        self._take_settings()
        folders = folders_of(self._server)
        for name in filter(None, map(names.made_fit, self._found.folders)):
            if self._is_new(f"folder:{name}") and not folders.named(name):
                folders.add(name)
                self._result.folders += 1
        with self._server.registry.transaction():
            for session in self._found.sessions:
                self._take_session(session)
            self._server.registry.set_fact(f"imported:{self._result.source}", self._brought)
        return self._result

    def _is_new(self, key: str) -> bool:
        """What the user has removed since an earlier import does not come back."""
        is_new = key not in self._brought
        self._brought.add(key)
        return is_new

    def _set_once(self, key: str, keys: list[str], value: object, label: str) -> None:
        if not self._is_new(key):
            return
        try:
            self._server.settings.change(keys, value)
            self._result.settings.append(label)
        except CcsmError as error:
            self._brought.remove(key)
            self._result.problems.append(f"{label} was left out: {str(error).split(': ', 1)[-1]}")

    def _take_settings(self) -> None:
        file, defaults = self._server.settings, Settings()
        for name, entry in self._found.clis.items():
            ours, theirs = file.require().clis.get(name), Settings.with_cli(name, entry).clis[name]
            if ours not in (None, theirs) and (ours != defaults.clis.get(name) or ours.kind != theirs.kind):
                self._cli_names[name] = name = f"{name}-imported"
            if file.require().clis.get(name) != theirs:
                self._set_once(f"cli:{name}", ["clis", name], {"command": theirs.command} | entry, f"the CLI {name}")
        for repo in self._found.repos:
            saved, label = file.require().repos, f"the repo {repo['name'] or without_credentials(str(repo['url']))}"
            if all(other.url != repo["url"] for other in saved):
                self._set_once(f"repo:{repo['url']}", ["repos"], [*saved, repo], label)
        for key, given in self._found.settings.items():
            value = self._cli_names.get(given, given) if key == "default_cli" else given
            if value and getattr(file.require(), key) == getattr(defaults, key) != value:
                self._set_once(key, [key], value, key)

    def _take_session(self, found: FoundSession) -> None:
        server, result, guid = self._server, self._result, found.guid
        name = self._cli_names.get(found.cli, found.cli)
        cli, label = server.settings.require().clis.get(name), repr(found.title or found.cwd)
        if cli is None or "\0" in found.cwd:
            result.problems.append(
                f"{label} was left out: " + ("its folder is no path" if cli else f"no CLI is called {name}")
            )
            return
        is_repeat = guid in self._guids_found and guid != found.key
        self._guids_found.add(guid or "")
        if not self._is_new(f"session:{found.key}") or (guid in self._guids and not is_repeat):
            result.already_here += 1
            return
        if guid and (is_repeat or guid.startswith("-") or (cli.kind != "custom" and not as_guid(guid))):
            why = "is another session's" if is_repeat else "is not valid"
            result.problems.append(f"{label} starts a new conversation: its id {why}; `ccsm identify` chooses one")
            guid = None
        cwd = os.path.expanduser(found.cwd)
        folder = folders_of(server).named(names.made_fit(found.folder or "")) if found.folder else None
        record = server.sessions.draft(
            server.sessions.name_like(found.title or Path(cwd).name),
            cli=name,
            kind=cli.kind,
            cwd=os.path.realpath(cwd) if os.path.isabs(cwd) else cwd,
            guid=guid,
            has_transcript=bool(guid),
            env=environment.config_folders(self._client, cli),
            folder=folder and folder.key,
            archived=found.archived,
        )
        record.last_used = found.last_used if 0 < found.last_used < time.time() else record.last_used
        server.sessions.add(record)
        self._guids.add(guid or "")
        result.sessions += 1
