"""Time one cell on one core and on several, by the wall clock. It needs an idle machine and the cluster extra.

python benchmarks/teams.py [--jobs N] [--data FOLDER] ["MEASURE CLASS" ...]

The first cell is also solved on a Dask cluster that loses a worker, and by a command that is killed part way. With
the folder of Wordle's word lists, the class may be `wordle`.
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

import exactlearn as el
from cells import shuffled, timed_solve, warm_up
from exactlearn.jobs.leading import Leader
from mean import wordle

CELLS = ["mean(mq) random:280,64,207,0.15", "eq random:150,52,109,0.4", "mq_eq random:150,48,7"]
CELLS += ["cs_min(slack=1) monotone_dnf:6,3,3"]


class Meetings:
    """Records what the caller's meetings cost it."""

    def __init__(self):
        self.clear()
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

    def clear(self):
        self.seconds, self.sizes = [], []

    def row(self):
        tasks = len(self.sizes)
        return f"{tasks} | {sum(self.sizes) / 1000 / tasks:,.0f} | {1000 * sum(self.seconds) / tasks:.1f}"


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
    parser.add_argument("--data", type=Path)
    parser.add_argument("--no-failures", action="store_true")
    options, meetings, alone = parser.parse_args(), Meetings(), []
    warm_up()
    print(f"| cell | value | alone, s | {options.jobs} jobs, s | ratio | tasks | kB a task | caller's ms a task |")
    print("|---" + "|--:" * 7 + "|")
    for cell in options.cells:
        measure, name = cell.split()[:2]
        matrix, distance = (wordle(options.data)[0], None) if name == "wordle" else shuffled(cell, 1)[1:]
        el.solve(matrix, measure, distance, time_limit=1, jobs=options.jobs, progress=False)  # Loads the kernels.
        meetings.clear()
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
