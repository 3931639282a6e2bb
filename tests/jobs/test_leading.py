"""One solve on several workers, and from a store."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import zlib
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pytest

import exactlearn as el
from exactlearn.core.bounds import Bounds
from exactlearn.jobs import checkpoints, helping, leading
from exactlearn.jobs.store import Store
from exactlearn.measures import registry
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn_solvers.games.teamwork import BEGINNING, Seat
from exactlearn_solvers.mean import driver
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search import schedule
from waiting import cluster_of, until

SLOW = [("random:45,20,3,0.25", "eq"), ("random:90,30,1,0.15", "mq"), ("random:100,24,1,0.25", "mean(mq)")]


def parsed(text):
    return el.families.parse(text)[0]


@pytest.fixture
def hasty(monkeypatch):
    """Tasks and checkpoints from the first millisecond. Returns the reports that the leader hears."""
    for module, name in [(leading, "SHORTEST_TASK"), (checkpoints, "SHORTEST_GAP")]:
        monkeypatch.setattr(module, name, 0.001)
    monkeypatch.setattr(helping, "PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(driver, "MEETING_GAP", 20_000)  # Else a quick mean may end before it has heard a report.
    reports, hear = [], leading.Leader._hear

    def recording(self, future, shared):
        with suppress(BrokenExecutor):
            reports.extend(filter(None, [future.result()]))
        return hear(self, future, shared)

    monkeypatch.setattr(leading.Leader, "_hear", recording)
    return reports


@pytest.fixture
def patient(hasty, monkeypatch):
    """A leader that waits for its tasks, so that it cannot finish before its workers have started."""
    meet = leading.Leader.meet

    def waiting(self, shared, path):
        seats = meet(self, shared, path)
        until(lambda: len(hasty) > 5 or not self.running or any(future.done() for future in self.running))
        return seats

    monkeypatch.setattr(leading.Leader, "meet", waiting)
    return hasty


class Fickle:
    """A team that deals at random at every pause, and never does its own part."""

    is_leader = True

    def __init__(self, seed):
        self.random, self.meetings = np.random.default_rng(seed), 0

    def is_due(self):
        return self.random.random() < 0.5

    def meet(self, shared, path):
        self.meetings += 1
        shared.learn(shared.news(BEGINNING, 500))
        return [Seat(int(self.random.integers(3)), 3) for _ in path]

    def part(self, shared):
        pass


@pytest.mark.parametrize("measure", ["mq", "eq", "cs_min", "cs_prox", "cs_dyn", "mean(mq)"])
def test_no_deal_changes_a_value(measure, monkeypatch):
    texts = ["monotone_dnf:4,2,2", "parities:4", "rectangles:2,3", *(f"random:26,10,{seed},0.3" for seed in range(12))]
    values = [el.solve(parsed(text), measure).value for text in texts]
    monkeypatch.setattr(schedule, "PATIENCE", 300)
    monkeypatch.setattr(driver, "MEETING_GAP", 100)
    monkeypatch.setattr(schedule, "SYMMETRY_COST", 0)
    monkeypatch.setattr(schedule, "STABILISER_COST", 0)
    team = Fickle(0)
    for text, value in zip(texts, values):
        problem, progress = Problem.of(parsed(text), measure), Progress("", Limits(), Bounds())
        progress.team = team
        problem.measure.narrow(problem, progress)
        assert progress.bounds.value == value
    assert team.meetings > len(texts)


@pytest.mark.parametrize(("text", "measure"), SLOW)
def test_workers_change_neither_the_value_nor_the_proof(text, measure, patient):
    with ThreadPoolExecutor(3) as pool:
        result = el.solve(parsed(text), measure, executor=pool)
    assert any(len(report.records) for report in patient)
    assert result.value == el.solve(parsed(text), measure).value
    assert "mean" in measure or el.check(result.certificate()).status == "proved"  # That of a mean is long.
    until(lambda: not helping._waiting)


def deadly_distance(marker, parent):
    def distance(x, y):
        if os.getpid() != parent:
            with suppress(FileExistsError):
                marker.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return abs(x - y)

    return distance


@pytest.mark.parametrize("where", ["jobs", "scheduler"])
def test_a_solve_outlives_a_killed_worker(where, patient, tmp_path):
    cls, distance = parsed("random:300,32,1"), deadly_distance(tmp_path / "died", os.getpid())
    if where == "jobs":
        result = el.solve(cls, "cs_prox", distance, jobs=2)
    else:
        with cluster_of(1, tmp_path) as address:
            result = el.solve(cls, "cs_prox", distance, scheduler=address)
    assert (tmp_path / "died").exists() and patient
    assert result.value == el.solve(cls, "cs_prox", "l1").value


def test_a_solve_goes_on_alone_once_its_workers_are_gone(hasty):
    class Broken:
        calls = 0

        def submit(self, *_):
            self.calls += 1
            raise BrokenExecutor

    cls, broken = parsed(SLOW[0][0]), Broken()
    assert el.solve(cls, "eq", executor=broken).value == el.solve(cls, "eq").value
    assert broken.calls == leading.MOST_LOSSES


def test_workers_keep_to_the_time_limit(hasty):
    threads = threading.active_count()
    with ThreadPoolExecutor(2) as pool:
        assert not el.solve(parsed("random:2000,200,1,0.1"), "mq", executor=pool, time_limit=0.5).exact
    until(lambda: threading.active_count() <= threads)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"jobs": 0}, "jobs"), ({"jobs": 2, "scheduler": "x"}, "only one"), ({"executor": 3}, "submit")],
)
def test_bad_workers_are_refused(options, cause):
    with pytest.raises(el.InputError, match=cause):
        el.solve(["01", "10"], "mq", **options)


def count(store, table):
    with suppress(sqlite3.Error), closing(sqlite3.connect(store)) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.mark.parametrize(("text", "measure"), SLOW[::2])
def test_a_stopped_solve_resumes_from_its_work(text, measure, tmp_path, monkeypatch):
    """Work is counted in the search's pauses."""
    cls, store, pauses, most = parsed(text), tmp_path / "store.db", [], None

    def is_due(self):
        pauses.append(self.ordering)
        if len(pauses) == most:
            raise KeyboardInterrupt
        return self.ordering is None

    monkeypatch.setattr(checkpoints.Checkpoints, "is_due", is_due)
    monkeypatch.setattr(driver, "MEETING_GAP", 20_000)
    value, whole = el.solve(cls, measure, store=tmp_path / "other.db").value, len(pauses)
    most = 2 * whole - whole // 5
    with pytest.raises(el.Interrupted):
        el.solve(cls, measure, store=store)
    result = el.solve(cls, measure, store=store)
    assert result.value == value and len(pauses) - most < 0.6 * whole
    assert count(store, "checkpoints") == 0


