"""Formulas that arrive as clauses, DIMACS or SMT-LIB."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import z3
from pysat.formula import CNF

from exactlearn.core.errors import InputError, TooLarge
from exactlearn.formulas.spaces import Space
from exactlearn_solvers.runtime.supervision import paced
from exactlearn_solvers.sat.solving import Clauses
from exactlearn_solvers.smt.terms import all_of, any_of, booleans, negation

MAX_VARIABLES, MAX_CHARACTERS = 100_000, 2**28
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".lzma": lzma.open}
_TOKEN = re.compile(r';.*|"[^"]*"|\|[^|]*\||[^\s()|";]+|\S')
_KEPT = ("assert", "declare-const", "declare-fun", "define-const", "define-fun", "define-sort")
_REAL_LOGIC = re.compile(r"(QF_)?(UF)?([LN]RA|RDL)")
_IGNORED = ("check-sat", "echo", "get-", "model-", "set-")


class Source(NamedTuple):
    """A formula, its variables in order, and its clauses if it came as such."""

    formula: Any
    variables: Any
    clauses: Clauses | None = None


def formula_of(source: Any, variables: Any) -> Source:
    """Read a PySAT CNF or a file, which needs no `variables`. Anything else is passed through."""
    if isinstance(source, str | os.PathLike):
        try:
            text = _text(Path(source))
            if text.lstrip().startswith(("(", ";")):
                return _smtlib(text, variables)
            return _conjunction(*_dimacs(text), variables)
        except (InputError, OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise (TooLarge if isinstance(error, TooLarge) else InputError)(f"cannot read {source}: {error}") from None
    if getattr(source, "atmosts", None):
        raise InputError("a CNF with native cardinality constraints is not supported; write them with z3.AtMost")
    if isinstance(source, CNF):
        return _conjunction(source.clauses, source.nv, variables)
    if not (z3.is_expr(source) or isinstance(source, bool)):
        kind = f"{type(source).__module__}.{type(source).__name__}".removeprefix("builtins.")
        raise InputError(f"a concept must be a Boolean Z3 formula, a PySAT CNF or the path of a file, not a {kind}")
    if variables is None:
        raise InputError("a Z3 formula needs the list of its variables, which fixes their order")
    return Source(source, variables)


def _text(path: Path) -> str:
    opener, text = _OPENERS.get(path.suffix.lower(), open), ""
    with opener(path, "rt", encoding="utf-8-sig", errors="backslashreplace") as file:  # Comments come in any encoding.
        while part := file.read(2**20):
            text += part
            if len(text) > MAX_CHARACTERS:
                raise TooLarge(f"it has more than the limit of {MAX_CHARACTERS:,} characters")
    return text


def _conjunction(clauses: Clauses, count: int, given: Any) -> Source:
    """Variable i of the clauses is the i-th of those `given`, or else `vi`."""
    named = None if given is None else Space(given)
    if named and not named.boolean:
        raise InputError("the variables of clauses must all be of sort Bool")
    count = len(named.variables) if named else count
    if count > MAX_VARIABLES:
        raise TooLarge(f"the formula has {count:,} variables; the limit is {MAX_VARIABLES:,}")
    used = set(chain.from_iterable(clauses))
    if stray := [literal for literal in used if not 0 < abs(literal) <= count]:
        raise InputError(f"the literal {max(stray, key=abs)} is not among the {count} declared variables")
    variables = named.variables if named else booleans(f"v{index}" for index in paced(range(1, count + 1)))
    literals = dict(enumerate(variables, 1)) | {v: negation(variables[-v - 1]) for v in paced(used) if v < 0}
    formula = all_of(any_of(map(literals.__getitem__, clause)) for clause in paced(clauses))
    return Source(formula, variables, clauses)


def _dimacs(text: str) -> tuple[Clauses, int]:
    # PySAT's reader takes each line for a clause and ignores the header, so a damaged file would change its meaning.
    header, clauses, lone_zeros = None, [list[int]()], []
    for number, line in enumerate(map(str.strip, paced(text.lower().splitlines())), 1):
        if line.startswith("%") and header and line[1:].strip() in ("", "0"):  # The SATLIB files end so.
            break
        if not line or line[0] == "c":
            continue
        if header is None:
            if not (header := re.fullmatch(r"p\s+cnf\s+(\d{1,18})\s+(\d{1,18})", line)):
                if re.match(r"p\s", line):
                    raise InputError(f"line {number} has the header {line[:40]!r}, not 'p cnf VARIABLES CLAUSES'")
                break
            continue
        for word in line.split():
            if not re.fullmatch(r"[-+]?\d{1,18}", word):
                raise InputError(f"line {number} has {word[:20]!r} where DIMACS needs a literal")
            if literal := int(word):
                clauses[-1].append(literal)
            else:
                lone_zeros += [] if clauses[-1] else [number]
                clauses.append([])
    if header is None:
        raise InputError(
            "it starts neither with the DIMACS header 'p cnf VARIABLES CLAUSES' nor with SMT-LIB, in UTF-8; "
            f"if it is an archive whose name does not end in {', '.join(_OPENERS)}, unpack it first"
        )
    clauses = clauses if clauses[-1] else clauses[:-1]
    promised = int(header[2])
    if len(clauses) < promised or any(clauses[promised:]) or (len(clauses) > promised and [] in clauses[:promised]):
        empty = f", counting the lone 0 on line {lone_zeros[0]} as an empty clause" if lone_zeros else ""
        raise InputError(f"the DIMACS header promises {promised} clauses, and there are {len(clauses)}{empty}")
    return clauses[:promised], int(header[1])  # Zeros after the last promised clause only mark the end.


def _smtlib(text: str, variables: Any) -> Source:
    """Z3 sees only declarations and assertions, since other commands could open files or change its options."""
    logic, kept, names = "", [], []
    words: list[str] = []  # Of the command being read.
    depth = start = end = 0
    for token in paced(_TOKEN.finditer(text)):
        if token[0][0] == ";":
            continue
        if depth == 0:
            if token[0] != "(":
                raise InputError(f"line {text.count(chr(10), 0, token.start()) + 1} has a stray {token[0][:20]!r}")
            words, start = [], token.start()
        words.append(token[0])
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and words[1] == "exit":
            break
        if depth == 0 and words[1] in _KEPT:
            command = text[start : token.end()]
            if words[1] == "assert" and ":named" in words:  # With `unsat_core` set, Z3 makes the name a premise.
                command = command.replace("assert", "assert (not (not", 1) + "))"
            kept.append("\n" * text.count("\n", end, start) + command)
            end = token.end()
            if words[1] == "declare-const" or (words[1] == "declare-fun" and words[3:5] == ["(", ")"]):
                names.append(words[2])
        elif depth == 0 and words[1] == "set-logic":
            logic = words[2].strip("|")
        elif depth == 0 and not words[1].startswith(_IGNORED):
            raise InputError(f"the SMT-LIB command {words[1]!r} has no meaning in a concept")
    if depth:
        raise InputError(f"the bracket opened on line {text.count(chr(10), 0, start) + 1} is never closed")
    kept += [f"(assert (= {name} {name}))" for name in names]  # Z3 returns only assertions.
    try:
        parsed = _parsed("".join(kept), logic)
    except z3.Z3Exception as error:
        message = error.value.decode(errors="replace") if isinstance(error.value, bytes) else str(error)
        if message == "out of memory":
            raise MemoryError from None
        raise InputError(message.split('(error "', 1)[-1].splitlines()[0].removesuffix('")')) from None
    count = len(parsed) - len(names)
    declared = [equation.arg(0) for equation in parsed[count:]]
    return Source(all_of(parsed[:count]), declared if variables is None else variables)


def _parsed(commands: str, logic: str) -> list[Any]:
    """In a logic of the reals alone, the numeral 3 is a Real. A file that oversteps its logic is read without it."""
    if _REAL_LOGIC.fullmatch(logic):
        with suppress(z3.Z3Exception):
            return list(z3.parse_smt2_string(f"(set-logic QF_NRA){commands}"))
    return list(z3.parse_smt2_string(commands))
