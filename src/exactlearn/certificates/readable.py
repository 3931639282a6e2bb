"""A verified proof in plain words and in the user's names. Nothing here is trusted: the checker has had its say."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

from exactlearn.certificates import reasons, totals
from exactlearn.certificates.checker import (
    AdversaryLemma,
    Lemma,
    Lemmas,
    Littlestone,
    Mean,
    Model,
    Proof,
    Query,
    Replies,
    Stopped,
    Symmetry,
    WorstCase,
    inside,
    read_query,
    rows_of,
    set_of,
)
from exactlearn.certificates.wording import MAX_LISTED, Wording

MAX_LINES = 1000
MAX_INDENT = 30

Line = tuple[str, Lemma | None]  # Words, and the lemma that they appeal to.


def text(proof: Proof, max_lines: int | None = MAX_LINES) -> str:
    """Write both sides as indented text. A lemma is proved where it is first used, and cited by its place after."""
    proof.game.meter.next_report = math.inf
    if isinstance(claim := proof.claim, WorstCase):
        sides = [
            _Strategy(proof, claim.lemmas, proof.upper).lines(),
            _Adversary(proof, claim.lemmas, proof.lower).lines(),
        ]
    elif isinstance(claim, Mean):
        sides = [totals.lines(proof, claim, "strategy"), totals.lines(proof, claim, "adversary")]
    else:
        sides = [_by_rule(proof, "upper"), _by_rule(proof, "lower")]
    return "\n\n".join(_cut(lines, max_lines) for lines in sides)


def _by_rule(proof: Proof, side: str) -> Iterator[str]:
    """A rule's own words, and then those of any lemmas that it rests on."""
    yield from reasons.lines(proof, side)
    claim: Any = proof.claim
    given = proof.document.get(f"{side}_proof", {})
    if "strategy" in given:
        yield from _Strategy(proof, claim.strategy, proof.upper).lines()
    if "adversary" in given:
        yield from _Adversary(proof, claim.lemmas, claim.lemmas.least).lines()


def _cut(lines: Iterator[str], max_lines: int | None) -> str:
    shown: list[str] = []
    most = None if max_lines is None or max_lines == math.inf else int(max_lines)
    try:
        shown.extend(islice(lines, most))
        if next(lines, None) is not None:
            shown.append(f"... cut at {max_lines:,} lines; max_lines or --max-lines gives more")
    except Stopped:
        shown.append("... cut at the limit of time or memory")
    return "\n".join(shown)


def _count(amount: int, noun: str) -> str:
    plural = "queries" if noun == "query" else f"{noun}s"
    return f"{amount} {noun if amount == 1 else plural}"


class _Side(Wording):
    """One list of lemmas. A subclass has a method for each rule, which yields that lemma's lines."""

    key: str

    def __init__(self, proof: Proof, lemmas: Lemmas, bound: int) -> None:
        super().__init__(proof, lemmas.game)
        self.lemmas = lemmas
        self.bound = bound - self.game.owed
        self.tags = {lemma: f"{self.key[0].upper()}{place}" for place, lemma in enumerate(lemmas.lists[self.key])}

    def opening(self) -> Iterator[Line]:
        raise NotImplementedError

    def claim(self, lemma: Lemma) -> str:
        raise NotImplementedError

    def lines(self) -> Iterator[str]:
        stack = [self.opening()]
        proved = set()
        while stack:
            line = next(stack[-1], None)
            if line is None:
                stack.pop()
                continue
            words, lemma = line
            indent = "  " * min(len(stack) - 1, MAX_INDENT)
            if lemma is None:
                yield indent + words
            elif lemma in proved:
                yield f"{indent}{words} see [{self.tags[lemma]}] above"
            else:
                proved.add(lemma)
                yield indent + f"{words} [{self.tags[lemma]}] {self.claim(lemma)}".lstrip()
                stack.append(getattr(self, lemma.rule)(lemma))

    def image(self, lemma: Lemma) -> Iterator[Line]:
        for child in lemma.peers.values():
            yield "a symmetry of the game maps another set onto this one;", child

    def cost(self, amount: int) -> str:
        is_mistake = self.game.counts_mistakes or isinstance(self.game, Littlestone)
        return _count(amount, "mistake" if is_mistake else "query")

    def replies(self, query: Query, lemma: Lemma) -> Replies:
        self.game.meter.check()
        return self.game.replies(query, lemma.members)


