import csv
import io
import json
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from html import unescape

import numpy as np
import pytest
from hypothesis import given, settings
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import brute_force
import exactlearn as el
from exactlearn import families
from exactlearn.cli import app
from exactlearn.jobs import store
from exactlearn.reports import cells, formats
from exactlearn.results.result import Result
from generators import matrices_with_distance

NAMES = ['a_b % c & <d> "e" = f', "=1+1", "[1] *x* `y` |z| $w$ #1 ~^\\input{x} --", "@é ε ≤ 中 ą\nb", "_x_ &amp;"]
HARD = families.random(600, 80, density=0.1, seed=1)


def command(*words):
    return CliRunner().invoke(app, ["table", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def solved(monkeypatch):
    """The cells that were solved, each with the bounds it started from."""
    calls, run = [], cells.run

    def recording(problem, engine, limits, known):
        calls.append((problem.cls.name, str(problem.measure), (known.lower, known.upper)))
        return run(problem, engine, limits, known)

    monkeypatch.setattr(cells, "run", recording)
    return calls


def test_a_table_of_families():
    frame = el.table(["monomials:1..3", families.parities(3)], "mq, CS_MIN")
    assert frame.index.tolist() == ["monomials:1", "monomials:2", "monomials:3", "parities:3"]
    assert frame.to_dict("list") == {"mq": [2, 4, 7, 3], "cs_min": [1, 2, 2, 2]}
    assert frame.index.name == "class" and frame["mq"].dtype.kind == "i"
    assert el.table(np.eye(3), "mq")["mq"].tolist() == el.table([np.eye(3)], ["mq"])["mq"].tolist() == [2]


@settings(max_examples=40)
@given(problem=matrices_with_distance(max_concepts=6, max_instances=3))
def test_one_store_never_mixes_up_problems(tmp_path_factory, problem):
    (matrix, distance), measures = problem, ["mq", "cs_min", "cs_prox"]
    for eps, goal in [(0, "hypothesis"), ("2/3", "hypothesis"), ("2/3", "diameter")]:
        options = {"distance": distance, "eps": eps, "goal": goal}
        frame = el.table({"same name": matrix}, measures, store=tmp_path_factory.getbasetemp() / "all.db", **options)
        options["eps"] = Fraction(eps)
        assert frame.iloc[0].tolist() == [brute_force.value(matrix, measure, **options) for measure in measures]


def test_a_refused_or_stopped_cell_keeps_the_others():
    classes = ["singletons:4", "power_set:100", HARD, "mastermind:2,2"]
    with pytest.warns(UserWarning) as notes:
        frame = el.table(classes, ["eq", "vc"], time_limit=0.2)
    assert frame.iloc[:2].to_numpy().tolist() == [[3, 1], ["too large", "too large"]]
    lower, upper = map(int, frame["eq"].iloc[2].split(".."))
    assert 0 < lower < upper and frame["vc"].iloc[3] == "invalid"
    assert any("power_set:100 is too large" in str(note.message) for note in notes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"measures": "mq,nope"}, "unknown measure"),
        ({"measures": "mq,mq"}, "twice"),
        ({"measures": []}, "at least one"),
        ({"measures": "mq,sd", "eps": 0.1}, "eps applies"),
        ({"classes": ["monomials:1", np.eye(2)], "measures": "cs_min"}, "needs a distance"),
        ({"time_limit": -1}, "time limit"),
        ({"engine": "fast"}, "unknown engine"),
        ({"jobs": 0}, "jobs"),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}, "only one"),
        ({"executor": 3}, "submit"),
        ({"output": "table.doc"}, "extension"),
        ({"output": "no/such/folder/table.csv"}, "cannot be written"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(solved, options, cause):
    with pytest.raises(el.InputError, match=cause):
        el.table(**{"classes": "monomials:2", "measures": "mq"} | options)
    assert not solved


def test_a_rerun_skips_finished_cells_by_content(tmp_path, solved):
    cls, path = families.monomials(3), tmp_path / "store.db"
    first = el.table(cls, "mq,cs_min", store=path)
    shuffled = el.ConceptClass(cls.matrix[::-1], coordinates=2 * cls.coordinates, distance="l1")
    assert el.table(shuffled, "mq,cs_min", store=path, time_limit=0).to_numpy().tolist() == first.to_numpy().tolist()
    assert len(solved) == 2
    el.table(cls, "mq,cs_min", store=path, distance="discrete")
    assert [measure for _, measure, _ in solved[2:]] == ["cs_min"]


def test_an_open_cell_starts_from_its_bounds(tmp_path, solved):
    before = el.table(HARD, "eq", store=tmp_path / "store.db", time_limit=0.2)["eq"].item()
    assert el.table(HARD, "eq", store=tmp_path / "store.db", time_limit=0)["eq"].item() == before
    assert "{}..{}".format(*solved[1][2]) == before


def test_bounds_past_64_bits_are_shown_and_stored_in_full(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "run", lambda problem, *_: Result(2**70, 2**80, problem=problem, engine="z3"))
    assert el.table("monomials:80", "mq", store=tmp_path / "cells.db").iloc[0, 0] == f"{2**70}..{2**80}"
    with closing(sqlite3.connect(tmp_path / "cells.db")) as db:
        assert db.execute("SELECT lower, upper FROM cells").fetchall() == [(str(2**70), str(2**80))]


def test_a_hash_match_is_not_enough(tmp_path, monkeypatch):
    constant = store.hashlib.sha256()
    monkeypatch.setattr(store, "hashlib", type("Colliding", (), {"sha256": lambda _: constant}))
    assert el.table("singletons:2..4", "mq", store=tmp_path / "store.db")["mq"].tolist() == [1, 2, 3]


def test_a_correcting_release_recomputes_its_cells(tmp_path, solved, monkeypatch):
    path = tmp_path / "store.db"
    el.table("monomials:3", "mq,sd", store=path)
    with closing(sqlite3.connect(path)) as db, db:
        assert db.execute("SELECT DISTINCT version FROM cells").fetchall() == [(el.__version__,)]
        db.execute("UPDATE cells SET version = '0.0.9'")
        db.execute("UPDATE cells SET lower = 8, upper = 8 WHERE measure = 'mq'")
    monkeypatch.setitem(store.CORRECTED_IN, "mq", "0.0.10")
    for _ in range(2):
        assert el.table("monomials:3", "mq,sd", store=path).iloc[0].tolist() == [7, 2]
    assert solved[2:] == [("monomials:3", "mq", (0, None))]


def test_the_keys_of_version_1_stay_the_same(tmp_path):
    el.table("thresholds:2", "cs_min", store=tmp_path / "store.db")
    with closing(sqlite3.connect(tmp_path / "store.db")) as db:
        contents = [store.zlib.decompress(packed) for (packed,) in db.execute("SELECT zlib FROM contents")]
        assert db.execute("SELECT * FROM cells").fetchone()[:7] == (1, 2, "cs_min", "0", "", "1", "1")
    assert contents == [b"bits (3, 2)\n\x00\x80\xc0", b"ranks\n\0\0\1\0\1\0\0\0"]


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "text").write_text("precious " * 200)
    el.table("monomials:1", "mq", store=tmp_path / "newer")
    for name, statement in [("other", "CREATE TABLE t (x)"), ("newer", "PRAGMA user_version = 3")]:
        with closing(sqlite3.connect(tmp_path / name)) as db:
            db.execute(statement)
    for name, cause in [("text", "not a database"), ("other", "another program"), ("newer", "version 3")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(el.InputError, match=cause):
            el.table("monomials:1", "mq", store=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_two_runs_share_a_store(tmp_path):
    def run(_):
        return el.table("singletons:2..30", "mq", store=tmp_path / "store.db")["mq"].tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, range(3))) == [list(range(1, 30))] * 3
    with closing(sqlite3.connect(tmp_path / "store.db")) as db:
        assert db.execute("SELECT count(*) FROM cells").fetchone() == (29,)


