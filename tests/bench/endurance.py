"""Two hundred live panes, a long run with churn, and two hundred kills. Linux only.

.venv/bin/python scripts/sandbox $PWD/.venv/bin/python -m tests.bench.endurance [scale] [soak] [kills]
"""

import argparse
import os
import sys
import time
from pathlib import Path
from random import Random

from tests.bench.contenders import Ccsm
from tests.bench.panes import CAT, cpu_and_wakeups, echo_times, report
from tests.support import stand_in
from tests.support.chaos import kill_at_random
from tests.support.machine import Machine
from tests.support.samples import STREAMS
from tests.support.sandbox import only_loopback


def streaming():
    replay = str(Path(__file__).with_name("replay.py"))
    return [[sys.executable, replay, str(STREAMS[n % len(STREAMS)]), str(n * 1.7)] for n in range(20)]


def scale(machine, options):
    ccsm = Ccsm("ccsm")
    with ccsm.running([CAT, *streaming(), *[CAT] * 179, *[["true"]] * 1800]) as outer:
        outer.until("READY")
        outer.drain(10)
        report("CPU, 200 panes, 2,000 rows", "ccsm", cpu_and_wakeups(ccsm, 20)[0], "% of core")
        for name, value in zip(("median", "95th"), echo_times(outer, 200), strict=True):
            report(f"Key to echo, {name}", "ccsm", value, "ms")
        report("Memory (RSS)", "ccsm", sum(process.memory_info().rss for process in ccsm.processes()) / 1e6, "MB")
        began = time.perf_counter()
        machine.ok("server", "restart")
        report("ccsm server restart", "ccsm", time.perf_counter() - began, "s")


def soak(machine, options):
    ccsm, random = Ccsm("ccsm"), Random(0)
    with ccsm.running([CAT, *streaming()]) as outer:
        began = reported = time.monotonic()
        while time.monotonic() - began < options.minutes * 60:
            index = stand_in.start(machine)
            machine.ok("channel", "add", "team", index)
            machine.ok("channel", "send", "team", "hello")
            for keys in (f"\x1c{random.randint(1, 21)}", f"\x1c{random.choice('wgi?cp')}", "\x1b"):
                outer.type(keys)
                outer.drain(1)
            machine.ok("rm", index, "--yes")
            if time.monotonic() - reported > 120:
                reported, server, app = time.monotonic(), machine.server(), ccsm.processes()[-1]
                memory = " ".join(
                    f"{name} {each.memory_info().rss / 1e6:.1f} MB,"
                    for name, each in (("server", server), ("app", app))
                )
                counts = f"{server.num_fds()} + {app.num_fds()} descriptors, {len(server.children())} children"
                print(f"minute {(reported - began) / 60:2.0f}: {memory} {counts}", flush=True)


def kills(machine, options):
    print(f"200 kills; {kill_at_random(machine, 200, seed=2)} acknowledged changes, all kept")


def main():
    measures = {measure.__name__: measure for measure in (scale, soak, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("only", nargs="*", help=", ".join(measures))
    options = parser.parse_args()
    if not (only_loopback() and STREAMS):
        sys.exit("run this under scripts/sandbox, with the recordings in ../shared/samples/streams")
    os.chdir(Path.home())
    machine = Machine(Path.home())
    for name in options.only or measures:
        measures[name](machine, options)
    machine.run("server", "stop", "--force")


if __name__ == "__main__":
    main()
