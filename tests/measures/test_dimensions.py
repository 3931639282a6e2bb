import csv
import os
import pickle
import signal
import threading
from itertools import combinations
from math import comb
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import brute_force_dimensions as brute
import exactlearn as el
from exactlearn import families
from exactlearn_solvers.dimensions.compression import Samples
from exactlearn_solvers.dimensions.scheme_walk import walked
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.no_clash import at_most, teacher_within
from exactlearn_solvers.sat.solving import projections
from generators import matrices
from registered import DIMENSIONS

KNOWN = list(csv.DictReader((Path(__file__).parent / "dimensions.csv").read_text().splitlines()))
MEMORY = 2**28


def finished(search, patience=float("inf")):
    try:
        while patience > 0:
            patience -= next(search)
    except StopIteration as done:
        return done.value


def check_witness(cls, result):
    """Check by the definitions what a witness shows. Lower bounds that need a search are left to small classes."""
    concepts = {name: dict(zip(cls.instances, row)) for name, row in zip(cls.concepts, cls.matrix.tolist())}
    witness, small = result.witness, cls.shape[1] <= 8

    def fits(name, sample):
        return sample.items() <= concepts[name].items()

    def rows(names):
        return [tuple(concepts[name].values()) for name in names]

    def depth(tree, path):
        if not tree.branches:
            assert fits(tree.concept, path)
            return 0
        assert len(tree.branches) == 2 and tree.instance not in path
        return 1 + min(depth(branch, path | {tree.instance: label}) for label, branch in tree.branches.items())

    assert str(witness)
    if result.measure == "vc":
        assert len(witness.instances) == result.lower
        assert len({tuple(c[x] for x in witness.instances) for c in concepts.values()}) == 2**result.lower
    elif result.measure == "littlestone":
        assert depth(witness, {}) == result.lower
    elif result.measure == "star":
        centre = concepts[witness.centre]
        assert len(witness.rays) == result.lower
        assert all([y for y in witness.rays if concepts[c][y] != centre[y]] == [x] for x, c in witness.rays.items())
    elif result.measure.startswith("compression"):
        assert max(map(len, witness.labellings)) == result.upper
        instances = [x for x in cls.instances if x not in witness.twins]
        for sample in brute.samples_of([[c[x] for x in instances] for c in concepts.values()]) if small else ():
            sample = {instances[x]: label for x, label in sample}
            shown = sample.items() if witness.labelled else sample.keys()
            assert any(set(key) <= shown and sample.items() <= f.items() for key, f in witness.labellings.items())
    elif result.measure == "xtd":
        assert not small or brute.specifying(rows(concepts), [witness.labels[x] for x in cls.instances]) == result.lower
    else:
        samples = witness.samples
        assert samples.keys() == concepts.keys() and max(map(len, samples.values())) <= result.upper
        assert all(fits(name, sample) for name, sample in samples.items())
        kind = result.measure.partition("(")[0]
        assert "positive" not in result.measure or all(all(sample.values()) for sample in samples.values())
        for first, later in combinations(samples, 2):
            forward, backward = fits(later, samples[first]), fits(first, samples[later])
            assert not {"td": forward or backward, "rtd": forward, "nctd": forward and backward}[kind]
        if small and kind != "nctd":
            among = rows(concepts if result.measure == "td" else witness.hardest)
            assert min(brute.specifying(among, row) for row in rows(witness.hardest)) == result.lower


@pytest.mark.parametrize("measure", DIMENSIONS)
def test_values_and_witnesses_match_the_definitions(measure):
    sizes = {"nctd": {"max_concepts": 7}, "vc": {"max_labels": 2}, "compression": {"max_instances": 3}}

    @settings(max_examples=80)
    @given(matrices(**{"max_concepts": 14, "max_labels": 3} | sizes.get(measure, {})))
    def agrees(matrix):
        names = {"concepts": [f"c{i}" for i in range(len(matrix))], "instances": list("vwxyz"[: len(matrix[0])])}
        cls = el.ConceptClass([["abc"[label] for label in row] for row in matrix], **names)
        result = el.solve(cls, measure)
        assert result.value == brute.value(matrix, measure)
        check_witness(cls, result)

    agrees()


