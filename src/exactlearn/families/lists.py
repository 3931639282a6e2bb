"""Decision lists."""

from functools import reduce
from itertools import combinations, product
from operator import and_
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import whole
from exactlearn.families.cube import Named, collect, literals, on_cube
from exactlearn.families.family import Family, Formula, register
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def decision_lists(m: int, k: int) -> ConceptClass:
    """The 1-decision lists with few label alternations.

    Args:
        m: the number of variables.
        k: the most alternations, the default label counted.
    """
    return on_cube(decision_lists, _decision_lists_table, _decision_lists_formula, m, whole("k", k, 0))


def _decision_lists_table(cls: Family, limits: Limits, m: int, k: int) -> Table:
    # A list is a sequence of blocks of literals, with alternating labels. It is the only one for its function
    # once the last block has two literals or more, since a lone last literal can be negated into the block before.
    def blocks(free: tuple[Any, ...], undecided: int, label: int, left: int, text: str, table: int) -> Named:
        for size in range(1, len(free) + 1) if left else ():
            for block in combinations(free, size):
                rest = tuple(pair for pair in free if pair not in block)
                for chosen in product(*block):
                    after = reduce(and_, (~literal for _, literal in chosen), undecided)
                    longer = f"{text}{' | '.join(name for name, _ in chosen)} -> {label}, "
                    decided = table | (undecided ^ after if label else 0)
                    if size > 1 or (not text and label):
                        yield f"{longer}else {1 - label}", decided | (0 if label else after)
                    yield from blocks(rest, after, 1 - label, left - 1, longer, decided)

    def lists() -> Named:
        everywhere = (1 << 2**m) - 1
        yield from (("false", 0), ("true", everywhere))
        for label in (1, 0):
            yield from blocks(tuple(literals(m)), everywhere, label, k, "", 0)

    at_least = 3**m if k else 2
    if k > 1 and m > 2:  # The lists on all m variables.
        at_least = max(at_least, 2 ** (m + 1) * min(k, m - 1, 20) ** max(m - min(k, 20) - 1, 0))
    return collect(cls, limits, m, at_least, lists())


def _decision_lists_formula(m: int, k: int) -> Formula:
    """k blocks of literals with alternating labels. An empty block saves alternations."""
    import z3

    from exactlearn.formulas.vocabulary import clause, named

    v, parameters, blocks = named(z3.Bool, "v", m), [z3.Bool("default")], min(k, m)
    formula = label = parameters[0]
    for block in range(blocks, 0, -1):
        plain, negated = (named(z3.Bool, f"block{block}_has_{sign}", m, 2 * blocks) for sign in ("v", "not_v"))
        label = z3.simplify(z3.Not(label))
        formula, parameters = z3.If(clause(plain, negated, v), label, formula), plain + negated + parameters
    return Formula(formula, parameters, v)
