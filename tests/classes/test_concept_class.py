from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import exactlearn as el
from exactlearn import families
from exactlearn.matrices.distances import measured

ROWS = [[0, 0, 1], [0, 1, 1], [1, 1, 1], [1, 0, 0]]


def rows(cls):
    return set(map(tuple, cls.matrix.tolist()))


@pytest.mark.parametrize(
    "matrix",
    [ROWS, np.array(ROWS, bool), np.array(ROWS) * -2.5, np.where(ROWS, "b", "a"), ["001", "011", "111", "100"]],
)
def test_any_labels_give_the_same_game(matrix):
    assert el.solve(matrix, "mq").value == 2


def test_labels_are_never_merged_by_conversion():
    assert len(el.ConceptClass([[1], ["1"]])) == 2
    assert len(el.ConceptClass([[2**53 + 1, 0.5], [2**53, 0.5]])) == 2
    assert len(el.ConceptClass([[2**63, -1], [2**63 + 1, -1]])) == 2
    assert len(el.ConceptClass(pd.DataFrame({"a": [2**53 + 1, 2**53], "b": [0.5, 0.5]}))) == 2


def test_a_frame_gives_the_names_and_equal_rows_are_merged():
    frame = pd.DataFrame([[0, 1], [0, 1], [1, 1]], ["cat", "lynx", "dog"], ["barks", "furry"])
    with pytest.warns(UserWarning, match="'lynx' equals 'cat'"):
        cls = el.ConceptClass(frame)
    assert (cls.concepts, cls.instances, cls.matrix.tolist()) == (("cat", "dog"), ("barks", "furry"), [[0, 1], [1, 1]])
    assert cls.row_of("lynx") == 0


def test_a_class_does_not_change_with_the_array_it_came_from():
    matrix = np.array(ROWS, np.uint8)
    cls = el.ConceptClass(matrix)
    matrix[:] = 0
    assert cls.matrix.tolist() == ROWS


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([], "empty"),
        ([[]], "empty"),
        (np.zeros((0, 3)), "empty"),
        ([[0, 1], [1]], "ragged: row 1 has 1"),
        ([0, 1], "not a sequence"),
        (np.zeros((2, 2, 2)), "shape"),
        ([[0, None]], "missing value in row 0, column 1"),
        (np.array([[0, 1], [np.nan, 1]]), "missing value in row 1, column 0"),
        (pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": ["x", "y"]}), "missing value in row 1"),
        ([[[0], [1]]], "hashable"),
        ("class.csv", "not a str"),
    ],
)
def test_a_bad_matrix_is_named(matrix, message):
    with pytest.raises(el.InputError, match=message):
        el.ConceptClass(matrix)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "cs_min"}, "needs a distance"),
        ({"measure": "cs_max"}, "unknown measure 'cs_max'; choose from .*cs_min"),
        ({"distance": "l1"}, "needs coordinates"),
        ({"distance": "taxi"}, "choose from hamming"),
        ({"distance": np.ones((2, 2))}, "3 x 3"),
        ({"distance": [[0, 1, 1], [1, 0]]}, "3 x 3"),
        ({"distance": -np.ones((3, 3))}, "from 0 to 1 is negative"),
        ({"distance": np.full((3, 3), np.nan)}, "NaN"),
        ({"distance": lambda x, y: None}, "must be numbers"),
        ({"distance": nx.path_graph(2)}, "graph do not match the instances: .2. is missing"),
        ({"measure": "mq", "eps": 1.5}, "between 0 and 1"),
        ({"measure": "mq", "eps": float("nan")}, "finite number"),
        ({"measure": "sd", "eps": 0.5}, "eps applies to"),
        ({"measure": "mq", "goal": "radius"}, "unknown goal"),
        ({"measure": "mq", "time_limit": -1}, "time limit"),
        ({"measure": "mq", "memory_limit": 2}, "bytes"),
    ],
)
def test_a_bad_request_is_named(options, message):
    with pytest.raises(el.InputError, match=message):
        el.solve(ROWS, **{"measure": "cs_prox"} | options)


def test_a_distance_by_name_matrix_function_or_graph():
    cls = families.rectangles(2, 3)
    taxi = lambda x, y: abs(x[0] - y[0]) + abs(x[1] - y[1])  # noqa: E731
    matrix = [[taxi(x, y) for y in cls.instances] for x in cls.instances]
    for distance in ("L1", matrix, taxi, nx.grid_2d_graph(3, 3)):
        assert measured(cls, distance).values.tolist() == matrix


def test_true_ties_stay_ties():
    cls = el.ConceptClass([[0, 0, 0]], coordinates=[0.1, 0.2, 0.3])
    assert measured(cls, "l2").ranks[1].tolist() == [1, 0, 1]
    graph = nx.Graph([(0, 3, {"weight": 0.1}), (3, 1, {"weight": 0.2}), (0, 2, {"weight": 0.3})])
    assert measured(cls, graph).values[0].tolist() == [0, Fraction(3, 10), Fraction(3, 10)]
    far = el.ConceptClass([[0, 0, 0]], coordinates=[0, 2**40, -(2**40) - 1])
    assert measured(far, "l2").ranks[0].tolist() == [0, 1, 2]


def test_a_labelled_distance_is_matched_by_name():
    cls = el.ConceptClass([[0, 0, 0]], instances=["a", "b", "c"])
    frame = pd.DataFrame([[0, 1, 2], [3, 0, 4], [5, 6, 0]], list("abc"), list("abc"))
    assert measured(cls, frame.loc[list("cab"), list("bca")]).values.tolist() == frame.to_numpy().tolist()


def test_union_and_restriction():
    both = families.monomials(3) | families.clauses(3)
    assert rows(both) == rows(families.decision_lists(3, 1))
    assert el.solve(both, "cs_prox").value == 3
    part = families.thresholds(5).restrict(concepts=["x < 1", "x < 2", "x < 5"], instances=[0, 4])
    assert (part.matrix.tolist(), measured(part).values[0, 1]) == ([[1, 0], [1, 1]], 4)
    with pytest.raises(el.InputError, match="different instances"):
        families.thresholds(3) | families.thresholds(4)


def test_a_label_that_comes_late_in_a_large_matrix_keeps_its_rank():
    matrix = np.asfortranarray(np.random.default_rng(0).choice([3, 9, 255], (300, 300)))
    matrix[-1, -1] = 5
    cls = el.ConceptClass(matrix)
    assert cls.labels.tolist() == [3, 5, 9, 255]
    assert (cls.matrix == matrix).all()
