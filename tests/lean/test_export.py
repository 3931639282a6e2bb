"""Writing a project, which needs no Lean."""

import json
import re

import pytest
from typer.testing import CliRunner

import exactlearn as el
from certificates.forging import claiming
from certificates.test_accepted import family
from exactlearn.certificates.lean import project, replies
from exactlearn.cli import app
from exactlearn.core.errors import InputError, TooLarge
from exactlearn_solvers.runtime.limits import LimitReached


def certificate(name="monomials:2", measure="cs_min", **options):
    return el.solve(family(name), measure, **options).certificate()


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_library_proves_all_that_it_uses():
    sources = {name: text for name, text in project.library().items() if name.endswith(".lean")}
    assert "Exactlearn/Soundness.lean" in sources
    banned = r"\b(sorry|admit|axiom|unsafe|partial|opaque|implemented_by|extern|native_decide|bv_decide)\b|\+native"
    assert [name for name, text in sources.items() if re.search(banned, text)] == []


@pytest.mark.parametrize(
    ("name", "measure", "options", "statement"),
    [
        ("monomials:2", "cs_min", {}, "(cs_min (monomials 2) hamming).Is 2"),
        ("thresholds:10", "mq", {"eps": "1/4"}, "(mq (thresholds 10) (.hypothesis (1/4))).Is 2"),
        ("singletons:3", "cs_prox", {"distance": "discrete"}, "(cs_prox (singletons 3) discrete).Is 1"),
        ("thresholds:2", "cs_prox(ties=first)", {}, "(cs_prox (thresholds 2) gap (ties := .first Fin.val)).Is 1"),
        ("monomials:2", "sd", {"time_limit": 0}, "(sd (monomials 2)).Between 1 4"),
        ("decision_lists:4,0", "mq", {}, "(mq (ofMatrix 16 matrix)).Is 1"),
        ("mastermind:1,3", "mq", {}, "(mq (ofMatrix 3 matrix)).Is 2"),
        ("singletons:2", "cs_min", {"distance": [[0, 0], [1, 0]]}, "(ofDistances 2 distances)).Is 1"),
    ],
)
def test_the_statement(name, measure, options, statement, tmp_path):
    assert certificate(name, measure, **options).to_lean(tmp_path / "new" / "folder").endswith(statement)
    assert f"{statement} := Proof.result" in (tmp_path / "new/folder/Result.lean").read_text("utf-8")


@pytest.mark.parametrize("name", ["clauses:2", "monomials:9999", "monomials:0", "monomials:2,2", "monomials:1..2"])
def test_a_name_counts_only_with_its_matrix(name, tmp_path):
    document = certificate().document
    document["names"]["class"] = name
    assert "ofMatrix" in el.Certificate(document).to_lean(tmp_path)


@pytest.mark.parametrize("measure", ["littlestone", "star", "eq(hypotheses=all)", "guesses"])
def test_other_measures_are_refused_by_name(measure, tmp_path):
    refusal = f"{measure} cannot be exported to Lean"
    with pytest.raises(InputError, match=re.escape(refusal)):
        certificate("mastermind:2,2", measure).to_lean(tmp_path)
    done = run("solve", "mastermind:2,2", measure, "--lean", tmp_path)
    assert (done.exit_code, done.stdout) == (2, "") and refusal in done.stderr
    assert contents(tmp_path) == {}


def test_what_cannot_become_a_theorem_writes_nothing(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="rejected: lower"):
        el.Certificate(claiming(certificate().document, 3, 3)).to_lean(tmp_path)
    with pytest.raises(InputError, match="by its path"):
        certificate().to_lean(3)
    with pytest.raises(LimitReached):
        certificate().to_lean(tmp_path, time_limit=0)
    monkeypatch.setattr(replies, "MAX_CHECKS", 5)
    with pytest.raises(TooLarge, match="over 5 replies"):
        certificate().to_lean(tmp_path)
    assert contents(tmp_path) == {}


def test_an_export_replaces_an_earlier_one(tmp_path):
    (tmp_path / "Mine.lean").write_text("mine")
    certificate().to_lean(tmp_path)
    certificate(measure="mq").to_lean(tmp_path)
    assert "(mq " in (tmp_path / "Result.lean").read_text("utf-8")
    assert (tmp_path / "Mine.lean").read_text() == "mine"


@pytest.mark.parametrize("is_exported", [False, True])
@pytest.mark.parametrize("name", ["Result.lean", "lakefile.lean", "lean-toolchain", "exactlearn.sha256"])
def test_a_users_file_is_never_replaced(name, is_exported, tmp_path):
    if is_exported:
        certificate().to_lean(tmp_path)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not as an export to Lean left it"):
        certificate(measure="mq").to_lean(tmp_path)
    assert contents(tmp_path) == before


def test_a_file_in_the_place_of_the_library_is_found_before_the_solve(tmp_path):
    (tmp_path / "Exactlearn").touch()
    done = run("solve", "monomials:2", "mq", "--lean", tmp_path)
    assert (done.exit_code, done.stdout) == (2, "") and "Exactlearn cannot be written" in done.stderr


def test_the_commands(tmp_path):
    file, folder = tmp_path / "proof.json", tmp_path / "project"
    done = run("solve", "monomials:2", "mq", "--json", "--certificate", file, "--lean", folder)
    assert json.loads(done.stdout)["value"] == 4 and "(mq (monomials 2)).Is 4" in done.stderr
    solved = contents(folder)
    assert "kernel checks all" in run("lean", file, folder).stdout and contents(folder) == solved
    printed = run("lean", file, folder, "--compiled", "--matrix").stdout
    assert "ofMatrix" in printed and "adds Lean's compiler" in printed
    assert "adds Lean's compiler" in (folder / "Result.lean").read_text("utf-8")
    for arguments in (
        ["lean", file, file],
        ["lean", folder / "Result.lean", folder],
        ["lean", tmp_path / "missing.json", folder],
        ["solve", "monomials:2", "mq", "--compiled"],
        ["solve", "monomials:2", "mq", "--lean", folder, "--certificate", folder / "Proof.lean"],
    ):
        done = run(*arguments)
        assert done.exit_code == 2 and done.stderr.startswith("error:")


def test_a_run_without_a_proof_leaves_no_earlier_theorem(tmp_path, monkeypatch):
    certificate().to_lean(tmp_path)
    monkeypatch.setattr(replies, "MAX_CHECKS", 5)
    assert "removed the theorem" in run("solve", "monomials:2", "mq", "--lean", tmp_path).stderr
    assert not (tmp_path / "Result.lean").exists()
