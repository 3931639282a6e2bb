"""`compare`: every learner's cost on one class, beside the optima and the papers' bounds."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal

from gmpy2 import mpq

from exactlearn.core import arguments
from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.stopping import keeping
from exactlearn.learners.contrastive.choosing import poster_models
from exactlearn.learners.contrastive.playing import worst_case as worst_with_queries
from exactlearn.learners.counterexamples.expectation import Expectation, expected, written
from exactlearn.learners.counterexamples.kernel import KINDS
from exactlearn.learners.counterexamples.learners import LEARNERS
from exactlearn.learners.counterexamples.setting import Setting
from exactlearn.learners.counterexamples.simulation import simulate
from exactlearn.learners.counterexamples.teachers import worst_case as worst_with_proposals
from exactlearn.learners.estimates import Estimate
from exactlearn.measures import registry
from exactlearn.measures.expressions import measure_of
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.games.eq import Equivalence
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn.results.solving import solve
from exactlearn_solvers.runtime.limits import LimitReached

DEFAULT_SECONDS = 20.0
FEW_RUNS = 30
SHARES = 3  # An entry may take this many even shares of the time left, since most need next to none.
THEOREM_1 = ("cs_min", "cs_prox", "cs_dyn")  # The models that Mansouri et al. bound by half of sd.
MEANS = ("mean(mq)", "mean(cs_min(ties=first))", "mean(cs_prox(ties=first))")
MAX_EXACT = 5000  # Concepts, past which a simulated mean is not followed by a try for a proved one.
TOLERANCE = Fraction(1, 1000)

Job = Callable[..., Bounds]  # Takes `time_limit` and `progress`.


@dataclass(frozen=True, kw_only=True)
class Entry(Bounds):
    """One line. `lower` and `upper` are proved; a simulated mean and a paper's bound stand apart from them."""

    model: str
    name: str
    kind: Literal["exact", "bounded", "simulated", "stopped", "lower bound", "upper bound", "refused"]
    worst_target: Fraction | None = None
    worst_bounds: Bounds | None = None  # If the worst target's cost is only bounded.
    estimate: Estimate | None = None
    logarithm: float | None = None  # A paper's upper bound, rounded.
    note: str = ""

    @property
    def cost(self) -> Any:
        """The exact value, the middle of a close interval, the simulated mean or the bound. None if it was stopped."""
        if self.estimate:
            return self.estimate.mean
        if self.kind == "bounded" and self.upper is not None:
            return float(self.lower + self.upper) / 2
        return self.lower if self.kind in ("exact", "lower bound") else self.logarithm

    def cells(self) -> list[str]:
        cost, note = _text(self.cost), self.note
        if self.estimate:
            cost = str(self.estimate)
        elif self.kind in ("bounded", "stopped"):
            cost, note = self.decimals, "proved bounds" if self.kind == "stopped" else "proved"
        worst = self.worst_bounds.decimals if self.worst_bounds else _text(self.worst_target)
        return [self.model, self.name, cost, worst, f"{self.kind}: {note}" if note else self.kind]

    def to_dict(self) -> dict[str, Any]:
        """Plain numbers, and an exact cost as a fraction too. A simulated cost has its 95% interval as its range."""
        numbers = {"cost": self.cost, "lower": self.lower, "upper": self.upper, "worst_target": self.worst_target}
        if self.estimate:
            numbers |= {"lower": self.estimate.low, "upper": self.estimate.high}
        if self.logarithm is not None:
            numbers["upper"] = self.logarithm
        plain = {key: float(value) if isinstance(value, Fraction) else value for key, value in numbers.items()}
        fraction = str(mpq(self.cost)) if self.kind == "exact" else None
        names = {"model": self.model, "learner": self.name, "kind": self.kind}
        return {**names, **plain, "fraction": fraction, "note": self.note}


def _text(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.2f}" if isinstance(value, float) else written(value, 20)


@dataclass(frozen=True, repr=False)
class Comparison:
    """The entries of a report. `report["cs_min", "greedy"]` is one of them."""

    title: str
    entries: tuple[Entry, ...]

    def __getitem__(self, key: tuple[str, str]) -> Entry:
        return {(entry.model, entry.name): entry for entry in self.entries}[key]

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame([entry.to_dict() for entry in self.entries])

    def __repr__(self) -> str:
        rows = [["model", "learner", "cost", "worst target", "status"], *(entry.cells() for entry in self.entries)]
        widths = [max(map(len, column)) for column in zip(*rows)]
        return "\n".join([self.title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)])


