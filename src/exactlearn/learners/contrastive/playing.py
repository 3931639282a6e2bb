"""Runs of a learner against a table, a formula or the user's teacher, and its exact worst case."""

import random
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.moves import Query, Reply, round_cost
from exactlearn.core.names import show
from exactlearn.core.play import ANSWERED, Dialogue, Run, Teacher, advance, play
from exactlearn.core.stopping import keeping
from exactlearn.engines.symbolic.teaching import reply_of
from exactlearn.learners.contrastive.checking import after, check_answer
from exactlearn.learners.contrastive.choosing import learner_for
from exactlearn.learners.contrastive.learner import Learner, game_of
from exactlearn.learners.runs import CostliestPath, WorstCase
from exactlearn.measures.expressions import MeasureLike
from exactlearn_solvers.runtime.limits import Limits

LearnerLike = Learner | Callable[[], Dialogue]


def _as_reply(given: Any) -> Reply:
    if isinstance(given, tuple) and 1 <= len(given) <= 3:
        given = Reply(*given)
    if not isinstance(given, Reply) or given.label is None:
        raise InputError(f"a teacher returns a Reply or (label, point), with None for no point, not {given!r}")
    return given


def _learner(learner: Any, model: MeasureLike | None) -> Learner:
    if not isinstance(learner, Learner):
        if not callable(learner):
            raise InputError(f"a learner is a Learner or a generator function, not {learner!r}")
        return Learner(learner, model or "cs_min")
    if model is not None and game_of(model) != learner.game:
        raise InputError(f"{learner.name} is a learner for {learner.game}, not for {model}")
    return learner


class _Referee:
    """Runs a learner on a tabulated class, and checks every reply, and then the answer, against the version space."""

    def __init__(self, cls: Any, learner: Any, model: MeasureLike | None, distance: Any, limits: Limits) -> None:
        cls = cls if isinstance(cls, ConceptClass) else ConceptClass(cls)
        if isinstance(learner, str):
            learner = learner_for(cls, learner, model, distance, limits=limits)
            distance = None if learner.problem else distance
        self.cls, self.limits = cls, limits
        self.learner = _learner(learner, model)
        self.problem = self.learner.problem_on(cls, distance)
        self.rules = self.learner.rules_of(self.problem, limits)

    def replies(self, remaining: int, query: Query) -> dict[Reply, int]:
        """Each possible reply, with the concepts that could give it."""
        return self.rules.split(remaining, self.rules.number(query))

    def run(self, reply_to: Callable[[Query, int], Reply]) -> Run:
        """`reply_to` is given a query and the concepts that remain."""
        remaining = self.rules.everyone

        def teacher(query: Query) -> Reply:
            nonlocal remaining
            reply, remaining = after(self.rules, remaining, query, reply_to(query, remaining))
            return reply

        dialogue = self.learner.dialogue(self.limits)
        played = play(dialogue, teacher, round_cost, self.limits, lambda: remaining.bit_count())
        check_answer(self.cls, self.learner.name, played.answer, remaining)
        return played


@dataclass(unsafe_hash=True)
class _Node:
    """A point in a dialogue. Two are the same if they have one `key`."""

    key: Hashable
    remaining: int = field(compare=False)
    parent: "_Node | None" = field(default=None, compare=False, repr=False)
    reply: Reply | None = field(default=None, compare=False)
    query: Query | None = field(default=None, compare=False)
    dialogue: Dialogue | None = field(default=None, compare=False)


class _Adversary:
    """Tries every reply. A generator cannot be copied, so all branches but one start it again."""

    def __init__(self, referee: _Referee, target: Any) -> None:
        self.referee, self.learner = referee, referee.learner
        self.memoryless = self.learner.memoryless and self.learner.problem is referee.problem
        self.targets = referee.rules.everyone if target is None else 1 << referee.cls.row_of(target)
        self.root = _Node(None, referee.rules.everyone)
        self.search = CostliestPath(self._moves, referee.limits)

    def _resumed(self, parent: _Node | None) -> Dialogue:
        """A dialogue that has just asked the parent's query."""
        if parent and parent.dialogue:
            dialogue, parent.dialogue = parent.dialogue, None
            return dialogue
        dialogue = self.learner.dialogue(self.referee.limits)
        path = []
        while parent:
            path.append(parent)
            parent = parent.parent
        for node in reversed(path):
            if advance(dialogue, node.reply)[0] != node.query:
                raise InputError(f"{self.learner.name} is not deterministic: the same replies led to two queries")
        return dialogue

    def _moves(self, node: _Node) -> Iterator[tuple[int, Reply, _Node]]:
        dialogue = self._resumed(node.parent)
        query, answer = advance(dialogue, node.reply)
        if query is ANSWERED:
            check_answer(self.referee.cls, self.learner.name, answer, node.remaining)
            return
        node.query, node.dialogue = query, dialogue
        for reply, left in self.referee.replies(node.remaining, query).items():
            if left & self.targets:
                key = left if self.memoryless and left != node.remaining else object()
                yield round_cost(query, reply), reply, _Node(key, left, node, reply)
        node.dialogue = None

    def replay(self, replies: Iterator[Reply]) -> Run:
        return self.referee.run(lambda *_: next(replies))


