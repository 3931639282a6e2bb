"""Membership queries."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.core.moves import Reply
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import FEW_LABELS, MatrixRules, Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words, unpack
from exactlearn_solvers.games.game import Game, Permutations, Table
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.runtime.limits import Limits

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class Membership(QueryGame):
    name = "mq"
    latex = r"\mathcal{S}[\mathrm{MQ}]"
    summary = "membership queries: the reply to x is c(x)"
    takes_eps = has_certificate = is_stored = is_monotone = has_clauses = ends_by_instances = has_one_reply = True
    query_parts = ("instance",)
    respects = "flips"
    reply_form = "label"

    def rules_on(self, subject: Subject) -> Rules:
        return MembershipRules(subject)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import forces_queries

        return forces_queries(cls, 0, k)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        return batch.depths(batch.cells.reshape(batch.count, batch.instances, 2))


class MembershipRules(MatrixRules):
    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        return {Reply(label): members for label, members in self.label_sets(remaining, query).items()}

    def reply_matrix(self, limits: Limits) -> ReplyMatrix:
        return ReplyMatrix(self.cls.codes).narrowed(limits)

    def game(self, limits: Limits) -> Game:
        cells, starts, _ = self.checked_cells(limits)
        return Game(len(self.cls), cells, starts, symmetries=self.symmetries)

    def unlisted_game(self, limits: Limits) -> Game | None:
        count, instances = self.cls.shape
        if len(self.labels) <= FEW_LABELS or not self.are_many(instances * len(self.labels), limits):
            return None
        self.check_table_room(instances, self.cls.codes.nbytes, limits)
        matrix = self.reply_matrix(limits)

        def symmetries(members: Words, limits: Limits) -> Permutations:
            from exactlearn_solvers.mean.symmetry import symmetries

            return self.with_queries(symmetries(matrix, unpack(members, count).astype(np.int64), limits))

        replies, starts = np.empty((0, self.words), np.uint64), np.zeros(instances + 1, np.int64)
        return Game(count, replies, starts, symmetries=symmetries, table=Table(matrix.padded(), instances))
