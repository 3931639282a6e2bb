"""Tables for a paper."""

import pytest
from typer.testing import CliRunner

import exactlearn as el
from exactlearn.cli import app


def test_only_what_is_given_as_latex_is_latex(tmp_path):
    classes = {"monomials:1": "monomials:1", "a_$b$": "monomials:1", "own": "parities:1"}
    measures = {"sd": "sd", "$x$": "vc", "best(cs_min)": "best(cs_min)"}
    el.table(classes, measures, output=tmp_path / "t.tex", notation=True, latex={"own": r"$\oplus_1$"})
    lines = [[cell.strip(" \\") for cell in line.split("&")] for line in (tmp_path / "t.tex").read_text().splitlines()]
    assert lines[2] == ["class", r"$\mathrm{SD}$", r"$x\$", r"$\min_d$ ($\mathcal{S}_{\mathrm{CS}_{\min}^d}$)"]
    assert [line[0] for line in lines[4:7]] == [r"$\mathcal{C}_{\mathrm{mon}}^{1}$", r"a\_\$b\$", r"$\oplus_1$"]


def test_the_command_finds_a_column_by_any_spelling():
    words = ["table", "monomials:1", "-m", "cs_min(slack=1/2)", "--format", "latex", "--latex"]
    assert "$s=1/2$" in CliRunner().invoke(app, [*words, "cs_min(slack=0.5)=$s=1/2$"]).stdout
    assert "choose from class, cs_min" in CliRunner().invoke(app, [*words, "mq=$M$"]).output
    with pytest.raises(el.InputError, match="only to a table in LaTeX"):
        el.table("monomials:1", "mq", notation=True)


def test_rows_from_functions():
    frame = el.table({"own": lambda n: ["0" * n, "1" * n], "par": el.families.parities}, "mq", n=range(1, 3))
    assert frame["mq"].to_dict() == {"own:1": 1, "own:2": 1, "par:1": 1, "par:2": 2}
    with pytest.raises(el.InputError, match="n=range"):
        el.table(el.families.parities, "mq")
    with pytest.raises(el.InputError, match="n goes with a function"):
        el.table("parities:2", "mq", n=[1])


def test_any_titles_give_different_certificate_files(tmp_path):
    el.table("monomials:1", {"a/b": "mq", "A b": "sd"}, certificates=tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {"monomials-1.a-b.json", "monomials-1.A-b-column2.json"}
