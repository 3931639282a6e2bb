"""A distance under which few minimum-distance queries identify every concept."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise, permutations, product, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pysat.formula import IDPool

from exactlearn_solvers.bits.sets import Ints, elements, pack, to_int
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.sat.solving import satisfiable
from exactlearn_solvers.sat.weightings import NEARER, TRIANGLE, Fact, Weighting

BYTES_PER_CLAUSE, BYTES_PER_VARIABLE = 150, 400
_listed = lru_cache(2**14)(elements)


class Synthesis:
    """A distance and a strategy in one formula, which grows by a round at a time.

    Breaking a tie never raises `cs_min`, so each instance orders the others strictly, and a concept has one reply to
    each query. Concepts with the same replies so far ask the same query, and in the end no two may remain together.
    """

    def __init__(
        self, codes: NDArray[Any], metric: bool, weighting: Weighting | None, solver: Any, limits: Limits
    ) -> None:
        self.metric, self.weighting, self.solver, self.limits = metric, weighting, solver, limits
        self.codes, self.instances = codes, range(codes.shape[1])
        self.contrasts = [list(map(to_int, pack(row[:, None] != row))) for row in codes]  # [concept][x], as bitsets.
        self.pairs = list(combinations(range(len(codes)), 2))
        self.pool = IDPool()
        self.rounds = 0
        self._before = cache(self._comparison)
        self._true: set[int] = set()

    def ranks(self, rounds: int) -> Ints | None:
        """Return a distance's ranks under which that many queries suffice, or None. `rounds` must never fall.

        With a weighting, the caller must still find weights for the `facts`, or `forbid` some of them.
        """
        self._require_room(rounds * len(self.pairs) * len(self.instances))
        while self.rounds < rounds:
            self._add_round()
        apart = [-self.pool.id(("together", pair, rounds)) for pair in self.pairs]
        while satisfiable(self.solver, self.limits, apart):
            self._true = set(self.solver.get_model())
            others = [[y for y in self.instances if y != x] for x in self.instances]
            ranks = np.zeros((len(others), len(others)), np.int64)
            for x, ys in enumerate(others):
                ranks[x, ys] = [1 + sum(self._holds(self._before(x, z, y)) for z in ys if z != y) for y in ys]
            if not self.metric or not self._forbid_cycle(ranks):
                return ranks
        return None

    def facts(self) -> list[Fact]:
        assert self.weighting is not None
        turns = product(range(len(self.codes)), range(1, self.rounds + 1), self.instances)
        taken = (turn for turn in turns if self.pool.id(("asks", *turn)) in self._true)
        asked = ((x, _listed(self.contrasts[row][x])) for row, _, x in taken)
        return self.weighting.facts(asked, lambda fact: self._holds(self._literal(fact)))

    def forbid(self, facts: Iterable[Fact]) -> None:
        self._add([[-self._literal(fact) for fact in facts if fact[0] != TRIANGLE]])

    def _holds(self, literal: int) -> bool:
        """A variable that is in no clause is missing from the model."""
        return (abs(literal) in self._true) == (literal > 0)

    def _literal(self, fact: Fact) -> int:
        return self._before(*fact[1:]) if fact[0] == NEARER else self.pool.id(fact)

    def _add(self, clauses: list[list[int]]) -> None:
        self.solver.append_formula(clauses)
        self.limits.check()
        self._require_room(self.solver.nof_clauses())

    def _require_room(self, clauses: int) -> None:
        if clauses * BYTES_PER_CLAUSE + self.pool.top * BYTES_PER_VARIABLE > self.limits.memory:
            raise LimitReached("the formula outgrew the memory limit")

    def _comparison(self, x: int, y: int, z: int) -> int:
        """The literal for d(x, y) < d(x, z). Comparisons of the same weights share a variable."""
        one, other = [(x, y)], [(x, z)]
        if self.weighting is not None:
            near, far = self.weighting.unknowns(x, y), self.weighting.unknowns(x, z)
            one, other = sorted(near - far), sorted(far - near)
        literal: int = self.pool.id(("before", *map(tuple, sorted([one, other]))))
        return literal if one < other else -literal

    def _add_orders(self) -> None:
        before = self._before
        known: set[tuple[int, ...]] = set()
        for x in self.instances:
            triples = (triple for triple in permutations(set(self.instances) - {x}, 3) if triple[0] == min(triple))
            clauses = [sorted({before(x, u, v), before(x, v, w), before(x, w, u)}) for u, v, w in triples]
            if self.weighting is not None:
                clauses = list(map(list, sorted(set(map(tuple, clauses)) - known)))
                known.update(map(tuple, clauses))
            self._add(clauses)
        if self.metric:  # The shortest cycles. Longer ones are forbidden as they turn up.
            triangles = (triple for triple in permutations(self.instances, 3) if triple[0] == min(triple))
            self._add([[before(x, y, z), before(z, x, y), before(y, z, x)] for x, y, z in triangles])
        if self.weighting is not None:
            self._add_weighting(self.weighting)
        self._add([[self.pool.id(("together", pair, 0))] for pair in self.pairs])

    def _add_weighting(self, weighting: Weighting) -> None:
        """A part is shorter than the whole. All else that weights imply is forbidden as it turns up."""
        triples, unknowns = permutations(self.instances, 3), weighting.unknowns
        self._add([[self._before(x, y, z)] for x, y, z in triples if unknowns(x, y) < unknowns(x, z)])
        for choice in filter(None, starmap(weighting.choice, permutations(self.instances, 2))):
            self._add([list(map(self._literal, choice))])
            for fact in choice:
                _, x, y, z = fact
                self._add([[-self._literal(fact), part] for part in (self._before(x, y, z), self._before(z, y, x))])

    def _separates(self, x: int, differing: int, shared: int) -> int:
        """A literal that holds only if two concepts that agree at x name different contrasts for it.

        They do if they differ at an instance that comes before all the contrasts that they share.
        """
        if (key := ("separates", x, differing, shared)) not in self.pool.obj2id:
            leading = []
            for y in _listed(differing):
                is_new = (leads := ("leads", x, y, shared)) not in self.pool.obj2id
                leading.append(self.pool.id(leads))
                if is_new:
                    self.solver.append_formula([[-leading[-1], self._before(x, y, z)] for z in _listed(shared)])
            self.solver.add_clause([-self.pool.id(key), *leading])
        return self.pool.id(key)

    def _add_round(self) -> None:
        if not self.rounds:
            self._add_orders()
        now = self.rounds = self.rounds + 1
        asks = [[self.pool.id(("asks", row, now, x)) for x in self.instances] for row in range(len(self.codes))]
        self._add(asks + [[-a, -b] for options in asks for a, b in combinations(options, 2)])
        for c, d in self.pairs:
            were, are = (self.pool.id(("together", (c, d), when)) for when in (now - 1, now))
            clauses = [[-were, -asks[c][x], asks[d][x]] for x in self.instances]
            differing = to_int(pack(self.codes[c] != self.codes[d]))
            for x in self.instances:
                if not differing >> x & 1 and (shared := self.contrasts[c][x] & ~differing):
                    clauses.append([-were, -asks[c][x], self._separates(x, differing, shared), are])
            self._add(clauses)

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
