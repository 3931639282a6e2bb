"""Whether a fixed list of queries identifies every concept of a class."""

from collections.abc import Hashable, Iterable
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.core.stopping import keeping
from exactlearn.core.verdict import Verdict
from exactlearn.engines.symbolic.confusable import ConfusablePair, as_query, formula_for, problem_of
from exactlearn.formulas.concept import Concept
from exactlearn.formulas.spaces import Columns
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.problem import Problem
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.smt import terms


class Confusion(NamedTuple):
    """Two concepts that could both give `replies`, one per query, though they differ at `instance`."""

    first: Concept
    second: Concept
    replies: tuple[Reply, ...]
    instance: Hashable


def identifies(
    cls: Any, measure: MeasureLike, queries: Iterable[Any], distance: Any = None, time_limit: float | None = None
) -> Verdict:
    """Prove that the replies to `queries` always leave one concept, or return a `Confusion` as the witness.

    The verdict is unknown if time runs out or Z3 cannot decide.

    Args:
        cls: A matrix, or a family or `SymbolicClass`, which is not tabulated.
        measure: "mq", "cs_min" or "cs_prox".
        queries: Instances, or under cs_prox pairs of an instance and a radius.
        distance: As for `solve`. One that is neither a name nor a `Metric` needs the class's table.
        time_limit: Seconds.

    >>> from exactlearn import families
    >>> identifies(families.monomials(20), "cs_min", [(0,) * 20, (1,) * 20]).status
    'proved'
    """
    problem = problem_of(cls, measure, distance)
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        raise InputError(f"the queries must be a list, not {queries!r}")
    asked = [as_query(query, problem.game) for query in queries]
    count = "the query identifies" if len(asked) == 1 else f"the {len(asked)} queries identify"
    statement = f"{count} every concept in {problem}"

    def job() -> Verdict:
        confusion = (_by_formula if formula_for(problem) else _by_table)(problem, asked, limits)
        if confusion is None:
            return Verdict("proved", statement, "no two different concepts could give the same replies")
        first, second, replies, instance = confusion
        lines = [f"{first} and {second} differ at {show(instance)}"]
        if asked:
            lines[0] += ", yet both could reply:"
        lines += [f"  {query}: {reply}" for query, reply in zip(asked, replies)]
        return Verdict("refuted", statement, "\n".join(lines), confusion)

    with arguments.limits(time_limit) as limits:
        with keeping(lambda: Verdict("unknown", statement, "interrupted")) as stop:
            return supervised(job, limits)
        return Verdict("unknown", statement, stop.reason)


def _by_formula(problem: Problem, queries: list[Query], limits: Limits) -> Confusion | None:
    pair = ConfusablePair(problem)
    rounds = [pair.ask(query, limits) for query in queries]
    if (model := pair.model(limits, pair.apart)) is None:
        return None
    first, second = (pair.concept(model, parameters) for parameters in pair.parameters)
    replies = tuple(pair.reply(model, round) for round in rounds)
    return Confusion(first, second, replies, terms.values(model, pair.instance))


def _by_table(problem: Problem, queries: list[Query], limits: Limits) -> Confusion | None:
    cls = problem.cls
    rules: Any = problem.rules(limits)
    splits = [rules.split(rules.everyone, rules.number(query)) for query in queries]
    for row in range(len(cls)):
        limits.check()
        confused = rules.everyone ^ 1 << row
        for split in splits:
            confused &= reduce(or_, (givers for givers in split.values() if givers >> row & 1))
        if confused:
            rows = row, elements(confused)[0]
            columns = Columns(cls)
            both = 1 << rows[0] | 1 << rows[1]
            first, second = (Concept.on(columns, columns.formula_of(r), cls.concepts[r], cls.distance) for r in rows)
            replies = tuple(next(reply for reply in split if split[reply] & both == both) for split in splits)
            return Confusion(first, second, replies, cls.instances[(cls.codes[row] != cls.codes[rows[1]]).argmax()])
    return None
