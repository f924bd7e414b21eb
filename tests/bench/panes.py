"""Measures ccsm beside tmux and zellij in one run, through a real outer PTY. Linux only.

.venv/bin/python scripts/sandbox $PWD/.venv/bin/python -m tests.bench.panes --tmux PATH --zellij PATH
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path
from random import Random

from ccsm_tui.agents.hooks import hook_command
from tests.bench.contenders import Ccsm, Tmux, Zellij
from tests.bench.outer import Outer
from tests.support.samples import STREAMS
from tests.support.sandbox import only_loopback

CAT = ["sh", "-c", "echo READY; exec cat"]
BARE_TEXTUAL = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self): yield Static("READY")
    def on_key(self, event): self.query_one(Static).update(event.character if event.is_printable else "")
Bare().run()
"""


def report(measure, name, value, unit, peer=None):
    print(f"{measure:<40}{name:<14}{value:9.2f} {unit:<10}" + (f"{value / peer:6.2f}x" if peer else ""), flush=True)


def compare(measure, values, unit, peer):
    for name, value in values.items():
        report(measure, name, value, unit, values.get(peer) if name == "ccsm" else None)


def cpu_and_wakeups(contender, seconds):
    def totals():
        threads = [path for process in processes for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat")]
        fields = [path.read_text().split() for path in threads]
        return sum(int(field[0]) for field in fields), sum(int(field[2]) for field in fields)

    processes = contender.processes()
    before = totals()
    contender.outer.drain(seconds)
    nanoseconds, wakeups = (now - then for now, then in zip(totals(), before, strict=True))
    return nanoseconds / seconds / 1e7, wakeups / seconds


def echo_times(outer, count):
    random, times = Random(0), []
    for _ in range(count):
        typed = outer.type("Ω")
        times.append((outer.until("Ω") - typed) * 1000)
        outer.drain(random.uniform(0.01, 0.03))
        outer.type("\x7f\x15")
        outer.drain(random.uniform(0.03, 0.06))
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def twenty_agents(contenders, options):
    replay = str(Path(__file__).with_name("replay.py"))
    agents = [[sys.executable, replay, str(STREAMS[n % len(STREAMS)]), str(n * 1.7)] for n in range(20)]
    cpu, rss, pss, median, tail = {}, {}, {}, {}, {}
    for contender in contenders:
        with contender.running([CAT, *agents]) as outer:
            outer.until("READY")
            outer.drain(8)
            cpu[contender.name], _ = cpu_and_wakeups(contender, options.seconds)
            median[contender.name], tail[contender.name] = echo_times(outer, 200)
            memory = [process.memory_full_info() for process in contender.processes()]
            rss[contender.name], pss[contender.name] = (
                sum(getattr(m, kind) for m in memory) / 1e6 for kind in ("rss", "pss")
            )
    compare("CPU, 20 agents", cpu, "% of core", "tmux")
    compare("Key to echo, 20 agents, median", median, "ms", "zellij")
    compare("Key to echo, 20 agents, 95th", tail, "ms", "zellij")
    compare("Memory (RSS), 20 agents", rss, "MB", "zellij")
    compare("Memory (PSS), 20 agents", pss, "MB", "zellij")


def flood(contenders, options):
    random = Random(1)
    plain = ["".join(random.choices("abcdefghijklmnopqrstuvwxyz_().", k=random.randint(1, 11))) for _ in range(5000)]
    vocabularies = {
        "plain": plain,
        "coloured": [*plain, *(f"\x1b[{random.choice((1, 31, 32, 36, 42))}m{word}\x1b[0m" for word in plain[:1500])],
        "CJK": [*plain, *("".join(map(chr, random.choices(range(0x4E00, 0x5A00), k=3))) for _ in range(5000))],
    }
    path = Path.home() / "flood.txt"
    for kind, words in vocabularies.items():
        with path.open("w") as file:
            while file.tell() < 20e6:
                file.writelines(" ".join(random.choices(words, k=random.randint(0, 24))) + "\n" for _ in range(1000))
        speeds = {}
        for contender in contenders[:2]:
            with contender.running(
                [["sh", "-c", f"echo READY; while read n; do cat {path}; echo DONE$n; done"]]
            ) as outer:
                outer.until("READY")
                times = []
                for run in range(5):
                    outer.drain(0.5)
                    typed = outer.type(f"{run}\r")
                    times.append(outer.until(f"DONE{run}") - typed)
                speeds[contender.name] = path.stat().st_size / 1e6 / statistics.median(times)
        compare(f"cat of 20 MB, {kind}", speeds, "MB/s", "tmux")


def idle(contenders, options):
    with contenders[0].running([CAT] * 50) as outer:
        outer.until("READY")
        outer.drain(10)
        cpu, wakeups = cpu_and_wakeups(contenders[0], options.seconds)
    report("Idle CPU, 50 sessions", "ccsm", cpu, "% of core")
    report("Idle wake-ups, 50 sessions", "ccsm", wakeups, "a second")


def launch(contenders, options):
    def until_usable(argv):
        outer = Outer(argv)
        outer.until("READY")
        outer.type("Ω")
        taken = outer.until("Ω") - outer.began
        outer.type("\x15")
        outer.drain(0.1)
        outer.process.terminate()
        outer.drain(0.2)
        outer.close()
        return taken * 1000

    def command_time(argv):
        began = time.perf_counter()
        subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, input=b'{"prompt": "hello"}')
        return (time.perf_counter() - began) * 1000

    def side_by_side(measure, runs, ours, peer, peers):
        pairs = [(measure(ours), measure(peers)) for _ in range(runs)]
        return dict(zip(("ccsm", peer), map(statistics.median, zip(*pairs, strict=True)), strict=True))

    with contenders[0].running([CAT] * 20) as outer:
        outer.until("READY")
        outer.process.terminate()
        outer.drain(2)
        times = side_by_side(until_usable, 15, ["ccsm", "1"], "bare Textual", [sys.executable, "-c", BARE_TEXTUAL])
        compare("Launch to a usable pane", times, "ms", "bare Textual")
        times = side_by_side(command_time, 40, ["ccsm", "list"], "bare Python", [sys.executable, "-c", "pass"])
        compare("ccsm list, 20 sessions", times, "ms", "bare Python")
        hook = shlex.split(hook_command("claude", "UserPromptSubmit"))
        times = side_by_side(command_time, 40, hook, "bare Python", [sys.executable, "-c", "pass"])
        compare("One hook call", times, "ms", "bare Python")