@pytest.mark.parametrize("measure", ["vc", "littlestone", "td", "rtd", "xtd", "star"])
def test_deeper_searches_match_the_definitions(measure):
    for seed, (size, width, density) in enumerate([(40, 7, 0.5), (25, 7, 0.25), (70, 7, 0.4), (12, 7, 0.3)]):
        matrix = np.unique(np.random.default_rng(seed).random((size, width)) < density, axis=0)
        assert el.solve(matrix, measure).value == brute.value(matrix, measure)


@pytest.mark.parametrize("row", KNOWN, ids=lambda row: row["class"])
def test_known_values(row):
    (cls,) = families.parse(row["class"])
    for measure in ("littlestone", "vc", "td", "rtd"):
        result = el.solve(cls, measure)
        assert result.value == int(row[measure])
        check_witness(cls, result)


@pytest.mark.parametrize("measure", DIMENSIONS)
def test_sets_of_several_words(measure):
    """Shuffled thresholds with the empty and the full concept, on more than 64 instances."""
    rng = np.random.default_rng(0)
    cls = el.ConceptClass(rng.permutation(rng.permutation(families.thresholds(150).matrix), axis=1))
    result = el.solve(cls, measure)
    values = {"vc": 1, "littlestone": 7, "td": 2, "rtd": 1, "xtd": 2, "nctd": 1, "star": 2, "compression": 1}
    assert result.value == values[measure]
    check_witness(cls, result)


@pytest.mark.parametrize("n", range(1, 8))
def test_nctd_of_the_power_set_is_half_its_rtd(n):
    result = el.solve(families.power_set(n), "nctd")
    assert result.value == (n + 1) // 2
    check_witness(families.power_set(n), result)


@given(matrices(max_concepts=7, max_instances=4))
@settings(max_examples=40)
def test_sat_alone_finds_nctd(matrix):
    value, table = brute.nctd(matrix), np.array(matrix)
    assert finished(teacher_within(table, value, MEMORY)).sum(axis=1).max() <= value
    assert value == 0 or finished(teacher_within(table, value - 1, MEMORY)) is None
    if table.max() <= 1:
        value = brute.nctd(matrix, positive=True)
        assert not (finished(teacher_within(table, value, MEMORY, table == 1)) > table).any()
        assert value == 0 or finished(teacher_within(table, value - 1, MEMORY, table == 1)) is None


WIDER = list(csv.DictReader((Path(__file__).parents[1] / "known_values_wider.csv").read_text().splitlines()))
POSITIVE, UNLABELLED = "nctd(positive=true)", "compression(labelled=false)"


@pytest.mark.parametrize("measure", ["star", POSITIVE, "compression", UNLABELLED])
def test_wider_known_values(measure):
    for row in (row for row in WIDER if row[measure]):
        (cls,) = families.parse(row["class"])
        result = el.solve(cls, measure)
        assert result.value == int(row[measure]), cls.name
        check_witness(cls, result)


@pytest.mark.parametrize("measure", [POSITIVE, "compression", UNLABELLED])
def test_twin_and_opposite_instances(measure):
    rng = np.random.default_rng(0)
    for size in [*range(2, 9)] * 5:
        matrix = np.unique(rng.integers(0, 2, (size, 3)), axis=0)
        cls = el.ConceptClass(np.column_stack([matrix, matrix[:, 0] ^ rng.integers(2)]))
        result = el.solve(cls, measure)
        by_definition = brute.EXAMPLES.get(measure, lambda rows, _: brute.compression(rows))
        assert result.value == by_definition(cls.matrix.tolist(), None)
        check_witness(cls, result)


