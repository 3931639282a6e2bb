"""What a learner is."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactlearn.core.errors import InputError, one_of
from exactlearn.core.moves import Query
from exactlearn.core.play import ANSWERED, Dialogue, advance
from exactlearn.measures import registry
from exactlearn.measures.expressions import MeasureLike, measure_of
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.rules import MatrixRules
from exactlearn_solvers.runtime.limits import Limits

MAX_ROUNDS = 100_000


def game_of(model: MeasureLike) -> QueryGame:
    """The game that a model stands for, which must be one whose queries are about instances."""
    models = [name for name, kind in registry.kinds().items() if _asks_instances(kind)]
    game = measure_of(one_of("model", model, models) if isinstance(model, str) and "(" not in model else model)
    if not isinstance(game, QueryGame) or not _asks_instances(game):
        raise InputError(f"these learners ask about instances, as under {', '.join(models)} but not under {game}")
    return game


def _asks_instances(measure: Any) -> bool:
    return "instance" in getattr(measure, "query_parts", ())


@dataclass(frozen=True)
class Learner:
    """A learner that asks about instances.

    Args:
        play: A generator function. It yields queries, is sent the replies, and returns its answer: a concept's
            name, or a function that labels instances. Under `mq`, `cs_min` and `cs_dyn` a query may be a bare instance.
        model: The game in which it asks.
        name: What to call it. By default the function's name.
        problem: The class and the distance that it was made for, if any.
        rules: The rules of that problem, if they have been built.
        memoryless: Whether each query depends only on the concepts that remain in that problem.
        approximate: Whether its answer may err near the target's boundary.
        takes_limits: Whether `play` is given the limits of the run, since it may think for long.
    """

    play: Callable[..., Dialogue]
    model: MeasureLike = "cs_min"
    name: str = ""
    problem: Problem | None = None
    rules: MatrixRules | None = None
    memoryless: bool = False
    approximate: bool = False
    takes_limits: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or getattr(self.play, "__name__", "the learner"))
        self.game  # noqa: B018  A bad model is refused at once.

    @cached_property
    def game(self) -> QueryGame:
        return game_of(self.model)

    def dialogue(self, limits: Limits | None = None) -> Dialogue:
        """Start a run, in which every query is a checked `Query`."""
        own = self.play(limits or Limits()) if self.takes_limits else self.play()
        if not isinstance(own, Generator):
            raise InputError(f"{self.name} must be a generator function, which yields its queries")
        reply = None
        for _ in range(MAX_ROUNDS + 1):
            asked, answer = advance(own, reply)
            if asked is ANSWERED:
                return answer
            reply = yield self._checked(asked)
        raise InputError(f"the learner has asked {MAX_ROUNDS:,} queries, which is the limit, without an answer")

    def _checked(self, asked: Any) -> Query:
        query = asked if isinstance(asked, Query) else Query(asked)
        needed = [part for part in self.game.query_parts if part != "instance"]
        given = [part for part in ("radius", "prediction") if getattr(query, part) is not None]
        if given != needed:
            form = f"Query(instance, {'=..., '.join(needed)}=...)" if needed else "an instance alone"
            raise InputError(f"a query under {self.game} is {form}, and {self.name} yielded '{query}'")
        return query

    def problem_on(self, cls: Any, distance: Any) -> Problem:
        """Its game on a class. On the class that it was made for, the distance is by default the same too."""
        own = self.problem
        if own is None or own.cls is not cls or distance is not None:
            return Problem.of(cls, self.game, distance)
        return own if own.measure == self.game else Problem.of(cls, self.game, own.distance)

    def rules_of(self, problem: Problem, limits: Limits | None = None) -> MatrixRules:
        return self.rules if self.rules and problem is self.problem else matrix_rules(problem, limits)


def matrix_rules(problem: Problem, limits: Limits | None) -> MatrixRules:
    rules = problem.rules(limits)
    assert isinstance(rules, MatrixRules), "a game that declares its query_parts numbers its queries"
    return rules


def consulting(inner: Dialogue, reply_to: Callable[[Any], Dialogue]) -> Dialogue:
    """Run a learner inside another, whose dialogue `reply_to(instance)` works out each reply."""
    query, answer = advance(inner, None)
    while query is not ANSWERED:
        reply = yield from reply_to(query.instance)
        query, answer = advance(inner, reply)
    return answer
