"""Baskets of labelled items with exact amounts."""

import datetime
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import polars as pl

from huim.data.attributes import Attributes, Lines
from huim.data.catalogue import Catalogue, UtilityKind
from huim.data.columns import amounts
from huim.data.division import LEFT_OUT, all_lines, divide, divide_returns
from huim.data.filters import Filter, Sieve, filters_in
from huim.data.groups import groups_by
from huim.data.reading import Reading
from huim.errors import HuimError
from huim.options.reading import FilterOptions
from huim.options.signatures import documented
from huim.search.data import Baskets
from huim.search.totals import item_totals
from huim.support.arrays import Codes, Ints
from huim.support.forks import Portable, fork_safe
from huim.support.wording import counted

GroupOf = Callable[[Codes, Codes | None], Codes]
"""From rows among the attributes, and the lines' items where they are lines, to groups."""


@fork_safe
@dataclass(frozen=True, eq=False, repr=False)
class Transactions(Portable):
    """Baskets that are ready to be mined, filtered and split, any number of times. `huim.read` makes them.

    Attributes
    ----------
    items
        The items' labels, sorted.
    total_utility
        The sum of all amounts, with losses netted.
    utility_kind
        "profit", "revenue" or "units", or "utility" where the data does not say.
    currency
        Its symbol or code, where the data says.
    period
        The first and the last day, where the data has dates.
    filters
        How the data was narrowed, when it was read and since.
    notes
        What the reader chose, and what it skipped.
    """

    baskets: Baskets
    catalogue: Catalogue
    attributes: Attributes
    orders: pl.Series | None = None
    """Each basket's order id, where the data has them."""
    returns: pl.DataFrame | None = None
    """The lines that were returns, where the data tells: `order`, `item` (its code), `units`, `row` (among
    the attributes), and `basket`, which is null if they were dropped."""
    source: str | None = None
    """The name of the file that was read."""
    inputs: tuple[str, ...] = ()
    """The whole paths of all that was read, which no result may overwrite."""
    reading: Reading | None = None
    filters: tuple[Filter, ...] = ()
    notes: tuple[str, ...] = ()
    without_categories: "Transactions | None" = None
    """The data as it was read, where these baskets also hold their items' categories."""
    excluded: tuple[Any, ...] = ()
    """The `paths` of what was then taken out of the baskets, so that no category earns it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for array in (self.baskets.starts, self.baskets.items, self.baskets.utilities):
            array.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state if "catalogue" in state else _from_first_release(state))

    def __len__(self) -> int:
        return self.baskets.size

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'basket')}, {counted(len(self.catalogue), 'item')}"
        filters = "".join(f", {one}" for one in self.filters)
        return f"<Transactions: {size}, total utility {self.total_utility:,}{filters}>"

    @property
    def plain(self) -> "Transactions":
        """The baskets with their items alone."""
        return self if self.without_categories is None else self.without_categories

    @property
    def items(self) -> list[Any]:
        return self.catalogue.labels.to_list()

    @cached_property
    def total_utility(self) -> int | Decimal:
        return self.catalogue.amount(int(self.plain.baskets.utilities.sum()))

    @property
    def utility_kind(self) -> UtilityKind:
        return self.catalogue.utility_kind

    @property
    def currency(self) -> str | None:
        return self.catalogue.currency

    @cached_property
    def period(self) -> tuple[datetime.date, datetime.date] | None:
        return _period(self.attributes)

    @property
    def gains(self) -> int:
        """The sum of the positive amounts in whole units, which percentages are taken of."""
        return self.baskets.gains

    @property
    def supports(self) -> Ints:
        """Each item's number of baskets."""
        return item_totals(self.baskets).counts

    @property
    def divisors(self) -> Ints:
        """The greatest common divisor of each item's amounts, in whole units."""
        return common_divisors(self.baskets)

    @documented(FilterOptions)
    def filter(self, **options: Unpack[FilterOptions]) -> "Transactions":
        """Keep what passes the filters, as reading with them would, but without reading again.

        `where` can name the date, the customer, the columns of `keep`, `join` and `category`, and the item.

        Parameters
        ----------
        {options}

        Returns
        -------
        Transactions
            With the same items, whether or not they are still in a basket.

        Raises
        ------
        QueryError
            If a filter is invalid, or needs a column that was not kept.
        InputError
            If a date that is needed cannot be read.

        Examples
        --------
        >>> import huim
        >>> huim.read("examples/groceries.csv").filter(since="2025-05-01").period
        (datetime.date(2025, 5, 1), datetime.date(2025, 5, 31))
        """
        if not (filters := filters_in(options)):
            return self
        if self.plain is not self:
            return self.plain.filter(**options)
        sieve = Sieve(options, self.attributes, self.catalogue, self.reading.columns if self.reading else {})
        lines = all_lines(self.baskets, self.attributes) if sieve.looks_at_items else self.attributes.mixed
        [kept] = self._divided(lambda *line: np.where(sieve(*line), np.int32(0), LEFT_OUT), lines, 1)
        return replace(kept, filters=self.filters + filters)

    def split(self, by: str) -> dict[Any, "Transactions"]:
        """Split the baskets into groups.

        Parameters
        ----------
        by
            A kept column, or `year`, `quarter`, `month`, `week` (ISO), `day`, `weekday`, `weekend` or `hour`.

        Returns
        -------
        dict
            From each group that has baskets, in order, to its `Transactions`. Blanks come last, under None.

        Raises
        ------
        QueryError
            If the column was not kept, or a period is asked of data without dates.
        InputError
            If a date cannot be read.

        Examples
        --------
        >>> import huim
        >>> list(huim.read("examples/groceries.csv").split("month"))
        ['2025-03', '2025-04', '2025-05']
        """
        title, names, of_rows = groups_by(self.attributes, str(by))
        shares = self.plain._divided(lambda rows, _: of_rows[rows], self.attributes.mixed, len(names))
        return {
            name: replace(share, filters=(*self.filters, Filter(title, name)))
            for name, share in zip(names, shares, strict=True)
            if len(share)
        }

    def to_polars(self) -> pl.DataFrame:
        """Return one row per basket and item: `order`, `item`, `utility`, and any name and kept columns.

        Baskets without an id are numbered from 1. The kept columns are those of the basket's first line.

        Examples
        --------
        >>> import huim
        >>> huim.read([{"tea": 4, "milk": 1}]).to_polars().rows()
        [(1, 'milk', 1), (1, 'tea', 4)]
        """
        if self.plain is not self:
            return self.plain.to_polars()
        catalogue, (table, rows, _), items = self.catalogue, self.attributes, self.baskets.items
        numbers = np.repeat(np.arange(len(self)), np.diff(self.baskets.starts))
        columns = {
            "order": pl.Series(numbers + 1) if self.orders is None else self.orders.gather(numbers),
            "item": catalogue.labels.gather(items),
            "utility": amounts(pl.Series(self.baskets.utilities), catalogue.scale),
            **({} if catalogue.names is None else {"name": catalogue.names.gather(items)}),
        }
        kept = [table.parsed(header).gather(rows[numbers]) for header in table.frame.columns]
        kept += [] if catalogue.categories is None else catalogue.categories[items].get_columns()
        columns |= {one.name + " (kept)" * (one.name in columns): one for one in kept}
        return pl.DataFrame(columns)

    def _divided(self, group_of: GroupOf, lines: Lines, n_groups: int) -> Iterator["Transactions"]:
        """Yield each group's baskets. Those that `lines` spell out go line by line."""
        groups, line_groups = group_of(self.attributes.rows, None), group_of(lines.rows, lines.items)
        returns_of = None
        if (returns := self.returns) is not None:
            returns_of = divide_returns(
                returns, group_of(returns["row"].to_numpy(), returns["item"].to_numpy())
            )
        shares = list(divide(self.baskets, self.attributes, groups, lines, line_groups, n_groups))
        origins = np.concatenate([share.origins for share in shares])
        orders, first = None if self.orders is None else self.orders.gather(origins), 0
        for group, share in enumerate(shares):
            yield replace(
                self,
                baskets=share.baskets,
                attributes=share.attributes,
                orders=None if orders is None else orders.slice(first, share.baskets.size),
                returns=returns_of(group, share) if returns_of else None,
            )
            first += share.baskets.size


