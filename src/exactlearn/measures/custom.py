"""Query models that users write."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from numbers import Number
from operator import or_
from typing import Any, get_args

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.names import show
from exactlearn.measures.measure import Symmetry, expression, written
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import elements, from_int
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits

MAX_NAMED = 7


class QueryModel(ABC):
    """Subclass this, and pass an instance to `solve` in place of a measure.

    A method that takes one more argument, `distance`, is given the function `distance(x, y)` on the instances.
    A model may have a `name`, a `latex` symbol, and a symmetry that it `respects`: "permutations" or "flips".
    One with its own `queries` has a hard subclass only if it says `is_monotone = True`: they ignore the concepts.

    >>> import exactlearn as el
    >>> class PairQueries(el.QueryModel):
    ...     "Ask for the labels of two instances at once."
    ...     def queries(self, cls):
    ...         return [(x, y) for x in cls.instances for y in cls.instances if x < y]
    ...     def replies(self, concept, query):
    ...         return [(concept[query[0]], concept[query[1]])]
    >>> el.solve(el.families.thresholds(8), PairQueries()).value
    2
    """

    def queries(self, cls: ConceptClass) -> Iterable[Any]:
        """What the learner may ask. By default, the instances."""
        return cls.instances

    @abstractmethod
    def replies(self, concept: Mapping[Hashable, Hashable], query: Any) -> Iterable[Hashable]:
        """Every reply that `concept`, a dict from instances to labels, may give. The adversary picks one."""


@dataclass(frozen=True)
class CustomGame(QueryGame):
    """A user's model as a measure."""

    model: QueryModel

    summary = "a query model of the user's own"
    may_rise = "its `queries` may depend on the concepts; if they do not, give the model `is_monotone = True`"
    takes_eps = has_certificate = has_one_reply = True

    def __post_init__(self) -> None:
        """Its declarations are read once, so that a model which keeps notes as it runs also keeps its name."""
        model = self.model
        vars(self).update(
            name=_name(model),
            latex=getattr(model, "latex", ""),
            respects=one_of("symmetry", getattr(model, "respects", "none"), get_args(Symmetry)),
            is_monotone=bool(getattr(model, "is_monotone", type(model).queries is QueryModel.queries)),
            needs_distance=_takes_distance(model.queries) or _takes_distance(model.replies),
        )

    def rules_on(self, subject: Subject) -> Rules:
        return CustomRules(subject, self.model)

    def __eq__(self, other: object) -> bool:
        """By identity, since a model's fields need not compare or hash."""
        return isinstance(other, CustomGame) and other.model is self.model

    def __hash__(self) -> int:
        return id(self.model)

    def __str__(self) -> str:
        return self.name


def _name(model: QueryModel) -> str:
    """Its own name, or else that of its class with the fields that it was made with."""
    if isinstance(name := getattr(model, "name", None), str) and name:
        return name
    arguments = inspect.signature(type(model)).parameters
    keys = arguments if all(hasattr(model, key) for key in arguments) else vars(model)
    values = {key: getattr(model, key) for key in keys if not key.startswith("_")}
    return expression(type(model).__name__, {key: written(value) for key, value in values.items() if _is_brief(value)})


def _is_brief(value: Any) -> bool:
    """A table or an object's address makes no name."""
    if isinstance(value, tuple | list):
        return len(value) <= MAX_NAMED and all(isinstance(part, Number | str) for part in value)
    return value is None or isinstance(value, Number | str) or hasattr(value, "__name__")


def _takes_distance(method: Callable[..., Any]) -> bool:
    """One with a default is the model's own business."""
    further = list(inspect.signature(method).parameters.values())[1:]
    return any(one.name == "distance" and one.default is one.empty for one in further)


class CustomRules(Rules):
    def __init__(self, subject: Subject, model: QueryModel) -> None:
        super().__init__(subject)
        self._queries, self._replies = (self._bound(method, subject) for method in (model.queries, model.replies))

    def _bound(self, method: Callable[..., Any], subject: Subject) -> Callable[..., Any]:
        if not _takes_distance(method):
            return method
        between, column = subject.distances.between, self.cls.column_of
        return partial(method, distance=lambda x, y: between(column(x), column(y)))

    @cached_property
    def queries(self) -> list[Any]:
        return _listed(self._queries(self.cls))

    @cached_property
    def _concepts(self) -> list[dict[Hashable, Hashable]]:
        return [dict(zip(self.cls.instances, row)) for row in self.cls.matrix.tolist()]

    def split(self, remaining: int, query: int, limits: Limits | None = None) -> dict[Any, int]:
        asked = self.queries[query]
        sets: dict[Any, int] = {}
        for row in elements(remaining):
            if limits:
                limits.check("building the game")
            given = self._replies(self._concepts[row], asked)
            if isinstance(given, str) or not isinstance(given, Iterable) or not (replies := _listed(given)):
                raise InputError(
                    f"replies() must return a list of one or more replies, but for the concept"
                    f" {show(self.cls.concepts[row])} and the query {asked!r} it returned {given!r}"
                )
            for reply in replies:
                sets[reply] = sets.get(reply, 0) | 1 << row
        return sets

    def game(self, limits: Limits) -> Game:
        from exactlearn_solvers.symmetry.automorphisms import automorphisms

        splits: list[list[int]] = []
        starts = [0]
        for query in range(len(self.queries)):
            splits.append(list(dict.fromkeys(self.split(self.everyone, query, limits).values())))
            starts.append(starts[-1] + len(splits[-1]))
            self.check_room(starts[-1], limits)
        self._check_ends(splits, limits)
        sets = [from_int(members, self.words) for split in splits for members in split]
        replies, count = np.array(sets, np.uint64).reshape(-1, self.words), len(self.cls)
        bounds = np.array(starts)
        return Game(count, replies, bounds, symmetries=partial(automorphisms, count, replies, bounds))

    def _check_ends(self, splits: list[list[int]], limits: Limits) -> None:
        """Refuse a game with an unfinished set that has, for each query, a reply that keeps it whole."""
        pending = [self._confusable(row, splits, limits) for row in reversed(range(len(self.cls)))]
        seen: set[int] = set()
        while pending:
            members = pending.pop()
            limits.check("building the game")
            if members in seen or self.ending.answer(members) is not None:
                continue
            seen.add(members)
            dividing = next((split for split in splits if all(members & ~reply for reply in split)), None)
            if dividing is None:
                *others, last = (show(self.cls.concepts[row]) for row in elements(members))
                listed = ", ".join(others[:MAX_NAMED]) + (", ..." if len(others) > MAX_NAMED else "")
                raise InputError(
                    f"no strategy exists: the concepts {listed} and {last} can give one reply to each query"
                )
            pending += [members & reply for reply in dividing if members & reply]

    def _confusable(self, row: int, splits: list[list[int]], limits: Limits) -> int:
        """The concepts that no query is sure to tell from this one."""
        members = self.everyone
        for split in splits:
            if members == 1 << row:
                break
            limits.check()
            members &= reduce(or_, (reply for reply in split if reply >> row & 1))
        return members


def _listed(values: Iterable[Any]) -> list[Any]:
    """A set's order changes with the hash seed, and the strategy must not."""
    return sorted(values, key=repr) if isinstance(values, set | frozenset) else list(values)
