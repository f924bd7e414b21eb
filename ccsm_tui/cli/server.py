"""`ccsm server status|restart|stop`, and `ccsm upgrade`."""

import os
import sys

from ccsm_tui.cli.common import Parser, agrees, confirm, print_json, say
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client, OtherVersionError


def run_server(words: list[str]) -> int:
    parser = Parser("server", as_json=True)
    parser.add_argument("action", choices=("status", "restart", "stop"))
    parser.add_argument("--force", action="store_true", help="do not ask before stopping running sessions")
    options = parser.parse_args(words)
    if options.action == "restart":
        return restart(options.force)
    client = Client.if_running()
    info = client.call("server_status") if client else {"pid": None, "version": None}
    if options.action == "stop":
        _stop(client, "Stop them?", options.force)
    elif options.json:
        print_json({"running": bool(client), "pid": info["pid"], "version": info["version"]})
    else:
        print(f"running: pid {info['pid']}, version {info['build']}" if client else "not running")
    return 0


def _stop(client: Client | None, question: str, is_forced: bool) -> list[int]:
    running = client.call("server_status")["sessions_running"] if client else []
    if running and not is_forced:
        confirm(f"Sessions are running ({len(running)}). {question}", "--force")
    if client:
        client.call("stop_server")
        client.wait_until_closed()
    return running


def restart(is_forced: bool = False) -> int:
    client, stopped = Client.if_running(), []
    if client and os.name != "nt":
        client.call("restart_server", python=sys.executable)
        client.wait_until_closed()
    else:
        question = "On Windows a restart stops them, ending any turn, and then resumes their conversations. Go on?"
        stopped = _stop(client, question, is_forced)
    client, status = Client.connect(), 0
    for index in stopped:
        try:
            client.call("resume", session=str(index))
        except CcsmError as error:
            say(str(error))
            status = 1
    return status


def connect_offering_restart() -> Client:
    try:
        return Client.connect()
    except OtherVersionError as error:
        if not agrees(f"{str(error).partition('; run')[0].capitalize()}. Restart the server?"):
            raise
    restart()
    return Client.connect()


def run_upgrade(words: list[str]) -> int:
    import subprocess

    from ccsm_tui.installation import Installation

    parser = Parser("upgrade")
    parser.add_argument("--check", action="store_true", help="only look for something newer")
    parser.add_argument("--force", action="store_true", help="on Windows, do not ask before stopping running sessions")
    parser.add_argument("--yes", "-y", action="store_true", dest="force", help="the same")
    options, installed = parser.parse_args(words), Installation.on_disk()
    is_worth_it, finding = installed.check()
    print(finding, flush=True)
    if options.check or not is_worth_it:
        return 0
    is_running = Client.if_running() is not None
    installed.upgrade()
    print(f"Upgraded with {installed.installer}", flush=True)
    # In a process of its own, which has the new code.
    command = [sys.executable, "-P", "-m", "ccsm_tui", "server", "restart", *["--force"] * options.force]
    return subprocess.call(command) if is_running else 0
