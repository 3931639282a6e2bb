"""Lean source: literals, comments, and checks that the kernel or compiled code evaluates."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

CHECKS_AT_ONCE = 1000  # Of one query or one reply, in one theorem.
STEPS_AT_ONCE = 64  # In one definition.
NUMERAL_BITS = 2**15  # Lean reads a numeral in quadratic time.
LIST_PART = 32  # Lean reads a long literal slowly, so lists are defined in parts.


def raw(number: int) -> str:
    """A numeral that neither the elaborator nor the kernel has to unfold. A very long one is given by its halves."""
    if number >> NUMERAL_BITS:
        half = number.bit_length() // 2
        return f"(Nat.lor (Nat.shiftLeft {raw(number >> half)} {raw(half)}) {raw(number & ((1 << half) - 1))})"
    return f"(nat_lit {number:#x})" if number >> 32 else f"(nat_lit {number})"


def listed(entries: Iterable[Any]) -> str:
    return f"[{', '.join(listed(entry) if isinstance(entry, list) else str(entry) for entry in entries)}]"


def comment(text: str) -> str:
    """A user's text, quoted on one line, so that it can neither end the comment nor reorder what a reader sees."""
    return f"-- {json.dumps(text, ensure_ascii=not text.isprintable())}"


def digits(places: Sequence[tuple[int, int]]) -> int:
    """The number with these digits, lowest first. Each comes with its base.

    >>> digits([(7, 10), (1, 2), (2, 3)])
    57
    """
    number = 0
    for digit, base in reversed(places):
        number = number * base + digit
    return number


@dataclass
class Source:
    """The two files of a project that are about one claim.

    `shown` goes into Result.lean, and is all that a reader must check besides the library's definitions. `proof` goes
    into Proof.lean.
    """

    is_compiled: bool
    imports: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    proof: list[str] = field(default_factory=list)

    @property
    def evaluate(self) -> str:
        """Proves that a closed Boolean term is true."""
        return "by decide +native" if self.is_compiled else "by decide +kernel"

    def define(self, name: str, kind: str, term: str) -> str:
        self.proof.append(f"{'' if self.is_compiled else 'noncomputable '}def {name} : {kind} := {term}")
        return name

    def define_list(self, name: str, kind: str, entries: Sequence[str]) -> str:
        rest = "[]"
        for start in reversed(range(0, len(entries), LIST_PART)):
            part = "".join(f"\n  .cons ({entry}) <|" for entry in entries[start : start + LIST_PART])
            rest = self.define(f"{name}{start}", f"List ({kind})", f"{part} {rest}")
        return self.define(name, f"List ({kind})", rest)

    def define_steps(self, name: str, steps: Sequence[Sequence[int]]) -> str:
        return self.define(name, "Steps", self._tree(name, steps))

    def _tree(self, name: str, steps: Sequence[Sequence[int]]) -> str:
        if not steps:
            return ".nil"
        halves = [self._tree(f"{name}_{half}", steps[half::2]) for half in (1, 2)]
        if len(steps) > STEPS_AT_ONCE:
            halves = [self.define(f"{name}_{half}", "Steps", term) for half, term in zip((1, 2), halves)]
        return f"(.node {' '.join(map(raw, steps[0]))}\n  {' '.join(halves)})"

    def show(self, name: str, kind: str, entries: Sequence[list[Any]], notes: Sequence[str] = ()) -> str:
        """Define a list that the statement mentions, with an entry on each line."""
        ends = [f" {comment(note)}" for note in notes] or [""] * len(entries)
        commas = [","] * (len(entries) - 1) + [""]
        lines = "".join(f"\n  {listed(entry)}{comma}{end}" for entry, comma, end in zip(entries, commas, ends))
        self.shown.append(f"def {name} : List ({kind}) := [{lines}\n]")
        self.define(name, f"List ({kind})", listed(entries))
        return name

    def prove(self, name: str, statement: str, term: str) -> str:
        self.proof.append(f"theorem {name} : {statement} := {term}")
        return name

    def check_below(self, name: str, test: str, count: int, at_once: int) -> str:
        """Prove `Below test count`. The kernel frees its memory only after a theorem, so each checks a few numbers."""
        known, at_once = "Below.zero", max(count if self.is_compiled else at_once, 1)
        for start in range(0, count, at_once):
            stop = min(start + at_once, count)
            term = f"Below.extend {known} {stop - start} {stop} rfl ({self.evaluate})"
            known = self.prove(f"{name}{stop}", f"Below ({test}) {stop}", term)
        return self.prove(name, f"Below ({test}) {count}", known)
