"""Getting a workspace or a worktree ready for a new session, and telling the client how far that is."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Coroutine
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.places import Preparing, Step
from ccsm_tui.protocol.sessions import NewSession
from ccsm_tui.safety.errors import explained
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.store.settings import Repo
from ccsm_tui.text import one_line
from ccsm_tui.workspaces import clones, repos
from ccsm_tui.workspaces.git import Checkout
from ccsm_tui.workspaces.layout import checkouts_of, is_inside
from ccsm_tui.workspaces.places import Places
from ccsm_tui.workspaces.worktrees import Worktree

_AT_ONCE, _REPORT_SECONDS = 8, 0.08
_under_way: dict[Connection, asyncio.Task[None]] = {}


class Start(NamedTuple):
    cwd: str
    base: str | None = None


@cache
def places_of(server: Server) -> Places:
    def user_of(place: Path) -> str | None:
        for session in server.sessions:
            record = session.record
            named = (*record.args, *(word.partition("=")[2] for word in record.args))
            if any(is_inside(folder, place) for folder in (record.cwd, *(old.cwd for old in record.earlier), *named)):
                return session.label
        return None

    return Places(server.registry, user_of)


def cancel(connection: Connection) -> None:
    if task := _under_way.get(connection):
        task.cancel()


@contextlib.asynccontextmanager
async def place_for(connection: Connection, request: NewSession) -> AsyncIterator[Start]:
    """If the session does not start inside this, what was made only for it is taken back."""
    cwd = os.path.realpath(request.cwd)
    if request.workspace and request.worktree is not None:
        raise CcsmError("a session starts in a workspace or in a worktree, not both")
    if request.workspace:
        async with _workspace(connection, request.repos, cwd) as start:
            yield start
    elif request.worktree is not None:
        async with _worktree(connection, request.worktree.strip(), cwd) as start:
            yield start
    else:
        yield Start(cwd, await commit_in(cwd))


async def commit_in(cwd: str) -> str | None:
    """The base of a session that starts there now."""
    found = checkouts_of(cwd)
    return await asyncio.to_thread(Checkout(found[0]).head) if len(found) == 1 else None


def _work_folder(server: Server) -> Path:
    return Path(Path.home(), os.path.expanduser(server.settings.last_good.work_folder)).resolve()


@contextlib.asynccontextmanager
async def _workspace(connection: Connection, given: list[str] | None, cwd: str) -> AsyncIterator[Start]:
    server, places, saved = connection.server, places_of(connection.server), connection.server.settings.last_good.repos
    wanted = repos.resolve([repo.name for repo in saved if repo.selected] if given is None else given, saved, cwd)
    progress, turns = _Progress(connection, [repo.name for repo in wanted]), asyncio.Semaphore(_AT_ONCE)
    with explained("make a workspace"):
        path = await places.free_workspace(_work_folder(server), wanted, connection.environment)

    async def bring(repo: Repo, step: Step) -> None:
        async with turns:
            progress.report(step, "fetching" if (path / repo.name).exists() else "cloning", None)
            try:
                await clones.bring(repo, path, connection.environment, partial(progress.report, step))
            except clones.StuckError:
                places.passed_over.add(path)
                raise

    async def bring_all() -> None:
        # One failure does not stop the others, so that trying again has less to do.
        async with asyncio.TaskGroup() as group:
            for repo, step in zip(wanted, progress.steps, strict=True):
                group.create_task(progress.see_through(step, bring(repo, step)))

    try:
        with places.holding(path):
            await progress.run(bring_all(), "cannot clone")
            yield Start(str(path))
    except BaseException:
        places.drop_if_empty(path)
        raise


@contextlib.asynccontextmanager
async def _worktree(connection: Connection, branch: str, cwd: str) -> AsyncIterator[Start]:
    places, settings = places_of(connection.server), connection.server.settings.last_good
    worktree = await asyncio.to_thread(Worktree, cwd, branch, connection.environment)
    progress = _Progress(connection, [branch])
    with explained("make a worktree"):
        path = worktree.claim_folder(_work_folder(connection.server))
    try:
        with places.holding(path):
            making = worktree.make(
                settings.worktree_copy, settings.worktree_setup, partial(progress.report, progress.steps[0])
            )
            await progress.run(progress.see_through(progress.steps[0], making), "cannot make a worktree on")
            with explained("make a worktree"):
                places.record(path, await asyncio.to_thread(Checkout(path).git_folder), worktree.source.path)
            yield Start(str(worktree.cwd), worktree.base)
    except BaseException:
        await asyncio.shield(asyncio.to_thread(worktree.take_back))
        raise


class _Progress:
    def __init__(self, connection: Connection, names: list[str]) -> None:
        self._connection, self.steps = connection, [Step(name) for name in names]
        self._timer: asyncio.TimerHandle | None = None

    def report(self, step: Step, doing: str, share: float | None) -> None:
        step.doing, step.share = one_line(doing)[:200], share
        self._timer = self._timer or asyncio.get_running_loop().call_later(_REPORT_SECONDS, self._send)

    def _send(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        self._connection.send(Preparing(self.steps))

    async def see_through(self, step: Step, work: Coroutine[Any, Any, None]) -> None:
        try:
            with explained("write"):
                await work
        except CcsmError as error:
            step.problem = str(error)
        step.is_done = True
        self.report(step, "failed" if step.problem else "ready", step.share if step.problem else 1.0)

    async def run(self, work: Coroutine[Any, Any, None], failure: str) -> None:
        task = _under_way[self._connection] = asyncio.create_task(work)
        if self._connection not in self._connection.server.connections:
            task.cancel()
        self._send()
        try:
            await task
        except asyncio.CancelledError:
            if (own := asyncio.current_task()) and own.cancelling():
                raise
            raise CcsmError("cancelled; no session was started") from None
        finally:
            _under_way.pop(self._connection, None)
            self._send()
        if failed := [f"{failure} {step.name}: {step.problem}" for step in self.steps if step.problem]:
            raise CcsmError("; ".join(failed))
