"""The lower bound of `rtd` as steps for Teaching.lean: no k instances tell a row from all of its rivals.

The certificate's cases count concepts, which those steps cannot, so the search is done again, with the class's group.
"""

from collections import defaultdict
from functools import cached_property

import numpy as np

from exactlearn.certificates import checker
from exactlearn.certificates.checker import rows_of, set_of, size
from exactlearn.certificates.lean.replies import Step, Steps
from exactlearn.certificates.lean.syntax import digits
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.measures.dimension import class_group
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.limits import Limits

TRIAL, SPLIT, IMAGE = ((rule, 3) for rule in range(3))
PATIENCE = 4  # A case is split if trying its samples would cost more than this many passes over the matrix.


class Rivals:
    """A step's `spare` is its row. Groups act on the rows, and then on the columns."""

    def __init__(self, game: checker.GameDefinition, hard: int) -> None:
        self.game, self.hard = game, hard
        self.steps = Steps(game.meter)
        self.moves: dict[Step, int] = {}
        self.places: dict[tuple[int, int, int], int] = {}  # Of the step for a set of rivals, a bound and a row.

    @cached_property
    def group(self) -> Permutations:
        game = self.game
        limits = Limits(on_check=lambda _: game.meter.check())
        group = class_group(ConceptClass(game.matrix), limits)
        is_hard = np.isin(np.arange(game.n), rows_of(self.hard))
        return group[(is_hard[group[:, : game.n]] == is_hard).all(axis=1)]

    def root(self, row: int, most: int) -> int:
        """The place of the step for a row among the hard ones."""
        case = self.hard & ~(1 << row), most, row
        if case not in self.places and not self.try_samples(*case, is_hasty=True):
            self.prove(*case, self.group, row)
        return self.places[case]

    def prove(self, rivals: int, most: int, row: int, group: Permutations, point: int) -> None:
        """Add the step, and its images under the group. Those of its elements that fix the point keep the case."""
        from exactlearn_solvers.symmetry.groups import stabiliser

        own = stabiliser(group, group, point) if len(group) else group
        if not self.try_samples(rivals, most, row, is_hasty=len(own) > 0):
            cells = self.cells(row)
            rival = self.rings(row, rivals)[0].bit_length() - 1
            cases = {x: (rivals & cell, most - 1, row) for x, cell in enumerate(cells) if not cell >> rival & 1}
            for x, case in cases.items():
                if case not in self.places:
                    self.prove(*case, own, self.game.n + x)
            children = [(self.places[cases[x]] if x in cases else 0, len(self.steps)) for x in range(len(cells))]
            self.add(rivals, most, row, [SPLIT, (rival, self.game.n), *children], len(cells))
        self.spread((rivals, most, row), group)

    def spread(self, case: tuple[int, int, int], group: Permutations) -> None:
        """Lean checks each move against the whole matrix, so one is used only where the earlier ones fall short."""
        found, moves = [case], group.tolist()
        for count in range(1, len(moves) + 1):
            for source in found:  # It grows.
                self.game.meter.check()
                rivals, most, row = source
                for move in moves[:count]:
                    image = set_of([move[rival] for rival in rows_of(rivals)]), most, move[row]
                    if image not in self.places:
                        used = self.moves.setdefault(self.written(move), len(self.moves))
                        self.add(*image, [IMAGE, (self.places[source], len(self.steps)), (used, used + 1)], self.game.n)
                        found.append(image)

    def written(self, move: list[int]) -> Step:
        """The image of each row, and the source of each column."""
        n, m = self.game.n, self.game.m
        sources = sorted(range(m), key=lambda x: move[n + x])
        return Step(digits([(row, 2**32) for row in move[:n]]), 0, 0, digits([(x, m) for x in sources]))

    def try_samples(self, rivals: int, most: int, row: int, is_hasty: bool) -> bool:
        """Follow `resists`, for the rings that it looks at and the checks that it makes. If hasty, this may give up."""
        game, cells, rings = self.game, self.cells(row), self.rings(row, rivals)
        used, checks, cases = 0, 1, [(rivals, most)]
        while cases:
            game.meter.check()
            left, budget = cases.pop()
            if budget and left:
                checks += len(cells)
                if is_hasty and checks > PATIENCE * game.n * game.m:
                    return False
                self.steps.require_room(checks)
                place, near = next((place, ring & left) for place, ring in enumerate(rings) if ring & left)
                used = max(used, place + 1)
                cases += [(left & cell, budget - 1) for cell in cells if not cell & near & -near] if budget > 1 else []
        self.add(rivals, most, row, [TRIAL, *((ring, 1 << game.n) for ring in rings[:used])], checks)
        return True

    def add(self, rivals: int, most: int, row: int, hints: list[tuple[int, int]], checks: int) -> None:
        self.places[rivals, most, row] = len(self.steps)
        self.steps.add(Step(rivals, most, row, digits(hints)), checks)

    def cells(self, row: int) -> list[int]:
        return [self.game.labels.at(x)[label] for x, label in enumerate(self.game.matrix[row])]

    def rings(self, row: int, rivals: int) -> list[int]:
        """The rivals by their distance from the row."""
        graphs, by_distance = self.game.labels.graphs, defaultdict[int, int](int)
        for rival in rows_of(rivals):
            by_distance[size(graphs[row] ^ graphs[rival])] |= 1 << rival
        return [by_distance[distance] for distance in sorted(by_distance)]
