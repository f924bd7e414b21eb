"""Passing the live terminals to a new server, which may be a later version. A field added here needs a default.

The old server starts the new one and waits until that has loaded its code. Then, with its own loop stopped, it
sends the state and the descriptors and lets go of the lock. If the new one says that it runs, the old one exits
without a word to the children. If not, it takes the lock back and carries on.
"""

import array
import asyncio
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import msgspec
from msgspec import Struct

from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.control import Restarting, RestartServer
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.server.couriers import couriers_of
from ccsm_tui.server.pane import Pane
from ccsm_tui.server.session import Session
from ccsm_tui.terminal.pty import Handed
from ccsm_tui.terminal.state import EmulatorState, emulator_from, state_of

assert sys.platform != "win32"

TAKE_OVER = "--take-over"
_LOADED, _RUNNING = b"loaded\n", b"running\n"
_PATIENCE, _SETTLING_SECONDS, _DESCRIPTORS_AT_ONCE = 60, 20, 200


class _Child(Struct):
    terminal: Handed
    started: float
    home: str
    own_pid: int | None
    client: dict[str, bytes]
    status: str
    status_since: float
    asking: str | None
    reports: list[str]
    first_used: float | None


class _Pane(Struct):
    index: int
    emulator: EmulatorState
    problem: tuple[str | None, str | None]
    child: _Child | None


class _State(Struct):
    child_umask: int
    panes: list[_Pane]


class Inheritance(NamedTuple):
    channel: socket.socket
    state: _State
    listener: int
    terminals: list[int]


# The old server


async def restart(client: Connection, request: RestartServer, lock: filelock.BaseFileLock, listener: Any) -> None:
    server = client.server
    if server.is_restarting:
        raise CcsmError("the server is already restarting")
    server.is_restarting = True
    try:
        await _hand_over(server, request.python, lock, listener.sockets[0].fileno())
    finally:
        server.is_restarting = False
    client.send({"id": request.id, "ok": None})
    for connection in server.connections:
        connection.send(Restarting())
    os._exit(0)


async def _hand_over(server: Server, python: str, lock: filelock.BaseFileLock, listener: int) -> None:
    """If it returns, the new server has taken over, and this one must exit at once."""
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            try:
                command = [python, "-P", "-m", "ccsm_tui.server", TAKE_OVER]
                end = theirs.fileno()
                heir = subprocess.Popen(command, stdin=end, stdout=end, stderr=end, start_new_session=True)
            except OSError as error:
                raise CcsmError(f"cannot run {python}: {error.strerror}; the old server carries on") from error
        try:
            ours.settimeout(_PATIENCE)
            await asyncio.to_thread(_expect, ours, _LOADED)
            await _settle(server)
            _send(ours, server, listener)
            lock.release()
            _expect(ours, _RUNNING)
        except BaseException as error:
            heir.kill()
            heir.wait()
            if not lock.is_locked:
                lock.acquire()
                Path(server.paths.pid).write_text(str(os.getpid()))
            if isinstance(error, OSError):
                raise CcsmError(f"the new server could not start, so the old one carries on: {error}") from error
            raise


def _expect(channel: socket.socket, word: bytes) -> None:
    said = b""
    while not said.endswith(word):
        if not (data := channel.recv(4096)):
            raise OSError(said.decode(errors="replace").strip().rpartition("\n")[2] or "it exited")
        said = said[-4096:] + data


async def _settle(server: Server) -> None:
    """Until no request is half done and no prompt half typed. Meanwhile clients' new ones are served too."""
    deadline = asyncio.get_running_loop().time() + _SETTLING_SECONDS
    while (
        server.requests_at_work > 1
        or couriers_of(server).is_typing
        or any(s.transition.locked() for s in server.sessions)
    ):
        if asyncio.get_running_loop().time() > deadline:
            raise CcsmError("the server is busy, as with a clone or a trim; try again when that has finished")
        await asyncio.sleep(0.02)


def _send(channel: socket.socket, server: Server, listener: int) -> None:
    descriptors, panes = [listener], []
    for session in server.sessions:
        if pane := session.pane:
            pane.catch_up()
            child = None
            if pane.pty and (agent := session.agent) and (tracker := session.tracker):
                descriptor, terminal = pane.pty.handed()
                descriptors.append(descriptor)
                client = {name: os.fsencode(value) for name, value in (session.client or {}).items() if name.isascii()}
                process = (terminal, agent.started, str(agent.home), agent.own_pid, client)
                status = (
                    session.status,
                    session.status_since,
                    session.asking,
                    tracker.reports.payloads(),
                    tracker.first_used,
                )
                child = _Child(*process, *status)
            panes.append(_Pane(session.index, state_of(pane.emulator), (session.problem, session.remedy), child))
    state = msgspec.msgpack.encode(_State(server.child_umask, panes))
    channel.sendall(array.array("Q", [len(state), len(descriptors)]).tobytes() + state)
    for start in range(0, len(descriptors), _DESCRIPTORS_AT_ONCE):
        socket.send_fds(channel, [b"."], descriptors[start : start + _DESCRIPTORS_AT_ONCE])


# The new server


def receive() -> Inheritance:
    channel = socket.socket(fileno=os.dup(0))
    channel.sendall(_LOADED)

    def exactly(size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            data += channel.recv(min(size - len(data), 1 << 20)) or sys.exit("the old server has gone")
        return data

    size, count = array.array("Q", exactly(16))
    state, descriptors = msgspec.msgpack.decode(exactly(size), type=_State), list[int]()
    while len(descriptors) < count:
        descriptors += socket.recv_fds(channel, 1, _DESCRIPTORS_AT_ONCE)[1] or sys.exit("the terminals did not arrive")
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return Inheritance(channel, state, descriptors[0], descriptors[1:])


def put_panes_back(server: Server, inheritance: Inheritance) -> dict[Session, _Child]:
    """Before the features are installed, so that none takes a running session for one that a crash ended."""
    terminals, running = iter(inheritance.terminals), {}
    for handed in inheritance.state.panes:
        session = server.sessions.find(str(handed.index))
        session.pane = Pane(emulator_from(handed.emulator, server.settings.refresh().scrollback_lines))
        session.problem, session.remedy = handed.problem
        if child := handed.child:
            session.pane.pty = server.pool.adopt(next(terminals), child.terminal, session.pane)
            notes = server.lifecycle.notes_of(session)
            session.agent = RunningAgent(
                child.terminal.pid, child.started, Path(child.home), own_pid=child.own_pid, notes=notes
            )
            session.client = {name: os.fsdecode(value) for name, value in child.client.items()}
            session.status, session.status_since, session.asking = child.status, child.status_since, child.asking  # type: ignore[assignment]
            running[session] = child
    return running


def carry_on(server: Server, inheritance: Inheritance, running: dict[Session, _Child]) -> None:
    """Nothing has been read from a terminal yet, so until this returns the old server can still take them back."""
    for session, child in running.items():
        server.lifecycle.follow(session, "carried over")
        if session.tracker:
            session.tracker.carry_on(session.record, child.reports, child.status in ("done", "error"), child.first_used)
    inheritance.channel.sendall(_RUNNING)
    inheritance.channel.close()
