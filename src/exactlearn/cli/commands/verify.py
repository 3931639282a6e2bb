import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from exactlearn.cli.options import Json
from exactlearn.cli.status import REFUTED, STOPPED
from exactlearn.core.errors import Interrupted


def command(
    names: Annotated[list[str] | None, Argument(help="Statements, in full or in part: theorem-2, bhatia.")] = None,
    listing: Annotated[bool, Option("--list", help="Print the statements, and check none.")] = False,
    certificates: Annotated[Path | None, Option(metavar="FOLDER", help="Write the counterexamples' proofs.")] = None,
    time_limit: Annotated[float | None, Option(help="Seconds for each statement.")] = None,
    as_json: Json = False,
) -> None:
    """Check the papers' statements on small instances."""
    from exactlearn.claims.catalogue import report, statements, verifying

    chosen = statements(*names or [])
    if listing:
        print(json.dumps(chosen) if as_json else "\n".join(f"{name}: {text}" for name, text in chosen.items()))
        return
    if certificates is not None:
        certificates.mkdir(parents=True, exist_ok=True)
    findings = []
    try:
        for finding in verifying(*names or [], time_limit=time_limit):
            findings.append(finding)
            if not as_json:
                print(report(finding), flush=True)
            if certificates is not None and not finding.save_certificates(certificates):
                print(f"note: no certificate for {finding.name}, as {finding.why_no_certificates}", file=sys.stderr)
    except Interrupted:  # Its result is that of one class, and the verdicts so far say more.
        raise KeyboardInterrupt from None
    finally:
        statuses = [finding.status for finding in findings]
        tally = ", ".join(f"{statuses.count(status)} {status}" for status in ("unrefuted", "refuted", "unknown"))
        print(json.dumps([finding.to_dict() for finding in findings]) if as_json else tally)
    if "refuted" in statuses:
        raise Exit(REFUTED)
    if any(finding.stopped for finding in findings):
        raise Exit(STOPPED)
