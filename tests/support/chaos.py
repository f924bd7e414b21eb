"""Killing the server or a window at random moments, while commands run."""

import contextlib
import itertools
import json
import threading
import time
from pathlib import Path
from random import Random

import psutil

from ccsm_tui.store.paths import Paths


def kill_at_random(machine, kills, seed):
    """Returns how many changes were acknowledged, having checked that none was lost."""
    random, done, expected, problems = Random(seed), threading.Event(), {}, []

    def acknowledged(*words):
        result = machine.run(*words)
        if "Traceback" in result.stderr or result.returncode not in (0, 1):
            problems.append(result)
        return not result.returncode

    def work(worker):
        for number in itertools.count():
            name = f"w{worker}-{number}"
            if done.is_set():
                return
            if acknowledged("new", "-d", "--name", name, "--", "sh", "-c", "seq 50; exec cat"):
                facts = expected[name] = {}
                facts |= {"folder": f"f{worker}"} if acknowledged("move", name, f"f{worker}") else {}
                facts |= {"archived": True} if acknowledged("archive", name) else {}
                facts |= {"queued": 1} if facts.get("archived") and acknowledged("send", name, "later") else {}

    workers = [threading.Thread(target=work, args=(number,)) for number in range(3)]
    for worker in workers:
        worker.start()
    try:
        for kill in range(kills):
            window = machine.open() if kill % 4 == 0 else None
            time.sleep(random.uniform(0.05, 1.2))  # the moment of the kill, not a wait for anything
            if window:
                window.process.kill()
                window.close()
            else:
                with contextlib.suppress(psutil.Error, ValueError, OSError):
                    server = psutil.Process(int(Path(Paths().pid).read_text()))
                    if server.cwd() == Paths().data:
                        server.kill()
    finally:
        done.set()
        for worker in workers:
            worker.join()
    rows = {row["name"]: row for row in json.loads(machine.ok("list", "--all", "--json"))}
    assert not problems
    assert all(
        facts.items() <= rows.get(name, {None: None}).items() and name in rows for name, facts in expected.items()
    )
    assert not list(Path(Paths().data).glob("*.damaged*"))
    return len(expected) + sum(map(len, expected.values()))
