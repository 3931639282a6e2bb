"""A certificate's strategy as steps for the Lean checker, which needs one for the plain bounds too."""

from operator import eq
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.checker import inside, rows_of, set_of, size
from exactlearn.certificates.lean.lemmas import Image, Side
from exactlearn.certificates.lean.replies import Choice, Replies, Step, Steps
from exactlearn.certificates.lean.syntax import digits


class Strategy:
    """Where the certificate is wrong, so is a step, and Lean rejects it."""

    def __init__(self, document: dict[str, Any], replies: Replies, upper: int) -> None:
        self.replies, self.game, self.steps = replies, replies.game, Steps(replies.game.meter)
        self.serves = (lambda members, part: inside(part, members)) if self.game.is_monotone else eq
        side = Side(document.get("strategy", []), document.get("symmetries", []), self.serves)
        self.solve(
            self.game.everyone, upper, [Image.of(side, lemma) for lemma in side.lemmas if lemma["bound"] <= upper]
        )

    def solve(self, members: int, bound: int, lemmas: list[Image]) -> int:
        """The digit that shows that the set costs at most the bound: plainly, or by one of the lemmas."""
        self.game.meter.check()
        if self.game.is_finished(members):
            return 0
        for place, step in enumerate(self.steps):
            if step.bound <= bound and self.serves(step.members, members):
                return place + 1
        lemma = next((lemma for lemma in lemmas if self.serves(lemma.members, members)), None)
        if lemma is None:
            return self.ask(members, bound, [one for one in lemmas if one.bound < bound], self.promising(members))
        members, bound, given = lemma.members, lemma.bound, lemma.given
        if "query" not in given:
            return self.ask(members, bound, lemma.children([], lambda own: own < bound), self.promising(members))
        asked = given["query"], given.get("radius", 0)
        parts = [lemma.moved(rows_of(part)) for part in self.game.replies(asked, set_of(given["set"])).values()]
        return self.ask(members, bound, lemma.children(parts, lambda own: own < bound), [lemma.query(self.game)])

    def promising(self, members: int) -> list[int]:
        """The queries that rule out a concept, those that leave the least first."""
        left = [[size(members & kept) for _, kept in choice] for choice in self.replies.table(members)]
        useful = [query for query, sizes in enumerate(left) if max(sizes) < size(members)]
        return sorted(useful, key=lambda query: sum(count**2 for count in left[query]))

    def ask(self, members: int, bound: int, lemmas: list[Image], queries: list[int]) -> int:
        """Take the first safe query. A free reply goes on with the same lemmas: a safe prediction stays safe."""
        table = self.replies.table(members)
        query = next((query for query in queries if self.is_safe(table[query], members, bound, lemmas)), None)
        if query is None:
            return self.steps.add(Step(members, bound, 0, 0), 1)
        children = {}
        for cost, kept in sorted(table[query], key=lambda reply: -size(members & reply[1])):
            children[cost, kept] = self.solve(members & kept, bound - cost, lemmas)
        hints = [(query, len(table)), *((children[reply], len(self.steps) + 1) for reply in reversed(table[query]))]
        return self.steps.add(Step(members, bound, 0, digits(hints)), len(hints))

    def is_safe(self, choice: Choice, members: int, bound: int, lemmas: list[Image]) -> bool:
        self.game.meter.check()
        parts = (members & kept for cost, kept in choice if cost)
        return all(
            any(self.serves(lemma.members, part) for lemma in lemmas) or self.is_plainly_below(part, bound)
            for part in parts
        )

    def is_plainly_below(self, members: int, bound: int) -> bool:
        game = self.game
        if game.plain_cost(members) < bound:
            return True
        unknown_labels = sum(len(game.labels.split(x, members)) > 1 for x in range(game.m))
        return unknown_labels < bound and not isinstance(game, checker.Model)