def compare(
    cls: Any,
    distance: Any = None,
    weights: Any = None,
    prior: Any = None,
    *,
    runs: int = 2000,
    seed: int = 0,
    tolerance: Any = None,
    time_limit: float | None = DEFAULT_SECONDS,
    progress: bool = True,
) -> Comparison:
    """Set each learner's cost beside the optimum of its model, and beside the papers' bounds.

    Under the query games and `eq` a cost is the worst case. Under "lrc" it is the mean number of random
    counter-examples, and under `mean(...)` the mean number of queries, both under the prior.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        distance: For the games that need one, as for `solve`. Without any, they are left out.
        weights: A positive weight for each instance, as a list or by name. By default all are equal.
        prior: A chance for each concept of being the target, as a list or by name. By default all are equal.
        runs: The size of the simulation that stands in for a mean that cannot be bounded closely in time.
        seed: The same seed gives the same draws.
        tolerance: Settle for proved bounds this far apart on each learner's mean. By default 0.001, and then the
            exact mean is tried too.
        time_limit: Seconds, which the entries share. One that runs out is simulated, or has proved bounds.
        progress: Whether to show progress on stderr, once two seconds have passed.

    >>> from exactlearn import families
    >>> report = compare(families.singletons(5))
    >>> report["eq", "optimum"].cost, report["lrc", "majority"].cost
    (4, Fraction(49, 40))
    """
    runs, seed = arguments.whole("runs", runs, 2), arguments.whole("seed", seed, 0)
    tolerance = arguments.tolerance(tolerance)
    with arguments.limits(time_limit, None, progress) as limits:
        setting = Setting(cls, weights, prior, None, limits)
        cls, given = setting.cls, {"weights": setting.weights, "prior": setting.prior}
        title = "{}: {:,} concepts, {:,} instances".format(cls.name, *cls.shape)
        if distance is None and cls.distance is None:
            title += f"; no distance, so no {' or '.join(registry.names(QueryGame, having='needs_distance'))}"
        else:
            subject = Problem.of(cls, MinimumDistance(), distance)
            distance = subject.distance
            with suppress(TooLarge, LimitReached):  # The entries that need the distance will say so.
                subject.tabulate(limits)
                distance = subject.distances
            title += f", {subject.distance_name} distance"
        entries: dict[tuple[str, str], Entry] = {}
        jobs = list(_jobs(cls, distance, given, runs, seed, tolerance))
        with keeping(lambda: Comparison(title, tuple(entries.values()))) as stop:
            for done, (model, name, job) in enumerate(jobs):
                with suppress(LimitReached):
                    limits.check(f"{model}: {name}")
                earlier = entries.get((model, name))
                if earlier is None or _may_improve(earlier, job, len(cls)):
                    entry = _entry(model, name, job, limits.remaining * min(1, SHARES / (len(jobs) - done)))
                    entries[model, name] = entry if earlier is None else _better(earlier, entry)
    if stop.reason:
        title += f"; cut short, as {stop.reason}"
    ordered = sorted(entries.values(), key=lambda entry: entry.model == "lrc")
    return Comparison(title, tuple(_with_bounds(ordered, len(cls))))


def _jobs(
    cls: Any, distance: Any, given: dict[str, Any], runs: int, seed: int, tolerance: Fraction
) -> Iterator[tuple[str, str, Job]]:
    """The simulations come first, so that every learner has a cost however the exact searches fare."""
    for name in KINDS:
        yield "lrc", name, partial(_simulated, cls, name, runs, seed, **given)
    games: list[Any] = list(map(measure_of, registry.names(QueryGame, having="is_compared")))
    for game in sorted(games, key=_place):
        model = str(game)
        if game.needs_distance and distance is None:
            continue
        yield model, "optimum", partial(solve, cls, game, distance)
        if game == Equivalence():
            for name, learner in LEARNERS.items():
                if name in KINDS and not learner.hears_any_example:
                    yield model, name, partial(worst_with_proposals, cls, name, **given)
        elif distance is not None or not game.counts_mistakes:  # Those for mistakes are made from contrastive ones.
            for name in ("poster", "greedy") if model in poster_models(cls) else ("greedy",):
                yield model, name, partial(worst_with_queries, cls, name, model, distance=distance)
    for model in MEANS if given["prior"].all() else ():
        if distance is not None or not measure_of(model).needs_distance:
            yield model, "optimum", partial(solve, cls, model, distance, prior=given["prior"].tolist())
    for name in LEARNERS:
        yield "lrc", name, partial(expected, cls, name, tolerance=tolerance or TOLERANCE, **given)
    for name in () if tolerance else LEARNERS:
        yield "lrc", name, partial(expected, cls, name, **given)


