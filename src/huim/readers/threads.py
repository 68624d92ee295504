"""Running the pieces of a large input on all cores."""

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from huim.machine import cores

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8


def in_threads(function: Callable[[T], R], pieces: Iterable[T]) -> Iterator[R]:
    """Like `map`, with a few pieces under way at a time. One piece starts no thread."""
    pieces = iter(pieces)
    first = list(islice(pieces, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    threads = min(cores(), MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[R]] = deque()
        for piece in chain(first, pieces):
            running.append(pool.submit(function, piece))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def at_once(is_large: bool, *tasks: Callable[[], Any]) -> list[Any]:
    """Return the results of independent tasks, run side by side if they are large enough to repay threads."""
    return list((in_threads if is_large else map)(operator.call, tasks))
