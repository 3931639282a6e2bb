"""A claim with the classes and distances that it ranges over, and how it is decided on a batch of them."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.claims import orderings
from exactlearn.claims.language import Formula, parse
from exactlearn.claims.quantities import COSTS, QUANTITIES, needs_distance, quantity, symmetry_of
from exactlearn.claims.universe import SYMMETRIES, Tables, class_of, distance_on
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.verdict import Verdict
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import Limits

PROPERTIES = {"intersection_closed": "permutations", "maximum": "flips"}  # With the symmetry that each respects.

Counterexample = tuple[Tables, Any]  # One table, and a distance matrix or None.


class ReadsDistance(Exception):
    """A claim that is a function of the class turned out to look at its distance."""


@dataclass(frozen=True)
class Function:
    """A claim in Python. It takes the quantities `names`, or without any it takes the class."""

    text: str
    function: Callable[..., Any]
    names: tuple[str, ...]

    def holds(self, values: Mapping[str, Any]) -> bool:
        return _truth(self.function(**values))

    def margin(self, values: Mapping[str, Any]) -> float:
        return 0.0


def _truth(answer: Any) -> bool:
    if not isinstance(answer, bool | np.bool_ | Verdict) or getattr(answer, "status", None) == "unknown":
        raise InputError(f"a claim or a test must return True or False, not {answer!r}")
    return bool(answer)


def claim_of(claim: Any, premise: Any = None) -> Formula | Function:
    if premise is not None and not (isinstance(claim, str) and isinstance(premise, str)):
        raise InputError("a premise and its claim must both be text; for a test in Python, use `where`")
    if isinstance(claim, str):
        formula = parse(claim, QUANTITIES)
        return formula if premise is None else formula.assuming(parse(premise, QUANTITIES))
    if not callable(claim):
        raise InputError(f"a claim is text, such as 'sd <= mq', or a function, not {claim!r}")
    names = tuple(name for name, p in inspect.signature(claim).parameters.items() if p.default is p.empty)
    if len(names) == 1 and names[0] not in QUANTITIES:
        names = ()
    elif not names or not set(names) <= set(QUANTITIES):
        raise InputError(f"a claim takes one class, or quantities by name such as (sd, mq), not ({', '.join(names)})")
    return Function(getattr(claim, "__name__", "the function"), claim, names)


def properties_of(where: Any) -> tuple[Any, ...]:
    listed = () if where is None else where if isinstance(where, list | tuple) else (where,)
    return tuple(
        test if callable(test) else one_of("property", "_".join(str(test).split()), PROPERTIES) for test in listed
    )


class _Watched(ConceptClass):
    """A class that has no distance yet, and notes whether one was wanted."""

    wanted = False

    @property
    def distance(self) -> Any:
        self.wanted = True
        return "discrete"


@dataclass(frozen=True)
class Question:
    """`contrastive` says that the claim depends on a distance: the given one, or else every one."""

    claim: Formula | Function
    where: tuple[Any, ...]
    distance: Any
    metric: bool
    contrastive: bool

    @property
    def opaque(self) -> bool:
        return isinstance(self.claim, Function) and not self.claim.names

    @property
    def every_distance(self) -> bool:
        return self.contrastive and self.distance is None

    @property
    def slow(self) -> bool:
        """Whether each class costs a call in Python."""
        return self.opaque or any(map(callable, self.where)) or any(name in COSTS for name in self.claim.names)

    @property
    def symmetry(self) -> str:
        respected = [PROPERTIES.get(test, "none") if isinstance(test, str) else "none" for test in self.where]
        return min("none" if self.opaque else symmetry_of(self.claim.names), *respected, "flips", key=SYMMETRIES.index)

    def fixed_distance(self, instances: int) -> Distance | None:
        return distance_on(self.distance, instances) if self.contrastive and self.distance is not None else None

    def admits(self, tables: Tables, limits: Limits) -> NDArray[np.bool_]:
        """Which classes have the properties."""
        admitted = np.ones(len(tables), bool)
        for test in self.where:
            if admitted.any():
                admitted[admitted] = _has(test, Batch(tables[admitted], limits))
        return admitted

    def margins(self, batch: Batch, distances: Ints | None) -> NDArray[np.float64]:
        """How far each class is from breaking the claim under its distance, and minus infinity if it does."""
        if self.opaque:
            pairs = zip(batch.tables, [None] * batch.count if distances is None else distances)
            return np.array([0 if self.passes(*pair, batch.limits) else -math.inf for pair in pairs], float)
        stacked = None if distances is None else Distance("matrix", distances.reshape(-1, batch.instances))

        @cache
        def margin(*values: Any) -> float:
            named = dict(zip(self.claim.names, values))
            return -math.inf if self._fails(named) else self.claim.margin(named)

        columns = [quantity(name, batch, stacked).tolist() for name in self.claim.names]
        return np.array(list(map(margin, *columns)) if columns else [margin()] * batch.count, float)

    def passes(self, table: Tables, distance: Any, limits: Limits) -> bool:
        """Call a claim that is a function of the class."""
        assert isinstance(self.claim, Function)
        limits.check()
        cls = class_of(table, distance)
        if not self.contrastive:
            cls.__class__ = _Watched
        answer = _truth(self.claim.function(cls))
        if getattr(cls, "wanted", False):
            raise ReadsDistance
        return answer

    def first_failure(self, batch: Batch) -> Counterexample | None:
        """Return the first class of the batch that breaks the claim, under any distance in range."""
        if not self.every_distance:
            fixed = self.fixed_distance(batch.instances)
            matrix = None if fixed is None else fixed.values
            distances = None if matrix is None else np.broadcast_to(matrix, (batch.count, *matrix.shape))
            return next(((table, matrix) for table in batch.tables[np.isinf(self.margins(batch, distances))]), None)
        if self.opaque:
            pairs = product(batch.tables, orderings.every_distance(batch.instances, self.metric))
            return next((pair for pair in pairs if not self.passes(*pair, batch.limits)), None)
        measures = [name for name in self.claim.names if needs_distance(name)]
        others = [name for name in self.claim.names if not needs_distance(name)]
        profiles = list(zip(*(quantity(name, batch).tolist() for name in others))) or [()] * batch.count
        points = list(product(range(batch.instances + 1), repeat=len(measures)))
        grids = {own: [self._fails(dict(zip(others + measures, own + p))) for p in points] for own in set(profiles)}
        breaks = np.array([grids[own] for own in profiles]).reshape(-1, *[batch.instances + 1] * len(measures))
        found = orderings.first_failure(batch, measures, breaks, self.metric)
        return found and (batch.tables[found[0]], found[1])

    def _fails(self, values: Mapping[str, Any]) -> bool:
        try:
            return not self.claim.holds(values)
        except (ArithmeticError, ValueError):  # Values that no class has do no harm. For the others, `refute` says so.
            return True


def _has(test: Any, batch: Batch) -> Any:
    if callable(test):
        return [_truth(test(class_of(table))) for table in batch.tables]
    if test == "maximum":
        sauer = np.cumsum([math.comb(batch.instances, size) for size in range(batch.instances + 1)])
        return sauer[quantity("vc", batch)] == batch.concepts
    # Number the concepts of all classes apart, so that one look-up serves them all.
    concepts = batch.rows[:, :, 0, 0].astype(np.int64) + (np.arange(batch.count)[:, None] << batch.instances)
    return np.isin(concepts[:, :, None] & concepts[:, None], concepts).all(axis=(1, 2))
