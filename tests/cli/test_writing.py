"""No command loses a file or a result, or leaves a proof beside a result that it does not prove."""

import errno
import os
import shlex
import signal
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

import exactlearn as el
from exactlearn.cli import app
from exactlearn.core import writing
from exactlearn.jobs import store
from exactlearn.reports import cells

pytestmark = pytest.mark.filterwarnings("always::UserWarning")
CLASS = "0,0,0\n1,0,0\n1,1,0\n1,1,1\n"


def run(line):
    return CliRunner().invoke(app, shlex.split(line))


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(CLASS)
    Path("d.csv").write_text("0,1,2\n1,0,1\n2,1,0\n")
    Path("points.csv").write_text("0\n1\n2\n")


@pytest.fixture
def full_disk(monkeypatch):
    def fail(path, *_, **__):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda: monkeypatch.setattr(Path, "write_text", fail)


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("victim", ["in.csv", "d.csv", "points.csv"])
@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("solve {} cs_min --certificate out.json", "out.json"),
        ("solve {} cs_min --evidence .", "lower.cnf"),
        ("table {} -m cs_min --output out.csv", "out.csv"),
        ("table {} -m cs_min --store out.db", "out.db"),
        ("draw matrix {} -o out.png", "out.png"),
        ("draw growth {} -o out.png --store out.db", "out.db"),
        ("export {} cs_min 0 out.cnf", "out.cnf"),
        ("export {} cs_min 0 out.cnf", "out.drat"),
    ],
)
def test_no_output_reaches_an_input_through_a_link(line, output, victim, link):
    link(victim, output)
    before = files()
    outcome = run(line.format("in.csv --distance d.csv --coordinates points.csv"))
    assert outcome.exit_code == 2 and f"would overwrite {victim}" in outcome.stderr
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [
        "solve in.csv mq --certificate ./in.csv",
        "solve in.csv mq --certificate evidence.txt --evidence .",
        "best-distance in.csv --save in.csv",
        "best-distance in.csv --coordinates points.csv --save points.csv",
        "refute 'cs_min < 0' -n 3 --distance d.csv --save d.csv",
        "refute 'mq < 0' --save counterexample-1.json --certificates .",
        "table monomials:2 -m mq --output t.csv --store t.csv",
        "table monomials:2 -m mq --output monomials-2.mq.json --certificates .",
        "table monomials:2 -m mq --store monomials-2.mq.json --certificates .",
        "draw growth monomials:2 -o t.png --store t.png",
        "solve thresholds:3 'nonadaptive(eq(hypotheses=in.csv))' --certificate in.csv",
        "explain thresholds:3 'eq(hypotheses=in.csv)' --save in.csv",
        "table thresholds:3 -m 'mq_eq(hypotheses=in.csv)' --output in.csv",
        "draw growth thresholds:3 -m 'mq,eq(hypotheses=in.csv)' -o t.png --store in.csv",
        "refute 'eq(hypotheses=in.csv) < 0' --save in.csv",
        "maximize 'eq(hypotheses=in.csv)' --save in.csv",
    ],
)
def test_no_output_lands_on_an_input_or_another_output(line):
    before, outcome = files(), run(line)
    assert outcome.exit_code == 2 and "would overwrite" in outcome.stderr
    assert files() == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("refute 'mq < 0' --save absent/class.json", "cannot be written"),
        ("refute 'mq < 0' --save class.foo", "extension"),
        ("refute 'mq < 0' --certificates in.csv", "needs a folder"),
        ("maximize mq --save class.foo", "extension"),
        ("explain in.csv mq --save class.foo", "extension"),
        ("solve in.csv 'mean(mq)' --first-queries --certificate proof.json", "--first-queries"),
    ],
)
def test_what_must_fail_is_refused_before_the_work(line, cause):
    run("solve in.csv mq --certificate proof.json")
    before, outcome = files(), run(line)
    assert outcome.exit_code == 2 and cause in outcome.stderr and not outcome.stdout
    assert files() == before


def test_the_library_keeps_a_store_from_the_output():
    el.table("monomials:2", "mq", store="t.csv")
    before = files()
    with pytest.raises(el.InputError, match="would overwrite"):
        el.table("monomials:2", "mq", store="t.csv", output="t.csv")
    assert files() == before


def test_a_device_is_written_to_and_stays_a_device():
    assert run(f"solve in.csv mq --certificate {os.devnull}").exit_code == 0
    assert not os.path.isfile(os.devnull)


def test_files_that_belong_together_change_together():
    before = files()
    with pytest.raises(FileNotFoundError, match="missing"):
        writing.write({Path("in.csv"): "new", Path("missing/new"): "new"}, outdated=[Path("d.csv")])
    assert files() == before


def test_a_full_disk_under_the_output_keeps_the_table(full_disk):
    Path("t.csv").write_text("earlier")
    before = files()
    full_disk()
    outcome = run("table monomials:2..3 -m mq --output t.csv")
    assert outcome.exit_code == 2 and outcome.stdout == "class,mq\nmonomials:2,4\nmonomials:3,7\n"
    assert "No space left on device: 't.csv'" in outcome.stderr
    with pytest.raises(el.NotSaved) as failure:
        el.table("monomials:2..3", "mq", output="t.csv")
    assert failure.value.result["mq"].tolist() == [4, 7] and files() == before


