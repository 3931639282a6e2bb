"""What we write is standard SMT-LIB, and means what the formula means."""

import re

import pytest
import z3

import exactlearn as el
from exactlearn import families
from exactlearn.engines.symbolic.exporting import smtlib
from exactlearn.symbolic import export

a, b, c = z3.Bools("a b c")
m, n = z3.Ints("m n")
x = z3.Real("x")
WORDS = """set-logic ALL set-info :status sat unsat unknown declare-fun assert check-sat let forall exists Bool Int Real
true false not and or xor => ite = distinct + - * / <= < >= > div mod to_real to_int is_int
_ int_to_bv ubv_to_int bvand bvult concat extract bv3"""
FORMULAS = [
    z3.AtMost(a, b, c, 1),
    z3.AtLeast(a, z3.Not(b), c, 2),
    z3.AtMost(a, 0),
    z3.PbLe([(a, 2), (b, -3), (c, 1)], -1),
    z3.PbGe([(a, 2), (b, 3), (c, 1)], 4),
    z3.PbEq([(a, 2), (b, 3), (c, 1)], 3),
    z3.Or(z3.And([a]), z3.Or([]), z3.And(z3.And([]), z3.Distinct([m]), z3.Sum([m]) == 2)),
    z3.Implies(z3.Xor(a, b), z3.If(c, m, -n) % 3 == z3.ToInt(x)),
    z3.And(x > 1, x**2 + x**-1 <= z3.Q(17, 3)),
    m**3 == -8,
    z3.ArithRef(z3.Z3_mk_rem(m.ctx_ref(), m.ast, z3.IntVal(-3).ast)) == n,
    z3.Abs(x + m) <= z3.Q(-1, 3) + n / 2,
    z3.ULT(z3.Extract(2, 0, z3.Concat(z3.Int2BV(m, 2), z3.Int2BV(n, 2))), 3),
    z3.BV2Int(z3.Int2BV(m, 2) & 3) == 1,
    z3.Exists(m, z3.And(m > n, z3.ForAll([n, x], z3.Or(a, m + n != x, x > n)))),
]


def assert_standard(text):
    words = set(re.findall(r"[^\s()]+", re.sub(r"(?m)^;.*", "", text))) - set(WORDS.split())
    assert [word for word in words if not re.fullmatch(r"\d+(\.0)?|\?\d+|[A-Za-z_]\w*!\d+", word)] == []
    assert not re.search(r"\((and|or|xor|distinct|\+|\*) [^\s()]+\)", text)


@pytest.mark.parametrize("formula", FORMULAS, ids=range(len(FORMULAS)))
def test_a_written_formula_is_standard_and_equivalent(formula):
    assert_standard(text := smtlib(formula, "two\nlines"))
    own = [(z3.Const(f"{v}!{copy}", v.sort()), v) for v in (a, b, c, m, n, x) for copy in (1, 2)]
    solver = z3.Solver()
    solver.add(z3.substitute(z3.parse_smt2_string(text)[0], *own) != formula, m > -9, m < 9, n > -9, n < 9)
    assert solver.check() == z3.unsat


def test_any_names_stay_apart():
    names = ["or", "exp", "a|b", "a\\b", "a_b", "a_b!1", "1", "@x", "?0", "é", ""]
    assert_standard(text := smtlib(z3.Distinct(z3.Ints(names)), ""))
    assert len(set(z3.parse_smt2_string(text)[0].children())) == len(names)


def test_shared_terms_are_written_once():
    term = m
    for _ in range(1500):
        term = term + term
    assert len(smtlib(term > 0, "")) < 100_000


@pytest.mark.parametrize("formula", [2**n == 8, x**0.5 == 2, z3.Length(z3.IntToStr(n)) == 2], ids=range(3))
def test_what_the_standard_cannot_say_is_refused(formula):
    with pytest.raises(el.InputError, match="standard SMT-LIB has no"):
        smtlib(formula, "")


def test_exports_and_evidence_are_standard(tmp_path):
    used, v = z3.BoolVector("used", 14), z3.BoolVector("v", 14)
    cls = el.SymbolicClass(z3.And(*map(z3.Implies, used, v)), used, v, constraint=z3.AtMost(*used, 3))
    el.solve(cls, "cs_min").evidence.save(tmp_path)
    export(families.monotone_dnf(3, 1, 2), "cs_min", 1, tmp_path / "game.smt2")
    files = list(tmp_path.glob("*.smt2"))
    assert len(files) == 3
    for file in files:
        assert_standard(file.read_text())
