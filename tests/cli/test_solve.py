import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from exactlearn import families
from exactlearn.cli import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_posters_table():
    classes = [f"{name}:1..5" for name in ("monotone_monomials", "monomials", "clauses", "parities")]
    lines = run("table", *classes, "--measures", "mq,cs_prox,cs_min,sd", "--format", "csv").stdout.splitlines()
    assert lines[0] == "class,mq,cs_prox,cs_min,sd"
    assert lines[5::5] == [
        "monotone_monomials:5,5,3,1,1",
        "monomials:5,31,4,2,2",
        "clauses:5,31,4,2,2",
        "parities:5,5,4,4,5",
    ]


def test_a_users_matrix_and_distance(tmp_path):
    np.save(tmp_path / "class.npy", families.monomials(3).matrix)
    np.savetxt(tmp_path / "class.csv", families.monomials(3).matrix, "%d", ",")
    np.save(tmp_path / "d.npy", np.bitwise_count(np.arange(8)[:, None] ^ np.arange(8)))
    for name in ("class.npy", "class.csv"):
        printed = json.loads(run("solve", tmp_path / name, "mq", "--json").stdout)
        assert [printed[key] for key in ("value", "lower", "upper", "exact")] == [7, 7, 7, True]
        assert run("solve", tmp_path / name, "cs_min", "--distance", tmp_path / "d.npy").stdout.endswith("= 2\n")


def test_a_limit_exits_with_three_and_certifies_its_bounds(tmp_path):
    done = run("solve", "monomials:4", "mq", "--time-limit", 0, "--json", "--certificate", tmp_path / "proof.json")
    assert (done.exit_code, json.loads(done.stdout)["value"]) == (3, None)
    assert run("check", tmp_path / "proof.json").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing:3 mq", "unknown family"),
        ("monomials:3 size", "unknown measure"),
        ("monomials:1..3 mq", "takes one"),
        ("monomials:3 mq --eps 2", "between 0 and 1"),
        ("monomials:3 mq --time-limit -1", "time limit"),
        ("monomials:3 mq --memory-limit lots", "500M"),
        ("monomials:3 mq --certificate no/such/folder.json", "folder that exists"),
        ("monomials:30 eq", "too large"),
        ("absent.csv mq", "absent.csv"),
    ],
)
def test_bad_input_exits_with_two(arguments, message):
    done = run("solve", *arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_prints_the_bounds():
    command = [
        sys.executable,
        "-m",
        "exactlearn",
        "solve",
        "random:300,40,0,0.2",
        "eq",
        "--json",
        "--time-limit",
        "120",
    ]
    # A shell's background job inherits an ignored SIGINT.
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as job:
        assert any("is in" in line for line in job.stderr)
        job.send_signal(signal.SIGINT)
        printed = json.loads(job.stdout.read())
    assert job.returncode == 130
    assert 1 < printed["lower"] < printed["upper"]
