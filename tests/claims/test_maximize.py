import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from typer.testing import CliRunner

import brute_force
import brute_force_dimensions
import exactlearn as el
from brute_force_lrc import Model
from exactlearn.claims.logarithms import log2
from exactlearn.claims.maximum import Maximum
from exactlearn.claims.scores import for_users
from exactlearn.claims.universe import cube
from exactlearn.cli import app
from exactlearn.core.bounds import number_of
from exactlearn.learners.counterexamples.batch import Costs
from exactlearn.measures.batch import Batch
from exactlearn_solvers.runtime.limits import Limits

EVERY_CLASS = [rows for size in range(1, 9) for rows in combinations(cube(3).tolist(), size)]


def costs(rows, learner, weights=None, prior=None):
    model = Model(rows, learner, weights, prior)
    if learner == "pac":
        return [model.pac_cost(target, list(model.rows)) for target in model.rows]
    return [sum(cost * chance for cost, chance in model.distribution(target).items()) for target in model.rows]


@pytest.mark.parametrize("learner", list(el.lrc.LEARNERS))
@pytest.mark.parametrize(("concepts", "instances"), [(1, 1), (2, 1), (5, 4), (4, 10)])
def test_the_estimates_that_steer_the_search(learner, concepts, instances):
    random = np.random.default_rng([concepts, instances])
    tables = cube(instances)[[random.choice(2**instances, concepts, replace=False) for _ in range(3)]]
    weights, priors = random.integers(1, 4, (3, instances)), random.integers(1, 4, (3, concepts))
    batch = Batch(tables, Limits())
    for rows, own, prior, found in zip(tables, weights, priors, Costs(learner, batch).of(batch, weights, priors)):
        due = np.array(costs(rows.tolist(), learner, own.tolist(), prior.tolist()), float)
        assert found @ prior == pytest.approx(due @ prior)
        assert learner == "optimal" or found == pytest.approx(due)


@pytest.mark.parametrize("tries", [0, 4])
def test_a_proved_maximum_is_that_of_the_brute_force(tries):
    def ratio(rows):
        return Fraction(brute_force.value(rows, "mq") + len(rows), brute_force_dimensions.value(rows, "vc", None))

    best = el.maximize("(mq + concepts) / vc", 3, tries=tries)
    assert best.proved and "up to 3 instances" in best.detail
    assert best.value == ratio(best.witness.matrix.tolist()) == max(ratio(rows) for rows in EVERY_CLASS if rows[1:])
    assert all(el.check(result.certificate()) for result in best.results)


def test_an_irrational_maximum_under_a_premise():
    best = el.maximize("majority_worst / log2(concepts)", 3, premise="concepts > 4", tries=2)
    due = max(max(costs(rows, "majority")) / math.log2(len(rows)) for rows in EVERY_CLASS if len(rows) > 4)
    assert best.proved and float(best.value) == pytest.approx(due)
    assert best.value == max(costs(best.witness.matrix.tolist(), "majority")) / log2(len(best.witness))


def test_free_weights_beat_uniform_ones_and_prove_nothing():
    best = pickle.loads(pickle.dumps(el.maximize("majority_worst / log2(concepts)", 5, weights="any", tries=12)))
    worst = max(costs(best.witness.matrix.tolist(), "majority", best.weights))
    assert best.value == worst / log2(len(best.witness)) > 1.05
    assert not best.proved and "not proved" in str(best)


def test_a_free_prior_reaches_the_learners_and_the_mean():
    best = el.maximize("majority_mean - mean(mq)", 3, prior="any", tries=3)
    rows, prior = best.witness.matrix.tolist(), best.prior
    assert best.values["majority_mean"] == np.dot(costs(rows, "majority"), prior) / sum(prior)
    assert best.values["mean(mq)"] == el.solve(rows, "mean(mq)", prior=prior).value


def test_the_witness_is_smallest_and_carries_its_distance():
    best = el.maximize("cs_prox - cs_min", 3)
    values = [brute_force.value(best.witness.matrix, name, best.witness.distance) for name in ("cs_prox", "cs_min")]
    assert best.proved and best.value == values[0] - values[1] == 1
    assert best.witness.shape == el.refute("cs_prox <= cs_min", 3).witness.shape


def test_side_conditions_hold_of_the_witness():
    best = el.maximize("concepts - 2 * vc", 4, where="intersection-closed", max_concepts=6, tries=4)
    rows = {tuple(row) for row in best.witness.matrix.tolist()}
    assert len(rows) <= 6 and all(tuple(np.minimum(one, other)) in rows for one in rows for other in rows)
    assert (best.value, best.proved) == (3, True)