def test_warmuths_class_has_no_unlabelled_scheme_of_its_vc_dimension():
    cls = el.ConceptClass([row[turn:] + row[:turn] for row in ("10001", "10101") for turn in range(5)])
    assert [el.solve(cls, measure).value for measure in ("vc", UNLABELLED)] == [2, 3]
    check_witness(cls, el.solve(cls, UNLABELLED))
    with pytest.raises(el.InputError, match="binary labels"):
        el.solve([[0], [1], [2]], UNLABELLED)


def test_a_maximum_class_compresses_to_its_vc_dimension():
    result = el.solve(cls := families.interval_unions(7, 2), UNLABELLED)
    assert result.value == 4
    check_witness(cls, result)
    assert el.solve(families.interval_unions(30, 1), UNLABELLED).value == 2


def test_the_positive_label_is_known_by_name_even_to_a_store(tmp_path):
    def value(negative, positive):
        cls = el.ConceptClass(np.where(np.eye(4, 3), negative, positive))
        return el.table([cls], POSITIVE, store=tmp_path / "store.db").iloc[0, 0]

    assert [value(*pair) for pair in [(0, 1), (1, 0), (-1, 1), ("No", "Yes"), ("-", "+")]] == [3, 1, 3, 3, 3]
    assert value("+", "-") == 1
    assert str(el.measure_of("nctd(positive=false)")) == "nctd"
    for labels in ((1, 2), ("cat", "dog")):
        with pytest.raises(el.InputError, match=r"which label .* is positive"):
            el.solve(np.where(np.eye(4, 3), *labels), POSITIVE)


def symmetric_class(seed, width, most):
    """The rotations of a few random rows, perhaps with their complements or a third label."""
    rng = np.random.default_rng(seed)
    while True:
        rows = rng.integers(0, 3 if seed % 5 == 4 else 2, (rng.integers(1, 5), width))
        rows = np.vstack([rows, 1 - rows]) if seed % 5 == 0 else rows
        rows = np.unique(np.vstack([np.roll(rows, turn, axis=1) for turn in range(width)]), axis=0)
        if 2 < len(rows) <= most:
            return el.ConceptClass(rows)


@pytest.mark.parametrize("measure", ["nctd", POSITIVE])
def test_symmetric_teachers_and_the_concepts_below(measure, monkeypatch):
    """The kernels find nothing, and the plain search is slow, so that symmetry has to work from the first step."""
    from exactlearn.measures.dimensions import nctd
    from exactlearn_solvers.dimensions import no_clash
    from exactlearn_solvers.sat import no_clash as sat

    symmetric = []

    def slowed(table, most, memory, allowed=None, group=None):
        yield from [nctd.TURN] * (2 if group is None else 0)
        found = yield from teacher_within(table, most, memory, allowed, group)
        symmetric.append(group is not None and found is not None)
        return found

    monkeypatch.setattr(sat, "teacher_within", slowed)
    for kernel in ("no_clash_teacher", "positive_teacher"):
        monkeypatch.setattr(no_clash, kernel, lambda *_: np.zeros((0, 1), np.uint64))
    for seed in range(20):
        cls = symmetric_class(seed, 3 + seed % 2, 8)
        if measure == "nctd" or cls.matrix.max() == 1:
            result = el.solve(cls, measure)
            assert result.value == brute.nctd(list(map(tuple, cls.matrix.tolist())), positive=measure == POSITIVE)
            check_witness(cls, result)
    assert any(symmetric)


@pytest.mark.parametrize(("name", "measure", "value"), [
    ("power_set:8", "nctd", 4), ("group_testing:9,3", POSITIVE, 3), ("halfspaces:3", "compression", 2),
])  # fmt: skip
def test_slow_searches_end_with_a_certificate(name, measure, value):
    result = el.solve(cls := families.parse(name)[0], measure)
    assert result.value == value
    check_witness(cls, result)
    assert el.check(result.certificate())


