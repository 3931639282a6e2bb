import networkx as nx
import pytest
from hypothesis import given, settings

import brute_force
import exactlearn as el
from exactlearn import families
from generators import matrices

PETS = el.ConceptClass(
    [["no", "no"], ["no", "yes"], ["yes", "yes"]], concepts=["fish", "snake", "cat"], instances=["furry", "on land"]
)


def test_a_strategy_speaks_the_users_names():
    strategy = el.solve(PETS, "mq").strategy
    assert str(strategy).splitlines() == [
        "ask furry",
        "  no: ask on land",
        "    no: answer fish",
        "    yes: answer snake",
        "  yes: answer cat",
    ]
    run = strategy.play("snake")
    assert [(query.instance, reply.label) for query, reply in run.rounds] == [("furry", "no"), ("on land", "yes")]
    assert strategy.play(["yes", "yes"]).answer == "cat"
    with pytest.raises(el.InputError, match="'dog' is not a concept"):
        strategy.play("dog")


def test_the_graph_is_the_tree():
    result = el.solve(families.monomials(3), "cs_prox")
    graph = result.strategy.to_networkx()
    assert nx.is_arborescence(graph)
    assert nx.dag_longest_path_length(graph) == result.value
    assert {answer for _, answer in graph.nodes(data="answer")} == {None, *result.problem.cls.concepts}


def test_a_teacher_picks_among_the_legal_replies():
    strategy = el.solve(families.monomials(3), "cs_prox").strategy
    assert strategy.play("v2", lambda query, replies: replies[-1]).answer == "v2"
    with pytest.raises(el.InputError, match="cannot reply"):
        strategy.play("v2", lambda query, replies: el.Reply(7))


def test_first_predictions_of_the_self_directed_learner():
    firsts = el.solve(families.singletons(3), "sd").first_queries()
    assert [(query.instance, query.prediction) for query in firsts] == [(0, 0), (1, 0), (2, 0)]


class Counterexamples(el.QueryModel):
    """Equivalence queries, written as a user would."""

    def queries(self, cls):
        return [dict(zip(cls.instances, row)) for row in cls.matrix.tolist()]

    def replies(self, concept, query):
        return {(x, label) for x, label in concept.items() if label != query[x]} or ["yes"]


@settings(max_examples=40)
@given(matrix=matrices())
def test_a_users_model_is_solved_by_the_same_search(matrix):
    result = el.solve(matrix, Counterexamples())
    assert result.value == brute_force.value(matrix, "eq")
    assert result.strategy.play(0).answer == 0


def test_a_users_model_on_a_class_that_needs_symmetry():
    assert el.solve(families.decision_lists(3, 2), Counterexamples).value == 6


class Labels(el.QueryModel):
    def __init__(self, replies):
        self.rule = replies

    def replies(self, concept, query):
        return self.rule(concept[query])


def test_a_users_model_with_eps():
    assert el.solve(families.power_set(3), Labels(lambda label: [label]), eps="2/3").value == 2


@pytest.mark.parametrize(
    ("rule", "message"),
    [(lambda label: [label, "pass"], "no strategy exists"), (lambda label: label, "must return a list")],
)
def test_a_faulty_model_is_named(rule, message):
    with pytest.raises(el.InputError, match=message):
        el.solve(PETS, Labels(rule))


def test_a_strategy_beyond_tables_has_the_same_type_and_refuses_a_tree():
    from exactlearn import draw

    strategy = el.solve(el.families.monotone_monomials(24), "cs_min").strategy
    assert type(strategy) is el.Strategy
    assert strategy.play([1, 0] * 12).cost == strategy.bound == 1
    assert strategy.text(1).splitlines() == ["ask " + "0" * 24, "... cut at 1 lines; .text(None) gives them all"]
    uses = [strategy.walk, strategy.to_networkx, strategy.draw, lambda: strategy.root, lambda: draw.run(strategy, 0)]
    for use in uses:
        with pytest.raises(el.TooLarge, match="has no tree"):
            use()
