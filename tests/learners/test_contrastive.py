import math
from fractions import Fraction

import pytest
from hypothesis import given, settings

import brute_force
import exactlearn as el
from exactlearn import contrastive, families
from exactlearn.contrastive import Query, Reply
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from generators import matrices_with_distance

SMALL = matrices_with_distance(max_concepts=7, max_instances=4)


def worst_by_definition(rows, learner, distance):
    """Run the learner afresh on every sequence of replies that some target may give."""

    def cost(history, remaining):
        dialogue = learner.dialogue()
        try:
            for reply in (None, *history):
                query = dialogue.send(reply)
        except StopIteration as end:
            assert remaining == [rows[end.value]]
            return 0
        asked = query.instance if query.radius is None else (query.instance, query.radius)
        after = {}
        for row in remaining:
            for reply in brute_force.replies(str(learner.game).replace("sd", "mq"), row, asked, distance, remaining):
                fields = reply if isinstance(reply, tuple) else (reply, None, None)
                gap = None if fields[1] is None else distance[query.instance][fields[1]]
                after.setdefault(Reply(*fields, gap), []).append(row)
        return max((r.label != query.prediction) + cost((*history, r), left) for r, left in after.items())

    return cost((), rows)


@pytest.mark.parametrize("model", ["mq", "cs_min", "cs_prox", "cs_dyn", "sd"])
@settings(max_examples=40)
@given(SMALL)
def test_greedy_agrees_with_brute_force_and_never_beats_the_optimum(model, case):
    rows, distance = case
    cls = el.ConceptClass(rows)
    learner = contrastive.learner_for(cls, "greedy", model, distance)
    worst = contrastive.worst_case(cls, learner)
    assert worst.value == worst.run.cost == worst_by_definition(rows, learner, distance)
    assert worst.value >= brute_force.value(rows, model, distance)
    assert contrastive.run(cls, learner, target=0).cost <= contrastive.worst_case(cls, learner, target=0).value


@pytest.mark.parametrize("model", ["cs_min", "cs_dyn"])
@settings(max_examples=40)
@given(SMALL)
def test_theorem_1_makes_at_most_two_mistakes_a_query(model, case):
    rows, distance = case
    cls = el.ConceptClass(rows)
    inner = contrastive.learner_for(cls, "greedy", model, distance)
    mistakes = contrastive.worst_case(cls, contrastive.self_directed(inner, cls)).value
    assert brute_force.value(rows, "sd") <= mistakes <= 2 * contrastive.worst_case(cls, inner).value


@settings(max_examples=60)
@given(SMALL)
def test_binary_search_on_the_radius(case):
    rows, distance = case
    cls = el.ConceptClass(rows)
    inner = contrastive.learner_for(cls, "greedy", "cs_min", distance)
    learner = contrastive.by_radius(inner, cls)
    radii = max(len({gap for y, gap in enumerate(row) if y != x}) for x, row in enumerate(distance))
    cost = contrastive.worst_case(cls, learner).value
    assert cost == worst_by_definition(rows, learner, distance)
    assert brute_force.value(rows, "cs_prox", distance) <= cost
    assert cost <= max(1, math.ceil(math.log2(radii + 1))) * contrastive.worst_case(cls, inner).value


@pytest.mark.parametrize(
    ("family", "queries", "radii"),
    [
        ("thresholds:1", 1, 1),
        ("thresholds:8", 1, 7),
        ("rectangles:1,5", 2, 4),
        ("rectangles:2,3", 2, 4),
        ("monotone_monomials:4", 1, 4),
        ("monomials:1", 2, 1),
        ("monomials:3", 2, 3),
        ("clauses:3", 2, 3),
    ],
)
def test_the_posters_learners(family, queries, radii):
    (cls,) = families.parse(family)
    assert contrastive.worst_case(cls, "poster").value == queries
    assert contrastive.worst_case(cls, "poster", "cs_prox").value <= queries * radii.bit_length()
    assert contrastive.worst_case(cls, "poster", "sd").value <= 2 * queries


@pytest.mark.parametrize("cls", [families.monomials(3), families.clauses(3), families.rectangles(2, 2)])
def test_answers_read_as_the_concepts_names(cls):
    assert [str(contrastive.run(cls, "poster", target=name).answer) for name in cls.concepts] == list(cls.concepts)


@pytest.mark.parametrize(("m", "s", "z"), [(3, 2, 2), (4, 2, 3), (4, 3, 2), (3, 3, 1)])
def test_theorem_4(m, s, z):
    worst = contrastive.worst_case(families.monotone_dnf(m, s, z), "poster")
    assert worst.value <= s
    assert {query.instance for query, _ in worst.run.rounds} == {(0,) * m}


