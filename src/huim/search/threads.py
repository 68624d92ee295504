"""A parallel `map` for kernels."""

from collections import deque
from collections.abc import Callable, Iterable
from threading import Thread
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def each(job: Callable[[T], R], parts: Iterable[T], threads: int) -> list[R]:
    """Do the job for each part. Unlike a thread pool, this lets Ctrl-C through without waiting."""
    waiting = deque(enumerate(parts))
    results: dict[int, R] = {}
    errors: list[BaseException] = []

    def work() -> None:
        while True:
            try:
                place, part = waiting.popleft()
            except IndexError:
                return
            try:
                results[place] = job(part)
            except BaseException as error:
                errors.append(error)
                waiting.clear()

    helpers = [Thread(target=work, name="huim", daemon=True) for _ in range(min(threads, len(waiting)) - 1)]
    for helper in helpers:
        helper.start()
    work()
    while helpers and not errors:
        helpers.pop().join()
    if errors:
        raise errors[0]
    return [results[place] for place in range(len(results))]