def worst_case(
    cls: Any,
    learner: str | LearnerLike,
    model: MeasureLike | None = None,
    *,
    distance: Any = None,
    target: Any = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> WorstCase:
    """Return a deterministic learner's greatest cost over all targets and all replies. A wrong answer is an error.

    Args:
        cls: A `ConceptClass`, or a matrix.
        learner: A `Learner`, a generator function, or a name for `learner_for`.
        model: The game. By default the learner's own, or `cs_min`.
        distance: A name, a matrix, a function or a graph. By default the learner's or the class's own.
        target: A concept's name, row number or labels, to take only that target.
        time_limit: Seconds, after which the result has proved bounds.
        memory_limit: Bytes, likewise. By default 1.5 GB.
        progress: Whether to show the bound so far on stderr, once two seconds have passed.

    >>> from exactlearn import families
    >>> worst_case(families.monomials(3), "poster").value
    2
    """
    unknown = WorstCase(learner=str(getattr(learner, "name", learner)))
    with arguments.limits(time_limit, memory_limit, progress) as limits:
        with keeping(lambda: unknown) as stop:
            adversary = _Adversary(_Referee(cls, learner, model, distance, limits), target)
        if stop.reason:
            return unknown
        return adversary.search.worst_case(adversary.learner.name, adversary.root, adversary.replay)


def run(
    cls: Any,
    learner: str | LearnerLike,
    model: MeasureLike | None = None,
    *,
    distance: Any = None,
    target: Any = None,
    teacher: str | Teacher = "random",
    seed: int = 0,
    time_limit: float | None = None,
) -> Run:
    """Play one run on a tabulated class, checking every reply and the answer.

    Args:
        cls: A `ConceptClass`, or a matrix.
        learner: A `Learner`, a generator function, or a name for `learner_for`.
        model: The game. By default the learner's own, or `cs_min`.
        distance: A name, a matrix, a function or a graph. By default the learner's or the class's own.
        target: A concept's name, row number or labels. Without it, the random teacher draws one and the worst one
            takes the costliest.
        teacher: "random", which draws among the target's replies, "worst", or a function from a `Query` to a
            `Reply` or to `(label, point)`.
        seed: Of the random teacher's draws.
        time_limit: Seconds, after which `LimitReached` is raised.

    >>> from exactlearn import families
    >>> print(run(families.monomials(3), "poster", target="v1 & ~v3"))
    1. ask 000: 0, but 100 is 1 (4 left)
    2. ask 111: 0, but 110 is 1 (1 left)
    answer v1 & ~v3, at a cost of 2
    """
    with arguments.limits(time_limit) as limits:
        referee = _Referee(cls, learner, model, distance, limits)
        if callable(teacher):
            if target is not None:
                raise InputError("a teacher of your own holds the target itself, so give no target")
            return referee.run(lambda query, _: _as_reply(teacher(query)))
        if one_of("teacher", teacher, ("random", "worst")) == "worst":
            adversary = _Adversary(referee, target)
            adversary.search.value(adversary.root)
            return adversary.replay(adversary.search.path(adversary.root))
        generator = random.Random(arguments.whole("seed", seed, 0))
        row = generator.randrange(len(referee.cls)) if target is None else referee.cls.row_of(target)

        def drawn(query: Query, remaining: int) -> Reply:
            replies = referee.replies(remaining, query)
            return generator.choice([reply for reply, left in replies.items() if left >> row & 1])

        return referee.run(drawn)


def run_against(
    teacher: Any,
    learner: LearnerLike,
    model: MeasureLike | None = None,
    *,
    distance: Any = None,
    time_limit: float | None = None,
) -> Run:
    """Play one run without a table. The teacher's labels must agree with one another, and with the answer.

    Args:
        teacher: A symbolic `Concept`, or a function from a `Query` to a `Reply` or to `(label, point)`.
        learner: A `Learner`, or a generator function.
        model: The game. By default the learner's own, or `cs_min`.
        distance: For a `Concept`, as in `Concept.nearest`.
        time_limit: Seconds, after which `LimitReached` is raised.
    """
    chosen = _learner(learner, model)
    if not callable(teacher):
        raise InputError(f"a teacher is a Concept or a function of a query, not {teacher!r}")
    labels: dict[Any, Any] = {}

    def checked(query: Query) -> Reply:
        if hasattr(teacher, "nearest"):
            reply = reply_of(teacher, query, chosen.game, distance, time_limit=limits.remaining)
        else:
            reply = _as_reply(teacher(query))
        for point, label in ((query.instance, reply.label), (reply.point, reply.point_label)):
            name = tuple(point) if isinstance(point, list) else point
            if label is not None and labels.setdefault(name, label) != label:
                raise InputError(f"the teacher contradicts itself: {show(name)} was {labels[name]} and now is {label}")
        return reply

    with arguments.limits(time_limit) as limits:
        played = play(chosen.dialogue(limits), checked, round_cost, limits)
    if callable(played.answer) and not chosen.approximate:
        for query, reply in played.rounds:
            if not _fits(played.answer, query, reply):
                raise InputError(
                    f"the teacher contradicts the class that {chosen.name} learns: its replies lead to {played.answer},"
                    f" which does not reply '{reply}' to '{query}'"
                )
    return played


def _fits(concept: Callable[[Any], Hashable], query: Query, reply: Reply) -> bool:
    """Whether a concept gives the labels that a reply shows."""
    if concept(query.instance) != reply.label:
        return False
    if reply.point is None:
        return True
    if reply.point_label is None:
        return concept(reply.point) != reply.label
    return concept(reply.point) == reply.point_label
