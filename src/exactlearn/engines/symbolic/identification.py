"""Whether a fixed list of queries identifies every concept of a class."""

import math
from collections.abc import Hashable, Iterable
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from exactlearn.core import arguments
from exactlearn.core.errors import InputError, Interrupted
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.core.verdict import Verdict
from exactlearn.engines.symbolic.confusable import Twins, as_query, formula_for, problem_of
from exactlearn.formulas.concept import Concept
from exactlearn.formulas.metrics import TableMetric
from exactlearn.formulas.spaces import Columns
from exactlearn.measures.problem import Problem
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.smt import terms


class Confusion(NamedTuple):
    """Two concepts that could both give `replies`, one per query, though they differ at `instance`."""

    first: Concept
    second: Concept
    replies: tuple[Reply, ...]
    instance: Hashable


def identifies(cls: Any, measure: str, queries: Any, distance: Any = None, time_limit: float | None = None) -> Verdict:
    """Prove that the replies to `queries` always leave one concept, or return a `Confusion` as the witness.

    `measure` is mq, cs_min or cs_prox. A query is an instance, or under cs_prox a pair (instance, radius).
    A family or a `SymbolicClass` is not tabulated. The verdict is unknown if time runs out or Z3 cannot decide.

    >>> from exactlearn import families
    >>> identifies(families.monomials(20), "cs_min", [(0,) * 20, (1,) * 20]).status
    'proved'
    """
    problem = problem_of(cls, measure, distance)
    if isinstance(queries, str) or not isinstance(queries, Iterable):
        raise InputError(f"the queries must be a list, not {queries!r}")
    asked = [as_query(query, problem.measure.name) for query in queries]
    count = "the query identifies" if len(asked) == 1 else f"the {len(asked)} queries identify"
    statement = f"{count} every concept in {problem}"

    def job() -> Verdict:
        confusion = (_by_formula if formula_for(problem) else _by_table)(problem, asked, limits)
        if confusion is None:
            return Verdict("proved", statement, "no two different concepts could give the same replies")
        first, second, replies, instance = confusion
        lines = [f"{first} and {second} differ at {show(instance)}" + ", yet both could reply:" * bool(asked)]
        lines += [f"  {query}: {reply}" for query, reply in zip(asked, replies)]
        return Verdict("refuted", statement, "\n".join(lines), confusion)

    with arguments.limits(time_limit) as limits:
        try:
            return supervised(job, limits)
        except LimitReached as stop:
            return Verdict("unknown", statement, str(stop))
        except KeyboardInterrupt:
            raise Interrupted(Verdict("unknown", statement, "interrupted")) from None


def _by_formula(problem: Problem, queries: list[Query], limits: Limits) -> Confusion | None:
    twins = Twins(problem)
    rounds = [twins.ask(query, limits) for query in queries]
    if (model := twins.model(limits, twins.apart)) is None:
        return None
    first, second = (twins.concept(model, parameters) for parameters in twins.pair)
    replies = tuple(twins.reply(model, round) for round in rounds)
    return Confusion(first, second, replies, terms.values(model, twins.instance))


def _by_table(problem: Problem, queries: list[Query], limits: Limits) -> Confusion | None:
    cls, rules, splits = problem.cls, problem.rules(limits), []
    for query in queries:
        number = x = cls.column_of(query.instance)
        if query.radius is not None:  # An instance's queries are numbered by the rank of the radius.
            numbers = [number for number, known in enumerate(rules.queries) if known.instance == cls.instances[x]]
            rank = -1 if query.radius == math.inf else TableMetric(problem.distances).reach((x,), query.radius)
            number = numbers[int(rank)]
        splits.append(rules.split(rules.everyone, number))
    for row in range(len(cls)):
        limits.check()
        twins = rules.everyone ^ 1 << row
        for split in splits:
            twins &= reduce(or_, (givers for givers in split.values() if givers >> row & 1))
        if twins:
            rows, columns = (row, elements(twins)[0]), Columns(cls)
            both = 1 << rows[0] | 1 << rows[1]
            first, second = (Concept.on(columns, columns.formula_of(r), cls.concepts[r], cls.distance) for r in rows)
            replies = tuple(next(reply for reply in split if split[reply] & both == both) for split in splits)
            return Confusion(first, second, replies, cls.instances[(cls.codes[row] != cls.codes[rows[1]]).argmax()])
    return None
