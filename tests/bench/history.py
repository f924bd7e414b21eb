"""Measures history beside fast-resume in one run, on a generated history. Linux only.

.venv/bin/python scripts/sandbox $PWD/.venv/bin/python -m tests.bench.history --fast-resume PATH [--ten-times]
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path
from random import Random

import psutil

from ccsm_tui.protocol.client import Client
from ccsm_tui.store.paths import Paths
from tests.bench.history_data import Prose, converse, generate
from tests.bench.outer import Outer
from tests.bench.panes import CAT, echo_times, report
from tests.history.writers import Claude
from tests.support.sandbox import only_loopback
from tests.support.waiting import wait_for

QUERIES = ["webhook", "retry schema", "pagination timeout", "parser", "fix the cache", "throttling", "invoic"]
TYPED = ["webhook retry", "fix the parser", "pagintion schema", '"the cache" error']


def timed(*argv):
    began = time.perf_counter()
    output = subprocess.run(argv, check=True, capture_output=True).stdout
    return time.perf_counter() - began, output


def call(op, **fields):
    client = Client.connect()
    with contextlib.closing(client.channel):
        return client.call(op, **fields)


def workers():
    found = []
    for child in psutil.Process(call("server_status")["pid"]).children():
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [child] * ("ccsm_tui.history.worker" in " ".join(child.cmdline()))
    return found


def end_workers():
    """As the server does once they have been unused for a while."""
    for worker in workers():
        with contextlib.suppress(psutil.NoSuchProcess):
            worker.kill()
        wait_for(lambda worker=worker: not worker.is_running())
    time.sleep(0.05)


def drop_index():
    end_workers()
    for path in Path(Paths().cache).glob("history.db*"):
        path.unlink()


def peak_memory():
    """Of the server and its workers, in MB: the sum of each one's own peak."""
    pids = [call("server_status")["pid"], *(worker.pid for worker in workers())]
    return {pid: int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3 for pid in pids}


def put_on_disk(writers):
    """Out of the page cache, as old transcripts are, and as a history of gigabytes soon is anyway."""
    os.sync()
    for writer in writers:
        with writer.path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def put_in_memory(writers):
    for writer in writers:
        writer.path.read_bytes()


def first_index(options, writers, prepare, measure):
    """Returns the median times of ccsm and of fast-resume."""
    ours, theirs = [], []
    for _ in range(3):
        drop_index()
        prepare(writers)
        ours.append(timed("ccsm", "history", "--json", "--limit", "50")[0])
        assert call("search_history", limit=0)["total"] == len(writers)
        shutil.rmtree(Path.home() / ".cache" / "fast-resume", ignore_errors=True)
        prepare(writers)
        taken, output = timed(options.fast_resume, "--json", "--limit", "50")
        assert json.loads(output)["meta"]["total"] == len(writers)
        theirs.append(taken)
    own, peer = statistics.median(ours), statistics.median(theirs)
    report(measure, "fast-resume", peer, "s")
    report(measure, "ccsm", own, "s", peer)
    return own, peer


def first_rows_and_memory(peer):
    drop_index()
    indexing = threading.Thread(target=call, args=["search_history"], kwargs={"limit": 0})
    began, first_rows, peaks = time.perf_counter(), [], {}
    indexing.start()
    while indexing.is_alive():
        if not first_rows and call("search_history", limit=20, fresh=False)["conversations"]:
            first_rows.append(time.perf_counter() - began)
        with contextlib.suppress(psutil.Error, OSError, IndexError):
            peaks |= peak_memory()
        time.sleep(0.1 if first_rows else 0.01)
    report("Newest rows found", "ccsm", first_rows[0], "s", peer)
    report("Peak memory of server and workers", "ccsm", sum(peaks.values()), "MB")
    report("Size of the index", "ccsm", (Path(Paths().cache) / "history.db").stat().st_size / 1e6, "MB")


def search(options, writers):
    def append():
        writers[0].exchange("One more thing").save()

    for measure, prepare in (("workers up", lambda: None), ("no worker", end_workers), ("after a new turn", append)):
        ours, theirs = [], []
        for query in QUERIES * 7:
            prepare()
            ours.append(timed("ccsm", "history", "--json", "--limit", "50", query)[0] * 1000)
            prepare()
            theirs.append(timed(options.fast_resume, "--json", "--limit", "50", query)[0] * 1000)
        report(f"Search command, {measure}", "fast-resume", statistics.median(theirs), "ms")
        report(f"Search command, {measure}", "ccsm", statistics.median(ours), "ms", statistics.median(theirs))


