"""`best_distance`: the distance under which a class needs the fewest minimum-distance queries."""

from collections import defaultdict
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise, permutations
from typing import Any

import numpy as np
from pysat.formula import IDPool
from pysat.solvers import Cadical153

from exactlearn.claims.orderings import as_metric
from exactlearn.claims.quantities import solved
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core import arguments
from exactlearn.core.errors import TooLarge
from exactlearn.core.stopping import keeping
from exactlearn.matrices.distances import measured
from exactlearn.measures.problem import Problem
from exactlearn.results.result import Result
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.solving import satisfiable

MAX_INSTANCES = 32
MAX_CONCEPTS = 256
BYTES_PER_CLAUSE = 150


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BestDistance(Result):
    """Bounds on the least `cs_min`. Under the matrix `distance`, `strategy` achieves the upper one."""

    distance: Any = None
    metric: bool = False

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"distance": None if self.distance is None else self.distance.tolist()}

    def __str__(self) -> str:
        least = f"the least cs_min of {self.problem.cls.name} over all {'metrics' if self.metric else 'distances'}"
        return f"{least} is {self.lower}" if self.exact else f"{least} is in {self.bounds} (proved bounds)"


def best_distance(
    cls: Any,
    metric: bool = False,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> BestDistance:
    """Return the least `cs_min` of `cls` over all distances, or all metrics, with a distance that achieves it.

    Args:
        cls: A `ConceptClass` or a matrix, of up to 256 concepts and 32 instances.
        metric: Whether the distance must be a metric.
        time_limit: Seconds, after which the result has proved bounds and the best distance so far.
        memory_limit: Bytes for the formula and each search. By default 1.5 GB.
        progress: Whether to show the bounds on stderr, once two seconds have passed.

    >>> best = best_distance(["101", "001", "011", "010"])
    >>> best.value, best.distance.shape
    (2, (3, 3))
    """
    with arguments.limits(time_limit, memory_limit, progress) as limits:
        problem = Problem.of(cls, "cs_min", "discrete")
        cls = problem.cls
        best = BestDistance(problem=problem, engine="sat", metric=metric)

        def adopt(distance: Any) -> None:
            nonlocal best
            found = solved(cls, "cs_min", limits, distance=distance)
            if best.upper is None or found.value < best.upper:
                best = replace(
                    best, problem=found.problem, upper=found.value, strategy=found.strategy, distance=distance
                )

        def search() -> None:
            nonlocal best
            cls.tabulate(limits)
            if len(cls) > MAX_CONCEPTS or cls.shape[1] > MAX_INSTANCES:
                raise TooLarge(
                    f"{cls.name} has {len(cls):,} concepts and {cls.shape[1]:,} instances; the best distance is"
                    f" found for up to {MAX_CONCEPTS} and {MAX_INSTANCES}"
                )
            best = replace(best, lower=min(1, len(cls) - 1))
            if len(cls.labels) == 2:  # Theorem 1 of Mansouri et al. holds under every distance.
                best = replace(best, lower=(solved(cls, "sd", limits).value + 1) // 2)
            adopt(measured(cls, "discrete").values)
            if cls.distance is not None:
                own = measured(cls, limits=limits).ranks + 1 - np.eye(cls.shape[1], dtype=np.int64)
                start = as_metric(own) if metric else own
                if start is not None:
                    adopt(start)
            with Cadical153() as solver:
                formula = _Synthesis(cls, metric, solver, limits)
                while not best.exact:
                    limits.check(str(best))
                    if (distance := formula.distance(int(best.lower))) is None:
                        best = replace(best, lower=best.lower + 1)
                        continue
                    adopt(distance)
                    if not best.exact:
                        raise AssertionError(f"the synthesised distance does not achieve {best.lower}")

        with keeping(lambda: best):
            supervised(search, limits, uses_z3=False)
        return replace(best, seconds=limits.elapsed)


class _Synthesis:
    """A distance and a strategy in one formula, which grows by a round at a time.

    Breaking a tie never raises `cs_min`, so each instance orders the others strictly, and a concept has one reply to
    each query. Concepts with the same replies so far ask the same query, and in the end no two may remain together.
    """

    def __init__(self, cls: ConceptClass, metric: bool, solver: Any, limits: Limits) -> None:
        self.metric, self.solver, self.limits = metric, solver, limits
        self.rows = cls.codes.tolist()
        self.instances = range(cls.shape[1])
        self.pairs = list(combinations(range(len(cls)), 2))
        self.pool = IDPool()
        self.rounds = 0

    def distance(self, rounds: int) -> Ints | None:
        """Return a distance under which that many queries suffice, or None. `rounds` never falls between calls."""
        while self.rounds < rounds:
            self._add_round()
        apart = [-self.pool.id(("together", pair, rounds)) for pair in self.pairs]
        while satisfiable(self.solver, self.limits, apart):
            true = set(self.solver.get_model())
            others = [[y for y in self.instances if y != x] for x in self.instances]
            ranks = np.zeros((len(others), len(others)), np.int64)
            for x, ys in enumerate(others):
                ranks[x, ys] = [1 + sum(self._before(x, z, y) in true for z in ys if z != y) for y in ys]
            if not self.metric:
                return ranks
            if not self._forbid_cycle(ranks):
                return as_metric(ranks)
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
