"""`maximize`: the class on which a ratio or a difference is largest."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any

from exactlearn.claims.annealing import Annealer, Landscape, Peak, written_out
from exactlearn.claims.findings import Finding
from exactlearn.claims.maximum import Maximum
from exactlearn.claims.refutation import Plan, hunt, plan_of, question_of
from exactlearn.claims.scores import Score, evaluated, for_users, reads_prior, reads_weights
from exactlearn.claims.searchers import on_sizes
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.stopping import keeping
from exactlearn.jobs.workers import Workers
from exactlearn.measures.expressions import MeasureLike
from exactlearn.results.result import Result
from exactlearn_solvers.runtime.limits import Limits

INSTANCES, INSTANCES_IF_WEIGHTED = 4, 12
TRIES, OPENING_TRIES = 40, 8
ROUND = 4  # Attempts that start from the same peaks, so that the result does not depend on the workers.
MAX_STEPS = 60  # For each heat. The first attempts take fewer, so that a short run has a result.
SEARCH_SHARE = 0.97  # Of the time. The rest is for the exact value of the last peak.


def maximize(
    expression: str,
    max_instances: int | None = None,
    *,
    min_instances: int = 1,
    weights: str = "uniform",
    prior: str = "uniform",
    premise: str | None = None,
    measures: Mapping[str, MeasureLike] | None = None,
    distance: Any = None,
    metric: bool | str = False,
    gaps: Any = (1, 2, 4),
    where: Any = None,
    max_concepts: int | None = None,
    exhaustive: bool = False,
    effort: float | None = None,
    tries: int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Maximum:
    """Look for the binary class on which `expression` is largest. Classes on which it is undefined do not count.

    A local search finds a good class, and `refute`, with its census and its SAT solver, is asked for a better one.
    If it shows that the range has none, the result is `proved`. With free weights or a free prior it never is, nor
    with a free distance of which a measure reads more than the order.

    Args:
        expression: A number in the language of claims, such as "majority_worst / log2(concepts)".
        max_instances: The most instances of a class. By default 4, or 12 if the weights or the prior are free.
        min_instances: The fewest instances of a class.
        weights: "uniform", or "any" to search over the instance weights of the learners' costs too.
        prior: "uniform", or "any" to search over the prior of the learners' costs and of `mean` too.
        premise: Text. Only the classes for which it holds count.
        measures: Your own names for models or expressions, which the text may then use.
        distance: For a contrastive measure: a name, a matrix, a function or a graph. By default every distance.
        metric: True for every metric in place of every distance, or "graph" for those of connected graphs.
        gaps: The values of the symmetric distances to try, if a measure reads more of a distance than its order.
        where: Side conditions on the classes, as for `refute`.
        max_concepts: The most concepts of a class.
        exhaustive: Whether to check every class, however long that takes.
        effort: A factor on the work of the SAT solver that is asked for a better class, as for `refute`.
        tries: The local searches. By default 40, or with a time limit as many as it allows.
        seed: The seed of the local searches.
        time_limit: Seconds, after which the best class so far is returned.
        jobs: How many processes to use.
        scheduler: The address of a Dask cluster to run on.
        executor: A `concurrent.futures` executor to run on.
        progress: Whether to show the best value on stderr, once two seconds have passed.

    >>> best = maximize("mq / vc", max_instances=3)
    >>> best.value, best.proved, best.witness.shape
    (Fraction(3, 1), True, (4, 3))
    """
    score = Score.of(expression, premise, measures)
    any_weights = _is_free("weights", weights, any(map(reads_weights, score.quantities.values())))
    any_prior = _is_free("prior", prior, any(map(reads_prior, score.quantities.values())))
    if (is_endless := any_weights or any_prior) and exhaustive:
        raise InputError("no search is exhaustive over every choice of weights or of a prior")
    question = question_of(score.at_most(None), where, distance, metric, gaps)
    least = arguments.whole("min_instances", min_instances)
    if max_instances is None:
        max_instances = max(least, INSTANCES_IF_WEIGHTED if is_endless else INSTANCES)
    with arguments.limits(time_limit, None, progress) as limits:
        plan = plan_of(limits, distance, least, max_instances, max_concepts, exhaustive, effort, seed)
        landscape = Landscape(score, question, plan.required, plan.max_concepts, any_weights, any_prior)
        by_default = TRIES if limits.seconds == math.inf else math.inf
        attempts = by_default if tries is None else arguments.whole("tries", tries, 0)
        ascent = _Ascent(landscape, plan.seed, limits, Maximum(score.number.text))
        with keeping(ascent.result), Workers(jobs, scheduler, executor) as workers:
            if not is_endless:
                ascent.climb(min(attempts, OPENING_TRIES), workers)
                is_last = exhaustive or attempts <= OPENING_TRIES
                ascent.challenge(plan, workers, SEARCH_SHARE if is_last else 0.5)
            if not ascent.best.proved:
                ascent.climb(attempts, workers)
        return ascent.result()


def _is_free(name: str, given: Any, is_read: bool) -> bool:
    if not isinstance(given, str | None) or given not in (None, "uniform", "any"):
        raise InputError(f"{name} must be 'uniform' or 'any', not {given!r}")
    if given == "any" and not is_read:
        raise InputError(f"nothing in the expression depends on the {name}, as majority_mean would")
    return given == "any"


@dataclass
class _Ascent:
    landscape: Landscape
    seed: int
    limits: Limits
    best: Maximum
    peaks: dict[tuple[int, ...], Peak] = field(default_factory=dict)  # The best of each shape.
    attempts: int = 0
    tried: int = 0

    def result(self) -> Maximum:
        if self.best.proved:
            return self.best
        trials = f"{self.tried:,} trials on {on_sizes(set(self.landscape.sizes))} (seed {self.seed})"
        return replace(self.best, detail=f"not proved best: a local search made {trials}")

    def climb(self, attempts: float, workers: Workers) -> None:
        """Go on with the local searches until there have been so many, or the time is almost up."""
        end = self.limits.seconds * SEARCH_SHARE
        while self.attempts < attempts and self.limits.elapsed < end:
            ranked = sorted(self.peaks.values(), key=lambda peak: -peak.estimate)
            numbers = range(self.attempts, int(min(attempts, self.attempts + ROUND)))
            tasks = ((self.landscape, self.seed, n, ranked, max(0, end - self.limits.elapsed)) for n in numbers)
            for tried, peak in workers.map(_attempt, tasks, self.limits, self._status()):
                self.attempts += 1
                self.tried += tried
                if peak is not None:
                    self._keep(peak)

    def _status(self) -> str:
        return "no class has a value yet" if self.best.value is None else f"best so far: {float(self.best.value):.6f}"

    def _keep(self, peak: Peak) -> None:
        shape = peak.member.tables.shape
        if shape in self.peaks and peak.estimate <= self.peaks[shape].estimate:
            return
        self.peaks[shape] = peak
        if self.best.value is None or peak.estimate >= float(self.best.value):
            self._offer(*written_out(peak.member))

    def _offer(self, cls: ConceptClass, weights: Any = None, prior: Any = None) -> bool:
        """Work out a class's exact score, and keep it if that is higher, or as high on a smaller class."""
        score, best = self.landscape.score, self.best
        found = {name: evaluated(q, cls, weights, prior, self.limits) for name, q in score.quantities.items()}
        values = {name: one.value if isinstance(one, Result) else one for name, one in found.items()}
        results = tuple(one for one in found.values() if isinstance(one, Result))
        if (value := score.exact(values)) is None:
            return False
        if best.witness is not None and (value, best.witness.shape[::-1]) <= (best.value, cls.shape[::-1]):
            return False
        self.best = replace(best, value=for_users(value), witness=cls, weights=weights, prior=prior)
        self.best = replace(self.best, values=values, results=results)
        return True

    def challenge(self, plan: Plan, workers: Workers, share: float) -> None:
        """Hunt as `refute` does for a better class, until there is none or this share of the time is up."""
        end = self.limits.share(self.limits.remaining * share)
        score, question = self.landscape.score, self.landscape.question

        def show(status: str) -> None:
            self.limits.check(status and f"{self._status()}; {status}")

        def test(claim: Any, plan: Plan, prey: str) -> Finding:
            return hunt(replace(question, claim=claim), plan, workers, Limits(end.remaining, on_check=show), prey)

        while (verdict := test(score.at_most(self.best.value), plan, "better class")).witness is not None:
            if not self._offer(verdict.witness):
                raise AssertionError(f"rows {verdict.witness.name} both beat the best so far and do not")
        # Where the gaps of a free distance count, only some distances were tried, and the witness may have another.
        if not verdict or question.reads_gaps:
            return
        scope = verdict.detail.splitlines()[0].removeprefix("holds for ")
        self.best = replace(self.best, proved=True, detail=f"proved for {scope}")
        if (cls := self.best.witness) is not None:
            smaller = replace(plan, required=[n for n in plan.required if n <= cls.shape[1]])
            if (reaching := test(score.below(self.best.value), smaller, "class as good").witness) is not None:
                self._offer(reaching)


def _attempt(task: tuple[Landscape, int, int, list[Peak], float]) -> tuple[int, Peak | None]:
    """One attempt in a round starts afresh. The others start near a peak, the better ones more often."""
    landscape, seed, number, ranked, seconds = task
    annealer = Annealer(landscape, (seed, number), Limits(seconds))
    rank = min(int(annealer.random.exponential(2)), len(ranked) - 1)
    annealer.anneal(ranked[rank] if ranked and number % ROUND else None, min(MAX_STEPS, 2 + number**2 // 4))
    return annealer.tried, annealer.peak
