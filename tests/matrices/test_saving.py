import csv
import os
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from openpyxl import load_workbook

import exactlearn as el
from exactlearn import families
from exactlearn.matrices.distances import measured

NAMES = ["a_b % c", '"x" & <y>', "=1+1", "'=x", "# 1", "-a;b,c|d\ne"]
CLASSES = {
    "family": families.monomials(2),
    "one cell": el.ConceptClass([[1]]),
    "one column": el.ConceptClass([[10], [11], [0]]),
    "counting": el.ConceptClass([[0, 1, 2], [1, 5, 5], [2, 6, 5]]),
    "booleans": el.ConceptClass(np.eye(3, dtype=bool)),
    "floats": el.ConceptClass([[0.1, -2.5], [1e-9, 0.1]]),
    "words": el.ConceptClass([["?", "A"], ["a", "=B1"], ["total", "NA"]]),
    "names": el.ConceptClass(np.eye(6, dtype=int), concepts=NAMES, instances=NAMES),
}


@pytest.mark.parametrize("kind", ["json", "npz", "csv", "tsv", "xlsx", "npy"])
@pytest.mark.parametrize("name", CLASSES)
def test_a_saved_class_reads_back(tmp_path, kind, name):
    cls, path = CLASSES[name], tmp_path / f"class.{kind}"
    cls.save(path)
    again = el.read(path)
    assert again.matrix.tolist() == cls.matrix.tolist()
    assert kind == "npy" or again.to_frame().equals(cls.to_frame())
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", ["json", "npz"])
@pytest.mark.parametrize(
    "distance",
    ["l2", lambda x, y: Fraction(1, 3) * abs(x[0] - y[0]), nx.empty_graph(3), [[0, 0.1, 2], [1, 0, 3], [2, 2, 0]]],
)
def test_json_and_npz_keep_everything(tmp_path, kind, distance):
    rows, points = [[(0, 1), 1, "1"], [1, 1, (0, 1)]], [(0, 1), (Fraction(1, 3), 2), (5, 0.1)]
    cls = el.ConceptClass(rows, concepts=[(0, "a"), 7], coordinates=points, distance=distance, name="mine")
    cls.save(tmp_path / f"class.{kind}")
    again = el.read(tmp_path / f"class.{kind}")
    assert (again.name, again.concepts, again.matrix.tolist()) == ("mine", cls.concepts, rows)
    assert again.coordinates.tolist() == cls.coordinates.tolist()
    assert measured(again).values.tolist() == measured(cls).values.tolist()


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("names", [["sep=;", "```", "#"], ["a\rb", "c\0", "d"], ["s", "m", "i"]])
def test_no_concept_is_taken_for_markup(tmp_path, kind, names):
    rows = [["d", "d"], ["c", "meta"], ["c", "c"]]  # As under the header of an Orange file.
    el.ConceptClass(rows, concepts=names).save(tmp_path / f"class.{kind}")
    assert el.read(tmp_path / f"class.{kind}").matrix.tolist() == rows


def test_labels_that_would_be_read_as_one_are_refused(tmp_path):
    with pytest.raises(el.InputError, match="written alike"):
        el.ConceptClass([["0,5"], ["0.5"]]).save(tmp_path / "class.tsv")


def test_lines_of_digits(tmp_path):
    families.thresholds(2).save(tmp_path / "class.txt")
    assert (tmp_path / "class.txt").read_text() == "00\n10\n11\n"


def test_names_are_never_formulas(tmp_path):
    for kind in ("csv", "xlsx"):
        CLASSES["names"].save(tmp_path / f"class.{kind}")
    with open(tmp_path / "class.csv", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=-+@"]
    assert {cell.data_type for row in load_workbook(tmp_path / "class.xlsx").active for cell in row} == {"s", "n"}


def test_a_failed_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("precious")
    with pytest.raises(el.InputError, match="written alike"):
        el.ConceptClass([[1, "1"]]).save(path)
    with pytest.raises(el.InputError, match="extension"):
        families.monomials(1).save(tmp_path / "class.doc")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_saving_keeps_links_permissions_and_pipes(tmp_path):
    private, link, pipe = (tmp_path / name for name in ("private", "link.txt", "pipe.txt"))
    private.touch(0o600)
    link.symlink_to(private)
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        for path in (link, pipe):
            families.thresholds(1).save(path)
        assert reader.read() == private.read_text() == "0\n1\n"
    assert link.is_symlink() and pipe.is_fifo() and private.stat().st_mode & 0o777 == 0o600


def test_a_lost_distance_is_reported(tmp_path):
    with pytest.warns(UserWarning, match="distance"):
        el.ConceptClass([[0, 1]], distance="discrete").save(tmp_path / "class.csv")


def test_version_1_stays_readable(tmp_path):
    (tmp_path / "c.csv").write_text("exactlearn-class 1,a,b\nx,0,1\n")
    (tmp_path / "c.json").write_text(
        '{"format": "exactlearn-class", "version": 1, "name": "c", "concepts": ["x"], "instances": ["a", "b"],'
        ' "coordinates": [[0], [1]], "distance": "l1", "matrix": [[0,1]]}'
    )
    for name in ("c.csv", "c.json"):
        assert el.read(tmp_path / name).to_frame().to_dict() == {"a": {"x": 0}, "b": {"x": 1}}
