"""Ways to look for a counterexample that take turns: the census and local search here, and synthesis in `portfolio`.

Effort is counted in compiled classes and not in seconds. A turn's tasks depend only on the turns before it, and are
read in order. So a verdict depends neither on the machine nor on the number of workers.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from exactlearn.claims import universe
from exactlearn.claims.findings import counted
from exactlearn.claims.local_search import FAR, NEAR, Climber
from exactlearn.claims.quantities import PYTHON_EFFORT
from exactlearn.claims.questions import Counterexample, Question
from exactlearn.claims.universe import Universe, tables_of
from exactlearn.jobs.workers import Workers
from exactlearn.measures.batch import Batch, TooManyGames
from exactlearn_solvers.bits.sets import Words
from exactlearn_solvers.runtime.limits import Limits

# All classes on n instances are checked if they fit the budget, and else the smallest that fit a quarter of it.
BUDGET = 2_000_000
SMALL_RANGE, SMALL_RANGE_FACTOR = 4, 8
CHUNK, SLOW_CHUNK = 4096, 128
MAX_EXHAUSTIVE = 100_000_000
CLIMB_EFFORT = 1000
FEW_CONCEPTS = 16


@dataclass
class Ground:
    """What the searchers share: the range, and the numbers of instances on which every class is `settled`."""

    question: Question
    sizes: list[int]
    max_concepts: int | None
    seed: int
    workers: Workers
    limits: Limits
    status: Callable[[], str] = str
    settled: set[int] = field(default_factory=set)
    left: set[int] = field(default_factory=set)  # The sizes that the census will not finish.
    found_on: float = math.inf  # The instances of the counterexample so far. Only the census looks for another there.

    @property
    def open(self) -> list[int]:
        """The sizes to search. The census has the small ones to itself, unless it leaves them."""
        sizes = (n for n in self.sizes if n not in self.settled and n < self.found_on)
        return [n for n in sizes if n > SMALL_RANGE or n in self.left]

    @property
    def class_effort(self) -> int:
        return PYTHON_EFFORT if self.question.slow else 1

    def run(self, function: Callable[[Any], Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """Call `function((question, *task, seconds))` for each task."""
        full = ((self.question, *task, self.limits.remaining) for task in tasks)
        for outcome in self.workers.map(function, full, self.limits, self.status()):
            yield outcome
            self.limits.check(self.status())


class Searcher(ABC):
    def __init__(self, ground: Ground) -> None:
        self.ground, self.spent = ground, 0

    @property
    @abstractmethod
    def remaining(self) -> float:
        """About how much effort it has yet to spend. At 0 it is done."""

    @abstractmethod
    def turn(self, effort: float) -> Counterexample | None:
        """Spend about this much, or less."""

    @abstractmethod
    def summary(self) -> list[str]:
        """What it did without finding a counterexample."""


class Census(Searcher):
    """Every class in order. Past `required` instances it takes one more size, and of that only what fits `extra`."""

    def __init__(self, ground: Ground, exhaustive: bool, required: int, extra: float) -> None:
        super().__init__(ground)
        self.exhaustive, self.required, self.extra = exhaustive, required, extra
        for instances in reversed(ground.sizes if exhaustive else []):
            self._universe(instances).refuse_beyond(MAX_EXHAUSTIVE)
        self.sizes = [n for n in ground.sizes if n <= min(required + 1, universe.MAX_INSTANCES)]
        self.checked = 0
        self.current: _Pass | None = None

    def _universe(self, instances: int) -> Universe:
        question = self.ground.question
        gaps = universe.as_read(question.fixed_distance(instances), question.on_distance.values())
        return Universe(instances, question.symmetry, gaps, self.ground.max_concepts)

    def _budget(self, instances: int) -> float:
        if instances > self.required:
            return self.extra
        return math.inf if self.exhaustive else BUDGET * (SMALL_RANGE_FACTOR if instances <= SMALL_RANGE else 1)

    def _due(self) -> list[int]:
        ground = self.ground
        return [n for n in self.sizes if n not in ground.settled | ground.left and n <= ground.found_on]

    @property
    def remaining(self) -> float:
        def rest(n: int) -> float:
            if self.current and self.current.instances == n:
                return self.current.remaining
            return max(1, min(2**2**n * self.ground.class_effort // math.factorial(n), self._budget(n) / 4))

        return sum(map(rest, self._due()))

    def _begin(self, instances: int) -> "_Pass":
        ground, classes, budget = self.ground, self._universe(instances), self._budget(instances)
        question, counts = ground.question, classes.counts
        each = ground.class_effort * question.visits(instances)
        if sum(counts) * each > budget:
            classes.max_concepts = sum(total * each <= min(budget, BUDGET) // 4 for total in accumulate(counts))
        chunks = classes.chunks(SLOW_CHUNK if question.slow or question.every_distance else CHUNK, ground.limits)
        # Only the way shows how many games every distance takes, and how many classes a compiled loop leaves.
        max_extra = math.inf if instances <= SMALL_RANGE else budget // 2
        total = sum(counts[: classes.max_concepts])
        return _Pass(instances, chunks, total, total == sum(counts), each, max_extra)

    def turn(self, effort: float) -> Counterexample | None:
        ground, instances = self.ground, self._due()[0]
        if self.current is None or self.current.instances != instances:
            self.current = self._begin(instances)
        now = self.current
        tasks = ((masks, instances, now.max_extra) for masks in now.next_chunks(effort))
        for listed, checked, extra, found in ground.run(_check, tasks):
            now.done, now.extra = now.done + listed, now.extra + extra
            self.checked += checked
            self.spent += listed * now.each + extra
            if found:
                return found
            if now.extra > now.max_extra:
                ground.left.add(instances)
                return None
        if now.done == now.total:
            (ground.settled if now.is_whole else ground.left).add(instances)
        return None

    def status(self) -> str:
        now = self.current
        is_running = now and now.instances in self._due()
        return f"{now.done:,} of {now.total:,} classes on {now.instances} instances" if now and is_running else ""

    def summary(self) -> list[str]:
        up_to = "" if self.ground.question.symmetry == "none" else " up to symmetry"
        return [f"{self.checked:,} classes checked{up_to}"] if self.sizes else []


@dataclass
class _Pass:
    """The census on one number of instances: `total` classes, of which each costs `each` and all `extra` so far."""

    instances: int
    chunks: Iterator[Words]
    total: int
    is_whole: bool
    each: int
    max_extra: float
    done: int = 0
    extra: int = 0
    held: Any = ()  # The rest of a chunk that a turn has cut.

    @property
    def per_class(self) -> float:
        return self.each + self.extra / max(self.done, 1)

    @property
    def remaining(self) -> float:
        return max(1, (self.total - self.done) * self.per_class)

    def next_chunks(self, effort: float) -> Iterator[Words]:
        # What the first classes cost says little of the later ones.
        wanted = math.inf if math.isinf(effort) else min(effort / self.per_class, self.done + SLOW_CHUNK)
        while wanted > 0 and (len(self.held) or len(self._draw())):
            count = math.ceil(min(wanted, len(self.held)))
            masks, self.held = self.held[:count], self.held[count:]
            wanted -= count
            yield masks

    def _draw(self) -> Any:
        self.held = next(self.chunks, ())
        return self.held


def taking(items: Iterable[Any], wanted: float, size: Callable[[Any], float]) -> Iterator[Any]:
    """Yield items until their sizes add up to `wanted`."""
    for item in items:
        yield item
        if (wanted := wanted - size(item)) <= 0:
            return


def _check(task: tuple[Question, Words, int, float, float]) -> tuple[int, int, int, Counterexample | None]:
    """Return the numbers of classes listed and checked, the unforeseen effort, and the first counterexample."""
    question, masks, instances, max_games, seconds = task
    tables, limits = tables_of(masks, instances), Limits(seconds)
    batch = Batch(tables[question.admits(tables, limits)], limits, max_games)
    try:
        found = question.first_failure(batch) if batch.count else None
    except TooManyGames:
        return 0, 0, batch.games, None
    return len(masks), batch.count, batch.games + (0 if question.slow else PYTHON_EFFORT * batch.solved_alone), found


class LocalSearch(Searcher):
    """`tries` climbs on each size, the sizes in turn."""

    def __init__(self, ground: Ground, tries: int, budget: float) -> None:
        super().__init__(ground)
        self.tries, self.budget = tries, budget
        self.max_concepts = ground.max_concepts
        if budget < math.inf:  # One climb on large classes could take many times as much.
            self.max_concepts = min(ground.max_concepts or FEW_CONCEPTS, FEW_CONCEPTS)
        self.tried, self.sampled = Counter[int](), 0

    @property
    def _per_try(self) -> float:
        return self.spent / self.tried.total() if self.spent else 10 * CLIMB_EFFORT

    @property
    def remaining(self) -> float:
        tries = sum(self.tries - self.tried[n] for n in self.ground.open)
        return max(0, min(tries * self._per_try, self.budget - self.spent))

    def turn(self, effort: float) -> Counterexample | None:
        ground, sizes, before = self.ground, self.ground.open, self.tried.copy()
        first = min(before[n] for n in sizes)
        due = ((attempt, n) for attempt in range(first, self.tries) for n in sizes if attempt >= before[n])
        wanted = min(effort, self.budget - self.spent) / self._per_try
        tasks = (((ground.seed, n, attempt), n, self.max_concepts) for attempt, n in taking(due, wanted, bool))
        for instances, sampled, spent, found in ground.run(_climb, tasks):
            self.tried[instances] += 1
            self.sampled += sampled
            self.spent += spent
            if found:
                return found
        return None

    def summary(self) -> list[str]:
        if not self.sampled or not self.ground.open:
            return []
        gaps = f", with distances from {NEAR} to {FAR}" if self.ground.question.reads_gaps else ""
        return [f"no counterexample in {self.sampled:,} random trials past that range{gaps} (seed {self.ground.seed})"]


def _climb(task: tuple[Question, tuple[int, ...], int, int | None, float]) -> tuple[int, int, int, Any]:
    """Return the instances, the number of trials, their effort, and a counterexample if there was one."""
    question, seed, instances, max_concepts, seconds = task
    climber = Climber(question, seed, Limits(seconds))
    sampled, found = climber.attempt(instances, max_concepts)
    alone = max(climber.solved_alone, sampled * question.slow)
    return instances, sampled, CLIMB_EFFORT + sampled * instances + alone * PYTHON_EFFORT, found


def on_sizes(sizes: Iterable[int]) -> str:
    """Name some numbers of instances.

    >>> [on_sizes(sizes) for sizes in ([1], [1, 2, 3], [5, 6, 7], [1, 2, 4])]
    ['1 instance', 'up to 3 instances', '5 to 7 instances', '1, 2, 4 instances']
    """
    first, *rest = listed = sorted(sizes)
    if not rest:
        return counted(first, "instance")
    if listed[-1] - first > len(rest):
        return f"{', '.join(map(str, listed))} instances"
    return f"up to {listed[-1]} instances" if first == 1 else f"{first} to {listed[-1]} instances"
