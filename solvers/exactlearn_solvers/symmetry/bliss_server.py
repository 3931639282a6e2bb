"""The program that `bliss` runs. It answers one graph after another, and loads only igraph so as to start quickly."""

import faulthandler
import os
import pickle
import sys
from array import array
from contextlib import suppress

READY = b"!"
DRAWING_AND_ARRAYS = ("cairo", "cairocffi", "matplotlib", "numpy", "plotly")  # igraph would import them if it could.


def end_with_parent() -> None:
    """BLISS holds the GIL, so no thread can look out. But Linux ends us by SIGIO once stderr has no reader."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(sys.stderr, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(sys.stderr, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)


def answer(edges: bytes, colours: bytes, shown: int, most: int, seconds: float) -> bytes:
    """Return how at most `most` generators move the first `shown` vertices. All arrays are flat and of int64."""
    import igraph

    faulthandler.dump_traceback_later(seconds, exit=True)  # On any system, an orphan lasts no longer than this.
    ends, palette = iter(array("q", edges)), array("q", colours).tolist()
    found = igraph.Graph(len(palette), zip(ends, ends)).automorphism_group(color=palette)
    faulthandler.cancel_dump_traceback_later()
    return b"".join(array("q", generator[:shown]) for generator in found[:most])


def serve() -> None:
    end_with_parent()
    sys.path[:] = sys.argv[1:]
    sys.modules.update(dict.fromkeys(DRAWING_AND_ARRAYS))  # type: ignore[arg-type]
    import igraph  # noqa: F401

    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    replies.write(READY)
    replies.flush()
    with suppress(EOFError):
        while True:
            pickle.dump(answer(*pickle.load(requests)), replies)
            replies.flush()


if __name__ == "__main__":
    serve()
