"""Times each command, screen and MCP tool on a small input and on ten times that. Linux only.

.venv/bin/python scripts/sandbox $PWD/.venv/bin/python -m tests.bench.features
"""

import os
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import psutil

from tests.bench.outer import Outer
from tests.history.writers import Claude
from tests.support import stand_in
from tests.support.machine import Machine
from tests.support.mcp_client import Caller
from tests.support.repos import repository
from tests.support.sandbox import only_loopback
from tests.support.waiting import wait_for

SCREENS = {
    "help": ("?", "then a key"),
    "palette": ("p", "Commands"),
    "go to": ("g", "to filter"),
    "new session": ("n", "worktree"),
    "overview": ("w", "Overview"),
    "history": ("i", "History"),
    "reader": ("r", "export"),
    "diff": ("D", "line number 9"),
    "channels": ("c", "message 9"),
    "tree": ("t", "Lineage"),
    "memory": ("e", "Memory of"),
    "send": ("m", "Send"),
    "settings": ("S", "Default CLI"),
}


def furnish(machine, scale):
    """At scale 1: 200 rows, a 20 MB transcript, a 5,000-line diff, 30 notes and 500 messages."""
    repo = repository(machine.project, {f"src/m{n // 50}/f{n}.py": f"value = {n}\n" for n in range(500 * scale)})
    talk = Claude(machine.home, repo)
    while talk.size < 20e6 * scale:
        talk.user(f"step {talk.count} of the long migration").edit("a.py", "some tool output\n" * 600).agent(
            "Done."
        ).save()
    notes = [Claude(machine.home, repo).exchange(f"earlier task {n} about billing").save() for n in range(30 * scale)]
    machine.write_settings("[messaging]\nper_minute = 100000\nlongest_chain = 100000\n[context]\nshare_memory = true")
    stand_in.install(machine)
    for each in (talk, *notes):
        machine.call("adopt", guid=each.guid)
    while (rows := len(machine.rows())) < 200 * scale:
        for _ in range(min(50, 200 * scale - rows)):
            machine.call("new", cwd=str(machine.home), args=["true"])
    for number in range(10 * scale):
        (repo / f"new{number}.py").write_text("".join(f"x = 'line number {n}'\n" for n in range(500)))
    ann, bob = Caller(machine, "ann"), Caller(machine, "bob")
    for name in ("ann", "bob", "1"):
        machine.call("add_member", channel="team", session=name)
    for number in range(500 * scale):
        ann.send_message(channel="team", message=f"message {number % 10}", to="bob")
    machine.ok("memory")
    return ann, bob


def measure(machine, scale, results):
    def note(name, work, runs=5):
        times = []
        for _ in range(runs):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        results[name].append(statistics.median(times) * 1000)

    ann, bob = furnish(machine, scale)
    once = ["snapshot 1 kept", "export kept", "import kept.ccsm.zip --name again", "branch kept -d"]
    once += [
        "trim 1 --dry-run",
        "trim 1",
        "trim 1 --undo",
        "new -d --cli shell --repo .",
        "new -d --cli shell --worktree w",
        "server restart",
    ]
    for command in [
        "list",
        "read 1",
        "history billing",
        "diff 1 --stat",
        "memory",
        "checkpoint 1",
        "refresh 1 --print",
    ]:
        note(f"ccsm {command}", lambda command=command: machine.ok(*command.split()))
    for command in [
        "channel list",
        "channel log team",
        "tree",
        "rename 2 other",
        "move 2 work",
        "identify 1",
        "doctor",
    ]:
        note(f"ccsm {command}", lambda command=command: machine.run(*command.split()))
    for command in once:
        note(f"ccsm {command}", lambda command=command: machine.ok(*command.split()), runs=1)
        for made in machine.project.glob("*.zip") if command.startswith("import") else ():
            made.unlink()
    tools = {
        "who_am_i": {},
        "list_sessions": {},
        "list_channels": {},
        "send_message": {"channel": "team", "message": "message 9", "to": "ann"},
        "read_messages": {"include_read": True},
        "read_session_transcript": {"name_or_id": "1"},
        "search_memory": {"query": "billing task"},
        "save_checkpoint": {},
    }
    for tool, arguments in tools.items():
        note(f"MCP {tool}", lambda tool=tool, arguments=arguments: getattr(bob, tool)(**arguments))
    machine.ok("trim", 1, "--dry-run")
    workers = [child for child in machine.server().children() if "context.worker" in str(child.cmdline())]
    results["Memory of the worker that trims, MB"].append(
        max(psutil.Process(w.pid).memory_info().rss for w in workers) / 1e6
    )

    os.chdir(machine.project)
    machine.call("cancel_prompts", session="1")
    outer = Outer(["ccsm", "1"])
    results["app: launch"].append((outer.until("help") - outer.began) * 1000)
    outer.drain(4)
    for name, (key, text) in SCREENS.items():
        typed = outer.type(f"\x1c{key}")
        results[f"app: {name}"].append((outer.until(text, timeout=20) - typed) * 1000)
        outer.drain(0.7)
        outer.type("\x1b")
        outer.drain(0.7)
    note("app: switch", lambda: [(outer.type(f"\x1b{n}"), outer.until(f" {n} ")) for n in (3, 4)])
    results["app: switch"][-1] /= 2
    outer.close()

    index = stand_in.start(machine, name="idle")
    machine.call("add_member", channel="team", session="idle")

    def deliver():
        count = len(stand_in_lines(machine, index))
        ann.send_message(channel="team", message="now", to="idle")
        wait_for(lambda: len(stand_in_lines(machine, index)) > count)

    note("A message, to an idle agent's transcript", deliver)


def stand_in_lines(machine, index):
    paths = machine.home.glob(f".claude/projects/*/{machine.row(index)['guid']}.jsonl")
    return [line for path in paths for line in path.read_text().splitlines()]


def main():
    if not only_loopback():
        sys.exit("run this under scripts/sandbox")
    results, top = defaultdict(list), Path.home()
    tools = os.environ["PATH"].partition(":")[2]
    for scale in (1, 10):
        machine = Machine(home := top / str(scale) / "home")
        (home / "bin").mkdir()
        os.environ |= {"HOME": str(home), "PATH": f"{home}/bin:{tools}"}
        try:
            measure(machine, scale, results)
        finally:
            machine.close()
    print(f"{'ms':<44}{'small':>9}{'ten times':>11}")
    for name, (small, large) in results.items():
        print(f"{name:<44}{small:9.0f}{large:11.0f}")


if __name__ == "__main__":
    main()
