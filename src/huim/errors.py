"""The errors that huim raises on purpose."""

from collections.abc import Callable
from functools import cached_property
from typing import Any


class HuimError(Exception):
    """The base of every error in huim. Messages write an option as `min_utility`, in backticks."""


class InputError(HuimError, ValueError):
    """The data cannot be read, or could be read in more than one way."""


class QueryError(HuimError, ValueError):
    """An option is invalid, or the options contradict each other."""


class OutputError(HuimError):
    """The results cannot be written."""


class LimitError(HuimError):
    """A search ran into `max_results`, `time_limit` or the end of memory.

    `partial` holds the `Itemsets` or `Rules` found by then, marked incomplete.
    """

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.has_best = False
        """Whether `partial` is a top k so far, rather than whichever itemsets came first."""
        self.make_partial: Callable[[], Any] = lambda: partial

    @cached_property
    def partial(self) -> Any:
        """Made on first use, since sorting millions of itemsets takes a while."""
        return self.make_partial()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.partial)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a `top_k` search. `partial` holds the best so far, marked incomplete."""

    def __init__(self, partial: Any = None) -> None:
        super().__init__()
        self.has_best = partial is not None
        self.partial = partial
