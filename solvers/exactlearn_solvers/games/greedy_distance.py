"""A good distance for minimum-distance queries, built along with a strategy. It proves nothing until it is solved."""

import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import Ints, pack, to_int
from exactlearn_solvers.runtime.limits import Limits


class GreedyDistance:
    """Each set of concepts, the largest first, asks the instance that splits it most evenly.

    An instance's order of the others is fixed only as far as a set has needed it. It goes on with the contrast that
    takes the fewest concepts, so that many replies share the set.
    """

    def __init__(self, codes: NDArray[Any], limits: Limits) -> None:
        self.limits, self.count, self.instances = limits, len(codes), range(codes.shape[1])
        self.cells = [list(map(to_int, pack(column == np.arange(codes.max() + 1)[:, None]))) for column in codes.T]

    def ranks(self, seed: int) -> tuple[int, Ints]:
        """Return how many queries the strategy needs, and the distance."""
        chance = random.Random(seed)
        orders: list[list[int]] = [[] for _ in self.instances]
        level, rounds = [(1 << self.count) - 1], 0
        while level := sorted((members for members in level if members & members - 1), key=int.bit_count)[::-1]:
            level, rounds = [part for members in level for part in self._ask(members, orders, chance)], rounds + 1
        ranks = np.zeros((len(orders), len(orders)), np.int64)
        for x, order in enumerate(orders):
            ranks[x, order + [y for y in self.instances if y != x and y not in order]] = range(1, len(orders))
        return rounds, ranks

    def _ask(self, members: int, orders: list[list[int]], chance: random.Random) -> list[int]:
        options: list[tuple[int, int, int, list[int], list[int]]] = []
        for x in chance.sample(self.instances, len(self.instances)):
            self.limits.check()
            parts, order = self._split(members, x, orders[x], chance)
            options.append((sum(part.bit_count() ** 3 for part in parts), len(options), x, order, parts))
            if len(parts) == members.bit_count():
                break
        _, _, x, orders[x], parts = min(options)
        return parts

    def _split(self, members: int, x: int, begun: list[int], chance: random.Random) -> tuple[list[int], list[int]]:
        """The parts that a query leaves, and its order as far as they depend on it."""
        silent = {label: cell & members for label, cell in enumerate(self.cells[x]) if cell & members}
        parts: list[int] = []
        order: list[int] = []
        free = [y for y in chance.sample(self.instances, len(self.instances)) if y != x and y not in begun]

        def named(y: int) -> list[int]:
            cuts = (
                left & cell for own, left in silent.items() for label, cell in enumerate(self.cells[y]) if label != own
            )
            return list(filter(None, cuts))

        while any(left & left - 1 for left in silent.values()):
            if len(order) < len(begun):
                y = begun[len(order)]
            elif sizes := {y: max(map(int.bit_count, cuts)) for y in free if (cuts := named(y))}:
                y, free = min(sizes, key=sizes.__getitem__), list(sizes)
            else:
                break
            order.append(y)
            parts += (cuts := named(y))
            silent = {label: left & ~sum(cuts) for label, left in silent.items()}
        return parts + list(filter(None, silent.values())), max(order, begun, key=len)
