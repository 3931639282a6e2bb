"""Membership queries, and the self-directed learner's predictions."""

from functools import cached_property

from exactlearn.core.moves import Query, Reply
from exactlearn.measures.rules import MatrixRules
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits


class Membership(MatrixRules):
    """`mq`: the reply to x is c(x). Query x is instance x."""

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(instance) for instance in self.cls.instances]

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        return {Reply(label): members for label, members in self.label_sets(remaining, query).items()}

    def game(self, limits: Limits) -> Game:
        cells, starts, _ = self.checked_cells(limits)
        return Game(len(self.cls), cells, starts, symmetries=self.symmetries)


class SelfDirected(Membership):
    """`sd`: a membership query with a prediction, which costs only if wrong.

    Query `x * len(labels) + code` predicts label number `code` at instance x. The game is that of `mq`.
    """

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(instance, prediction=label) for instance in self.cls.instances for label in self.labels]

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        return super().split(remaining, query // len(self.labels))

    def cost(self, query: int, reply: Reply) -> int:
        return int(reply.label != self.labels[query % len(self.labels)])
