"""Versions: what this is, upgrading it, and a server that is another version than the window."""

import asyncio
import os
import sys
from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.installation import Installation, running_build
from ccsm_tui.protocol.control import ServerStatus
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.connections import in_background
from ccsm_tui.ui.features.common import choose, confirmed
from ccsm_tui.ui.fleet import LOCAL

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_ON_WINDOWS = "Running sessions are stopped and then resumed, and this window closes."


def install(app: "CcsmApp") -> None:
    running_build()
    app.fleet.on_attached.append(lambda host, attached: app.spawn(_compare(app)) if host == LOCAL else None)
    app.spawn(_compare(app))


async def _compare(app: "CcsmApp") -> None:
    theirs, ours = (await app.fleet.local.call(ServerStatus())).build, running_build()
    if theirs == ours or app.connections.primary.remote:
        return
    is_window_old = Installation.on_disk().build != ours
    cure = (
        "Detach and run ccsm again."
        if is_window_old
        else f"{app.keymap.describe('restart_server')} restarts the server."
    )
    app.notify(f"This window is ccsm {ours}, and the server {theirs}. {cure}", timeout=20, markup=False)


async def _command(app: "CcsmApp", *words: str) -> str:
    remote = app.connections.primary.remote
    command = [sys.executable, "-P", "-m", "ccsm_tui", *(["--host", remote[0]] if remote else []), *words]
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        *command, stdin=nowhere, stdout=pipe, stderr=pipe, start_new_session=True
    )
    printed, complaint = (text.decode(errors="replace").strip() for text in await process.communicate())
    if process.returncode:
        raise CcsmError(complaint.rpartition("\n")[2].removeprefix("ccsm: "))
    return printed.rpartition("\n")[2]


async def _restart(app: "CcsmApp") -> None:
    async def restart() -> None:
        await _command(app, "server", "restart", "--force")
        app.footer.flash("The server has restarted")

    if os.name != "nt" or await confirmed(app, f"Restart the server? {_ON_WINDOWS}", "Restart"):
        app.clear_notifications()
        app.spawn(restart())


async def _about(app: "CcsmApp") -> None:
    async def upgrade() -> None:
        app.footer.flash("Upgrading…")
        app.footer.flash(await _command(app, "upgrade", "--force"))

    async def offer(finding: str) -> None:
        effect = _ON_WINDOWS if os.name == "nt" else "Agents keep running."
        if await confirmed(app, f"{finding}. Upgrade, and restart the server? {effect}", "Upgrade"):
            app.spawn(upgrade())

    async def check() -> None:
        is_worth_it, finding = await in_background(installed.check)
        app.router.run(lambda app: offer(finding)) if is_worth_it else app.footer.flash(finding)

    installed, server = Installation.on_disk(), await app.fleet.local.call(ServerStatus())
    source = f"from {installed.source}" + f", by {installed.installer}" * bool(installed.installer)
    options = [
        ("Check for an upgrade", source, "check"),
        ("Restart the server", f"{server.build}, pid {server.pid}", "restart"),
    ]
    choice = await choose(app, f"About ccsm {running_build()}", options[bool(app.connections.primary.remote) :])
    if choice == "check":
        app.footer.flash("Checking…")
        app.spawn(check())
    elif choice:
        await _restart(app)


ACTIONS = [
    Action("about", "About ccsm, and upgrades", "App", (), _about),
    Action("restart_server", "Restart the server", "App", ("U",), _restart),
]
