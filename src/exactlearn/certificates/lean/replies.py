"""A game's replies as the Lean checker lists them, and the steps of a proof about them."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactlearn.certificates import checker
from exactlearn.core.errors import TooLarge

FEW_REPLIES = 64  # So many are quicker to try than to sift.
MAX_STEPS = 2**17
MAX_CHECKS = 2**26  # Of one query or one reply, over all steps of a side.

Choice = list[tuple[int, int]]  # The replies to a query, each as its cost and its set. Lean lists the last one first.


class Replies:
    """The order is that of Games.lean, which works the replies out again and compares."""

    def __init__(self, game: checker.GameDefinition) -> None:
        self.game = game
        self.predictions: list[int] = []  # Under sd, the labels that the learner may predict.

    def table(self, members: int) -> list[Choice]:
        return self._whole if self.game.is_monotone else list(self._choices(members))

    @cached_property
    def _whole(self) -> list[Choice]:
        return list(self._choices(self.game.everyone))

    def keeping(self, members: int) -> Iterator[tuple[int, int]]:
        """In a monotone game, the query and the place of each reply that keeps all of these concepts."""
        places, sets = self._packed
        found = np.arange(len(places))
        for row in checker.rows_of(members):
            found = found[sets[row // 8][found] & (1 << row % 8) > 0]
            if len(found) <= FEW_REPLIES:
                break
        offered = map(places.__getitem__, found.tolist())
        return ((query, j) for query, j in offered if checker.inside(members, self._whole[query][j][1]))

    @cached_property
    def _packed(self) -> tuple[list[tuple[int, int]], NDArray[np.uint8]]:
        """The replies in a row, and their sets with a line for each eight concepts."""
        width = self.game.n // 8 + 1
        places = [(query, j) for query, choice in enumerate(self._whole) for j in range(len(choice))]
        data = b"".join(kept.to_bytes(width, "little") for choice in self._whole for _, kept in choice)
        return places, np.frombuffer(data, np.uint8).reshape(-1, width).T.copy()

    def _choices(self, members: int) -> Iterator[Choice]:
        game = self.game
        for query in game.queries:
            if game.is_monotone:
                replies = game.replies(query, members)
                game.meter.check(keep=len(replies) * game.labels.set_bytes)
            else:
                replies = _Frozen(game, members).replies(query, game.everyone)
            order = sorted(replies, key=lambda reply: [(part is not None, part) for part in reply], reverse=True)
            if game.counts_mistakes:
                for prediction in self.predictions:
                    yield [(int(reply[0] != prediction), replies[reply]) for reply in order]
            else:
                yield [(int(reply != (None, None, None)), replies[reply]) for reply in order]


class _Frozen(checker.DynamicMetric):
    """The replies of all concepts under the metric of some of them."""

    def __init__(self, game: checker.GameDefinition, members: int) -> None:
        vars(self).update(vars(game))
        self.members = members

    def rings(self, query: checker.Query, members: int) -> list[list[int]]:
        return super().rings(query, self.members)


class Step(NamedTuple):
    """The structure of Rules.lean."""

    members: int
    bound: int
    spare: int
    hints: int


class Steps(list[Step]):
    """One side of a proof. The meter's reports say how long it is."""

    def __init__(self, meter: checker.Meter) -> None:
        self.meter, self.checks = meter, 0

    def require_room(self, checks: int, steps: int = 0) -> None:
        if steps > MAX_STEPS:
            raise TooLarge(f"in Lean the proof would have over {MAX_STEPS:,} steps")
        if self.checks + checks > MAX_CHECKS:
            raise TooLarge(f"in Lean the proof would check over {MAX_CHECKS:,} replies")

    def charge(self, checks: int, steps: int) -> None:
        self.require_room(checks, steps)
        self.checks += checks
        self.meter.place = f"step {steps:,} of the translation to Lean"
        self.meter.check()

    def add(self, step: Step, checks: int) -> int:
        """Return the digit by which later steps name this one."""
        self.charge(checks, len(self) + 1)
        self.append(step)
        return len(self)
