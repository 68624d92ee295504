"""A first look at some data: how it was read, what is in it, and which thresholds are worth trying."""

import datetime
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

import polars as pl

from huim.data.reading import Step
from huim.results.base import Result
from huim.writers.table import table
from huim.writers.views import text_as_html
from huim.writers.visible import visible

ITEMS_SHOWN = 10
LEFT_OUT = {"unplaced": "with no order or item", "bad": "bad", "filtered": "by filters", "dropped": "returns"}


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Result):
    """What `huim.inspect` found. Printing it shows all of this, with the best rows of `best_items`.

    As a `Result`, its rows are those of `best_items`.
    """

    _ROWS = "best_items"

    source: str | None
    columns: Mapping[str, str]
    """The column of each role, for a table."""
    formula: str | None
    baskets: int
    items: int
    lengths: Mapping[str, float]
    """The `min`, `median`, `mean`, `p99` and `max` of the number of items in a basket."""
    total_utility: int | Decimal
    losses: int | Decimal
    """The sum of the negative amounts, after each basket's lines for one item are added up."""
    refund_baskets: int
    left_out: Mapping[str, int]
    """Rows that were `unplaced` (no order or no item), `bad`, `filtered`, or `dropped` as returns."""
    best_items: pl.DataFrame
    """Every item with its `utility` and `count` of baskets, best first."""
    thresholds: Mapping[int, int | Decimal]
    """The `min_utility` that gives about this many itemsets. If there are fewer than asked, how many."""
    unfinished: tuple[int, ...]
    """The sizes for which the search ran out of time."""
    notes: tuple[str, ...]
    steps: tuple[Step, ...] = ()
    """The way from the file's gross total to `total_utility`: each step's `label`, `rows` and `amount`."""
    utility_kind: str = "utility"
    currency: str | None = None
    period: tuple[datetime.date, datetime.date] | None = None
    filters: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    """The paths that were read, which `write` refuses to overwrite."""

    def __repr__(self) -> str:
        return "\n".join([*self.description(), *self.suggestions()])

    def _repr_html_(self) -> str:
        return text_as_html(repr(self))

    def _inputs(self) -> Iterable[str]:
        return self.inputs

    def description(self, width: int | None = None) -> Iterator[str]:
        """Yield the facts and the best items as text, which fits `width` if it is given."""
        for title, fact in self._facts():
            line = f"{title:<12}{visible(fact)}"
            yield textwrap.fill(line, width, subsequent_indent=" " * 12) if width else line
        if len(self.steps) > 1:
            yield "\nFrom the file's total to the utility"
            yield from table([self._way_to_total()], (), width)
        if self.items:
            yield "\nBest items"
            yield from table([self.best_items.head(ITEMS_SHOWN).rename({"count": "baskets"})], (), width)

    def suggestions(self) -> Iterator[str]:
        if self.thresholds or self.unfinished:
            yield "\nThresholds to try"
        for size, threshold in self.thresholds.items():
            yield f"`min_utility={threshold}` gives about {size:,} itemset{'s' * (size != 1)}"
        for size in self.unfinished[:1]:
            yield f"The best {size:,} take longer to find. Try `max_length=3`, or a higher `time_limit`."

    def _way_to_total(self) -> pl.DataFrame:
        steps = [*self.steps, Step(self.utility_kind.title(), 0, Decimal(self.total_utility))]
        places = max(-min(0, int(step.amount.normalize().as_tuple().exponent)) for step in steps)
        frame = pl.DataFrame(steps, ["step", "rows", "amount"], orient="row")
        amounts = pl.Series([step.amount for step in steps], dtype=pl.Decimal(38, places and max(2, places)))
        return frame.with_columns(pl.col("rows").replace(0, None), amount=amounts)

    def _facts(self) -> Iterator[tuple[str, str]]:
        if self.source:
            yield "File", self.source
        for role in ("order", "item", "name", "customer", "date"):
            if role in self.columns:
                yield role.title(), self.columns[role]
        if self.formula:
            yield "Utility", self.formula
        if self.period:
            yield "Period", "{} to {}".format(*self.period)
        if self.filters:
            yield "Filters", "; ".join(self.filters)
        refunds = f", of which {self.refund_baskets:,} hold only refunds" if self.refund_baskets else ""
        yield "Baskets", f"{self.baskets:,}{refunds}"
        yield "Items", f"{self.items:,}"
        if self.lengths:
            text = "{min:,} to {max:,} items; median {median:,}, mean {mean:,.1f}, 99% have at most {p99:,}"
            yield "Lengths", text.format_map(self.lengths)
        yield "Total", " ".join(filter(None, [f"{self.total_utility:,}", self.currency, self.utility_kind]))
        yield "Losses", f"{self.losses:,}, netted in the total" if self.losses else "none"
        if self.columns:
            counts = [
                f"{count:,} {LEFT_OUT.get(reason, reason)}"
                for reason, count in self.left_out.items()
                if count
            ]
            yield "Left out", "rows: " + ", ".join(counts) if counts else "no rows"
