"""A learner's exact cost against the random teacher."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from gmpy2 import mpq

from exactlearn.classes.concept_class import as_class
from exactlearn.core import arguments
from exactlearn.core.errors import Interrupted, NotExact
from exactlearn.learners.counterexamples.bounds import pac_rounds
from exactlearn.learners.counterexamples.chain import Chain, Mass, Rounds
from exactlearn.learners.counterexamples.learners import learner_of
from exactlearn.learners.counterexamples.setting import Setting
from exactlearn_solvers.runtime.limits import LimitReached, Limits

PAC_ROUNDS = 20  # `pac` has no last round, so by default its distribution is followed this far.


def plain(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def written(value: Fraction, max_bits: int = 64) -> str:
    """A fraction for people: with its decimal, or as the decimal alone if it is long."""
    if value.denominator.bit_length() > max_bits:
        return f"≈ {float(value):.4f}"
    return str(value) if value.denominator == 1 else f"{value} ≈ {float(value):.4f}"


@dataclass(frozen=True, eq=False, repr=False)
class Expectation:
    """The exact cost of a learner, in Fractions. If a limit stopped the work, only `lower` and `upper` are known.

    The methods take a `target` by its name or row number. Without one they average over the prior.
    """

    learner: str
    cls: Any
    stopped: str | None  # The limit that was reached, if any.
    _prior: Sequence[int] = (1,)
    _costs: Sequence[tuple[Any, Any]] = ()  # Each target's lower and upper bound.
    _followed: Rounds | Callable[[], Rounds] = Rounds  # The rounds, or how to get them.
    _capped: bool = False  # Whether δ ends a run after those rounds.

    @cached_property
    def _rounds(self) -> Rounds:
        self._require_exact()
        return self._followed() if callable(self._followed) else self._followed

    @property
    def exact(self) -> bool:
        return self.stopped is None

    def _average(self, values: Mass, target: Any = None) -> Fraction:
        if target is not None:
            return plain(values.get(self.cls.row_of(target), 0))
        return plain(sum((self._prior[t] * value for t, value in values.items()), mpq(0)) / sum(self._prior))

    def _require_exact(self) -> None:
        if not self.exact:
            raise NotExact(str(self))

    @cached_property
    def lower(self) -> Fraction:
        """A proved lower bound on the mean."""
        return self._average({t: low for t, (low, _) in enumerate(self._costs)})

    @cached_property
    def upper(self) -> Fraction | None:
        """A proved upper bound on the mean. None if time ran out before the class was tabulated."""
        return self._average({t: high for t, (_, high) in enumerate(self._costs)}) if self._costs else None

    @cached_property
    def per_target(self) -> list[Fraction]:
        """The expected cost of each target, in row order."""
        self._require_exact()
        return [plain(low) for low, _ in self._costs]

    @property
    def worst(self) -> Fraction:
        return max(self.per_target)

    @property
    def mean(self) -> Fraction:
        self._require_exact()
        return self.lower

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
        if self.exact:
            return f"{start}: mean {written(self.mean)}, worst target {written(self.worst)}"
        most = "" if self.upper is None else f" and at most {written(self.upper)}"
        return f"{start}: {self.stopped}; the mean is proved to be at least {written(self.lower)}{most}"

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
    rounds: int = PAC_ROUNDS,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> Expectation:
    """Return the exact expected number of counter-examples for each target, with their distribution.

    `learner` is a name, a `Learner`, or a function of the version space. With `eps` a proposal is accepted once it
    errs on less weight than that, and with `delta` too a run ends after `pac_rounds`. `rounds` says how far to follow
    the distribution of `pac`. See Bhatia, Simple and Fast Algorithms for Interactive Machine Learning with Random
    Counter-examples, JMLR.

    >>> from exactlearn import families
    >>> cost = expected(families.singletons(5), "majority")
    >>> cost.worst, cost.mean
    (Fraction(15, 8), Fraction(49, 40))
    """
    with arguments.limits(time_limit, memory_limit, progress) as limits:
        chosen, chain = learner_of(learner, must_repeat=True), None
        cls, rounds = as_class(cls), arguments.whole("rounds", rounds, 0)
        try:
            chain = Chain(Setting(cls, weights, prior, eps, limits), chosen)
            cap = pac_rounds(len(cls), eps, delta, chosen.hears_any_example)
            followed: Rounds | Callable[[], Rounds]
            if cap is not None:
                followed = chain.follow(cap, charged=True)
            else:
                chain.sum_costs()
                horizon = rounds if chosen.hears_any_example else None
                # The rounds take several times as long as the costs, so they wait until they are asked for. A learner
                # of the user's is not kept for that, since it may change, or fail to pickle.
                followed = partial(_follow, chain, horizon) if isinstance(learner, str) else chain.follow(horizon)
            prior = chain.setting.prior.tolist()
            return Expectation(chosen.name, cls, None, prior, chain.bounds(), followed, cap is not None)
        except (LimitReached, KeyboardInterrupt) as stop:
            reason = str(stop) if isinstance(stop, LimitReached) else "interrupted"
            known = (chain.setting.prior.tolist(), chain.bounds()) if chain else ()
            bounds = Expectation(chosen.name, cls, reason, *known)
            if isinstance(stop, KeyboardInterrupt):
                raise Interrupted(bounds) from None
            return bounds


def _follow(chain: Chain, horizon: int | None) -> Rounds:
    """Follow the rounds, with the same limits anew."""
    before = chain.setting.limits
    with Limits(before.seconds, before.memory, before.progress) as chain.setting.limits:
        return chain.follow(horizon)
