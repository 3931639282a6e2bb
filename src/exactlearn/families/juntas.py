"""Functions on the Boolean cube that depend on few variables."""

from functools import reduce
from itertools import combinations, product
from math import comb
from operator import and_, or_

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import whole
from exactlearn.families.cube import Named, collect, literals, on_cube
from exactlearn.families.family import Family, register
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def juntas(m: int, k: int) -> ConceptClass:
    """The functions on {0,1}^m that depend on at most k variables, both constants included.

    Each is named by those variables and its truth table on them: "v1 v3: 0110" is v1 ⊕ v3.

    Args:
        m: the number of variables.
        k: the most variables that matter.
    """
    return on_cube(juntas, _juntas_table, None, m, whole("k", k, 0))


def _juntas_table(cls: Family, limits: Limits, m: int, k: int) -> Table:
    def functions() -> Named:
        yield from (("false", 0), ("true", (1 << 2**m) - 1))
        seen = {0, (1 << 2**m) - 1}
        for size in range(1, k + 1):
            for chosen in combinations(literals(m), size):
                named = [(" ".join(name for (name, _), _ in chosen) + ": ", 0)]
                for point in product(*((negated, plain) for (_, plain), (_, negated) in chosen)):
                    labels = ("0", 0), ("1", reduce(and_, point))
                    named = [(name + label, table | part) for name, table in named for label, part in labels]
                yield from (pair for pair in named if pair[1] not in seen)
                seen.update(table for _, table in named)

    k = min(k, m)
    # At least half of the functions of k variables depend on them all.
    return collect(cls, limits, m, comb(m, k) * 2 ** (2 ** min(k, 6) - 1), functions())


@register
def group_testing(n: int, d: int) -> ConceptClass:
    """The sets of at most d defectives among n items, the empty one included.

    An instance is a pool of items, as a point of {0,1}^n. It is positive if it holds a defective.

    Args:
        n: the number of items.
        d: the most defectives.
    """
    return on_cube(group_testing, _group_testing_table, None, whole("n", n), whole("d", d, 0))


def _group_testing_table(cls: Family, limits: Limits, n: int, d: int) -> Table:
    sizes = range(min(d, n) + 1)

    def defectives() -> Named:
        pools = {str(item): table for item, ((_, table), _) in enumerate(literals(n), 1)}
        for items in (items for size in sizes for items in combinations(pools, size)):
            yield f"{{{', '.join(items)}}}", reduce(or_, map(pools.__getitem__, items), 0)

    return collect(cls, limits, n, sum(comb(n, size) for size in sizes[:64]), defectives())
