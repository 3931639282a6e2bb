"""Which claims Lean can check, and the sources for one.

To add a kind of claim, define it in Definitions.lean, prove a checker for it, and enter its prover in `PROVERS`.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from exactlearn.certificates import checker
from exactlearn.certificates.lean import dimensions, games, means
from exactlearn.certificates.lean.subject import Subject
from exactlearn.certificates.lean.syntax import Source
from exactlearn.core.errors import InputError, TooLarge

# A prover adds to the subject's source, and returns a `Measure` and a proof of `Between lower upper` for it.
Prover = Callable[[dict[str, Any], Subject], tuple[str, str]]
PROVERS: dict[str, Prover] = dict.fromkeys(games.MEASURES, games.prove_game)
PROVERS |= {"vc": dimensions.prove_vc, "rtd": dimensions.prove_rtd, "mean": means.prove_mean}

OPTIONS = "set_option autoImplicit false\nset_option maxRecDepth 100000\nset_option maxHeartbeats 0"
ONE_AT_A_TIME = "set_option Elab.async false"  # Or the memory would grow with the number of cores.
KERNEL_TRUST = "Lean's kernel checks all of the proof."
LISTED_TRUST = "The theorem is about the replies that Result.lean lists. Lean does not check that they are your game's."
COMPILED_TRUST = (
    "Compiled code evaluates the proof, which adds Lean's compiler, interpreter and runtime to what is trusted.\n"
    "Each such evaluation is an axiom of its own, with `_native` in its name."
)


class Theorem(NamedTuple):
    """`result` and `proof` are the texts of Result.lean and Proof.lean."""

    statement: str
    trust: str
    result: str
    proof: str


def require_known(fields: Mapping[str, Any]) -> None:
    """Refuse a measure, given by its name and parameters, that the library does not define."""
    name = fields["measure"]
    if name not in PROVERS:
        known = ", ".join(known for known in PROVERS if known != "model")
        raise InputError(f"{name} cannot be exported to Lean, which has {known} and your own query models")
    if name == "mean":
        means.require_known(fields)
    if isinstance(fields.get("hypotheses"), str) and fields["hypotheses"] == "all":
        raise InputError(f"{name}(hypotheses=all) cannot be exported to Lean")


def theorem(document: dict[str, Any], game: checker.GameDefinition, compiled: bool, by_name: bool) -> Theorem:
    """Translate a certificate without checking it. If it is wrong, Lean rejects the proof."""
    require_known(document)
    source = Source(compiled)
    try:
        subject = Subject(document, game, source, by_name)
        measure, proof = PROVERS[document["measure"]](document, subject)
    except RecursionError:
        raise TooLarge("the proof is too deep to export to Lean") from None
    lower, upper = (_number(document[key]) for key in ("lower", "upper"))
    statement = f"({measure}).Is {upper}" if lower == upper else f"({measure}).Between {lower} {upper}"
    source.prove("result", f"({measure}).Between {lower} {upper}", proof)
    trust = COMPILED_TRUST if compiled else KERNEL_TRUST
    if subject.is_listed:
        trust += f"\n{LISTED_TRUST}"
    result = [
        "import Proof",
        f"/-!\nThe terms of `result` are defined here and in Exactlearn/Definitions.lean.\n{trust}\n-/",
        "open Exactlearn",
        *([OPTIONS, "noncomputable section", *source.shown, "end"] if source.shown else []),
        f"theorem result : {statement} := Proof.result",
        "#print axioms result\n",
    ]
    imports = "\n".join(f"import {module}" for module in source.imports)
    body = [imports, f"{OPTIONS}\n{ONE_AT_A_TIME}", "open Exactlearn", "namespace Proof", *source.proof, "end Proof\n"]
    return Theorem(statement, trust, "\n\n".join(result), "\n\n".join(body))


def _number(bound: int | str) -> str:
    return str(bound) if Fraction(bound).denominator == 1 else f"({bound})"
