"""`refute`: the smallest counterexample to a claim, or the range that holds none."""

import math
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exactlearn.claims import universe
from exactlearn.claims.conditions import condition_of, properties_of
from exactlearn.claims.findings import Finding, described
from exactlearn.claims.portfolio import Synthesis
from exactlearn.claims.quantities import Cost, solved
from exactlearn.claims.questions import Counterexample, Question, ReadsDistance, claim_of
from exactlearn.claims.searchers import SMALL_RANGE, Census, Ground, LocalSearch, Searcher, on_sizes
from exactlearn.claims.shrinking import ever_smaller
from exactlearn.claims.universe import class_of, size_fixed_by
from exactlearn.core import arguments
from exactlearn.core.bounds import in_full
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.stopping import keeping
from exactlearn.jobs.workers import Workers
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.measure import Measure
from exactlearn_solvers.runtime.limits import Limits

MAX_INSTANCES = 16
MAX_GAP = 10**9
# Efforts, of which 100,000 take about a second. Without a range, each searcher gets a glance at some larger classes.
GLANCE_INSTANCES, GLANCE, CENSUS_GLANCE, CLIMBING_GLANCE = 8, 100_000, 200_000, 30_000
SYNTHESIS_PER_ROW, MAX_SYNTHESIS = 10_000, 40_000_000
HEAD_START = 50_000  # Of the census, which settles most claims alone.
SHORTEST_TURN = 20_000
TRIES = 60


