import csv
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import brute_force
import brute_force_nonadaptive as brute
import exactlearn as el
from exactlearn.measures.expressions import measure_of
from exactlearn.measures.query_game import QueryGame
from exactlearn_solvers.separating import driver, reduction
from registered import EXAMPLES

with (Path(__file__).parents[1] / "known_values_wider.csv").open() as file:
    KNOWN = list(csv.DictReader(file))


def cube_distances(n):
    corners = np.arange(2**n)
    return np.bitwise_count(corners[:, None] ^ corners)


def assert_witnessed(result, matrix):
    asked = [query.instance for query in result.witness.queries]
    assert len(asked) == result.upper
    assert len(np.unique(matrix[:, asked], axis=0)) == len(matrix)


def by_every_subset(matrix):
    """`nonadaptive(mq)`, for more columns than the definition's brute force can bear."""
    gaps = {int(gap) for a, b in combinations(matrix, 2) for gap in [(a != b) @ (1 << np.arange(len(a)))]}
    subsets = np.arange(2 ** matrix.shape[1])
    for gap in gaps:
        subsets = subsets[subsets & gap != 0]
    return np.bitwise_count(subsets).min()


def seeded_class(seed):
    """Every other one is closed under a permutation of its columns."""
    random = np.random.default_rng(seed)
    columns = random.integers(6, 15)
    shape = (random.integers(1, 5) if seed % 2 else random.integers(5, 40), columns)
    rows = (random.random(shape) < random.choice([0.15, 0.3, 0.5])) * random.integers(1, random.integers(2, 4), shape)
    turn = random.permutation(columns) if seed % 4 == 1 else np.roll(np.arange(columns), 1)
    for _ in range(columns * (seed % 2)):
        rows = np.unique(np.vstack([rows, rows[:, turn]]), axis=0)
    return np.unique(rows, axis=0)


@pytest.fixture(params=["plain", "symmetric", "sampled", "unreduced"])
def setting(request, monkeypatch):
    """Outside the plain setting only the branch and bound finds good sets, so that a wrong pruning shows."""
    if request.param != "plain":
        monkeypatch.setattr(driver.Separation, "_swapped", lambda *_: None)
    if request.param == "symmetric":
        monkeypatch.setattr(driver, "HEAD_START", -(2**40))
    if request.param == "sampled":
        monkeypatch.setattr(driver, "SAMPLED_PAIRS", 1)
    if request.param == "unreduced":
        monkeypatch.setattr(reduction, "COMPARISONS", 0)


@pytest.mark.parametrize("measure", ["nonadaptive(mq)", "nonadaptive(cs_min)"])
def test_known_values(measure):
    found = [el.solve(*el.families.parse(row["class"]), measure).value for row in KNOWN]
    assert found == [int(row[measure]) for row in KNOWN]


@pytest.mark.parametrize(("n", "dimension"), list(enumerate([1, 2, 3, 4, 4, 5, 6, 6, 7], 1)))
def test_the_metric_dimension_of_the_cube(n, dimension):
    result = el.solve(cube_distances(n), "nonadaptive(mq)")
    assert result.value == dimension
    assert_witnessed(result, cube_distances(n))


def test_seeded_classes(setting):
    for seed in range(120):
        matrix = seeded_class(seed)
        result = el.solve(matrix, "nonadaptive(mq)")
        assert result.value == by_every_subset(matrix), seed
        assert_witnessed(result, matrix)


@pytest.mark.parametrize("game", ["cs_min", "cs_prox", "eq"])
def test_games_with_a_choice_of_replies(game, setting):
    for seed in range(8):
        random = np.random.default_rng(seed)
        matrix = np.unique(random.integers(0, 2 + seed % 2, (10, 5)), axis=0)
        gaps = random.integers(1, 3, (5, 5))
        assert el.solve(matrix, f"nonadaptive({game})", gaps).value == brute.value(game, matrix, gaps)


@pytest.mark.parametrize(
    "game", [game for game in EXAMPLES if isinstance(measure_of(game), QueryGame) and game not in ("sd", "cs_dyn")]
)
def test_every_game_agrees_with_the_replies_that_it_plays(game):
    for seed in range(4):
        random = np.random.default_rng(seed)
        matrix = np.unique(random.integers(0, 2, (12, 4)), axis=0)
        if game.startswith("guesses"):
            matrix = np.where(np.eye(5), 1, 2 * random.integers(0, 2, (5, 5)))
        result = el.solve(matrix, f"nonadaptive({game})", random.integers(1, 4, (matrix.shape[1],) * 2))
        rules, rows = measure_of(game).rules(result.problem), range(len(matrix))

        def replies(row, query, rules=rules):
            return set(rules.split(1 << row, query))

        assert result.value == brute.fewest(range(len(rules.queries)), rows, replies)
        assert brute.separates([rules.queries.index(query) for query in result.witness.queries], rows, replies)


class AnyPositive(el.QueryModel):
    def queries(self, cls):
        return list(combinations(cls.instances, 3))

    def replies(self, concept, query):
        return [any(concept[x] for x in query)]


class Vague(el.QueryModel):
    def replies(self, concept, query):
        return [concept[query], "maybe"]


def test_a_model_of_the_users_own():
    cls, model = el.families.singletons(7), AnyPositive()
    rows = brute_force.distinct_rows(cls.matrix)
    result = el.solve(cls, "nonadaptive", game=model)
    assert result.value == brute.fewest(model.queries(cls), rows, model.replies)
    assert brute.separates(result.witness.queries, rows, lambda *cell: set(model.replies(*cell)))


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("cs_dyn", "change with the concepts that remain"),
        ("sd", "counts mistakes"),
        ("vc", "not a query game"),
        (Vague(), "can give one reply to each query"),
    ],
)
def test_refusals(game, message):
    with pytest.raises(el.InputError, match=message):
        el.solve(el.families.singletons(3), "nonadaptive", game=game)


def test_a_limit_leaves_bounds_and_their_witness():
    matrix = el.families.random(200, 200).matrix
    result = el.solve(matrix, "nonadaptive(mq)", time_limit=0.5)
    assert 8 <= result.lower < result.upper
    assert_witnessed(result, matrix)


def test_too_little_memory_leaves_bounds():
    matrix = el.families.random(150, 40).matrix
    with pytest.warns(UserWarning, match="memory limit"):
        result = el.solve(matrix, "nonadaptive(mq)", memory_limit=2**20)
    assert_witnessed(result, matrix)


@pytest.mark.parametrize(("family", "value"), [("singletons:200", 199), ("monomials:6", 64), ("thresholds:300", 300)])
def test_large_values(family, value):
    assert el.solve(*el.families.parse(family), "nonadaptive(mq)").value == value


def test_the_witness_prints():
    assert str(el.solve(["000", "010", "011"], "nonadaptive(mq)").witness) == "ask 1\nask 2"
    assert str(el.solve(["000"], "nonadaptive(mq)").witness) == "ask nothing"


def test_one_concept_needs_no_query():
    assert el.solve(["00"], "nonadaptive", game=AnyPositive()).value == 0
