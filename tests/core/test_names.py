"""Input that carries names is matched by name, or refused."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import z3

import exactlearn as el
from exactlearn import families, lrc
from exactlearn.core.names import show
from exactlearn.matrices.distances import measured
from exactlearn.symbolic import Metric

ROWS = [[0, 0, 1], [0, 1, 1], [1, 1, 0], [1, 0, 0]]
FRAME = pd.DataFrame(ROWS, list("wxyz"), list("abc"))
GAPS = np.array([[0, 1, 2], [3, 0, 4], [5, 6, 0]])
NAMED, BARE = el.ConceptClass(FRAME), el.ConceptClass(ROWS)


def through_csv(frame):
    return pd.read_csv(io.StringIO(frame.to_csv()), index_col=0)


@pytest.mark.parametrize("trip", [lambda frame: frame, through_csv])
@pytest.mark.parametrize("spell", [lambda name: name, show, str])
@pytest.mark.parametrize("cls", [families.monomials(3), families.rectangles(2, 3), families.thresholds(5), NAMED, BARE])
def test_a_shuffled_frame_gives_the_same_distance_and_coordinates(cls, spell, trip):
    rng, count = np.random.default_rng(1), cls.shape[1]
    gaps = rng.integers(1, 99, (count, count)) * (1 - np.eye(count, dtype=int))
    names = pd.Index(list(map(spell, cls.instances)), tupleize_cols=False)
    for _ in range(4):
        frame = pd.DataFrame(gaps, names, names).iloc[rng.permutation(count), rng.permutation(count)]
        assert measured(cls, trip(frame)).values.tolist() == gaps.tolist()
        points = pd.DataFrame(gaps, names).iloc[rng.permutation(count)]
        placed = el.ConceptClass(cls.matrix, instances=cls.instances, coordinates=trip(points))
        assert placed.coordinates.tolist() == gaps.tolist()


def test_cube_points_as_text_give_the_right_value():
    cls = families.monomials(3)
    names, order = list(map(show, cls.instances)), [3, 0, 6, 5, 1, 7, 2, 4]
    frame = pd.DataFrame(measured(cls).values, names, names).iloc[order, order]
    assert el.solve(cls, "cs_min", frame).value == el.solve(cls, "cs_min").value == 2


def test_other_forms_of_a_named_distance():
    frame = pd.DataFrame(GAPS, list("abc"), list("abc"))
    shuffled = frame.loc[list("cab"), list("cab")]
    forms = [
        pd.DataFrame(GAPS),
        shuffled.reset_index(drop=True),
        frame[list("cab")].reset_index(drop=True),
        shuffled.set_axis(range(3), axis=1),
        shuffled.rename(index=str.upper, columns=" {}".format),
        shuffled.to_dict("index"),
        [shuffled.loc[name] for name in "abc"],
        shuffled.reindex(index=list("dcab"), columns=list("cabd")),
    ]
    for form in forms:
        assert measured(NAMED, form).values.tolist() == GAPS.tolist()
    assert measured(BARE, pd.DataFrame(shuffled.to_numpy(), columns=list("201"))).values.tolist() == GAPS.tolist()


@pytest.mark.parametrize(
    ("cls", "rows", "columns", "message"),
    [
        (NAMED, "abd", "abc", "rows of the distance .* 'c' is missing, and there is no instance 'd'"),
        (NAMED, "abc", "abb", "columns of the distance .* 'b' comes twice"),
        (NAMED, [2, 0, 1], [2, 0, 1], "there is no instance 2"),
        (NAMED, [0, 1, 3], [0, 1, 3], "there is no instance 0"),
        (NAMED, range(3), "cab", "name both axes"),
        (BARE, "abc", "abc", "without names"),
        (BARE, [1, 2, 3], [1, 2, 3], "'0' is missing"),
    ],
)
def test_a_distance_with_other_names_is_refused(cls, rows, columns, message):
    with pytest.raises(el.InputError, match=message):
        el.solve(cls, "cs_min", pd.DataFrame(GAPS + 1, list(rows), list(columns)))


def test_graphs():
    cls = el.ConceptClass(ROWS, instances=["2", "0", "1"])
    assert measured(cls, nx.path_graph(3)).values[0].tolist() == [0, 2, 1]
    assert measured(NAMED, nx.path_graph(3)).values[0].tolist() == [0, 1, 2]
    with pytest.raises(el.InputError, match="'c' is missing"):
        measured(NAMED, nx.path_graph("abd"))


def test_coordinates():
    points = [pd.Series({"u": 1, "v": 2}), pd.Series({"v": 4, "u": 3}), {"v": 6, "u": 5}]
    assert el.ConceptClass(FRAME, coordinates=points).coordinates.tolist() == [[1, 2], [3, 4], [5, 6]]
    for line in ({"c": 3, "a": 1, "b": 2}, pd.Series({"c": 3, "a": 1, "b": 2}), pd.Series([1, 2, 3])):
        assert el.ConceptClass(FRAME, coordinates=line).coordinates.tolist() == [[1], [2], [3]]
    with pytest.raises(el.InputError, match="names in the coordinates"):
        el.ConceptClass(FRAME, coordinates=pd.Series([3, 1, 2]).sort_values())


def test_rows_and_new_names():
    rows = [FRAME.loc["w"], FRAME.loc["y"][::-1], dict(FRAME.loc["z"][::-1])]
    for given in (rows, iter(rows)):
        cls = el.ConceptClass(given)
        assert (cls.instances, cls.matrix.tolist()) == (("a", "b", "c"), [ROWS[0], *ROWS[2:]])
    assert el.ConceptClass(FRAME, concepts=pd.Series(list("ZYXW"), list("zyxw"))).concepts == tuple("WXYZ")
    with pytest.raises(el.InputError, match="another order"):
        el.ConceptClass(FRAME, instances=list("cba"))


def test_a_target_by_its_labels():
    strategy = el.solve(NAMED, "mq").strategy
    for target in (FRAME.loc["w"][::-1], {"c": 1, "b": 0, "a": 0}, pd.Series(ROWS[0])):
        assert strategy.play(target).answer == "w"
    with pytest.raises(el.InputError, match="no instance 'd'"):
        strategy.play(pd.Series(ROWS[0], list("abd")))


def test_weights_and_priors():
    expected = lrc.expected(BARE, "majority", [1, 2, 9], [1, 2, 3, 9]).mean
    weights, prior = pd.Series([9, 2, 1], list("210")), pd.Series([1, 2, 3, 9])[::-1]
    assert lrc.expected(BARE, "majority", weights, prior).mean == expected
    for options in ({"weights": weights}, {"prior": prior}, {"prior": dict.fromkeys("wxy", 1)}):
        with pytest.raises(el.InputError, match="do not match"):
            lrc.expected(NAMED, **options)
    with pytest.warns(UserWarning, match="merged"):
        merged = el.ConceptClass([[0], [0], [1]], concepts=list("pqr"))
    with pytest.raises(el.InputError, match="equal rows are one concept"):
        lrc.expected(merged, prior={"p": 1, "q": 5, "r": 1})


def test_restriction_and_union():
    assert NAMED.restrict(concepts=(FRAME["a"] == 1)[::-1]).concepts == ("y", "z")
    assert NAMED.restrict(instances=[True, False, True]).instances == ("a", "c")
    backwards = el.ConceptClass([[0, 1, 0], [0, 0, 1]], instances=list("210"))
    assert (BARE | backwards).matrix.tolist() == [*ROWS, [0, 1, 0]]
    with pytest.raises(el.InputError, match="different instances"):
        NAMED | BARE


def test_points_and_weights_of_a_formula():
    a, b, c = z3.Bools("a b c")
    concept = el.Concept(z3.Or(a, b), [a, b, c])
    assert not concept(pd.Series({"c": 1, "b": 0, "a": 0}))
    for weights in (pd.Series({"c": 1, "b": 2, "a": 5}), {c: 1, b: 2, a: 5}, pd.Series([5, 2, 1])):
        assert concept.nearest("000", weights=weights).point == (0, 1, 0)
        assert concept.nearest("000", Metric("hamming", weights)).distance == 2
    with pytest.raises(el.InputError, match="no variable 'd'"):
        concept(pd.Series({"a": 1, "b": 0, "d": 0}))


def test_named_weights_in_a_game():
    a, b, p = z3.Bools("a b p")
    metric = Metric("hamming", pd.Series({"b": 7, "a": 2}))
    result = el.solve(el.SymbolicClass(z3.If(p, a, b), [p], [a, b]), "cs_min", metric)
    assert result.problem.distances.values[0].tolist() == [0, 7, 2, 9]
    with pytest.raises(el.InputError, match="weights have names"):
        el.solve(families.monomials(2), "cs_min", metric)
