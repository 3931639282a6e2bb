"""Contrastive examples within a radius."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.contrasts import ContrastRules
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.game import Game, Permutations, Radii, Table
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.runtime.limits import Limits

MAX_SWEEP = 2**32  # Word operations to rank an unlisted game's queries, between two looks at the clock.
LEAST_PRUNED, MOST_PRUNED = 2**22, 2**27  # Word operations, between which pruning all replies may repay its time.
SORTING_COST = 16  # Word operations per reply.
SAMPLE, LEAST_GAIN = 16, 4  # So many queries must show that pruning shrinks the game by this factor.
LEVELS = 16  # Lists of one query's replies that the search holds at a time, roughly.

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class Proximity(QueryGame):
    name = "cs_prox"
    latex = r"\mathcal{S}_{\mathrm{CS}_{\mathrm{prox}}^d}"
    summary = "contrastive queries: c(x), and any instance with another label within a radius that the learner chose"
    typed_as = "an instance and a radius"
    needs_distance = takes_eps = has_certificate = is_stored = is_monotone = has_clauses = ends_by_instances = True
    query_parts = ("instance", "radius")
    respects = "permutations"
    reply_form = "within"

    def rules_on(self, subject: Subject) -> Rules:
        return ProximityRules(subject)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import forces_contrasts

        return forces_contrasts(cls, 0, k, True)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        return batch.under(distance, by_radius=True)


class ProximityRules(ContrastRules):
    """A query per instance and distinct distance from it, in that order."""

    distance: Distance

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._counts = self.ranks.max(axis=1) + 1
        self._first = np.cumsum(self._counts) - self._counts
        self.query_count = int(self._counts.sum())

    def asked(self, queries: Ints) -> tuple[Ints, Ints]:
        columns = self._first.searchsorted(queries, "right") - 1
        return columns, queries - self._first[columns]

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(name, radius) for x, name in enumerate(self.cls.instances) for radius in self.distance.radii(x)]

    def number(self, query: Query) -> int:
        """A radius reaches as far as the largest distance within it."""
        x = super().number(query)
        first, last = self._first.item(x), self._first.item(x) + self._counts.item(x)
        return bisect_right(self.queries, _radius(query), first, last, key=_radius) - 1

    def written(self, query: int) -> dict[str, int]:
        x = bisect_right(self._first, query) - 1
        return {"query": x, "radius": query - self._first.item(x)}

    @property
    def _reply_count(self) -> int:
        """An estimate. A query of middling radius has a reply for half of the instances, and each pair of labels."""
        return self.query_count * self.cls.shape[1] * len(self.labels) * (len(self.labels) - 1) // 2

    def pruned_game(self, limits: Limits) -> Game | None:
        """In a monotone class, say, most contrasts tell less than some other within the radius."""
        if not LEAST_PRUNED <= self._reply_count * (self.words + SORTING_COST) <= MOST_PRUNED:
            return None
        from exactlearn_solvers.search.sets import maximal

        cells = self.checked_cells(limits)[0]
        room = np.empty((len(self.labels) * (len(cells) + 1), self.words), np.uint64)

        def pruned(query: int) -> Words:
            limits.check("building the game")
            return maximal(room[: self._list(cells, self.asked(np.array([query])), room.ravel())[0]])

        sample = np.random.default_rng(0).integers(self.query_count, size=SAMPLE)
        expected = sum(len(pruned(query)) for query in sample) * self.query_count // SAMPLE
        if LEAST_GAIN * expected > self._reply_count or self.are_many(expected, limits):
            return None
        kept, starts = [], [0]
        for query in range(self.query_count):
            kept.append(pruned(query))
            starts.append(starts[-1] + len(kept[-1]))
            if not self.has_room(starts[-1], limits):
                return None
        return Game(len(self.cls), np.vstack(kept), np.array(starts), symmetries=self.symmetries)

    def unlisted_game(self, limits: Limits) -> Game | None:
        count, instances = self.cls.shape
        if not self.are_many(self._reply_count, limits):
            return None
        cells, starts, symbols = self.checked_cells(limits)
        if len(cells) * cells.size > MAX_SWEEP:
            return None
        slots = LEVELS * len(self.labels) * cells.nbytes
        self.check_table_room(self.query_count, self.cls.codes.nbytes + 2 * self.ranks.nbytes + slots, limits)
        for x in range(instances):
            limits.check("building the game")
            self.order_up_to(x)
        radii = Radii(np.append(self._first, self.query_count), self.orders, self.ranks)
        table = Table(ReplyMatrix(self.cls.codes).padded(), instances, radii)
        return Game(count, cells, starts, symbols=symbols, symmetries=self.symmetries, table=table)

    def move_queries(self, concepts: Permutations, instances: Permutations) -> Permutations:
        columns, radii = self.asked(np.arange(self.query_count))
        return (self._first[instances[:, columns]] + radii).astype(np.int32)


def _radius(query: Query) -> Any:
    radius = query.radius if query.radius == math.inf else fraction("a radius", query.radius)
    if radius < 0:
        raise InputError(f"a radius must be zero or more, not {query.radius}")
    return radius
