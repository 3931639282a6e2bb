"""`exactlearn play`."""

from typing import Annotated

from typer import Argument, Option

from exactlearn.cli.help import GAMES
from exactlearn.cli.inputs import ClassArgument, DistanceOption, Reader, reads_classes
from exactlearn.cli.options import Eps, Goal, MemoryLimit, bytes_of
from exactlearn.core.errors import one_of


@reads_classes
def command(
    source: ClassArgument,
    reader: Reader,
    measure: Annotated[str, Argument(metavar="MEASURE", help=f"One of {GAMES}.")] = "mq",
    role: Annotated[str, Option("--as", help="learner, who asks, or teacher, who replies.")] = "learner",
    distance: DistanceOption = None,
    eps: Eps = None,
    goal: Goal = "hypothesis",
    memory_limit: MemoryLimit = None,
) -> None:
    """Query the optimal adversary, or answer for the optimal learner."""
    from exactlearn.cli.dialogue import Terminal
    from exactlearn.core import arguments
    from exactlearn.measures.problem import Problem

    role, cls = one_of("role", role, ("learner", "teacher")), reader.one(source)
    problem = Problem.of(cls, measure, reader.distance(distance, cls), eps, goal)
    Terminal(problem, arguments.limits(None, bytes_of(memory_limit))).play(role)
