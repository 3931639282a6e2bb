"""Query models that users write."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property, partial, reduce
from operator import or_
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass, show
from exactlearn.core.errors import InputError
from exactlearn.measures.rules import Rules
from exactlearn_solvers.bits.sets import elements, from_int
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits


class QueryModel(ABC):
    """Subclass this, and pass an instance to `solve` in place of a measure.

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


class CustomRules(Rules):
    def __init__(self, cls: ConceptClass, model: QueryModel) -> None:
        super().__init__(cls)
        self.model = model

    @cached_property
    def queries(self) -> list[Any]:
        return _listed(self.model.queries(self.cls))

    @cached_property
    def _concepts(self) -> list[dict[Hashable, Hashable]]:
        return [dict(zip(self.cls.instances, row)) for row in self.cls.matrix.tolist()]

    def split(self, remaining: int, query: int, limits: Limits | None = None) -> dict[Any, int]:
        asked = self.queries[query]
        sets: dict[Any, int] = {}
        for row in elements(remaining):
            if limits:
                limits.check("building the game")
            given = self.model.replies(self._concepts[row], asked)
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

        count = len(self.cls)
        replies, starts = [], [0]
        confused = [self.everyone] * count  # The concepts that no query so far is sure to tell from this one.
        for query in range(len(self.queries)):
            sets = list(dict.fromkeys(self.split(self.everyone, query, limits).values()))
            for row in range(count):
                if confused[row] != 1 << row:
                    limits.check()
                    confused[row] &= reduce(or_, (members for members in sets if members >> row & 1))
            replies += [from_int(members, self.words) for members in sets]
            starts.append(len(replies))
            self.check_room(len(replies), limits)
        for row, others in enumerate(confused):
            if others != 1 << row:
                one, other = show(self.cls.concepts[row]), show(self.cls.concepts[elements(others ^ 1 << row)[0]])
                raise InputError(f"no strategy exists: the concepts {one} and {other} can give one reply to each query")
        table, bounds = np.array(replies, np.uint64).reshape(-1, self.words), np.array(starts)
        return Game(count, table, bounds, symmetries=partial(automorphisms, count, table, bounds))


def _listed(values: Iterable[Any]) -> list[Any]:
    """A set's order changes with the hash seed, and the strategy must not."""
    return sorted(values, key=repr) if isinstance(values, set | frozenset) else list(values)
