"""Runs jobs side by side, each in a forked process, so that one job's failure loses no other's result."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


def lanes_that_fit() -> int:
    """An eighth of the cores is left for the workers, which run beside each gate."""
    cores = len(os.sched_getaffinity(0))
    return cores - cores // 8


def _work(job: Callable[[], object], pipe: Connection) -> None:
    pipe.send(job())


def side_by_side(jobs: Mapping[Key, Callable[[], Result]], lanes: int) -> Iterator[tuple[Key, Result | None]]:
    """Starts them in order, and yields them as they end. One that raises or dies gives None."""
    context = multiprocessing.get_context("fork")
    waiting = list(jobs)
    running: dict[Any, tuple[Key, Any]] = {}
    while waiting or running:
        while waiting and len(running) < lanes:
            key = waiting.pop(0)
            reader, writer = context.Pipe(duplex=False)
            process = context.Process(target=_work, args=(jobs[key], writer))
            process.start()
            writer.close()
            running[reader] = key, process
        for ready in wait(list(running)):
            assert isinstance(ready, Connection)
            key, ended = running.pop(ready)
            try:
                result = ready.recv()
            except EOFError:
                result = None
            ready.close()
            ended.join()
            yield key, result
