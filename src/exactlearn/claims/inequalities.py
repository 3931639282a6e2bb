"""How the measures of a binary class bound one another."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from exactlearn.claims.orderings import every_distance
from exactlearn.claims.quantities import column, quantity_of
from exactlearn.claims.statements import Case, Values, claim, statement
from exactlearn.claims.universe import Universe, class_of, tables_of
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch

claim("inequality-sd-cs-min", "⌈sd/2⌉ ≤ cs_min", "ceil(sd/2) <= cs_min")
claim("inequality-cs-min-cs-prox", "cs_min ≤ cs_prox", "cs_min <= cs_prox", max_concepts=6)
claim("inequality-cs-prox-mq", "cs_prox ≤ mq", "cs_prox <= mq")
claim("inequality-sd-cs-dyn", "⌈sd/2⌉ ≤ cs_dyn", "ceil(sd/2) <= cs_dyn")
claim("inequality-mistakes", "nctd ≤ rtd ≤ sd ≤ littlestone ≤ eq", "nctd <= rtd <= sd <= littlestone <= eq")
claim("inequality-teaching", "rtd ≤ td ≤ xtd ≤ mq", "rtd <= td <= xtd <= mq")
claim("inequality-shattering", "vc ≤ littlestone ≤ ⌊log₂ |C|⌋", "vc <= littlestone <= floor(log2(concepts))")


# `refute` relies on this to pass over distances, so here each one is solved.
@statement(
    "inequality-discrete",
    "cs_min is largest under the discrete distance",
    "every binary class on up to 3 instances under every distance, and on 4 under every 500th",
)
def _(value: Values) -> Iterator[Case]:
    cs_min = quantity_of("cs_min")
    for n in range(1, 5):
        distances = list(islice(every_distance(n, metric=False), 0, None, 1 if n < 4 else 500))
        for masks in Universe(n, "permutations").chunks(4096, value.limits):
            batch = Batch(tables_of(masks, n), value.limits)
            excess = np.array([column(cs_min, batch, Distance("matrix", ranks)) for ranks in distances])
            excess -= column(cs_min, batch, Distance("discrete", 1 - np.eye(n, dtype=np.int64)))
            for table, own in zip(batch.tables, excess.T):
                cls = class_of(table, distances[own.argmax()])
                yield Case(cls, own.max() <= 0 or value(cls, "cs_min") <= value(cls, "cs_min", distance="discrete"))
