"""`explain`: a hard subclass, and the reason for its value."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core import arguments
from exactlearn.core.errors import TooLarge
from exactlearn.core.names import is_numbering, printable, show
from exactlearn.core.paths import FilePath
from exactlearn.matrices.table import Table
from exactlearn.measures import witnesses
from exactlearn.measures.dimensions.littlestone import Littlestone
from exactlearn.measures.expressions import MeasureLike, measure_of
from exactlearn.measures.games.eq import ALL, WiderEquivalence
from exactlearn.measures.objectives.nonadaptive import Nonadaptive
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn.results.hard_subclass import HardSubclass, check_monotone, hard_subclass
from exactlearn.results.result import Result
from exactlearn.results.solving import run
from exactlearn_solvers.runtime.limits import LimitReached, Limits

if TYPE_CHECKING:
    from exactlearn.pictures.canvas import Picture

MAX_LINES = 40
MAX_QUERIES = 2**14
MAX_LISTED = 8


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why a `result` is no lower: a hard `subclass`, and the lines of an `argument` that calls its rows c1, c2, ..."""

    result: Result
    subclass: HardSubclass
    argument: tuple[str, ...]

    def _names(self) -> list[str]:
        """A number says nothing to a reader, so the labels stand beside it or, for a row number, in its place."""
        cls, hard = self.result.problem.cls, self.subclass
        names = list(map(show, hard.concepts))
        if not all(map(str.isdecimal, names)) or any(isinstance(name, tuple) for name in hard.concepts):
            return names
        gap = "" if all(len(show(label)) == 1 for label in hard.labels.tolist()) else " "
        rows = [gap.join(map(show, row)) for row in hard.matrix.tolist()]
        if is_numbering(tuple(sorted([*cls.concepts, *cls.merged], key=lambda name: (len(str(name)), str(name))))):
            return rows
        return [f"{name}: {row}" for name, row in zip(names, rows)]

    def __str__(self) -> str:
        size, tags = len(self.subclass), _tags(len(self.subclass))
        proved = "no fewer do" if self.subclass.is_smallest else "none can be removed, though fewer others might do"
        heading = (
            "One concept has that value:" if size == 1 else f"These {size:,} concepts have that value, and {proved}:"
        )
        concepts = [f"  {tag:<{len(tags[-1])}}  {name}" for tag, name in zip(tags, self._names())]
        return "\n".join(map(printable, [str(self.result), heading, *concepts, *self.argument]))

    __repr__ = __str__

    def draw(self) -> "Picture":
        """Draw the subclass as a matrix, with its rows named as in the argument."""
        from exactlearn.pictures.labellings import matrix

        names = map("  ".join, zip(_tags(len(self.subclass)), self._names()))
        return matrix(_renamed(self.subclass, list(names)))

    def save(self, path: FilePath) -> None:
        """Write the subclass to a file that `read` opens.

        Args:
            path: As for `ConceptClass.save`. A .json or .npz file keeps the distance.
        """
        self.subclass.save(path)


def explain(
    cls: Any,
    measure: MeasureLike,
    distance: Any = None,
    eps: float | Fraction | str | None = None,
    goal: str = "hypothesis",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    **parameters: Any,
) -> Explanation:
    """Give the reason for a lower bound: a small subclass with the same value, and why that needs as much.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        measure: As in `solve`. One that may rise on a subclass is refused.
        distance: As in `solve`.
        eps: As in `solve`.
        goal: With `eps`, it must be "diameter".
        time_limit: Seconds, after which `NotExact` or `LimitReached` is raised, unless only the argument is left.
        memory_limit: Bytes. By default 1.5 GB.
        parameters: The measure's parameters that are not in its expression.

    >>> print(explain(["000", "100", "010", "110"], "vc"))
    vc(4x3 matrix) = 2
    These 4 concepts have that value, and no fewer do:
      c1  000
      c2  100
      c3  010
      c4  110
    They give every labelling to the instances 0, 1.
    """
    with arguments.limits(time_limit, memory_limit) as limits:
        problem = Problem.of(cls, measure_of(measure, **parameters), distance, eps, goal)
        problem.tabulate(limits)
        check_monotone(problem)
        result = run(problem, "search", limits)
        hard = hard_subclass(problem, result.value, limits)
        tagged = _renamed(hard, _tags(len(hard)))
        small = replace(problem, cls=tagged, distance=None if problem.distance is None else problem.distances)
        lines: list[str] = []
        try:
            for line in islice(_argument(small, int(result.value), limits), MAX_LINES + 1):
                lines.append(line if len(lines) < MAX_LINES else "... (the argument goes on)")
        except LimitReached as stop:
            lines.append(f"... ({stop})")
        return Explanation(result, hard, tuple(lines))


