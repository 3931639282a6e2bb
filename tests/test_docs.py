"""Runs the examples of each page in an empty folder: `pycon` blocks as doctests, and `console` blocks as commands."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from exactlearn.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run(command, last_status):
    """Return a command's status, stdout and stderr. A plain call of exactlearn stays in this process, for speed."""
    if command.startswith("exactlearn ") and not re.search(r"[|<>;&$*`\\]", command):
        result = CliRunner().invoke(
            app, shlex.split(command, comments=True)[1:], prog_name="exactlearn", catch_exceptions=False
        )
        return result.exit_code, result.stdout, result.stderr
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-c", f"(exit {last_status}); {command}"]
    done = subprocess.run(
        script, input="", capture_output=True, text=True, env=os.environ | {"PATH": path}, timeout=300
    )
    return done.returncode, done.stdout, done.stderr


def due_status(printed, errors):
    """The exit status that docs/command.md promises with this output."""
    if errors.startswith("error:") or printed.startswith("error:"):
        return 2
    if re.search(r"(?m)^(refuted|rejected):", printed):
        return 1
    open_cell = r",\d+\.\.\d*$"
    return 3 if re.search(f"proved bounds|^unknown:|^stopped:|{open_cell}", printed + errors, re.MULTILINE) else 0


def check_commands(block, where):
    assert block.startswith("$ "), f"{where}: a console block begins with a command"
    status = 0
    for command, expected in COMMAND.findall(block):
        status, printed, errors = run(command, status)
        report = f"{where}: $ {command}\nexited with {status} and printed\n{printed}{errors}"
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), report
        assert status == due_status(printed, errors), report
        assert "Traceback" not in errors, report


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for match in BLOCK.finditer(text):
        indent, language, block = match.groups()
        line = text.count("\n", 0, match.start()) + 1
        assert language not in ("python", "py"), f"{page.name}:{line}: write Python as a pycon block, which is run"
        if language == "console":
            check_commands(re.sub(f"(?m)^{indent}", "", block), f"{page.name}:{line}")
        elif language == "pycon":
            test, report = doctest.DocTestParser().get_doctest(block, {}, page.name, page.name, line), []
            test.globs = namespace
            outcome = doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(
                test, out=report.append, clear_globs=False
            )
            assert outcome.attempted and not outcome.failed, "".join(report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub("`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
