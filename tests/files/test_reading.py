import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import exactlearn as el
from exactlearn.matrices import labels
from generators import matrices

ROWS = [[0, 1, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]]
BODY = "cat,0,1,1\ndog,1,0,1\nelk,0,0,0\nfox,1,1,0\n"
NAMED = "name,a,b,c\n" + BODY
BARE = "0,1,1\n1,0,1\n0,0,0\n1,1,0\n"
FRAME = pd.DataFrame(ROWS, ["cat", "dog", "elk", "fox"], ["a", "b", "c"])


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="class.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return el.read(tmp_path / name, **options)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        NAMED,
        NAMED.replace("name", ""),
        NAMED.replace("name", "animal"),
        NAMED.replace("name,", ""),
        NAMED.replace(",", "\t"),
        NAMED.replace(",", ";"),
        NAMED.replace(",", " "),
        NAMED.replace(",", " , "),
        NAMED.replace("\n", "\r\n"),
        NAMED.replace("\n", "\r"),
        NAMED.replace("\n", ",\n"),
        NAMED.replace("\n", "\n,,,\n\n"),
        NAMED.replace("dog,1", '"dog","1.0"'),
        NAMED.replace(",", ";").replace(";1", ";1,00"),
        "\ufeff" + NAMED,
        "sep=;\n" + NAMED.replace(",", ";"),
        "Animals\n\n" + NAMED,
        "Our animals,,,\nExported,2024-01-02,,\n,,,\n" + NAMED,
        "# one, two, three, four, five\n" + NAMED + "# the end\n",
        "name,a,b,c\nstring,d,d,d\nmeta,,,class\n" + BODY,
        ",name,a,b,c\n" + "".join(f"{row},{line}\n" for row, line in enumerate(BODY.split())),
        "a,b,name,c\n0,1,cat,1\n1,0,dog,1\n0,0,elk,0\n1,1,fox,0\n",
        "|name|a|b|c|\n|---|---|---|---|\n" + "".join(f"|{line.replace(',', '|')}|\n" for line in BODY.split()),
    ],
)
def test_spellings_of_a_named_table(read, text):
    cls = read(text)
    assert (cls.matrix.tolist(), cls.concepts, cls.instances) == (ROWS, tuple(FRAME.index), ("a", "b", "c"))


@pytest.mark.parametrize(
    "text",
    [
        BARE,
        BODY,
        "\n# a remark\n" * 60 + BARE,
        f"```csv\n{BARE}```\n",
        "a,b,c\n" + BARE,
        "My first class\n" + BARE,
        BARE.replace(",", "  "),
        BARE.replace(",", ""),
        "labels\n" + BARE.replace(",", ""),
        "My first class\n" + BARE.replace(",", ""),
        "cat 011\ndog 101\nelk 000\nfox 110",
        "1,011\n2,101\n3,000\n4,110",
        ",,a,b,c\nx,0,0,1,1\nx,1,1,0,1\ny,0,0,0,0\ny,1,1,1,0\n",
        "name,bits\ncat,011\ndog,101\nelk,000\nfox,110",
        "id,a,b,c\n7,0,1,1\n3,1,0,1\n1,0,0,0\n0,1,1,0\n",
        BARE.replace("0", "FALSE").replace("1", "true"),
    ],
)
def test_other_layouts(read, text):
    assert read(text).matrix.tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("19,55,26\n83,4,61\n7,90,38\n", (3, 3)),
        ("x1,x2\nred,big\nblue,small\nred,small\nblue,big\n", (4, 2)),
        ("green,red,red\n", (1, 3)),
        ("name,a,b\nsep=1,0,1\n```,1,1\n#3,0,0\n", (3, 2)),
    ],
)
def test_many_labels_numbering_and_odd_names(read, text, shape):
    assert read(text).shape == shape


