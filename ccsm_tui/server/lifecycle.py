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
from ccsm_tui.agents.hooks import Integration
from ccsm_tui.agents.identities import IDENTITIES
from ccsm_tui.agents.identity import RunningAgent
from ccsm_tui.agents.launch import Launch, Mode, Plan
from ccsm_tui.agents.launchers import LAUNCHERS
from ccsm_tui.agents.usage import Usage
from ccsm_tui.errors import CcsmError
from ccsm_tui.safety.errors import FixableError, explained
from ccsm_tui.safety.vault import Conversation, Vault
from ccsm_tui.server import environment, folders, openings
from ccsm_tui.server.exits import Exits, Origin
from ccsm_tui.server.pane import Pane
from ccsm_tui.server.session import Session
from ccsm_tui.server.sessions import Sessions
from ccsm_tui.server.usages import Usages
from ccsm_tui.store.paths import Paths
from ccsm_tui.store.records import Run, SessionRecord
from ccsm_tui.store.registry import Registry
from ccsm_tui.store.settings import Cli
from ccsm_tui.store.settings_file import SettingsFile
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.pty import Pool
from ccsm_tui.text import short_path

log = logging.getLogger(__name__)
# Long enough to read what a hidden pane has printed and the next batch would have taken.
_DRAIN_SECONDS = 0.02


