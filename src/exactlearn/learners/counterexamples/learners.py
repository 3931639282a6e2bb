"""The learners. Each sees a version space, never the target, and proposes one of its concepts."""

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from gmpy2 import mpq

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.learners.counterexamples.setting import Candidates, rows_in
from exactlearn.learners.runs import check_room

Odds = dict[int, Any]  # From row numbers to positive rationals, in proportion to their chances.
MAX_OPTIMAL = 300  # Concepts. The search recurses once for each.


class Proposer:
    """Override `propose`, and `remember` if the choice depends on more than the concepts that remain."""

    hears_any_example = False  # In place of a counter-example.

    @property
    def name(self) -> str:
        return next((name for name, kind in LEARNERS.items() if kind is type(self)), type(self).__name__)

    def propose(self, space: Candidates) -> int | Mapping[int, Any]:
        """Return one of `space.rows`, or a dict from some of them to their chances."""
        raise NotImplementedError("a learner defines propose")

    def remember(self, space: Candidates, proposal: int, instance: int, left: int) -> Hashable:
        """Return the next `space.memory`, given the example's column and the bitset of the concepts it leaves."""
        return None

    def odds(self, space: Candidates) -> Odds:
        """The proposal, checked."""
        chosen = self.propose(space)
        rows = list(chosen) if isinstance(chosen, Mapping) else [chosen]
        remaining = set(space.rows)
        for row in rows:
            if not (isinstance(row, int | np.integer) and row in remaining):
                raise InputError(f"the learner {self.name} proposed {row!r}, which is not one of the remaining rows")
        if not isinstance(chosen, Mapping):
            return {int(chosen): 1}
        chances = [c if type(c) in (int, mpq) else mpq(fraction("a proposal's chance", c)) for c in chosen.values()]
        if not any(chances) or min(chances) < 0:
            raise InputError(f"the learner {self.name} gave chances that are negative or all zero")
        return {int(row): chance for row, chance in zip(rows, chances) if chance}

    def after(self, space: Candidates, proposal: int, instance: int, left: int) -> Candidates:
        return Candidates(space.setting, left, self.remember(space, proposal, instance, left))

    def with_same_choices(self) -> "Proposer":
        """A learner that can make the same proposals, whatever their chances, and remembers as little as it can."""
        return self


class Chosen(Proposer):
    """Algorithm 3, with the user's function of the version space."""

    def __init__(self, choose: Callable[[Candidates], Any], must_repeat: bool = False) -> None:
        self.choose, self.must_repeat = choose, must_repeat

    @property
    def name(self) -> str:
        return getattr(self.choose, "__name__", "function")

    def propose(self, space: Candidates) -> Any:
        chosen = self.choose(space)
        if self.must_repeat and isinstance(chosen, int | np.integer | Mapping) and chosen != self.choose(space):
            raise InputError(
                f"the learner {self.name} gave two proposals for one version space;"
                " for an exact cost, a random learner must return a dict of chances"
            )
        return chosen


class Majority(Proposer):
    """Algorithm 1: the concept that agrees most, by weight, with the column-wise majority."""

    pick: Any = staticmethod(min)

    def propose(self, space: Candidates) -> int:
        gaps = space.setting.gaps(space.majority, space.rows)
        best = self.pick(gaps)
        return space.setting.smallest(row for row, gap in zip(space.rows, gaps) if gap == best)


class AntiMajority(Majority):
    """The concept that agrees least with the column-wise majority."""

    pick: Any = staticmethod(max)


class MaxMin(Proposer):
    """Angluin and Dohrn's: the concept whose counter-example eliminates most, in expectation, for the worst target."""

    def propose(self, space: Candidates) -> int:
        if len(space) <= 2:  # Of two, each eliminates the other.
            return space.setting.smallest(space.rows)
        leader = refuter = space.rows[0]
        best = Fraction(0)
        for row in sorted(space.rows, key=lambda row: space.setting.codes[row].tolist()):
            space.setting.limits.check()
            # The last target to sink a proposal usually sinks this one too, or else the leader does.
            if all(share > best for share in space.eliminations(row, [refuter, leader]).values()):
                shares = space.eliminations(row)
                refuter = min(shares, key=shares.__getitem__)
                if shares[refuter] > best:
                    leader, best = row, shares[refuter]
        return leader


class Arbitrary(Proposer):
    """Algorithm 3, with a uniformly random concept."""

    def propose(self, space: Candidates) -> Odds:
        return dict.fromkeys(space.rows, 1)


class Pac(Arbitrary):
    """Section 5.2: a uniformly random concept, answered by a random example that need not refute it."""

    hears_any_example = True


def _canonical(odds: list[Any]) -> tuple[Any, ...]:
    """Scale odds so that equal posteriors are equal tuples."""
    unit = next(filter(None, odds), 1)
    return tuple([value and value / unit for value in odds])


