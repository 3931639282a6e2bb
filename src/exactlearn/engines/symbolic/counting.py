"""Lower bounds beyond tables, from counting: each concept needs a sequence of replies to itself."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import z3

from exactlearn.classes.concept_class import SymbolicClass
from exactlearn.core.errors import TooLarge
from exactlearn.engines.symbolic.reasons import Reason
from exactlearn.formulas.spaces import Space
from exactlearn.formulas.tabulation import codes_of
from exactlearn.matrices.labels import amount
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import find, model_of, solver_for
from exactlearn_solvers.smt.terms import Number, Term

Box = list[tuple[Number, Number]]  # A range for each parameter.
OPEN_RANGE = 2**32  # Stands in for a parameter's missing bound.
_NOT_ALGEBRAIC = {z3.Z3_OP_TO_INT, z3.Z3_OP_IS_INT, z3.Z3_OP_POWER}


def by_counting(problem: Problem, cls: SymbolicClass, limits: Limits) -> Iterator[Reason]:
    """Find a box of parameters that all denote different concepts, and compare its size with that of a reply."""
    box = allowed_box(cls.parameter_space, limits)
    formula = _make_distinct(cls, box, limits)
    has_contrast = problem.game.reply_form != "label"
    dimension = sum(sort == "Real" and low < high for sort, (low, high) in zip(cls.parameter_space.sorts, box))
    if dimension:
        # A semi-algebraic set of dimension d, split by replies of dimension k, has a part of dimension d - k or more.
        if "Int" in cls.space.sorts or any(operator in _NOT_ALGEBRAIC for _, operator, _ in terms.nodes(formula)):
            return
        found = f"a box of parameters of dimension {dimension} denotes different concepts"
        each = cls.space.sorts.count("Real") if has_contrast else 0
        if not each:
            raise TooLarge(f"{problem} is infinite: {found}, and a query has finitely many replies")
        yield Reason(math.ceil(dimension / each), f"{found}, and a reply has dimension {each}", formula)
        return
    points = cls.space.size(limits) if has_contrast else 1
    if not points:
        return
    try:
        labels = len(codes_of(cls.formula, cls.space, cls.parameter_space, limits))
    except TooLarge:
        return
    count = math.prod(int(high - low + 1) for low, high in box)
    contrasts = (labels - 1) * (points - 1)
    each = labels * (1 + contrasts)
    bound = next(rounds for rounds in range(count.bit_length() + 1) if each**rounds >= count)
    found = f"a box of {amount(count)} or more parameter values denotes different concepts"
    yield Reason(bound, f"{found}, and a query has at most {each:,} replies", formula)


def inside(parameters: Sequence[Term], box: Box) -> list[Term]:
    return [
        (terms.true() if low < high else terms.equals(p, low))
        if z3.is_bool(p)
        else z3.And(terms.number(low) <= p, p <= terms.number(high))
        for p, (low, high) in zip(parameters, box)
    ]


def allowed_box(space: Space, limits: Limits) -> Box:
    """Halve the variables' ranges until the constraint holds throughout."""
    parameters, constraint = space.variables, space.constraint
    sample = terms.values(model_of(constraint, limits), parameters)
    box = [
        (value - OPEN_RANGE if low is None else low, value + OPEN_RANGE if high is None else high)
        for value, (low, high) in zip(sample, space.ranges(limits))
    ]
    allowed, forbidden = solver_for(constraint), solver_for(z3.Not(constraint))

    def narrow(index: int, side: tuple[Number, Number]) -> None:
        box[index] = side
        for solver in (allowed, forbidden):
            solver.add(*inside([parameters[index]], [side]))

    for index, side in enumerate(box):
        narrow(index, side)
    numeric = [index for index, parameter in enumerate(parameters) if not z3.is_bool(parameter)]
    for _ in range(64 * len(box) + 1):
        # A forbidden corner tells best which half to drop.
        at_corner = [z3.Or([terms.equals(parameters[index], end) for end in box[index]]) for index in numeric]
        model = find(forbidden, limits, *at_corner)
        if model is None:
            model = find(forbidden, limits)
        if model is None:
            return box
        point = terms.values(model, parameters)
        pins = list(map(terms.equals, parameters, point))
        find(allowed, limits, *pins)
        core = {pin.get_id() for pin in allowed.unsat_core()}
        index = max((i for i, pin in enumerate(pins) if pin.get_id() in core), key=lambda i: (box[i][1] - box[i][0], i))
        low, high = box[index]
        if z3.is_real(parameters[index]):
            below: Number = Fraction(low + high, 2)
            above = below
        else:
            below = (low + high) // 2
            above = below + 1
        away, near = (low, below), (above, high)
        if point[index] <= below:
            away, near = near, away
        is_empty = find(allowed, limits, *inside([parameters[index]], [away])) is None
        narrow(index, near if is_empty else away)
    return [(value, value) for value in sample]


def _make_distinct(cls: SymbolicClass, box: Box, limits: Limits) -> Term:
    """Fix parameters in `box` until it denotes different concepts. Return the unsatisfiable formula that says so."""
    first, second = (terms.copies(cls.parameters, tag) for tag in ("first", "second"))
    x = terms.copies(cls.variables, "x")
    agree = z3.Implies(cls.space.holds(x), cls.label(first, x) == cls.label(second, x))
    if cls.space.boolean:  # A quantifier is slow here, and the instances around two corners tell most concepts apart.
        ends = [[terms.constant(x[0], bit)] for bit in (0, 1)]
        points = [end * len(x) for end in ends]
        points += [end * i + other + end * (len(x) - 1 - i) for end, other in (ends, ends[::-1]) for i in range(len(x))]
        cases = []
        for point in points:
            limits.check()
            cases.append(z3.simplify(terms.substitute(agree, x, point)))
        agree = terms.all_of(cases)
    else:
        agree = z3.ForAll(x, agree)
    alike = narrow_until_unlike(agree, first, second, box, limits, z3.SimpleSolver if cls.space.boolean else z3.Solver)
    return z3.Or(alike, z3.And(*inside(first, box), z3.Not(cls.parameter_space.holds(first))))


def narrow_until_unlike(
    agree: Term, first: Sequence[Term], second: Sequence[Term], box: Box, limits: Limits, kind: Any = z3.SimpleSolver
) -> Term:
    """Fix sides of `box` until no two of its points `agree`. Return the unsatisfiable formula that two do."""
    formulas = [agree, terms.any_of(a != b for a, b in zip(first, second)), *inside(first, box), *inside(second, box)]
    solver = solver_for(*formulas, kind=kind)
    while (model := find(solver, limits)) is not None:
        pairs = list(zip(terms.values(model, first), terms.values(model, second)))
        index = max(i for i, (a, b) in enumerate(pairs) if a != b)
        box[index] = (box[index][0],) * 2
        fixed = inside([first[index], second[index]], [box[index]] * 2)
        solver.add(*fixed)
        formulas += fixed
    return terms.all_of(formulas)
