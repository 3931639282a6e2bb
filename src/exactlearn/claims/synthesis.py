"""The class, and its distance, as the unknowns of a SAT problem.

A formula asks for a class under one group, in one case of a claim's failure. Each model is solved by the search. If the
claim holds on it after all, a clause rules it out, with as many other classes as its values allow.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pysat.solvers import Cadical153

from exactlearn.claims.cases import Case
from exactlearn.claims.conditions import condition_of
from exactlearn.claims.quantities import MAX_BATCHED, PYTHON_EFFORT, Quantity, Size, is_slow, values_on
from exactlearn.claims.questions import Counterexample, Question
from exactlearn.claims.universe import Tables
from exactlearn.matrices.distances import Distance
from exactlearn.matrices.metrics import as_metric
from exactlearn.measures.batch import UNSETTLED, Batch
from exactlearn.measures.dimension import Dimension
from exactlearn.measures.measure import Measure
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.column_groups import ColumnGroup, neighbouring_moves, small_groups
from exactlearn_solvers.sat.smallest import minimal
from exactlearn_solvers.sat.solving import BYTES_PER_CLAUSE, CONFLICTS_PER_SLICE, satisfiable
from exactlearn_solvers.sat.unknowns import Gates, UnknownClass, UnknownDistance

MAX_INSTANCES = 14
MAX_CONCEPTS_IF_SLOW = 16
# What takes about as long as a compiled class, the unit of effort.
WIRES, PATTERNS, PROPAGATIONS = 2, 200, 60
CONFLICT_EFFORT, CALL_EFFORT = 2, 15
# A conflict costs more in a larger formula, so fewer pass between two looks at the clock.
SLICE_CLAUSES, MIN_SLICE, CLAUSES_PER_STEP = 40_000_000, 20, 50_000


@dataclass(frozen=True)
class Attempt:
    """Look for a counterexample in `case` that `group` maps to itself, with about this much `effort`."""

    case: Case
    group: ColumnGroup
    effort: float = math.inf
    max_concepts: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Outcome:
    """How an attempt ended, and its effort.

    "none" is proved: no class in the case has that symmetry and breaks the claim. "open" may yield to more effort.
    "beyond" will not: the formula is too large, or leaves only classes with too many concepts to solve by the thousand.
    """

    status: Literal["found", "none", "open", "beyond"]
    effort: int
    found: Counterexample | None = None


class _Stop(Exception):
    """Ends an attempt with a status."""


def groups_for(question: Question, instances: int) -> list[ColumnGroup]:
    """The groups to try. A measure's wires are shared within orbits, so each keeps the measure and the distance."""
    groups, fixed = small_groups(instances, question.symmetry == "flips"), question.fixed_distance(instances)
    return groups if fixed is None else [group for group in groups if group.keeps(fixed.ranks)]


def synthesize(question: Question, attempt: Attempt, limits: Limits) -> Outcome:
    """Run one attempt. Its outcome does not depend on the clock, though a limit may stop it.

    >>> from exactlearn.claims.questions import claim_of
    >>> question = Question(claim_of("rtd <= vc"), (), None, False, False, ())
    >>> case = {"vc": (None, 2), "rtd": (3, None)}
    >>> [synthesize(question, Attempt(case, ColumnGroup(n)), Limits()).status for n in (4, 5)]
    ['none', 'found']
    """
    with Cadical153() as solver:
        search = _Search(question, attempt, solver, limits)
        try:
            found = search.run()
        except _Stop as stop:
            return Outcome(stop.args[0], search.effort)
        return Outcome("found" if found else "none", search.effort, found)


