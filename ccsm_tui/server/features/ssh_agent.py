"""Keeping `SSH_AUTH_SOCK` alive in running agents. Each has a link of its own, which follows the user's logins."""

import asyncio
import contextlib
import os

from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.environment import SSH_AGENT, ssh_agent_link
from ccsm_tui.server.session import Session

# sshd removes its socket a moment after the connection ends.
_AFTER_LOGOUT_SECONDS = 0.5


def install(server: Server) -> None:
    recent: list[str] = []

    def link_of(session: Session) -> str:
        return ssh_agent_link(server.paths.socket, session.index)

    def review(login: str | None = None) -> None:
        """`login` is that of a window over SSH. The one before it may be a dropped link that sshd still holds."""
        live = next(filter(os.path.exists, recent), None)
        for session in server.sessions if live else ():
            if session.agent and os.path.islink(link := link_of(session)):
                was_over_ssh = "SSH_CONNECTION" in (session.client or {})
                if (login and was_over_ssh) or not os.path.exists(link):
                    point(link, login or str(live))

    def on_client(connection: Connection) -> None:
        socket = connection.environment.get(SSH_AGENT, "")
        # A command inside a pane has that pane's link.
        if os.path.isabs(socket) and os.path.dirname(socket) != server.paths.data and os.path.exists(socket):
            recent[:] = [socket, *(other for other in recent[:8] if other != socket and os.path.exists(other))]
            review(socket if connection.window and "SSH_CONNECTION" in connection.environment else None)

    def on_started(session: Session) -> None:
        if (socket := (session.client or {}).get(SSH_AGENT)) and not os.path.exists(link_of(session)):
            point(link_of(session), os.path.realpath(socket))

    def on_ended(session: Session, status: int) -> None:
        with contextlib.suppress(OSError):
            os.unlink(link_of(session))

    def on_disconnected(connection: Connection) -> None:
        if connection.environment_json and "SSH_CONNECTION" in connection.environment:
            asyncio.get_running_loop().call_later(_AFTER_LOGOUT_SECONDS, review)

    server.greeted.connect(on_client)
    server.attached.connect(on_client)
    server.disconnected.connect(on_disconnected)
    server.sessions.started.connect(on_started)
    server.sessions.ended.connect(on_ended)


def point(link: str, target: str) -> None:
    with contextlib.suppress(OSError):
        os.symlink(target, draft := f"{link}.new")
        os.replace(draft, link)