def test_ctrl_c_keeps_the_cells_and_the_bounds(tmp_path, monkeypatch):
    run = cells.run

    def interrupted(problem, *rest):
        if problem.cls.name == "monomials:3":
            raise el.Interrupted(el.Result(5, 8, problem=problem, engine="search"))
        return run(problem, *rest)

    monkeypatch.setattr(cells, "run", interrupted)
    with pytest.raises(el.Interrupted) as stop:
        el.table("monomials:2..4", "mq", store=tmp_path / "store.db")
    assert stop.value.result["mq"].tolist() == [4, "5..8", "0.."]
    result = command("monomials:2..3", "-m", "mq", "--format", "csv")
    assert (result.exit_code, result.stdout) == (130, "class,mq\nmonomials:2,4\nmonomials:3,5..8\n")
    monkeypatch.undo()
    assert el.table("monomials:3", "mq", store=tmp_path / "store.db", time_limit=0)["mq"].item() == "5..8"


def test_certificates(tmp_path, solved):
    classes = {"a/b": "monomials:2", "A:B": "singletons:3"}
    options = {"store": tmp_path / "store.db", "certificates": tmp_path / "proofs"}
    el.table(classes, "mq,cs_min", **options)
    files = sorted((tmp_path / "proofs").iterdir())
    assert [file.name for file in files[::2]] == ["A-B-row2.cs_min.json", "a-b.cs_min.json"]
    assert [json.loads(file.read_text())["value"] for file in files] == [1, 2, 2, 4]
    files[3].write_text("{}")
    solved.clear()
    el.table(classes, "mq,cs_min", **options)
    assert solved == [("a/b", "mq", (4, 4))] and all(map(el.check, files))


