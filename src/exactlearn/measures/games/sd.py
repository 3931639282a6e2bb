"""Self-directed complexity."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.games.mq import MembershipRules
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.game import Groups
from exactlearn_solvers.runtime.limits import Limits

MAX_CUBE_INSTANCES = 6  # A subset of the cube then fits one word.

if TYPE_CHECKING:
    from exactlearn_solvers.games.searching import Search
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class SelfDirected(QueryGame):
    name = "sd"
    latex = r"\mathrm{SD}"
    summary = "self-directed complexity: the learner picks each instance, and pays only for a wrong prediction"
    typed_as = "an instance and your prediction"
    counts_mistakes = has_certificate = is_stored = is_monotone = has_clauses = ends_by_instances = True
    query_parts = ("instance", "prediction")
    respects = "flips"
    reply_form = "label"

    def rules_on(self, subject: Subject) -> Rules:
        return PredictionRules(subject)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import forces_mistakes

        return forces_mistakes(cls, 0, k)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        from exactlearn_solvers.mistakes.self_directed import mistake_bounds

        if batch.instances > MAX_CUBE_INSTANCES:
            everyone = np.array([2**batch.concepts - 1], np.uint64)
            return np.concatenate([mistake_bounds(table, everyone, batch.limits) for table in batch.tables])
        # Every class is a subset of the cube, so that all share one table of bounds.
        cube = np.arange(2**batch.instances)[:, None] >> np.arange(batch.instances) & 1
        subsets = np.bitwise_or.reduce(np.uint64(1) << batch.rows[:, :, 0, 0], axis=1)
        return mistake_bounds(cube, subsets, batch.limits)


class PredictionRules(MembershipRules):
    """Query `x * len(labels) + code` predicts label number `code` at instance x. The replies are those of `mq`."""

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(instance, prediction=label) for instance in self.cls.instances for label in self.labels]

    def number(self, query: Query) -> int:
        if query.prediction not in self.labels:
            raise InputError(f"the prediction {query.prediction!r} is not a label of {self.cls.name}")
        return super().number(query) * len(self.labels) + self.labels.index(query.prediction)

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        return super().split(remaining, query // len(self.labels))

    def cost(self, query: int, reply: Reply) -> int:
        return int(reply.label != self.labels[query % len(self.labels)])

    def search(self, limits: Limits, groups: Groups) -> "Search":
        from exactlearn_solvers.mistakes.self_directed import MistakeSearch

        self.checked_cells(limits)
        return MistakeSearch(self.cls.codes, len(self.labels), limits, self.symmetries)