def test_a_graph_metric_is_one():
    best = el.maximize("cs_min + majority", 5, min_instances=5, metric="graph", weights="any", tries=2)
    graph = nx.from_numpy_array(best.witness.distance == 1)
    assert (nx.floyd_warshall_numpy(graph) == best.witness.distance).all()


def test_the_sat_solver_beats_the_best_so_far():
    best = el.maximize("rtd / vc", 5, min_instances=5, where="vc <= 2", tries=0)
    rows = best.witness.matrix.tolist()
    assert best.value == Fraction(*(brute_force_dimensions.value(rows, name, None) for name in ("rtd", "vc"))) == 1.5
    assert best.witness.shape[1] == 5


def test_the_workers_do_not_change_the_result():
    options = {"max_instances": 4, "weights": "any", "tries": 8, "seed": 3}
    with ThreadPoolExecutor(2) as executor:
        shared = el.maximize("majority_mean", executor=executor, **options)
    assert shared.to_dict() == el.maximize("majority_mean", **options).to_dict()


def test_no_value_and_no_time():
    undefined, stopped = el.maximize("mq / (vc - vc)", 2), el.maximize("mq", time_limit=0)
    assert (undefined.value, undefined.proved, stopped.value, stopped.proved) == (None, True, None, False)


def test_some_gaps_prove_no_maximum():
    best = el.maximize("cs_min(slack=100) - cs_min(slack=50)", 3, max_concepts=2, tries=1)
    assert not best.proved and str(best).startswith("best found")


def test_a_fraction_of_any_length_is_written():
    long = Fraction(10**5000 + 1, 10**5000)
    best = Maximum("majority", long, el.ConceptClass(["0", "1"]), values={"majority": long})
    assert str(best).count("majority ≈ 1.0000") == 2
    assert number_of(best.to_dict()["value"]) == number_of(best.to_dict()["values"]["majority"]) == long


def test_the_progress_line_keeps_the_best_so_far(monkeypatch, capsys):
    monkeypatch.setattr("exactlearn_solvers.runtime.limits.QUIET_SECONDS", 0)
    el.maximize("mq - sd", 3, tries=0)
    shown = capsys.readouterr().err
    assert "no class has a value yet; no better class yet" in shown and "counterexample" not in shown


def test_an_irrational_value_meets_floats():
    value = for_users(1 / log2(3))
    assert 0.6309 < value <= 0.631 and value < math.inf and value != float(value)
    assert abs(value - 0.63) < 0.001 and f"{value:.2f}" == "0.63" and 1.0 / value == pytest.approx(math.log2(3))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("sd <= mq", {}, "expected a number"),
        (len, {}, "must be text"),
        ("mq", {"weights": "any"}, "nothing in the expression depends on the weights"),
        ("majority", {"prior": "any"}, "nothing in the expression depends on the prior"),
        ("majority", {"weights": [1, 2]}, "'uniform' or 'any'"),
        ("majority", {"weights": "any", "exhaustive": True}, "exhaustive"),
        ("mq", {"max_instances": 99}, "instances"),
        ("majority", {"weights": "any", "effort": -1}, "effort"),
        ("2^(mq/2)", {"max_instances": 3}, "not a whole number"),
        ("2^(mq/2)", {"max_instances": 3, "tries": 0}, "not a whole number"),
        ("2^(2000 * mq) / 2^(2000 * mq)", {"max_instances": 3, "tries": 0}, "too large"),
        ("10^400 * log2(concepts)", {"max_instances": 2}, "over 300 digits"),
    ],
)
def test_bad_input(text, options, message):
    with pytest.raises(el.InputError, match=message):
        el.maximize(text, **options)


def test_the_command(tmp_path):
    arguments = ["maximize", "majority_mean", "-n", "3", "--weights", "any", "--tries", "4", "--json"]
    outcome = CliRunner().invoke(app, [*arguments, "--save", str(tmp_path / "class.json")])
    found = json.loads(outcome.stdout)
    assert outcome.exit_code == 0 and el.read(tmp_path / "class.json").matrix.tolist() == found["witness"]
    assert Fraction(found["value"]) == np.mean(costs(found["witness"], "majority", found["weights"]))
    assert CliRunner().invoke(app, ["maximize", "mq", "--time-limit", "0"]).exit_code == 3
