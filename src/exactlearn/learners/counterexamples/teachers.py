"""Teachers, and one run of a learner against one."""

import random
from collections.abc import Callable, Collection, Hashable, Iterator
from typing import Any

from exactlearn.core import arguments
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.core.play import Run
from exactlearn.learners.counterexamples.bounds import pac_rounds
from exactlearn.learners.counterexamples.learners import Learner, learner_of
from exactlearn.learners.counterexamples.setting import Setting, VersionSpace, bitset
from exactlearn.learners.runs import CostliestPath, WorstCase
from exactlearn_solvers.runtime.limits import LimitReached

Example = tuple[Any, Hashable]  # An instance and its label.
Teacher = Callable[[VersionSpace, int], Example | None]  # From the proposed row to an example, or None to accept it.
Position = tuple[VersionSpace, int]  # With the bitset of the targets that fit every reply so far.


def draw(odds: Collection[Any], generator: random.Random) -> int:
    """Draw an index in proportion to rationals of any size."""
    largest = max(odds)
    return generator.choices(range(len(odds)), [float(value / largest) for value in odds])[0]


class RandomTeacher:
    """Draws an instance by its weight, from those on which the proposal errs or, for `pac`, from all."""

    def __init__(self, target: int, generator: random.Random, any_example: bool) -> None:
        self.target, self.generator, self.any_example = target, generator, any_example

    def __call__(self, space: VersionSpace, proposal: int) -> Example | None:
        setting, truth = space.setting, space.setting.codes[self.target]
        if not setting.refusing(proposal, [self.target]):
            return None
        odds = setting.weights * (self.any_example or setting.codes[proposal] != truth)
        x = draw(odds.tolist(), self.generator)
        return space.cls.instances[x], setting.labels[truth[x]]


class Adversary:
    """Gives the counter-examples that make a learner's run longest, were all its own draws to go against it too."""

    def __init__(self, setting: Setting, learner: Learner, target: Any = None) -> None:
        if learner.hears_any_example:
            raise InputError(f"{learner.name} has no worst case: a teacher could repeat a useless example for ever")
        self.learner = learner.with_same_choices()
        self.position = (
            setting.everyone,
            setting.everyone.members if target is None else 1 << setting.cls.row_of(target),
        )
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

    def __call__(self, space: VersionSpace, proposal: int) -> Example | None:
        if not (moves := list(self._moves(self.position, proposal))):
            return None
        best = -1
        for _, move, after in moves:
            if self._ceiling(after) > best and (value := self.search.value(after)) > best:
                best, (_, x, code), self.position = value, move, after
        return space.cls.instances[x], space.setting.labels[code]


def play(setting: Setting, learner: Learner, teacher: Teacher, generator: random.Random, cap: int | None) -> Run:
    """Let the learner propose until the teacher accepts, or has given `cap` examples."""
    cls, space = setting.cls, setting.everyone
    rounds: list[tuple[Query, Reply]] = []
    sizes: list[int] = []
    while True:
        setting.limits.check()
        odds = learner.odds(space)
        proposal = list(odds)[draw(odds.values(), generator)]
        query, cost = Query(hypothesis=cls.concepts[proposal]), len(rounds)
        if cost == cap:
            return Run(tuple(rounds), query.hypothesis, cost, tuple(sizes))
        if (example := teacher(space, proposal)) is None:
            return Run((*rounds, (query, Reply())), query.hypothesis, cost, (*sizes, len(space)))
        x, left = _checked(space, None if learner.hears_any_example else proposal, example)
        space = learner.after(space, proposal, x, left)
        rounds.append((query, Reply(None, cls.instances[x], example[1])))
        sizes.append(len(space))


def _checked(space: VersionSpace, proposal: int | None, example: Any) -> tuple[int, int]:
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
    teacher: str | Teacher = "random",
    seed: int = 0,
    eps: Any = None,
    delta: Any = None,
    time_limit: float | None = None,
) -> Run:
    """Play one run, round by round.

    `teacher` is "random", "worst", or a function of the version space and the proposed row that returns
    (instance, label), or None to accept. Without a `target`, the random teacher draws one from the prior and the
    worst one commits to none.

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
        return play(setting, chosen, teacher, generator, cap)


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

    >>> from exactlearn import families
    >>> worst_case(families.singletons(6), "majority").value
    5
    """
    with arguments.limits(time_limit, memory_limit, progress) as limits:
        chosen = learner_of(learner, must_repeat=True)
        try:
            setting = Setting(cls, weights, prior, eps, limits)
        except LimitReached:
            return WorstCase(learner=chosen.name)
        adversary = Adversary(setting, chosen, target)

        def replay(moves: Iterator[tuple[int, int, int]]) -> Run:
            (space, _), names, rounds, sizes = adversary.position, setting.cls.concepts, [], []
            for proposal, x, code in moves:
                space = adversary.learner.after(space, proposal, x, space.members & setting.cells[x][code])
                reply = Reply(None, setting.cls.instances[x], setting.labels[code])
                rounds.append((Query(hypothesis=names[proposal]), reply))
                sizes.append(len(space))
            last = names[next(iter(adversary.learner.odds(space)))]
            return Run((*rounds, (Query(hypothesis=last), Reply())), last, len(rounds), (*sizes, len(space)))

        return adversary.search.worst_case(chosen.name, adversary.position, replay)
