"""Measures how soon the status follows the real CLIs, and what judging twenty streaming sessions costs.

scripts/sandbox --clis DIR .venv/bin/pytest -qs tests/bench/status.py
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.e2e.test_real_status import answer, expect, send, start
from tests.support import stand_in
from tests.support.samples import STREAMS
from tests.support.waiting import wait_for

# Runs in the server, and adds up the processor time of everything that the watch does.
TIMED_SERVER = """
import os, runpy, time
from ccsm_tui.server.watch import Watch
spent = []
def timed(method):
    def run(*args):
        began = time.thread_time()
        method(*args)
        spent.append((time.time(), time.thread_time() - began))
    return run
for name in ("_on_output", "_on_report", "_tick"):
    setattr(Watch, name, timed(getattr(Watch, name)))
try:
    runpy.run_module("ccsm_tui.server", run_name="__main__")
finally:
    last = [cost for at, cost in spent if at > spent[-1][0] - 20]
    open(os.path.expanduser("~/spent"), "w").write(str(sum(last) / 20 * 100))
"""


def seconds_until(machine, statuses, began):
    machine.call("wait", session="1", statuses=statuses, timeout=20)
    return time.monotonic() - began


def test_delay(machine, model, cli):
    start(machine, cli)
    delays = {"done": [], "waiting": [], "refused": []}
    for _ in range(5):
        model.release.clear()
        send(machine, "HOLD on")
        time.sleep(1)
        model.release.set()
        delays["done"].append(seconds_until(machine, ["done"], time.monotonic()))
        machine.call("send", session="1", text="RUN it")
        wait_for(lambda: "1. Yes" in machine.screen(1))
        delays["waiting"].append(seconds_until(machine, ["waiting"], time.monotonic()))
        time.sleep(1)
        began = time.monotonic()
        answer(machine, "\x1b")
        delays["refused"].append(seconds_until(machine, ["idle"], began))
        expect(machine, "idle")
    print(cli, {name: f"{statistics.median(times):.2f} (worst {max(times):.2f}) s" for name, times in delays.items()})


def start_replay(machine, number, as_agent):
    """As an agent, a recording has no manifest or transcript, so it is judged as an old version would be."""
    stream = STREAMS[number % len(STREAMS)]
    name = stream.name.partition("-")[0] if as_agent else "replay"
    argv = [sys.executable, str(Path(__file__).with_name("replay.py")), str(stream), str(number * 1.7)]
    program = machine.program(name, f"import os, sys\n'--help' in sys.argv or os.execv({argv[0]!r}, {argv})")
    (folder := machine.home / str(number)).mkdir()
    machine.new("--", program.rename(folder / name))


@pytest.mark.parametrize("kind", ["reporting agents", "agents judged by their screens", "plain programs"])
def test_cost(machine, kind):
    machine.ok("list")
    machine.ok("server", "stop")
    server = subprocess.Popen([sys.executable, "-c", TIMED_SERVER], stdout=subprocess.DEVNULL)
    wait_for(lambda: list(machine.home.rglob("daemon.sock")))
    for number in range(20):
        if kind == "reporting agents":
            machine.ok("send", stand_in.start(machine), "HOLD")
        else:
            start_replay(machine, number, kind != "plain programs")
    time.sleep(25)
    machine.ok("server", "stop", "--force")
    server.wait()
    print(f"20 {kind}: {float((machine.home / 'spent').read_text()):.2f}% of a core")
