"""What tests of other processes share."""

import time
from contextlib import contextmanager

import dask
from distributed import LocalCluster

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def cluster_of(workers, folder):
    """The address of a Dask cluster."""
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),  # With a dead worker.
        LocalCluster(n_workers=workers, threads_per_worker=1, local_directory=folder, **LOOPBACK) as cluster,
    ):
        yield cluster.scheduler_address
