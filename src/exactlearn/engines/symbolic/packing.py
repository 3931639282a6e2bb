"""Lower bounds beyond tables, for a class in which each query has a reply that rules out at most one concept.

Such a packing of N concepts needs N - 1 queries. Both the rule and N are claims of the form "for every instance there
is". Each is proved by guessing a term for what there is, and improving it until Z3 finds no counterexample.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import z3

from exactlearn.classes.concept_class import SymbolicClass
from exactlearn.core.errors import InputError
from exactlearn.engines.symbolic.counting import Box, allowed_box, inside, narrow_until_unlike
from exactlearn.engines.symbolic.reasons import Reason
from exactlearn.formulas.concept import Concept
from exactlearn.formulas.spaces import Space
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import find, infimum, solver_for
from exactlearn_solvers.smt.terms import Point, Term

MAX_TIES = 8  # Nearest contrasts that are tried, per query and concept.
MAX_TRIES = 64  # Counterexamples to the adversary's replies, or to one more concept.


def by_packing(problem: Problem, cls: SymbolicClass, limits: Limits) -> Iterator[Reason]:
    if cls.space.real or len(three := _different_concepts(cls, limits)) < 3:
        return
    if (unanswered := _Adversary(problem, cls).unanswered(three[:2], limits)) is None:
        return
    try:
        count, miscounted = _count(cls, three, limits)
    except InputError:  # A guessed term made the formula divide by zero.
        return
    argument = f"the class has {count:,} or more concepts, and each query has a reply that rules out at most one"
    yield Reason(count - 1, argument, z3.Or(unanswered, miscounted))


def _different_concepts(cls: SymbolicClass, limits: Limits) -> list[Concept]:
    """Three, if there are as many."""
    solver, found = solver_for(cls.parameter_space.constraint), list[Concept]()
    while len(found) < 3 and (model := find(solver, limits)) is not None:
        found.append(cls.concept_at(terms.values(model, cls.parameters)))
        x = terms.copies(cls.variables, f"differs{len(found)}")
        other = terms.substitute(found[-1].formula, cls.variables, x)
        solver.add(cls.space.holds(x), cls.label(cls.parameters, x) != other)
    return found


def _moved(x: Sequence[Term], start: Sequence[Term], end: Sequence[Term]) -> list[Term]:
    """The point x + end - start, where Booleans add modulo 2."""
    return [z3.simplify(z3.Xor(a, z3.Xor(b, c)) if z3.is_bool(a) else a + c - b) for a, b, c in zip(x, start, end)]


class _Adversary:
    """Replies as terms in the query `x`: a label, and a contrast that is fixed or moves with x.

    Under cs_prox it gives the same contrast, or ω if that is beyond the radius, which rules out no more.
    """

    def __init__(self, problem: Problem, cls: SymbolicClass) -> None:
        self.cls, self.x = cls, terms.copies(cls.variables, "query")
        self.metric = None if problem.game.reply_form == "label" else cls.space.metric(problem.distance)
        self.count = 0

    def unanswered(self, pair: Sequence[Concept], limits: Limits) -> Term | None:
        """The unsatisfiable formula that all its replies to some query rule out two concepts. None if that stays true.

        A reply that rules out at most one concept is a reply of one of any two, so those of `pair` are all to try.
        """
        formulas = [self.cls.space.holds(self.x)]
        solver = solver_for(*formulas)
        for _ in range(MAX_TRIES):
            if (model := find(solver, limits)) is None:
                return terms.all_of(formulas)
            query = terms.values(model, self.x)
            here = list(map(terms.equals, self.x, query))
            replies = (forms for concept in pair for forms in self._failures(concept, query, limits))
            good = next((forms for forms in replies if find(solver_for(forms[0], *here), limits) is None), None)
            if good is None:
                return None
            solver.add(*good)
            formulas += good
        return None

    def _failures(self, concept: Concept, query: Point, limits: Limits) -> Iterator[list[Term]]:
        """For each reply of the concept, and each way to carry it to other queries, the formula that it fails."""
        space = self.cls.space
        x = space.constants(query)
        label = z3.simplify(terms.substitute(concept.formula, space.variables, x))
        points = concept.contrasts(query, self.metric, math.inf, limits)[1] if self.metric else iter(())
        has_contrast = False
        for point in islice(points, MAX_TIES):
            has_contrast, y = True, space.constants(point)
            other = z3.simplify(terms.substitute(concept.formula, space.variables, y))
            yield [self._rules_out_two(label, contrast, other) for contrast in (_moved(self.x, x, y), y)]
        if not has_contrast:
            yield [self._rules_out_two(label)]

    def _rules_out_two(self, label: Term, y: Sequence[Term] = (), other: Term = None) -> Term:
        cls, self.count = self.cls, self.count + 1
        first, second = (terms.copies(cls.parameters, f"{tag}{self.count}") for tag in ("first", "second"))
        where = terms.copies(cls.variables, f"where{self.count}")
        formulas = [cls.space.holds(where), cls.label(first, where) != cls.label(second, where)]
        for side, parameters in enumerate((first, second)):
            reasons = [cls.label(parameters, self.x) != label]
            if self.metric:
                z = terms.copies(cls.variables, f"nearer{self.count}_{side}")
                is_nearer = self._cost(z) < self._cost(y) if y else terms.true()
                reasons.append(z3.And(cls.space.holds(z), cls.label(parameters, z) != label, is_nearer))
            if y:
                reasons += [z3.Not(cls.space.holds(y)), cls.label(parameters, y) != other]
            formulas += [cls.parameter_space.holds(parameters), terms.any_of(reasons)]
        return terms.all_of(formulas)

    def _cost(self, y: Sequence[Term]) -> Term:
        """A named distance depends only on the difference of two points."""
        assert self.metric
        origin = (0,) * len(y)
        return self.metric.term(origin, _moved(terms.constants(y, origin), self.x, y))


def _count(cls: SymbolicClass, three: Sequence[Concept], limits: Limits) -> tuple[int, Term]:
    """A number of different concepts, and the unsatisfiable formula that they are not.

    In a packing, at most one concept is odd at an instance: it differs there from the majority of any three. So we
    look for a box of instances that each have an odd concept of their own, and then for one more concept.
    """
    x, (a, b, c) = cls.variables, (concept.formula for concept in three)
    is_odd = z3.And(cls.space.constraint, cls.parameter_space.constraint, cls.formula != z3.If(a == b, a, c))
    owner = _solved(is_odd, cls.parameters, x, limits)
    is_owned = terms.substitute(is_odd, cls.parameters, owner)
    box = allowed_box(Space(x, is_owned), limits)
    first, second = (terms.copies(x, tag) for tag in ("first", "second"))
    owners = [[terms.substitute(term, x, point) for term in owner] for point in (first, second)]
    agree = [cls.label(owners[0], point) == cls.label(owners[1], point) for point in (first, second)]
    alike = narrow_until_unlike(terms.all_of(agree), first, second, box, limits, z3.Solver)
    wrong = [alike, z3.And(*inside(x, box), z3.Not(is_owned))]
    count = math.prod(int(high - low + 1) for low, high in box)
    if (repeated := _one_more(cls, owner, box, limits)) is not None:
        return count + 1, terms.any_of([*wrong, repeated])
    return count, terms.any_of(wrong)


def _affine(coefficients: Sequence[Term], x: Sequence[Term]) -> Term:
    """A constant plus a multiple of each coordinate. A Boolean one adds the Boolean coordinates modulo 2."""
    constant, *factors = coefficients
    if z3.is_bool(constant):
        parts = [z3.And(a, b) for a, b in zip(factors, x) if z3.is_bool(b)]
        return z3.simplify(terms.folded(z3.Xor, [constant, *parts]))
    return z3.simplify(z3.Sum(constant, *(z3.If(b, a, 0) if z3.is_bool(b) else a * b for a, b in zip(factors, x))))


def _solved(formula: Term, unknowns: Sequence[Term], x: Sequence[Term], limits: Limits) -> list[Term]:
    """Affine terms in x for the unknowns of a satisfiable formula. If some do, they solve it at each x that can be."""
    rows = [terms.copies([unknown] * (len(x) + 1), f"factor{index}") for index, unknown in enumerate(unknowns)]
    fitting, solvable, guess = solver_for(), solver_for(formula), list(unknowns)
    model = find(solvable, limits)
    for _ in range(4 * (len(x) + 1)):  # That many points in general position fix an affine map four times over.
        point = terms.constants(x, terms.values(model, x))
        fitting.add(terms.substitute(formula, [*unknowns, *x], [*(_affine(row, point) for row in rows), *point]))
        if (fit := find(fitting, limits)) is None:
            break
        guess = [_affine(terms.constants(row, terms.values(fit, row)), x) for row in rows]
        if (model := find(solvable, limits, z3.Not(terms.substitute(formula, unknowns, guess)))) is None:
            break
    return guess


def _one_more(cls: SymbolicClass, owner: Sequence[Term], box: Box, limits: Limits) -> Term | None:
    """The unsatisfiable formula that one more concept agrees with an owner at its instance, if there is one."""
    x, within = cls.variables, terms.all_of(inside(cls.variables, box))
    beyond = []  # The owners' ranges say where to look.
    for parameter, term in zip(cls.parameters, owner):
        own, value = (z3.If(one, 1, 0) if z3.is_bool(one) else one for one in (parameter, term))
        beyond += [sign * own < terms.number(infimum(within, sign * value, limits) or 0) for sign in (1, -1)]
    agrees = z3.And(within, cls.formula == cls.label(owner, x))
    candidates = solver_for(cls.parameter_space.constraint, terms.any_of(beyond))
    for _ in range(MAX_TRIES):
        if (model := find(candidates, limits)) is None:
            break
        values = cls.parameter_space.constants(terms.values(model, cls.parameters))
        repeated = terms.substitute(agrees, cls.parameters, values)
        if (model := find(solver_for(repeated), limits)) is None:
            return repeated
        candidates.add(z3.Not(terms.substitute(agrees, x, terms.constants(x, terms.values(model, x)))))
    return None