class _Strategy(_Side):
    key = "strategy"

    def opening(self) -> Iterator[Line]:
        game = self.game
        yield f"The learner can do with {self.cost(self.bound)}{', and then the winning guess' * game.owed}.", None
        best = min(self.lemmas.strategies, key=lambda lemma: lemma.bound, default=None)
        if best is not None and best.bound <= self.bound:
            yield "", best
        elif game.plain_cost(game.everyone) <= self.bound:
            yield self.plainly(game.everyone), None
        else:
            yield f"Each round can reveal the label of one more of the {game.m} instances.", None

    def claim(self, lemma: Lemma) -> str:
        words = f"for {self.concepts(lemma.members)}, at most {self.cost(lemma.bound)}:"
        return f"{words} {self.query(self.asked(lemma))}" if lemma.rule == "ask" else words

    def asked(self, lemma: Lemma) -> Query:
        return read_query(self.game, lemma.given)

    def plainly(self, members: int) -> str:
        game, rows = self.game, rows_of(members)
        if len(rows) == 1:
            return f"answer {self.name('concepts', rows[0])}"
        left = f"{self.concepts(members)} remain"
        if game.is_finished(members):
            if game.goal == "diameter":
                return f"{left}, which are close enough to each other"
            centre = rows_of(game.centres(members))[0]
            return f"{left}; answer {self.name('concepts', centre)}, which is close enough to each"
        most = self.cost(game.plain_cost(members))
        if game.counts_mistakes or game.asks_labellings:
            return f"{left}; predict the commonest label, so that each mistake halves them: at most {most}"
        if len(rows) > 2 or isinstance(game, Model):
            return f"{left}; rule out one at a time: at most {most}"
        x = rows[0]
        if not game.asks_concepts or game.askable != game.n:
            x = next(x for x, column in enumerate(game.labels.columns) if column[rows[0]] != column[rows[1]])
        if game.asks_concepts and game.given:
            return f"{left}; propose either, which tells them apart"
        return f"{left}; {self.query((x, 0))}, which tells them apart"

    def after(self, words: str, members: int, lemma: Lemma) -> Line:
        """How the learner goes on from a set that `lemma` leaves."""
        if self.game.plain_cost(members) < lemma.bound:
            return f"{words}: {self.plainly(members)}", None
        if members in lemma.children:
            return f"{words}:", lemma.children[members]
        left = f"{words}: {self.concepts(members)} remain"
        for child in lemma.children.values():
            if self.game.is_monotone and inside(members, child.members):
                return f"{left}, a part of a solved set;", child
        return f"{left}, which a symmetry of the game maps into what another reply leaves", None

    def ask(self, lemma: Lemma) -> Iterator[Line]:
        for reply, members in self.replies(self.asked(lemma), lemma).items():
            yield self.after(f"if {self.answer(self.asked(lemma), reply)}", members, lemma)

    def predict(self, lemma: Lemma) -> Iterator[Line]:
        left = lemma.members
        for x, label in lemma.given["steps"]:
            parts = self.game.labels.split(x, left)
            left = parts.pop(label, 0)
            for other, part in parts.items():
                words = f"predict {self.name('labels', label)} at {self.name('instances', x)}"
                yield self.after(f"{words}; if it is {self.name('labels', other)}", part, lemma)
        if left:
            yield f"if all these were right: {self.plainly(left)}", None


