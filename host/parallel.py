"""Spreads work over all cores. Threads suffice: C and NumPy release the interpreter's lock."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from rich.console import Console
from rich.progress import track
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def libraries() -> ThreadpoolController:
    """Those with threads of their own, which would fight ours. Finding them is slow."""
    return ThreadpoolController()


def each_in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yields the results in order, each as soon as it is ready."""
    if len(items) == 1:
        yield work(items[0])
        return
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        with libraries().limit(limits=1):
            yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], title: str | None = None
) -> list[Result]:
    """With a title, shows progress on standard error."""
    results = each_in_parallel(work, items)
    return list(with_progress(results, len(items), title) if title else results)


def with_progress(items: Iterator[Item], total: int, title: str) -> Iterator[Item]:
    yield from track(items, title, total, console=Console(stderr=True))
