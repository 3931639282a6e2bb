"""From a result to its certificate, by the prover of its kind of measure."""

from exactlearn.certificates import dimensions, games, means, objectives  # noqa: F401  # Each enters its provers.
from exactlearn.certificates.certificate import Certificate
from exactlearn.certificates.proving import Task, prove
from exactlearn.certificates.questions import written_number


def certify(task: Task) -> Certificate:
    """Raises `LimitReached` at a limit, and `TooLarge` if the checker could not read the question."""
    asked = task.question
    proof = prove(task.problem.measure, task)
    lower, upper = written_number(task.lower), written_number(proof.pop("upper", task.upper))
    opening = {"format": asked["format"], "measure": asked["measure"]}
    bounds = {"value": upper if lower == upper else None, "lower": lower, "upper": upper}
    return Certificate(opening | bounds | asked | proof)
