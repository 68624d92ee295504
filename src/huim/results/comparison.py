"""What differs between groups."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import polars as pl

from huim.analysis.comparison.differences import Differences
from huim.results.base import ROWS_SHOWN, Result
from huim.writers import comparison
from huim.writers.targets import FRAME_FORMATS, Sink

if TYPE_CHECKING:
    from huim.writers.shapes import Sides
    from huim.writers.views import View


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Differences, Result):
    """A row for each bundle and group in which it differs, by the size of `utility_change`.

    `huim.compare` returns it. A row is a dict of `group`, `itemset`, `count`, `rate`, `rest_rate`, `ratio`,
    `utility_change`, `p_value`, `adjusted_ratio`, `customers`, `cause`, `status`, `status_item`, `trend` and
    any `names`.

    Attributes
    ----------
    headline
        One sentence on what was compared and what came of it.
    groups
        A frame of the groups, in order, with their sizes and whether each is a part period.
    rates
        A frame of each of these bundles in every group, whether or not it differs there.
    transactions
        The baskets of all the groups together.
    """

    _SIDES: ClassVar[Sides] = {"itemset": {"itemset": "item", "names": "name"}}
    _SHARES = comparison.SHARES
    _FORMATS = (*FRAME_FORMATS, "html")

    def summary(self, narrow: bool = False) -> pl.DataFrame:
        """Return the most telling columns, with display names. Of two groups, only one side is given."""
        return comparison.summary(comparison.one_sided(self), narrow)

    def _view(self) -> View:
        from huim.writers.views import View

        rows = comparison.one_sided(self)
        table = comparison.summary(replace(rows, frame=rows.frame.head(ROWS_SHOWN)), narrow=True)
        shown = f" Shown: {table.height:,} of {rows.total_rows:,} rows." * (table.height < rows.total_rows)
        return View([f"<Comparison: {self.headline}{shown}>"], table, self._SHARES, self.notes)

    def _for_people(self) -> pl.DataFrame:
        return self.summary()

    def _about(self) -> list[str]:
        return [self.headline, *self.notes]

    def _inputs(self) -> Iterable[str]:
        return (path for part in self.grouping.parts for path in part.inputs)

    def _write(self, sink: Sink, format: str, long: bool = False) -> None:
        if format == "html":
            from huim.report.comparison import render

            sink.write(render(self).encode())
        else:
            super()._write(sink, format, long)
