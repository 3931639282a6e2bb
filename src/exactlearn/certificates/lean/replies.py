"""A game's replies as the Lean checker lists them, and the steps of a proof about them."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from exactlearn.certificates import checker
from exactlearn.core.errors import TooLarge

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
    checks = 0

    def require_room(self, checks: int) -> None:
        if self.checks + checks > MAX_CHECKS:
            raise TooLarge(f"in Lean the proof would check over {MAX_CHECKS:,} replies")

    def charge(self, checks: int) -> None:
        self.require_room(checks)
        self.checks += checks

    def add(self, step: Step, checks: int) -> int:
        """Return the digit by which later steps name this one."""
        self.charge(checks)
        self.append(step)
        return len(self)
