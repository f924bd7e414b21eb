"""`ccsm server status|restart|stop`."""

from ccsm_tui.cli.common import Parser, confirm, print_json, say
from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.client import Client


def run_server(words: list[str]) -> int:
    parser = Parser("server", as_json=True)
    parser.add_argument("action", choices=("status", "restart", "stop"))
    parser.add_argument("--force", action="store_true", help="do not ask before stopping running sessions")
    options = parser.parse_args(words)
    client = Client.if_running()
    info = client.call("server_status") if client else {"pid": None, "version": None, "sessions_running": []}
    running = info["sessions_running"]
    if options.action == "status":
        if options.json:
            print_json({"running": bool(client), "pid": info["pid"], "version": info["version"]})
        else:
            print(f"running: pid {info['pid']}, version {info['version']}" if client else "not running")
        return 0
    if running and not options.force:
        what = "Stop them" if options.action == "stop" else "Stop and then resume them"
        confirm(f"Sessions are running ({len(running)}). {what}?", "--force")
    if client:
        client.call("stop_server")
        client.wait_until_closed()
    return _start_again(running) if options.action == "restart" else 0


def _start_again(indexes: list[int]) -> int:
    client, status = Client.connect(), 0
    for index in indexes:
        try:
            client.call("resume", session=str(index))
        except CcsmError as error:
            say(str(error))
            status = 1
    return status
