"""What a search found, with all that is needed to measure and to show it. `Itemsets` adds the methods."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from huim.data.transactions import Transactions
from huim.search.data import Found


@dataclass(frozen=True)
class Stats:
    """How an answer was found."""

    algorithm: str
    candidates: int
    seconds: float
    threads: int
    options: Mapping[str, Any]
    """The query options that ask the same, with those that were assumed."""
    assumed: tuple[str, ...] = ()
    """The names of the options that huim assumed."""
    phases: Mapping[str, float] = field(default_factory=dict)
    """Seconds for each phase."""
    pruned: Mapping[str, int] = field(default_factory=dict)
    """For a named algorithm, the joins that each pruning rule saved."""
    peak_memory: int | None = None
    """The most bytes that the whole process had held at once, up to the end of this search."""


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    found: Found
    transactions: Transactions
    stats: Stats
    complete: bool = True
    """False if a limit or Ctrl-C cut the search short."""
    notes: tuple[str, ...] = ()
    """What the reader of this answer should know, such as why it is empty."""
    selected_from: int | None = None
    """The size of the whole answer, if these rows were sliced or filtered from it."""

    def __len__(self) -> int:
        return self.found.size

    @property
    def is_by_average(self) -> bool:
        return bool(self.stats.options.get("average"))

    def _with_rows(self, found: Found) -> Self:
        whole = self.selected_from or (len(self) if found.size != len(self) else None)
        return replace(self, found=found, selected_from=whole)
