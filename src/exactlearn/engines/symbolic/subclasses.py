"""Lower bounds beyond tables, from the concepts that depend on a few variables only.

A learner gains nothing from the other variables, as the adversary can copy them from the query into each contrast.
So the subclass has the value that it has on the small cube, where it fits a table.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import z3

from exactlearn.classes.concept_class import SymbolicClass
from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import TooLarge
from exactlearn.engines.symbolic.reasons import Reason
from exactlearn.formulas.metrics import Metric
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.circuits import regardless
from exactlearn_solvers.smt.solving import model_of
from exactlearn_solvers.smt.terms import Term

Solve = Callable[[Problem, str, Limits], Bounds]  # Given the name of an engine.
FEW_CONCEPTS = 16  # The z3 engine solves so few before the search has loaded.


def by_subclasses(
    problem: Problem, cls: SymbolicClass, most: int, solve: Solve, engine: str, limits: Limits
) -> Iterator[Reason]:
    """Solve the subclasses on 2, 3, ... up to `most` variables."""
    if not (cls.space.boolean and cls.space.free and z3.is_bool(cls.formula)):
        return
    # The variables of some concept go first, in case that every concept needs them.
    sample = cls.concept_at(terms.values(model_of(cls.parameter_space.constraint, limits), cls.parameters))
    used = {node.value for node, _, _ in terms.nodes(sample.formula)}
    order = sorted(range(len(cls.variables)), key=lambda index: cls.variables[index].ast.value not in used)
    switches = [parameter for parameter in cls.parameters if z3.is_bool(parameter)]
    for width in range(2, min(most, len(order) - 1) + 1):
        kept, dropped = ([cls.variables[index] for index in part] for part in (order[:width], order[width:]))
        decided = regardless(cls.formula, [*switches, *kept], dropped)
        cases = [terms.substitute(decided, kept, terms.constants(kept, x)) for x in product((0, 1), repeat=width)]
        constraint = z3.simplify(terms.all_of([cls.parameter_space.constraint, *cases]))
        if model_of(constraint, limits) is None:
            continue
        formula = z3.simplify(terms.substitute(cls.formula, dropped, [terms.false()] * len(dropped)))
        name = f"the part of {cls.name} on {', '.join(map(str, kept))}"
        small = SymbolicClass(formula, cls.parameters, kept, constraint=constraint, name=name)
        distance = problem.distance
        if isinstance(distance, Metric) and distance.weights:
            weights = distance.on(cls.space.names).weights_for(len(order))
            distance = Metric(distance.name, [weights[index] for index in order[:width]])
        try:
            part = Problem.of(small.from_table(small.tabulate(limits), name), problem.measure, distance)
            bounds = solve(part, "z3" if engine == "auto" and len(small) <= FEW_CONCEPTS else engine, limits)
        except TooLarge:
            return
        argument = f"the {len(small):,} concepts that depend only on {', '.join(map(str, kept))} need that many"
        yield Reason(int(bounds.lower), argument, _mislabelled(cls, kept, part.cls), subclass=(part, bounds))


def _mislabelled(cls: SymbolicClass, kept: Sequence[Term], table: Any) -> Term:
    """The formula that some row of the subclass's table is not the concept of `cls` that it is named after."""
    points = [terms.all_of(map(terms.equals, kept, x)) for x in product((0, 1), repeat=len(kept))]
    pins = [
        {value: terms.equals(p, value) for value in set(values)}
        for p, values in zip(cls.parameters, zip(*table.concepts))
    ]
    rows = []
    for name, row in zip(table.concepts, table.matrix.tolist()):
        listed = terms.any_of(point for point, label in zip(points, row) if label)
        wrong = z3.Or(z3.Not(cls.parameter_space.constraint), listed != cls.formula)
        rows.append(terms.all_of([*map(dict.__getitem__, pins, name), wrong]))
    return terms.any_of(rows)
