"""What bounds beyond tables rest on, as files for outside solvers."""

import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.writing import begins_with, write
from exactlearn.formulas.spaces import Portable
from exactlearn.results.result import Result
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.solving import dimacs, drat
from exactlearn_solvers.smt.circuits import circuit_of
from exactlearn_solvers.smt.smtlib import NotStandard, script
from exactlearn_solvers.smt.terms import Term

FORMAT = "exactlearn-evidence/1"
INDEX = "evidence.txt"
FILES = (*(f"{side}.{kind}" for side in ("lower", "upper") for kind in ("smt2", "cnf", "drat")), "subclass.json", INDEX)


def smtlib(formula: Term, comment: str, status: str = "unknown") -> str:
    try:
        return script(formula, comment, status)
    except NotStandard as reason:
        raise InputError(f"cannot write the formula: {reason}") from None


@dataclass(eq=False)
class Reason(Portable):
    """Why a `bound` holds: an argument in words, and the answer that it needs from a solver on `formula`.

    `subclass` is a class with a table whose bounds the argument uses.
    """

    bound: int
    argument: str
    formula: Term | None = field(default=None, repr=False)
    satisfiable: bool = False
    subclass: Result | None = None

    def files(self, side: str, limits: Limits) -> dict[str, str]:
        if self.formula is None:
            return {}
        files = {f"{side}.smt2": smtlib(self.formula, self.argument, "sat" if self.satisfiable else "unsat")}
        if not self.satisfiable and (circuit := circuit_of(self.formula, [], limits)):
            clauses = circuit[0].clauses(circuit[1])
            proof = drat(clauses, limits)
            assert proof is not None, "Glucose found a model where Z3 found none"
            files |= {f"{side}.cnf": dimacs(clauses, self.argument), f"{side}.drat": proof}
        return files


@dataclass(frozen=True)
class Evidence:
    """The reasons for a result's bounds. Z3 proved them, and our checker has not seen them."""

    problem: str
    lower: Reason
    upper: Reason | None

    def __str__(self) -> str:
        lines = [f"exactlearn's checker has not seen the bounds on {self.problem}: they rest on Z3 and the encoding."]
        lines += [f"at least {self.lower.bound}: {self.lower.argument}"] * (self.lower.bound > 0)
        return "\n".join([*lines, *([f"at most {self.upper.bound}: {self.upper.argument}"] if self.upper else [])])

    def save(self, folder: str | os.PathLike[str], time_limit: Any = None) -> list[Path]:
        """Write the files into a folder, which is made if need be, and return their paths.

        Each formula is written as SMT-LIB and, if it is propositional and unsatisfiable, as DIMACS with a DRAT proof.
        Earlier evidence in the folder is replaced as a whole.
        """
        reasons = {"lower": self.lower} | ({"upper": self.upper} if self.upper else {})
        with arguments.limits(time_limit) as limits:
            parts = supervised(lambda: [reason.files(side, limits) for side, reason in reasons.items()], limits)
        files = {name: text for part in parts for name, text in part.items()}
        certificate = self.lower.subclass and self.lower.subclass.certificate(time_limit=time_limit)
        if certificate:
            files["subclass.json"] = certificate.to_json() + "\n"
        files[INDEX] = f"{FORMAT}\n\n{self}\n\nFiles: {', '.join(files) or 'none'}\n{_HOW_TO_CHECK}"
        (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
        write({folder / name: text for name, text in files.items()}, _saved_in(folder))
        for name in FILES:
            if name not in files and (folder / name).exists():
                warnings.warn(f"{folder / name} is no part of this evidence, and was left as it is", stacklevel=2)
        return [folder / name for name in files]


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
