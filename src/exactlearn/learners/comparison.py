"""`compare`: every learner's cost on one class, beside the optima and the papers' bounds."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Literal

from gmpy2 import mpq

from exactlearn import contrastive, lrc
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, Interrupted, TooLarge
from exactlearn.learners.contrastive.choosing import poster_models
from exactlearn.learners.counterexamples.expectation import written
from exactlearn.learners.counterexamples.kernel import KINDS
from exactlearn.learners.counterexamples.setting import Setting
from exactlearn.learners.estimates import Estimate
from exactlearn.measures.problem import Problem, measure_of
from exactlearn.results.solving import solve
from exactlearn_solvers.runtime.limits import LimitReached

DEFAULT_SECONDS = 20.0
FEW_RUNS = 30
SHARES = 3  # An entry may take this many even shares of the time left, since most need next to none.
CONTRASTIVE = ("cs_min", "cs_prox", "cs_dyn")
MAX_EXACT = 5000  # Concepts, past which a simulated mean is not followed by a try for the exact one.


@dataclass(frozen=True)
class Entry:
    """One line. `lower` and `upper` are equal if it is exact, a 95% interval if simulated, and else proved bounds."""

    model: str
    name: str
    kind: Literal["exact", "simulated", "stopped", "lower bound", "upper bound", "refused"]
    lower: Any = 0
    upper: Any = None
    worst_target: Fraction | None = None
    note: str = ""

    @property
    def cost(self) -> Any:
        """The exact value, the simulated mean or the bound. None if there is only a range."""
        if self.kind == "simulated":
            return (self.lower + self.upper) / 2
        return {"exact": self.lower, "lower bound": self.lower, "upper bound": self.upper}.get(self.kind)

    def cells(self) -> list[str]:
        if self.kind == "simulated":
            cost = str(Estimate(self.cost, self.lower, self.upper))
        elif self.kind == "stopped":  # Rounded outwards, so that the bounds stay true.
            high = "" if self.upper is None else f"{math.ceil(self.upper * 100) / 100:.10g}"
            cost = f"{math.floor(self.lower * 100) / 100:.10g}..{high}"
        else:
            cost = _text(self.cost)
        note = "proved bounds" if self.kind == "stopped" else self.note
        return [self.model, self.name, cost, _text(self.worst_target), f"{self.kind}: {note}".removesuffix(": ")]

    def to_dict(self) -> dict[str, Any]:
        """Plain numbers, and an exact cost as a fraction too."""
        numbers = {"cost": self.cost, "lower": self.lower, "upper": self.upper, "worst_target": self.worst_target}
        plain = {key: float(value) if isinstance(value, Fraction) else value for key, value in numbers.items()}
        fraction = str(mpq(self.cost)) if self.kind == "exact" else None
        return {
            "model": self.model,
            "learner": self.name,
            "kind": self.kind,
            **plain,
            "fraction": fraction,
            "note": self.note,
        }


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else written(Fraction(value), 20)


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
    time_limit: float | None = DEFAULT_SECONDS,
    progress: bool = True,
) -> Comparison:
    """Set each learner's cost beside the optimum of its model, and beside the papers' bounds.

    Under the query games and `eq` a cost is the worst case. Under "lrc" it is the mean number of random
    counter-examples, simulated with `runs` runs where the exact one takes too long. The entries share `time_limit`.

    >>> from exactlearn import families
    >>> report = compare(families.singletons(5))
    >>> report["eq", "optimum"].cost, report["lrc", "majority"].cost
    (4, Fraction(49, 40))
    """
    runs, seed = arguments.whole("runs", runs, 2), arguments.whole("seed", seed, 0)
    with arguments.limits(time_limit, None, progress) as limits:
        cls = Setting(cls, weights, prior, None, limits).cls
        title = "{}: {:,} concepts, {:,} instances".format(cls.name, *cls.shape)
        if distance is None and cls.distance is None:
            title += "; no distance, so no cs_min or cs_prox"
        else:
            problem = Problem.of(cls, "cs_min", distance)
            with suppress(TooLarge, LimitReached):  # The entries that need the distance will say so.
                problem.tabulate(limits)
            title, distance = f"{title}, {problem.distance_name} distance", problem.distances
        entries: dict[tuple[str, str], Entry] = {}
        jobs = list(_jobs(cls, distance, {"weights": weights, "prior": prior}, runs, seed))
        try:
            for done, (model, name, job) in enumerate(jobs):
                with suppress(LimitReached):
                    limits.check(f"{model}: {name}")
                if (sampled := entries.get((model, name))) and sampled.kind == "simulated" and len(cls) > MAX_EXACT:
                    continue
                entry = _entry(model, name, job, limits.remaining * min(1, SHARES / (len(jobs) - done)))
                if entry.kind == "exact" or not (sampled and sampled.kind == "simulated"):
                    entries[model, name] = entry
        except KeyboardInterrupt:
            raise Interrupted(Comparison(title, tuple(entries.values()))) from None
    ordered = sorted(entries.values(), key=lambda entry: entry.model == "lrc")
    return Comparison(title, tuple(_with_bounds(ordered, len(cls))))


def _jobs(cls: Any, distance: Any, given: dict[str, Any], runs: int, seed: int) -> Iterator[tuple[str, str, Any]]:
    """The simulations come first, so that every learner has a cost however the exact searches fare."""
    for name in KINDS:
        yield "lrc", name, partial(_simulated, cls, name, runs, seed, **given)
    for model in ("sd", "mq", *CONTRASTIVE):
        if distance is not None or not measure_of(model).needs_distance:
            yield model, "optimum", partial(solve, cls, model, distance)
            for name in ("poster", "greedy") if model in poster_models(cls) else ("greedy",):
                if distance is not None or model != "sd":
                    yield model, name, partial(contrastive.worst_case, cls, name, model, distance=distance)
    yield "eq", "optimum", partial(solve, cls, "eq")
    for name in ("majority", "randomized", "max_min", "anti_majority", "arbitrary"):
        yield "eq", name, partial(lrc.worst_case, cls, name, **given)
    for name in lrc.LEARNERS:
        yield "lrc", name, partial(lrc.expected, cls, name, **given)


def _entry(model: str, name: str, job: Callable[..., Any], seconds: float) -> Entry:
    try:
        result = job(time_limit=seconds, progress=False)
    except LimitReached:
        return Entry(model, name, "stopped")
    except InputError as error:  # The class is too large, or the poster's learner needs another distance.
        return Entry(model, name, "refused", note=str(error))
    if isinstance(result, Entry):
        return result
    worst = result.worst if result.exact and model == "lrc" else None
    return Entry(model, name, "exact" if result.exact else "stopped", result.lower, result.upper, worst)


def _simulated(cls: Any, name: str, runs: int, seed: int, time_limit: float, **options: Any) -> Entry:
    """The largest sample that there is time for."""
    entry, clock = Entry("lrc", name, "stopped"), arguments.limits(time_limit)
    with suppress(LimitReached):
        for size in sorted({min(runs, FEW_RUNS), runs}):
            _, low, high = Estimate.of(lrc.simulate(cls, name, size, seed, time_limit=clock.remaining, **options))
            entry = Entry("lrc", name, "simulated", low, high, note=f"{size:,} runs")
    return entry


def _with_bounds(entries: list[Entry], concepts: int) -> Iterator[Entry]:
    for entry in entries:
        if entry.name == "optimum" and entry.model in CONTRASTIVE:
            yield Entry(entry.model, "⌈SD/2⌉", "lower bound", math.ceil(entries[0].lower / 2), note="Theorem 1")
        if entry.name == "optimal" and entry.kind == "stopped":
            rivals = [e.upper for e in entries if e.model == "lrc" and e.kind == "exact" and e.name != "pac"]
            entry = replace(entry, upper=min([entry.upper or concepts - 1, *rivals]))
        yield entry
    bound = partial(Entry, "lrc", kind="upper bound")
    yield bound("log_{4/3}|H|", upper=math.log(concepts, 4 / 3), note="for majority, Theorem 11")
    yield bound("log₂|H|", upper=math.log2(concepts), note="for max_min, and for randomized's mean, Theorem 24")