class Randomized(Proposer):
    """Algorithm 2: a draw from the posterior of Lemma 18, or a uniform one once the prior has been ruled out."""

    _heeds_eps = False  # Whether a refusal is taken to tell that the target is ε-far from the proposal.
    _last: Any = None, None, None  # A version space, a proposal, and the odds after it.

    def posterior(self, space: Candidates) -> Odds:
        belief: Any = space.memory or space.setting.prior[space.rows].tolist()
        return {row: odds for row, odds in zip(space.rows, belief) if odds} or dict.fromkeys(space.rows, 1)

    def propose(self, space: Candidates) -> int | Odds:
        return self.posterior(space)

    def remember(self, space: Candidates, proposal: int, instance: int, left: int) -> Hashable:
        if left & (left - 1) == 0:
            return None
        if self._last[0] is not space or self._last[1] != proposal:  # A proposal's counter-examples share this.
            self._last = space, proposal, self._reweighted(space, proposal)
        return _canonical([self._last[2].get(row, 0) for row in rows_in(left)])

    def _reweighted(self, space: Candidates, proposal: int) -> Odds:
        """Equation 1, in which the weight of the counter-example cancels."""
        before, least = self.posterior(space), space.setting.threshold if self._heeds_eps else 1
        return {t: mpq(before[t], gap) for t, gap in space.setting.differing(proposal, list(before), least).items()}

    def with_same_choices(self) -> Proposer:
        return Chosen(self.posterior) if type(self) is Randomized else self


class Optimal(Randomized):
    """The concept that minimises the expected cost under the prior, by branch and bound over the posteriors."""

    _heeds_eps = True

    def __init__(self) -> None:
        self._solved: dict[Candidates, tuple[Any, int]] = {}

    def propose(self, space: Candidates) -> int:
        if len(space) > MAX_OPTIMAL:
            raise TooLarge(f"optimal takes up to {MAX_OPTIMAL} concepts, and {space.cls.name} has {len(space):,}")
        if (
            self._solved and next(iter(self._solved)).setting.prior is not space.setting.prior
        ):  # Copies of a setting share it.
            self._solved = {}
        return self._solve(space)[1]

    def _solve(self, space: Candidates) -> tuple[Any, int]:
        """The least expected cost from here, and the proposal that achieves it."""
        if space in self._solved:
            return self._solved[space]
        setting, options = space.setting, []
        check_room(setting.limits, len(self._solved) * len(space), f"optimal: {len(self._solved):,} posteriors solved")
        for row in space.rows:
            branches = self._branches(space, row)
            bound = sum(chance * (1 + least) for chance, least, _, _ in branches)
            options.append((bound, setting.codes[row].tolist(), row, branches))
        best: Any = (len(space),)
        for cost, labels, row, branches in sorted(options):
            for chance, least, left, odds in branches:
                if (cost, labels) > best[:2]:
                    break
                if odds is not None:
                    cost += chance * (self._solve(Candidates(setting, left, _canonical(odds)))[0] - least)
            else:
                best = min(best, (cost, labels, row))
        self._solved[space] = best[0], best[2]
        return self._solved[space]

    def _branches(self, space: Candidates, proposal: int) -> list[tuple[Any, Any, int, Any]]:
        """Each outcome's chance, a lower bound on the cost after it, the concepts left and, unless the bound is
        exact, their odds. The likeliest come first."""
        setting, branches = space.setting, []
        setting.limits.check()
        total, flow = sum(self.posterior(space).values()), self._reweighted(space, proposal)
        weights: dict[int, int] = {}
        for x, _, left in space.examples(proposal):
            weights[left] = weights.get(left, 0) + int(setting.weights[x])
        for left, weight in weights.items():
            odds = [flow.get(row, 0) for row in space.rows if left >> row & 1]
            if mass := sum(odds):
                # Only one target can accept the next proposal, and of two the other accepts the one after.
                least = 0 if setting.eps else 1 - max(odds) / mass
                settled = len(odds) - odds.count(0) <= (1 if setting.eps else 2)
                branches.append((mass * weight / total, least, left, None if settled else odds))
        return sorted(branches, key=lambda branch: -branch[0])


LEARNERS: dict[str, type[Proposer]] = {
    "majority": Majority,
    "randomized": Randomized,
    "max_min": MaxMin,
    "anti_majority": AntiMajority,
    "arbitrary": Arbitrary,
    "pac": Pac,
    "optimal": Optimal,
}


def learner_of(learner: Any, must_repeat: bool = False) -> Proposer:
    """Accept a name, a `Proposer` or a function of the version space."""
    if isinstance(learner, type) and issubclass(learner, Proposer):
        return learner()
    if isinstance(learner, Proposer):
        return learner
    if callable(learner):
        return Chosen(learner, must_repeat)
    return LEARNERS[one_of("learner", learner, LEARNERS)]()
