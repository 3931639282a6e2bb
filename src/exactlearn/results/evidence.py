"""What bounds beyond tables rest on, as files for outside solvers."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from exactlearn.core import arguments
from exactlearn.core.writing import begins_with, write
from exactlearn.engines.symbolic.exporting import smtlib
from exactlearn.engines.symbolic.reasons import Reason
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.solving import dimacs, drat
from exactlearn_solvers.smt.circuits import circuit_of

FORMAT = "exactlearn-evidence/1"
INDEX = "evidence.txt"
FILES = (*(f"{side}.{kind}" for side in ("lower", "upper") for kind in ("smt2", "cnf", "drat")), "subclass.json", INDEX)


@dataclass(frozen=True)
class Evidence:
    """The reasons for a result's bounds. Z3 proved them, and our checker has not seen them."""

    problem: str
    lower: Reason
    upper: Reason | None

    def __str__(self) -> str:
        lines = [f"exactlearn's checker has not seen the bounds on {self.problem}: they rest on Z3 and the encoding."]
        if self.lower.bound:
            lines.append(f"at least {self.lower.bound}: {self.lower.argument}")
        if self.upper:
            lines.append(f"at most {self.upper.bound}: {self.upper.argument}")
        return "\n".join(lines)

    def save(self, folder: str | os.PathLike[str], time_limit: float | None = None) -> list[Path]:
        """Write the files into a folder, and return their paths.

        Each formula is written as SMT-LIB and, if it is propositional and unsatisfiable, as DIMACS with a DRAT proof.

        Args:
            folder: It is made if need be. Earlier evidence in it is replaced as a whole.
            time_limit: Seconds, after which `LimitReached` is raised.
        """
        with arguments.limits(time_limit) as limits:
            files = supervised(
                lambda: _files("lower", self.lower, limits) | _files("upper", self.upper, limits), limits
            )
            if self.lower.subclass:
                from exactlearn.certificates.proving import Task  # These load Numba.
                from exactlearn.certificates.writing import certify

                problem, bounds = self.lower.subclass
                files["subclass.json"] = certify(Task(problem, bounds.lower, bounds.upper, limits)).to_json() + "\n"
        files[INDEX] = f"{FORMAT}\n\n{self}\n\nFiles: {', '.join(files) or 'none'}\n{_HOW_TO_CHECK}"
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        write({folder / name: text for name, text in files.items()}, _saved_in(folder))
        for name in FILES:
            if name not in files and (folder / name).exists():
                warnings.warn(f"{folder / name} is no part of this evidence, and was left as it is", stacklevel=2)
        return [folder / name for name in files]


def _files(side: str, reason: Reason | None, limits: Limits) -> dict[str, str]:
    if reason is None or reason.formula is None:
        return {}
    files = {f"{side}.smt2": smtlib(reason.formula, reason.argument, "sat" if reason.satisfiable else "unsat")}
    if not reason.satisfiable and (circuit := circuit_of(reason.formula, [], limits)):
        clauses = circuit[0].clauses(circuit[1])
        proof = drat(clauses, limits)
        assert proof is not None, "Glucose found a model where Z3 found none"
        files |= {f"{side}.cnf": dimacs(clauses, reason.argument), f"{side}.drat": proof}
    return files


def discard(folder: Path) -> None:
    """Remove the evidence that an earlier result left in a folder."""
    if saved := _saved_in(folder):
        write({}, saved)
        warnings.warn(f"removed the evidence for an earlier result from {folder}", stacklevel=2)


def _saved_in(folder: Path) -> list[Path]:
    """The files that the folder's index lists, and the index. Only those are known to be ours."""
    if not begins_with(folder / INDEX, FORMAT):
        return []
    listed = (folder / INDEX).read_text("utf-8", "replace").rpartition("\nFiles: ")[2].partition("\n")[0].split(", ")
    return [folder / name for name in FILES if name in (*listed, INDEX)]


_HOW_TO_CHECK = """
An SMT solver should give each .smt2 file the status stated in it.
A DRAT checker should accept each .drat file for the .cnf file of the same name.
`exactlearn check` reads subclass.json.
"""
