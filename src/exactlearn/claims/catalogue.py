"""`verify`: check the statements of the papers on small instances."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from exactlearn.claims.findings import Finding
from exactlearn.claims.statements import CATALOGUE
from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.stopping import keeping
from exactlearn_solvers.runtime.limits import LimitReached

SOURCES = ("poster", "bhatia", "inequalities")  # Each is a module that adds its statements when imported.


class Findings(dict[str, Finding]):
    """Each statement's verdict, by name."""

    def __str__(self) -> str:
        return "\n".join(map(report, self.values()))

    def _repr_html_(self) -> str:
        return "".join(_named(finding)._repr_html_() for finding in self.values())


def verify(*names: str, time_limit: float | None = None, progress: bool = True) -> Findings:
    """Check the papers' statements on small instances. "Unrefuted" holds on the range that the verdict states.

    The certificates of a counterexample's game values are checked before it is reported.

    Args:
        names: Statements, in full or in part, such as "theorem 2" or "bhatia". By default all.
        time_limit: Seconds for each statement, after which its verdict is "unknown".
        progress: Whether to show the count on stderr, once two seconds have passed.
    """
    findings = Findings()
    with keeping(lambda: findings) as stop:
        for finding in verifying(*names, time_limit=time_limit, progress=progress):
            findings[finding.name] = finding
    if stop.reason:  # Some of the verdicts must not pass for all.
        raise LimitReached(stop.reason)
    return findings


def verifying(*names: str, time_limit: float | None = None, progress: bool = True) -> Iterator[Finding]:
    """Yield the verdicts of `verify` one by one."""
    for name, text in statements(*names).items():
        with arguments.limits(time_limit, None, progress) as limits, keeping(lambda: None) as stop:
            limits.check()
            finding = CATALOGUE[name][1](limits)
        if stop.reason:
            finding = Finding("unknown", text, f"stopped: {stop.reason}", stopped=True)
        yield replace(_certified(finding), name=name)


def statements(*names: str) -> dict[str, str]:
    """Return the text of each statement that one of `names` selects, or of all."""
    for source in SOURCES:
        import_module(f"exactlearn.claims.{source}")
    chosen = [] if names else list(CATALOGUE)
    for name in names:
        matches = [known for known in CATALOGUE if _words(str(name)) in _words(known)]
        if not matches:
            raise InputError(f"unknown statement {name!r}; choose from {', '.join(CATALOGUE)}")
        chosen += matches
    return {name: CATALOGUE[name][0] for name in chosen}


def report(finding: Finding) -> str:
    return str(_named(finding)).replace("\n", "\n    ")


def _named(finding: Finding) -> Finding:
    return replace(finding, statement=f"{finding.name}: {finding.statement}")


def _words(name: str) -> str:
    return "-{}-".format("-".join(re.findall(r"\d+|[^\W\d_]+", name.lower())))


def _certified(finding: Finding) -> Finding:
    if not (certificates := finding.certificates()):
        return finding
    from exactlearn.certificates.checking import check

    for verdict in map(check, certificates):
        if not verdict:
            return replace(finding, status="unknown", detail=f"{finding.detail}\na certificate failed: {verdict}")
    return replace(finding, detail=f"{finding.detail}\ncertificates checked: {len(certificates)}")
