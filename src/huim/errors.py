"""The errors that huim raises on purpose."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from huim.itemsets import Itemsets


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

    `partial` holds what `mine` had found by then, marked incomplete.
    """

    def __init__(self, message: str, partial: Itemsets | None = None) -> None:
        super().__init__(message)
        self.partial = partial


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a `top_k` search. `partial` holds the best so far, marked incomplete."""

    def __init__(self, partial: Itemsets | None = None) -> None:
        super().__init__()
        self.partial = partial