@pytest.mark.parametrize("measure", ["compression", UNLABELLED])
def test_walks_to_schemes_from_the_first_step(measure, monkeypatch):
    monkeypatch.setattr("exactlearn_solvers.sat.compression.HEAD_START", 0)
    for seed in (0, 1, 2, 3, 5, 6, 7, 8):
        cls = symmetric_class(seed, 3, 8)
        result = el.solve(cls, measure)
        assert result.value == brute.compression(cls.matrix.tolist(), measure != UNLABELLED)
        check_witness(cls, result)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_walk_returns_only_whole_schemes(labelled):
    found = 0
    for seed in (0, 1, 2, 3, 5, 6, 7, 8):
        table = symmetric_class(seed, 5 + seed % 2, 24).codes
        samples = Samples(table, 2, labelled)
        for most in (1, 2, 3):
            scheme = finished(walked(samples, most, MEMORY, 2**16), patience=10_000)
            found += scheme is not None
            for sample in brute.samples_of(table.tolist()) if scheme else ():
                cells = sum(1 << 2 * x + label for x, label in sample)
                assert any(not cells & ~scheme.get(key, 0) for key in samples.keys(cells, most))
    assert found >= 8


def test_stars_of_equal_cells_from_the_first_step(monkeypatch):
    monkeypatch.setattr("exactlearn.measures.dimension.SYMMETRY_COST", 0)
    for seed in range(20):
        result = el.solve(cls := symmetric_class(seed, 5 + seed % 3, 40), "star")
        assert result.value == brute.value(cls.matrix, "star")
        check_witness(cls, result)


@pytest.mark.parametrize(("count", "most"), [(0, 0), (3, 0), (5, 1), (6, 3), (2, 4)])
def test_the_counter_allows_exactly_the_small_sets(count, most):
    clauses, _ = at_most(list(range(1, count + 1)), most, count)
    models = list(projections(clauses, count + 1, count, Limits()))
    assert len(models) == sum(comb(count, size) for size in range(most + 1))
    assert all(sum(literal > 0 for literal in model[:count]) <= most for model in models)


HARD = np.random.default_rng(0).integers(0, 2, (1500, 120))


@pytest.mark.parametrize("measure", ["vc", "td", "rtd", "xtd", "nctd", "star", "compression"])
def test_a_time_limit_gives_bounds(measure):
    result = el.solve(HARD, measure, time_limit=0.2)
    assert 0 <= result.lower < result.upper
    assert pickle.loads(pickle.dumps(result)).witness == result.witness
    with pytest.raises(el.NotExact):
        _ = result.value


@pytest.mark.parametrize("measure", DIMENSIONS)
@pytest.mark.parametrize("steps", [0, 30, 300, 3000, 30_000])
def test_bounds_hold_wherever_a_kernel_is_stopped(measure, steps, monkeypatch):
    cls = families.monotone_dnf(3 if measure == "compression" else 4, 2, 2)
    value = el.solve(cls, measure).value

    def stopped(bounds, kernel, *arguments, **_):
        found = kernel(*arguments, state := np.array([0, steps, bounds.lower, bounds.upper]))
        bounds.lower, bounds.upper = state[2:].tolist()
        bounds.limits.seconds = 0
        return found

    monkeypatch.setattr("exactlearn.measures.progress.Progress.run", stopped)
    result = el.solve(cls, measure)
    assert result.lower <= value <= result.upper


def test_no_time_gives_bounds_without_a_table():
    assert el.solve(families.monomials(9), "vc", time_limit=0).bounds == "0.."


def test_ctrl_c_keeps_the_bounds():
    el.solve(families.monomials(2), "vc")
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(el.Interrupted) as stop:
        el.solve(HARD, "vc", time_limit=30)
    assert stop.value.result.lower == len(stop.value.result.witness.instances) > 0


def test_vc_needs_binary_labels():
    with pytest.raises(el.InputError, match="binary"):
        el.solve(families.mastermind(2, 3), "vc")