def switch(contenders, options):
    def full_screen(mark):
        line = "".join(f"\\033[3{n}mword number {n} " for n in range(1, 8))
        return ["sh", "-c", f"for n in $(seq 60); do printf '{line}\\n'; done; echo LAST{mark}; exec cat"]

    bare = Outer([sys.executable, "-c", BARE_TEXTUAL])
    bare.until("READY")
    report("Key to echo, unloaded", "bare Textual", echo_times(bare, 100)[0], "ms")
    bare.close()
    with contenders[0].running([full_screen(1), full_screen(2), *[CAT] * 18]) as outer:
        outer.until("LAST1")
        outer.drain(3)
        echo, _ = echo_times(outer, 100)
        pane, everything = [], []
        for number in [2, 1] * 40:
            typed = outer.type(f"\x1b{number}")
            painted = outer.until(f"LAST{number}")
            pane.append((painted - typed) * 1000)
            everything.append(((outer.drain(0.1) or painted) - typed) * 1000)
    report("Key to echo, unloaded", "ccsm", echo, "ms")
    report("Switch, to the pane repainted", "ccsm", statistics.median(pane), "ms", echo)
    report("Switch, to the last byte", "ccsm", statistics.median(everything), "ms", echo)


def main():
    measures = {measure.__name__: measure for measure in (twenty_agents, flood, idle, launch, switch)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tmux")
    parser.add_argument("--zellij")
    parser.add_argument("--seconds", type=float, default=60, help="for each CPU figure")
    parser.add_argument("only", nargs="*", help=", ".join(measures))
    options = parser.parse_args()
    if not only_loopback():
        sys.exit("run this under scripts/sandbox")
    if not STREAMS:
        print("No recordings in ../shared/samples/streams: skipping twenty_agents", file=sys.stderr)
        del measures["twenty_agents"]
    os.chdir(Path.home())
    os.environ["ZELLIJ_SOCKET_DIR"] = str(Path.home() / "zellij")
    peers = [kind(program) for kind, program in ((Tmux, options.tmux), (Zellij, options.zellij)) if program]
    for name in options.only or measures:
        measures[name]([Ccsm("ccsm"), *peers], options)


if __name__ == "__main__":
    main()
