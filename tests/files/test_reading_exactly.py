"""A table is read exactly or refused."""

import csv
import random
import re
import zipfile
from collections import Counter

import pytest
from openpyxl import Workbook
from typer.testing import CliRunner

import exactlearn as el
from exactlearn.cli import app

pytestmark = pytest.mark.filterwarnings("ignore:.*merged")

CLASS = "name,p,q,r\nc1,0,0,0\nc2,1,0,0\nc3,1,1,0\nc4,1,1,1\n"
YES_NO = "no,no,yes\nno,yes,no\nyes,no,no\nno,no,no\n"
CROSSES = "name,fur,flies,swims\ncat,X,,\nowl,,X,\nduck,,X,X\notter,X,,X\n"
SPARSE_NOTES = "name,fur,flies,swims,notes\ncat,1,0,0,\nowl,0,1,0,\nduck,0,1,1,\notter,1,0,1,shy\nfrog,0,0,1,\n"
ONE_NOTE = """name,wings,tail,horns,notes
ant,present,present,present,rare
bee,absent,absent,absent,
cow,absent,absent,present,
doe,absent,present,absent,
elk,absent,present,present,
"""
ARFF = "% four pets\n@relation pets\n@attribute fur {0,1}\n@attribute flies {0,1}\n@data\n1,0\n0,1\n%\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="class.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "options", "shape", "mq"),
    [
        (YES_NO, {}, (4, 3), 3),
        (ONE_NOTE, {"drop": "notes"}, (5, 3), 3),
        (ONE_NOTE.replace("rare", ""), {"header": True}, (5, 3), 3),
        (ONE_NOTE.replace("rare", ""), {}, (5, 3), 3),
        (SPARSE_NOTES, {"drop": "notes"}, (5, 3), 3),
        (SPARSE_NOTES.replace(",\n", "\n"), {"drop": -1}, (5, 3), 3),
        (SPARSE_NOTES.replace(",\n", "\n"), {"columns": ["fur", "flies", "swims"]}, (5, 3), 3),
        (CROSSES, {"blank": 0}, (4, 3), 2),
        (CROSSES + ",,,\n", {"blank": 0}, (4, 3), 2),
        ("X,,\n,,\n,X,\n", {"blank": 0}, (3, 3), 2),
        ("# . .\n. # .\n. . #\n. . .\n", {}, (4, 3), 3),
    ],
)
def test_no_concept_or_instance_is_lost(file, text, options, shape, mq):
    cls = el.read(file(text), **options)
    assert (cls.shape, el.solve(cls, "mq").value) == (shape, mq)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ONE_NOTE, "line 3, column 'notes' has a missing value.*--drop"),
        ("on,on,\noff,off,off\noff,off,on\noff,on,off\noff,on,on\n", "line 1, column 2 has a missing value"),
        (CROSSES, "--blank"),
        (CLASS.replace("c2", "# c2"), "line 3 could be a comment"),
        (ARFF, "ARFF"),
        ("c three\np cnf 4 2\n1 2 -3 0\n-1 3 4 0\n", "DIMACS.*contrast"),
        ("(set-logic QF_LRA)\n(declare-const x Real)\n", "SMT-LIB.*contrast"),
        ("[[0, 1], [1, 1]]", "JSON"),
    ],
)
def test_what_cannot_be_read_exactly_is_refused(file, text, cause):
    with pytest.raises(el.InputError, match=cause):
        el.read(file(text))


def test_the_command_takes_a_label_for_blanks(file):
    assert "= 2" in CliRunner().invoke(app, ["solve", str(file(CROSSES)), "mq", "--blank", "0"]).stdout


def test_formulas_without_values_are_refused(tmp_path):
    book = Workbook()
    for row in [(0, 0), (0, 1), ("=1-A1", "=1-B1")]:
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    for options in ({}, {"blank": 0}, {"skip": 1}):
        with pytest.raises(el.InputError, match="row 3 holds formulas without values"):
            el.read(tmp_path / "class.xlsx", **options)