def plain_transactions(baskets: Baskets, catalogue: Catalogue, **details: Any) -> Transactions:
    """Return baskets about which nothing else is kept."""
    return Transactions(baskets, catalogue, Attributes.none(baskets.size), **details)


def common_divisors(baskets: Baskets) -> Ints:
    divisors = np.zeros(baskets.n_items, np.int64)
    np.gcd.at(divisors, baskets.items, baskets.utilities)
    return divisors


@fork_safe
def _period(attributes: Attributes) -> tuple[datetime.date, datetime.date] | None:
    with suppress(HuimError):
        days = (
            attributes.table.moments(attributes.rows[:0])
            .gather(attributes.used)
            .dt.date()
            .drop_nulls()
            .sort()
        )
        return (days[0], days[-1]) if len(days) else None
    return None


def _from_first_release(state: dict[str, Any]) -> dict[str, Any]:
    """Read the pickle of version 0.1, which had no catalogue and no attributes."""
    catalogue = Catalogue(state["labels"], state["scale"], state["names"], unit_profits=state["unit_profits"])
    returns, reading = state["returns"], state["reading"]
    return {name: state[name] for name in ("baskets", "orders", "source", "notes")} | {
        "inputs": tuple(filter(None, [state["path"]])),
        "catalogue": catalogue,
        "attributes": Attributes.none(state["baskets"].size),
        "returns": None if returns is None else returns.with_columns(row=pl.lit(0, pl.Int32)),
        "reading": reading and replace(reading, category_columns=state["categories"]),
    }
