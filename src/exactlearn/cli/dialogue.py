"""A query game at the terminal, against perfect play."""

import re
import sys
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import printable, show
from exactlearn.core.play import Dialogue, play
from exactlearn.measures.games.proposals import LabellingRules, ProposalRules
from exactlearn.measures.problem import Problem
from exactlearn.measures.rules import MatrixRules
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits

LISTED = 12


class Terminal:
    """A person takes one side. Queries go by their numbers in the rules."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.problem, self.limits = problem, limits
        self.begun = False
        searching = Limits(memory=limits.memory, on_check=self._show_progress)
        self.perfect = problem.game.policy(problem, limits.memory).reopened(searching)
        self.rules = self.perfect.rules
        self.remaining = self.rules.everyone
        self.spent = 0
        self.last: Any = None  # The latest reply.

    def _show_progress(self, status: str) -> None:
        if not self.begun:  # Later, the clock would count the person's thinking too.
            self.limits.check(status)

    def play(self, role: str) -> None:
        with self.limits:
            best = self.perfect.value(self.remaining)
        self.begun = True
        _say(f"{self.problem} = {best}, with {self.remaining.bit_count():,} concepts.")
        if role == "learner":
            example = self._typed(self.rules.queries[-1])
            _say(f"Type {self.problem.game.typed_as}, such as {example}; or hint, list or quit.")
            learner, teacher = self._learner(self._persons_query), self._worst_reply
        else:
            _say("Think of a concept and reply for it; or type hint, list or quit.")
            learner, teacher = self._learner(self._best_query), self._persons_reply
        try:
            run = play(learner, teacher, self.rules.cost)
        except EOFError:
            _say(f"Stopped with {self.remaining.bit_count():,} concepts left, at a cost of {self.spent}.")
            return
        _say(f"The answer is {show(run.answer)}, at a cost of {run.cost}. Perfect play on both sides costs {best}.")

    def _learner(self, next_query: Callable[[], int]) -> Dialogue:
        while (row := self.rules.answer(self.remaining, self.last)) is None:
            query = next_query()
            self.last = reply = yield query
            self.remaining = self.rules.split(self.remaining, query)[reply]
            self.spent += self.rules.cost(query, reply)
            _say(f"{show(self.rules.queries[query])}: {show(reply)} ({self.remaining.bit_count():,} left)")
        return self.rules.cls.concepts[row]

    def _best_query(self) -> int:
        return self.perfect.move(self.remaining, self.perfect.value(self.remaining))

    def _worst_reply(self, query: int) -> Any:
        """The reply after which the game costs most, and among those the one that leaves the most concepts."""
        replies = self.rules.split(self.remaining, query)
        by_size = sorted(replies, key=lambda reply: -replies[reply].bit_count())
        return max(by_size, key=lambda reply: self.rules.cost(query, reply) + self.perfect.value(replies[reply], reply))

    def _persons_query(self) -> int:
        return self._ask(self._query_typed, lambda: self.rules.queries[self._best_query()])

    def _typed(self, move: Any) -> str:
        """Where instances may be asked too, a proposal says that it is one."""
        is_mixed = isinstance(self.rules, ProposalRules) and self.rules.first_proposal
        return str(move) if is_mixed and getattr(move, "hypothesis", None) is not None else _typed(move)

    def _query_typed(self, text: str) -> int:
        queries = self.rules.queries
        if isinstance(self.rules, LabellingRules):  # They are too many to list.
            if text.startswith("propose") or not self.rules.first_proposal:
                return self.rules.number(Query(hypothesis=text.removeprefix("propose").strip()))
            queries = list(islice(queries, self.rules.first_proposal + 1))
        if (found := _match(text, map(self._typed, queries))) is not None:
            return found
        if "radius" in self.problem.game.query_parts and isinstance(self.rules, MatrixRules):
            instances = self.rules.cls.instances
            instance, _, radius = text.rpartition(" ")  # Any radius will do, and not only those that are listed.
            if (x := _match(instance, map(show, instances))) is not None:
                return self.rules.number(Query(instances[x], fraction("the radius", radius)))
        raise InputError(f"that is no query; try {_listed(map(self._typed, queries))}")

    def _persons_reply(self, query: int) -> Any:
        replies = list(self.rules.split(self.remaining, query))

        def reply_typed(text: str) -> Any:
            for spelling in (_typed, str):
                if (found := _match(text, map(spelling, replies))) is not None:
                    return replies[found]
            raise InputError(f"no remaining concept replies so; try {_listed(map(_typed, replies))}")

        asked = self.rules.queries[query]
        said = asked if isinstance(asked, Query) else f"ask {show(asked)}"
        _say(f"I {said}. Reply with one of: {_listed(map(_typed, replies))}")
        return self._ask(reply_typed, lambda: self._worst_reply(query))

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
                    move, cost = self._typed(hint()), self.perfect.value(self.remaining)
                    _say(f"A best move is {move}. From here it costs {cost}.")
                elif text.lower() == "list":
                    _say(_listed((show(self.problem.cls.concepts[row]) for row in elements(self.remaining)), 200))
                elif text:
                    _say(f"{text}: {error}")


def _typed(move: Any) -> str:
    """The shortest way to type a move."""
    if isinstance(move, Query):
        parts = [move.instance, move.radius, move.prediction, move.hypothesis]
    elif not isinstance(move, Reply):
        parts = [move]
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
        found = [number for number, words in enumerate(loose) if words[:length] == typed]
        if typed and len(found) == 1:
            return found[0]
    return None


def _listed(words: Iterable[str], most: int = LISTED) -> str:
    listed = list(words)
    return " | ".join(listed[:most]) + (f" | and {len(listed) - most:,} more" if len(listed) > most else "")


def _say(line: str) -> None:
    print(printable(line), flush=True)
