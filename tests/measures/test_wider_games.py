"""`guesses`, `mq_eq`, `hypotheses`, `slack`, `noise` and `ties`."""

import csv
import math
import pickle
from fractions import Fraction
from itertools import product
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import brute_force_games as brute
import exactlearn as el
from exactlearn import families
from exactlearn.cli import app
from exactlearn.formulas.metrics import Metric
from exactlearn.measures.expressions import measure_of
from exactlearn.measures.problem import Problem
from exactlearn_solvers.bits.sets import pack, unpack
from exactlearn_solvers.runtime.limits import Limits
from solvers.test_pruning import ROUNDS, eager, symmetric_class  # noqa: F401

COLUMNS = ["mq_eq", "cs_min(slack=1)", "cs_min(noise=1)", "cs_min(noise=2)", "cs_min(ties=first)"]
with (Path(brute.__file__).parent / "known_values_wider.csv").open() as table:
    KNOWN = list(csv.DictReader(table))


def half(gap):
    return gap / 2


TEACHERS = [{"slack": 1}, {"noise": 1}, {"noise": half}, {"ties": "first"}, {"slack": 1, "ties": "first"}]
TEACHERS += [{"noise": 2, "ties": "first"}]


def worst_play(step):
    return max((step.cost(reply) + worst_play(after) for reply, after in step.branches.items()), default=0)


def check(result, due):
    assert result.value == due
    assert worst_play(result.strategy.root) == due


def symmetries_of(matrix, measure, distance=None):
    """How many generators there are. Each must map every query's replies to those of its image."""
    game = Problem.of(matrix, measure, distance).rules().game(Limits())
    sets = np.array([unpack(reply, game.size) for reply in game.replies])
    replies = np.split(sets, game.starts[1:-1])
    group = game.symmetries(pack(np.ones(game.size, bool)), Limits())
    for moved in group:
        for query, own in enumerate(replies):
            image = replies[moved[game.size + query] - game.size][:, moved[: game.size]]
            assert set(map(bytes, image)) == set(map(bytes, own))
    return len(group)


@pytest.mark.parametrize("row", KNOWN, ids=lambda row: row["class"])
def test_known_values(row):
    (cls,) = families.parse(row["class"])
    assert [el.solve(cls, column).value for column in COLUMNS] == [int(row[column]) for column in COLUMNS]


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("teacher", TEACHERS, ids=",".join)
def test_teachers_on_symmetric_classes(teacher):
    symmetries = 0
    for seed in range(ROUNDS):
        matrix, distance = symmetric_class(seed)
        if seed % 4 == 3:  # The order within each row keeps its symmetry, and the lengths lose it.
            distance = distance * (1 + np.arange(len(distance)) % 3)[:, None]
        np.fill_diagonal(distance, 0)
        goal = (
            {"eps": Fraction(2, len(distance)), "goal": ["hypothesis", "diameter"][seed % 2]} if seed % 5 == 4 else {}
        )
        due = brute.contrastive(matrix, distance, **teacher, **goal)
        check(el.solve(matrix, "cs_min", distance, **teacher, **goal), due)
        symmetries += symmetries_of(matrix, measure_of("cs_min", **teacher), distance)
    assert symmetries


