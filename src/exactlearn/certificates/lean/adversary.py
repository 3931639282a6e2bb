"""A certificate's adversary as steps for the Lean checker. Counting and packings become a step for each bound."""

from operator import eq
from typing import Any

from exactlearn.certificates.checker import inside, set_of, size
from exactlearn.certificates.lean.covers import Cover
from exactlearn.certificates.lean.lemmas import Image, Side
from exactlearn.certificates.lean.replies import Choice, Replies, Step, Steps
from exactlearn.certificates.lean.syntax import digits

PIGEONHOLE, COVER = 0, 1

Answer = tuple[int, int]  # A reply to a query, and the digit that shows that it leaves enough.


class Counting:
    """`most[j]` is the size of the largest part of a set that j queries may finish."""

    def __init__(self, table: list[Choice], members: int, capacity: int, budget: int) -> None:
        self.members = members
        self.covering = [_maximal([members & kept for _, kept in choice]) for choice in table]
        self.largest = [max(range(len(one)), key=lambda j: (size(members & one[j][1]), one[j][0])) for one in table]
        self.loss = max((size(members & ~choice[j][1]) for choice, j in zip(table, self.largest)), default=0)
        branching = max(map(len, self.covering), default=1)
        self.most = [capacity]
        for _ in range(budget):
            self.most.append(min(self.most[-1] * branching, self.most[-1] + self.loss))


def _maximal(parts: list[int]) -> list[int]:
    """The places of the parts that lie inside no other."""
    found: list[int] = []
    for place in sorted(range(len(parts)), key=lambda place: -size(parts[place])):
        if not any(inside(parts[place], parts[larger]) for larger in found):
            found.append(place)
    return found


class Adversary:
    """Where the certificate is wrong, so is a step, and Lean rejects it."""

    def __init__(self, document: dict[str, Any], replies: Replies, lower: int) -> None:
        self.replies, self.game, self.steps = replies, replies.game, Steps(replies.game.meter)
        self.serves = inside if self.game.is_monotone else eq
        self.can_count = self.game.is_monotone and not self.game.counts_mistakes
        side = Side(document.get("adversary", []), document.get("symmetries", []), self.serves)
        strong = [Image.of(side, lemma) for lemma in side.lemmas if lemma["bound"] >= lower]
        root = next((lemma for lemma in strong if self.serves(lemma.members, self.game.everyone)), None)
        if root and lower > 1:
            self.expand(root, lower)
        elif lower:
            self.steps.add(Step(self.game.everyone, lower, 0, 0), 1)

    def expand(self, lemma: Image, bound: int) -> int:
        """Add the steps that show that the lemma's set costs at least `bound`, and return the digit of the last."""
        members, rule = lemma.members, lemma.given["rule"]
        table = self.replies.table(members)
        if rule in ("counting", "packing") and self.can_count:
            capacity = 1 if rule == "packing" else self.game.capacity
            return self.count(Counting(table, members, capacity, bound - 1), bound)
        if rule == "cover" and self.can_count:
            return self.cover(lemma, table)
        parts = {members & kept for choice in table for _, kept in choice}
        children = lemma.children(parts, lambda own: own >= bound - 1) if bound > 2 else []
        answers = Answers(self, members, bound)
        offers = [(child, set(answers.served(Step(child.members, bound - 1, 0, 0)))) for child in children]
        while answers.missing and offers:
            child, served = max(offers, key=lambda offer: len(offer[1] & answers.missing))
            if not served & answers.missing:
                break
            offers = [offer for offer in offers if offer[0] is not child]
            answers.use(self.known(child.members, bound - 1) or self.expand(child, bound - 1))
        if answers.missing and self.can_count and bound > 2:
            answers.use(self.count(Counting(table, members, self.game.capacity, bound - 2), bound - 1))
        return answers.conclude()

    def known(self, members: int, bound: int) -> int:
        """The digit of a step that shows this, or 0."""
        for place, step in enumerate(self.steps):
            if step.bound >= bound and self.holds(members, step):
                return place + 1
        return 0

    def holds(self, part: int, step: Step) -> bool:
        return size(step.members & ~part) <= step.spare if step.spare else self.serves(step.members, part)

    def count(self, counting: Counting, bound: int) -> int:
        """A step for each bound up to this one, with as many concepts to spare as it can have."""
        members, table, child = counting.members, self.replies.table(counting.members), 0
        for k in range(1, bound + 1):
            self.game.meter.check()
            base, hints = len(self.steps) + 1, []
            if k > 1 and counting.most[k - 1] == counting.most[k - 2] + counting.loss:
                hints = _reply_hints(table, [(j, child) for j in counting.largest], base)
            elif k > 1:
                chosen = [(set_of(places), 1 << len(choice)) for choice, places in zip(table, counting.covering)]
                hints = [(child, base), (PIGEONHOLE, 2), *chosen]
            spare = max(size(members) - counting.most[k - 1] - 1, 0)
            child = self.steps.add(Step(members, k, spare, digits(hints)), len(table))
        return child

    def cover(self, lemma: Image, table: list[Choice]) -> int:
        """The cuts leave enough concepts for counting to show the last queries."""
        members, spare = lemma.members, lemma.given.get("spare", 0)
        child = self.count(Counting(table, members, self.game.capacity, spare), spare + 1)
        if spare + 1 >= lemma.bound:
            return child
        cover = Cover(lemma, self.game.meter)
        hints = [(child, len(self.steps) + 1), (COVER, 2), *cover.hints(table)]
        return self.steps.add(Step(members, lemma.bound, 0, digits(hints)), len(table) + cover.checks)