@pytest.mark.parametrize(
    ("text", "option", "yes", "no"),
    [
        ("0,1,2\n" + BARE, "header", (4, 3), (5, 3)),
        ("x0,x1,x2\n8,2,1\n7,2,5\n9,4,2\n2,4,7\n", "names", (4, 2), (4, 3)),
        ("10,20,30\n" + BARE, "header", (4, 3), (5, 3)),
        ("0,1,2,3,4\n0,1,1,1,0\n1,1,0,1,0\n", "header", (2, 5), (3, 5)),
        ("a,b,c\npos,neg,neg\nneg,pos,neg\nneg,neg,pos\n", "header", (3, 3), (4, 3)),
        ("0,0,1,1\n1,1,0,1\n2,0,0,0\n3,1,1,0\n4,1,1,1\n", "names", (5, 3), (5, 4)),
        ("0,1\n1,1\n0,0\n", "header", (2, 2), (3, 2)),
        ("colour,size\nred,big\nred,small\nblue,big\nblue,small\n", "header", (4, 2), (5, 2)),
        ("1,0,1\n2,1,1\n3,0,0\n4,1,0\n", "names", (4, 2), (4, 3)),
        ("0,2,1\n1,1,1\n2,0,2\n", "names", (3, 2), (3, 3)),
        ("10,20,30\n1,5,7\n2,3,9\n", "header", (2, 3), (3, 3)),
        ("2019,2021,2024\n1,5,7\n2,3,9\n", "header", (2, 3), (3, 3)),
        ("animal,a,b\n907,3,1\n901,5,8\n904,6,2\n", "names", (3, 2), (3, 3)),
        ("animal,a,b\n7,0,1\n9,1,1\n4,0,0\n", "names", (3, 2), (3, 3)),
        ("cat,1,0\ncat,1,1\ndog,0,0\nelk,0,1\n", "names", (4, 2), (4, 3)),
    ],
)
def test_what_the_file_leaves_open_names_the_option(read, text, option, yes, no):
    with pytest.raises(el.InputError, match=f"--{option}.*--no-{option}"):
        read(text)
    shapes = [read(text, **{"names": False, option: answer}).shape for answer in (True, False)]
    assert shapes == [yes, no]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name,a,b\n", "header"),
        ("00,01,10\n" + BARE, "--header"),
        ("0,1,1\n1,0\n0,0,0\n", "ragged: line 2"),
        ("0,1\n1,0,1\n0,0,0\n", "ragged: line 1"),
        ("0,1,1\n1,0,1,1\n0,0,0\n", "ragged: line 2"),
        ("cat,0\ndog,1,0,1\nelk,0,0,0\nfox,1,1,0\n", "line 1"),
        ("cat\ndog,1,0,1\nelk,0,0,0\nfox,1,1,0\n", "line 1"),
        ("cat 0\n1 0 1 1\n0 0 0 1\n", "line 1"),
        ("011\n10\n000\n", "ragged: line 2"),
        (",1,1\n1,0,1\n0,0,0\n", "line 1.*missing"),
        (NAMED.replace("dog,1", "dog,"), "line 3, column 'a' has a missing"),
        (NAMED.replace("dog,1", "dog,NaN"), "line 3.*missing.*--verbatim"),
        (NAMED.replace("dog,1", "dog,l"), "line 3.*'l'.*--verbatim"),
        (NAMED.replace("\n", ",checked\n").replace("c,checked", "c,note"), "'note'.*remark"),
        (("a,b,c\n" + BARE) * 3, "line 6 repeats the header"),
        ("0,1,1,cat\n1,0,1,dog\n0,0,1,elk\n", "give --"),
        ("0110 1010\n0011 0001\n", "give --"),
        (NAMED + "Total,2,2,2\n", "line 6.*totals"),
        ("name,a,b,c\nunit,kg,kg,m\n" + BODY, "line 2"),
        ("name,a,b\nx,red,Red\ny,red,blue\nz,blue,red\n", "'Red'.*--verbatim"),
        (NAMED.replace("dog", '"dog'), "line 3.*quote"),
        ("exactlearn-class 2,a\nx,0\n", "version 2"),
    ],
)
def test_bad_tables_name_the_cause(read, text, cause):
    with pytest.raises(el.InputError, match=f"class.csv: .*({cause})"):
        read(text)


def test_labels_keep_their_meaning(read):
    cls = read("name,a,b\nx,Yes,01\ny,yes,1\nz,no,1.0\nw,NO,01\n")
    assert cls.matrix.tolist() == [["yes", "01"], ["yes", 1], ["no", 1], ["no", "01"]]
    assert len(read("name,a\nx,0.1\ny,0.10000000000000000001\nz,9007199254740993\nw,9007199254740992\n")) == 4
    assert read("name,a,b\nx,?,A\ny,a,A\n", verbatim=True).matrix.tolist() == [["?", "A"], ["a", "A"]]
    assert read("red,green,blue\ngreen,red,red\nblue,blue,green\n").shape == (3, 3)


def test_columns_are_chosen_dropped_and_transposed(read):
    assert read(NAMED, drop="B", names="name").instances == ("a", "c")
    assert read(BARE, drop=[-1], header=False).matrix.tolist() == [row[:2] for row in ROWS]
    chosen = read(NAMED, columns=["b", "a"])
    assert (chosen.instances, chosen.concepts[0], chosen.matrix[0].tolist()) == (("b", "a"), "cat", [1, 0])
    assert read(NAMED, transpose=True).to_frame().equals(FRAME.T)
    assert read("1,2\n" + NAMED, skip=1).shape == (4, 3)
    with pytest.raises(el.InputError, match="no column 'd'"):
        read(NAMED, drop="d")


