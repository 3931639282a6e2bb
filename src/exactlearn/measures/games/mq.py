"""Membership queries."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from exactlearn.core.moves import Reply
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import MatrixRules, Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.game import Game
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
