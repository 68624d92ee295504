"""Setting the latest baskets aside, to test in them what was found in the earlier ones."""

import datetime
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from huim.data.attributes import NO_LINES
from huim.data.division import divide
from huim.data.transactions import Transactions
from huim.errors import QueryError
from huim.query import numbers
from huim.values import dates

Holdout = Fraction | datetime.date
"""The share of the baskets to set aside, or their first day."""


class Halves(NamedTuple):
    earlier: Transactions
    later: Transactions
    is_by_date: bool


def holdout_of(value: Any) -> Holdout | None:
    if value is None or value is False:
        return None
    try:
        share = Fraction(1, 2) if value is True else numbers.share(value, "holdout")
        if 0 < share < 1:
            return share
    except QueryError:
        with suppress(QueryError):
            return dates.day_range(value, None)[0]
    raise QueryError(
        f"`holdout` must be a share such as 30%, or a day such as 2025-07-01, not {value!r:.60}."
    )


def halves(data: Transactions, holdout: Holdout) -> Halves:
    """Cut between two days. Without dates, or within one day, a share is of the baskets as they come."""
    day = holdout if isinstance(holdout, datetime.date) else _first_day_of_last(holdout, data)
    if day is None:
        assert isinstance(holdout, Fraction)
        parts = _in_order_read(data, holdout)
    else:
        parts = Halves(data.filter(until=day - datetime.timedelta(days=1)), data.filter(since=day), True)
    if not (len(parts.earlier) and len(parts.later)):
        period = " It runs from {} to {}.".format(*data.period) if data.period else ""
        side = "later" if len(parts.earlier) else "earlier"
        raise QueryError(f"`holdout` leaves no {side} baskets in this data.{period}")
    return parts


def _first_day_of_last(share: Fraction, data: Transactions) -> datetime.date | None:
    if data.attributes.table.date is None:
        return None
    days = data.attributes.moments.dt.date().drop_nulls().value_counts(name="baskets")
    days = days.sort(days.columns[0])
    if days.height < 2:
        return None
    before = days["baskets"].cum_sum().to_numpy()
    day: datetime.date = days.to_series()[
        1 + int(np.abs(before[:-1] - float(1 - share) * before[-1]).argmin())
    ]
    return day


def _in_order_read(data: Transactions, share: Fraction) -> Halves:
    is_later = (np.arange(len(data)) >= round(len(data) * (1 - share))).astype(np.int32)
    earlier, later = (
        replace(
            data,
            baskets=part.baskets,
            attributes=part.attributes,
            orders=None if data.orders is None else data.orders.gather(part.origins),
            returns=None,
        )
        for part in divide(data.baskets, data.attributes, is_later, NO_LINES, NO_LINES.baskets, 2)
    )
    return Halves(earlier, later, False)
