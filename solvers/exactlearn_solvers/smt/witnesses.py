"""Items that Z3 finds one at a time."""

from collections.abc import Iterator, Sequence
from operator import eq

import z3

from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.solving import projections
from exactlearn_solvers.smt.circuits import circuit_of, plain_circuit
from exactlearn_solvers.smt.solving import Model, find, solver_for
from exactlearn_solvers.smt.terms import Point, Term, all_of, any_of, truth_word, values


class Witnesses:
    """An item is a model of `formula`, and two are the same if the formulas `features` agree on them."""

    def __init__(self, formula: Term, features: Sequence[Term], limits: Limits) -> None:
        self.solver, self.limits = solver_for(formula), limits
        self._word, self._signs = truth_word(features), [(feature, z3.Not(feature)) for feature in features]

    def another(self, *assumptions: Term) -> tuple[Model, int] | None:
        """An item not returned before, with a bit for each of its features. None if no such item remains."""
        if (model := find(self.solver, self.limits, *assumptions)) is None:
            return None
        word = word_in(model, self._word)
        self.solver.add(any_of(signs[word >> index & 1] for index, signs in enumerate(self._signs)))
        return model, word


def every_item(
    formula: Term, features: Sequence[Term], variables: Sequence[Term], limits: Limits
) -> Iterator[tuple[Point, list[int]]]:
    """Yield values of `variables` for each item, and the numbers of its features. SAT is faster where it applies."""
    names = [z3.FreshBool() for _ in features]
    defined, inputs = all_of([formula, *map(eq, names, features)]), [*names, *variables]
    if all(map(z3.is_bool, variables)) and (
        built := plain_circuit(defined, inputs) or circuit_of(defined, inputs, limits)
    ):
        for model in projections(built[0].clauses(built[1]), len(inputs), len(names), limits):
            yield tuple(int(v > 0) for v in model[len(names) :]), [v - 1 for v in model[: len(names)] if v > 0]
        return
    witnesses = Witnesses(formula, features, limits)
    while found := witnesses.another():
        yield values(found[0], variables), elements(found[1])


def word_in(model: Model, word: Term) -> int:
    return int(model.eval(word, model_completion=True).as_binary_string(), 2)
