import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from exactlearn.cli.inputs import ClassArgument, Reader, reads_classes
from exactlearn.cli.options import Json, MemoryLimit, TimeLimit, bytes_of
from exactlearn.cli.status import INTERRUPTED, STOPPED
from exactlearn.core.errors import Interrupted
from exactlearn.core.writing import replacing, require_apart, require_writable


@reads_classes
def command(
    source: ClassArgument,
    reader: Reader,
    metric: Annotated[bool, Option("--metric", help="Require a metric.")] = False,
    among: Annotated[str | None, Option(help="hamming or graph: only weights of coordinates or edges.")] = None,
    graph: Annotated[str | None, Option(help="The distance, by name or file, whose neighbours are the edges.")] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the distance as CSV, for --distance.")] = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    as_json: Json = False,
) -> None:
    """Find the distance that makes cs_min least."""
    import pandas as pd

    from exactlearn.claims.best_distance import best_distance
    from exactlearn.core.names import show

    require_writable(save)
    require_apart([save], [source, reader.coordinates, graph])
    cls = reader.one(source)
    neighbours = reader.distance(graph, cls)
    try:
        best = best_distance(cls, metric, time_limit, bytes_of(memory_limit), among=among, graph=neighbours)
        status = 0 if best.exact else STOPPED
    except Interrupted as stop:
        best, status = stop.result, INTERRUPTED
    print(json.dumps(best.to_dict()) if as_json else best)
    if best.distance is not None:
        names = list(map(show, cls.instances))
        if not as_json:
            chosen = best.least.witness
            print(chosen if chosen.name or among else pd.DataFrame(best.distance, names, names).to_string())
        if save is not None:
            with replacing(save) as draft:
                pd.DataFrame(best.distance).to_csv(draft, header=False, index=False)
    elif save is not None:
        print(f"note: no distance was found in time, so {save} was not written", file=sys.stderr)
    raise Exit(status)
