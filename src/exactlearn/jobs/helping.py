"""A worker's part in one solve: a search of its own, which runs for one task at a time and waits in between."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from time import monotonic
from uuid import uuid4

import numpy as np

from exactlearn import __version__
from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import InputError
from exactlearn.core.stopping import keeping
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.teamwork import BEGINNING, Path, Place, Seat, SharedTable
from exactlearn_solvers.runtime.limits import LimitReached, Limits

NEWS_BYTES = 2**22  # Of a worker's records after a task.
PATIENCE_SECONDS = 10.0  # After which a search that gets no task frees its memory.
POLL_SECONDS = 0.1

_waiting: list["Helper"] = []
_lock = threading.Lock()


@dataclass(frozen=True)
class Opening:
    """What it takes to start a search. It is sent only to a worker that may have none."""

    problem: Problem
    known: Bounds
    seconds: float
    memory: int
    version: str = __version__


@dataclass(frozen=True)
class Task:
    """Take in `records`, which go up to `place` in the caller's table, and search on for some `seconds`."""

    solve: str
    seconds: float
    kind: str
    records: Ints
    place: Place
    paths: dict[str, Path]  # By search.
    opening: Opening | None


@dataclass(frozen=True)
class Report:
    """What a search has found since its last report. Its last has no `path`. `heard` is its task's `place`."""

    search: str
    records: Ints
    path: Path
    heard: Place


def seats_of(search: str, path: Path, paths: dict[str, Path]) -> list[Seat]:
    """Searches on the same set are seated by name, so that all agree on the seats."""
    company = [[name for name in paths if name != search and mark in paths[name]] for mark in path]
    return [Seat(sum(name < search for name in names), len(names) + 1) for names in company]


def perform(task: Task) -> Report | None:
    """Run a task on a search that waits in this process, or on a new one. None if it takes an opening to go on."""
    with _lock:
        helper = next((helper for helper in _waiting if helper.task.solve == task.solve), None)
        if helper is not None:
            _waiting.remove(helper)
    if helper is None and task.opening is not None:
        helper = Helper(task, task.opening)
    return None if helper is None else helper.perform(task)


class Helper:
    """The `Team` of a worker's search. That has a thread of its own, which computes only during a task."""

    is_leader = False

    def __init__(self, task: Task, opening: Opening) -> None:
        if opening.version != __version__:
            raise InputError(f"a worker has exactlearn {__version__}, and needs {opening.version}")
        self.name, self.task, self.told, self.due = uuid4().hex, task, BEGINNING, 0.0
        self.last_news = np.empty(0, np.int64)
        self.tasks: SimpleQueue[Task] = SimpleQueue()
        self.reports: SimpleQueue[Report | BaseException] = SimpleQueue()
        threading.Thread(target=self._search, args=[opening], daemon=True).start()

    def _search(self, opening: Opening) -> None:
        progress = Progress("", Limits(opening.seconds, opening.memory), opening.known)
        progress.team = self
        try:
            with keeping(list):
                opening.problem.measure.narrow(opening.problem, progress)
            self.reports.put(Report(self.name, self.last_news, (), self.task.place))
        except BaseException as error:
            self.reports.put(error)

    def perform(self, task: Task) -> Report:
        self.tasks.put(task)
        if isinstance(report := self.reports.get(), BaseException):
            raise report
        if report.path:
            with _lock:
                _waiting.append(self)
        return report

    def is_due(self) -> bool:
        return monotonic() >= self.due

    def meet(self, shared: SharedTable, path: Path) -> list[Seat]:
        if shared.kind != self.task.kind:
            raise LimitReached("the game is numbered otherwise here")
        if self.due:
            self.reports.put(Report(self.name, shared.news(self.told, NEWS_BYTES), path, self.task.place))
        self.task = self._next_task()
        shared.learn(self.task.records)
        self.told, self.due = shared.place, monotonic() + self.task.seconds
        return seats_of(self.name, path, self.task.paths)

    def part(self, shared: SharedTable) -> None:
        if shared.kind == self.task.kind:
            self.last_news = shared.news(self.told, NEWS_BYTES)

    def _next_task(self) -> Task:
        until = monotonic() + PATIENCE_SECONDS
        while True:
            with suppress(Empty):
                return self.tasks.get(timeout=POLL_SECONDS)
            is_over = monotonic() > until or not threading.main_thread().is_alive()
            with _lock:
                if is_over and self in _waiting:  # Else a task is on its way.
                    _waiting.remove(self)
                    raise LimitReached("the solve is over")