def picker(count):
    """From a key to the count of its results, which is drawn in the same frame as the rows."""
    keys = []
    for query in TYPED:
        prefixes = [query[:length] for length in range(1, len(query) + 1)]
        counts = [count, *(call("search_history", query=prefix, limit=0)["matches"] for prefix in prefixes)]
        keys.append(list(zip(query, counts, counts[1:], strict=False)))
    end_workers()  # which forgets what those searches found
    outer, times = Outer(["ccsm", "adopt"]), []
    outer.until(f"{count:,}", "any folder")
    for typed in keys:
        outer.drain(1.5)
        for key, before, after in typed:
            pressed = outer.type(key)
            if after not in (before, count):
                times.append((outer.until(f"{after:,} of {count:,}") - pressed) * 1000)
            outer.drain(0.15)
        outer.type("\x15")
    report("Picker, key to results, median", "ccsm", statistics.median(times), "ms")
    report("Picker, key to results, worst", "ccsm", max(times), "ms")
    report("Peak memory, searching", "ccsm", sum(peak_memory().values()), "MB")
    outer.close()


def echo_while_indexing(writers, peer):
    index = call("new", cwd=os.getcwd(), args=CAT)["index"]
    outer = Outer(["ccsm", str(index)])
    outer.until("READY")
    outer.drain(4)
    usual, finished = echo_times(outer, 300), multiprocessing.Event()

    def index_again_and_again():
        while not finished.is_set():
            drop_index()
            call("search_history", limit=0)

    # Not a thread, whose turns at the GIL would be counted in the echo.
    indexing = multiprocessing.get_context("fork").Process(target=index_again_and_again)
    indexing.start()
    outer.drain(0.3)
    busy = echo_times(outer, 300)
    finished.set()
    indexing.join()
    assert indexing.exitcode == 0
    for name, before, during in zip(("median", "95th"), usual, busy, strict=True):
        report(f"Key echo, {name}", "ccsm", before, "ms")
        report(f"Key echo while indexing, {name}", "ccsm", during, "ms", before)
    drop_index()
    put_in_memory(writers)
    report("First index beside a window", "ccsm", timed("ccsm", "history", "--limit", "50")[0], "s", peer)
    outer.close()
    call("remove", session=str(index))


def reader():
    writer = Claude(Path.home(), Path.home(), when=time.time() - 3000).title("The giant")
    converse(writer, Prose(Random(2)), 200_000_000)
    writer.exchange("And finally?", "That was LASTWORD").save()
    call("search_history", limit=0)
    outer = Outer(["ccsm", "adopt"])
    outer.until("The giant", "LASTWORD")
    outer.drain(0.5)
    pressed = outer.type("\x12")
    report("Reader opens 200 MB", "ccsm", (outer.until("100%", "LASTWORD") - pressed) * 1000, "ms")
    outer.close()
    report("Export of 200 MB", "ccsm", timed("ccsm", "show", writer.guid)[0], "s")
    writer.path.unlink()


def more_history(scale, seed):
    writers, said = generate(Path.home(), 3000 * scale, 650 * scale, seed)
    size = sum(writer.size for writer in writers)
    print(f"{len(writers):,} conversations, {size / 1e6:,.0f} MB, of which {said:.1%} is what was said", flush=True)
    return writers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fast-resume", required=True, type=os.path.abspath, metavar="PATH", help="its `fr` command")
    parser.add_argument("--ten-times", action="store_true", help="30,000 conversations and 6.5 GB")
    options = parser.parse_args()
    if not only_loopback():
        sys.exit("run this under scripts/sandbox")
    os.chdir(Path.home())
    writers = more_history(1, seed=1)
    try:
        small = first_index(options, writers, put_on_disk, "First index from disk")
        if options.ten_times:
            writers += more_history(9, seed=2)
            large = first_index(options, writers, put_on_disk, "The same at ten times")
            for name, before, after in zip(("ccsm", "fast-resume"), small, large, strict=True):
                report("Growth", name, after, "s", before)
            peer = large[1]
        else:
            _, peer = first_index(options, writers, put_in_memory, "First index from memory")
        first_rows_and_memory(peer)
        search(options, writers)
        picker(len(writers))
        if not options.ten_times:
            echo_while_indexing(writers, peer)
            reader()
    finally:
        subprocess.run(["ccsm", "server", "stop", "--force"], capture_output=True)


if __name__ == "__main__":
    main()
