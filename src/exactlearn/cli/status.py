"""Exit statuses."""

REFUTED, BAD_INPUT, STOPPED, INTERRUPTED = 1, 2, 3, 130
CRASHED = 70  # EX_SOFTWARE. Python's own status for a crash is 1, which would read as "refuted".
OF_VERDICT = {"proved": 0, "unrefuted": 0, "refuted": REFUTED, "unknown": STOPPED}
