"""The groups that are compared, with their baskets side by side."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from huim.analysis.bands import LARGEST_SIZES, band_numbers
from huim.data.groups import PERIODS, groups_by
from huim.data.transactions import Transactions
from huim.errors import QueryError
from huim.search.data import Baskets
from huim.support.arrays import Array, Flags, Ints, starts_of

MOST_GROUPS = 1000
CALENDAR = ("year", "quarter", "month", "week", "day")
"""The periods that follow one another, where the others come round again."""
WHOLE_PERIOD = 0.9
"""The share of a period's trading days that the data must span, or else it is a part period."""
BLANK = "(blank)"


class Strata(NamedTuple):
    """Baskets or shoppers, sorted into kinds. Only those of one kind are compared with each other."""

    groups: Ints
    """The group of each."""
    kinds: Ints
    sizes: Array
    """How many there are, by group and kind."""


class Shoppers(NamedTuple):
    of_baskets: Ints
    visits: Ints
    """Each shopper's number of baskets."""
    strata: Strata
    """Shoppers of one kind have about as many baskets, of about the same size."""
    squared_visits: Array
    """The sum of the squares of the visits, by group."""


@dataclass(frozen=True, eq=False, repr=False)
class Grouping:
    """Two or more groups that have baskets, and the same item codes."""

    by: str
    """The column's header, the period, or "source"."""
    names: pl.Series
    parts: Sequence[Transactions]
    whole: Transactions
    baskets: Baskets
    """Those of the parts, one part after another."""
    is_partial: Flags
    is_period: bool = False
    is_sequence: bool = False
    """Whether each group comes after the one before it, so that items can be new or vanish."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.parts)

    @cached_property
    def captions(self) -> pl.Series:
        return self.names.cast(pl.String).fill_null(BLANK)

    @cached_property
    def is_on_axis(self) -> Flags:
        """Marks the groups that a trend goes through: no part period, and not the baskets without a date."""
        marks: Flags = ~self.is_partial & self.names.is_not_null().to_numpy()
        return marks

    @cached_property
    def sizes(self) -> Ints:
        """Each group's number of baskets."""
        return np.array([len(part) for part in self.parts])

    @cached_property
    def of_baskets(self) -> Strata:
        """The baskets, in bands of size."""
        return _strata(
            np.repeat(np.arange(len(self)), self.sizes), band_numbers(np.diff(self.baskets.starts))
        )

    @cached_property
    def shoppers(self) -> Shoppers:
        customers = np.concatenate([_customers(part) for part in self.parts])
        room = customers.max() + 1
        keys, of_baskets = np.unique(self.of_baskets.groups * room + customers, return_inverse=True)
        visits = np.bincount(of_baskets)
        mean_sizes = np.rint(np.bincount(of_baskets, np.diff(self.baskets.starts)) / visits).astype(np.int64)
        kinds = band_numbers(visits) * len(LARGEST_SIZES) + band_numbers(mean_sizes)
        return Shoppers(
            of_baskets, visits, _strata(keys // room, kinds), np.bincount(keys // room, visits**2)
        )

    @property
    def has_customers(self) -> bool:
        return any(part.attributes.table.customer for part in self.parts)


def grouping_by(data: Transactions, by: str) -> Grouping:
    """Group by a kept column or a period."""
    table = data.attributes.table
    is_period = table.header(by) is None
    if is_period and table.date is None and by.casefold() in PERIODS:
        raise QueryError(
            f"To compare by {by}, each basket needs a date, and the data has none. "
            f"Name its column with `date`. If {by!r} is a column itself, read it with `keep={by!r}`."
        )
    title, _, of_rows = groups_by(data.attributes, by)
    if title == table.customer:  # One customer's habit is then just what is asked for.
        data = replace(data, attributes=data.attributes._replace(table=replace(table, customer=None)))
    _check_number(len(np.unique(of_rows[data.attributes.used])), title, is_period)
    parts = data.split(title)
    if len(parts) < 2:
        raise QueryError(_why_one_group(title, list(parts), is_period))
    is_sequence = is_period and title in CALENDAR
    partial = _part_periods(data, title) if is_sequence else set()
    baskets = side_by_side([part.baskets for part in parts.values()])
    return Grouping(
        title,
        pl.Series("group", list(parts)),
        list(parts.values()),
        data,
        baskets,
        is_partial=np.array([name in partial for name in parts]),
        is_period=is_period,
        is_sequence=is_sequence,
        notes=_about_cut_baskets(title, len(data), baskets.size),
    )


def _check_number(n_groups: int, title: str, is_period: bool) -> None:
    if n_groups > MOST_GROUPS:
        coarser = "a longer period" if is_period else "a column with fewer values, or a period"
        raise QueryError(
            f"By {title!r} there are {n_groups:,} groups, and at most {MOST_GROUPS:,} can be compared. "
            f"Give `by` {coarser}, or keep some of the groups with `where`."
        )


def side_by_side(parts: Sequence[Baskets]) -> Baskets:
    return Baskets(
        starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.items for part in parts]),
        np.concatenate([part.utilities for part in parts]),
        parts[0].n_items,
    )


def _strata(groups: Ints, kinds: Array) -> Strata:
    used, kinds = np.unique(kinds, return_inverse=True)
    sizes = np.bincount(groups * len(used) + kinds, minlength=(groups.max() + 1) * len(used))
    return Strata(groups, kinds, sizes.reshape(-1, len(used)).astype(float))


def _customers(part: Transactions) -> Ints:
    """Number the baskets' customers. A basket without one is a customer of its own."""
    known = part.attributes.customers
    if known is None:
        return np.arange(len(part))
    return np.where(known >= 0, known, known.max() + 1 + np.arange(len(part)))


def _part_periods(data: Transactions, period: str) -> set[Any]:
    """Return the periods that the data begins or ends within. Weekdays without any sale do not count."""
    assert data.period is not None
    first, last = data.period
    year = datetime.timedelta(366)
    days = pl.date_range(
        max(first, datetime.date.min + year) - year, min(last, datetime.date.max - year) + year, eager=True
    )
    days = days.filter(days.dt.weekday().is_in(data.attributes.moments.dt.weekday().unique().implode()))
    number, name = PERIODS[period]
    calendar = pl.DataFrame({"period": number(days), "is_spanned": days.is_between(first, last)})
    spans = calendar.group_by("period").mean()
    return {name(period) for period, share in spans.rows() if share < WHOLE_PERIOD}


def _why_one_group(title: str, names: list[Any], is_period: bool) -> str:
    if not names:
        return "There are no baskets to compare."
    value = "blank" if names[0] is None else f"{names[0]!r:.60}"
    other = "another period" if is_period else "another column"
    return f"There is nothing to compare: in every basket, {title} is {value}. Give `by` {other}."


def _about_cut_baskets(title: str, n_baskets: int, n_pieces: int) -> tuple[str, ...]:
    if n_pieces <= 1.01 * n_baskets:
        return ()
    return (
        f"{title} differs between the lines of a basket, so each group has only its own lines: "
        f"{n_baskets:,} baskets became {n_pieces:,}.",
    )
