"""Runs a sweep's pieces on local threads or on a Dask cluster, yielding each as it finishes."""

import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed

from rover_coordination.errors import InputError
from rover_coordination.results.result import Array
from rover_coordination.simd.jit import source_digest
from rover_coordination.studies.grid import Piece

Finished = Generator[tuple[Piece, Array], None, None]


def on_threads(pieces: list[Piece], threads: int) -> Finished:
    stopping, pool = threading.Event(), ThreadPoolExecutor(threads)
    try:
        jobs = {pool.submit(piece.run, stopping): piece for piece in pieces}
        for job in as_completed(jobs):
            yield jobs.pop(job), job.result()
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)


def _run_remotely(piece: Piece, digest: str) -> Array:
    if digest != source_digest():
        raise InputError("a worker has another version of rover_coordination; install the same one")
    return piece.run()


def on_cluster(pieces: list[Piece], address: str) -> Finished:
    """Dask gives the pieces of a lost worker to another, and waits if there is none."""
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask: install the `cluster` extra") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        futures = client.map(_run_remotely, pieces, digest=source_digest(), pure=False)
        jobs = dict(zip(futures, pieces, strict=True))
        del futures  # so that the cluster forgets each result once it is saved
        for job, scores in distributed.as_completed(jobs, loop=client.loop, with_results=True):
            yield jobs.pop(job), scores
