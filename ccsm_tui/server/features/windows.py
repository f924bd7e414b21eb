"""Attaching windows, and keeping them told about rows, panes, bells and the clipboard."""

import asyncio
import base64
import contextlib
import time

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import windows as messages
from ccsm_tui.protocol.layout import Layout
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session
from ccsm_tui.server.window import Window
from ccsm_tui.terminal.screen import Report


def install(server: Server) -> None:
    _Windows(server)


def _window_of(connection: Connection) -> Window:
    if connection.window is None:
        raise CcsmError("a window must attach first")
    return connection.window


class _Windows:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._changed: dict[int, Session] = {}
        self._last_bell = 0.0
        # Kept across restarts, for panes that start while no window is attached.
        self._colours = server.registry.fact("colours", dict[str, int]) or {}
        server.handle(messages.Attach, self._attach)
        server.handle(messages.Show, lambda client, show: _window_of(client).show(show.panes, show.focused))
        server.handle(messages.PaneInput, lambda client, event: _window_of(client).take_input(event))
        server.handle(messages.WindowFocus, lambda client, focus: _window_of(client).set_focus(focus.gained))
        server.handle(messages.FramesPainted, lambda client, _: _window_of(client).confirm_painted())
        server.handle(messages.EnterScrollback, self._enter_scrollback)
        server.handle(messages.SaveLayout, lambda _, save: server.registry.set_fact("layout", save.layout, False))
        server.handle(messages.SetColours, self._set_colours)
        server.answering.connect(self._send_rows)
        server.disconnected.connect(self._detach)
        server.sessions.changed.connect(self._queue_row)
        server.sessions.removed.connect(self._on_removed)
        server.sessions.started.connect(self._on_started)
        server.sessions.reported.connect(self._on_report)
        server.sessions.looked_at.connect(self._on_looked_at)

    def _by_last_use(self) -> list[Window]:
        windows = (connection.window for connection in self._server.connections if connection.window)
        return sorted(windows, key=lambda window: window.last_used)

    def _attach(self, connection: Connection, request: messages.Attach) -> messages.Attached:
        server = self._server
        connection.window = connection.window or Window(connection)
        asyncio.get_running_loop().call_soon(server.attached.emit, connection)
        rows = [session.row() for session in server.sessions]
        return messages.Attached(rows, server.settings.last_good, server.registry.fact("layout", Layout))

    def _detach(self, connection: Connection) -> None:
        if connection.window:
            connection.window.close()
            for window in self._by_last_use():
                window.use()

    def _enter_scrollback(self, connection: Connection, request: messages.EnterScrollback) -> None:
        window = _window_of(connection)
        if view := window.views.get(request.session):
            view.scrollback.enter()
            window.refresh(view)

    def _set_colours(self, connection: Connection, request: messages.SetColours) -> None:
        colours = {key: value & 0xFFFFFF for key, value in request.colours.items()}
        if colours != self._colours:
            self._colours = colours
            self._server.registry.set_fact("colours", colours, durable=False)
            for session in self._server.sessions:
                if session.agent and session.pane:
                    session.pane.emulator.set_outer_colours(colours)
                    session.pane.send_replies()

    def _queue_row(self, session: Session) -> None:
        if not self._changed:
            asyncio.get_running_loop().call_soon(self._send_rows)
        self._changed[session.index] = session

    def _send_rows(self) -> None:
        changed, self._changed = self._changed.values(), {}
        if rows := [session.row() for session in changed if session in self._server.sessions]:
            self._server.broadcast(messages.RowsChanged(rows))

    def _on_removed(self, session: Session) -> None:
        for window in self._by_last_use():
            window.drop(session.index)
        self._server.broadcast(messages.RowsChanged(removed=[session.index]))

    def _on_started(self, session: Session) -> None:
        self._server.lifecycle.pane_of(session).emulator.set_outer_colours(self._colours)
        for window in self._by_last_use():
            window.follow_new_pane(session)

    def _on_looked_at(self, session: Session) -> None:
        self._server.sessions.update(session, durable=False, last_used=time.time())

    def _on_report(self, session: Session, report: Report) -> None:
        event: messages.Bell | messages.Clipboard | None = None
        if report.kind == "bell" and time.monotonic() - self._last_bell > 0.1:
            self._last_bell, event = time.monotonic(), messages.Bell(session.index)
        elif report.kind == "52":
            # A request to read the clipboard is "?", which is not base64 and so is never answered.
            with contextlib.suppress(ValueError):
                text = base64.b64decode(report.payload.partition(";")[2], validate=True).decode()
                event = messages.Clipboard(text) if text else None
        for connection in self._server.connections if event else ():
            if connection.window and connection.window.shows(session):
                connection.send(event)
