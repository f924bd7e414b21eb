"""ccsm, tmux and zellij behind one interface: start these commands in panes, and show the first."""

import contextlib
import json
import subprocess
from pathlib import Path

import psutil

from ccsm_tui.protocol.client import Client
from tests.bench.outer import COLUMNS, LINES, Outer


def _run(*argv):
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout


class Contender:
    def __init__(self, program):
        self.program = program

    @contextlib.contextmanager
    def running(self, commands):
        self.outer = self.start(commands)
        try:
            yield self.outer
        finally:
            self.stop()
            self.outer.close()


class Ccsm(Contender):
    name = "ccsm"

    def start(self, commands):
        client = Client.connect()
        for command in commands:
            client.call("new", cwd=str(Path.home()), args=command)
        client.channel.close()
        return Outer([self.program, "1"])

    def processes(self):
        """The server, its workers and the app, but no pane's child."""
        server = psutil.Process(json.loads(_run(self.program, "server", "status", "--json"))["pid"])
        workers = [child for child in server.children(recursive=True) if not child.terminal()]
        return [server, *workers, psutil.Process(self.outer.process.pid)]

    def stop(self):
        client = Client.connect()
        for row in client.call("list"):
            client.call("remove", session=row["name"])
        _run(self.program, "server", "stop")


class Tmux(Contender):
    name = "tmux"

    def _tmux(self, *words):
        return [self.program, "-S", str(Path.home() / "tmux.sock"), "-f", "/dev/null", "-u", *words]

    def start(self, commands):
        _run(*self._tmux("new", "-d", "-x", str(COLUMNS), "-y", str(LINES), *commands[0]))
        _run(*self._tmux("set", "-g", "history-limit", "10000", ";", "set", "-g", "automatic-rename", "off"))
        for command in commands[1:]:
            _run(*self._tmux("new-window", "-d", *command))
        return Outer(self._tmux("attach"))

    def processes(self):
        return [
            psutil.Process(pid) for pid in (int(_run(*self._tmux("display", "-p", "#{pid}"))), self.outer.process.pid)
        ]

    def stop(self):
        server = self.processes()[0]
        _run(*self._tmux("kill-server"))
        psutil.wait_procs([server], 2)


class Zellij(Contender):
    """With no tab bar and no status bar, which is its lightest form."""

    name = "zellij"

    def start(self, commands):
        config, layout = Path.home() / "zellij.kdl", Path.home() / "layout.kdl"
        config.write_text("show_startup_tips false\nshow_release_notes false\nsession_serialization false\n")
        tabs = [
            f"tab focus={json.dumps(number == 0)} {{\npane command={json.dumps(program)} {{\n"
            + (f"args {' '.join(json.dumps(arg) for arg in args)}\n" if args else "")
            + "}\n}\n"
            for number, (program, *args) in enumerate(commands)
        ]
        layout.write_text(f"layout {{\n{''.join(tabs)}}}\n")
        return Outer([self.program, "--config", config, "--session", "bench", "--new-session-with-layout", layout])

    def processes(self):
        def is_ours(process):
            with contextlib.suppress(psutil.Error):
                return process.name() == "zellij" and process.environ().get("HOME") == str(Path.home())

        return list(filter(is_ours, psutil.process_iter()))

    def stop(self):
        processes = self.processes()
        _run(self.program, "kill-session", "bench")
        psutil.wait_procs(processes, 5)