class _Search:
    def __init__(self, question: Question, attempt: Attempt, solver: Any, limits: Limits) -> None:
        self.question, self.attempt, self.solver, self.limits = question, attempt, solver, limits
        self.instances = n = attempt.group.columns
        self.wires, self.solving, self.checking = 0, 0, 3**n // PATTERNS + 10 * CALL_EFFORT
        self.gates = Gates(self._count_wires)
        self.cls = UnknownClass(self.gates, attempt.group)
        self.fixed = question.fixed_distance(n)
        self.most = min(2**n, attempt.max_concepts or 2**n)
        self.conflicts = CONFLICTS_PER_SLICE
        self.choices: list[int] = []  # Those of the distance.

    @property
    def effort(self) -> int:
        return self.wires // WIRES + self.solving + self.checking

    def _check(self) -> None:
        self.limits.check()
        if self.effort > self.attempt.effort:
            raise _Stop("open")

    def _count_wires(self, count: int) -> None:
        self.wires += count
        if self.wires * BYTES_PER_CLAUSE > self.limits.memory:
            raise _Stop("beyond")
        self._check()

    def run(self) -> Counterexample | None:
        gates = self.gates
        if (goal := gates.all_of(self._demands())) == -gates.true:
            return None
        # The cap on what is solved is assumed, so that a refutation which does without it still counts.
        is_small, cap = gates.choice(), self._cap()
        if cap < self.most:
            goal = gates.all_of([goal, gates.implies(is_small, -self.cls.has_at_least(cap + 1))])
        self.most = min(self.most, cap)
        clauses = [*gates.clauses(goal), [gates.true]]
        random.Random(self.attempt.seed).shuffle(clauses)
        self.conflicts = min(CONFLICTS_PER_SLICE, max(MIN_SLICE, SLICE_CLAUSES // len(clauses)))
        for first in range(0, len(clauses), CLAUSES_PER_STEP):
            self.limits.check()
            self.solver.append_formula(clauses[first : first + CLAUSES_PER_STEP])
        while self._is_satisfiable([is_small]):
            if found := self._examine(set(self.solver.get_model())):
                return found
        if cap < 2**self.instances and self._is_satisfiable([]):
            raise _Stop("beyond")
        return None

    def _is_satisfiable(self, assumptions: list[int]) -> bool:
        def count(_: str) -> None:
            counts = self.solver.accum_stats()
            self.solving = counts["propagations"] // PROPAGATIONS + counts["conflicts"] * CONFLICT_EFFORT
            self._check()

        slices = Limits(on_check=count)
        try:
            return supervised(
                lambda: satisfiable(self.solver, slices, assumptions, self.conflicts), slices, uses_z3=False
            )
        finally:
            self.checking += CALL_EFFORT + self.gates.top // PATTERNS

    def _demands(self) -> Iterator[int]:
        question, cls, gates = self.question, self.cls, self.gates
        yield gates.any_of(cls.members)
        if question.contrastive:
            cls.distance = self._distance()
            self.choices = cls.distance.choices
            yield cls.distance.valid
        # In a fixed order, so that a case is the same formula however the claim was written.
        bounds = [(question.claim.quantities[name], *ends) for name, ends in sorted(self.attempt.case.items())]
        yield from (_at_most(quantity, cls, most) for quantity, _, most in bounds if most is not None)
        yield from (_at_least(quantity, cls, least) for quantity, least, _ in bounds if least is not None)
        yield from (condition_of(name).wire(cls) for name in question.where if not callable(name))
        if self.most < 2**self.instances:
            yield -cls.has_at_least(self.most + 1)
        if not cls.group.generators and question.symmetry != "none" and self.fixed is None:
            yield from map(cls.leads, neighbouring_moves(self.instances, question.symmetry == "flips"))

    def _distance(self) -> UnknownDistance:
        question, group, n = self.question, self.attempt.group, self.instances
        if self.fixed is not None:
            return UnknownDistance.fixed(self.gates, self.fixed.ranks)
        if question.on_graphs:
            return UnknownDistance.of_graph(self.gates, group)
        # Each pair may need a value of its own. Values within a factor of two obey the triangle inequality.
        count = math.comb(n, 2) if question.metric else n - 1
        levels = question.gaps if question.reads_gaps else range(count, 2 * count)
        return UnknownDistance.among(self.gates, group, levels, bool(question.metric))

    def _cap(self) -> int:
        """The most concepts of a model. A measure without clauses is solved many times, and may be slow."""
        quantities = self.question.claim.quantities.values()
        lazy = [q for q in quantities if not isinstance(q, Size) and not (isinstance(q, Measure) and q.has_clauses)]
        if self.attempt.max_concepts or not lazy:
            return self.most
        return MAX_CONCEPTS_IF_SLOW if any(map(_is_slow, lazy)) else MAX_BATCHED

    def _examine(self, true: set[int]) -> Counterexample | None:
        """Return the model if it is a counterexample, and else rule it out."""
        question, members = self.question, self.cls.members
        orbits = sum(1 << orbit for orbit, member in enumerate(members) if member in true)
        table, distance = self._table(orbits), self._matrix(true)
        values = {}
        for name, quantity in question.claim.quantities.items():
            value = self._quick_value(quantity, orbits, distance)
            values[name] = self._value(quantity, table, distance) if value is None else value
        if question.fails(values) and question.admits(table[None], self.limits)[0]:
            return table, distance
        other_distance = [-choice if choice in true else choice for choice in self.choices]
        lemmas = []
        for name, (least, most) in self.attempt.case.items():
            measure = question.claim.quantities[name]
            if isinstance(measure, Measure) and measure.is_monotone:
                unless = other_distance if measure.needs_distance else []
                if most is not None and values[name] > most:
                    lemmas.append(self._without_hard_subclass(measure, most, orbits, distance) + unless)
                if least is not None and values[name] < least:
                    lemmas.append(self._past_easy_class(measure, least, orbits, distance) + unless)
        other_class = [-member if member in true else member for member in members]
        for lemma in lemmas or [other_class + other_distance]:
            self.solver.add_clause([*lemma, -self.gates.true])
        return None

    def _without_hard_subclass(self, measure: Measure, most: int, orbits: int, distance: Any) -> list[int]:
        """A class is as hard as any subclass, so it must lack a concept of this one."""

        def is_hard(part: int) -> bool:
            value = self._quick_value(measure, part, distance)
            return value is not None and value > most

        return [-self.cls.members[orbit] for orbit in elements(minimal(orbits, is_hard))]

    def _past_easy_class(self, measure: Measure, least: int, orbits: int, distance: Any) -> list[int]:
        """A strategy for a class serves every subclass. So grow the model while one exists, and ask for more."""
        everything = 2 ** len(self.cls.members) - 1

        def is_easy_without(rest: int) -> bool:
            value = self._quick_value(measure, everything & ~rest, distance)
            return value is not None and value < least

        return [self.cls.members[orbit] for orbit in elements(minimal(everything & ~orbits, is_easy_without))]

    def _quick_value(self, quantity: Quantity, orbits: int, distance: Any) -> Any:
        """The value of some orbits, or None where that would take long. A clause is then only the weaker for it."""
        self.checking += 1
        self._check()
        if not 0 < len(table := self._table(orbits)) <= self.most:
            return None
        if _is_slow(quantity) or len(table) > MAX_BATCHED:
            return self._value(quantity, table, distance)
        self.checking += CALL_EFFORT + table.size // 16
        tabulated = None if distance is None else Distance("matrix", distance)
        value = quantity.on_batch(Batch(table[None], self.limits), tabulated).tolist()[0]
        return None if value == UNSETTLED else value

    def _value(self, quantity: Quantity, table: Tables, distance: Any) -> Any:
        self.checking += PYTHON_EFFORT + table.size
        return values_on(quantity, table[None], self.limits, distance).tolist()[0]

    def _table(self, orbits: int) -> Tables:
        is_member = np.zeros(len(self.cls.members), bool)
        is_member[elements(orbits)] = True
        rows = np.flatnonzero(is_member[self.cls.orbit_of])
        table = (rows[:, None] >> np.arange(self.instances) & 1).astype(np.uint8)
        return table[np.lexsort(table.T[::-1])]  # In the census's order.

    def _matrix(self, true: set[int]) -> Any:
        question = self.question
        if not question.every_distance:
            return None if self.fixed is None else self.fixed.values
        matrix = self.cls.distance.matrix(true)
        if question.reads_gaps or question.on_graphs:
            return matrix
        ranks = Distance("matrix", matrix).ranks
        return as_metric(ranks) if question.metric else ranks


def _is_slow(quantity: Quantity) -> bool:
    return is_slow(quantity) or (isinstance(quantity, Dimension) and quantity.loop() is None)


def _at_least(quantity: Quantity, cls: UnknownClass, k: int) -> int:
    return quantity.at_least(cls, k) if isinstance(quantity, Measure) else cls.has_at_least(k)


def _at_most(quantity: Quantity, cls: UnknownClass, k: int) -> int:
    return quantity.at_most(cls, k) if isinstance(quantity, Measure) else -cls.has_at_least(k + 1)
