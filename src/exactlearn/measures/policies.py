"""What an engine leaves to play a game by, and the tree that it unfolds to on a table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactlearn.core.bounds import Number
from exactlearn.core.names import show
from exactlearn.core.play import Run
from exactlearn.measures.rules import Rules
from exactlearn_solvers.bits.sets import elements

# From the remaining concepts, and the budget left for a policy that needs it, to a query's number. It must pickle.
TablePolicy = Callable[[int, Any], int]
TieBreak = Callable[[Any, Sequence[Any]], Any]  # From a query and the replies that the target may give, to one.


class FormulaPolicy(ABC):
    """A way to identify the concepts of a class beyond tables."""

    @abstractmethod
    def play(self, target: Any, tie_break: TieBreak | None) -> Run:
        """Learn `target`, a `Concept` or parameter values. The answer is a `Concept`."""

    @abstractmethod
    def lines(self) -> list[str]:
        """What it asks, in words."""


@dataclass(frozen=True)
class Step:
    """A position. Either the learner has an `answer`, or it asks `query` and goes on to one of the `branches`."""

    rules: Rules
    policy: TablePolicy
    members: int
    budget: Number  # The strategy's bound, less the cost of the rounds so far.
    last: Any = None  # The reply that led here.

    @property
    def remaining(self) -> list[Hashable]:
        return [self.rules.cls.concepts[row] for row in elements(self.members)]

    @cached_property
    def _row(self) -> int | None:
        return self.rules.answer(self.members, self.last)

    @property
    def finished(self) -> bool:
        return self._row is not None

    @property
    def answer(self) -> Hashable:
        return None if self._row is None else self.rules.cls.concepts[self._row]

    @cached_property
    def number(self) -> int:
        """The query's number in the rules."""
        return self.policy(self.members, self.budget)

    @property
    def query(self) -> Any:
        return None if self.finished else self.rules.queries[self.number]

    def cost(self, reply: Any) -> int:
        """What this round costs if it has this reply."""
        return self.rules.cost(self.number, reply)

    @cached_property
    def branches(self) -> dict[Any, "Step"]:
        """The next position for each possible reply."""
        replies = {} if self.finished else self.rules.split(self.members, self.number)
        return {
            reply: Step(self.rules, self.policy, members, self.budget - self.cost(reply), reply)
            for reply, members in replies.items()
        }

    def walk(self, max_depth: int | None = None) -> Iterator[tuple[int, Any, "Step"]]:
        """Yield (depth, the reply that leads there, position) for the tree from here, parents first."""
        stack: list[tuple[int, Any, Step]] = [(0, None, self)]
        while stack:
            depth, reply, step = stack.pop()
            yield depth, reply, step
            if depth != max_depth:
                stack += [(depth + 1, reply, after) for reply, after in reversed(step.branches.items())]

    def __str__(self) -> str:
        return f"answer {show(self.answer)}" if self.finished else show(self.query)

    def __repr__(self) -> str:
        return f"<Step {self}, with {self.members.bit_count()} concepts left>"
