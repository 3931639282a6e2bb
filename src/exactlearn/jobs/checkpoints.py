"""What one solve keeps in a store while it runs: its bounds, and the costliest records of its search's table."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from time import monotonic
from typing import Any

from exactlearn.jobs.store import LAST_WAIT_SECONDS, Entry, Key, Store
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn_solvers.games.teamwork import BEGINNING, SharedTable

SHORTEST_GAP, LONGEST_GAP = 1.0, 120.0  # Seconds from one to the next. In between, this share of the solve so far:
GAP_SHARE = 1 / 20
CHECKPOINT_BYTES = 2**23


@contextmanager
def checkpoints(path: Any, problem: Problem, progress: Progress) -> Iterator["Checkpoints | None"]:
    """Start from the stored bounds, and store those that the block proves. None if the problem cannot be stored."""
    limits, key = progress.limits, None
    with closing(Store(path, limits)) as store:
        with store.outlived():
            key = store.key(problem, limits.remaining, limits.memory)
        saved = None if key is None else Checkpoints(store, key, problem, progress)
        try:
            yield saved
        except KeyboardInterrupt:
            store.patience = LAST_WAIT_SECONDS
            raise
        finally:
            if saved is not None:
                saved.keep_bounds()
            if store.failure or saved is None:
                reason = store.failure or "a store goes by content, which a user's model or function lacks"
                warnings.warn(f"{problem} was not stored: {reason}", stacklevel=2)


class Checkpoints:
    def __init__(self, store: Store, key: Key, problem: Problem, progress: Progress) -> None:
        self.store, self.key, self.cls, self.progress = store, key, problem.cls, progress
        self.ordering: int | None = None
        self.turn = threading.Lock()  # Some engines report from a thread of their own.
        self.kept, self.start, self.due = BEGINNING, monotonic(), 0.0
        with store.outlived():
            stored = store.get(key)
            progress.report(stored.lower, stored.upper)
        self.bounds_due, progress.on_change = 0.0, self._heed_bounds

    def is_due(self) -> bool:
        return monotonic() >= self.due

    def keep(self, shared: SharedTable) -> None:
        """Store what is new in the table. The first call fills the table from the store instead."""
        with self.turn, self.store.outlived():
            if self.ordering is None:
                self.ordering = self.store.ordering(self.cls)
                for records in self.store.checkpoints(self.key, self.ordering, shared.kind):
                    shared.learn(records)
            elif not self.progress.bounds.exact and len(records := shared.news(self.kept, CHECKPOINT_BYTES)):
                self.store.add_checkpoint(self.key, self.ordering, shared.kind, records)
            self.kept = shared.place
        self.keep_bounds()
        now = monotonic()
        self.due = now + min(max(SHORTEST_GAP, GAP_SHARE * (now - self.start)), LONGEST_GAP)

    def _heed_bounds(self) -> None:
        """Some engines raise a bound thousands of times, so the store gets only a share of the time."""
        if (start := monotonic()) >= self.bounds_due:
            self.keep_bounds()
            self.bounds_due = start + (monotonic() - start) / GAP_SHARE

    def keep_bounds(self) -> None:
        progress = self.progress
        if progress.lower or progress.upper is not None:
            with self.turn, self.store.outlived():
                self.store.put(self.key, self.cls.name, Entry(progress.lower, progress.upper))
