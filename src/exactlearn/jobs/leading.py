"""The caller's part in one solve on several workers: it searches too, passes on their news, and keeps checkpoints."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple
from uuid import uuid4

from exactlearn.jobs.checkpoints import Checkpoints, checkpoints
from exactlearn.jobs.helping import Opening, Report, Task, perform, seats_of
from exactlearn.jobs.workers import Workers
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn_solvers.games.teamwork import BEGINNING, Path, Place, Seat, SharedTable

SHORTEST_TASK, LONGEST_TASK = 0.1, 2.0  # Seconds. In between, a task lasts this share of the solve so far:
TASK_SHARE = 1 / 50
NEWS_BYTES = 2**23  # Of the records that go with a task.
SILENT_TASKS = 10  # A search that has not reported for so many tasks' time counts as gone.
MOST_LOSSES = 3  # Per worker, after which no more tasks are given out.
LEADER = ""


@contextmanager
def leading(problem: Problem, workers: Workers, store: Any, progress: Progress) -> Iterator[None]:
    """Give a solve its workers and its store."""
    with ExitStack() as stack:
        saved = None if store is None else stack.enter_context(checkpoints(store, problem, progress))
        stack.enter_context(workers)
        progress.team = leader = Leader(problem, progress, workers, saved)
        try:
            yield
        finally:
            for future in leader.running:
                future.cancel()


class Member(NamedTuple):
    path: Path
    heard: Place
    seen: float


class Leader:
    """The `Team` of the caller's search. Tasks go out only once that search has proved slow."""

    is_leader = True

    def __init__(self, problem: Problem, progress: Progress, workers: Workers, saved: Checkpoints | None) -> None:
        self.problem, self.progress, self.workers, self.saved = problem, progress, workers, saved
        self.name, self.start = uuid4().hex, monotonic()
        self.members: dict[str, Member] = {}
        self.running: list[Future[Report | None]] = []
        self.is_recruiting, self.losses = not workers.local, 0
        self.due = self.start + SHORTEST_TASK

    @property
    def _task_seconds(self) -> float:
        return min(max(SHORTEST_TASK, TASK_SHARE * (monotonic() - self.start)), LONGEST_TASK)

    def is_due(self) -> bool:
        if self.saved is not None and self.saved.is_due():
            return True
        return any(future.done() for future in self.running) or (self.is_recruiting and monotonic() >= self.due)

    def meet(self, shared: SharedTable, path: Path) -> list[Seat]:
        if self.saved is not None and self.saved.is_due():
            self.saved.keep(shared)
        had_searches = [self._hear(future, shared) for future in self.running if future.done()]
        now = monotonic()
        silence = SILENT_TASKS * self._task_seconds
        self.members = {name: member for name, member in self.members.items() if now - member.seen < silence}
        paths = {name: member.path for name, member in self.members.items()} | {LEADER: path}
        if self.is_recruiting:
            self._give_out(shared, paths, needs_opening=not (self.members and all(had_searches)))
        self.due = now + silence
        return seats_of(LEADER, path, paths)

    def _hear(self, future: Future[Report | None], shared: SharedTable) -> bool:
        """Take in the outcome of a task. False if its worker had no search to run it on."""
        self.running = [other for other in self.running if other is not future]
        try:
            report = future.result()
        except BrokenExecutor:
            self.losses += 1
            self.is_recruiting &= self.losses < MOST_LOSSES * (len(self.running) + 1)
            return False
        if report is not None:
            shared.learn(report.records)
            self.members[report.search] = Member(report.path, report.heard, monotonic())
            self.is_recruiting &= bool(report.path)  # A search that has ended would only end again.
        return report is not None

    def _give_out(self, shared: SharedTable, paths: dict[str, Path], needs_opening: bool) -> None:
        # Where the number of workers is not known, one task more than is being run finds out.
        count = self.workers.count() or len(self.members) + 1
        if count <= len(self.running):
            return
        if needs_opening:
            limits = self.progress.limits
            # A copy of the problem has none of what was tabulated for it.
            opening = Opening(replace(self.problem), self.progress.bounds, limits.remaining, limits.memory)
            since = BEGINNING
        else:
            opening, since = None, min(member.heard for member in self.members.values())
        records = shared.news(since, NEWS_BYTES)
        task = Task(self.name, self._task_seconds, shared.kind, records, shared.place, paths, opening)
        self.running += [self.workers.submit(perform, task) for _ in range(count - len(self.running))]

    def part(self, shared: SharedTable) -> None:
        if self.saved is not None:
            self.saved.keep(shared)
