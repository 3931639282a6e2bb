"""One play of a learner against a teacher."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from exactlearn.core.bounds import Number
from exactlearn.core.names import show
from exactlearn_solvers.runtime.limits import Limits

Dialogue = Generator[Any, Any, Any]  # A learner at work: it yields queries, is sent replies, and returns its answer.
Teacher = Callable[[Any], Any]  # From a query to its reply.
ANSWERED = object()  # Not None, which a user's own model may take for a query.


@dataclass(frozen=True)
class Run:
    """The (query, reply) `rounds` of one play, the learner's `answer`, and the sum of the rounds' costs.

    `remaining` has the number of concepts left after each round, where they were counted.
    """

    rounds: tuple[tuple[Any, Any], ...]
    answer: Any
    cost: Number
    remaining: tuple[int, ...] = ()

    def __str__(self) -> str:
        lines = [f"{number}. {show(query)}: {show(reply)}" for number, (query, reply) in enumerate(self.rounds, 1)]
        if self.remaining:
            lines = [f"{line} ({left:,} left)" for line, left in zip(lines, self.remaining)]
        return "\n".join([*lines, f"answer {show(self.answer)}, at a cost of {self.cost}"])


def play(
    learner: Dialogue,
    teacher: Teacher,
    cost: Callable[[Any, Any], Number],
    limits: Limits | None = None,
    remaining: Callable[[], int] | None = None,
) -> Run:
    """Put the learner's queries to the teacher until the learner answers.

    `cost(query, reply)` prices a round as soon as the teacher has replied. `remaining()` counts the concepts that
    are left, once the learner has heard the reply.
    """
    rounds: list[tuple[Any, Any]] = []
    sizes: list[int] = []
    spent: Number = 0
    query, answer = advance(learner, None)
    while query is not ANSWERED:
        if limits:
            limits.check()
        reply = teacher(query)
        rounds.append((query, reply))
        spent += cost(query, reply)
        query, answer = advance(learner, reply)
        if remaining:
            sizes.append(remaining())
    return Run(tuple(rounds), answer, spent, tuple(sizes))


def advance(learner: Dialogue, reply: Any) -> tuple[Any, Any]:
    """Tell a learner a reply, or None to start it. Return its next query and None, or `ANSWERED` and its answer."""
    try:
        return learner.send(reply), None
    except StopIteration as end:
        return ANSWERED, end.value