def test_a_certificate_that_cannot_be_written_costs_no_cell(tmp_path):
    (tmp_path / "monomials-2.mq.json").mkdir()
    with pytest.warns(UserWarning, match="no certificate: cannot write"):
        frame = el.table("monomials:2", "mq,sd", certificates=tmp_path)
    assert frame.to_numpy().tolist() == [[4, 2]]
    assert el.check(tmp_path / "monomials-2.sd.json")


def written(tmp_path, extension):
    el.table(dict.fromkeys(NAMES, "monomials:2"), "mq,cs_min", output=tmp_path / f"table.{extension}")
    return (tmp_path / f"table.{extension}").read_text(encoding="utf-8")


def test_names_stay_text(tmp_path):
    flat = [name.replace("\n", " ") for name in NAMES]
    assert [line[:-12].rstrip() for line in written(tmp_path, "txt").splitlines()[1:]] == flat
    assert [cell["class"] for cell in json.loads(written(tmp_path, "json"))[::2]] == NAMES
    rows = list(csv.reader(io.StringIO(written(tmp_path, "csv"))))
    assert rows == [["class", "mq", "cs_min"], *(["'" * (name[0] in "=@") + name, "4", "2"] for name in NAMES)]
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(written(tmp_path, "md"))
    shown = [line.partition(">")[2].removesuffix("</td>") for line in html.splitlines() if line.startswith("<td")]
    assert list(map(unescape, shown[::3])) == flat and "<" not in "".join(shown)
    assert r"a\_b \% c \& \textless{}d\textgreater{} \texttt{\char34}e" in written(tmp_path, "tex")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    signs = "".join(map(chr, [*range(32, 0x400), *range(0x2000, 0x2300)]))
    more = formats.render([["(", "*"], *([sign, sign] for sign in "[*( "), [signs, 1]], "latex")
    body = written(tmp_path, "tex") + "\n" + more
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}" + body + r"\end{document}", encoding="utf-8"
    )
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(latex, cwd=tmp_path, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout[-600:]


def test_the_command(tmp_path):
    (tmp_path / "c.csv").write_text("name,a,b,junk\nx,0,0,5\ny,0,1,6\nz,1,1,7\nw,1,1,8\n")
    (tmp_path / "d.csv").write_text("0,1\n1,0\n")
    reading = [tmp_path / "c.csv", "--drop", "junk", "--distance", tmp_path / "d.csv", "--measures", "mq,cs_min"]
    result = command(*reading, "--format", "csv")
    assert (result.exit_code, result.stdout) == (0, "class,mq,cs_min\nc.csv,2,1\n")
    assert "3 concepts, 2 instances, 1 equal rows merged" in result.stderr
    assert command(*reading, "--output", tmp_path / "c.csv").exit_code == 2
    assert command("monomials:2", "-m", "mq,vc", "--certificates", tmp_path / "proofs").exit_code == 0
    result = command("monomials:3", "-m", "mq", "--time-limit", 0, "--format", "JSON")
    assert result.exit_code == 3 and json.loads(result.stdout)[0]["value"] is None


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.csv"], "absent.csv: No such file"),
        (["monomial:3"], "unknown family"),
        (["monomials:3", "--drop", "1"], "--drop applies to a class from a file"),
        (["monomials:3", "--distance", "haming"], "neither a file nor one of the distances hamming"),
        (["monomials:3", "--format", "html"], "unknown format"),
        (["monomials:3", "--store", "no/such/store.db"], "cannot serve as a store"),
    ],
)
def test_the_command_names_the_cause(words, cause):
    result = command(*words, "--measures", "mq")
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