class Answers:
    """The adversary's replies from one set, as they are found."""

    def __init__(self, adversary: Adversary, members: int, bound: int) -> None:
        self.adversary, self.game, self.steps = adversary, adversary.game, adversary.steps
        self.members, self.bound = members, bound
        self.table = adversary.replies.table(members)
        self.found: dict[int, Answer] = {}
        self.missing = set(range(len(self.table)))
        for query, choice in enumerate(self.table):
            self.game.meter.check()
            for j, (cost, kept) in enumerate(choice):
                if inside(members, kept) or (bound <= cost + 1 and not self.game.is_finished(members & kept)):
                    self.found[query] = j, 0
                    self.missing.remove(query)
                    break
        for place in reversed(range(len(self.steps))):
            if self.missing and self.steps[place].bound >= bound - 1:
                self.use(place + 1)

    def served(self, step: Step) -> dict[int, int]:
        """The queries that are missing, each with a reply that leaves the step's set."""
        self.game.meter.check()
        if size(step.members & ~self.members) > step.spare:
            return {}
        if self.game.is_monotone and not step.spare:
            found = self.adversary.replies.keeping(step.members)
            return {q: j for q, j in found if q in self.missing and self.bound <= step.bound + self.table[q][j][0]}
        return {
            query: j
            for query in self.missing
            for j, (cost, kept) in enumerate(self.table[query])
            if self.bound <= step.bound + cost and self.adversary.holds(self.members & kept, step)
        }

    def use(self, digit: int) -> None:
        for query, j in self.served(self.steps[digit - 1]).items():
            self.found[query] = j, digit
            self.missing.remove(query)

    def conclude(self) -> int:
        answers = [self.found.get(query, (0, 0)) for query in range(len(self.table))]
        hints = digits(_reply_hints(self.table, answers, len(self.steps) + 1))
        return self.steps.add(Step(self.members, self.bound, 0, hints), len(self.table))


def _reply_hints(table: list[Choice], answers: list[Answer], base: int) -> list[tuple[int, int]]:
    hints = [(0, base)]
    for choice, (j, digit) in zip(table, answers):
        hints += [(len(choice) - 1 - j, len(choice)), (digit, base)]
    return hints
