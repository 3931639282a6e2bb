"""The engines' formulas, as files for other solvers."""

import os
import warnings
from pathlib import Path
from typing import Any

from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.writing import begins_with, require_apart, write
from exactlearn.engines.symbolic.on_tables import ReplyFormulas, check_reach, listed_replies
from exactlearn.measures import registry
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.back_end import PySat
from exactlearn_solvers.sat.solving import dimacs, drat
from exactlearn_solvers.sat.strategies import StrategyFormula
from exactlearn_solvers.smt.smtlib import NotStandard, script
from exactlearn_solvers.smt.terms import Term

SUFFIXES = (".cnf", ".dimacs", ".smt2")
OPENING = "Satisfiable exactly if"


def export(
    cls: Any,
    measure: MeasureLike,
    budget: int,
    path: str | os.PathLike[str],
    distance: Any = None,
    time_limit: float | None = None,
) -> list[Path]:
    """Write a formula that is satisfiable exactly if the measure is at most `budget`, and return the files written.

    Args:
        cls: A class within the reach of the sat and z3 engines.
        measure: "mq", "cs_min", "cs_prox" or "sd".
        budget: The cost to be decided.
        path: A .cnf or .dimacs file gets the game's clauses, which have to be solved to be built, and if they are
            unsatisfiable a .drat proof beside it. A .smt2 file gets the replies under quantifiers. Neither rests on
            the engines' packings, covers or symmetry.
        distance: As for `solve`.
        time_limit: Seconds, after which `LimitReached` is raised.
    """
    problem = Problem.of(cls, measure, distance)
    budget = arguments.whole("the budget", budget, 0)
    path = Path(path)
    if not getattr(problem.measure, "reply_form", None):
        covered = ", ".join(registry.names(having="reply_form"))
        raise InputError(f"formulas are written for {covered}, not for {problem.measure}")
    if path.suffix.lower() not in SUFFIXES or path.is_dir() or not path.absolute().parent.is_dir():
        raise InputError(f"cannot write {path}: name a file ending in {', '.join(SUFFIXES)}, in a folder that exists")
    require_apart(files_of(path))

    def job() -> dict[Path, str | None]:
        check_reach(problem, limits)
        statement, instances = f"{OPENING} {problem} <= {budget}.", problem.cls.shape[1]
        enough = min(budget, instances)  # One round per instance always is.
        if path.suffix.lower() == ".smt2":
            rounds = instances if problem.game.counts_mistakes else enough
            return {path: smtlib(ReplyFormulas(problem, limits).quantified(budget, rounds), statement)}
        formula = StrategyFormula(*listed_replies(problem, limits), len(problem.cls), PySat, limits, is_plain=True)
        clauses = formula.clauses(enough) if len(problem.cls) > 1 else []
        proof = drat(clauses, limits)
        comment = f"This formula has a model.\n{statement}" if proof is None else statement
        return {path: dimacs(clauses, comment), path.with_suffix(".drat"): proof}

    with arguments.limits(time_limit) as limits:
        files = {file: text for file, text in supervised(job, limits).items() if text is not None}
    outdated = [file for file in files_of(path)[1:] if file not in files and file.is_file()]
    ours = begins_with(path, f"c {OPENING}")  # So begins an export that came with a proof.
    write(files, outdated if ours else [])
    for file in outdated:
        fate = "was removed" if ours else "was left as it is"
        warnings.warn(f"{file} does not prove the new formula, which is satisfiable, and {fate}", stacklevel=2)
    return list(files)


def files_of(path: Path) -> list[Path]:
    """The files that an export to `path` may write."""
    return [path, path.with_suffix(".drat")] if path.suffix.lower() in (".cnf", ".dimacs") else [path]


def smtlib(formula: Term, comment: str, status: str = "unknown") -> str:
    try:
        return script(formula, comment, status)
    except NotStandard as reason:
        raise InputError(f"cannot write the formula: {reason}") from None
