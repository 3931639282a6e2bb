"""Equivalence queries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exactlearn.core.moves import Query, Reply
from exactlearn.matrices.distances import Distance
from exactlearn.matrices.labels import Codes
from exactlearn.measures.batch import Batch
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import MatrixRules, Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, pack, to_int
from exactlearn_solvers.games.game import Game, Permutations
from exactlearn_solvers.runtime.limits import Limits

HYPOTHESES_PER_BATCH = 64


@register
@dataclass(frozen=True)
class Equivalence(QueryGame):
    name = "eq"
    latex = r"\mathcal{S}[\mathrm{EQ}]"
    summary = "equivalence queries: propose a concept, and hear any instance where it errs; the last is not counted"
    typed_as = "a concept"
    has_certificate = is_stored = ends_by_instances = True
    query_parts = ("hypothesis",)
    respects = "flips"

    def rules_on(self, subject: Subject) -> Rules:
        return EquivalenceRules(subject)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        classes = np.arange(batch.count)[:, None, None]
        wrong = batch.cells[classes, contradicting(batch.tables, batch.starts, batch.symbols), 0]
        accepted = np.resize(pack(np.eye(batch.concepts, dtype=bool)), (batch.count, batch.concepts, 1))
        return batch.depths(np.concatenate([wrong, accepted], axis=2))


def contradicting(hypotheses: Codes, starts: Ints, symbols: Ints) -> Ints:
    """The counter-examples to each hypothesis: the cells whose label is not the one that it gives there."""
    wrong = symbols != np.repeat(hypotheses, np.diff(starts), axis=-1)
    return (np.flatnonzero(wrong) % len(symbols)).reshape(*hypotheses.shape[:-1], -1)


class EquivalenceRules(MatrixRules):
    """Query h proposes row h."""

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(hypothesis=concept) for concept in self.cls.concepts]

    def number(self, query: Query) -> int:
        return self.cls.row_of(query.hypothesis)

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        cells, starts, symbols = self.cells
        wrong = contradicting(self.cls.codes[query], starts, symbols)
        replies = {Reply(): remaining & 1 << query}
        for cell, x in zip(wrong, np.searchsorted(starts, wrong, "right") - 1):
            replies[Reply(None, self.cls.instances[x], self.labels[symbols[cell]])] = remaining & to_int(cells[cell])
        return {reply: members for reply, members in replies.items() if members}

    def cost(self, query: int, reply: Reply) -> int:
        return int(reply.point is not None)

    def game(self, limits: Limits) -> Game:
        # The game charges for an accepted query too, which changes no value: another reply always costs as much.
        cells, starts, symbols = self.checked_cells(limits)
        count, each = len(self.cls), len(cells) - self.cls.shape[1] + 1
        self.check_room(count * each, limits)
        replies, rows = np.zeros((count, each, self.words), np.uint64), np.arange(count)
        replies[rows, 0, rows // 64] = np.uint64(1) << (rows % 64).astype(np.uint64)
        for first in range(0, count, HYPOTHESES_PER_BATCH):
            limits.check("building the game")
            batch = slice(first, first + HYPOTHESES_PER_BATCH)
            replies[batch, 1:] = cells[contradicting(self.cls.codes[batch], starts, symbols)]
        return Game(count, replies.reshape(-1, self.words), np.arange(count + 1) * each, symmetries=self.symmetries)

    def move_queries(self, concepts: Permutations, instances: Permutations) -> Permutations:
        return concepts
