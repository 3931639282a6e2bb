"""A learner's cost against the random teacher: exact, or between proved bounds."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core import arguments
from exactlearn.core.bounds import Bounds, Number
from exactlearn.core.errors import NotExact
from exactlearn.core.names import show
from exactlearn.core.stopping import keeping
from exactlearn.learners.counterexamples.chain import Chain, Mass, Rounds, mean_of, plain
from exactlearn.learners.counterexamples.learners import Optimal, Proposer, learner_of
from exactlearn.learners.counterexamples.pac import pac_rounds
from exactlearn.learners.counterexamples.setting import Setting
from exactlearn_solvers.runtime.limits import LimitReached, Limits

if TYPE_CHECKING:
    from exactlearn.learners.counterexamples.intervals import Intervals

EXACT_SHARE = 0.8  # Of a time limit. The rest goes to bounds, which the exact sums give only late.
LEAST_SECONDS = 1.0  # For bounds, once the exact sums have run out of memory.
PAC_ROUNDS = 20  # `pac` has no last round, so by default its distribution is followed this far.


def _averaged(costs: Sequence[Bounds], odds: Sequence[int]) -> Bounds:
    lower = mean_of({t: cost.lower for t, cost in enumerate(costs)}, odds)
    if all(cost.exact for cost in costs):
        return Bounds(lower, lower)
    return Bounds(lower, mean_of({t: cost.upper for t, cost in enumerate(costs)}, odds))


def written(value: Number, max_bits: int = 64) -> str:
    """A fraction for people: with its decimal, or as the decimal alone if it is long."""
    if value.denominator.bit_length() > max_bits:
        return f"≈ {float(value):.4f}"
    return str(value) if value.denominator == 1 else f"{value} ≈ {float(value):.4f}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Expectation(Bounds):
    """The exact cost of a learner, in Fractions. With a tolerance, or after a limit, only bounds are known.

    The methods take a `target` by its name or row number. Without one they average as `expected` was asked to.
    """

    learner: str
    cls: ConceptClass
    stopped: str = ""  # The limit that was reached, if any.
    _is_exact: bool = False
    _target: int | None = None
    _prior: Sequence[int] = (1,)
    _costs: Sequence[Bounds] = ()  # For each target.
    _followed: Rounds | Callable[[], Rounds] = Rounds  # The rounds, or how to get them.
    _capped: bool = False  # Whether δ ends a run after those rounds.

    @cached_property
    def _rounds(self) -> Rounds:
        self._require_exact()
        return self._followed() if callable(self._followed) else self._followed

    @property
    def exact(self) -> bool:
        """Whether every target's cost is known. The bounds on the mean can meet sooner."""
        return self._is_exact

    @property
    def target_bounds(self) -> list[Bounds]:
        """Proved bounds on each target's cost, in row order. A tolerance holds for their mean, not for each."""
        costs = self._costs or [Bounds()] * len(self.cls)
        return [Bounds(plain(cost.lower), None if cost.upper is None else plain(cost.upper)) for cost in costs]

    @property
    def worst_bounds(self) -> Bounds:
        """Proved bounds on the cost of the worst target."""
        costs = self.target_bounds
        uppers = [cost.upper for cost in costs if cost.upper is not None]
        return Bounds(max(cost.lower for cost in costs), max(uppers) if len(uppers) == len(costs) else None)

    def _average(self, values: Mass, target: Any = None) -> Fraction:
        if target is not None:
            return plain(values.get(self.cls.row_of(target), 0))
        return mean_of(values, self._prior)

    def _require_exact(self) -> None:
        if not self.exact:
            raise NotExact(str(self))

    @cached_property
    def per_target(self) -> list[Fraction]:
        """The expected cost of each target, in row order."""
        self._require_exact()
        return [plain(cost.lower) for cost in self._costs]

    @property
    def worst(self) -> Fraction:
        return max(self.per_target)

    @property
    def mean(self) -> Fraction:
        return Fraction(self.value)

    def tail(self, cost: int, target: Any = None) -> Fraction:
        """The probability that a run costs more than `cost`."""
        if arguments.whole("cost", cost, 0) < len(self._rounds.refused):
            return self._average(self._rounds.refused[cost], target)
        if self._rounds.cut and not self._capped:
            followed = len(self._rounds.refused)
            raise NotExact(f"the distribution was followed for {followed} rounds; ask for rounds={cost + 1}")
        return Fraction(0)

    def distribution(self, target: Any = None) -> dict[int, Fraction]:
        """The probability of each cost. Under `pac`, whose cost has no bound, only of those below `rounds`."""
        known = len(self._rounds.refused) + (self._capped or not self._rounds.cut)
        tails = [Fraction(1), *(self.tail(cost, target) for cost in range(known))]
        return {cost: tails[cost] - tails[cost + 1] for cost in range(known) if tails[cost] != tails[cost + 1]}

    def eliminated(self, target: Any = None) -> list[Fraction]:
        """The expected share of the remaining concepts that each round eliminates, in the runs that reach it.

        An accepted proposal eliminates everything, as in Lemma 23.
        """
        reached = [Fraction(1), *(self.tail(cost, target) for cost in range(len(self._rounds.refused)))]
        rounds = zip(self._rounds.kept, reached)
        return [1 - self._average(kept, target) / chance for kept, chance in rounds if chance]

    def rounds_needed(self, delta: Any, target: Any = None) -> int:
        """The least cost that is exceeded with probability at most δ."""
        failure, cost = arguments.share("delta", delta), 0
        while self.tail(cost, target) > failure:
            cost += 1
        return cost

    def failure(self, target: Any = None) -> Fraction:
        """The probability that δ ends a run on an ε-bad proposal."""
        self._require_exact()
        return self._average(self._rounds.cut if self._capped else {}, target)

    def __str__(self) -> str:
        start = f"{self.learner} on {self.cls.name}"
        mean = "mean" if self._target is None else f"mean for {show(self.cls.concepts[self._target])}"
        if self.exact:
            return f"{start}: {mean} {written(self.mean)}, worst target {written(self.worst)}"
        reason = self.stopped and f"{self.stopped}; "
        return f"{start}: {reason}the {mean} is proved to be in {self.decimals}"

    def __repr__(self) -> str:
        return f"<Expectation {self}>"


