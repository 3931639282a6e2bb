"""Lemmas for the games in which the learner may propose any labelling."""

from typing import TYPE_CHECKING, Any

import numpy as np

from exactlearn.certificates.checker import Equivalence, halvings, read_game, rows_of, set_of
from exactlearn.certificates.proving import Task
from exactlearn.certificates.questions import Fields, written_symmetry
from exactlearn.measures.dimension import class_group
from exactlearn_solvers.runtime.limits import LimitReached

if TYPE_CHECKING:
    from exactlearn_solvers.symmetry.chains import Chain

MAX_LEMMAS = 2**20
WITHOUT_SYMMETRY = 2000  # The sets that are decided before the group is sought.


class Proposals:
    """A search over sets that keeps its reason for each answer, so that the lemmas can be read off."""

    def __init__(self, task: Task) -> None:
        game = read_game(task.question, task.meter)
        assert isinstance(game, Equivalence)
        self.game, self.columns = game, list(map(game.labels.at, range(game.m)))
        self.known: dict[tuple[int, int], tuple[bool, Any, list[int]]] = {}  # The answer, the query and the parts.
        self.task = task
        self.chain: Chain | None = None
        self.images: dict[tuple[int, int], tuple[int, int]] = {}  # The path to the set that decides one, and that set.
        self.symmetries: dict[tuple[int, ...], int] = {}

    def suffices(self, members: int, budget: int) -> bool:
        if budget >= halvings(members.bit_count()):
            return True
        if budget < 1:
            return False
        if (members, budget) not in self.known:
            self.game.meter.check(keep=4 * self.game.labels.set_bytes)
            if len(self.known) > MAX_LEMMAS:
                raise LimitReached("the proof is too large for a certificate")
            path, image = self._image(members) if budget > 1 else (0, members)
            if (image, budget) not in self.known:
                self.known[image, budget] = self._decide(image, budget)
            if image != members:
                self.known[members, budget], self.images[members, budget] = self.known[image, budget], (path, image)
        return self.known[members, budget][0]

    def _image(self, members: int) -> tuple[int, int]:
        if self.chain is None and len(self.known) >= WITHOUT_SYMMETRY:
            from exactlearn_solvers.symmetry.chains import Chain

            self.chain = Chain(class_group(self.task.problem.cls, self.task.limits), self.game.n, self.task.limits)
        if self.chain is None or not self.chain.levels:
            return 0, members
        path, image = self.chain.image(np.array(rows_of(members)))
        return path, set_of(image.tolist())

    def _decide(self, members: int, budget: int) -> tuple[bool, Any, list[int]]:
        splits = [
            sorted(((part := cell & members).bit_count(), label, part) for label, cell in column.items())
            for column in self.columns
        ]
        labelling = [split[-1][1] for split in splits]
        dividing = [x for x, split in enumerate(splits) if split[-1][2] != members]
        dividing.sort(key=lambda x: -splits[x][-2][0])
        solved, fork = [], []
        for x in dividing:
            *smaller, (_, _, largest) = splits[x]
            hard = [(label, part) for _, label, part in smaller if not self.suffices(part, budget - 1)]
            if hard and not self.suffices(largest, budget - 1):
                hard.append((labelling[x], largest))
            if len(hard) > 1:
                fork = [part for _, part in hard[:2]]
                break
            labelling[x] = hard[0][0] if hard else labelling[x]
            solved += [part for _, label, part in splits[x] if label != labelling[x]]
        if not fork:
            return True, labelling, solved
        for x in dividing if self.game.first_proposal else []:
            parts = [part for _, _, part in reversed(splits[x])]
            if not (kept := next((part for part in parts if not self.suffices(part, budget - 1)), 0)):
                return True, x, parts
            fork.append(kept)
        return False, None, fork

    def lemmas(self, budget: int, is_enough: bool) -> list[Fields]:
        """Those that say that the budget is enough for the whole class, or that it is not."""
        if self.suffices(self.game.everyone, budget) != is_enough:
            raise AssertionError(f"the bound {budget} does not hold")
        written: list[Fields] = []
        places: dict[tuple[int, int], int] = {}

        def place(members: int, budget: int) -> int:
            if (members, budget) not in places:
                rule: Fields
                if self.chain and (members, budget) in self.images:
                    path, image = self.images[members, budget]
                    moves = [tuple(step.tolist()) for step in self.chain.steps(path, backwards=True)]
                    used = [self.symmetries.setdefault(move, len(self.symmetries)) for move in moves]
                    children, rule = [place(image, budget)], {"rule": "image", "symmetries": used}
                else:
                    _, query, parts = self.known[members, budget]
                    children = sorted({place(part, budget - 1) for part in parts if (part, budget - 1) in self.known})
                    rule = {"rule": "ask", "query": query} if is_enough else {"rule": "reply"}
                places[members, budget] = len(written)
                bound = budget if is_enough else budget + 1
                written.append(rule | {"set": rows_of(members), "bound": bound, "children": children})
            return places[members, budget]

        if (self.game.everyone, budget) in self.known:
            place(self.game.everyone, budget)
        return written


def prove_proposals(task: Task) -> Fields:
    search = Proposals(task)
    plain = search.game.plain_class_cost()
    upper = plain if task.upper is None else task.upper
    strategy = search.lemmas(upper, True) if upper < plain else []
    adversary = search.lemmas(task.lower - 1, False) if task.lower > 1 else []
    symmetries = [written_symmetry(move, search.game.n) for move in search.symmetries]
    proof = {"upper": upper, "strategy": strategy, "adversary": adversary}
    return proof | {"symmetries": symmetries} if symmetries else proof
