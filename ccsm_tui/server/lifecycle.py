"""Starting and stopping the child of a session."""

import asyncio
import contextlib
import logging
import os
import shutil
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from ccsm_tui.agents.homes import home_of
from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.launch import Launch, Mode
from ccsm_tui.agents.launchers import LAUNCHERS
from ccsm_tui.agents.usage import Usage
from ccsm_tui.errors import CcsmError
from ccsm_tui.server import environment
from ccsm_tui.server.pane import Pane
from ccsm_tui.server.session import Session
from ccsm_tui.server.sessions import Sessions
from ccsm_tui.server.usages import Usages
from ccsm_tui.store.paths import Paths
from ccsm_tui.store.records import SessionRecord
from ccsm_tui.store.registry import Registry
from ccsm_tui.store.settings import Cli
from ccsm_tui.store.settings_file import SettingsFile
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.pty import Spawn

log = logging.getLogger(__name__)


class Lifecycle:
    def __init__(
        self, sessions: Sessions, settings: SettingsFile, registry: Registry, paths: Paths, spawn: Spawn
    ) -> None:
        self._sessions, self._settings, self._registry = sessions, settings, registry
        self._paths, self._spawn = paths, spawn
        self._usages = Usages(registry)
        self._shutting_down = False
        # Awaited with the CLI's config folder before a resume. One may mend things, or refuse with CcsmError.
        self.before_resume: list[Callable[[Session, Path], Awaitable[None]]] = []

    def pane_of(self, session: Session) -> Pane:
        """The session's pane, rebuilt from its stored screen if it has not run under this server."""
        if session.pane is None:
            size, dump = self._registry.screen(session.index) or (session.record.size, "")
            emulator = Emulator(*size, self._settings.last_good.scrollback_lines)
            emulator.feed(dump.encode())
            session.pane = Pane(emulator)
        return session.pane

    async def create(
        self, record: SessionRecord, client: Mapping[str, str], args: list[str], fork_of: str | None = None
    ) -> Session:
        """Add a session and start it. If it cannot start, no row is left."""
        self._locate(record, client)
        session = self._sessions.add(record)
        try:
            async with session.transition:
                await self._start(session, client, "first" if fork_of is None else "fork", args, fork_of or None)
        except BaseException:
            self._sessions.remove(session)
            raise
        return session

    async def resume(self, session: Session, client: Mapping[str, str]) -> None:
        async with session.transition:
            if session.agent or session not in self._sessions:
                return
            try:
                await self._start(session, client, "resume", session.record.args, session.record.guid)
            except CcsmError as error:
                self._sessions.set_status(session, "stopped")
                self._sessions.set_problem(session, str(error))
                raise

    async def stop(self, session: Session, still_wanted: bool = False) -> None:
        async with session.transition:
            if not still_wanted:
                self._sessions.update(session, wanted=False)
            if (pane := session.pane) and pane.pty:
                self._sessions.ending.emit(session)
                gone = asyncio.Event()
                pane.exited.connect(lambda status: gone.set())
                pane.frozen = True
                pane.pty.stop()
                await gone.wait()

    async def shut_down(self) -> None:
        self._shutting_down = True
        await asyncio.gather(*(self.stop(session, still_wanted=True) for session in self._sessions))

    def _locate(self, record: SessionRecord, client: Mapping[str, str]) -> tuple[Cli, str, dict[str, str]]:
        """The CLI's settings, its program and its environment."""
        settings = self._settings.require()
        is_bare_command = record.command and (record.kind == "custom" and record.cli not in settings.clis)
        cli = Cli() if is_bare_command else settings.cli(record.cli)
        env = environment.for_child(client, cli, record, self._paths.socket)
        if not os.path.isdir(record.cwd):
            raise CcsmError(f"the folder {record.cwd} does not exist")
        command = os.path.expanduser(record.command or cli.command or env.get("SHELL", "sh"))
        path = os.pathsep.join(os.path.join(record.cwd, entry) for entry in os.get_exec_path(env))
        program = shutil.which(os.path.join(record.cwd, command) if os.sep in command else command, path=path)
        if program is None:
            raise CcsmError(f"{command} is not installed, or not on PATH; install it or set its command in config.toml")
        return cli, program, env

    async def _start(
        self, session: Session, client: Mapping[str, str], mode: Mode, args: list[str], guid: str | None
    ) -> None:
        record = session.record
        cli, program, env = self._locate(record, client)
        self._sessions.set_status(session, "starting")
        launcher, home = LAUNCHERS[record.kind], home_of(record.kind, env, record.cwd)
        usage = await self._usages.of(program, env, record.cwd) if home else Usage()
        if mode == "resume":
            for step in self.before_resume:
                await step(session, Path(home))
            mode = self._how_to_resume(session, Path(home))
        standing = cli.args if mode == "first" else launcher.lasting_args(cli.args, usage)
        name = f"{self._settings.last_good.machine_name} - {session.record.name}"
        plan = launcher.plan(Launch(mode, [*standing, *args], guid, name, cli, usage, home, record.cwd))
        if self._shutting_down:
            raise CcsmError("the server is stopping")
        # Saved before the child exists, so that no crash can leave a conversation without its row.
        lasting = launcher.lasting_args(args, usage)
        self._sessions.update(session, guid=plan.guid, args=lasting, wanted=True, archived=False, asleep=False)
        self._run(session, [program, *plan.args], env | plan.env, Path(home))

    def _how_to_resume(self, session: Session, home: Path) -> Mode:
        record, identity = session.record, IDENTITIES.get(session.record.kind)
        if identity is None or (record.guid and identity.find_transcript(home, record.guid, record.cwd)):
            return "resume"
        if record.has_transcript:
            raise CcsmError(f"the transcript of {session.label} is gone from {home}")
        return "reopen"

    def _run(self, session: Session, argv: list[str], env: dict[str, str], home: Path) -> None:
        size = session.pane.emulator.size if session.pane else session.record.size
        pane, started = Pane(Emulator(*size, self._settings.last_good.scrollback_lines)), time.time()
        try:
            pid = pane.start(self._spawn, argv, session.record.cwd, env)
        except OSError as error:
            raise CcsmError(f"cannot start {argv[0]}: {error.args[-1]}") from error
        session.pane, session.agent, session.problem = pane, RunningAgent(pid, started, home), None
        pane.reported.connect(lambda report: self._sessions.reported.emit(session, report))
        pane.exited.connect(lambda status: self._on_exit(session, pane, status))
        log.info("session %d started as pid %d", session.index, pid)
        self._sessions.started.emit(session)
        self._sessions.changed.emit(session)

    def _on_exit(self, session: Session, pane: Pane, status: int) -> None:
        log.info("session %d ended with status %d", session.index, status)
        self._sessions.ended.emit(session, status)
        session.agent = None
        if status and not pane.frozen:
            how = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            session.problem = f"{session.record.cli} {how}"
        elif not pane.frozen:
            with contextlib.suppress(CcsmError):
                self._sessions.update(session, wanted=False)
        self._sessions.set_status(session, "asleep" if session.record.asleep else "stopped")
