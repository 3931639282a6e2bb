"""The adversary's argument for a game's lower bound, in words. It is meant for a class with no concept to spare."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn.measures.problem import Problem
from exactlearn.measures.rules import MatrixRules
from exactlearn_solvers.bits.sets import elements, from_int
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.smallest import minimal

MAX_IMAGES = 2000  # Of one set under the symmetries.
MAX_LISTED = 12
FEW_CASES = 6


def _counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


class Adversary:
    """A claim is that a set of concepts needs some cost. Each is proved once, by a reply to each kind of query."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.rules, self.limits = problem.rules(limits), limits
        self.play = OptimalPlay(self.rules, limits)
        self.counts_mistakes, self.is_exact = problem.game.counts_mistakes, not problem.ending.tolerance
        self.claims: list[tuple[int, int]] = []
        self.images: list[set[int]] = []
        self.group: list[list[int]] = []
        if isinstance(rules := self.rules, MatrixRules) and (self.is_exact or rules.keeps_nearness):
            self.group = rules.symmetries(from_int(rules.everyone, rules.words), limits)[:, : len(rules.cls)].tolist()

    def lines(self, value: int) -> Iterator[str]:
        everyone, size = self.rules.everyone, len(self.rules.cls)
        if self._is_packing(everyone, value):
            yield f"Each query has a reply that rules out at most one of them, so they need {self._cost(value)}:"
            yield from self._cases(everyone, value, is_packing=True)
        else:
            self._claim(everyone, value)
            for number, (members, cost) in enumerate(self.claims, 1):  # It grows on the way.
                who = f"All {size}" if members == everyone else self._named(members)
                reason = self._short_reason(members, cost)
                yield f"({number}) {who} need {self._cost(cost)}{reason or ':'}"
                if not reason:
                    yield from self._cases(members, cost)
        if self.rules.owed():
            yield "That counts the winning guess, which the adversary need not grant while two concepts remain."

    def _cost(self, cost: int) -> str:
        return _counted(cost, "mistake") if self.counts_mistakes else _counted(cost, "query", "queries")

    def _named(self, members: int) -> str:
        names = [str(self.rules.cls.concepts[row]) for row in elements(members)]
        more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
        return (", ".join(names[:MAX_LISTED]) or "none") + more

    def _is_packing(self, members: int, cost: int) -> bool:
        """A set that needs a query for all its concepts but one loses at most one to each."""
        return self.is_exact and not self.counts_mistakes and members.bit_count() == cost + 1 - self.rules.owed()

    def _short_reason(self, members: int, cost: int) -> str:
        size, rounds = members.bit_count(), cost - self.rules.owed()
        if rounds == 1:
            return ", since they differ." if self.is_exact else ", since they differ on more than eps allows."
        if self._is_packing(members, cost):
            return ", since each query has a reply that rules out at most one of them."
        if self.is_exact and not self.counts_mistakes:
            most = max(len(self._split(members, query)) for query in range(len(self.rules.queries)))
            if size > most ** (rounds - 1):
                return f", since no query has more than {most} replies, and {size} > {most}^{rounds - 1}."
            if rounds == 2 and members != self.rules.everyone:
                return ", since each query has a reply that leaves two of them."
        return ""

    def _split(self, members: int, query: int) -> dict[Any, int]:
        self.limits.check("writing the argument")
        return self.rules.split(members, query)

    def _cases(self, members: int, cost: int, is_packing: bool = False) -> Iterator[str]:
        """A line for each orbit of queries or, if there are many, for all that lead to the same."""
        rules = self.rules
        orbits = Counter(self.play.search.orbits(self.play.items(members)) or range(len(rules.queries)))
        cases: dict[Hashable, tuple[str, list[int]]] = {}
        for query in orbits:
            reply, left = self._reply(members, cost, query)
            said, then = f"rules out {self._named(members & ~left)}", ""
            if left != members and not is_packing:
                said = f"leaves {self._named(left)}" if 2 * left.bit_count() <= members.bit_count() else said
                then = self._then(left, cost - rules.cost(query, reply))
            key = (then or said) if left == members or len(orbits) > FEW_CASES else query
            cases.setdefault(key, (f"{rules.queries[query]}: reply {reply}; {said}{then}", []))[1].append(query)
        for line, (first, *others) in cases.values():
            more = orbits[first] - 1 + sum(orbits[query] for query in others)
            yield f"  {line}" + (f" ({more:,} more {'likewise' if others else 'by symmetry'})" if more else "")

    def _reply(self, members: int, cost: int, query: int) -> tuple[Any, int]:
        """Of the replies that keep up the cost, one that leaves the most concepts, and those concepts."""
        return next(
            (reply, left)
            for reply, left in sorted(self._split(members, query).items(), key=lambda entry: -entry[1].bit_count())
            if not self.play.suffices(left, cost - 1 - self.rules.cost(query, reply), reply)
        )

    def _then(self, left: int, cost: int) -> str:
        """Name a claim that gives the remaining cost, and make one if there is none."""
        if cost - self.rules.owed() <= 1:
            return ", so the game goes on"
        for number, ((claimed, proved), images) in enumerate(zip(self.claims, self.images), 1):
            if proved >= cost and any(not image & ~left for image in images):
                return f", then ({number})" + (" up to symmetry" if claimed & ~left else "")
        self._claim(minimal(left, lambda rest: bool(rest) and not self.play.suffices(rest, cost - 1)), cost)
        return f", then ({len(self.claims)})"

    def _claim(self, members: int, cost: int) -> None:
        images, pending = {members}, [members]
        while pending and len(images) < MAX_IMAGES:
            self.limits.check("writing the argument")
            rows = elements(pending.pop())
            found = {sum(1 << permutation[row] for row in rows) for permutation in self.group} - images
            images |= found
            pending += found
        self.claims.append((members, cost))
        self.images.append(images)
