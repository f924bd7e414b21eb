"""The workspaces and worktrees that ccsm made: which are free, and which may be deleted.

A place is ccsm's only while the registry lists it and its marker file holds the same token. A folder that another
program has made at the same path is therefore never touched.
"""

import asyncio
import contextlib
import itertools
import os
import shutil
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import psutil
from msgspec import Struct

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.registry import Registry
from ccsm_tui.store.settings import Repo
from ccsm_tui.workspaces import repos, umask, unsaved
from ccsm_tui.workspaces.git import Checkout, Environment, is_ours
from ccsm_tui.workspaces.layout import MARKER, PARTIAL, WORKSPACE_NAME, clones_in, is_inside


class Place(Struct):
    kind: Literal["workspace", "worktree"]
    token: str
    marker: str
    source: str = ""  # the checkout that a worktree was made from


class Places:
    def __init__(self, registry: Registry, user_of: Callable[[Path], str | None]) -> None:
        """`user_of` names a session that refers to the folder."""
        self._registry, self._user_of = registry, user_of
        self._made = registry.fact("places", dict[str, Place]) or {}
        self._held: set[Path] = set()
        self.passed_over: set[Path] = set()  # they could not be brought up to date
        # Awaited before a place is deleted or given to other work.
        self.before_letting_go: list[Callable[[Path], Awaitable[None]]] = []

    def all(self) -> dict[Path, Place]:
        return {Path(path): place for path, place in self._made.items() if os.path.isdir(path) and _is_intact(place)}

    def around(self, folder: str) -> Path | None:
        return next((path for path in self.all() if is_inside(folder, path)), None)

    def handed_out(self, folder: str) -> float | None:
        """When the workspace around the folder was last given to new work, if it is in one."""
        place = self._made.get(str(self.around(folder)))
        return os.path.getmtime(place.marker) if place and place.kind == "workspace" else None

    def record(self, path: Path, marker_folder: Path, source: Path | None = None) -> None:
        kind: Literal["workspace", "worktree"] = "worktree" if source else "workspace"
        place = Place(kind, uuid.uuid4().hex, str(marker_folder / MARKER), str(source or ""))
        Path(place.marker).write_text(place.token)
        self._save(self._made | {str(path): place})

    def forget(self, path: Path) -> None:
        self.passed_over.discard(path)
        self._save({other: place for other, place in self._made.items() if other != str(path)})

    def _save(self, made: dict[str, Place]) -> None:
        self._registry.set_fact("places", made)
        self._made = made

    @contextlib.contextmanager
    def holding(self, path: Path) -> Iterator[None]:
        """Until a session refers to it, this is what keeps a place from being handed out or deleted."""
        self._held.add(path)
        try:
            yield
        finally:
            self._held.discard(path)

    def _occupant(self, path: Path) -> str | None:
        if path in self._held:
            return "it is being prepared"
        return f"{user} uses it" if (user := self._user_of(path)) else None

    async def _let_go(self, path: Path) -> None:
        for step in self.before_letting_go:
            await step(path)

    async def free_workspace(self, work_folder: Path, wanted: Sequence[Repo], environment: Environment) -> Path:
        """Hold it before anything else is awaited."""
        ours = [path for path, place in self.all().items() if place.kind == "workspace" and path.parent == work_folder]
        for path in sorted(ours, key=lambda path: (len(path.name), path.name)):
            if not (path in self.passed_over or self._occupant(path)):
                with self.holding(path):
                    await self._let_go(path)
                    fits = await asyncio.to_thread(_is_reusable, path, wanted, environment)
                if fits and not self._user_of(path):
                    os.utime(path / MARKER)
                    return path
        umask.make_folder(work_folder, exist_ok=True)
        for path in (work_folder / f"ws-{number}" for number in itertools.count(1)):
            with contextlib.suppress(FileExistsError):
                # A session whose folder was deleted still refers to it.
                if not self._occupant(path):
                    umask.make_folder(path)
                    break
        self.record(path, path)
        return path

    def drop_if_empty(self, workspace: Path) -> None:
        with contextlib.suppress(OSError, CcsmError):
            if os.listdir(workspace) == [MARKER]:
                (workspace / MARKER).unlink()
                workspace.rmdir()
                self.forget(workspace)

    async def obstacle(self, path: Path, environment: Environment) -> str | None:
        """Why the place must not be deleted."""
        if occupant := self._occupant(path):
            return occupant
        return await asyncio.to_thread(_loss, path, self._made[str(path)], environment) or self._occupant(path)

    async def delete(self, path: Path, environment: Environment) -> str | None:
        """Returns the obstacle, if there is one."""
        place = self._made[str(path)]
        if not self._occupant(path):
            with self.holding(path):
                await self._let_go(path)
        if obstacle := await self.obstacle(path, environment):
            return obstacle
        with self.holding(path):
            await asyncio.to_thread(_delete, path, place, environment)
        self.forget(path)
        return None


def _is_intact(place: Place) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return Path(place.marker).read_text() == place.token
    return False


def _visitor(path: Path) -> str | None:
    for process in psutil.process_iter(("cwd", "name"), ad_value=None):
        if process.info["cwd"] and is_inside(process.info["cwd"], path):
            with contextlib.suppress(psutil.NoSuchProcess):
                if not _only_looks(process):
                    return f"process {process.pid} ({process.info['name']}) is working in it"
    return None


def _only_looks(process: psutil.Process) -> bool:
    """ccsm may be counting the changed lines there at any time."""
    with contextlib.suppress(psutil.AccessDenied):
        return is_ours(process.cmdline()) or process.status() == psutil.STATUS_ZOMBIE
    return False


def _is_reusable(workspace: Path, wanted: Sequence[Repo], environment: Environment) -> bool:
    """One with a clone that was not asked for is not: the agent would see it, and its ignored files may matter."""
    assert WORKSPACE_NAME.fullmatch(workspace.name)
    addresses = {repo.name: repos.address(repo.url) for repo in wanted}
    for clone in clones_in(workspace):
        if addresses.get(clone.name) != repos.address(Checkout(clone, environment).origin() or "?"):
            return False
    if unsaved.in_workspace(workspace, environment, count_ignored=False) or _visitor(workspace):
        return False
    for left_by_a_crash in workspace.glob(f"{PARTIAL}*"):
        shutil.rmtree(left_by_a_crash)
    return True


def _loss(path: Path, place: Place, environment: Environment) -> str | None:
    if place.kind == "workspace":
        return unsaved.in_workspace(path, environment, count_ignored=True) or _visitor(path)
    return unsaved.in_worktree(Checkout(path, environment), Path(place.source)) or _visitor(path)


def _delete(path: Path, place: Place, environment: Environment) -> None:
    if place.kind == "worktree":
        worktree = Checkout(path, environment)
        # Git refuses one with submodules, however clean they are.
        force = ["--force"] * (worktree.git_folder() / "modules").exists()
        Checkout(worktree.shared_folder(), environment).run("worktree", "remove", *force, "--", str(path))
        with contextlib.suppress(OSError):
            path.parent.rmdir()
    else:  # renamed first, so that half of one is never taken for a workspace
        shutil.rmtree(path.rename(path.with_name(f"{PARTIAL}{place.token}")))