class Lifecycle:
    def __init__(
        self, sessions: Sessions, settings: SettingsFile, registry: Registry, paths: Paths, pool: Pool
    ) -> None:
        self._sessions, self._settings, self._registry = sessions, settings, registry
        self._paths, self._pool = paths, pool
        self._usages, self._exits = Usages(registry), Exits(sessions)
        self._shutting_down = False
        # Awaited with the CLI's config folder before a resume. One may mend things, or refuse with CcsmError.
        self.before_resume: list[Callable[[Session, Path], Awaitable[None]]] = []
        # Likewise with the GUID of any conversation that a CLI is about to read, to resume it or to fork it.
        self.before_reading: list[Callable[[Session, Path, str], Awaitable[None]]] = []
        # Awaited once a child that was told to stop has gone.
        self.after_stop: list[Callable[[Session], Awaitable[None]]] = []
        self.vault = Vault(paths.data)
        sessions.removed.connect(lambda session: shutil.rmtree(self.notes_of(session), ignore_errors=True))

    def pane_of(self, session: Session) -> Pane:
        """The session's pane, rebuilt from its stored screen if it has not run under this server."""
        if session.pane is None:
            size, dump = self._registry.screen(session.index) or (session.record.size, "")
            emulator = Emulator(*size, self._settings.last_good.scrollback_lines)
            emulator.feed(dump.encode())
            session.pane = Pane(emulator)
        return session.pane

    def home_of(self, session: Session) -> Path:
        """The config folder that holds the session's conversations."""
        record = session.record
        configured = self._settings.last_good.clis.get(record.cli, Cli()).env
        return Path(record.home or home_of(record.kind, configured | record.env, record.cwd))

    def conversation_of(self, session: Session, guid: str) -> Conversation:
        """Its present conversation, or one of its earlier ones."""
        record = session.record
        cwd = next((old.cwd for old in record.earlier if old.guid == guid), record.cwd)
        return Conversation(record.kind, self.home_of(session), guid, cwd)

    def notes_of(self, session: Session) -> Path:
        """A folder for the files of the session's latest launch."""
        return Path(self._paths.data, "launches", str(session.index))

    async def create(
        self, record: SessionRecord, client: Mapping[str, str], args: list[str], fork_of: str | None = None
    ) -> Session:
        """Add a session and start it. If it cannot start, no row is left."""
        self.locate(record, client)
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
                self._sessions.set_status(session, "starting")
                await openings.wait_for_last_child(session.record)
                for step in self.before_resume:
                    await step(session, self.home_of(session))
                folders.require(session)
                mode, guid = await self._how_to_resume(session)
                await self._start(session, client, mode, session.record.args, guid)
            except CcsmError as error:
                self._sessions.set_problem(session, str(error), getattr(error, "remedy", None))
                raise
            finally:
                if not session.agent:
                    self._sessions.set_status(session, "stopped")

    async def stop(self, session: Session, still_wanted: bool = False) -> None:
        async with session.transition:
            if not still_wanted:
                self._sessions.update(session, wanted=False)
            if not ((pane := session.pane) and pane.pty):
                return
            gone = asyncio.Event()
            pane.exited.connect(lambda status: gone.set())
            unwatch = pane.watch(lambda: None)
            await asyncio.sleep(_DRAIN_SECONDS)
            unwatch()
            if pane.pty:
                self._sessions.ending.emit(session)
                pane.frozen = True
                pane.pty.stop()
            await gone.wait()
            for step in self.after_stop:
                await step(session)

    async def shut_down(self) -> None:
        self._shutting_down = True
        self._exits.hold()
        await asyncio.gather(*(self.stop(session, still_wanted=True) for session in self._sessions))

    def locate(self, record: SessionRecord, client: Mapping[str, str]) -> tuple[Cli, str, dict[str, str]]:
        """The CLI's settings, its program and its environment."""
        settings = self._settings.require()
        is_bare_command = record.command and (record.kind == "custom" and record.cli not in settings.clis)
        cli = Cli() if is_bare_command else settings.cli(record.cli)
        env = environment.for_child(client, cli, record, self._paths.socket)
        if not os.path.isdir(record.cwd):
            raise CcsmError(f"the folder {record.cwd} does not exist")
        command = os.path.expanduser(record.command or cli.command or env.get("SHELL") or env.get("COMSPEC", "sh"))
        path = os.pathsep.join(os.path.join(record.cwd, entry) for entry in os.get_exec_path(env))
        program = shutil.which(os.path.join(record.cwd, command) if os.sep in command else command, path=path)
        if program is None:
            raise CcsmError(f"{command} is not installed, or not on PATH; install it or set its command in config.toml")
        return cli, program, env

    async def _how_to_resume(self, session: Session) -> tuple[Mode, str | None]:
        record, home = session.record, self.home_of(session)
        if record.kind not in IDENTITIES:
            return "resume", record.guid
        if record.guid:
            await openings.require_closed(self._sessions, session, home, record.guid)
            if await self.is_readable(session, home, record.guid):
                self._sessions.update(session, has_transcript=True, fork_of=None)
                return "resume", record.guid
        # A fork has no transcript of its own until its first prompt.
        if record.fork_of and await self.is_readable(session, home, record.fork_of):
            return "fork", record.fork_of
        if record.has_transcript or record.fork_of:
            advice = f"`ccsm recover {session.index}` starts afresh from what is left"
            gone = f"the transcript is gone from {short_path(str(home))}, and ccsm has no copy"
            raise FixableError(f"{gone}; {advice}", "recover")
        return "reopen", record.guid

    async def is_readable(self, session: Session, home: Path, guid: str) -> bool:
        for step in self.before_reading:
            await step(session, home, guid)
        find = IDENTITIES[session.record.kind].find_transcript
        return bool(await asyncio.to_thread(find, home, guid, session.record.cwd))

    async def _start(
        self, session: Session, client: Mapping[str, str], mode: Mode, args: list[str], guid: str | None
    ) -> None:
        record = session.record
        cli, program, env = self.locate(record, client)
        self._sessions.set_status(session, "starting")
        launcher, home = LAUNCHERS[record.kind], record.home or home_of(record.kind, env, record.cwd)
        usage = await self._usages.of(program, env, record.cwd) if home else Usage()
        standing = cli.args if mode == "first" else launcher.lasting_args(cli.args, usage)
        name, notes = f"{self._settings.last_good.machine_name} - {session.record.name}", self.notes_of(session)
        with explained("prepare the launch"):
            shutil.rmtree(notes, ignore_errors=True)
            notes.mkdir(parents=True)
            launch = Launch(mode, [*standing, *args], guid, name, cli, usage, home, record.cwd, notes)
            launch.name, launch.integration = record.name, Integration.called_for_by(self._settings.last_good)
            plan = launcher.plan(launch)
        has_transcript = await self._check(session, Path(home), plan) if mode != "resume" else record.has_transcript
        # Nothing is awaited from here on, so two launches of one conversation cannot both get past this.
        if home and plan.guid:
            openings.require_not_running(self._sessions, session, Path(home), plan.guid)
        if self._shutting_down:
            raise CcsmError("the server is stopping")
        # Saved before the child exists, so that no crash can leave a conversation without its row.
        self._sessions.update(
            session,
            guid=plan.guid,
            has_transcript=has_transcript,
            fork_of=plan.forks,
            home=home if home and Path(home) != self.home_of(session) else record.home,
            args=launcher.lasting_args(args, usage),
            inode=folders.inode(record.cwd),
            run=Run(time.time(), plan.guid, picked=bool(plan.picks)),
            wanted=True,
            archived=False,
            asleep=False,
        )
        session.client = client
        self._run(session, [program, *plan.args], env | plan.env, Path(home), "new" if mode == "first" else "resumed")
        self._sessions.set_problem(session, plan.notice)
        if plan.cwd:
            folders.follow(self._sessions, session, os.path.join(record.cwd, plan.cwd))

    async def _check(self, session: Session, home: Path, plan: Plan) -> bool:
        """Look at a conversation that the user's own arguments name. True if it is opened and has a transcript."""
        if plan.opens:
            openings.require_unclaimed(self._sessions, session, self.home_of, home, plan.opens)
        latest = await openings.latest_in_project(session.record, home) if plan.picks == "latest" else None
        if opened := plan.opens or latest:
            await openings.require_closed(self._sessions, session, home, opened)
        read = plan.opens or plan.forks
        return bool(read and await self.is_readable(session, home, read) and plan.opens)

    def _run(self, session: Session, argv: list[str], env: dict[str, str], home: Path, origin: Origin) -> None:
        size = session.pane.emulator.size if session.pane else session.record.size
        pane, started = Pane(Emulator(*size, self._settings.last_good.scrollback_lines)), time.time()
        try:
            pid = pane.start(self._pool, argv, session.record.cwd, env)
        except OSError as error:
            raise CcsmError(f"cannot start {argv[0]}: {error.args[-1]}") from error
        session.pane, session.agent = pane, RunningAgent(pid, started, home, notes=self.notes_of(session))
        log.info("session %d started as pid %d", session.index, pid)
        with contextlib.suppress(CcsmError):  # the child runs, whether or not this can be saved
            self._sessions.update_run(session, durable=False, pid=pid)
        self.follow(session, origin)

    def follow(self, session: Session, origin: Origin) -> None:
        """Its child has just started, or has been handed over by another server."""
        pane = self.pane_of(session)
        pane.reported.connect(lambda report: self._sessions.reported.emit(session, report))
        self._exits.watch(session, pane, origin)
        self._sessions.started.emit(session)
        self._sessions.changed.emit(session)
