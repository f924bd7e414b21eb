"""One notice for each time that a session out of view comes to need the user."""

import asyncio
import contextlib
import logging
import os
from asyncio.subprocess import DEVNULL

from ccsm_tui.protocol.rows import NEEDS_YOU, Status
from ccsm_tui.protocol.status import Attention
from ccsm_tui.protocol.windows import Notice
from ccsm_tui.server.core import Server
from ccsm_tui.server.couriers import couriers_of
from ccsm_tui.server.session import Session
from ccsm_tui.server.watch import windows_showing

log = logging.getLogger(__name__)
# Long enough for the question to be drawn, and for a state that passes at once to go unannounced.
_STEADY_SECONDS = 0.7
_COMMAND_SECONDS = 30
_WORDS = {"waiting": "needs you", "done": "has finished", "error": "has failed"}


def install(server: Server) -> None:
    _Notices(server)


class _Notices:
    def __init__(self, server: Server) -> None:
        self._server = server
        # The start of the last state that was considered.
        self._known = {session: session.status_since for session in server.sessions}
        server.sessions.changed.connect(self._on_changed)
        server.sessions.removed.connect(lambda session: self._known.pop(session, None))

    def _on_changed(self, session: Session) -> None:
        if session.status in NEEDS_YOU and self._known.get(session) != session.status_since:
            self._known[session] = since = session.status_since
            if not windows_showing(self._server, session):
                asyncio.get_running_loop().call_later(_STEADY_SECONDS, self._announce, session, session.status, since)

    def _announce(self, session: Session, status: Status, since: float) -> None:
        server = self._server
        if session.status_since != since or session not in server.sessions or windows_showing(server, session):
            return
        if status == "done" and couriers_of(server).is_about_to_send(session):
            # What is queued may be the prompt just answered, which leaves the queue once its transcript is found.
            asyncio.get_running_loop().call_later(_STEADY_SECONDS, self._announce, session, status, since)
            return
        text = f"{_WORDS[status]}: {session.asking}" if session.asking else _WORDS[status]
        event = Attention(session.index, status, f"{session.index} {session.record.name}", text)
        attached = [(client.window, client) for client in server.connections if client.window]
        _, client = max(attached, key=lambda pair: (pair[0].has_focus, pair[0].last_used), default=(None, None))
        if client:
            client.send(event)
        server.settings.refresh()
        if command := server.settings.last_good.notifications.command:
            environment = client.environment if client else dict(os.environ)
            server.run_in_background(self._run(command, environment, session, event))

    async def _run(self, command: list[str], inherited: dict[str, str], session: Session, event: Attention) -> None:
        record = session.record
        facts = {"title": event.title, "text": event.text, "status": event.status}
        facts |= {"index": str(record.index), "name": record.name, "cwd": record.cwd}
        # Only a whole argument is replaced, so that an agent's words never become part of a script.
        placeholders = {f"<{name}>": value for name, value in facts.items()}
        words = [os.path.expanduser(command[0]), *(placeholders.get(word, word) for word in command[1:])]
        env = inherited | {f"CCSM_NOTICE_{name.upper()}": value for name, value in facts.items()}
        try:
            process = await asyncio.create_subprocess_exec(
                *words, env=env, cwd=os.path.expanduser("~"), stdin=DEVNULL, stdout=DEVNULL, start_new_session=True
            )
        except (OSError, ValueError) as error:
            return self._complain(f"cannot be started: {error}")
        try:
            if status := await asyncio.wait_for(process.wait(), _COMMAND_SECONDS):
                self._complain(f"exited with status {status}")
        except TimeoutError:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            self._complain(f"was ended after {_COMMAND_SECONDS} s")

    def _complain(self, what: str) -> None:
        log.warning("the notification command %s", what)
        self._server.broadcast(Notice(f"The notification command {what}"))
