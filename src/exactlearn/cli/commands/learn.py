from typing import Annotated, Any

from typer import Argument, Option

from exactlearn.cli.inputs import ClassArgument, DistanceOption, Reader, reads_classes
from exactlearn.cli.learning import Delta, Error, Prior, Weights, numbers, refuse
from exactlearn.cli.options import Seed
from exactlearn.core.errors import InputError, TooLarge, one_of

LEARNERS = "majority, randomized, max_min, anti_majority, arbitrary, pac, optimal; or with queries: poster, greedy."
TARGET = "A concept's name, row number or labels; beyond tables, its parameters. By default the teacher chooses."


@reads_classes
def command(
    source: ClassArgument,
    reader: Reader,
    learner: Annotated[str, Argument(help=LEARNERS)] = "majority",
    model: Annotated[str | None, Option(help="For poster, greedy, optimal: mq, sd, or a contrastive game.")] = None,
    target: Annotated[str | None, Option(help=TARGET)] = None,
    teacher: Annotated[str, Option(help="random or worst.")] = "random",
    seed: Seed = 0,
    distance: DistanceOption = None,
    step: Annotated[str | None, Option(help="Under cs_prox on the reals: the step of the radii.")] = None,
    weights: Weights = None,
    prior: Prior = None,
    eps: Error = None,
    delta: Delta = None,
    time_limit: Annotated[float | None, Option(help="Seconds, after which the command gives up.")] = None,
) -> None:
    """Print one run of a learner, round by round."""
    from exactlearn import contrastive, lrc

    cls, name = reader.one(source), one_of("learner", learner, [*lrc.LEARNERS, "poster", "greedy"])
    options: dict[str, Any] = {"teacher": teacher, "seed": seed, "time_limit": time_limit}
    if name in lrc.LEARNERS and (model is None or name != "optimal"):
        refuse(name, model=model, distance=distance, step=step)
        given = numbers(weights), numbers(prior)
        print(lrc.run(cls, name, *given, target=_concept(cls, target), eps=eps, delta=delta, **options))
        return
    refuse(f"{name}, which asks queries", weights=weights, prior=prior, eps=eps, delta=delta)
    try:
        cls.tabulate()
    except TooLarge as refusal:
        if name != "poster":
            raise
        if target is None or one_of("teacher", teacher, ("random", "worst")) == "worst":
            raise InputError(f"{refusal}; a formula can teach, given its parameters as --target") from None
        concept = cls.symbolic().concept(numbers(target))
        chosen = contrastive.learner_for(cls, name, model, step=step)
        print(contrastive.run_against(concept, chosen, distance=distance, time_limit=time_limit))
        return
    refuse("a class with a table", step=step)
    options |= {"distance": reader.distance(distance, cls), "target": _concept(cls, target)}
    print(contrastive.run(cls, name, model, **options))


def _concept(cls: Any, text: str | None) -> Any:
    """Read a name as it is shown, else a string of labels, else a row number."""
    from exactlearn.core.names import show

    if text is None:
        return None
    if names := [name for name in (*cls.concepts, *cls.merged) if show(name) == text]:
        return names[0]
    return int(text) if text.isdecimal() and len(text) != cls.shape[1] and len(text) < 10 else text
