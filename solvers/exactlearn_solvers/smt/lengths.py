"""Whole weights under which facts about a distance hold, or a sum of the facts that shows that there are none."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import z3

from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.weightings import NEARER, ON_THE_WAY, Fact, Weighting
from exactlearn_solvers.smt.solving import find, solver_for


class Lengths:
    """A linear program that is asked about many lists of facts. Scaling turns "positive" into "at least 1"."""

    def __init__(self, weighting: Weighting, limits: Limits) -> None:
        self.weighting, self.limits = weighting, limits
        self.solver = solver_for()
        self._unknowns: dict[Any, Any] = {}
        self._switches: dict[Fact, Any] = {}
        self._facts: dict[int, Fact] = {}  # By the number of their switch.
        self._axioms = list(weighting.axioms())

    def weights(self, facts: Sequence[Fact]) -> list[int] | None:
        unknowns = list(map(self._unknown, self.weighting.weighted))
        model = find(self.solver, self.limits, *map(self._switch, [*self._axioms, *facts]))
        return None if model is None else _whole(model, unknowns)

    def contradiction(self) -> dict[Fact, int]:
        """After `weights` found none: how often to add each fact, so that a positive number is at most 0 (Farkas)."""
        facts = [self._facts[switch.get_id()] for switch in self.solver.unsat_core()]
        times = [z3.Real(f"times_{place}") for place in range(len(facts))]
        columns = defaultdict(list)
        for fact, factor in zip(facts, times):
            for unknown, sign in self._excess(fact).items():
                columns[unknown].append(sign * factor)
        totals = [z3.Sum(column) for column in columns.values()]
        strict = [factor for fact, factor in zip(facts, times) if fact[0] == NEARER]
        model = find(solver_for(*(term >= 0 for term in times + totals), z3.Sum(totals + strict) >= 1), self.limits)
        return {fact: count for fact, count in zip(facts, _whole(model, times)) if count}

    def _excess(self, fact: Fact) -> Counter[Any]:
        """The fact's left side less its right side, as a multiple of each unknown."""
        kind, x, y, z = fact
        way, direct = Counter(self.weighting.unknowns(x, y)), Counter(self.weighting.unknowns(x, z))
        way.update(() if kind == NEARER else self.weighting.unknowns(y, z))
        left, right = (way, direct) if kind in (NEARER, ON_THE_WAY) else (direct, way)
        left.subtract(right)
        return left

    def _unknown(self, name: Any) -> Any:
        if name not in self._unknowns:
            self._unknowns[name] = z3.Real(f"length_{len(self._unknowns)}")
            self.solver.add(self._unknowns[name] >= 1)
        return self._unknowns[name]

    def _switch(self, fact: Fact) -> Any:
        if fact not in self._switches:
            self.limits.check()
            self._switches[fact] = switch = z3.Bool(f"fact_{len(self._switches)}")
            self._facts[switch.get_id()] = fact
            excess = z3.Sum([sign * self._unknown(name) for name, sign in self._excess(fact).items() if sign])
            self.solver.add(z3.Implies(switch, excess <= -int(fact[0] == NEARER)))
        return self._switches[fact]


def _whole(model: Any, terms: Sequence[Any]) -> list[int]:
    """The terms' values, scaled to whole numbers."""
    values = [Fraction(model.eval(term, model_completion=True).as_fraction()) for term in terms]
    unit = math.lcm(*(value.denominator for value in values))
    return [int(value * unit) for value in values]
