import bz2
import gzip
import json
import lzma

import pytest
import z3
from pysat.formula import CNF, Atom
from pysat.solvers import Glucose4
from typer.testing import CliRunner

import exactlearn as el
from exactlearn import families
from exactlearn.cli import app
from exactlearn.families import real_rectangles
from exactlearn.symbolic import export
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.supervision import supervised

DIMACS = "p cnf 3 2\n1 0\n-2 3 0\n"
SMTLIB = (
    "(declare-const y Real) (declare-fun |x 1| () Real) (declare-const idle Int)\n(assert (<= (+ |x 1| (* 2 y)) 1))"
)


def written(folder, text):
    (folder / "concept").write_bytes(text.encode(errors="surrogateescape"))
    return folder / "concept"


@pytest.mark.parametrize(
    "text",
    [
        DIMACS,
        "\ufeffc a title\r\n\r\nP  CNF 3 2\r\n 1 0 -2\r\n\t3 0\r\n%\r\n0\r\n",
        "p cnf 3 2\n1 0\nc between\n-2 3",
        "c Andr\udce9 saved this as Latin-1\n" + DIMACS,
        "(declare-const a Bool)(declare-const b Bool)(declare-const c Bool)(assert (and a (=> b c)))\n"
        "(model-add k () Bool true)(exit)(assert false)",
        "; note (\n(set-logic QF_UF)(declare-const a Bool)(declare-const b Bool)(declare-const c Bool)\n"
        "(define-fun rule () Bool (=> b c))(assert a)(assert rule)(check-sat)(get-model)(exit)",
    ],
)
def test_ways_to_write_one_concept(tmp_path, text):
    replies = el.Concept(written(tmp_path, text)).all_nearest((0, 1, 0))
    assert [(reply.point, reply.distance) for reply in replies] == [((1, 0, 0), 2), ((1, 1, 1), 2)]


def test_smtlib_variables_keep_their_order_and_options_do_nothing(tmp_path):
    redirect = f'(set-option :regular-output-channel "{tmp_path / "other"}")(echo "hi")'
    concept = el.Concept(written(tmp_path, redirect + SMTLIB))
    assert concept.space.names == ["y", "x 1", "idle"]
    assert concept.nearest((1, 1, 9)).point == (0, 1, 9)
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "header"),
        ("1 2 0\n", "header"),
        ("p cnf 2 1\n1 x 0\n", "line 2"),
        ("p cnf 2 1\n1 3 0\n", "literal 3"),
        ("p cnf 2 3\n1 2 0\n", "promises 3 clauses"),
        ("p cnf 2 2\n1 0\n0\n2 0\n", "lone 0 on line 3"),
        ("p cnf 2 2\n1 0\n0\n0\n", "lone 0 on line 3"),
        ("p wcnf 2 1 9\n9 1 0\n", "p wcnf"),
        ("PK\3\4", "unpack it first"),
        ("p cnf 99999999 0\n", "limit"),
        ("(declare-const a Bool)\n(assert (and a b))", "line 2.*unknown constant b"),
        ("(declare-const a Bool)\n(assert (not a)", "line 2 is never closed"),
        ("(declare-const a Bool))", "stray"),
        ("(declare-const a Bool)(push)", "push"),
        ("(declare-const w (_ BitVec 4))(assert (= w #x1))", "unsupported sort"),
        ("(assert true)", "at least one variable"),
    ],
)
def test_malformed_files(tmp_path, text, message):
    with pytest.raises(el.InputError, match=message):
        el.Concept(written(tmp_path, text))


@pytest.mark.parametrize("end", ["0\n", "0\n0\n", "% 0\n", "c done\n0"])
def test_zeros_after_the_promised_clauses_mark_the_end(tmp_path, end):
    reply = el.Concept(written(tmp_path, f"p cnf 2 2\n1 2 0\n-1 2 0\n{end}")).nearest("00")
    assert (reply.point, reply.distance) == ((0, 1), 1)


def test_a_promised_empty_clause_is_kept(tmp_path):
    assert el.Concept(written(tmp_path, "p cnf 2 2\n1 2 0\n0\n")).nearest("00").point is None


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"(set-logic {logic})\n(declare-const x Real)\n(define-fun bound () Real 3)\n(assert (>= x bound))"
            for logic in ("QF_LRA", "QF_RDL", "QF_NRA", "QF_UFLRA", "LRA")
        ),
        "(set-logic QF_LRA)(declare-const x Int)(assert (>= (div x 3) 1))",
        "(set-logic QF_LIRA)(declare-const x Int)(define-fun bound () Int 3)(assert (>= x bound))",
    ],
)
def test_the_logic_gives_numerals_their_sort(tmp_path, text):
    assert el.Concept(written(tmp_path, text)).nearest(0).point == (3,)


@pytest.mark.parametrize(("name", "packer"), [("small.cnf.gz", gzip), ("SMALL.BZ2", bz2), ("small.cnf.xz", lzma)])
def test_compressed_files(tmp_path, monkeypatch, name, packer):
    (file := tmp_path / name).write_bytes(whole := packer.compress(b"p cnf 2 1\n1 2 0\n"))
    assert "at distance 1" in run("contrast", file, "--at", "00").stdout
    for damaged in (whole[:-9], whole[:12] + bytes(20), b"p cnf 2 1\n1 2 0\n"):
        file.write_bytes(damaged)
        with pytest.raises(el.InputError, match="cannot read"):
            el.Concept(file)
    file.write_bytes(whole)
    monkeypatch.setattr("exactlearn.formulas.formula_files.MAX_CHARACTERS", 10)
    with pytest.raises(el.TooLarge, match="limit"):
        el.Concept(file)


