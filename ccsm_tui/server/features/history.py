"""Requests about past conversations. The workers' answers are passed on as they come, as plain dictionaries."""

import contextlib
from typing import Any

import msgspec

from ccsm_tui.agents.homes import HOMES
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.history import (
    LONGEST_QUERY,
    Adopt,
    Conversation,
    CountHistory,
    ExportMarkdown,
    FindConversation,
    FollowHistory,
    ListSkipped,
    ReadPage,
    SearchHistory,
)
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.history import adoption
from ccsm_tui.server.history.service import History
from ccsm_tui.server.session import Session

_SHORTEST_GUID = 4


def install(server: Server) -> None:
    requests = _Requests(server)
    history = requests.history
    server.handle(SearchHistory, requests.search)
    server.handle(CountHistory, requests.count)
    server.handle(FindConversation, requests.find)
    server.handle(Adopt, requests.adopt)
    server.handle(ReadPage, requests.page)
    server.handle(ExportMarkdown, requests.markdown)
    server.handle(ListSkipped, lambda connection, request: history.ask("skipped", fresh=True))
    server.handle(FollowHistory, lambda connection, request: history.follow(connection, request.following))


class _Requests:
    def __init__(self, server: Server) -> None:
        self._server, self.history = server, History(server)

    async def search(self, connection: Connection, request: SearchHistory) -> Any:
        if len(request.query) > LONGEST_QUERY:
            raise CcsmError(f"a query can have at most {LONGEST_QUERY:,} characters")
        with contextlib.ExitStack() as listening:
            if request.with_progress:
                listening.callback(self.history.changed.connect(connection.send))
            results = await self.history.ask(
                "search",
                fresh=request.fresh,
                query=request.query,
                kind=None if request.cli is None else self._kind_of(request.cli),
                cwd=request.cwd,
                max_age=request.max_age,
                limit=request.limit,
            )
        holders = adoption.holders(self._server)
        for row in results["conversations"]:
            if row["guid"] in holders and (session := adoption.holder_among(holders[row["guid"]], row["home"])):
                row["session"] = session.index
        return results

    async def count(self, connection: Connection, request: CountHistory) -> int:
        return int(await self.history.ask("count", fresh=True, linger=False))

    async def find(self, connection: Connection, request: FindConversation) -> Conversation:
        try:
            session = self._server.sessions.find(request.reference)
        except CcsmError:
            return (await self._with_guid(request.reference, "no session or conversation"))[0]
        lifecycle, record = self._server.lifecycle, session.record
        # Until its first prompt, a fork has only its parent's transcript.
        for guid in filter(None, (record.guid, record.fork_of) if record.kind in HOMES else ()):
            own = await self._copies_for(session, guid)
            # Asking puts back a transcript that the CLI has swept.
            if not own and await lifecycle.is_readable(session, lifecycle.home_of(session), guid):
                own = await self._copies_for(session, guid)
            if own:
                return next((copy for copy in own if copy.cwd == record.cwd), own[0])
        raise CcsmError(f"{session.label} has no conversation on disk")

    async def _copies_for(self, session: Session, guid: str) -> list[Conversation]:
        return [copy for copy in await self._starting_with(guid) if adoption.holder_among([session], copy.home)]

    async def adopt(self, connection: Connection, request: Adopt) -> SessionRow:
        # One that was picked from the index need not wait for the rest to be indexed.
        copies = await self._with_guid(request.guid, "no conversation", fresh=request.path is None)
        conversation = next((copy for copy in copies if copy.path == request.path), copies[0])
        return adoption.adopt(self._server, conversation, request.name, connection.environment).row()

    async def page(self, connection: Connection, request: ReadPage) -> Any:
        where = {"kind": self._kind_of(request.cli), "home": request.home, "path": request.path}
        return await self.history.ask("page", False, True, **where, offset=request.offset, backwards=request.backwards)

    async def markdown(self, connection: Connection, request: ExportMarkdown) -> Any:
        where = {"kind": self._kind_of(request.cli), "home": request.home, "path": request.path}
        how = {"offset": request.offset, "speaker": request.speaker, "with_tools": request.with_tools}
        return await self.history.ask("markdown", False, True, **where, **how)

    def _kind_of(self, cli: str) -> str:
        kind = cli.lower() if cli.lower() in HOMES else self._server.settings.last_good.cli(cli).kind
        if kind not in HOMES:
            raise CcsmError(f"{cli} keeps no conversations that ccsm can read; use {', '.join(HOMES)}")
        return kind

    async def _starting_with(self, guid: str, fresh: bool = True) -> list[Conversation]:
        return msgspec.convert(await self.history.ask("with_guid", fresh, start=guid), list[Conversation])

    async def _with_guid(self, guid: str, nothing: str, fresh: bool = True) -> list[Conversation]:
        """Every copy of the one conversation, newest first."""
        guid = guid.strip()
        copies = await self._starting_with(guid, fresh) if len(guid) >= _SHORTEST_GUID else []
        if not copies:
            raise CcsmError(f"{nothing} matches {guid[:80]!r}; `ccsm history` lists the conversations")
        if len({copy.guid for copy in copies}) > 1:
            raise CcsmError(f"several conversations begin with {guid!r}; give more of the GUID")
        return copies
