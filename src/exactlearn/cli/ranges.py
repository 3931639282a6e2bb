"""The options that say which classes and distances a search ranges over."""

from typing import Annotated, Any

from typer import Option

MinInstances = Annotated[int, Option(help="Search classes from this many.")]
MaxConcepts = Annotated[int | None, Option(help="Search classes up to this many.")]
Premise = Annotated[str | None, Option(help="Only classes for which this holds.")]
Where = Annotated[list[str] | None, Option(help="Only: intersection-closed, maximum, ample or 'vc <= 2'.")]
EveryMetric = Annotated[bool, Option("--metric", help="Every metric, in place of every distance.")]
GraphMetric = Annotated[bool, Option("--graph-metric", help="Only the metrics of connected graphs.")]
Gaps = Annotated[str, Option(help="Distances to try, if a measure reads more than their order.")]
Exhaustive = Annotated[bool, Option("--exhaustive", help="Check every class, even if that is slow.")]
Effort = Annotated[float | None, Option(help="A factor on the SAT solver's work; 0 is none.")]


def gaps_of(text: str) -> list[Any]:
    """What is no whole number stays text, for the library to name in its error."""
    return [int(gap) if gap.isdecimal() else gap for gap in text.replace(",", " ").split()]
