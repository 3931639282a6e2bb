"""The Markov chain of version spaces, through which each target's probability is pushed in exact fractions."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import InputError
from exactlearn.learners.counterexamples.learners import Proposer
from exactlearn.learners.counterexamples.setting import Candidates, Setting, rows_in
from exactlearn.learners.runs import check_room

Mass = dict[int, Any]  # For each target, the probability of being at some position if it is the target.
Position = tuple[int, Hashable]  # A version space's members and memory. Runs that reach the same one are merged.
LARGE_SPACE = 50  # Concepts, from which one example is work enough for a look at the limits.
BYTES_PER_FRACTION = 200


@dataclass
class Rounds:
    """What happens in each round."""

    refused: list[Mass] = field(default_factory=list)  # The probability that the round's proposal is refused.
    kept: list[Mass] = field(default_factory=list)  # The same, each case counted with the share of concepts it keeps.
    cut: Mass = field(default_factory=dict)  # The probability that the run would go on after these rounds.


def add(total: Mass, amounts: Mass) -> None:
    for t, amount in amounts.items():
        total[t] = total[t] + amount if t in total else amount


def plain(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def mean_of(values: Mass, prior: Sequence[int]) -> Fraction:
    return plain(sum((prior[t] * value for t, value in values.items()), mpq(0)) / sum(prior))


class Chain:
    """A learner against the random teacher. If a limit stops the work, `bounds` holds what it has proved."""

    def __init__(self, setting: Setting, learner: Proposer) -> None:
        if learner.hears_any_example and type(learner).remember is not Proposer.remember:
            raise InputError("for an exact cost, a learner that hears any example must remember nothing")
        self.setting, self.learner = setting, learner
        self.weights = setting.weights.tolist()
        self.spent: Mass = {}
        self.largest = len(setting.cls)  # No unfinished run has more concepts left.
        self.stored = 0

    def bounds(self) -> list[Bounds]:
        """The bounds on each target's expected cost."""
        # A counter-example removes a concept and settles an instance. A random example does so at least as often as
        # the lightest instance comes up.
        most: Any = min(len(self.setting.cls) - 1, len(self.weights))
        rest = min(most, self.largest - 1)
        if self.learner.hears_any_example:
            most, rest = (mpq(count * self.setting.total, min(self.weights)) for count in (most, rest))
        spent = [self.spent.get(t, 0) for t in range(len(self.setting.cls))]
        return [Bounds(cost, min(most, cost + rest)) for cost in spent]

    def sum_costs(self) -> None:
        """Visit each position once, in whichever rounds it comes up: the larger version spaces go first."""
        by_size: dict[int, dict[Position, Mass]] = defaultdict(dict, {self.largest: self._start()})
        while self.largest > 1:
            waiting = by_size.pop(self.largest, {})
            while waiting:
                position, mass = waiting.popitem()
                self.stored -= len(mass)
                space = Candidates(self.setting, *position)
                if self.learner.hears_any_example:
                    mass = self._with_returns(space, mass)
                flows = self._flows(space, mass, self.spent)
                if self.largest == 2:  # Whatever remains of a pair is accepted at no cost.
                    continue
                for after, weight, flow in self._moves(space, flows):
                    size = after[0].bit_count()
                    if 1 < size < self.largest:
                        self._carry(by_size[size], after, weight, flow)
            self.largest -= 1

    def follow(self, horizon: int | None, charged: bool = False) -> Rounds:
        """Play round by round, at most `horizon` times. If `charged`, these rounds make up the cost."""
        rounds, level = Rounds(), self._start()
        while level:
            following: dict[Position, Mass] = {}
            refused: Mass = {}
            kept: Mass = {}
            while level:
                position, mass = level.popitem()
                self.stored -= len(mass)
                space = Candidates(self.setting, *position)
                for after, weight, flow in self._moves(space, self._flows(space, mass, refused)):
                    self._carry(following, after, weight, flow)
                    share = mpq(weight * after[0].bit_count(), len(space))
                    add(kept, {t: flow[t] * share for t in rows_in(after[0]) if t in flow})
            if len(rounds.refused) == horizon:
                rounds.cut = refused
                break
            rounds.refused.append(refused)
            rounds.kept.append(kept)
            if charged:
                add(self.spent, refused)
            level = following
        self.largest = 1
        return rounds

    def _start(self) -> dict[Position, Mass]:
        self.stored = count = len(self.setting.cls)
        return {(self.setting.everyone.members, None): dict.fromkeys(range(count), mpq(1))}

    def _flows(self, space: Candidates, mass: Mass, refused: Mass) -> dict[int | None, Mass]:
        """Add the mass whose proposal is refused to `refused`, and return each proposal's flow.

        The flow is the mass that an example takes along for each unit of its weight. If the example does not depend
        on the proposal, there is one flow, under None.
        """
        odds = self.learner.odds(space) if len(space) > 1 else {}
        targets = list(mass)
        total = sum(odds.values())
        pooled: Mass = {}
        flows: dict[int | None, Mass] = {}
        for proposal, chance in odds.items():
            self._check(len(flows) * len(mass), f"exact cost: version spaces of {len(space):,} concepts")
            gaps, drawn = self.setting.refusing(proposal, targets), mpq(chance, total)
            going = {t: mass[t] * drawn for t in gaps}
            add(pooled, going)
            if going and not self.learner.hears_any_example:
                flows[proposal] = {t: amount / gaps[t] for t, amount in going.items()}
        add(refused, pooled)
        if pooled and self.learner.hears_any_example:
            flows[None] = {t: amount / self.setting.total for t, amount in pooled.items()}
        return flows

    def _moves(self, space: Candidates, flows: dict[int | None, Mass]) -> Iterator[tuple[Position, int, Mass]]:
        """Yield each position that the round can lead to, the weight of the examples that do so, and their flow."""
        for proposal, flow in flows.items():
            weights: dict[Position, int] = defaultdict(int)
            for x, _, left in space.examples(proposal):
                memory = None if proposal is None else self.learner.remember(space, proposal, x, left)
                weights[left, memory] += self.weights[x]
                if len(space) > LARGE_SPACE:
                    self._check()
            for after, weight in weights.items():
                yield after, weight, flow
                if len(space) > LARGE_SPACE:
                    self._check()

    def _check(self, held: int = 0, status: str = "") -> None:
        check_room(self.setting.limits, self.stored + held, status, BYTES_PER_FRACTION)

    def _carry(self, positions: dict[Position, Mass], after: Position, weight: int, flow: Mass) -> None:
        """Move the mass of the targets that an example leaves to their next position."""
        mass = positions.get(after) or {}
        self.stored -= len(mass)
        for t in rows_in(after[0]):
            if t in flow:
                amount = flow[t] if weight == 1 else flow[t] * weight
                mass[t] = mass[t] + amount if t in mass else amount
        if mass:
            self.stored += len(mass)
            positions[after] = mass

    def _with_returns(self, space: Candidates, mass: Mass) -> Mass:
        """Count every visit, when an example may eliminate nothing: the returns are a geometric series."""
        moves = self._moves(space, self._flows(space, dict.fromkeys(mass, mpq(1)), {}))
        useless, flow = next(((weight, flow) for after, weight, flow in moves if after[0] == space.members), (0, {}))
        return {t: amount / (1 - useless * flow.get(t, 0)) for t, amount in mass.items()}