class _Adversary(_Side):
    key = "adversary"

    def opening(self) -> Iterator[Line]:
        lower = self.bound
        yield f"The adversary can force {self.cost(max(lower, 0))}{' before the winning guess' * self.game.owed}.", None
        best = max(self.lemmas.adversaries, key=lambda lemma: lemma.bound, default=None)
        if best is None or best.bound < lower:
            yield "The game is not over at the start." if lower else "That needs no proof.", None
        else:
            yield "" if best.members == self.game.everyone else "It keeps to a part of the class.", best

    def claim(self, lemma: Lemma) -> str:
        return f"{self.concepts(lemma.members)} cost at least {self.cost(lemma.bound)}:"

    def keeping(self, members: int, lemma: AdversaryLemma) -> Line | None:
        """Why a part of the lemma's set costs at least its bound less one, if the lemma gives a direct reason."""
        if lemma.is_plainly_hard(members):
            reason = ", so the game goes on" if lemma.bound > 1 else ""
            return f"keep {self.concepts(members)}{reason}", None
        for child in lemma.children.values():
            holds_child = self.game.is_monotone and inside(child.members, members)
            if holds_child or child.members == members:
                return "keep a hard set;", child
        return None

    def reply(self, lemma: AdversaryLemma) -> Iterator[Line]:
        idle = mirrored = 0
        if self.game.asks_labellings:
            x = next(filter(lemma.is_fork, range(self.game.m)))
            yield f"no labelling has two labels at {self.name('instances', x)}, so one of these contradicts it", None
            for label, part in self.game.labels.split(x, lemma.members).items():
                if line := self.keeping(part, lemma):
                    yield f"say {self.name('labels', label)} and {line[0]}", line[1]
        for query in self.game.queries:
            replies = self.replies(query, lemma)
            if lemma.members in replies.values():
                idle += 1
            elif line := self.best_reply(query, replies, lemma):
                yield f"{self.query(query)}: {line[0]}", line[1]
            else:
                mirrored += 1
        if idle:
            yield f"{_count(idle, 'query')} more: some reply rules out none of them", None
        if mirrored:
            yield f"{_count(mirrored, 'query')} more: a symmetry that keeps the set maps each to one above", None

    def best_reply(self, query: Query, replies: Replies, lemma: AdversaryLemma) -> Line | None:
        for reply, members in replies.items():
            if line := self.keeping(members, lemma):
                return f'reply "{self.answer(query, reply)}" and {line[0]}', line[1]
        reply, members = max(replies.items(), key=lambda entry: entry[1].bit_count())
        if self.game.is_countable and members.bit_count() > lemma.most_within(lemma.bound - 2):
            kept = f"keep {self.concepts(members)}; {self.count(lemma, lemma.bound - 2)}"
            return f'reply "{self.answer(query, reply)}" and {kept}', None
        return None

    def count(self, lemma: AdversaryLemma, budget: int) -> str:
        branching, loss = lemma.shrinkage
        return (
            f"some reply always keeps at least 1/{branching} of them and rules out at most {loss},"
            f" so with {self.cost(budget)} at most {lemma.most_within(budget)} can be finished"
        )

    def counting(self, lemma: AdversaryLemma) -> Iterator[Line]:
        yield self.count(lemma, lemma.bound - 1), None

    def packing(self, lemma: AdversaryLemma) -> Iterator[Line]:
        if self.game.eps:
            yield "no two of them are close enough to end the game", None
        yield f"every query has a reply that rules out at most one of them, and {len(lemma.rows) - 1} must go", None

    def cover(self, lemma: AdversaryLemma) -> Iterator[Line]:
        cuts, pairs = lemma.given["cuts"], lemma.given["pairs"]
        yield f"every query has a reply that rules out no more than one of these {_count(len(cuts), 'cut')}", None
        for cut in cuts:
            yield f"  {self.concepts(set_of(cut), 5 * MAX_LISTED)}", None
        spare = lemma.given.get("spare", 0)
        keep = lemma.given.get("keep", 1)
        reason = f"an analysis of {_count(len(pairs), 'case')} shows" if pairs else "their sizes show"
        yield f"any {lemma.bound - 1 - spare} of the cuts leave at least {keep + 1} concepts, as {reason}", None
        if spare:
            yield f"after that, {self.count(lemma, spare)}", None

    def mistakes(self, lemma: AdversaryLemma) -> Iterator[Line]:
        every = {part for x in range(self.game.m) for part in self.game.labels.split(x, lemma.members).values()}
        unproved = {part for part in every if not self.keeping(part, lemma)}
        images = unproved - lemma.unreached(set(unproved), every, Symmetry.of_set)
        mirrored = ("keep the image of a hard set under a symmetry", None)
        for x in range(self.game.m):
            parts = self.game.labels.split(x, lemma.members)
            if len(parts) == 1:
                continue
            hard = [(label, line) for label, part in parts.items() if (line := self.keeping(part, lemma))]
            hard += [(label, mirrored) for label, part in parts.items() if part in images]
            first = self.name("labels", hard[0][0])
            for guess, (label, (words, child)) in zip((f"not {first}", first), hard):
                place = f"at {self.name('instances', x)}, if the prediction is {guess}"
                yield f"{place}: say {self.name('labels', label)} and {words}", child
