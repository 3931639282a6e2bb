"""Sample compression schemes, as in `dimensions.compression`, decided by SAT.

For keys of at most k cells, the formula has these variables and clauses.

    gives(K, c)     the labelling of the key K has the cell c
    keeps(S, K)     the sample S is compressed to its key K

    keeps(S, K1) or keeps(S, K2) or ...     for each sample S of a row, over all its keys
    not keeps(S, K) or gives(K, c)          for each cell c of S
    not gives(K, c) or not gives(K, d)      for two cells of one column

A sample gets its clauses only once a model has failed on it, so a refutation refutes the whole formula too.
"""

from collections.abc import Callable, Iterator
from itertools import count
from math import comb

from pysat.solvers import Glucose4

from exactlearn_solvers.dimensions.compression import Samples, Scheme, Work, singles
from exactlearn_solvers.dimensions.scheme_walk import can_walk, walked
from exactlearn_solvers.runtime.limits import LimitReached
from exactlearn_solvers.sat.solving import BYTES_PER_CLAUSE, CONFLICTS_PER_SLICE

SAMPLES_PER_ROUND = 100
WORK_PER_CONFLICT = 40
BYTES_PER_KEY = 400
WORK_RATIO = 4  # How much more work a size gets than the next larger one.
HEAD_START = 150_000
SAT, HALVING, WALK = range(3)


def scheme_within(samples: Samples, most: int, memory: int) -> Work[Scheme | None]:
    """Return a scheme whose keys have at most `most` cells, or None if there is none."""
    if most == 0:
        return {0: samples.rows[0]} if len(samples.rows) == 1 else None
    for reference in samples.references:
        fallback = samples.closure(reference)
        misfits, scheme = yield from samples.misfits(fallback, most, 1)
        if not misfits:
            return scheme
    peeled = yield from samples.peeled()
    if len(peeled) == len(samples.rows):
        left, scheme = yield from samples.misfits(lambda key: peeled.get(key, 0), most, 1)
        if not left:
            return scheme
    gives: dict[int, dict[int, int]] = {}
    fresh = count(1)

    def clauses(sample: int) -> Iterator[list[int]]:
        keeps = {key: next(fresh) for key in samples.keys(sample, most)}
        yield list(keeps.values())
        cells = list(singles(sample))
        for key, kept in keeps.items():
            own = gives.setdefault(key, {})
            for cell in cells:
                if cell not in own:
                    rivals = [own[other] for other in singles(samples.column(cell)) if other in own]
                    own[cell] = next(fresh)
                    yield from ([-own[cell], -rival] for rival in rivals)
                yield [-kept, own[cell]]

    def labelling(key: int) -> int:
        """What the model gives, and elsewhere the closure."""
        if key not in decoded:
            labels = fallback(key)
            for cell, variable in gives.get(key, {}).items():
                if model[variable - 1] > 0:
                    labels = labels & ~samples.column(cell) | cell
            decoded[key] = labels
        return decoded[key]

    with Glucose4() as solver:
        while misfits:
            for sample in misfits:
                solver.append_formula(added := list(clauses(sample)))
                yield len(added)
                if solver.nof_clauses() * BYTES_PER_CLAUSE > memory:
                    raise LimitReached("the formula outgrew the memory limit")
            answer = None
            while answer is None:
                solver.conf_budget(CONFLICTS_PER_SLICE)
                answer = solver.solve_limited(expect_interrupt=True)
                yield WORK_PER_CONFLICT * CONFLICTS_PER_SLICE * (answer is None) + solver.nof_clauses() // 16
            if not answer:
                return None
            model = solver.get_model()
            decoded: Scheme = {}
            misfits, scheme = yield from samples.misfits(labelling, most, SAMPLES_PER_ROUND)
    return scheme


def narrowing(
    samples: Samples, lower: int, upper: int, memory: int, check: Callable[[], None]
) -> Iterator[tuple[int, int, Scheme | None] | None]:
    """Yield ever closer bounds, with any scheme that achieves the upper one. That must start at log2 of the rows.

    The searches take turns, so that a hard size does not keep a stopped search from its upper bound. Once they have
    proved slow, None is yielded, and then a walk per size joins them.
    """
    width, memory = samples.table.shape[1], memory // 2
    most_keys = memory // (BYTES_PER_KEY + 64 * width)
    searches = {(SAT, size): scheme_within(samples, size, memory >> size - lower) for size in range(lower, upper)}
    spent = {(SAT, size): comb(width, size) for size in range(lower, upper)}
    searches[HALVING, upper], spent[HALVING, upper] = samples.halving(most_keys), 0
    best, stopped = None, LimitReached("the scheme outgrew the memory limit")
    work, may_walk = 0, can_walk(samples)

    def cost(name: tuple[int, int]) -> int:
        kind, size = name
        if kind == WALK:
            return spent[name] << max(size - lower - 1, 0)
        return spent[name] * WORK_RATIO ** (size - lower if kind == SAT else 1)

    while lower < upper or best is None:
        if may_walk and work >= HEAD_START:
            yield None
            may_walk, sizes = False, range(max(lower, 1), upper)
            for size in sizes:
                searches[WALK, size], spent[WALK, size] = walked(samples, size, memory // len(sizes), most_keys), 0
        names = [name for name in searches if (best is None if name[0] == HALVING else lower <= name[1] < upper)]
        if not names:
            raise stopped
        kind, size = name = min(names, key=cost)
        try:
            for _ in range(16):
                check()
                spent[name] += (step := next(searches[name]))
                work += step
            continue
        except StopIteration as done:
            if done.value is not None:
                best, upper = done.value, max(key.bit_count() for key in done.value)
            elif kind == SAT:
                lower = size + 1
        except LimitReached as error:
            check()  # Only a lack of memory leaves the other searches a chance.
            stopped = error
        del searches[name]
        yield lower, upper, best