def test_merged_rows_and_repeated_names_are_reported(read, tmp_path, capsys):
    with pytest.warns(UserWarning, match="merged"):
        assert read(NAMED + "cat,1,1,1\ngnu,0,0,0\n").concepts[-1] == "cat (2)"
    el.read(tmp_path / "class.csv", report=print)
    assert "5 concepts, 3 instances, 1 equal rows merged" in capsys.readouterr().out


WRITERS = {
    "default.csv": pd.DataFrame.to_csv,
    "default.tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
    "default.xlsx": pd.DataFrame.to_excel,
    "default.json": pd.DataFrame.to_json,
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "records.json": lambda frame, path: frame.to_json(path, orient="records"),
    "table.json": lambda frame, path: frame.to_json(path, orient="table"),
    "rows.json": lambda frame, path: path.write_text(json.dumps(frame.to_numpy().tolist())),
    "savetxt.txt": lambda frame, path: np.savetxt(path, frame),
    "savetxt.csv": lambda frame, path: np.savetxt(path, frame, delimiter=",", header=",".join(map(str, frame))),
    "comment.txt": lambda frame, path: np.savetxt(path, frame, header="made on day 3 of the run", footer="end"),
    "array.npy": lambda frame, path: np.save(path, frame),
    "array.npz": lambda frame, path: np.savez(path, frame),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(rows=matrices(max_labels=6), named=st.booleans(), kind=st.sampled_from([int, float]))
def test_what_pandas_and_numpy_write_by_default(tmp_path_factory, name, rows, named, kind):
    frame, path = pd.DataFrame(rows).astype(kind), tmp_path_factory.getbasetemp() / name
    WRITERS[name](frame.add_prefix("x").add_prefix("c", axis=0) if named else frame, path)
    # A column of its own labels, each used once, looks like numbering.
    assume(all(len(set(frame[x])) < len(rows) for x in frame) or len(rows) < 3)
    assert el.read(path).matrix.tolist() == list(map(list, rows))


@given(rows=matrices(max_labels=6), named=st.booleans())
@pytest.mark.filterwarnings("ignore:.*merged")
def test_a_frame_without_its_index_is_read_rightly_or_asks(tmp_path_factory, rows, named):
    frame, path = pd.DataFrame(rows), tmp_path_factory.getbasetemp() / "no_index.csv"
    assume(named or frame.shape[1] > 1)  # A lone 0 above a column is a label like any other.
    (frame.add_prefix("x") if named else frame).to_csv(path, index=False)
    try:
        cls = el.read(path)
    except el.InputError as error:
        assert "give --" in str(error)
        cls = el.read(path, header=True, names=False)
    assert cls.matrix.tolist() == list(map(list, rows))


def test_a_title_is_not_taken_for_a_header(read):
    with pytest.raises(el.InputError, match="--skip"):
        read("Our colours\nleft mid top right\nred blue red red\nblue red red red\n", header=True)


def test_workbooks(tmp_path):
    book, path = Workbook(), tmp_path / "class.xlsx"
    sheet = book.create_sheet("Animals")
    for row in [["Our animals"], [], [None, "name", "a", "b", "c"], *([None, *row] for row in FRAME.itertuples())]:
        sheet.append(row)
    book.save(path)
    assert el.read(path).to_frame().equals(FRAME)
    book.active.append([1, 1])
    book.save(path)
    with pytest.raises(el.InputError, match=r"'Sheet', 'Animals'.*--sheet"):
        el.read(path)
    assert el.read(path, sheet="animals").shape == el.read(path, sheet=1).shape == (4, 3)


def test_json_objects(read):
    assert read('{"matrix": [[0, 1], [1, 1]], "distance": "discrete"}', "c.json").distance == "discrete"
    for text, cause in [
        ('{"a": [0, 1, 1], "b": [1, 1, 0]}', "list of rows"),
        ("[[0, 1], [1]]", "ragged"),
        ("[[0, null]]", "missing"),
        ("[[0, 1]", "not valid JSON"),
        ("[" * 10**5, "not valid JSON"),
        ('{"a": "01", "a": "10"}', "twice"),
        ("7", "list of rows"),
        ('{"matrix": [[0]], "concepts": [{}]}', "names"),
        ('{"matrix": [[0]], "labels": 3}', "labels"),
        ('{"format": "exactlearn-class", "version": 2, "matrix": [[0]]}', "version 2"),
    ]:
        with pytest.raises(el.InputError, match=cause):
            read(text, "c.json")


def test_nested_json_objects_say_which_way_they_were_read(tmp_path, capsys):
    FRAME.to_json(path := tmp_path / "class.json", orient="index")
    el.read(path, report=print)
    assert "--transpose" in capsys.readouterr().out
    assert el.read(path, transpose=True).to_frame().equals(FRAME)


def test_files_that_cannot_be_read(read, tmp_path, monkeypatch):
    np.save(tmp_path / "objects.npy", np.array([[{}, 1]], object))
    np.savez(tmp_path / "two.npz", x=ROWS, y=[[1]])
    (tmp_path / "latin.csv").write_bytes(NAMED.replace("cat", "chèvre").encode("cp1252"))
    for name, cause in [("objects.npy", "pickled"), ("two.npz", "--sheet"), ("latin.csv", "--encoding"), ("no", "No")]:
        with pytest.raises(el.InputError, match=cause):
            el.read(tmp_path / name)
    assert el.read(tmp_path / "two.npz", sheet="x").shape == (4, 3)
    assert el.read(tmp_path / "latin.csv", encoding="cp1252").concepts[0] == "chèvre"
    for name in ("text.npy", "text.npz", "text.xlsx"):
        with pytest.raises(el.InputError, match="is not a"):
            read(NAMED, name)
    monkeypatch.setattr(labels, "MAX_CELLS", 10)
    with pytest.raises(el.TooLarge):
        read(NAMED)


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n3,0,4\n5,6,0\n",
        ",1,2\n3,,4\n5,6,\n",
        "-,1,2\n3,-,4\n5,6,-\n",
        "a,b,c\n0,1,2\n3,0,4\n5,6,0\n",
        ",0,1,2\n0,0,1,2\n1,3,0,4\n2,5,6,0\n",
        ",c,a,b\nb,4,3,0\nc,0,5,6\na,2,0,1\n",
        "from/to;A;B;C\nA;0;1,0;2\nB;3;0;8/2\nC;5;6;0\n",
        ",a,z,b,c\na,0,9,1,2\nz,9,0,9,9\nb,3,9,0,4\nc,5,9,6,0\n",
    ],
)
def test_distances(read, tmp_path, text):
    (tmp_path / "d.csv").write_text(text)
    assert read(NAMED, distance=tmp_path / "d.csv").distance.tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1\n1,0\n", "3 x 3"),
        ("0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n", "3 x 3"),
        (",a,b\na,0,1\nb,1,0\n", "'c' is missing"),
        (",a,b,x\na,0,1,1\nb,1,0,1\nx,1,1,0\n", "'c' is missing"),
        ("0,1,2\n3,0,-4\n5,6,0\n", "negative"),
        ("0;1;2\n3;0;1,234\n5;6;0\n", "line 2 has '1,234'"),
    ],
)
def test_bad_distances(read, tmp_path, text, cause):
    (tmp_path / "d.csv").write_text(text)
    with pytest.raises(el.InputError, match=f"d.csv: .*{cause}"):
        read(NAMED, distance=tmp_path / "d.csv")


