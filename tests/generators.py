"""Small random classes and distances for the property tests."""

import os

import numpy as np
from hypothesis import strategies as st

ROUNDS = int(os.environ.get("EXACTLEARN_ROUNDS", "25"))


@st.composite
def matrices(draw, max_concepts=10, max_instances=5, max_labels=3):
    """Distinct rows."""
    instances, labels = draw(st.integers(1, max_instances)), draw(st.integers(2, max_labels))
    row = st.tuples(*[st.integers(0, labels - 1)] * instances)
    most = min(max_concepts, labels**instances)
    return draw(st.lists(row, min_size=draw(st.integers(1, max(1, most * 2 // 3))), max_size=most, unique=True))


@st.composite
def matrices_with_distance(draw, **sizes):
    """The distance has ties and zeros, is asymmetric, and has a diagonal that must be ignored."""
    matrix = draw(matrices(**sizes))
    count = len(matrix[0])
    row = st.lists(st.integers(0, 3), min_size=count, max_size=count)
    return matrix, draw(st.lists(row, min_size=count, max_size=count))


def symmetric_class(seed):
    """A class on a cycle, closed under some of the cycle's symmetries and perhaps under renaming the labels."""
    random = np.random.default_rng(seed)
    count, labels = int(random.integers(4, 9)), int(random.choice([2, 2, 3]))
    step = int(random.choice([s for s in (1, 2, 3, 4) if count % s == 0 and s < count]))
    rows = (random.random((3, count)) < random.uniform(0.2, 0.6)) * random.integers(1, labels, (3, count))
    rows = np.vstack([np.roll(rows, shift, axis=1) for shift in range(0, count, step)])
    rows = [rows, np.vstack([rows, rows[:, ::-1]]), np.vstack([rows, labels - 1 - rows])][seed % 3]
    gaps = (np.arange(count)[None, :] - np.arange(count)[:, None]) % count
    distance = [np.minimum(gaps, count - gaps), random.integers(0, 3, count)[gaps]][seed % 2]
    return np.unique(rows, axis=0), distance
