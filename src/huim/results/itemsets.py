"""The answer to a query."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial, reduce
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack, overload

import numpy as np
import polars as pl

from huim.data.columns import to_frame, to_pandas
from huim.data.transactions import Transactions
from huim.errors import OutputError
from huim.search.data import Found
from huim.support.arrays import Array
from huim.support.forks import fork_safe
from huim.support.threads import in_threads

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from huim.analysis.cross_selling import Rules
    from huim.options.rules import RuleOptions
    from huim.report.plots import Plots

__all__ = ["Itemset", "Itemsets", "Stats", "to_frame"]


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


class Itemset(NamedTuple):
    """One row of an answer."""

    itemset: tuple[Any, ...]
    length: int
    utility: int | Decimal
    count: int  # type: ignore[assignment]
    support: float
    names: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets:
    """Itemsets by utility descending, then length, then labels."""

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

    def __iter__(self) -> Iterator[Itemset]:
        for found in self.found.runs(2**14):
            for items, length, utility, count, support, *names in to_frame(found, self.transactions).rows():
                yield Itemset(tuple(items), length, utility, count, support, *map(tuple, names))

    def __contains__(self, items: Any) -> bool:
        """Say whether these labels, in any order, are one of the itemsets."""
        from huim.data.selection import has_itemset

        return has_itemset(self, items.itemset if isinstance(items, Itemset) else items)

    @overload
    def __getitem__(self, key: int) -> Itemset: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | Array | pl.Series) -> Itemsets: ...
    def __getitem__(self, key: Any) -> Itemset | Itemsets:
        """Return one row by its position, or the rows that a slice, a mask or a list of positions picks."""
        from huim.data.selection import picked

        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"There is no row {key} among {len(self):,} itemsets.")
            row = operator.index(key) % len(self)
            return next(iter(replace(self, found=self.found.between(row, row + 1))))
        found = picked(self.found, key)
        whole = self.selected_from or (len(self) if found.size != len(self) else None)
        return replace(self, found=found, selected_from=whole)

    @fork_safe
    def __repr__(self) -> str:
        from huim.writers.display import as_text

        return as_text(self)

    @fork_safe
    def _repr_html_(self) -> str:
        from huim.writers.display import as_html

        return as_html(self)

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return self.to_polars().__arrow_c_stream__(requested_schema)

    def head(self, n: int = 10) -> Itemsets:
        """Return the first `n` rows."""
        return self[:n]

    @fork_safe
    def filter(
        self,
        *conditions: pl.Expr | str,
        include: Iterable[Any] | int = (),
        exclude: Iterable[Any] | int = (),
        min_length: int | None = None,
        max_length: int | None = None,
    ) -> Itemsets:
        """Keep the rows that meet every condition, have all of `include` and have none of `exclude`.

        A condition is a Polars expression or its SQL text, on the columns or the measures: `"lift > 2"`.
        """
        from huim.data.selection import meeting, with_items

        rows = self[with_items(self, include, exclude, min_length, max_length)]
        return rows[meeting(rows, conditions)] if conditions else rows

    def to_polars(self) -> pl.DataFrame:
        """Return one row per itemset: `itemset`, `length`, `utility`, `count`, `support`, and any `names`."""
        label = partial(to_frame, transactions=self.transactions)
        if len(self.found.items) <= (items := 2**21):
            return label(self.found)
        return reduce(pl.DataFrame.vstack, in_threads(label, self.found.runs(items), self.stats.threads))

    def to_pandas(self, exact: bool = True) -> pd.DataFrame:
        """Return the same columns. Amounts with fractions are `Decimal` objects, or floats if not `exact`."""
        return to_pandas(self.to_polars(), exact)

    def to_arrow(self) -> pa.Table:
        """Return the same columns as an Arrow table."""
        return self.to_polars().to_arrow()

    @fork_safe
    def write(
        self,
        path: str | PathLike[str],
        format: str | None = None,
        *,
        measures: bool = False,
        allow_incomplete: bool = False,
    ) -> None:
        """Write a .csv, .jsonl, .parquet, .xlsx, .html or SPMF (.txt) file. A failure leaves any old one."""
        from huim.writers.results import write_itemsets
        from huim.writers.targets import ITEMSET_FORMATS, check_target, format_of, opened

        path = Path(path).expanduser()
        check_target(path, inputs=filter(None, [self.transactions.path]))
        format = format_of(path, format, ITEMSET_FORMATS)
        if not (self.complete or allow_incomplete or format == "html"):
            raise OutputError(
                "This answer is incomplete, and the file would look whole. "
                "Pass `allow_incomplete=True` to write it all the same."
            )
        with opened(path) as sink:
            write_itemsets(self, sink, format, measures)

    @fork_safe
    def measures(self) -> pl.DataFrame:
        """Return the columns, followed by measures of why each itemset ranks, such as `lift` and `bond`."""
        from huim.analysis.measures import measures

        return measures(self)

    @fork_safe
    def advice(self) -> list[str]:
        """Return notes on what misleads in this answer, each with the option that mends it."""
        from huim.analysis.advice import advice

        return advice(self)

    @fork_safe
    def rules(self, **options: Unpack[RuleOptions]) -> Rules:
        """Return cross-selling rules from these itemsets. docs/analysis.md has the options."""
        from huim.analysis.cross_selling import rules

        return rules(self, **options)

    @property
    def plot(self) -> Plots:
        """The report's plots, as Plotly figures."""
        from huim.report.plots import Plots

        return Plots(self)
