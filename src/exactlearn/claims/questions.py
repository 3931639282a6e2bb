"""A claim with the classes and distances that it ranges over, and how it is decided on a batch of them."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.claims import orderings
from exactlearn.claims.conditions import condition_of
from exactlearn.claims.language import Formula, is_free, parse
from exactlearn.claims.quantities import Quantity, column, is_slow, named_quantities, quantity_of, symmetry_of
from exactlearn.claims.universe import SYMMETRIES, Tables, class_of, distance_on
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError
from exactlearn.core.verdict import Verdict
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.measure import Measure
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import Limits

DISTANCES_PER_STEP = 256

Counterexample = tuple[Tables, Any]  # One table, and a distance matrix or None.


class ReadsDistance(Exception):
    """A claim that is a function of the class turned out to look at its distance."""


@dataclass(frozen=True)
class Function:
    """A claim in Python. It takes the `quantities` by name, or without any it takes the class."""

    text: str
    function: Callable[..., Any]
    quantities: dict[str, Quantity]

    def holds(self, values: Mapping[str, Any]) -> bool:
        return _truth(self.function(**values))

    def margin(self, values: Mapping[str, Any]) -> float:
        return 0.0


def _truth(answer: Any) -> bool:
    if not isinstance(answer, bool | np.bool_ | Verdict) or getattr(answer, "status", None) == "unknown":
        raise InputError(f"a claim or a test must return True or False, not {answer!r}")
    return bool(answer)


def known_quantities(measures: Any) -> dict[str, Quantity]:
    """The quantities by name, with the user's `measures` among them. Letter case plays no part."""
    if not isinstance(measures, Mapping | None):
        raise InputError("measures must be a dict from names to models or expressions, such as {'noisy': model}")
    known = named_quantities()
    for given, measure in (measures or {}).items():
        name = str(given).lower()
        if name in known or not is_free(name):
            raise InputError(f"{given!r} cannot name a measure in a claim: choose one word that has no meaning yet")
        known[name] = quantity_of(measure)
    return known


def claim_of(claim: Any, premise: Any = None, measures: Any = None) -> Formula | Function:
    if isinstance(claim, Formula):
        return claim
    if premise is not None and not (isinstance(claim, str) and isinstance(premise, str)):
        raise InputError("a premise and its claim must both be text; for a test in Python, use `where`")
    known = known_quantities(measures)
    if isinstance(claim, str):
        formula = parse(claim, known)
        return formula if premise is None else formula.assuming(parse(premise, known))
    if not callable(claim):
        raise InputError(f"a claim is text, such as 'sd <= mq', or a function, not {claim!r}")
    names = tuple(name for name, p in inspect.signature(claim).parameters.items() if p.default is p.empty)
    known |= {name: known[name.lower()] for name in measures or {}}
    if len(names) == 1 and names[0] not in known:
        names = ()
    elif not names or not set(names) <= set(known):
        raise InputError(f"a claim takes one class, or quantities by name such as (sd, mq), not ({', '.join(names)})")
    return Function(getattr(claim, "__name__", "the function"), claim, {name: known[name] for name in names})


class _WithoutDistance(ConceptClass):
    """A class that has no distance yet, and notes whether one was wanted."""

    def __init__(self, cls: ConceptClass) -> None:
        vars(self).update(vars(cls))
        self.wanted: list[bool] = []  # A list, which a copy of the class shares.

    @property
    def distance(self) -> Any:
        self.wanted.append(True)
        return "discrete"


