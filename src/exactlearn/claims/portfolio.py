"""Which formula synthesis tries next, and what the outcomes add up to."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from exactlearn.claims import synthesis
from exactlearn.claims.cases import cases_of
from exactlearn.claims.findings import counted
from exactlearn.claims.quantities import Size
from exactlearn.claims.questions import Counterexample, Question
from exactlearn.claims.searchers import Ground, Searcher, on_sizes, taking
from exactlearn.claims.synthesis import Attempt, Outcome
from exactlearn_solvers.runtime.limits import Limits

LEAST_EFFORT, GROWTH = 5000, 2  # Of a formula's first attempt, and from each to the next.
TURN_SPAN = 2  # A turn takes the formulas that are due within this factor of the first.
MAX_PLACE = 4  # The cases after this many share alike.
MAX_COUNTED_CONCEPTS = 256  # Of a synthesised class, if the claim counts them.


@dataclass
class _Formula:
    """The next attempt on one formula. Its group makes it come due later by a factor of `weight`."""

    attempt: Attempt
    case: int
    weight: float
    status: str = "untried"

    @property
    def instances(self) -> int:
        return self.attempt.group.columns


class Synthesis(Searcher):
    """A formula per size, case and group. Those that stay open come again with more effort and another seed.

    The k-th plainest group gets a k-th of the effort of the first. The trivial one alone can settle a size, which it
    does only on few instances, so its share halves with each. Under a group, the k-th open case gets a k²-th.
    """

    def __init__(self, ground: Ground, budget: float) -> None:
        super().__init__(ground)
        self.budget = budget
        self.formulas: dict[int, list[_Formula]] = {}
        self.cases_left: dict[int, set[int]] = {}
        self.excluded: list[int] = []  # The sizes that it has settled.
        self.outcomes = Counter[tuple[int, str]]()

    def _sizes(self) -> list[int]:
        sizes = (n for n in self.ground.open if n <= synthesis.MAX_INSTANCES)
        return [n for n in sizes if n not in self.formulas or self.formulas[n]]

    @property
    def remaining(self) -> float:
        return max(0, self.budget - self.spent) if self._sizes() else 0

    def _most_concepts(self, instances: int) -> int | None:
        most = self.ground.max_concepts
        if Size("concepts") in self.ground.question.claim.quantities.values():
            return MAX_COUNTED_CONCEPTS if min(most or math.inf, 2**instances) > MAX_COUNTED_CONCEPTS else most
        return most

    def _listed(self, instances: int) -> list[_Formula]:
        question, most = self.ground.question, self._most_concepts(instances)
        cases = cases_of(question.claim, instances, min(most or 2**instances, 2**instances))
        cases.sort(key=lambda case: sum(end or 0 for ends in case.values() for end in ends))
        formulas = []
        for rank, group in enumerate(synthesis.groups_for(question, instances)):
            effort = LEAST_EFFORT + 2 * 3**instances // len(group.elements)  # Enough to write most formulas.
            for number, case in enumerate(cases):
                attempt = Attempt(case, group, effort, most, self.ground.seed)
                formulas.append(_Formula(attempt, number, rank or 2.0 ** (instances - 7)))
        return formulas

    def _waiting(self) -> Iterator[tuple[float, _Formula]]:
        """Each open formula, after when it is due."""
        every = (one for instances in self._sizes() for one in self.formulas[instances])
        for _, alike in groupby(every, lambda one: one.attempt.group):
            for place, one in enumerate(alike, 1):
                yield one.attempt.effort * one.weight * min(place, MAX_PLACE) ** 2, one

    def turn(self, effort: float) -> Counterexample | None:
        for instances in self._sizes():
            if instances not in self.formulas:
                self.formulas[instances] = self._listed(instances)
                self.cases_left[instances] = {one.case for one in self.formulas[instances]}
                self._settle(instances)
        waiting = sorted(self._waiting(), key=lambda pair: pair[0])
        soon = (one for due, one in waiting if due < TURN_SPAN * waiting[0][0])
        chosen = list(taking(soon, min(effort, self.remaining), lambda one: one.attempt.effort))
        for one, outcome in zip(chosen, self.ground.run(_synthesize, ((one.attempt,) for one in chosen))):
            self.spent += outcome.effort
            if outcome.found:
                return outcome.found
            self.outcomes[one.instances, one.status] -= 1
            self.outcomes[one.instances, outcome.status] += 1
            one.status = outcome.status
            more = GROWTH * max(one.attempt.effort, outcome.effort)
            one.attempt = replace(one.attempt, effort=more, seed=one.attempt.seed + 1)
            self._review(one)
        return None

    def _review(self, tried: _Formula) -> None:
        """Drop what is decided. Only the trivial group decides a case."""
        formulas = self.formulas[tried.instances]
        if tried.status == "none" and not tried.attempt.group.generators:
            formulas[:] = [other for other in formulas if other.case != tried.case]
            self.cases_left[tried.instances].remove(tried.case)
            self._settle(tried.instances)
        elif tried.status != "open":
            formulas[:] = [other for other in formulas if other is not tried]

    def _settle(self, instances: int) -> None:
        """With no case left a size is settled, if the formulas ranged over all its classes and distances."""
        is_whole = not self.ground.question.reads_gaps and self._most_concepts(instances) == self.ground.max_concepts
        if is_whole and not self.cases_left[instances]:
            self.ground.settled.add(instances)
            self.excluded.append(instances)

    def status(self) -> str:
        tried = sum(count for (_, status), count in self.outcomes.items() if status != "untried")
        return counted(tried, "formula") if tried else ""

    def summary(self) -> list[str]:
        lines = []
        if self.excluded:
            lines.append(f"on {on_sizes(self.excluded)}, the formulas without symmetry are unsatisfiable")
        counts = Counter[str]()
        sizes = set()
        for (instances, status), count in self.outcomes.items():
            if instances not in self.ground.settled and status != "untried":
                counts[status] += count
                sizes.add(instances)
        if sizes:
            lines.append(
                f"no counterexample from {counted(counts.total(), 'formula')} on {on_sizes(sizes)}, each for one group"
                f" of symmetries and one way to fail ({counts['none']:,} unsatisfiable, the others undecided)"
            )
        return lines


def _synthesize(task: tuple[Question, Attempt, float]) -> Outcome:
    question, attempt, seconds = task
    return synthesis.synthesize(question, attempt, Limits(seconds))