def test_formulas_are_read_by_their_stored_values(tmp_path):
    book = Workbook()
    for row in [(), (0, 0), (1, 0), ("=1-A2", "=1-B2", '=""')]:
        book.active.append(row)
    book.save(tmp_path / "bare.xlsx")
    with zipfile.ZipFile(tmp_path / "bare.xlsx") as bare, zipfile.ZipFile(tmp_path / "class.xlsx", "w") as computed:
        for name in bare.namelist():
            xml = re.sub(rb"(2</f>)<v ?(/>|></v>)", rb"\1<v>1</v>", bare.read(name))
            computed.writestr(name, xml.replace(b'r="C4"', b'r="C4" t="str"'))
    assert el.read(tmp_path / "class.xlsx").matrix.tolist() == [[0, 0], [1, 0], [1, 1]]
    assert el.read(tmp_path / "class.xlsx", skip=2).matrix.tolist() == [[1, 0], [1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        '"p" "q" "r"\n"p" 0 1 2\n"q" 1 0 1\n"r" 2 1 0\n',
        "   3\np  0.0 1.0 2.0\nq  1.0 0.0 1.0\nr  2.0 1.0 0.0\n",
        "# q p r\n0 1 1\n1 0 2\n1 2 0\n",
        "Steps apart\n\n,q,p,r\np,1,-,2\nq,-,1,1\nr,1,2,-\n",
    ],
)
def test_distances_as_other_programs_write_them(file, text):
    cls = el.read(file(CLASS), distance=file(text, "gaps.txt"))
    assert cls.distance.tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
    assert el.solve(cls, "cs_min").value == 1


def test_a_saved_counterexample_is_named_after_its_file(tmp_path):
    el.refute("mq <= vc", 3).witness.save(tmp_path / "found.json")
    assert el.read(tmp_path / "found.json").name == "found.json"


ALPHABETS = [
    (0, 1),
    (-1, 1),
    (0, 1, 2, 3),
    (0.5, 1.5),
    (False, True),
    ("no", "yes"),
    ("off", "on"),
    ("name", "id", "row"),
    ("c", "d", "m"),
    ("x1", "x2", "x3"),
    ("#", "."),
    ("+", "-"),
    ("not seen", "seen"),
    (0, 1, "*"),
    ("", "X"),
    ("", 1),
]
HEADERS = [None, None, "x{}", "feature {}", "{}", ["fur", "tail", "legs", "wings", "fins"]]
NAMES = [None, None, "h{}", "{}", ["ant", "bee", "cow", "doe", "elk", "fox", "gnu", "hen"]]


def names_for(style, count):
    return style[:count] if isinstance(style, list) else [style.format(number) for number in range(count)]


def random_table(rng):
    """Return a matrix, the rows of a file that holds it, and the options that state its layout."""
    alphabet, header, names = rng.choice(ALPHABETS), rng.choice(HEADERS), rng.choice(NAMES)
    height, width = rng.randint(4, 8), rng.randint(2, 5)
    matrix = [[rng.choice(alphabet) for _ in range(width)] for _ in range(height)]
    rows = [list(row) for row in matrix]
    if names:
        rows = [[name, *row] for name, row in zip(names_for(names, height), rows)]
    if header:
        corner = [rng.choice(["", "name", "animal"])] if names else []
        rows.insert(0, corner + names_for(header, width))
    options = {"blank": 0} if "" in alphabet else {}
    if rng.random() < 0.2:
        rows = [[*row, rng.choice(["", "", "", "see below"])] for row in rows]
        rows[0][-1] = "notes" if header else "rare"
        options["drop"] = -1
    stated = options | {"header": bool(header), "names": bool(names), "verbatim": True}
    if rng.random() < 0.2:
        rows.insert(0, ["Our table of results", *[""] * (len(rows[0]) - 1)])
        stated["skip"] = 1
    distinct = dict.fromkeys(tuple(0 if label == "" else label for label in row) for row in matrix)
    return list(map(list, distinct)), rows, options, stated


def test_random_tables_are_read_exactly_or_refused(tmp_path):
    path, outcomes = tmp_path / "class.csv", Counter()
    for seed in range(800):
        rng = random.Random(seed)
        matrix, rows, options, stated = random_table(rng)
        spaced = not any(cell == "" or " " in str(cell) for row in rows for cell in row)
        with path.open("w", newline="") as stream:
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
            csv.writer(stream, delimiter=rng.choice(",;\t|" + " " * spaced), quoting=quoting).writerows(rows)
        assert el.read(path, **stated).matrix.tolist() == matrix, (seed, rows)
        try:
            assert el.read(path, **options).matrix.tolist() == matrix, (seed, rows)
            outcomes["read"] += 1
        except el.InputError as error:
            assert "--" in str(error), (seed, rows)
            outcomes["refused"] += 1
    assert outcomes["read"] > outcomes["refused"]