def test_the_optimal_learner_meets_the_optimum():
    cls = families.monotone_dnf(4, 2, 2)
    assert [contrastive.worst_case(cls, name, "cs_prox").value for name in ("optimal", "greedy")] == [4, 5]


@pytest.mark.parametrize("model", ["cs_min", "cs_prox"])
def test_a_formula_teaches_a_monomial_on_64_variables(model):
    import z3

    v = z3.Bools([f"v{i}" for i in range(1, 65)])
    learner = contrastive.learner_for(families.monomials(64), "poster", model)
    run = contrastive.run_against(el.Concept(z3.And(v[2], z3.Not(v[40]), v[63]), v), learner)
    assert str(run.answer) == "v3 & ~v41 & v64"
    assert run.cost <= (2 if model == "cs_min" else 14)


def test_a_formula_teaches_real_concepts():
    from exactlearn.families import real_rectangles, real_thresholds

    low, high = (Fraction(1, 7), 0), (Fraction(1, 2), Fraction(9, 10))
    box, exact = real_rectangles(2).concept((*low, *high)), contrastive.rectangles(2)
    answer = contrastive.run_against(box, exact).answer
    assert (answer.low, answer.high) == (low, high)
    rough = contrastive.run_against(box, contrastive.by_radius(exact, 2, step=0.01))
    assert rough.cost <= 16
    assert all(abs(a - b) <= 0.01 for a, b in zip(rough.answer.low + rough.answer.high, low + high))
    for theta in (0, Fraction(1, 3), 1):
        run = contrastive.run_against(real_thresholds().concept((theta,)), contrastive.thresholds())
        assert (run.answer.high, run.cost) == ((theta,), 1)


def test_a_users_learner_and_teacher():
    def from_the_left():
        reply = yield 0
        return 0 if reply.label == 0 else 4 if reply.point is None else reply.point

    assert contrastive.worst_case(families.thresholds(4), from_the_left).value == 1
    assert contrastive.run(families.thresholds(4), from_the_left, teacher=lambda query: (1, 3)).answer == 3
    assert contrastive.run_against(lambda query: (1, 3), from_the_left).answer == 3


def guessing():
    yield 0
    return 0


def predicting():
    yield Query(0, prediction=1)


@pytest.mark.parametrize(
    ("learner", "message"),
    [(guessing, "does not learn"), (predicting, "an instance alone"), (lambda: 3, "generator"), (3, "a learner is")],
)
def test_a_bad_learner(learner, message):
    with pytest.raises(el.InputError, match=message):
        contrastive.worst_case(families.thresholds(4), learner)


def test_a_learner_that_is_not_deterministic():
    starts = iter(range(4))

    def drifting():
        first = next(starts)
        labels = {}
        for x in (first, *range(4)):
            labels[x] = (yield x).label
        return sum(labels.values())

    with pytest.raises(el.InputError, match="not deterministic"):
        contrastive.worst_case(families.thresholds(4), drifting, "mq")


def test_the_posters_learner_fails_under_another_distance():
    with pytest.raises(el.InputError, match="does not learn"):
        contrastive.worst_case(families.monomials(3), "poster", distance="discrete")


@pytest.mark.parametrize(
    "replies", [[(0, (1, 1), 1), (0, (0, 1), 1)], [(0, (1, 0)), (0, (0, 1))], [(0, None)], [(1, (1, 1), 0), (1, None)]]
)
def test_a_teacher_that_contradicts_itself(replies):
    for play in (
        lambda teacher: contrastive.run(families.monomials(2), "poster", teacher=teacher),
        lambda teacher: contrastive.run_against(teacher, contrastive.monomials(2)),
    ):
        with pytest.raises(el.InputError, match="contradicts"):
            play(lambda query, left=iter(replies): next(left))  # noqa: B008


def test_a_time_limit_gives_bounds():
    worst = contrastive.worst_case(families.monomials(6), "poster", "cs_prox", time_limit=0.2)
    assert not worst.exact
    assert worst.lower <= 6
    with pytest.raises(el.NotExact):
        _ = worst.value


@pytest.mark.parametrize("name", ["greedy", "optimal"])
def test_a_learner_obeys_the_limits_of_each_run_and_keeps_none(name):
    cls = families.monomials(3)
    learner = contrastive.by_radius(contrastive.learner_for(cls, name), cls)
    with pytest.raises(LimitReached):
        next(learner.dialogue(Limits(0)))
    assert not contrastive.worst_case(cls, learner, time_limit=0).exact
    assert contrastive.worst_case(cls, learner).value == contrastive.worst_case(cls, learner).run.cost >= 2


@pytest.mark.parametrize("model", ["eq", "vc"])
def test_a_model_without_queries_about_instances_is_refused(model):
    with pytest.raises(el.InputError, match="cs_min"):
        contrastive.worst_case(families.monomials(2), "greedy", model)