@dataclass(frozen=True)
class Question:
    """`contrastive` says that the claim depends on a distance: the given one, or else every one.

    `metric` narrows that to every metric or, if it is "graph", to the shortest paths of every connected graph.
    """

    claim: Formula | Function
    where: tuple[Any, ...]
    distance: Any
    metric: bool | str
    contrastive: bool
    gaps: tuple[int, ...]  # The values that a distance may take, where its order is not all that counts.

    @property
    def on_distance(self) -> dict[str, Measure]:
        """The measures in the claim that need a distance."""
        return {name: q for name, q in self.claim.quantities.items() if isinstance(q, Measure) and q.needs_distance}

    @property
    def on_graphs(self) -> bool:
        return self.every_distance and self.metric == "graph"

    @property
    def reads_gaps(self) -> bool:
        """Whether no distance is given and the orderings may not stand for all, as for any function of the class."""
        by_order = not self.opaque and all(measure.reads_only_order for measure in self.on_distance.values())
        return self.every_distance and not by_order and not self.on_graphs

    @property
    def visits_each_distance(self) -> bool:
        """Whether the distance varies, and none can be passed over."""
        can_prune = orderings.can_prune(list(self.on_distance.values()))
        return self.reads_gaps or self.on_graphs or (self.every_distance and not can_prune)

    def visits(self, instances: int) -> int:
        """At most how many distances are visited for each class."""
        if not self.visits_each_distance:
            return 1
        if self.on_graphs:
            return 1 << math.comb(instances, 2)
        symmetric: int = len(self.gaps) ** math.comb(instances, 2) if self.reads_gaps else 0
        return int(orderings.orderings(instances).shape[1] ** instances) + symmetric

    @property
    def opaque(self) -> bool:
        return isinstance(self.claim, Function) and not self.claim.quantities

    @property
    def every_distance(self) -> bool:
        return self.contrastive and self.distance is None

    @property
    def slow(self) -> bool:
        """Whether each class costs a call in Python."""
        return self.opaque or any(map(callable, self.where)) or any(map(is_slow, self.claim.quantities.values()))

    @property
    def symmetry(self) -> str:
        if self.opaque or any(map(callable, self.where)):
            return "none"
        respected = [symmetry_of(self.claim.quantities.values()), *(condition_of(name).respects for name in self.where)]
        return min(respected, key=SYMMETRIES.index)

    def fixed_distance(self, instances: int) -> Distance | None:
        return distance_on(self.distance, instances) if self.contrastive and self.distance is not None else None

    def admits(self, tables: Tables, limits: Limits) -> NDArray[np.bool_]:
        """Which classes have the properties."""
        admitted = np.ones(len(tables), bool)
        for test in self.where:
            if callable(test):
                admitted[admitted] = [_truth(test(class_of(table))) for table in tables[admitted]]
            elif admitted.any():
                admitted[admitted] = condition_of(test).test(tables[admitted], limits)
        return admitted

    def margins(self, batch: Batch, distances: Ints | None) -> NDArray[np.float64]:
        """How far each class is from breaking the claim under its distance, and minus infinity if it does."""
        if self.opaque:
            pairs = zip(batch.tables, [None] * batch.count if distances is None else distances)
            return np.array([0 if self.passes(*pair, batch.limits) else -math.inf for pair in pairs], float)
        stacked = None if distances is None else Distance("matrix", distances.reshape(-1, batch.instances))

        @cache
        def margin(*values: Any) -> float:
            named = dict(zip(self.claim.quantities, values))
            return -math.inf if self.fails(named) else self.claim.margin(named)

        columns = [column(quantity, batch, stacked).tolist() for quantity in self.claim.quantities.values()]
        return np.array(list(map(margin, *columns)) if columns else [margin()] * batch.count, float)

    def passes(self, table: Tables, distance: Any, limits: Limits) -> bool:
        """Call a claim that is a function of the class."""
        assert isinstance(self.claim, Function)
        limits.check()
        cls = class_of(table, distance)
        if not self.contrastive:
            cls = _WithoutDistance(cls)
        answer = _truth(self.claim.function(cls))
        if getattr(cls, "wanted", False):
            raise ReadsDistance
        return answer

    def first_failure(self, batch: Batch) -> Counterexample | None:
        """Return the first class of the batch that breaks the claim, under any distance in range."""
        if self.visits_each_distance:
            return self._first_by_visits(batch)
        if self.every_distance:
            return self._first_by_pruning(batch)
        fixed = self.fixed_distance(batch.instances)
        matrix = None if fixed is None else fixed.values
        distances = None if matrix is None else np.broadcast_to(matrix, (batch.count, *matrix.shape))
        failing = batch.tables[np.isinf(self.margins(batch, distances))]
        return (failing[0], matrix) if len(failing) else None

    def _distances(self, instances: int) -> Iterator[Ints]:
        if self.on_graphs:
            return iter(orderings.graph_metrics(instances))
        metric = bool(self.metric)
        symmetric = orderings.symmetric_distances(instances, self.gaps, metric) if self.reads_gaps else ()
        return chain(orderings.every_distance(instances, metric), symmetric)

    def _first_by_visits(self, batch: Batch) -> Counterexample | None:
        for table in batch.tables:
            every = self._distances(batch.instances)
            while distances := list(islice(every, DISTANCES_PER_STEP)):
                copies = Batch(np.array([table] * len(distances)), batch.limits)
                failing = np.flatnonzero(np.isinf(self.margins(copies, np.array(distances))))
                if len(failing):
                    return table, distances[failing[0]]
        return None

    def _first_by_pruning(self, batch: Batch) -> Counterexample | None:
        games = self.on_distance
        others = {name: quantity for name, quantity in self.claim.quantities.items() if name not in games}
        columns = [column(quantity, batch).tolist() for quantity in others.values()]
        profiles = list(zip(*columns)) or [()] * batch.count
        shape = [batch.instances + 1] * len(games)

        @cache
        def grid(profile: tuple[Any, ...]) -> list[bool]:
            points = product(*map(range, shape))
            return [self.fails(dict(zip([*others, *games], profile + point))) for point in points]

        breaks = np.array(list(map(grid, profiles))).reshape(-1, *shape)
        found = orderings.first_failure(batch, list(games.values()), breaks, bool(self.metric))
        return found and (batch.tables[found[0]], found[1])

    def fails(self, values: Mapping[str, Any]) -> bool:
        try:
            return not self.claim.holds(values)
        except (ArithmeticError, ValueError):  # Values that no class has do no harm. For the others, `refute` says so.
            return True
