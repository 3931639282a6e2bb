"""A verdict on a claim, with the evidence for its counterexample."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.names import show
from exactlearn.core.verdict import Verdict
from exactlearn.results.result import Result

UNNAMED = "counterexample"


@dataclass(frozen=True)
class Finding(Verdict):
    """`results` are the measures of the counterexample `witness`: games with strategies, dimensions with witnesses.

    `name` is the statement's name in the catalogue. `stopped` says that a time limit cut the check short.
    """

    results: tuple[Result, ...] = ()
    name: str = ""
    stopped: bool = False

    def certificates(self) -> list[Any]:
        """A certificate for each measure's value in the counterexample."""
        return [
            result.certificate()
            for result in self.results
            if result.problem.measure.has_certificate and not result.evidence
        ]

    def save_certificates(self, folder: Any) -> list[Path]:
        """Write the certificates into `folder` in place of those of an earlier verdict, and return their paths."""
        from exactlearn.results.outdated import discard

        paths: list[Path] = []
        try:
            for number, certificate in enumerate(self.certificates(), 1):
                Path(folder).mkdir(parents=True, exist_ok=True)
                certificate.save(path := certificate_file(folder, number, self.name))
                paths.append(path)
        finally:
            ours = re.escape(self.name or UNNAMED) + r"-\d+"
            for path in sorted(Path(folder).glob("*.json")):
                if re.fullmatch(ours, path.stem) and path not in paths:
                    discard(path)
        return paths

    @property
    def why_no_certificates(self) -> str:
        if self.witness is None:
            return "there is no counterexample"
        if any(result.evidence for result in self.results):
            return "the counterexample is too large for a table"
        return "measures have certificates, and the counterexample rests on none of them"

    def to_dict(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        fields: dict[str, Any] = {"name": self.name} if self.name else {}
        fields |= {"status": self.status, "statement": self.statement, "detail": self.detail, "witness": None}
        if (cls := self.witness) is not None:
            distance = cls.distance.tolist() if isinstance(cls.distance, np.ndarray) else cls.distance
            fields["witness"] = {
                "class": cls.name,
                "matrix": cls.matrix.tolist(),
                "distance": distance if isinstance(distance, list | str | None) else "given",
                "values": [r.to_dict() | {"witness": r.witness and str(r.witness)} for r in self.results],
            }
        return fields


def certificate_file(folder: Any, number: int, name: str = "") -> Path:
    return Path(folder) / f"{name or UNNAMED}-{number}.json"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def described(cls: ConceptClass | None, results: Sequence[Result], note: str = "") -> str:
    """Write a counterexample for people."""
    lines = []
    if cls is not None:
        name = cls.name if cls.family else "rows " + " ".join(show(tuple(row)) for row in cls.matrix.tolist())
        lines.append(f"counterexample: {name} ({counted(len(cls), 'concept')}, {counted(cls.shape[1], 'instance')})")
        if isinstance(cls.distance, np.ndarray):
            lines.append(f"distance: {cls.distance.tolist()}")
    for result in results:
        lines.append(f"{result.measure} = {result.bounds}" if result.problem.cls is cls else str(result))
        if result.witness is not None:
            lines += [f"  {line}" for line in str(result.witness).splitlines()]
    return "\n".join([*lines, note] if note else lines)
