"""Symmetry and covers start only in slow searches. Here they start at once, on classes that a brute force can do."""

import itertools
import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
import brute_force_games
import exactlearn as el
from exactlearn import families
from exactlearn.certificates import labellings as labelling_proofs
from exactlearn.measures import rules
from exactlearn.measures.expressions import measure_of
from exactlearn.measures.games import cs_prox, mq
from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn_solvers.bits.sets import pack
from exactlearn_solvers.mistakes import labellings, self_directed
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search import allocation, driver, schedule, stock
from exactlearn_solvers.search.batch import depths
from exactlearn_solvers.search.cover import COVERED, Cover
from exactlearn_solvers.search.layout import NEEDS_ROOM, PAUSED
from exactlearn_solvers.search.machine import advance
from exactlearn_solvers.symmetry.groups import point_orbits
from generators import ROUNDS, matrices, symmetric_class
from registered import EXAMPLES


@pytest.fixture
def eager(monkeypatch):
    for name, value in {"PATIENCE": 1, "LONGEST_SLICE": 1, "SYMMETRY_COST": 0, "STABILISER_COST": 0}.items():
        monkeypatch.setattr(schedule, name, value)
    monkeypatch.setattr(driver, "HEAD_START", 0)
    monkeypatch.setattr(driver, "SLOW", 0)
    monkeypatch.setattr(self_directed, "SLICE", 100)
    monkeypatch.setattr(self_directed, "SYMMETRY_COST", 0)
    monkeypatch.setattr(schedule.Schedule, "_allowance", lambda self, spent: 500_000)


@pytest.mark.parametrize("measure", ["mq", "cs_min", "cs_prox", "cs_dyn", "eq"])
def test_symmetric_classes(eager, measure):
    symmetries = 0
    for seed in range(ROUNDS):
        matrix, distance = symmetric_class(seed)
        result = el.solve(matrix, measure, distance)
        assert result.value == brute_force.value(matrix, measure, distance), seed
        certificate = result.certificate()
        assert el.check(certificate), seed
        symmetries += len(certificate.document["symmetries"])
    assert symmetries > 0


