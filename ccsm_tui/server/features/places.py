"""Requests about where a session can start, and about the workspaces and worktrees that ccsm made."""

import asyncio
import contextlib
import os
import shutil

from ccsm_tui.protocol import places as requests
from ccsm_tui.safety.errors import explained
from ccsm_tui.server import preparing
from ccsm_tui.server.connection import Connection
from ccsm_tui.server.core import Server
from ccsm_tui.store.settings import Cli
from ccsm_tui.workspaces import umask

_MOST_SUBFOLDERS = 200


def install(server: Server) -> None:
    umask.adopt(server.child_umask)
    server.handle(requests.CancelPreparing, lambda connection, request: preparing.cancel(connection))
    server.disconnected.connect(preparing.cancel)
    server.handle(requests.ListPlaces, _list)
    server.handle(requests.DeletePlace, _delete)
    server.handle(requests.Subfolders, lambda connection, request: asyncio.to_thread(_subfolders, request))
    server.handle(requests.DescribeMachine, _describe)


async def _list(connection: Connection, request: requests.ListPlaces) -> list[requests.PlaceState]:
    places = preparing.places_of(connection.server)
    with explained("look at a workspace"):
        return [
            requests.PlaceState(str(path), place.kind, await places.obstacle(path, connection.environment))
            for path, place in places.all().items()
        ]


async def _delete(connection: Connection, request: requests.DeletePlace) -> requests.PlaceState | None:
    places = preparing.places_of(connection.server)
    if (path := places.around(request.folder)) is None:
        return None
    kind, act = places.all()[path].kind, places.obstacle if request.dry_run else places.delete
    with explained(f"delete the {kind}"):
        return requests.PlaceState(str(path), kind, await act(path, connection.environment))


def _subfolders(request: requests.Subfolders) -> list[str]:
    start = request.start.casefold()
    with contextlib.suppress(OSError, ValueError), os.scandir(request.parent) as entries:
        wanted = (entry for entry in entries if entry.name.casefold().startswith(start) and entry.name.isprintable())
        names = (entry.name for entry in wanted if entry.is_dir() and (start or entry.name[0] != "."))
        return [os.path.join(request.parent, name) for name in sorted(names, key=str.casefold)[:_MOST_SUBFOLDERS]]
    return []


def _describe(connection: Connection, request: requests.DescribeMachine) -> requests.Machine:
    settings = connection.server.settings.refresh()

    def is_installed(cli: Cli) -> bool:
        path = (connection.environment | cli.env).get("PATH")
        return not cli.command or bool(shutil.which(os.path.expanduser(cli.command), path=path))

    installed = {name: is_installed(cli) for name, cli in settings.clis.items()}
    agents = [name for name, cli in settings.clis.items() if cli.kind != "custom"]
    saved = {repo.name: repo.selected for repo in settings.repos}
    return requests.Machine(os.path.expanduser("~"), installed, agents, settings.default_cli, saved)
