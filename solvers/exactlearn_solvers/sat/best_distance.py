"""A distance under which few minimum-distance queries identify every concept."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pysat.formula import IDPool

from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.sat.solving import satisfiable

BYTES_PER_CLAUSE = 150


class Synthesis:
    """A distance and a strategy in one formula, which grows by a round at a time.

    Breaking a tie never raises `cs_min`, so each instance orders the others strictly, and a concept has one reply to
    each query. Concepts with the same replies so far ask the same query, and in the end no two may remain together.
    """

    def __init__(self, codes: NDArray[Any], metric: bool, solver: Any, limits: Limits) -> None:
        self.metric, self.solver, self.limits = metric, solver, limits
        self.rows = codes.tolist()
        self.instances = range(codes.shape[1])
        self.pairs = list(combinations(range(len(codes)), 2))
        self.pool = IDPool()
        self.rounds = 0

    def ranks(self, rounds: int) -> Ints | None:
        """Return a distance's ranks under which that many queries suffice, or None. `rounds` must never fall."""
        while self.rounds < rounds:
            self._add_round()
        apart = [-self.pool.id(("together", pair, rounds)) for pair in self.pairs]
        while satisfiable(self.solver, self.limits, apart):
            true = set(self.solver.get_model())
            others = [[y for y in self.instances if y != x] for x in self.instances]
            ranks = np.zeros((len(others), len(others)), np.int64)
            for x, ys in enumerate(others):
                ranks[x, ys] = [1 + sum(self._before(x, z, y) in true for z in ys if z != y) for y in ys]
            if not self.metric or not self._forbid_cycle(ranks):
                return ranks
        return None

    def _add(self, clauses: list[list[int]]) -> None:
        self.solver.append_formula(clauses)
        self.limits.check()
        if self.solver.nof_clauses() * BYTES_PER_CLAUSE > self.limits.memory:
            raise LimitReached("the formula outgrew the memory limit")

    def _before(self, x: int, y: int, z: int) -> int:
        """The literal for d(x, y) < d(x, z)."""
        return self.pool.id(("before", x, y, z)) if y < z else -self.pool.id(("before", x, z, y))

    def _add_orders(self) -> None:
        before = self._before
        for x in self.instances:
            triples = (triple for triple in permutations(set(self.instances) - {x}, 3) if triple[0] == min(triple))
            self._add([[before(x, u, v), before(x, v, w), before(x, w, u)] for u, v, w in triples])
        if self.metric:  # The shortest cycles. Longer ones are forbidden as they turn up.
            triangles = (triple for triple in permutations(self.instances, 3) if triple[0] == min(triple))
            self._add([[before(x, y, z), before(z, x, y), before(y, z, x)] for x, y, z in triangles])
        self._add([[self.pool.id(("together", pair, 0))] for pair in self.pairs])

    def _separates(self, pair: tuple[int, int], x: int) -> int:
        """A literal that holds only if two concepts that agree at x name different contrasts for it.

        They do if they differ at an instance that comes before all the contrasts that they share.
        """
        first, second = (self.rows[row] for row in pair)
        differing = tuple(y for y in self.instances if first[y] != second[y])
        shared = tuple(z for z in self.instances if first[x] != first[z] == second[z])
        if (key := ("separates", x, differing, shared)) not in self.pool.obj2id:
            for y in differing:
                if (leads := ("leads", x, y, shared)) not in self.pool.obj2id:
                    literal = self.pool.id(leads)
                    self.solver.append_formula([[-literal, self._before(x, y, z)] for z in shared])
            self.solver.add_clause([-self.pool.id(key), *(self.pool.id(("leads", x, y, shared)) for y in differing)])
        return self.pool.id(key)

    def _add_round(self) -> None:
        if not self.rounds:
            self._add_orders()
        now = self.rounds = self.rounds + 1
        asks = [[self.pool.id(("asks", row, now, x)) for x in self.instances] for row in range(len(self.rows))]
        self._add(asks + [[-a, -b] for options in asks for a, b in combinations(options, 2)])
        for c, d in self.pairs:
            were, are = (self.pool.id(("together", (c, d), when)) for when in (now - 1, now))
            clauses = [[-were, -asks[c][x], asks[d][x]] for x in self.instances]
            agreeing = [x for x in self.instances if self.rows[c][x] == self.rows[d][x]]
            self._add(clauses + [[-were, -asks[c][x], self._separates((c, d), x), are] for x in agreeing])

    def _forbid_cycle(self, ranks: Ints) -> bool:
        """If the rows' orders go round in a cycle over the unordered pairs, add a clause against it."""
        shorter: dict[frozenset[int], list[frozenset[int]]] = defaultdict(list)
        for x, order in enumerate(np.argsort(ranks, axis=1).tolist()):
            for y, z in pairwise(order[1:]):
                shorter[frozenset({x, z})].append(frozenset({x, y}))
        try:
            TopologicalSorter(shorter).prepare()
        except CycleError as error:
            steps = pairwise(error.args[1])
            self._add([[-self._before(*(near & far), *(near - far), *(far - near)) for near, far in steps]])
            return True
        return False
