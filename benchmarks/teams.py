"""Time one cell on one core and on several, by the wall clock. It needs an idle machine and the cluster extra.

python benchmarks/teams.py [--jobs N] ["MEASURE CLASS" ...]

The first cell is also solved on a Dask cluster that loses a worker, and by a command that is killed half way.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import mean

import exactlearn as el
from cells import shuffled, timed_solve, warm_up
from exactlearn.jobs.leading import Leader

CELLS = ["eq random:140,50,101,0.4", "mean(mq) random:260,56,100,0.15"]


class Meetings:
    """Records what the caller's meetings cost it."""

    def __init__(self):
        self.seconds, self.sizes = [], []
        meet, hear = Leader.meet, Leader._hear

        def timed(leader, *arguments):
            start = time.perf_counter()
            seats = meet(leader, *arguments)
            self.seconds.append(time.perf_counter() - start)
            return seats

        def weighed(leader, future, shared):
            if not future.exception() and future.result():
                self.sizes.append(future.result().records.nbytes)
            return hear(leader, future, shared)

        Leader.meet, Leader._hear = timed, weighed

    def row(self):
        cells = f"{len(self.sizes)} | {mean(self.sizes) / 1000:,.0f} | {1000 * sum(self.seconds) / len(self.sizes):.1f}"
        self.seconds, self.sizes = [], []
        return cells


def on_a_failing_cluster(cell, seconds):
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        (worker,) = client.run(os.getpid).values()
        threading.Timer(seconds / 4, os.kill, [worker, signal.SIGKILL]).start()
        measure, matrix, distance = shuffled(cell, 1)
        result, spent = timed_solve(matrix, measure, distance, scheduler=cluster.scheduler_address)
    print(f"with one Dask worker, killed after {seconds / 4:.0f} s and replaced: {result.bounds} in {spent:.1f} s")


def killed_and_resumed(cell, seconds):
    measure, matrix, distance = shuffled(cell, 1)
    with tempfile.TemporaryDirectory() as folder:
        cls, store = Path(folder, "class.json"), Path(folder, "store.db")
        el.ConceptClass(matrix, distance=distance).save(cls)
        command = [sys.executable, "-m", "exactlearn", "solve", cls, measure, "--store", store]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            time.sleep(2 * seconds / 3)
            process.kill()
        size = store.stat().st_size
        result, spent = timed_solve(matrix, measure, distance, store=store)
    print(
        f"killed after {2 * seconds / 3:.0f} s with {size / 1e6:.1f} MB stored: {result.bounds} in {spent:.1f} s more"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", nargs="*", default=CELLS)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--no-failures", action="store_true")
    options, meetings, alone = parser.parse_args(), Meetings(), []
    warm_up()
    print(f"| cell | value | alone, s | {options.jobs} jobs, s | ratio | tasks | kB a task | caller's ms a task |")
    print("|---" + "|--:" * 7 + "|")
    for cell in options.cells:
        measure, matrix, distance = shuffled(cell, 1)
        (one, slow), (team, fast) = (timed_solve(matrix, measure, distance, jobs=jobs) for jobs in (1, options.jobs))
        assert one.value == team.value
        print(
            f"| `{cell}` | {one.value} | {slow:.1f} | {fast:.1f} | {slow / fast:.2f} | {meetings.row()} |", flush=True
        )
        alone.append(slow)
    if not options.no_failures:
        on_a_failing_cluster(options.cells[0], alone[0])
        killed_and_resumed(options.cells[0], alone[0])


if __name__ == "__main__":
    main()