def test_checkpoints_hold_for_one_order_of_the_rows(hasty, tmp_path, monkeypatch):
    cls, store, learnt = parsed("random:2000,200,1,0.1"), tmp_path / "store.db", []
    el.solve(cls, "mq", store=store, time_limit=0.5)
    monkeypatch.setattr("exactlearn_solvers.games.teamwork.SharedTable.learn", lambda _, records: learnt.append(1))
    el.solve(cls.matrix[::-1], "mq", store=store, time_limit=0.3)
    assert count(store, "checkpoints") and not learnt
    el.solve(cls.matrix, "mq", store=store, time_limit=0.3)
    assert learnt


@pytest.mark.parametrize("damage", [b"junk", "text", zlib.compress(b"odd")])
def test_a_damaged_checkpoint_is_passed_over(damage, tmp_path):
    with closing(Store(tmp_path / "store.db")) as store:
        key = store.key(Problem.of(parsed("monomials:2"), "mq"), None, None)
        for record in range(3):
            store.add_checkpoint(key, 1, "kind", np.array([record]))
        store._db.execute("UPDATE checkpoints SET zlib = ? WHERE rowid = 2", [damage])
        assert [records.tolist() for records in store.checkpoints(key, 1, "kind")] == [[0], [2]]


def test_a_time_limit_ends_the_wait_for_a_lock(tmp_path, monkeypatch):
    monkeypatch.setattr("exactlearn.jobs.store.WAIT_SECONDS", 10**6)
    monkeypatch.setattr("exactlearn.jobs.store.LATE_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(tmp_path / "store.db", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(el.InputError, match="locked"):
            el.solve(parsed("monomials:2"), "mq", store=tmp_path / "store.db", time_limit=0.1)


def test_a_stored_upper_bound_does_not_stand_without_its_distance(tmp_path):
    cls, store = parsed("parities:3"), tmp_path / "store.db"
    value = el.solve(cls, "best(cs_min)", store=store).value
    stopped = el.solve(cls, "best(cs_min)", store=store, time_limit=0)
    assert (stopped.lower, stopped.upper, stopped.witness) == (value, None, None)


def test_a_killed_command_leaves_its_work(tmp_path):
    text, store = "random:2000,200,1,0.1", tmp_path / "store.db"
    with subprocess.Popen([sys.executable, "-m", "exactlearn", "solve", text, "mq", "--store", store]) as process:
        try:
            until(lambda: count(store, "checkpoints") or process.poll() is not None)
        finally:
            process.kill()
    resumed = el.solve(parsed(text), "mq", store=store, time_limit=0)
    assert count(store, "checkpoints") and resumed.lower > el.solve(parsed(text), "mq", time_limit=0).lower


@pytest.mark.parametrize("measure", registry.examples(), ids=str)
def test_a_stored_value_comes_with_all_that_a_new_one_has(measure, tmp_path):
    cls = parsed("mastermind:2,2" if "guesses" in str(measure) else "monomials:2")
    first, again = (el.solve(cls, measure, store=tmp_path / "store.db") for _ in range(2))
    assert again.value == first.value == el.solve(cls, measure).value
    assert (again.strategy is None, again.witness is None) == (first.strategy is None, first.witness is None)
    assert el.check(again.certificate()).status == "proved"
