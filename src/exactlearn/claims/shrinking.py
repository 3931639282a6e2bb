"""Making a counterexample smaller."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from exactlearn.claims.local_search import Climber
from exactlearn.claims.orderings import shortest_paths
from exactlearn.claims.quantities import MAX_BATCHED, values_on
from exactlearn.claims.questions import Counterexample, Question
from exactlearn_solvers.runtime.limits import Limits


def ever_smaller(
    question: Question, found: Counterexample, min_instances: int, seed: int, limits: Limits
) -> Iterator[Counterexample]:
    """Yield smaller counterexamples. From the last, no instance and no concept can be dropped."""

    def breaks(smaller: Counterexample) -> bool:
        table, distance = smaller
        if not question.admits(table[None], limits)[0]:
            return False
        if question.opaque:
            return not question.passes(table, distance, limits)
        quantities = question.claim.quantities.items()
        return question.fails({name: values_on(q, table[None], limits, distance).tolist()[0] for name, q in quantities})

    # A climb also changes labels, and so gets further. It takes only small tables, and drops vertices unchecked.
    while len(found[0]) > MAX_BATCHED or question.on_graphs:
        if not (smaller := next(filter(breaks, _one_less(question, found, min_instances)), None)):
            return
        yield (found := smaller)
    yield Climber(question, (seed,), limits).shrink(found, min_instances)


def _one_less(question: Question, found: Counterexample, min_instances: int) -> Iterator[Counterexample]:
    table, distance = found
    concepts, instances = table.shape
    for x in range(instances if instances > min_instances and (question.every_distance or distance is None) else 0):
        kept = np.delete(np.arange(instances), x)
        rest: Any = None if distance is None else distance[np.ix_(kept, kept)]
        if not question.on_graphs or ((shortest_paths(rest == 1) == rest) & (rest < len(kept))).all():
            yield np.unique(table[:, kept], axis=0), rest
    for row in range(concepts if concepts > 1 else 0):
        yield np.delete(table, row, axis=0), distance