def _may_improve(earlier: Entry, job: Any, concepts: int) -> bool:
    """Exact sums are far slower than bounds, so they are tried only where the bounds came close."""
    if "tolerance" in job.keywords:
        return concepts <= MAX_EXACT
    return earlier.kind == "bounded" and _width(earlier) <= TOLERANCE


def _width(bounds: Bounds) -> Any:
    return math.inf if bounds.upper is None else bounds.upper - bounds.lower


def _better(earlier: Entry, entry: Entry) -> Entry:
    """A proved interval replaces a simulation if it is as close as was asked, or closer than the 95% interval."""
    if entry.kind in ("exact", "bounded") or earlier.kind == "stopped":
        return entry
    if earlier.estimate and _width(entry) <= earlier.estimate.high - earlier.estimate.low:
        return replace(entry, kind="bounded")
    both = earlier & entry
    return replace(earlier, lower=both.lower, upper=both.upper)


def _place(game: QueryGame) -> int:
    """From mistakes over labels to contrasts. `eq` goes last, beside the learners that it shares with "lrc"."""
    if game.reply_form == "label":
        return 0 if game.counts_mistakes else 1
    if game == Equivalence():
        return 4
    return 2 if game.needs_distance else 3


def _entry(model: str, name: str, job: Job, seconds: float) -> Entry:
    entry = partial(Entry, model=model, name=name)
    try:
        found = job(time_limit=seconds, progress=False)
    except LimitReached:
        return entry(kind="stopped")
    except InputError as error:  # The class is too large, or the poster's learner needs another distance.
        return entry(kind="refused", note=str(error))
    if isinstance(found, Entry):
        return found
    if isinstance(found, Expectation) and not found.exact and found.upper is not None:
        worst_bounds = None if name == "optimal" else found.worst_bounds  # Its targets' costs rest on exact ties.
        return entry(
            found.lower, found.upper, kind="stopped" if found.stopped else "bounded", worst_bounds=worst_bounds
        )
    if not found.exact:
        return entry(found.lower, found.upper, kind="stopped")
    worst = found.worst if isinstance(found, Expectation) else None
    return entry(found.lower, found.upper, kind="exact", worst_target=worst)


def _simulated(cls: Any, name: str, runs: int, seed: int, time_limit: float, **options: Any) -> Entry:
    """The largest sample that there is time for."""
    entry = Entry(model="lrc", name=name, kind="stopped")
    clock = arguments.limits(time_limit)
    with suppress(LimitReached):
        for size in sorted({min(runs, FEW_RUNS), runs}):
            costs = simulate(cls, name, size, seed, time_limit=clock.remaining, **options)
            entry = replace(entry, kind="simulated", estimate=Estimate.of(costs), note=f"{size:,} runs")
    return entry


def _with_bounds(entries: list[Entry], concepts: int) -> Iterator[Entry]:
    optima = {entry.model: entry for entry in entries if entry.name == "optimum"}
    for entry in entries:
        if entry.name == "optimum" and entry.model in THEOREM_1:
            half = math.ceil(optima["sd"].lower / 2)
            yield Entry(half, model=entry.model, name="⌈SD/2⌉", kind="lower bound", note="Theorem 1")
        if entry.name == "optimal" and entry.kind == "stopped":
            rivals = [e.upper for e in entries if e.model == "lrc" and e.upper is not None and e.name != "pac"]
            entry = replace(entry, upper=min([entry.upper or concepts - 1, *rivals]))
        yield entry
    bound = partial(Entry, model="lrc", kind="upper bound")
    yield bound(name="log_{4/3}|H|", logarithm=math.log(concepts, 4 / 3), note="for majority, Theorem 11")
    yield bound(
        name="log₂|H|", logarithm=math.log2(concepts), note="for max_min, and for randomized's mean, Theorem 24"
    )
