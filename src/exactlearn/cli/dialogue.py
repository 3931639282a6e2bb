"""A query game at the terminal, against perfect play."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import printable, show
from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn.measures.problem import Problem
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits

LISTED = 12


class Dialogue:
    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.problem, self.rules = problem, problem.rules(limits)
        self.oracle = OptimalPlay(self.rules, limits)
        self.remaining, self.spent = self.rules.everyone, 0

    def play(self, role: str) -> None:
        with self.oracle.limits as limits:
            best = self.oracle.value(self.remaining)
        limits.progress = False  # From here on, its clock would count the person's thinking too.
        _say(f"{self.problem} = {best}, with {self.remaining.bit_count():,} concepts.")
        if role == "learner":
            form, example = self.problem.game.typed_as, _typed(self.rules.queries[-1])
            _say(f"Type {form}, such as {example}; or hint, list or quit.")
        else:
            _say("Think of a concept and reply for it; or type hint, list or quit.")
        try:
            while (answer := self.problem.ending.answer(self.remaining)) is None:
                query, reply = self._learner_asks() if role == "learner" else self._teacher_replies()
                self.remaining = self.rules.split(self.remaining, query)[reply]
                self.spent += self.rules.cost(query, reply)
                _say(f"{self.rules.queries[query]}: {reply} ({self.remaining.bit_count():,} left)")
        except EOFError:
            _say(f"Stopped with {self.remaining.bit_count():,} concepts left, at a cost of {self.spent}.")
            return
        name = show(self.problem.cls.concepts[answer])
        _say(f"The answer is {name}, at a cost of {self.spent}. Perfect play on both sides costs {best}.")

    def _best_query(self) -> int:
        return self.oracle.move(self.remaining, self.oracle.value(self.remaining))

    def _worst_reply(self, query: int) -> Reply:
        """The reply after which the game costs most, and among those the one that leaves the most concepts."""
        replies = self.rules.split(self.remaining, query)
        by_size = sorted(replies, key=lambda reply: -replies[reply].bit_count())
        return max(by_size, key=lambda reply: self.rules.cost(query, reply) + self.oracle.value(replies[reply]))

    def _learner_asks(self) -> tuple[int, Reply]:
        query = self._ask(self._query_typed, lambda: self.rules.queries[self._best_query()])
        return query, self._worst_reply(query)

    def _query_typed(self, text: str) -> int:
        queries = self.rules.queries
        if (found := _match(text, map(_typed, queries))) is not None:
            return found
        instance, _, radius = text.rpartition(" ")
        if (
            self.problem.game.reply_form == "within"
            and (found := _match(instance, (show(q.instance) for q in queries))) is not None
        ):
            reach = fraction("the radius", radius)  # It reaches as far as the largest distance within it.
            within = [n for n, q in enumerate(queries) if q.instance == queries[found].instance and q.radius <= reach]
            if within:
                return within[-1]
        raise InputError(f"that is no query; try {_listed(map(_typed, queries))}")

    def _teacher_replies(self) -> tuple[int, Reply]:
        query = self._best_query()
        replies = list(self.rules.split(self.remaining, query))

        def reply_typed(text: str) -> Reply:
            for spelling in (_typed, str):
                if (found := _match(text, map(spelling, replies))) is not None:
                    return replies[found]
            raise InputError(f"no remaining concept replies so; try {_listed(map(_typed, replies))}")

        _say(f"I {self.rules.queries[query]}. Reply with one of: {_listed(map(_typed, replies))}")
        return query, self._ask(reply_typed, lambda: self._worst_reply(query))

    def _ask(self, understand: Callable[[str], Any], hint: Callable[[], Any]) -> Any:
        """Read lines until one is a move. A name wins over a command that is spelled alike."""
        while True:
            text = input("> " if sys.stdin.isatty() else "").strip()
            try:
                return understand(text)
            except InputError as error:
                if text.lower() in ("quit", "exit", "q"):
                    raise EOFError from None
                if text.lower() == "hint":
                    _say(f"A best move is {_typed(hint())}. From here it costs {self.oracle.value(self.remaining)}.")
                elif text.lower() == "list":
                    _say(_listed((show(self.problem.cls.concepts[row]) for row in elements(self.remaining)), 200))
                elif text:
                    _say(f"{text}: {error}")


def _typed(move: Query | Reply) -> str:
    """The shortest way to type a move."""
    if isinstance(move, Query):
        parts = [move.instance, move.radius, move.prediction, move.hypothesis]
    elif move.label is None:
        parts = ["accepted"] if move.point is None else [move.point, move.point_label]
    else:
        parts = [move.label, move.point, move.point_label]
    return " ".join(show(part) for part in parts if part is not None)


def _match(text: str, choices: Iterable[str]) -> int | None:
    """Find what was typed, if need be without regard to case, brackets and commas, or from its first words."""
    spelled = list(choices)
    if text in spelled:
        return spelled.index(text)
    typed, *loose = (re.findall(r"[^\s,()]+", words.casefold()) for words in (text, *spelled))
    for length in (None, len(typed)):
        if len(found := [number for number, words in enumerate(loose) if typed and words[:length] == typed]) == 1:
            return found[0]
    return None


def _listed(words: Iterable[str], most: int = LISTED) -> str:
    listed = list(words)
    return " | ".join(listed[:most]) + (f" | and {len(listed) - most:,} more" if len(listed) > most else "")


def _say(line: str) -> None:
    print(printable(line), flush=True)