def refute(
    claim: str | Callable[..., Any],
    max_instances: int | None = None,
    *,
    min_instances: int = 1,
    premise: str | None = None,
    measures: Mapping[str, MeasureLike] | None = None,
    distance: Any = None,
    metric: bool | str = False,
    gaps: Iterable[int] = (1, 2, 4),
    where: Any = None,
    max_concepts: int | None = None,
    exhaustive: bool = False,
    effort: float | None = None,
    tries: int = TRIES,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Finding:
    """Look for the smallest binary class, by instances and then by concepts, on which `claim` fails.

    The census of small classes, a SAT solver that chooses the class, and local searches take turns. Where they cover
    the range the verdict is "unrefuted", which is truthy but no proof: a larger class may break the claim. Where they
    neither cover it nor find anything, it is "unknown".

    Args:
        claim: Text such as "sd <= mq", a function of quantities by name, or a function of the class.
        max_instances: The most instances of a class. By default 4, with a search of a few seconds on up to 8.
        min_instances: The fewest instances of a class.
        premise: Text. Only the classes for which it holds count.
        measures: Your own names for models or expressions, which the claim may then use.
        distance: For a contrastive claim: a name, a matrix, a function or a graph. By default every distance.
        metric: True for every metric in place of every distance, or "graph" for those of connected graphs.
        gaps: The values of the symmetric distances to try, if the claim reads more of a distance than its order.
        where: Keep the classes that are "intersection_closed", "maximum" or "ample", that have "vc <= 2" or another
            such bound, that pass a function, or a list of these.
        max_concepts: The most concepts of a class.
        exhaustive: Whether to check every class one by one, however long that takes.
        effort: A factor on the SAT solver's work, where 0 is none. By default 1, or with `max_instances` and a
            `time_limit` as much as that allows.
        tries: The local searches per number of instances.
        seed: The seed of the SAT solver and of the local searches.
        time_limit: Seconds, after which the verdict states what was covered.
        jobs: How many processes to use.
        scheduler: The address of a Dask cluster to run on.
        executor: A `concurrent.futures` executor to run on.
        progress: Whether to show the count on stderr, once two seconds have passed.

    >>> verdict = refute("vc <= rtd", max_instances=3)
    >>> verdict.status, verdict.witness.shape
    ('refuted', (4, 3))
    """
    question = question_of(claim_of(claim, premise, measures), where, distance, metric, gaps)
    with arguments.limits(time_limit, None, progress) as limits:
        plan = plan_of(limits, distance, min_instances, max_instances, max_concepts, exhaustive, effort, seed, tries)
        with Workers(jobs, scheduler, executor) as workers:
            return hunt(question, plan, workers, limits)


def hunt(question: Question, plan: "Plan", workers: Workers, limits: Limits, prey: str = "counterexample") -> Finding:
    """Carry out a plan. The progress line calls a class that breaks the claim the `prey`."""
    try:
        return _Hunt(question, plan, workers, limits, prey).verdict()
    except ReadsDistance:
        return _Hunt(replace(question, contrastive=True), plan, workers, limits, prey).verdict()


def plan_of(
    limits: Limits,
    distance: Any,
    min_instances: int,
    max_instances: int | None,
    max_concepts: int | None,
    exhaustive: bool,
    effort: float | None,
    seed: int,
    tries: int = TRIES,
) -> "Plan":
    """Check the options of a range, which are those of `refute`."""
    least = arguments.whole("min_instances", min_instances)
    most = max(least, SMALL_RANGE) if max_instances is None else arguments.whole("max_instances", max_instances)
    required = _sizes_between(least, most, distance)
    # A function may not know the distances of more instances than the user has thought of.
    glances = max_instances is None and least <= SMALL_RANGE and not exhaustive and isinstance(distance, str | None)
    if effort is not None and not 0 <= arguments.fraction("effort", effort) <= MAX_GAP:
        raise InputError(f"effort must be a number from 0 to {MAX_GAP:,}, not {effort!r}")
    by_default = math.inf if limits.seconds < math.inf and not glances else 1.0
    return Plan(
        required,
        [n for n in _sizes(GLANCE_INSTANCES, distance) if n > most] if glances else [],
        None if max_concepts is None else arguments.whole("max_concepts", max_concepts),
        exhaustive,
        by_default if effort is None else float(arguments.fraction("effort", effort)),
        arguments.whole("tries", tries, 0),
        arguments.whole("seed", seed, 0),
        least,
    )


def question_of(claim: Any, where: Any, distance: Any, metric: bool | str, gaps: Any) -> Question:
    if isinstance(metric, str) and metric != "graph":
        raise InputError(f"metric must be True, False or 'graph', not {metric!r}")
    if metric and distance is not None:
        raise InputError("give a distance or ask for every metric, not both")
    contrastive = any(quantity.needs_distance for quantity in claim.quantities.values())
    return Question(claim, properties_of(where), distance, metric, contrastive, _gaps(gaps))


def _sizes_between(least: int, most: int, distance: Any) -> list[int]:
    required = [n for n in _sizes(most, distance) if n >= least]
    if not required:
        under = "" if distance is None else " under this distance"
        raise InputError(f"no class{under} has from {least} to {most} instances")
    return required


def _gaps(given: Any) -> tuple[int, ...]:
    gaps = sorted({arguments.whole("a gap", gap) for gap in given}) if isinstance(given, Iterable) else []
    if not gaps or gaps[-1] > MAX_GAP:
        raise InputError(f"gaps must be a list of whole numbers up to {MAX_GAP:,}, such as 1, 2, 4, not {given!r}")
    return tuple(gaps)


def _sizes(max_instances: int, distance: Any) -> list[int]:
    most = (distance is not None and size_fixed_by(distance)) or max_instances
    if most > MAX_INSTANCES:
        raise TooLarge(f"a search takes up to {MAX_INSTANCES} instances, not {most:,}")
    return [n for n in range(1, most + 1) if distance is None or universe.distance_on(distance, n) is not None]


@dataclass(frozen=True)
class Plan:
    """A claim is unrefuted once the `required` numbers of instances are settled. The `further` ones get a glance."""

    required: list[int]
    further: list[int]
    max_concepts: int | None
    exhaustive: bool
    effort: float
    tries: int
    seed: int
    min_instances: int


class _Hunt:
    def __init__(self, question: Question, plan: Plan, workers: Workers, limits: Limits, prey: str) -> None:
        self.question, self.plan, self.limits, self.prey = question, plan, limits, prey
        sizes, top = plan.required + plan.further, plan.required[-1]
        self.ground = ground = Ground(question, sizes, plan.max_concepts, plan.seed, workers, limits, self._status)
        self.census = Census(ground, plan.exhaustive, top, CENSUS_GLANCE)
        usual = GLANCE if plan.further else min(SYNTHESIS_PER_ROW * 2**top, MAX_SYNTHESIS)
        # A function of the class tells the solver nothing.
        self.synthesis = Synthesis(ground, 0 if plan.exhaustive or question.opaque else plan.effort * usual)
        tries = 0 if plan.exhaustive else plan.tries
        self.climbing = LocalSearch(ground, tries, CLIMBING_GLANCE if plan.further else math.inf)
        self.searchers: list[Searcher] = [self.census, self.synthesis, self.climbing]
        self.found: Counterexample | None = None
        self.is_smallest = False

    def verdict(self) -> Finding:
        with keeping(lambda: self._finding("interrupted")) as stop:
            self._search()
        if not stop.reason:
            return self._finding()
        # A task knows only what was left of the time limit.
        cause = stop.reason if self.limits.remaining else f"the time limit of {self.limits.seconds:g} s ran out"
        return self._finding(f"stopped: {cause}")

    def _search(self) -> None:
        """Whoever has spent least goes next. After a find, they go on for as long as the census may find a smaller."""
        ground, census = self.ground, self.census
        while (busy := [one for one in self.searchers if one.remaining]) and (not self.found or census in busy):
            self.limits.check()
            searcher = min(busy, key=lambda one: one.spent - HEAD_START * (one is census))
            is_alone = busy == [census] and not ground.open
            if not (found := searcher.turn(math.inf if is_alone else max(SHORTEST_TURN, searcher.spent / 2))):
                continue
            if searcher is census and self.found and self.found[0].shape[::-1] < found[0].shape[::-1]:
                return  # The others have tried a distance that the census does not.
            self.found = found
            if searcher is census:
                self.is_smallest = all(n in ground.settled for n in ground.sizes if n < found[0].shape[1])
                return
            for smaller in ever_smaller(self.question, found, self.plan.min_instances, ground.seed, self.limits):
                self.found = smaller
                self.limits.check(f"a {self.prey} has {len(smaller[0])} concepts; looking for a smaller one")
            ground.found_on = self.found[0].shape[1]

    def _status(self) -> str:
        """What has been tried, and how long the rest of the budget will take."""
        spent = sum(one.spent for one in self.searchers)
        rest = 2 * self.census.remaining if self.found else sum(one.remaining for one in self.searchers)
        seconds = min(self.limits.remaining, self.limits.elapsed * rest / spent if spent > HEAD_START else math.inf)
        parts = [
            f"a {self.prey} is found, and a smaller one sought" if self.found else f"no {self.prey} yet",
            self.census.status(),
            self.synthesis.status(),
            f"{self.climbing.sampled:,} random trials" if self.climbing.sampled else "",
            f"up to about {seconds:,.0f} s left" if seconds < math.inf else "",
        ]
        return "; ".join(filter(None, parts))

    def _finding(self, stopped: str = "") -> Finding:
        if self.found:
            return self._refuted(self.found)
        settled, text = self.ground.settled, self.question.claim.text
        lines = [self._scope()] if settled else []
        lines += [line for searcher in self.searchers for line in searcher.summary()]
        if settled >= set(self.plan.required) and stopped != "interrupted":
            return Finding("unrefuted", text, "\n".join(lines))
        return Finding("unknown", text, "\n".join(filter(None, [stopped, *lines])), stopped=bool(stopped))

    def _scope(self) -> str:
        """Say which classes are settled."""
        question, noun = self.question, "binary class"
        for name in reversed([test for test in question.where if not callable(test)]):
            noun = condition_of(name).wording.format(noun)
        scope = f"holds for every {noun}"
        if any(map(callable, question.where)):
            scope += " that passes the test"
        if self.plan.max_concepts is not None:
            scope += f" of up to {self.plan.max_concepts} concepts"
        scope += f" on {on_sizes(self.ground.settled)}"
        kind = "graph metric" if question.on_graphs else "metric" if question.metric else "distance"
        if question.reads_gaps:
            values = ", ".join(map(str, question.gaps))
            scope += f", under one {kind} per ordering and each symmetric one with values in {{{values}}}"
        elif question.every_distance:
            scope += f", under every {kind}"
        elif question.contrastive:
            scope += f", under the {question.distance if isinstance(question.distance, str) else 'given'} distance"
        return scope

    def _refuted(self, found: Counterexample) -> Finding:
        """Solve the counterexample on its own, for the evidence, and decide the claim on those values again."""
        table, distance = found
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
                notes.append(f"{name} = {in_full(values[name])}")
        try:
            holds = not self.question.opaque and claim.holds(values)
        except ArithmeticError as error:
            shown = ", ".join(f"{name} = {in_full(value)}" for name, value in values.items())
            reason = "division by zero" if isinstance(error, ZeroDivisionError) else error
            raise InputError(
                f"the claim is undefined on rows {cls.name}, where {shown}: {reason}."
                " A premise such as 'concepts > 1 -> ...' leaves such classes out"
            ) from None
        if holds:
            raise AssertionError(f"the claim both fails and holds on rows {cls.name}")
        tried = " under the distances tried" if self.question.reads_gaps else ""
        within = f" on {self.plan.min_instances} or more instances" if self.plan.min_instances > 1 else ""
        smallest = f"no smaller class{within} breaks the claim{tried}"
        notes.append(smallest if self.is_smallest else "a smaller counterexample may exist")
        return Finding("refuted", claim.text, described(cls, results, "\n".join(notes)), cls, tuple(results))
