"""The errors that huim raises on purpose."""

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
        self.partial = partial


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a `top_k` search. `partial` holds the best so far, marked incomplete."""

    def __init__(self, partial: Any = None) -> None:
        super().__init__()
        self.partial = partial
