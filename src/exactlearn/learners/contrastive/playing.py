"""Runs of a learner against a table, a formula or the user's teacher, and its exact worst case."""

import random
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from exactlearn.classes.concept_class import as_class
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.core.play import Run
from exactlearn.learners.contrastive.choosing import learner_for
from exactlearn.learners.contrastive.learner import Board, Dialogue, Learner
from exactlearn.learners.runs import CostliestPath, WorstCase
from exactlearn_solvers.runtime.limits import LimitReached, Limits

Teacher = Callable[[Query], Any]  # It returns a Reply, or a tuple of a Reply's fields.
MAX_ROUNDS = 100_000


def _cost(query: Query, reply: Reply) -> int:
    return int(query.prediction is None or query.prediction != reply.label)


def _advance(dialogue: Dialogue, reply: Any, rounds: int) -> tuple[Query | None, Any]:
    """The next query, or None and the answer."""
    if rounds > MAX_ROUNDS:
        raise InputError(f"the learner has asked {MAX_ROUNDS:,} queries, which is the limit, without an answer")
    try:
        return dialogue.send(reply), None
    except StopIteration as end:
        return None, end.value


def _converse(learner: Learner, teacher: Callable[[Query], Reply], limits: Limits) -> Run:
    dialogue, reply = learner.dialogue(), None
    rounds: list[tuple[Query, Reply]] = []
    while True:
        limits.check()
        query, answer = _advance(dialogue, reply, len(rounds))
        if query is None:
            return Run(tuple(rounds), answer, sum(_cost(*both) for both in rounds))
        rounds.append((query, reply := teacher(query)))


def _as_reply(given: Any) -> Reply:
    if isinstance(given, tuple) and 1 <= len(given) <= 3:
        given = Reply(*given)
    if not isinstance(given, Reply) or given.label is None:
        raise InputError(f"a teacher returns a Reply or (label, point), with None for no point, not {given!r}")
    return given


def _check_answer(board: Board, learner: Learner, answer: Any, remaining: int) -> None:
    names, labels = board.cls.concepts, board.labelling(answer)
    for row in {remaining.bit_length() - 1, (remaining & -remaining).bit_length() - 1}:
        if board.cls.labels[board.cls.codes[row]].tolist() != labels:
            raise InputError(
                f"{learner.name} does not learn {board.cls.name}: it answers {show(answer)}"
                f" when the target may be {show(names[row])}"
            )


def _on_board(board: Board, learner: Learner, teacher: Callable[[Query, int], Reply]) -> Run:
    """Play a run in which every reply, and then the answer, is checked against the version space."""
    spaces = [board.rules.everyone]

    def checked(query: Query) -> Reply:
        reply, left = board.after(spaces[-1], query, teacher(query, spaces[-1]))
        spaces.append(left)
        return reply

    played = _converse(learner, checked, board.limits)
    _check_answer(board, learner, played.answer, spaces[-1])
    return Run(played.rounds, played.answer, played.cost, tuple(left.bit_count() for left in spaces[1:]))


@contextmanager
def _seated(cls: Any, learner: Any, model: Any, distance: Any, limits: Limits) -> Iterator[tuple[Board, Learner]]:
    """The board and the learner. Its own table, if it has one, obeys these limits meanwhile."""
    cls = as_class(cls)
    if isinstance(learner, str):
        learner = learner_for(cls, learner, model, distance, limits=limits)
        distance = None if learner.board else distance
    learner = _learner(learner, model)
    board = learner.board_for(cls, distance, limits)
    own = learner.board or board
    before, own.limits = own.limits, limits
    try:
        yield board, learner
    finally:
        own.limits = before


def _learner(learner: Any, model: str | None) -> Learner:
    if not isinstance(learner, Learner):
        if not callable(learner):
            raise InputError(f"a learner is a Learner or a generator function, not {learner!r}")
        return Learner(learner, model or "cs_min")
    if model is not None and Learner(learner.play, model).model != learner.model:
        raise InputError(f"{learner.name} is a learner for {learner.model}, not for {model}")
    return learner


@dataclass(unsafe_hash=True)
class _Node:
    """A point in a dialogue. Two are the same if they have one `key`."""

    key: Hashable
    remaining: int = field(compare=False)
    parent: "_Node | None" = field(default=None, compare=False, repr=False)
    reply: Reply | None = field(default=None, compare=False)
    depth: int = field(default=0, compare=False)
    query: Query | None = field(default=None, compare=False)
    dialogue: Dialogue | None = field(default=None, compare=False)


