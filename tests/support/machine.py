"""Using ccsm as a user does, on the made-up machine that every test gets."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from ccsm_tui.protocol.client import Client
from ccsm_tui.store.paths import Paths
from tests.support.waiting import wait_for
from tests.support.window import Window


class Machine:
    def __init__(self, home):
        self.home = home
        self.project = home / "projects" / "demo"
        self.project.mkdir(parents=True, exist_ok=True)
        self.windows = []
        self.strangers = []  # processes that a test started outside ccsm

    def run(self, *words, cwd=None, env=None):
        return subprocess.run(
            ["ccsm", *map(str, words)],
            cwd=cwd or self.project,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def ok(self, *words, **options):
        result = self.run(*words, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fails(self, *words, status=1, **options):
        """The one line that the command printed as it failed."""
        result = self.run(*words, **options)
        assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (status, "", 1), result
        return result.stderr

    def call(self, op, **fields):
        """A request without a process of its own, for waiting on things cheaply."""
        client = Client.connect()
        with contextlib.closing(client.channel):
            return client.call(op, **fields)

    def new(self, *words, **options):
        return json.loads(self.ok("new", "--detach", "--json", *words, **options))

    def rows(self):
        return self.call("list", include_archived=True)

    def row(self, session):
        return self.call("get", session=str(session))

    def wait_for_row(self, session, **fields):
        wait_for(lambda: fields.items() <= self.row(session).items(), lambda: f"{fields} in {self.row(session)}")
        return self.row(session)

    def screen(self, session, scrollback=False):
        return "\n".join(self.call("read", session=str(session), scrollback=scrollback))

    def wait_for_text(self, session, text):
        wait_for(lambda: text in self.screen(session), lambda: f"{text!r} in\n{self.screen(session)}")
        return self.screen(session)

    def open(self, *words, cwd=None, **options):
        """The app, or any command, in a terminal of its own."""
        self.windows.append(Window(["ccsm", *map(str, words)], cwd or self.project, **options))
        return self.windows[-1]

    def program(self, name, source):
        """Put a Python program on PATH."""
        path = self.home / "bin" / name
        path.write_text(f"#!{sys.executable}\n{textwrap.dedent(source)}")
        path.chmod(0o755)
        return path

    def write_settings(self, text):
        path = Path(Paths().settings)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    @contextlib.contextmanager
    def small_disk(self, folder, size):
        folder.mkdir(parents=True, exist_ok=True)
        if subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True
        ).returncode:
            pytest.skip("needs the right to mount a tmpfs")
        try:
            yield
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)

    def server(self):
        return psutil.Process(json.loads(self.ok("server", "status", "--json"))["pid"])

    def kill_server(self):
        """As a crash would. Returns once its children have noticed and gone too."""
        server = self.server()
        children = server.children(recursive=True)
        server.kill()
        wait_for(lambda: all(map(has_ended, (server, *children))))

    def _files_called(self, name):
        """Not `rglob`, which fails if an agent removes a folder meanwhile."""
        return [Path(folder, name) for folder, _, names in os.walk(self.home.parent) if name in names]

    def close(self):
        for window in self.windows:
            window.close()
        for process in self.strangers:
            for child in psutil.Process(process.pid).children() if process.poll() is None else ():
                with contextlib.suppress(psutil.Error):
                    child.kill()
            process.kill()
            process.wait()
        # Only servers with their pid file under this test's own scratch folder.
        for pid_file in self._files_called("daemon.pid"):
            with contextlib.suppress(psutil.Error, ValueError, OSError):
                server = psutil.Process(int(pid_file.read_text()))
                if Path(server.cwd()) == pid_file.parent:
                    server.terminate()
                    wait_for(lambda server=server: has_ended(server))
        for log in self._files_called("daemon.log"):
            assert "Traceback" not in log.read_text(), log.read_text()


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
