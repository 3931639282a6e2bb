"""Teachers, and one run of a learner against one."""

import random
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import partial
from itertools import count
from typing import Any

from exactlearn.core import arguments
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.core.play import Dialogue, Run, play
from exactlearn.core.stopping import keeping
from exactlearn.learners.counterexamples.learners import Proposer, learner_of
from exactlearn.learners.counterexamples.pac import pac_rounds
from exactlearn.learners.counterexamples.setting import Candidates, Setting, bitset
from exactlearn.learners.runs import CostliestPath, WorstCase

Labelled = tuple[Any, Hashable]  # An instance and its label.
Examples = Callable[[Candidates, int], Labelled | None]  # Given the proposed row. None accepts it.
Position = tuple[Candidates, int]  # With the bitset of the targets that fit every reply so far.


def draw(odds: Collection[Any], generator: random.Random) -> int:
    """Draw an index in proportion to rationals of any size."""
    largest = max(odds)
    return generator.choices(range(len(odds)), [float(value / largest) for value in odds])[0]


class RandomTeacher:
    """Draws an instance by its weight, from those on which the proposal errs or, for `pac`, from all."""

    def __init__(self, target: int, generator: random.Random, any_example: bool) -> None:
        self.target, self.generator, self.any_example = target, generator, any_example

    def __call__(self, space: Candidates, proposal: int) -> Labelled | None:
        setting, truth = space.setting, space.setting.codes[self.target]
        if not setting.refusing(proposal, [self.target]):
            return None
        odds = setting.weights * (self.any_example or setting.codes[proposal] != truth)
        x = draw(odds.tolist(), self.generator)
        return space.cls.instances[x], setting.labels[truth[x]]


class Adversary:
    """Gives the counter-examples that make a learner's run longest, were all its own draws to go against it too."""

    def __init__(self, setting: Setting, learner: Proposer, target: Any = None) -> None:
        if learner.hears_any_example:
            raise InputError(f"{learner.name} has no worst case: a teacher could repeat a useless example for ever")
        self.learner = learner.with_same_choices()
        targets = setting.everyone.members if target is None else 1 << setting.cls.row_of(target)
        self.position = setting.everyone, targets
        self.search = CostliestPath(self._moves, setting.limits, self._ceiling)

    def _moves(self, position: Position, only: int | None = None) -> Iterator[tuple[int, Any, Position]]:
        space, targets = position
        for proposal in self.learner.odds(space) if only is None else [only]:
            space.setting.limits.check()
            far = targets
            if space.setting.eps:
                far &= bitset(space.setting.refusing(proposal, space.rows))
            for x, code, left in sorted(space.examples(proposal), key=lambda example: -example[2].bit_count()):
                if left & far:
                    yield 1, (proposal, x, code), (self.learner.after(space, proposal, x, left), left & far)

    @staticmethod
    def _ceiling(position: Position) -> int:
        """A counter-example removes a concept, and settles an instance."""
        members, cells = position[0].members, position[0].setting.cells
        return min(members.bit_count() - 1, sum(all(members & ~cell for cell in x.values()) for x in cells))

    def __call__(self, space: Candidates, proposal: int) -> Labelled | None:
        if not (moves := list(self._moves(self.position, proposal))):
            return None
        best = -1
        for _, move, after in moves:
            if self._ceiling(after) > best and (value := self.search.value(after)) > best:
                best, (_, x, code), self.position = value, move, after
        return space.cls.instances[x], space.setting.labels[code]

    def replay(self, moves: Iterator[tuple[int, int, int]]) -> Run:
        """The run along a path of the search, after which the learner's first proposal is accepted."""
        setting = self.position[0].setting
        path = list(moves)
        proposals = (proposal for proposal, _, _ in path)
        examples = ((setting.cls.instances[x], setting.labels[code]) for _, x, code in path)

        def propose(space: Candidates) -> int:
            planned = next(proposals, None)
            return next(iter(self.learner.odds(space))) if planned is None else planned

        return one_run(setting, self.learner, propose, lambda *_: next(examples, None), None)


def drawn_proposal(learner: Proposer, generator: random.Random, space: Candidates) -> int:
    odds = learner.odds(space)
    return list(odds)[draw(odds.values(), generator)]


def one_run(
    setting: Setting, learner: Proposer, propose: Callable[[Candidates], int], examples: Examples, cap: int | None
) -> Run:
    """Let the learner propose until the teacher accepts, or has given `cap` examples."""
    cls, space = setting.cls, setting.everyone
    proposal = x = left = 0

    def dialogue() -> Dialogue:
        nonlocal space, proposal
        for heard in count():
            proposal = propose(space)
            if heard == cap:
                break
            reply = yield Query(hypothesis=cls.concepts[proposal])
            if reply.point is None:
                break
            space = learner.after(space, proposal, x, left)
        return cls.concepts[proposal]

    def teacher(_: Query) -> Reply:
        nonlocal x, left
        if (example := examples(space, proposal)) is None:
            return Reply()
        x, left = _checked(space, None if learner.hears_any_example else proposal, example)
        return Reply(None, cls.instances[x], example[1])

    return play(dialogue(), teacher, lambda _, reply: int(reply.point is not None), setting.limits, lambda: len(space))


