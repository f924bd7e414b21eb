"""Every config folder that ccsm has seen a CLI use. They are remembered, since the next client may not name them."""

import contextlib
import os
from collections.abc import Mapping

from ccsm_tui.agents.homes import HOMES, home_of
from ccsm_tui.errors import CcsmError
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session

_FACT = "history:homes"


class Homes:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._seen = set(server.registry.fact(_FACT, list[tuple[str, str]]) or ())
        server.greeted.connect(self._note_client)
        server.sessions.started.connect(self._note_session)
        for session in server.sessions:
            self._note_session(session)

    def all(self) -> list[tuple[str, str]]:
        """Each folder once, by its shortest name, however many links lead to it."""
        for cli in self._server.settings.last_good.clis.values():
            self._note(cli.env, "")
        longest_first = sorted(self._seen, key=lambda seen: (-len(seen[1]), seen))
        return sorted({(kind, os.path.realpath(home)): (kind, home) for kind, home in longest_first}.values())

    def _note_client(self, connection: Connection) -> None:
        self._note(connection.environment, connection.environment.get("PWD", ""))

    def _note_session(self, session: Session) -> None:
        self._note(session.record.env, session.record.cwd)

    def _note(self, environment: Mapping[str, str], cwd: str) -> None:
        # The default folder too: a variable that moves it was not always set.
        only_home = {"HOME": environment.get("HOME", "")}
        homes = {(kind, home_of(kind, variables, cwd)) for kind in HOMES for variables in (environment, only_home)}
        if new := {(kind, home) for kind, home in homes - self._seen if os.path.isabs(home) and home.isprintable()}:
            self._seen |= new
            with contextlib.suppress(CcsmError):
                self._server.registry.set_fact(_FACT, sorted(self._seen), durable=False)
