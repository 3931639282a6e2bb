"""Equivalence queries."""

from functools import cached_property

import numpy as np

from exactlearn.core.moves import Query, Reply
from exactlearn.measures.rules import MatrixRules
from exactlearn_solvers.bits.sets import Ints, to_int
from exactlearn_solvers.games.game import Game, Permutations
from exactlearn_solvers.runtime.limits import Limits


class Equivalence(MatrixRules):
    """`eq`: propose any concept h of the class, and hear c(x) for any x with c(x) ≠ h(x). Query h is row h."""

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(hypothesis=concept) for concept in self.cls.concepts]

    @cached_property
    def _instance_of_cell(self) -> Ints:
        return np.repeat(np.arange(self.cls.shape[1]), np.diff(self.cells[1]))

    def _contradicting(self, hypothesis: int) -> Ints:
        return (self.cells[2] != self.cls.codes[hypothesis][self._instance_of_cell]).nonzero()[0]

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        cells, _, symbols = self.cells
        replies = {Reply(): remaining & 1 << query}
        for cell in self._contradicting(query):
            reply = Reply(None, self.cls.instances[self._instance_of_cell[cell]], self.labels[symbols[cell]])
            replies[reply] = remaining & to_int(cells[cell])
        return {reply: members for reply, members in replies.items() if members}

    def cost(self, query: int, reply: Reply) -> int:
        return int(reply.point is not None)

    def game(self, limits: Limits) -> Game:
        # The game charges for an accepted query too, which changes no value: another reply always costs as much.
        cells, count = self.checked_cells(limits)[0], len(self.cls)
        each = len(cells) - self.cls.shape[1] + 1
        self.check_room(count * each, limits)
        replies = np.zeros((count, each, self.words), np.uint64)
        for hypothesis in range(count):
            limits.check("building the game")
            replies[hypothesis, 1:] = cells[self._contradicting(hypothesis)]
            replies[hypothesis, 0, hypothesis // 64] = 1 << hypothesis % 64
        return Game(count, replies.reshape(-1, self.words), np.arange(count + 1) * each, symmetries=self.symmetries)

    def move_queries(self, concepts: Permutations, instances: Permutations) -> Permutations:
        return concepts