def expected(
    cls: Any,
    learner: Any = "majority",
    weights: Any = None,
    prior: Any = None,
    *,
    eps: Any = None,
    delta: Any = None,
    target: Any = None,
    tolerance: Any = None,
    rounds: int = PAC_ROUNDS,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> Expectation:
    """Return the exact expected number of counter-examples for each target, with their distribution, or bounds.

    See Bhatia, Simple and Fast Algorithms for Interactive Machine Learning with Random Counter-examples, JMLR.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        learner: A name in `LEARNERS`, a `Learner`, or a function from the version space to a row or to chances.
        weights: A positive weight for each instance, as a list or by name. By default all are equal.
        prior: A chance for each concept of being the target, as a list or by name. By default all are equal.
        eps: A proposal is accepted once it errs on less than this share of the weight.
        delta: With `eps`: a run ends after the `pac_rounds` that suffice with probability 1 - delta.
        target: A concept's name or row number. The mean and its bounds are then this target's alone.
        tolerance: Settle for proved bounds on the mean that are at most this far apart, which reaches much further.
        rounds: How far to follow the distribution of "pac", whose cost has no bound.
        time_limit: Seconds, after which the result has proved bounds.
        memory_limit: Bytes, at which the result has proved bounds.
        progress: Whether to show progress on stderr, once two seconds have passed.

    >>> from exactlearn import families
    >>> cost = expected(families.singletons(5), "majority")
    >>> cost.worst, cost.mean
    (Fraction(15, 8), Fraction(49, 40))
    >>> cost = expected(families.monomials(3), "randomized", tolerance=0.01)
    >>> cost.lower < 2.8483 < cost.upper <= cost.lower + 0.01
    True
    """
    chosen = learner_of(learner, must_repeat=True)
    cls = as_class(cls)
    rounds = arguments.whole("rounds", rounds, 0)
    width = arguments.tolerance(tolerance)
    job = _Job(cls, chosen, None if target is None else cls.row_of(target))
    limits = arguments.limits(time_limit, memory_limit, progress)
    with limits, keeping(lambda: job.result(stopped="interrupted")) as stop:
        setting = Setting(cls, weights, prior, eps, limits)
        job.start(setting, pac_rounds(len(cls), eps, delta, chosen.hears_any_example))
        if width and job.narrow(width, limits):
            return job.result()
        return job.sum_exactly(rounds if chosen.hears_any_example else None, isinstance(learner, str))
    return job.result(stopped=stop.reason)


class _Job:
    """One call of `expected`. The exact chain and the compiled search both add to what is proved."""

    def __init__(self, cls: ConceptClass, learner: Proposer, target: int | None) -> None:
        self.cls, self.learner, self.target = cls, learner, target
        self.chain: Chain | None = None
        self.intervals: Intervals | None = None
        self._has_turned = False

    def start(self, setting: Setting, cap: int | None) -> None:
        self.setting, self.cap = setting, cap
        self.odds = setting.prior.tolist()
        if self.target is not None:
            self.odds = [int(row == self.target) for row in range(len(self.cls))]
        self.chain = Chain(setting, self.learner)

    def narrow(self, width: Fraction, limits: Limits) -> bool:
        """Run the compiled search, once and where it applies, and say whether its bounds came this close."""
        from exactlearn.learners.counterexamples.intervals import Intervals, can_bound

        is_cut = self.cap is not None and (self.learner.hears_any_example or self.cap < min(self.cls.shape))
        rests_on_ties = isinstance(self.learner, Optimal) and self.target is not None
        if self.intervals or is_cut or rests_on_ties or not can_bound(self.setting, self.learner):
            return False
        self.intervals = Intervals(self.setting.under(limits), self.learner, self.odds)
        return self.intervals.narrow(width)

    def sum_exactly(self, horizon: int | None, is_named: bool) -> Expectation:
        """Near the time limit, or out of memory, the compiled search gets a turn."""
        limits = self.setting.limits
        timed = self.setting
        if limits.seconds < math.inf:
            timed = timed.under(Limits(memory=limits.memory, on_check=self._check))
        self.chain = chain = Chain(timed, self.learner)
        try:
            if self.cap is not None:
                return self.result(_is_exact=True, _followed=chain.follow(self.cap, charged=True), _capped=True)
            chain.sum_costs()
        except LimitReached as error:
            if not limits.remaining:
                raise
            reason = str(error)
        else:
            # The rounds take several times as long as the costs, so they wait until they are asked for. A learner of
            # the user's is not kept for that, since it may change, or fail to pickle.
            followed = partial(_follow, self.setting, self.learner, horizon) if is_named else chain.follow(horizon)
            return self.result(_is_exact=True, _followed=followed)
        with suppress(LimitReached):  # Outside the handler, whose traceback holds the chain's positions.
            self.narrow(Fraction(0), limits.share(max(limits.elapsed, LEAST_SECONDS)))
        raise LimitReached(reason)

    def _check(self, status: str) -> None:
        limits = self.setting.limits
        limits.check(status)
        if limits.elapsed > EXACT_SHARE * limits.seconds and not self._has_turned:
            self._has_turned = True
            with suppress(LimitReached):  # The chain still holds its memory.
                self.narrow(Fraction(0), Limits(memory=limits.memory // 4, on_check=limits.check))
            limits.check()

    def result(self, **known: Any) -> Expectation:
        known |= {"learner": self.learner.name, "cls": self.cls, "_target": self.target}
        if self.chain is None:
            return Expectation(**known)
        costs, mean = self.chain.bounds(), Bounds()
        if self.intervals and "_is_exact" not in known:
            costs, mean = [old & new for old, new in zip(costs, self.intervals.costs)], self.intervals.mean
        if isinstance(self.learner, Optimal) and self.target is None and self.setting.threshold == 1:
            mean &= Bounds(1 - Fraction(max(self.odds), sum(self.odds)))  # One target accepts the first proposal.
        mean &= _averaged(costs, self.odds)
        return Expectation(mean.lower, mean.upper, _prior=self.odds, _costs=costs, **known)


def _follow(setting: Setting, learner: Proposer, horizon: int | None) -> Rounds:
    """Follow the rounds, with the same limits anew."""
    before = setting.limits
    with Limits(before.seconds, before.memory, before.progress) as limits:
        return Chain(setting.under(limits), learner).follow(horizon)