def test_clauses_take_the_names_of_given_variables(tmp_path):
    variables = z3.Bools("v3 v2 v1 idle")
    for source in (CNF(from_string=DIMACS), written(tmp_path, DIMACS)):
        for engine in ("sat", "z3"):
            assert el.Concept(source, variables).nearest("0001", engine=engine).point == (1, 0, 0, 1)
        with pytest.raises(el.InputError, match="literal 3"):
            el.Concept(source, variables[:2])
    with pytest.raises(el.InputError, match="PySAT CNF"):
        el.Concept(Atom("a") | Atom("b"))


def test_a_limit_stops_the_reading_of_a_file(tmp_path):
    file = written(tmp_path, "p cnf 1 1\n" + "c\n" * 2000 + "damaged")
    limits = Limits()

    def read():
        limits.seconds = 0  # As Ctrl-C does.
        el.Concept(file)

    with pytest.raises(LimitReached):
        supervised(read, limits)


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def test_contrast_command(tmp_path):
    file = written(tmp_path, DIMACS)
    assert run("contrast", file, "--at", "000").stdout == "label 0\n100 has label 1, at distance 1\n"
    assert "ω" in run("contrast", file, "--at", "0,1,0", "--radius", 1).stdout
    assert json.loads(run("contrast", file, "--at", "010", "--all", "--json").stdout)["points"] == [
        [1, 0, 0],
        [1, 1, 1],
    ]
    assert "111 has label 1, at distance 2" in run("contrast", file, "--at", "010", "--weights", "1,5,1").stdout
    assert [run("contrast", *words).exit_code for words in [(file, "--at", "01"), (tmp_path / "no", "--at", "0")]] == [
        2,
        2,
    ]
    assert run("contrast", file, "--at", "000", "--time-limit", 0).exit_code == 3
    reply = json.loads(run("contrast", written(tmp_path, SMTLIB), "--at", "0, 0, 0", "--json").stdout)
    assert (reply["point"], reply["distance"], reply["point_label"]) == (["1/2", 0, 0], "1/2", 1)


def proof_holds(cnf, proof):
    """Each line of the proof follows by unit propagation, and the last is empty."""
    clauses = [
        [int(word) for word in line.split()[:-1]] for line in cnf.read_text().splitlines() if line[0] not in "cp"
    ]

    def conflicts(true):
        while True:
            rests = [{v for v in clause if -v not in true} for clause in clauses if true.isdisjoint(clause)]
            if not all(rests) or not (units := {min(rest) for rest in rests if len(rest) == 1}):
                return not all(rests)
            true |= {unit for unit in units if unit > 0 or -unit not in units}

    for line in proof.read_text().splitlines():
        if not line.startswith("d"):
            lemma = [int(word) for word in line.split()[:-1]]
            assert conflicts({-v for v in lemma})
            clauses.append(lemma)
    return clauses[-1] == []


def z3_says(file):
    solver = z3.Solver()
    solver.from_file(str(file))
    return str(solver.check())


@pytest.mark.parametrize(("measure", "value"), [("mq", 4), ("cs_min", 2), ("cs_prox", 2), ("sd", 2)])
def test_exports_are_satisfiable_from_the_value_on(tmp_path, measure, value):
    cls = families.power_set(2) if measure == "sd" else families.monomials(2)
    cnf, proof = export(cls, measure, value - 1, tmp_path / "no.cnf")
    assert proof_holds(cnf, proof)
    (cnf,) = export(cls, measure, value, tmp_path / "yes.cnf")
    assert Glucose4(bootstrap_with=CNF(from_file=str(cnf))).solve()
    answers = [z3_says(*export(cls, measure, budget, tmp_path / "game.smt2")) for budget in (value - 1, value)]
    assert answers == ["unsat", "sat"]


def test_export_command(tmp_path):
    assert run("export", "parities:2", "mq", 0, tmp_path / "f.cnf").stdout.count("wrote") == 2
    assert run("export", "parities:2", "mq", 1, tmp_path / "f.txt").exit_code == 2
    assert run("export", "parities:2", "eq", 1, tmp_path / "f.cnf").exit_code == 2


def test_evidence_is_confirmed_outside(tmp_path):
    result = el.solve(families.clauses(14), "cs_min")
    assert "checker has not seen" in str(result.evidence)
    with pytest.raises(el.TooLarge, match="evidence"):
        result.certificate()
    result.evidence.save(tmp_path / "new")
    for side in ("lower", "upper"):
        assert z3_says(tmp_path / "new" / f"{side}.smt2") == "unsat"
        assert proof_holds(tmp_path / "new" / f"{side}.cnf", tmp_path / "new" / f"{side}.drat")
    assert el.check(tmp_path / "new" / "subclass.json")


def test_evidence_on_the_reals(tmp_path):
    files = el.solve(real_rectangles(2), "cs_min").evidence.save(tmp_path)
    assert [z3_says(file) for file in files if file.suffix == ".smt2"] == ["unsat", "unsat"]