def _checked(space: Candidates, proposal: int | None, example: Any) -> tuple[int, int]:
    """The example's column and the concepts that it leaves."""
    if not isinstance(example, tuple | list) or len(example) != 2:
        raise InputError(f"a teacher returns (instance, label), or None to accept, not {example!r}")
    setting, x, label = space.setting, space.cls.column_of(example[0]), example[1]
    said = f"{show(space.cls.instances[x])} is {show(label)}"
    code = setting.labels.index(label) if label in setting.labels else -1
    if proposal is not None and setting.codes[proposal, x] == code:
        raise InputError(f"the teacher's '{said}' is no counter-example: {show(space.cls.concepts[proposal])} agrees")
    if not (left := space.members & setting.cells[x].get(code, 0)):
        raise InputError(f"the teacher contradicts itself or the class: no concept fits its examples and '{said}'")
    return x, left


def run(
    cls: Any,
    learner: Any = "majority",
    weights: Any = None,
    prior: Any = None,
    *,
    target: Any = None,
    teacher: str | Examples = "random",
    seed: int = 0,
    eps: Any = None,
    delta: Any = None,
    time_limit: float | None = None,
) -> Run:
    """Play one run, round by round.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        learner: A name in `LEARNERS`, a `Learner`, or a function from the version space to a row or to chances.
        weights: A positive weight for each instance, as a list or by name. By default all are equal.
        prior: A chance for each concept of being the target, as a list or by name. By default all are equal.
        target: A name or a row. By default a random teacher draws it from the prior, and the worst commits to none.
        teacher: "random", "worst", or a function of the version space and the proposed row that returns
            (instance, label), or None to accept.
        seed: The same seed gives the same draws.
        eps: A proposal is accepted once it errs on less than this share of the weight.
        delta: With `eps`: a run ends after the `pac_rounds` that suffice with probability 1 - delta.
        time_limit: Seconds, after which `LimitReached` is raised.

    >>> print(run(["00", "01", "11"], target="11"))
    1. propose 1: 0 is 1 (1 left)
    2. propose 2: accepted (1 left)
    answer 2, at a cost of 1
    """
    with arguments.limits(time_limit) as limits:
        chosen, setting = learner_of(learner), Setting(cls, weights, prior, eps, limits)
        generator = random.Random(arguments.whole("seed", seed, 0))
        if callable(teacher):
            if target is not None:
                raise InputError("a teacher of your own holds the target itself, so give no target")
        elif one_of("teacher", teacher, ("random", "worst")) == "worst":
            teacher = Adversary(setting, chosen, target)
        else:
            row = draw(setting.prior.tolist(), generator) if target is None else setting.cls.row_of(target)
            teacher = RandomTeacher(row, generator, chosen.hears_any_example)
        cap = pac_rounds(len(setting.cls), eps, delta, chosen.hears_any_example)
        return one_run(setting, chosen, partial(drawn_proposal, chosen, generator), teacher, cap)


def worst_case(
    cls: Any,
    learner: Any = "majority",
    weights: Any = None,
    prior: Any = None,
    *,
    target: Any = None,
    eps: Any = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> WorstCase:
    """Return the most counter-examples that an adversarial teacher can force, which is at least `eq`.

    For a random learner this is the most over its draws too.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        learner: A name in `LEARNERS`, a `Learner`, or a function from the version space to a row or to chances.
        weights: A positive weight for each instance, as a list or by name. By default all are equal.
        prior: A chance for each concept of being the target, as a list or by name. By default all are equal.
        target: A concept's name or row, to which the teacher must keep. By default it commits to none.
        eps: A proposal is accepted once it errs on less than this share of the weight.
        time_limit: Seconds, after which the result has proved bounds.
        memory_limit: Bytes, at which the result has proved bounds.
        progress: Whether to show progress on stderr, once two seconds have passed.

    >>> from exactlearn import families
    >>> worst_case(families.singletons(6), "majority").value
    5
    """
    chosen = learner_of(learner, must_repeat=True)
    nothing_known = WorstCase(learner=chosen.name)
    with arguments.limits(time_limit, memory_limit, progress) as limits:
        with keeping(lambda: nothing_known) as stop:
            adversary = Adversary(Setting(cls, weights, prior, eps, limits), chosen, target)
        if stop.reason:
            return nothing_known
        return adversary.search.worst_case(chosen.name, adversary.position, adversary.replay)
