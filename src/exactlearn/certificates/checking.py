"""`check`: the standalone checker behind the library's interface."""

import os
from typing import Any

from exactlearn.certificates.certificate import Certificate
from exactlearn.certificates.verdicts import judge
from exactlearn.core.errors import InputError
from exactlearn.core.verdict import Verdict


def check(
    certificate: Certificate | dict[str, Any] | str | os.PathLike[str],
    *,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: bool = True,
) -> Verdict:
    """Check a certificate. A rejection is "refuted" and names the place. At a limit the status is "unknown".

    Args:
        certificate: A `Certificate`, its document, or the path of a saved one.
        time_limit: Seconds. The default is 10, and 200 more per MB of the JSON.
        memory_limit: Bytes for sets of concepts and replies. The default is 256 MB and 256 times the JSON, up to 4 GB.
        progress: Whether a check that takes over two seconds reports on stderr.

    >>> import exactlearn as el
    >>> el.check(el.solve(el.families.parities(3), "cs_min").certificate()).status
    'proved'
    """
    if not isinstance(certificate, Certificate | dict | str | os.PathLike):
        raise InputError(f"check takes a certificate or the path of one, not a {type(certificate).__name__}")
    source = certificate.document if isinstance(certificate, Certificate) else certificate
    verdict, _ = judge(source, time_limit, memory_limit, progress)
    return verdict
