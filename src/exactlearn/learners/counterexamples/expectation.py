"""A learner's exact cost against the random teacher."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from gmpy2 import mpq

from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core import arguments
from exactlearn.core.bounds import Bounds, Number
from exactlearn.core.errors import NotExact
from exactlearn.core.stopping import keeping
from exactlearn.learners.counterexamples.chain import Chain, Mass, Rounds
from exactlearn.learners.counterexamples.learners import Proposer, learner_of
from exactlearn.learners.counterexamples.pac import pac_rounds
from exactlearn.learners.counterexamples.setting import Setting
from exactlearn_solvers.runtime.limits import Limits

PAC_ROUNDS = 20  # `pac` has no last round, so by default its distribution is followed this far.


def plain(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def _mean(values: Mass, prior: Sequence[int]) -> Fraction:
    return plain(sum((prior[t] * value for t, value in values.items()), mpq(0)) / sum(prior))


def written(value: Number, max_bits: int = 64) -> str:
    """A fraction for people: with its decimal, or as the decimal alone if it is long."""
    if value.denominator.bit_length() > max_bits:
        return f"≈ {float(value):.4f}"
    return str(value) if value.denominator == 1 else f"{value} ≈ {float(value):.4f}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Expectation(Bounds):
    """The exact cost of a learner, in Fractions. If a limit stopped the work, only bounds on the mean are known.

    The methods take a `target` by its name or row number. Without one they average over the prior.
    """

    learner: str
    cls: ConceptClass
    stopped: str = ""  # The limit that was reached, if any.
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
        return not self.stopped

    def _average(self, values: Mass, target: Any = None) -> Fraction:
        if target is not None:
            return plain(values.get(self.cls.row_of(target), 0))
        return _mean(values, self._prior)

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

    See Bhatia, Simple and Fast Algorithms for Interactive Machine Learning with Random Counter-examples, JMLR.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        learner: A name in `LEARNERS`, a `Learner`, or a function from the version space to a row or to chances.
        weights: A positive weight for each instance, as a list or by name. By default all are equal.
        prior: A chance for each concept of being the target, as a list or by name. By default all are equal.
        eps: A proposal is accepted once it errs on less than this share of the weight.
        delta: With `eps`: a run ends after the `pac_rounds` that suffice with probability 1 - delta.
        rounds: How far to follow the distribution of "pac", whose cost has no bound.
        time_limit: Seconds, after which the result has proved bounds.
        memory_limit: Bytes, at which the result has proved bounds.
        progress: Whether to show progress on stderr, once two seconds have passed.

    >>> from exactlearn import families
    >>> cost = expected(families.singletons(5), "majority")
    >>> cost.worst, cost.mean
    (Fraction(15, 8), Fraction(49, 40))
    """
    chosen = learner_of(learner, must_repeat=True)
    cls = as_class(cls)
    rounds = arguments.whole("rounds", rounds, 0)
    chain: Chain | None = None

    def so_far(**known: Any) -> Expectation:
        if chain is None:
            return Expectation(learner=chosen.name, cls=cls, **known)
        odds, costs = chain.setting.prior.tolist(), chain.bounds()
        lower = upper = _mean({t: cost.lower for t, cost in enumerate(costs)}, odds)
        if not all(cost.exact for cost in costs):
            upper = _mean({t: cost.upper for t, cost in enumerate(costs)}, odds)
        return Expectation(lower, upper, learner=chosen.name, cls=cls, _prior=odds, _costs=costs, **known)

    limits = arguments.limits(time_limit, memory_limit, progress)
    with limits, keeping(lambda: so_far(stopped="interrupted")) as stop:
        chain = Chain(Setting(cls, weights, prior, eps, limits), chosen)
        cap = pac_rounds(len(cls), eps, delta, chosen.hears_any_example)
        if cap is not None:
            return so_far(_followed=chain.follow(cap, charged=True), _capped=True)
        chain.sum_costs()
        horizon = rounds if chosen.hears_any_example else None
        # The rounds take several times as long as the costs, so they wait until they are asked for. A learner of
        # the user's is not kept for that, since it may change, or fail to pickle.
        if isinstance(learner, str):
            return so_far(_followed=partial(_follow, chain.setting, chosen, horizon))
        return so_far(_followed=chain.follow(horizon))
    return so_far(stopped=stop.reason)


def _follow(setting: Setting, learner: Proposer, horizon: int | None) -> Rounds:
    """Follow the rounds, with the same limits anew."""
    before = setting.limits
    with Limits(before.seconds, before.memory, before.progress) as limits:
        return Chain(setting.under(limits), learner).follow(horizon)