@pytest.mark.parametrize(
    "text",
    ["0,1\n0.1,5\n2,2\n", "x,y\n0,1\n0.1,5\n2,2\n", "c 2 2\na 0 1\nb .1 5\n", ",0,1\n0,0,1\n1,0.1,5\n2,2,2\n"],
)
def test_coordinates(read, tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    assert read(NAMED, coordinates=tmp_path / "p.csv").coordinates.tolist() == [[0, 1], [0.1, 5], [2, 2]]
    with pytest.raises(el.InputError, match=r"p.csv: .*instance"):
        read("0,1,1,0,1\n", coordinates=tmp_path / "p.csv")


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("alphabet", [2, 10])
def test_rows_of_digits_are_read_as_any_others(read, separator, alphabet):
    """A space after each separator, in every other row, sends that row down the general path."""
    matrix = np.random.default_rng(alphabet).integers(alphabet, size=(40, 30))
    rows = [["name", *(f"x{x}" for x in range(30))], *([f"c{i}", *map(str, row)] for i, row in enumerate(matrix))]
    for padding in ("", " "):
        cls = read("\n".join((separator + padding * (i % 2)).join(row) for i, row in enumerate(rows)))
        assert cls.matrix.tolist() == matrix.tolist()
        assert cls.concepts == tuple(row[0] for row in rows[1:])
    with pytest.raises(el.InputError, match="ragged: line 41 has 30 cells"):
        read("\n".join(map(separator.join, rows))[:-2])