def test_a_full_disk_under_the_store_keeps_the_table(monkeypatch):
    prepare = store.Store._prepare

    def with_no_room(self):
        prepare(self)
        self._db.execute("PRAGMA max_page_count = 1")  # SQLite then reports a full disk when the file must grow.

    monkeypatch.setattr(store.Store, "_prepare", with_no_room)
    names = {str(n) * 3000: f"singletons:{n}" for n in range(2, 8)}
    with pytest.warns(UserWarning, match="not stored.*full"):
        assert el.table(names, "mq", store="cells.db")["mq"].tolist() == [1, 2, 3, 4, 5, 6]
    outcome = run("table singletons:2..90 -m vc --store cells.db --format csv")
    assert outcome.exit_code == 2 and outcome.stdout.endswith("singletons:90,1\n") and "full" in outcome.stderr


@pytest.mark.parametrize("holding", ["BEGIN EXCLUSIVE", "BEGIN IMMEDIATE", "BEGIN; SELECT * FROM cells"])
def test_ctrl_c_ends_the_wait_for_a_locked_store(holding, monkeypatch):
    el.table("monomials:1", "mq", store="cells.db")
    monkeypatch.setattr(store, "WAIT_SECONDS", 10**6)
    with closing(sqlite3.connect("cells.db", isolation_level=None)) as other:
        other.executescript(holding)
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(el.Interrupted):
            el.table("monomials:2", "mq", store="cells.db")
    assert el.table("monomials:2", "mq", store="cells.db").iloc[0, 0] == 4


def test_a_store_that_is_locked_on_the_way_keeps_the_table(monkeypatch):
    solve = cells.run
    with closing(sqlite3.connect("cells.db", isolation_level=None)) as other:

        def locking(*given):
            other.in_transaction or other.execute("BEGIN EXCLUSIVE")
            return solve(*given)

        monkeypatch.setattr(cells, "run", locking)
        monkeypatch.setattr(store, "WAIT_SECONDS", 0.1)
        with pytest.warns(UserWarning, match="not stored.*locked"):
            assert el.table("monomials:2..3", "mq", store="cells.db")["mq"].tolist() == [4, 7]


def test_solve_removes_a_certificate_that_it_cannot_renew(full_disk):
    run("solve monomials:2 mq --certificate proof.json")
    Path("other.json").write_text('{"mine": 1}')
    full_disk()
    assert run("solve monomials:2 mq --certificate proof.json").exit_code == 2 and el.check("proof.json")
    assert "removed proof.json" in run("solve singletons:5 mq --certificate proof.json").stderr  # Its value is 4 too.
    assert run("solve monomials:3 mq --certificate other.json").exit_code == 2
    assert not Path("proof.json").exists() and Path("other.json").exists()


def test_an_interrupted_solve_removes_the_certificate_of_another_class(monkeypatch):
    run("solve monomials:2 mq --certificate proof.json")
    bounds = el.solve(el.families.monomials(3), "mq", time_limit=0)

    def interrupted(*_, **__):
        raise el.Interrupted(bounds)

    monkeypatch.setattr("exactlearn.results.solving.solve", interrupted)
    assert run("solve monomials:3 mq --certificate proof.json").exit_code == 130
    assert not Path("proof.json").exists()


@pytest.mark.parametrize("change", [{"classes": {"c": "parities:4"}}, {"distance": "discrete"}, {"eps": "1/8"}, {}])
def test_an_open_cell_keeps_only_a_certificate_of_its_own_problem(change, recwarn):
    options = {"classes": {"c": "monomials:4"}, "measures": "cs_prox", "certificates": "proofs"}
    el.table(**options)
    assert ".." in el.table(**options | change, time_limit=0).iloc[0, 0]
    assert Path("proofs/c.cs_prox.json").exists() == (not change) == (not recwarn)


def test_export_removes_the_proof_of_the_formula_that_it_replaces():
    assert "wrote f.drat" in run("export in.csv mq 1 f.cnf").stdout
    assert "was removed" in run("export in.csv mq 2 f.cnf").stderr and not Path("f.drat").exists()
    Path("g.drat").write_text("0\n")
    for _ in range(2):
        assert "left as it is" in run("export in.csv mq 2 g.cnf").stderr and Path("g.drat").exists()


def test_evidence_is_replaced_as_a_whole():
    from exactlearn.engines.symbolic.reasons import Reason
    from exactlearn.symbolic import Evidence

    assert run("solve monotone_monomials:40 cs_min --evidence proof").exit_code == 0
    assert Path("proof/upper.drat").exists()
    Path("proof/notes.txt").write_text("mine")
    Evidence("another", Reason(0, "trivially"), None).save("proof")
    assert sorted(os.listdir("proof")) == ["evidence.txt", "notes.txt"]
    assert "removed the evidence" in run("solve in.csv mq --evidence proof").stderr
    assert os.listdir("proof") == ["notes.txt"]


def test_refute_leaves_only_the_proofs_of_its_verdict_and_says_why_there_are_none():
    run("refute 'cs_min >= sd' --certificates proofs")
    Path("proofs/counterexample-9.json").write_text("{}")
    run("refute 'mq < 2' --certificates proofs")
    assert sorted(os.listdir("proofs")) == ["counterexample-1.json", "counterexample-9.json"]
    run("refute 'vc <= rtd' --certificates proofs")
    assert [el.check(f"proofs/counterexample-{number}.json").status for number in (1, 2)] == ["proved"] * 2
    assert "rests on none of them" in run("refute 'concepts < 2' --certificates proofs").stderr
    assert os.listdir("proofs") == ["counterexample-9.json"]
    notes = run("refute 'sd <= mq' -n 2 --certificates proofs --save class.csv").stderr
    assert notes.count("there is no counterexample") == 2