@pytest.mark.usefixtures("eager")
def test_first_within_a_radius():
    for seed in range(ROUNDS):
        matrix, distance = symmetric_class(seed)
        due = brute.contrastive(matrix, distance, ties="first", by_radius=True)
        check(el.solve(matrix, "cs_prox(ties=first)", distance), due)


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("measure", ["eq", "mq_eq"])
def test_proposals_on_symmetric_classes(measure):
    symmetries, membership = 0, measure == "mq_eq"
    for seed in range(ROUNDS):
        matrix, _ = symmetric_class(seed)
        matrix = matrix[:12]
        shifts = [np.roll(np.arange(matrix.shape[1]) % 4 // (1 + seed % 3), shift) for shift in range(1 + seed % 4)]
        larger = np.unique(np.vstack([matrix, 1 - matrix, *shifts]), axis=0)
        check(el.solve(matrix, measure), brute.proposals(matrix, membership=membership))
        check(el.solve(matrix, measure, hypotheses=larger), brute.proposals(matrix, None, larger, membership))
        symmetries += symmetries_of(matrix, measure_of(measure, hypotheses=larger))
        small = np.unique(matrix[:, :4], axis=0)
        check(el.solve(small, measure, hypotheses="all"), brute.proposals(small, None, "all", membership))
    assert symmetries


def test_every_labelling_needs_no_list_of_them():
    cls = families.monomials(3)
    cube = el.ConceptClass.from_truth_tables(range(256), 3)
    for measure in ("eq", "mq_eq"):
        check(el.solve(cls, measure, hypotheses="all"), el.solve(cls, measure, hypotheses=cube).value)
        result = el.solve(families.thresholds(70), measure, hypotheses="all")
        assert result.value == max(result.strategy.play(row).cost for row in range(0, 71, 5)) == 6
    result = el.solve(families.singletons(5), "eq(hypotheses=all)")
    assert list(map(str, result.first_queries())) == ["propose 00000"]
    with pytest.raises(el.TooLarge, match="too many to list"):
        el.solve(families.singletons(70), "eq(hypotheses=all)").first_queries()


def test_every_labelling_against_their_list():
    for seed in range(2 * ROUNDS):
        labels, width = [(2, 8), (3, 5), (2, 9), (4, 4)][seed % 4]
        cls = families.random(8 + seed * 7 % 90, width, seed, 0.2 + seed % 3 / 5, labels)
        listed = np.array(list(product(range(labels), repeat=width)))
        due = el.solve(cls, "mq_eq", hypotheses=listed).value
        result = el.solve(cls, "mq_eq(hypotheses=all)")
        assert result.value == due >= max(result.strategy.play(row).cost for row in range(0, len(cls), 9))


def test_hypotheses_are_matched_by_name(tmp_path):
    cls = pd.DataFrame([list("yna"), list("nya"), list("nnb")], columns=list("pqr"))
    larger = pd.concat([cls, pd.DataFrame([list("nna")], columns=list("pqr"))], ignore_index=True)
    assert el.solve(cls, "eq").value == 2
    assert el.solve(cls, "eq", hypotheses=larger[["r", "p", "q"]]).value == 1
    el.ConceptClass(larger).save(tmp_path / "larger.json")
    assert el.solve(cls, f"eq(hypotheses={tmp_path / 'larger.json'})").value == 1
    text = "mq_eq(hypotheses=monotone_dnf(3,2,2))"
    assert str(measure_of(text)) == text


@pytest.mark.usefixtures("eager")
def test_guesses():
    for seed in range(ROUNDS):
        random, count = np.random.default_rng(seed), 1 + seed % 8
        matrix = random.integers(0, 2 + seed % 2, (count, count + seed % 3))
        if seed % 2:
            matrix = np.array([np.roll(matrix[0], shift) for shift in range(count)])
        np.fill_diagonal(matrix, 7)
        result = el.solve(matrix, "guesses(win=7)")
        check(result, brute.guesses(matrix, 7))
        assert all(result.strategy.play(row).rounds[-1][1].label == 7 for row in range(count))
        assert result.strategy.root.query in result.first_queries()


def test_mastermind_brings_its_winning_label(tmp_path):
    cls = families.mastermind(3, 3)
    assert el.solve(cls, "guesses").value == brute.guesses(cls.matrix, 30) == el.solve(cls, "mq").value + 1
    assert el.solve(cls.restrict(cls.concepts[:1]), "guesses").value == 1
    cls.save(tmp_path / "saved.json")
    with pytest.raises(el.InputError, match=r"guesses\(win="):
        el.solve(el.read(tmp_path / "saved.json"), "guesses")


def replies_of(rules):
    return [rules.split(rules.everyone, query) for query in range(len(rules.queries))]


@pytest.mark.parametrize("teacher", [{"slack": 1}, {"slack": "0.41421356237309505"}, {"noise": 2}, {"noise": half}])
def test_l2_is_a_true_length(teacher, tmp_path):
    points = np.array([(0, 0, 0), (1, 1, 1), (2, 2, 2), (3, 3, 3), (1, 0, 0), (1, 1, 0), (2, 0, 0)])
    cls = el.ConceptClass(families.power_set(7).matrix, coordinates=points, distance="l2")
    measure = measure_of("cs_min", **teacher)
    with mpmath.workdps(60):
        d = [[mpmath.sqrt(int(((p - q) ** 2).sum())) for q in points] for p in points]
        (kind, size), tiny = *teacher.items(), mpmath.mpf(10) ** -40
        due = []
        for x in range(7):
            due.append(set())
            for row, c in enumerate(cls.matrix):
                others = [y for y in range(7) if c[y] != c[x]]
                least = min((d[x][y] for y in others), default=0)
                reach = tiny + (size(least) if callable(size) else mpmath.mpf(size))
                nearest = [z for z in others if d[x][z] == least]
                gaps = {y: d[x][y] - least if kind == "slack" else min(d[z][y] for z in nearest) for y in others}
                due[x] |= {(row, y) for y in others if gaps[y] <= reach}
    weighted = el.ConceptClass(cls.matrix, coordinates=points, distance=Metric("l2", [1, 1, 1]))
    weighted.save(tmp_path / "saved.json")
    for same in (cls, weighted, el.read(tmp_path / "saved.json").restrict(instances=range(7))):
        found = [
            {
                (row, r.point)
                for r, members in split.items()
                for row in range(128)
                if members >> row & 1 and r.point is not None
            }
            for split in replies_of(Problem.of(same, measure).rules())
        ]
        assert found == due


def test_lengths_are_compared_exactly():
    matrix, line = families.thresholds(6).matrix, abs(np.arange(6)[:, None] - np.arange(6))
    for kind in ("slack", "noise"):
        due = replies_of(Problem.of(matrix, f"cs_min({kind}=2)", line).rules())
        assert replies_of(Problem.of(matrix, f"cs_min({kind}=0.2)", line / 10).rules()) == due
        assert replies_of(Problem.of(matrix, f"cs_min({kind}=0.19999999999999999999)", line / 10).rules()) != due
        apart = np.where(line > 2, math.inf, line)
        check(el.solve(matrix, "cs_min", apart, **{kind: 1}), brute.contrastive(matrix, apart, **{kind: 1}))
    far = el.ConceptClass(families.thresholds(2).matrix, coordinates=[(0, 0), (1, 1)], distance="l2")
    check(el.solve(far.product(far), "cs_min(slack=1)"), 2)
    with pytest.raises(el.InputError, match="too near a distance"):
        el.solve(matrix, "cs_min", line / 10, noise=lambda gap: gap + 0.2)


def test_a_store_tells_parameters_apart(tmp_path):
    cls, line = families.thresholds(7), abs(np.arange(7)[:, None] - np.arange(7))
    singletons = families.singletons(4).matrix
    cells = [(cls, measure, line * unit) for measure in ["cs_min", *COLUMNS[1:]] for unit in (1, 5)]
    cells += [(cls, measure_of("cs_min", noise=lambda gap, k=k: k), line) for k in (0, 1, 2)]
    cells += [(singletons, measure_of("eq", hypotheses=[*singletons, [label] * 4]), None) for label in (0, 1)]
    for matrix, measure, distance in cells:
        stored = el.table(
            [el.ConceptClass(getattr(matrix, "matrix", matrix))],
            [measure],
            distance=distance,
            store=tmp_path / "cells.db",
        )
        assert stored.iloc[0, 0] == el.solve(matrix, measure, distance).value


@pytest.mark.parametrize(
    ("measure", "cause"),
    [
        ("cs_min(slack=1, noise=1)", "does not take slack with noise"),
        ("cs_prox(slack=1)", "does not take slack"),
        ("cs_min(slack=-1)", "zero or more"),
        ("cs_min(noise=much)", "finite number"),
        ("cs_min(ties=last)", "first"),
        ("eq(hypotheses=monotone_monomials(2))", "must include every concept"),
        ("eq(hypotheses=monomials(3))", "the hypotheses"),
        ("eq(hypotheses=monomials(2..3))", "one class"),
        ("guesses", "no winning label"),
        ("guesses(win=2)", "not a label"),
        ("guesses(win=1)", "one concept only"),
        ("guesses(win=0)", "no guess wins"),
    ],
)
def test_errors_name_their_cause(measure, cause):
    with pytest.raises(el.InputError, match=cause):
        el.solve(families.monomials(2), measure)


@pytest.mark.parametrize("measure", [*brute.EXAMPLES, "guesses", "mq_eq(hypotheses=mastermind(2,2))"])
def test_strategies_print_and_play(measure):
    result = pickle.loads(pickle.dumps(el.solve(families.mastermind(2, 2), measure)))
    assert "answer" in str(result.strategy)
    assert max(result.strategy.play(row).cost for row in range(4)) <= result.value
    for role in ("learner", "teacher"):
        typed, command = "", ["play", "mastermind:2,2", measure, "--as", role]
        while "The answer is" not in (printed := CliRunner().invoke(app, command, input=typed + "hint\n").stdout):
            assert typed.count("\n") <= result.value
            typed += printed.split("A best move is ")[1].split(". From here")[0] + "\n"
        assert f"at a cost of {result.value}." in printed


def test_a_strategy_draws_its_last_guess():
    assert el.solve(families.mastermind(2, 2), "guesses").strategy.draw() is not None