@pytest.mark.parametrize("goal", ["hypothesis", "diameter"])
def test_symmetric_classes_with_eps(eager, goal):
    for seed in range(ROUNDS):
        matrix, distance = symmetric_class(seed)
        measure, eps = ["mq", "cs_min", "cs_prox"][seed // 3 % 3], Fraction(2 + seed % 2, matrix.shape[1])
        result = el.solve(matrix, measure, distance, eps, goal)
        assert result.value == brute_force.value(matrix, measure, distance, eps, goal), seed
        assert el.check(result.certificate()), seed


def cyclic_class(seed, count=9):
    """A sparse class that takes many queries, closed under rotation."""
    rows = np.random.default_rng(seed).random((3, count)) < 0.25
    return np.unique(np.vstack([np.roll(rows, shift, axis=1) for shift in range(count)]), axis=0).astype(int)


def rules_of(certificate, side):
    return {lemma["rule"] for lemma in certificate.document[side]}


def test_the_table_up_to_symmetry(eager, monkeypatch):
    monkeypatch.setattr(schedule.Schedule, "_allowance", lambda self, spent: 0)  # Covers would leave it little to do.
    used = {"strategy": set(), "adversary": set()}
    for seed in range(ROUNDS):
        matrix, measure = cyclic_class(seed), ["eq", "mq"][seed % 2]
        result = el.solve(matrix, measure)
        assert result.value == brute_force.value(matrix, measure), seed
        certificate = result.certificate()
        assert certificate.text().startswith("proved"), seed
        for side, seen in used.items():
            seen |= rules_of(certificate, side)
            assert "image" not in rules_of(certificate, side) or certificate.document["format"] == 2
    assert "image" in used["strategy"] & used["adversary"]


@pytest.mark.parametrize("room", [512, 2**20])
@pytest.mark.parametrize("measure", ["eq", "cs_min", "cs_prox"])
def test_the_stock_of_cores(eager, monkeypatch, measure, room):
    """A small stock is emptied again and again, in the middle of a search."""
    monkeypatch.setattr(schedule.Schedule, "_allowance", lambda self, spent: 0)
    stocks = []

    def with_stock(arrays, memory):
        stocks.append(stock.with_stock(arrays, room))
        return stocks[-1]

    monkeypatch.setattr(driver, "with_stock", with_stock)
    for seed in range(ROUNDS // 8):
        matrix = families.random(26, 10, seed, 0.2).matrix if measure == "eq" else families.random(90, 8, seed).matrix
        distance = 1 - np.eye(matrix.shape[1], dtype=int)
        distance += distance * (np.random.default_rng(seed).random(distance.shape) < 0.1)
        result = el.solve(matrix, measure, distance)
        assert result.value == brute_force.value(matrix, measure, distance), seed
        assert result.certificate().text().startswith("proved"), seed
    used = [
        (arrays.stock[stock.TOP] > arrays.stock[stock.BOTTOM], arrays.frames["handed_top"].any()) for arrays in stocks
    ]
    assert any(is_filled and (is_handed or room < 2**20) for is_filled, is_handed in used)


@pytest.mark.parametrize("eps", [0, Fraction(1, 4)])
def test_games_without_their_inner_replies(eager, monkeypatch, eps):
    monkeypatch.setattr(cs_prox, "LEAST_PRUNED", 0)
    monkeypatch.setattr(cs_prox, "LEAST_GAIN", 0)
    dropped = 0
    for seed in range(ROUNDS // 2):
        matrix, distance = symmetric_class(seed)
        game = Problem.of(matrix, "cs_prox", distance).rules()
        dropped += len(game.game(Limits()).replies) - len(game.search(Limits(), {}).game.replies)
        result = el.solve(matrix, "cs_prox", distance, eps, "diameter")
        assert result.value == brute_force.value(matrix, "cs_prox", distance, eps, "diameter"), seed
        assert result.certificate().text().startswith("proved"), seed
    assert dropped > 0


@pytest.mark.parametrize("goal", ["hypothesis", "diameter"])
def test_packings_with_eps(eager, goal):
    rules = set()
    for seed in range(ROUNDS):
        matrix = families.random(14, 12, seed, 0.17).matrix if seed % 2 else cyclic_class(seed)
        eps = Fraction(1 + (goal == "hypothesis") + seed // 2 % 2, matrix.shape[1])
        result = el.solve(matrix, "mq", eps=eps, goal=goal)
        assert result.value == brute_force.value(matrix, "mq", None, eps, goal), seed
        certificate = result.certificate()
        assert certificate.text().startswith("proved"), seed
        rules |= rules_of(certificate, "adversary")
    assert "packing" in rules


@pytest.mark.parametrize("listing_cost", [0, 300, 2**40])
def test_unlisted_games(eager, monkeypatch, listing_cost):
    """Every game is asked for its table, so that one which inherits another's by mistake shows here."""
    monkeypatch.setattr(rules, "MAX_LISTED_WORDS", 0)
    monkeypatch.setattr(mq, "FEW_LABELS", 0)
    monkeypatch.setattr(schedule, "LISTING_COST", listing_cost or 1e-9)
    monkeypatch.setattr(allocation, "LONGEST_BUILD", 200)
    for seed in range(ROUNDS // 3):
        matrix, distance = symmetric_class(seed)
        if seed % 2:
            matrix = families.random(20, 7, seed, 0.3, 2 + seed % 5).matrix
            distance = np.random.default_rng(seed).integers(0, 1 + seed % 7, (7, 7))
        for measure in ("mq", "cs_prox"):
            assert Problem.of(matrix, measure, distance).rules().search(Limits(), {}).game.table
            result = el.solve(matrix, measure, distance)
            assert result.value == brute_force.value(matrix, measure, distance), seed
            assert el.check(result.certificate()), seed
    for measure in EXAMPLES:
        if isinstance(measure_of(measure), QueryGame):
            unlisted = Problem.of(families.monomials(2), measure).rules().unlisted_game(Limits())
            assert unlisted is None or measure in ("mq", "cs_prox", "sd")


@pytest.mark.parametrize(("name", "measure"), [("mastermind:3,5", "mq"), ("rectangles:2,4", "cs_prox")])
def test_a_view_that_is_built_with_pauses_is_the_same(monkeypatch, name, measure):
    monkeypatch.setattr(rules, "MAX_LISTED_WORDS", 0)
    monkeypatch.setattr(mq, "FEW_LABELS", 0)
    (cls,) = families.parse(name)
    repeats = np.tile(np.arange(cls.shape[1]), 2)  # A repeated query must be found across a pause.
    distance = np.abs(repeats[:, None] - repeats)
    views, pauses = [], []
    for longest in (2**60, 0):
        monkeypatch.setattr(allocation, "LONGEST_BUILD", longest)
        search = Problem.of(cls.matrix[:, repeats], measure, distance).rules().search(Limits(), {})
        stack, statuses = search.stacks[0], []
        stack.ask(np.arange(len(cls)), len(cls))
        root = stack.arrays.frames[0]
        root["listing"] = 0
        while not root["words"]:
            statuses.append(advance(stack.arrays, stack.work + 1))
            search._make_room(stack, statuses[-1] == NEEDS_ROOM)
            stack.arrays.spare_ints[:], stack.arrays.spare_sets[:] = 1, 1
        moves = stack.arrays.moves[: root["last"]]
        replies = [stack.arrays.sets[move["start"] :][: move["count"] * (root["words"] + 1)].tolist() for move in moves]
        views.append((moves.tolist(), replies, root["loss"], root["branching"]))
        pauses.append(statuses.count(PAUSED))
    assert views[0] == views[1]
    assert pauses[0] == 1
    assert pauses[1] > search.game.queries // 2 >= len(moves) // 2 > 0


def test_an_unlisted_game_with_more_labels_than_a_byte_holds(monkeypatch):
    small = families.random(30, 8, 1, 0.3, 3).matrix
    rest = np.arange(3, 300)[:, None].repeat(8, axis=1)  # Any query finishes these.
    matrix = np.vstack([small, rest])
    monkeypatch.setattr(rules, "MAX_LISTED_WORDS", 0)
    assert len(Problem.of(matrix, "mq").rules().search(Limits(), {}).stacks[0].arrays.wide_codes)
    result = el.solve(matrix, "mq")
    assert result.value == brute_force.value(small, "mq")
    assert el.check(result.certificate())


@pytest.mark.parametrize(("name", "measure"), [("mastermind:3,6", "guesses"), ("rectangles:2,4", "cs_prox")])
def test_unlisted_games_of_several_words(monkeypatch, name, measure):
    (cls,) = families.parse(name)
    value = el.solve(cls, measure).value
    monkeypatch.setattr(rules, "MAX_LISTED_WORDS", 0)
    monkeypatch.setattr(mq, "FEW_LABELS", 0)
    result = el.solve(cls, measure)
    assert result.value == value
    assert el.check(result.certificate())


@pytest.mark.parametrize("measure", ["mq", "cs_min", "cs_dyn", "eq"])
def test_a_guess_is_never_taken_for_a_bound(eager, monkeypatch, measure):
    """The narrow search runs far ahead, and fills the table with its guesses."""
    monkeypatch.setattr(driver, "HEAD_START", -1_000_000)
    for seed in range(ROUNDS):
        cls = families.random(14, 7, seed, 0.3)
        line = abs(np.arange(7)[:, None] - np.arange(7))
        result = el.solve(cls, measure)
        assert result.value == brute_force.value(cls.matrix, measure, line), seed
        assert el.check(result.certificate()), seed


@pytest.mark.parametrize("measure", ["eq(hypotheses=all)", "mq_eq(hypotheses=all)"])
def test_all_labellings_up_to_symmetry(monkeypatch, measure):
    monkeypatch.setattr(labellings, "SYMMETRY_COST", 0)
    monkeypatch.setattr(labelling_proofs, "WITHOUT_SYMMETRY", 0)
    rules = set()
    for seed in range(ROUNDS // 8):
        rows = np.random.default_rng(seed).integers(0, 2, (11 - seed % 7, 6))
        matrix = np.unique(np.vstack([np.roll(rows, shift, axis=1) for shift in range(6)]), axis=0)
        result, rows = el.solve(matrix, measure), list(map(tuple, matrix.tolist()))
        assert result.value == brute_force_games.proposals(rows, None, "all", measure.startswith("mq")), seed
        certificate = result.certificate()
        assert certificate.text().startswith("proved"), seed
        rules |= rules_of(certificate, "adversary")
    assert "image" in rules


def test_self_directed_with_symmetry(eager):
    symmetries = 0
    for seed in range(ROUNDS):
        random = np.random.default_rng(seed)
        rows = random.integers(0, 2 + seed % 2, (3 + seed % 9, 7))
        matrix = np.unique(np.vstack([np.roll(rows, shift, axis=1) for shift in range(7)]), axis=0)
        result = el.solve(matrix, "sd")
        assert result.value == brute_force.value(matrix, "sd"), seed
        certificate = result.certificate()
        assert certificate.text().startswith("proved"), seed
        symmetries += len(certificate.document["symmetries"])
    assert symmetries > 0


def test_sparse_classes_by_covers(eager):
    used = set()
    for seed in range(ROUNDS):
        cls = families.random(26, 12, seed, 0.2)
        result = el.solve(cls, "mq")
        assert result.value == brute_force.value(cls.matrix, "mq"), seed
        certificate = result.certificate()
        assert el.check(certificate), seed
        used |= {lemma["rule"] for lemma in certificate.document["adversary"]}
    assert "cover" in used


@given(matrix=matrices(max_concepts=8, max_instances=9, max_labels=2), budget=st.integers(1, 4), keep=st.integers(1, 3))
def test_branch_and_bound_finds_a_cover_if_there_is_one(matrix, budget, keep):
    cuts = np.array(matrix, bool)
    choices = itertools.combinations(cuts, min(budget, len(cuts)))
    exists = any((~np.any(choice, axis=0)).sum() <= keep for choice in choices)
    assert (Cover(pack(cuts), cuts.shape[1], budget, keep, True).advance(10**9) == COVERED) == exists


@pytest.mark.parametrize(
    ("name", "measure", "orbits"),
    [("monomials:4", "cs_prox", 5), ("mastermind:4,4", "mq", 5), ("mastermind:4,6", "mq", 5)],
)
def test_the_whole_group_is_found_without_names(name, measure, orbits):
    game = Problem.of(*families.parse(name), measure).rules()
    group = game.symmetries(pack(np.ones(len(game.cls), bool)), Limits())
    assert len(set(point_orbits(group, len(game.cls), len(game.queries)))) == orbits


@pytest.mark.parametrize("concepts", [63, 64, 65, 128, 129, 200])
def test_sets_of_several_words(concepts):
    cls = families.random(concepts, 8, seed=concepts)
    line = abs(np.arange(8)[:, None] - np.arange(8))
    for measure in ("mq", "cs_min", "cs_dyn", "sd"):
        assert el.solve(cls, measure).value == brute_force.value(cls.matrix, measure, line), measure


def test_values_of_inner_positions(eager):
    cls = families.monotone_dnf(3, 3, 3)
    play = OptimalPlay(Problem.of(cls, "mq").rules(), Limits())
    for members in np.random.default_rng(0).integers(1, 2 ** len(cls), 20).tolist():
        assert play.value(members) == brute_force.value(cls.matrix[play.items(members)], "mq")


@settings(max_examples=15)
@given(cases=st.lists(matrices(), min_size=1, max_size=6))
def test_batches_match_single_games(cases):
    games = [Problem.of(matrix, "eq").rules().game(Limits()) for matrix in cases]
    lengths = np.concatenate([np.diff(game.starts) for game in games])
    starts = [np.cumsum([0, *counts]) for counts in (lengths, [game.queries for game in games])]
    values = depths(np.concatenate([game.replies.ravel() for game in games]), *starts)
    assert values.tolist() == [brute_force.value(matrix, "eq") for matrix in cases]
    table = np.array(cases[0])
    subsets = np.arange(1, 2 ** len(table), 7, dtype=np.uint64)
    parts = [table[[row for row in range(len(table)) if subset >> row & 1]] for subset in subsets.tolist()]
    assert self_directed.mistake_bounds(table, subsets).tolist() == list(map(brute_force.self_directed, parts))


def test_bit_extraction_without_the_processor_instruction():
    program = """
import numba, numpy as np
from exactlearn_solvers.bits.intrinsics import extract
run = numba.njit(lambda word, mask: extract(word, mask))
for word, mask in np.random.default_rng(0).integers(0, 2**64, (200, 2), np.uint64):
    kept = [int(word) >> place & 1 for place in range(64) if int(mask) >> place & 1]
    assert run(word, mask) == sum(flag << place for place, flag in enumerate(kept))
"""
    done = subprocess.run([sys.executable, "-c", program], env=os.environ | {"NUMBA_CPU_NAME": "generic"})
    assert done.returncode == 0
