"""Tables on several processes, and what survives when one is killed."""

import itertools
import os
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

import exactlearn as el
from exactlearn.jobs.workers import Workers
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from waiting import cluster_of, until

CLASSES, MEASURES = ["monomials:1..3", "parities:2..3"], "mq,cs_min"


@pytest.fixture(scope="module")
def expected():
    return el.table(CLASSES, MEASURES)


def deadly_distance(marker):
    """Hamming distance, except that it kills the first worker that uses it on three variables."""

    def distance(x, y):
        if isinstance(x, tuple) and len(x) == 3:
            with suppress(FileExistsError):
                marker.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return sum(a != b for a, b in zip(x, y)) if isinstance(x, tuple) else 1

    return distance


def test_tasks_are_drawn_lazily_and_keep_their_order():
    with ThreadPoolExecutor(3) as pool:
        with Workers(executor=pool) as workers:
            outcomes = workers.map(lambda n: time.sleep(0.002 * (-n % 3)) or n, itertools.count())
            assert list(itertools.islice(outcomes, 30)) == list(range(30))
            with pytest.raises(ZeroDivisionError):
                list(workers.map(lambda n: 1 / n, [1, 0]))
        assert el.table("monomials:1..3", "mq", executor=pool)["mq"].tolist() == [2, 4, 7]


def test_a_task_that_always_kills_its_process_loses_only_itself():
    def task(number):
        return number or os.kill(os.getpid(), signal.SIGKILL)

    with Workers(jobs=2) as workers:
        outcomes = dict(workers.completed(task, range(4), lost=str))
        assert "died" in outcomes.pop(0) and outcomes == {1: 1, 2: 2, 3: 3}
        with pytest.raises(LimitReached, match="time limit"):
            list(workers.map(time.sleep, [1000], Limits(0.1)))


def test_a_process_that_grows_is_kept():
    def task(size):
        vars(sys).setdefault("kept", []).append(b"x" * size)
        time.sleep(1.1 if size else 0)  # Loky looks at a process's memory once a second.
        return os.getpid()

    with Workers(jobs=2, takes_part=True) as workers:
        assert len(set(workers.map(task, [0, 350_000_000, 0]))) == 1


def test_jobs_outlive_a_killed_process(tmp_path, expected):
    assert el.table(CLASSES, MEASURES, distance=deadly_distance(tmp_path / "died"), jobs=2).equals(expected)
    assert (tmp_path / "died").exists()


def test_a_dask_cluster_outlives_a_killed_worker(tmp_path, expected):
    with cluster_of(2, tmp_path) as address:
        distance = deadly_distance(tmp_path / "died")
        options = {"scheduler": address, "certificates": tmp_path / "proofs"}
        assert el.table(CLASSES, MEASURES, distance=distance, **options).equals(expected)
    assert (tmp_path / "died").exists()
    assert [el.check(file).status for file in (tmp_path / "proofs").iterdir()] == ["proved"] * 10


@contextmanager
def stuck_run(store, *options):
    """Start a table whose last cell takes for ever, and wait until the others are stored."""
    words = ["table", *CLASSES, "random:2000,200,1,0.1", "-m", "mq", "--format", "csv", "--store", store, *options]

    def finished():
        with suppress(sqlite3.Error), closing(sqlite3.connect(store)) as db:
            return db.execute("SELECT count(*) FROM cells").fetchone() == (5,)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "exactlearn", *words], start_new_session=True, **pipes) as process:
        try:
            until(lambda: finished() or process.poll() is not None)
            yield process
        finally:
            process.kill()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_run_resumes_after_sigkill_and_leaves_no_worker(tmp_path, expected):
    with stuck_run(tmp_path / "store.db", "--jobs", "2") as process:
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert el.table(CLASSES, "mq", store=tmp_path / "store.db", time_limit=0).equals(expected[["mq"]])
    assert workers
    until(lambda: all(map(has_ended, workers)))


def test_ctrl_c_prints_the_table_so_far(tmp_path):
    with stuck_run(tmp_path / "store.db", "--jobs", "2") as process:
        os.killpg(process.pid, signal.SIGINT)
        printed, errors = process.communicate(timeout=60)
    assert process.returncode == 130 and "monomials:3,7\n" in printed and "Traceback" not in errors
