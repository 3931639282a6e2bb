"""`refute`: the smallest counterexample to a claim, or the range that holds none."""

import math
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np

from exactlearn.claims import universe
from exactlearn.claims.findings import Finding, described
from exactlearn.claims.local_search import FAR, NEAR, Climber
from exactlearn.claims.quantities import Cost, solved
from exactlearn.claims.questions import Counterexample, Question, ReadsDistance, claim_of, properties_of
from exactlearn.claims.universe import Universe, class_of, size_fixed_by, tables_of
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.stopping import keeping
from exactlearn.jobs.workers import Workers
from exactlearn.measures.batch import Batch, TooManyGames
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.measure import Measure
from exactlearn_solvers.bits.sets import Words
from exactlearn_solvers.runtime.limits import Limits

MAX_INSTANCES = 16
MAX_GAP = 10**9
MAX_EXHAUSTIVE = 100_000_000
# Effort is counted in compiled classes, so that a verdict does not depend on the machine. All classes on n instances
# are checked if they fit the budget, and else the smallest that fit a quarter of it.
BUDGET, PYTHON_EFFORT = 2_000_000, 200
SMALL_RANGE, SMALL_RANGE_FACTOR = 4, 8
CHUNK, SLOW_CHUNK = 4096, 128


def refute(
    claim: str | Callable[..., Any],
    max_instances: int = 4,
    *,
    premise: str | None = None,
    measures: Mapping[str, MeasureLike] | None = None,
    distance: Any = None,
    metric: bool = False,
    gaps: Iterable[int] = (1, 2, 4),
    where: Any = None,
    max_concepts: int | None = None,
    exhaustive: bool = False,
    tries: int = 60,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Finding:
    """Look for the smallest binary class, by instances and then by concepts, on which `claim` fails.

    Where checking every class would take too long, local searches take over, and finding nothing is "unknown".
    Where every class was checked it is "unrefuted", which is truthy but no proof: a larger class may break the claim.

    Args:
        claim: Text such as "sd <= mq", a function of quantities by name, or a function of the class.
        max_instances: The most instances of a class.
        premise: Text. Only the classes for which it holds count.
        measures: Your own names for models or expressions, which the claim may then use.
        distance: For a contrastive claim: a name, a matrix, a function or a graph. By default every distance.
        metric: Whether to range over every metric, in place of every distance.
        gaps: The values of the symmetric distances to try, if the claim reads more of a distance than its order.
        where: Keep the classes that are "intersection_closed" or "maximum", that pass a function, or a list of these.
        max_concepts: The most concepts of a class.
        exhaustive: Whether to check every class, however long that takes.
        tries: The local searches per number of instances.
        seed: The seed of the local searches.
        time_limit: Seconds, after which the verdict is "unknown" and states what was covered.
        jobs: How many processes to use.
        scheduler: The address of a Dask cluster to run on.
        executor: A `concurrent.futures` executor to run on.
        progress: Whether to show the count on stderr, once two seconds have passed.

    >>> verdict = refute("vc <= rtd", max_instances=3)
    >>> verdict.status, verdict.witness.shape
    ('refuted', (4, 3))
    """
    parsed = claim_of(claim, premise, measures)
    if metric and distance is not None:
        raise InputError("give a distance or ask for every metric, not both")
    contrastive = any(quantity.needs_distance for quantity in parsed.quantities.values())
    question = Question(parsed, properties_of(where), distance, metric, contrastive, _gaps(gaps))
    sizes = _sizes(arguments.whole("max_instances", max_instances), distance)
    most = None if max_concepts is None else arguments.whole("max_concepts", max_concepts)
    plan = sizes, most, exhaustive, arguments.whole("tries", tries, 0), arguments.whole("seed", seed, 0)
    with arguments.limits(time_limit, None, progress) as limits, Workers(jobs, scheduler, executor) as workers:
        try:
            return _Hunt(question, workers, limits, *plan).verdict()
        except ReadsDistance:
            return _Hunt(replace(question, contrastive=True), workers, limits, *plan).verdict()


def _gaps(given: Any) -> tuple[int, ...]:
    gaps = sorted({arguments.whole("a gap", gap) for gap in given}) if isinstance(given, Iterable) else []
    if not gaps or gaps[-1] > MAX_GAP:
        raise InputError(f"gaps must be a list of whole numbers up to {MAX_GAP:,}, such as 1, 2, 4, not {given!r}")
    return tuple(gaps)


def _sizes(max_instances: int, distance: Any) -> list[int]:
    most = (distance is not None and size_fixed_by(distance)) or max_instances
    if most > MAX_INSTANCES:
        raise TooLarge(f"refute takes up to {MAX_INSTANCES} instances, not {most:,}")
    return [n for n in range(1, most + 1) if distance is None or universe.distance_on(distance, n) is not None]


@dataclass
class _Hunt:
    question: Question
    workers: Workers
    limits: Limits
    sizes: list[int]
    max_concepts: int | None
    exhaustive: bool
    tries: int
    seed: int
    complete: int = 0  # How many of `sizes` are done, with every class checked.
    checked: int = 0
    sampled: int = 0
    found: Counterexample | None = None

    def verdict(self) -> Finding:
        with keeping(lambda: self._stopped("interrupted")) as stop:
            return self._search()
        # A task knows only what was left of the time limit.
        cause = stop.reason if self.limits.remaining else f"the time limit of {self.limits.seconds:g} s ran out"
        return self._stopped(f"stopped: {cause}")

    def _search(self) -> Finding:
        for instances in reversed(self.sizes if self.exhaustive else []):
            self._universe(instances).refuse_beyond(MAX_EXHAUSTIVE)
        for place, instances in enumerate(self.sizes):
            smaller_are_done = self.complete == place
            covered = self._check_all(instances)
            if self.found:
                return self._refuted(smallest=smaller_are_done)
            if covered and smaller_are_done:
                self.complete += 1
            if not covered and self._sample(instances):
                return self._refuted(smallest=False)
        is_covered = self.complete == len(self.sizes)
        return Finding("unrefuted" if is_covered else "unknown", self.question.claim.text, self._summary())

    def _stopped(self, reason: str) -> Finding:
        if self.found:
            return self._refuted(smallest=False)
        return Finding("unknown", self.question.claim.text, f"{reason}\n{self._summary()}", stopped=True)

    def _universe(self, instances: int) -> Universe:
        gaps = universe.as_read(self.question.fixed_distance(instances), self.question.on_distance.values())
        return Universe(instances, self.question.symmetry, gaps, self.max_concepts)

    def _check_all(self, instances: int) -> bool:
        """Check as many of the smallest classes as the budget allows, and say whether that was all of them."""
        if instances > universe.MAX_INSTANCES:
            return False
        question, classes = self.question, self._universe(instances)
        effort = (PYTHON_EFFORT if question.slow else 1) * question.visits(instances)
        counts = classes.counts
        budget = BUDGET * (SMALL_RANGE_FACTOR if instances <= SMALL_RANGE else 1)
        if not self.exhaustive and sum(counts) * effort > budget:
            classes.max_concepts = sum(total * effort <= BUDGET // 4 for total in accumulate(counts))
        # How many games it takes to cover every distance shows only on the way.
        max_games = math.inf if self.exhaustive or instances <= SMALL_RANGE else BUDGET // 2
        chunks = classes.chunks(SLOW_CHUNK if question.slow or question.every_distance else CHUNK, self.limits)
        tasks = ((question, masks, instances, max_games, self.limits.remaining) for masks in chunks)
        spent = 0
        for checked, games, found in self.workers.map(_check, tasks, self.limits):
            self.found = found
            self.checked += checked
            spent += games
            if found or spent > max_games:
                return False
            self.limits.check(f"{instances} instances: no counterexample in {self.checked:,} classes")
        return classes.max_concepts == len(counts)

    def _sample(self, instances: int) -> bool:
        """Search locally, and say whether that found a counterexample."""
        seeds = ((self.seed, instances, attempt) for attempt in range(self.tries))
        tasks = ((self.question, seed, instances, self.max_concepts, self.limits.remaining) for seed in seeds)
        for sampled, found in self.workers.map(_attempt, tasks, self.limits):
            self.found = found
            self.sampled += sampled
            if found:
                self.found = Climber(self.question, (self.seed,), self.limits).shrink(found)
                return True
            self.limits.check(f"{instances} instances: no counterexample in {self.sampled:,} random classes")
        return False

    def _scope(self, done: list[int]) -> str:
        """Say which classes were all checked."""
        question = self.question
        kinds = [test.replace("_", "-") for test in question.where if isinstance(test, str)]
        scope = " ".join(["holds for every", *kinds, "binary class"])
        if any(map(callable, question.where)):
            scope += " that passes the test"
        if self.max_concepts is not None:
            scope += f" of up to {self.max_concepts} concepts"
        if done == [1]:
            scope += " on 1 instance"
        elif len(done) == done[-1]:
            scope += f" on up to {done[-1]} instances"
        else:
            scope += f" on {', '.join(map(str, done))} instances"
        kind = "metric" if question.metric else "distance"
        if question.reads_gaps:
            values = ", ".join(map(str, question.gaps))
            scope += f", under one {kind} per ordering and each symmetric one with values in {{{values}}}"
        elif question.every_distance:
            scope += f", under every {kind}"
        elif question.contrastive:
            scope += f", under the {question.distance if isinstance(question.distance, str) else 'given'} distance"
        return scope

    def _summary(self) -> str:
        lines = [self._scope(self.sizes[: self.complete])] if self.complete else []
        up_to = "" if self.question.symmetry == "none" else " up to symmetry"
        lines.append(f"{self.checked:,} classes checked{up_to}")
        if self.complete < len(self.sizes) and self.sampled:
            gaps = f", with distances from {NEAR} to {FAR}" if self.question.reads_gaps else ""
            lines.append(
                f"no counterexample in {self.sampled:,} random trials past that range{gaps} (seed {self.seed})"
            )
        return "\n".join(lines)

    def _refuted(self, smallest: bool) -> Finding:
        """Solve the counterexample on its own, for the evidence, and decide the claim on those values again."""
        assert self.found is not None
        table, distance = self.found
        claim = self.question.claim
        cls = class_of(table, None if distance is None else np.array(distance))
        results, notes = [], []
        values: dict[str, Any] = {}
        for name, quantity in claim.quantities.items():
            if isinstance(quantity, Measure):
                results.append(solved(cls, quantity, Limits()))
                values[name] = results[-1].value
            else:
                values[name] = quantity.of(cls, Limits())
            if isinstance(quantity, Cost):
                notes.append(f"{name} = {values[name]}")
        try:
            holds = not self.question.opaque and claim.holds(values)
        except ArithmeticError as error:
            shown = ", ".join(f"{name} = {value}" for name, value in values.items())
            reason = "division by zero" if isinstance(error, ZeroDivisionError) else error
            raise InputError(
                f"the claim is undefined on rows {cls.name}, where {shown}: {reason}."
                " A premise such as 'concepts > 1 -> ...' leaves such classes out"
            ) from None
        if holds:
            raise AssertionError(f"the claim both fails and holds on rows {cls.name}")
        tried = " under the distances tried" if self.question.reads_gaps else ""
        notes.append(f"no smaller class breaks the claim{tried}" if smallest else "a smaller counterexample may exist")
        return Finding("refuted", claim.text, described(cls, results, "\n".join(notes)), cls, tuple(results))


def _check(task: tuple[Question, Words, int, float, float]) -> tuple[int, int, Counterexample | None]:
    """Return the number of classes checked, the number of games that took, and the first counterexample."""
    question, masks, instances, max_games, seconds = task
    tables, limits = tables_of(masks, instances), Limits(seconds)
    batch = Batch(tables[question.admits(tables, limits)], limits, max_games)
    try:
        found = question.first_failure(batch) if batch.count else None
    except TooManyGames:
        return 0, batch.games, None
    return batch.count, batch.games, found


def _attempt(task: tuple[Question, tuple[int, ...], int, int | None, float]) -> tuple[int, Counterexample | None]:
    question, seed, instances, max_concepts, seconds = task
    return Climber(question, seed, Limits(seconds)).attempt(instances, max_concepts)
