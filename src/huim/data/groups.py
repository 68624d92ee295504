"""What `by` can name: a kept column or a period, and the group that it gives each basket."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from huim.data.attributes import Attributes
from huim.errors import QueryError
from huim.support.arrays import Codes
from huim.values.labels import encode

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Period(NamedTuple):
    number: Callable[[pl.Series], pl.Series]
    """From moments to values that sort as the periods do."""
    name: Callable[[int], Any]


def _within_year(year: pl.Series, part: pl.Series) -> pl.Series:
    return year.cast(pl.Int32) * 100 + part


PERIODS = {
    "year": Period(lambda at: at.dt.year(), int),
    "quarter": Period(
        lambda at: _within_year(at.dt.year(), at.dt.quarter()), lambda n: f"{n // 100}-Q{n % 100}"
    ),
    "month": Period(
        lambda at: _within_year(at.dt.year(), at.dt.month()), lambda n: f"{n // 100}-{n % 100:02}"
    ),
    "week": Period(
        lambda at: _within_year(at.dt.iso_year(), at.dt.week()), lambda n: f"{n // 100}-W{n % 100:02}"
    ),
    "day": Period(lambda at: at.dt.date(), lambda day: day),
    "weekday": Period(lambda at: at.dt.weekday(), lambda day: WEEKDAYS[day - 1]),
    "weekend": Period(lambda at: (at.dt.weekday() > 5).cast(pl.Int8), ("weekday", "weekend").__getitem__),
    "hour": Period(lambda at: at.dt.hour(), int),
}


class Groups(NamedTuple):
    title: str
    """The column's header, or the period."""
    names: list[Any]
    """In order. Baskets with a blank come last, under None."""
    of_rows: Codes
    """For each row of the `AttributeTable`, its group's position in `names`."""


def groups_by(attributes: Attributes, by: str) -> Groups:
    """Group by a kept column, or else by a period. After a filter, some groups may have no baskets."""
    table = attributes.table
    if header := table.header(by):
        return _numbered(header, table.parsed(header), lambda label: label)
    if (period := by.casefold()) not in PERIODS:
        raise QueryError(f"{table.not_kept(by, 'by')} The periods are {', '.join(PERIODS)}.")
    moments = table.moments(attributes.used)
    if period == "hour" and moments.dtype == pl.Date:
        raise QueryError(f"The dates in {table.date!r} have no time of day, so there are no hours.")
    return _numbered(period, PERIODS[period].number(moments), PERIODS[period].name)


def _numbered(title: str, values: pl.Series, name: Callable[[Any], Any]) -> Groups:
    labels, codes = encode(values.drop_nulls())
    of_rows = np.full(len(values), len(labels), np.int32)
    of_rows[values.is_not_null().to_numpy()] = codes
    return Groups(title, [*map(name, labels.to_list()), None], of_rows)
