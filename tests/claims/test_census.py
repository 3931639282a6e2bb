from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import brute_force_dimensions as brute
import exactlearn as el
from batches import values_under
from exactlearn import lrc
from exactlearn.claims.quantities import quantity_of, symmetry_of
from exactlearn.claims.universe import Universe
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from registered import MEASURES

LINE = [[abs(x - y) for y in range(4)] for x in range(4)]


def rows_of(text):
    return [tuple(map(int, row)) for row in text.split()]


def test_sizes_match_the_oeis():
    assert [len(el.census(n, ["sd"])) for n in range(1, 5)] == [2, 5, 21, 401]  # A000616
    assert [len(el.census(n, ["cs_dyn"])) for n in range(1, 5)] == [3, 11, 79, 3983]  # A003180
    assert len(el.census(4, ["cs_min"], "discrete")) == 3983
    assert len(el.census(3, ["majority"])) == 255


def test_five_instances_are_generated_as_counted():
    universe = Universe(5, "flips")
    assert [len(level) for level in universe.chunks(10**6, Limits())] == universe.counts
    assert sum(universe.counts) == 1_228_157


@pytest.mark.parametrize("symmetry", ["flips", "permutations"])
def test_each_orbit_appears_once_by_its_smallest_class(symmetry):
    smallest = {tuple(min(map(sorted, brute.images(rows, symmetry == "flips")))) for rows in brute.all_classes(3)}
    found = [tuple(rows_of(text)) for text in el.census(3, symmetry=symmetry)["class"]]
    assert found == sorted(smallest, key=lambda rows: (len(rows), rows))


def test_a_fixed_distance_keeps_only_its_own_symmetries():
    mirrored = {frozenset([rows, tuple(sorted(row[::-1] for row in rows))]) for rows in brute.all_classes(3)}
    assert len(el.census(3, ["cs_min"], "l1")) == len(mirrored)
    assert len(el.census(3, ["cs_min"], [[0, 1, 2], [1, 0, 2], [1, 2, 0]])) == 255
    assert len(el.census(3, ["sd"], "l1")) == 21


@pytest.mark.parametrize("measure", MEASURES)
def test_values_match_the_definitions(measure):
    frame = el.census(4, [measure], LINE, max_concepts=9)
    for text, value in frame.sample(50, random_state=0)[["class", measure]].to_numpy():
        assert value == brute.value(rows_of(text), measure, LINE), text


@pytest.mark.parametrize("measure", MEASURES)
def test_wider_batches_match_solve(measure):
    rng = np.random.default_rng(1)
    points = np.array([rng.choice(256, 14, replace=False) for _ in range(6)], np.uint8)
    tables, ranks = np.unpackbits(points[..., None], axis=2), rng.integers(0, 3, (6, 8, 8)) * (1 - np.eye(8, dtype=int))
    expected = [el.solve(table, measure, distance).value for table, distance in zip(tables, ranks)]
    assert values_under(measure, tables, ranks).tolist() == expected


@pytest.mark.parametrize("cost", ["randomized_worst", "arbitrary_worst", "pac_worst", "optimal_mean"])
def test_costs_respect_the_symmetry_used_for_them(cost):
    assert symmetry_of([quantity_of(cost)]) == "flips"
    learner, summary = cost.split("_")
    for text, value in el.census(3, [cost], max_concepts=5)[["class", cost]].to_numpy()[-5:]:
        for image in list(set(brute.images(rows_of(text), flips=True)))[:6]:
            assert getattr(lrc.expected(sorted(image), learner), summary) == value


def test_an_executor_gives_the_same_census():
    with ThreadPoolExecutor(2) as executor:
        assert el.census(4, "sd, vc", executor=executor).equals(el.census(4, ["sd", "vc"]))


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((6, ["sd"]), {}, "400,507,806,843,727 classes"),
        ((5, ["cs_dyn"]), {}, "37,333,247 classes"),
        ((5, ["majority"]), {}, "4,294,967,295 classes"),
        ((7, ["sd"]), {}, r"over 10\^32 classes"),
        ((0, ["sd"]), {}, "at least 1"),
        ((3, ["sdd"]), {}, "unknown measure"),
        ((3, 5), {}, "unknown measure 5"),
        ((3, ["cs_min"]), {}, "needs a distance"),
        ((3, ["cs_min"], "hamming"), {}, "power of two"),
        ((3, ["cs_min"], LINE), {}, "must be 4"),
        ((3, ["cs_dyn"]), {"symmetry": "flips"}, "changes these measures"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(el.InputError, match=message):
        el.census(*arguments, **options)


def test_a_time_limit_gives_no_partial_census():
    with pytest.raises(LimitReached):
        el.census(5, ["sd"], time_limit=0)