def _tags(count: int) -> list[str]:
    return [f"c{number}" for number in range(1, count + 1)]


def _renamed(cls: ConceptClass, names: Sequence[Hashable]) -> ConceptClass:
    renamed = ConceptClass.from_table(Table.of(cls.matrix, names, cls.instances, cls.coordinates), cls.name)
    renamed.win = cls.win
    return renamed


def _listed(things: Iterable[Any]) -> str:
    names = list(map(show, things))
    return ", ".join(names[:MAX_LISTED]) + (f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else "")


def _argument(problem: Problem, value: int, limits: Limits) -> Iterator[str]:
    from exactlearn.results.adversary import Adversary  # It loads PySAT.

    measure = problem.measure
    if len(problem.cls) == 1:
        return iter(["The winning guess counts."] if value else [])
    if type(measure) is WiderEquivalence and measure.hypotheses == ALL:  # Each counter-example is a mistake.
        return _by_witness(replace(problem, measure=Littlestone()), value, limits)
    if isinstance(measure, Nonadaptive):
        return _by_pairs(replace(problem, measure=measure.game), value, limits)
    if not isinstance(measure, QueryGame):
        return _by_witness(problem, value, limits)
    with suppress(TooLarge):
        if len(problem.rules(limits).queries) <= MAX_QUERIES:
            return Adversary(problem, limits).lines(value)
    return iter([f"A search of all strategies shows it. There are over {MAX_QUERIES:,} queries to reply to."])


def _by_pairs(problem: Problem, value: int, limits: Limits) -> Iterator[str]:
    """Only the pairs that fewest queries separate matter: a pair whose set holds another's comes for free."""
    rules, names = problem.rules(limits), problem.cls.concepts
    separating: dict[tuple[int, int], set[int]] = {pair: set() for pair in combinations(range(len(names)), 2)}
    for query in range(len(rules.queries)):
        replies = rules.split(rules.everyone, query).values()
        for (a, b), queries in separating.items():
            limits.check("writing the argument")
            if not any(members >> a & members >> b & 1 for members in replies):
                queries.add(query)
    yield f"Each pair needs a query to which the two have no reply in common, and no fewer than {value} serve all:"
    shown: list[set[int]] = []
    for (a, b), queries in sorted(separating.items(), key=lambda entry: len(entry[1])):
        if not any(other <= queries for other in shown):
            shown.append(queries)
            yield f"  {names[a]} and {names[b]}: {_listed(rules.queries[query] for query in sorted(queries))}"


def _by_witness(problem: Problem, value: int, limits: Limits) -> Iterator[str]:
    cls, result = problem.cls, run(problem, "search", limits)
    result.value  # noqa: B018  A search that a limit has stopped shows nothing.
    match witness := result.witness:
        case witnesses.ShatteredSet(instances):
            yield f"They give every labelling to the instances {', '.join(map(show, instances))}."
        case witnesses.MistakeTree():
            yield "The adversary walks down this tree, and always takes a label that the learner did not predict:"
            yield from (f"  {line}" for line in str(witness).splitlines())
        case witnesses.Star():
            yield f"They are a star on {value} of the instances:"
            yield from (f"  {line}" for line in str(witness).splitlines())
        case witnesses.Labelling(labels):
            yield f"Of this labelling, no fewer than {value} examples rule out all concepts but one:"
            yield f"  {witness}"
            yield from _differences(cls, np.array([cls.labels.tolist().index(label) for label in labels.values()]))
        case witnesses.TeachingMap(hardest=(concept,)):
            yield f"To teach {concept}, an example must rule out each other concept, and no fewer than {value} do:"
            yield from _differences(cls, cls.codes[cls.row_of(concept)])
        case witnesses.TeachingMap(hardest=(_, *_)):
            yield f"Each of them needs {value} or more examples to be told from the others."
        case _:
            yield f"A complete search shows that {value - 1} is not enough for them. It gives no shorter reason."


def _differences(cls: ConceptClass, codes: Any) -> Iterator[str]:
    for name, differs in zip(cls.concepts, cls.codes != codes):
        if differs.any():
            yield f"  {name} differs at {_listed(cls.instances[x] for x in np.flatnonzero(differs).tolist())}"