class _Adversary:
    """Tries every reply. A generator cannot be copied, so all branches but one start it again."""

    def __init__(self, board: Board, learner: Learner, target: Any) -> None:
        self.board, self.learner, self.memoryless = board, learner, learner.memoryless and learner.board is board
        self.targets = board.rules.everyone if target is None else 1 << board.cls.row_of(target)
        self.root = _Node(None, board.rules.everyone)
        self.search = CostliestPath(self._moves, board.limits)

    def _resumed(self, parent: _Node | None) -> Dialogue:
        """A dialogue that has just asked the parent's query."""
        if parent and (dialogue := parent.dialogue):
            parent.dialogue = None
            return dialogue
        dialogue, path = self.learner.dialogue(), []
        while parent:
            path.append(parent)
            parent = parent.parent
        for node in reversed(path):
            if _advance(dialogue, node.reply, 0)[0] != node.query:
                raise InputError(f"{self.learner.name} is not deterministic: the same replies led to two queries")
        return dialogue

    def _moves(self, node: _Node) -> Iterator[tuple[int, Reply, _Node]]:
        dialogue = self._resumed(node.parent)
        node.query, answer = _advance(dialogue, node.reply, node.depth)
        if node.query is None:
            _check_answer(self.board, self.learner, answer, node.remaining)
            return
        node.dialogue = dialogue
        for reply, left in self.board.split(node.remaining, node.query).items():
            if left & self.targets:
                key = left if self.memoryless and left != node.remaining else object()
                yield _cost(node.query, reply), reply, _Node(key, left, node, reply, node.depth + 1)
        node.dialogue = None

    def replay(self, replies: Iterator[Reply]) -> Run:
        return _on_board(self.board, self.learner, lambda *_: next(replies))


def worst_case(
    cls: Any,
    learner: Any,
    model: str | None = None,
    *,
    distance: Any = None,
    target: Any = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> WorstCase:
    """Return a deterministic learner's greatest cost over all targets and all replies. A wrong answer is an error.

    `learner` is a `Learner`, a generator function, or a name for `learner_for`.

    >>> from exactlearn import families
    >>> worst_case(families.monomials(3), "poster").value
    2
    """
    limits = arguments.limits(time_limit, memory_limit, progress)
    try:
        with limits, _seated(cls, learner, model, distance, limits) as (board, chosen):
            adversary = _Adversary(board, chosen, target)
            return adversary.search.worst_case(chosen.name, adversary.root, adversary.replay)
    except LimitReached:  # Before the search began.
        return WorstCase(learner=str(getattr(learner, "name", learner)))


def run(
    cls: Any,
    learner: Any,
    model: str | None = None,
    *,
    distance: Any = None,
    target: Any = None,
    teacher: str | Teacher = "random",
    seed: int = 0,
    time_limit: float | None = None,
) -> Run:
    """Play one run on a tabulated class, checking every reply and the answer.

    `teacher` is "random", which draws among the target's replies, "worst", or a function from a `Query` to a `Reply`.
    Without a `target`, the random teacher draws one and the worst one takes the costliest.

    >>> from exactlearn import families
    >>> print(run(families.monomials(3), "poster", target="v1 & ~v3"))
    1. ask 000: 0, but 100 is 1 (4 left)
    2. ask 111: 0, but 110 is 1 (1 left)
    answer v1 & ~v3, at a cost of 2
    """
    with arguments.limits(time_limit) as limits, _seated(cls, learner, model, distance, limits) as (board, chosen):
        if callable(teacher):
            if target is not None:
                raise InputError("a teacher of your own holds the target itself, so give no target")
            return _on_board(board, chosen, lambda query, _: _as_reply(teacher(query)))
        if one_of("teacher", teacher, ("random", "worst")) == "worst":
            adversary = _Adversary(board, chosen, target)
            adversary.search.value(adversary.root)
            return adversary.replay(adversary.search.path(adversary.root))
        generator = random.Random(arguments.whole("seed", seed, 0))
        row = generator.randrange(len(board.cls)) if target is None else board.cls.row_of(target)

        def drawn(query: Query, remaining: int) -> Reply:
            return generator.choice([reply for reply, left in board.split(remaining, query).items() if left >> row & 1])

        return _on_board(board, chosen, drawn)


def run_against(
    teacher: Any, learner: Any, model: str | None = None, *, distance: Any = None, time_limit: float | None = None
) -> Run:
    """Play one run without a table. `teacher` is a symbolic `Concept`, or a function from a `Query` to a `Reply`.

    The labels that it gives must agree with one another, and with the answer.
    """
    chosen, labels = _learner(learner, model), dict[Any, Any]()
    if not callable(teacher):
        raise InputError(f"a teacher is a Concept or a function of a query, not {teacher!r}")

    def by_formula(query: Query) -> Reply:
        if chosen.model == "cs_dyn":
            raise InputError("the distance of cs_dyn counts the remaining concepts, so it needs a table: use run")
        if chosen.model == "cs_min":
            return teacher.nearest(query.instance, distance, time_limit=limits.remaining)
        if chosen.model == "cs_prox":
            return teacher.within(query.instance, query.radius, distance, time_limit=limits.remaining)
        return Reply(teacher(query.instance))

    def checked(query: Query) -> Reply:
        reply = by_formula(query) if hasattr(teacher, "nearest") else _as_reply(teacher(query))
        for point, label in ((query.instance, reply.label), (reply.point, reply.point_label)):
            name = tuple(point) if isinstance(point, list) else point
            if label is not None and labels.setdefault(name, label) != label:
                raise InputError(f"the teacher contradicts itself: {show(name)} was {labels[name]} and now is {label}")
        return reply

    with arguments.limits(time_limit) as limits:
        played = _converse(chosen, checked, limits)
    if callable(answer := played.answer) and not chosen.approximate:
        for query, reply in played.rounds:
            there = None if reply.point is None else answer(reply.point)
            fits = there != reply.label if reply.point_label is None else there == reply.point_label
            if not fits or answer(query.instance) != reply.label:
                raise InputError(
                    f"the teacher contradicts the class that {chosen.name} learns: its replies lead to {answer},"
                    f" which does not reply '{reply}' to '{query}'"
                )
    return played
