"""Driving the made-up CLIs of `made_up_cli.py`."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from ccsm_tui.store.paths import Paths
from tests.support.agents import transcripts_holding
from tests.support.waiting import wait_for

KINDS = ("claude", "codex", "copilot")


def resuming(kind, guid):
    """The user's own arguments to carry on a conversation."""
    return [kind, "resume", guid] if kind == "codex" else [kind, "--resume", guid]


def copies_holding(text):
    return [path for path in Path(Paths().data, "vault").rglob("*.jsonl") if text in path.read_text()]


class MadeUp:
    def __init__(self, machine):
        self.machine, self._outside = machine, []
        source = Path(__file__).with_name("made_up_cli.py").read_text()
        for kind in KINDS:
            (machine.home / "bin" / kind).write_text(f"#!{sys.executable} -IS\n{source}")
            (machine.home / "bin" / kind).chmod(0o755)

    def start(self, kind, *args, cwd=None, env=None):
        row = self.machine.call("new", cwd=str(cwd or self.machine.project), cli=kind, args=args, env=env or {})
        self.showing(row["index"])
        return row["index"]

    def showing(self, session, other_than=None):
        """The GUID that the CLI itself has on screen."""

        def shown():
            guids = re.findall(r"^on (\S{36})", self.machine.screen(session), re.M)
            return guids and guids[-1] != other_than and guids[-1]

        return wait_for(shown, lambda: self.machine.screen(session))

    def type(self, session, line):
        self.machine.call("send_raw", session=str(session), data=base64.b64encode(f"{line}\r".encode()).decode())

    def say(self, session, text):
        """Returns the transcript."""
        self.type(session, text)
        self.machine.wait_for_text(session, f"heard {text}")
        return max(transcripts_holding(self.machine, text), key=os.path.getmtime)

    def switch(self, session, command):
        before = self.showing(session)
        self.type(session, command)
        return self.showing(session, other_than=before)

    def stopped(self, kind, text, **options):
        """A session with one prompt in it: its index, GUID and transcript."""
        index = self.start(kind, **options)
        guid, transcript = self.showing(index), self.say(index, text)
        self.machine.call("stop", session=str(index))
        return index, guid, transcript

    def resume(self, session):
        self.machine.call("resume", session=str(session))
        return self.showing(session)

    def launches(self):
        return [json.loads(line) for line in (self.machine.home / "launches.jsonl").read_text().splitlines()]

    def outside(self, *argv, cwd=None, env=None):
        """A CLI that ccsm did not start, and the GUID that it shows."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        process = subprocess.Popen(argv, cwd=cwd or self.machine.project, env=os.environ | (env or {}), **pipes)
        self._outside.append(process)
        return process, process.stdout.readline().split()[-1]

    def written_outside(self, kind, text, **options):
        """The GUID of a finished conversation that ccsm knows nothing of."""
        process, guid = self.outside(kind, **options)
        process.communicate(f"{text}\n")
        return guid

    def close(self):
        for process in self._outside:
            process.kill()
            process.wait()
