"""Tables with one amount per item: thresholds and prices."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import polars as pl

from huim.errors import InputError
from huim.options import PerItem, ReadOptions
from huim.readers.formats.delimited import SEPARATORS
from huim.readers.formats.mappings import number_text
from huim.readers.formats.sources import open_table
from huim.readers.formats.table import Table, side_options
from huim.readers.headers import candidates, keys_of
from huim.readers.priced import plain_decimals
from huim.support.wording import listed
from huim.values import amounts
from huim.values.distinct import matches, trimmed
from huim.values.headers import key_of
from huim.values.labels import SUMMARY, TOTAL, label_text

THRESHOLDS = ("minutility", "minimumutility", "itemminutility", "minutil", "threshold", "mu", "miu")


def amounts_by_item(source: PerItem, what: str, options: ReadOptions, key: str = "") -> dict[Any, Decimal]:
    if isinstance(source, Mapping) or type(source).__name__ == "Series":
        return {item: _exact(amount, item, what) for item, amount in dict(source).items()}  # type: ignore[arg-type]
    table = open_table(source, side_options(options), SEPARATORS + " :")
    item, amount = _columns(table, what, key)
    rows = table.load([item, amount])
    labels, text = label_text(rows[item]), trimmed(rows[amount])
    numbers = amounts.parse(rows[amount], amounts.decimal_mark(rows[amount]) or options.get("decimal"))
    is_item = labels.is_not_null() & ~matches(labels, f"{SUMMARY}|{TOTAL}")
    if len(bad := (is_item & numbers.is_null()).arg_true()):
        value = text[bad[0]]
        hint = " Give the decimal mark with `decimal`." if amounts.is_open(text.slice(bad[0], 1))[0] else ""
        found = "nothing" if value is None else f"{value!r:.60}"
        raise InputError(
            f"{table.locate(bad[0])}, column {amount!r}: expected a number, but found {found}.{hint}"
        )
    pairs = pl.DataFrame({"item": labels, "amount": numbers}).filter(is_item).unique(maintain_order=True)
    if len(repeated := pairs["item"].filter(pairs["item"].is_duplicated())):
        raise InputError(f"`{what}` gives item {repeated[0]!r} more than one amount.")
    return dict(zip(pairs["item"].to_list(), plain_decimals(pairs["amount"]), strict=True))


def price_list(source: PerItem, options: ReadOptions, key: str = "") -> pl.DataFrame:
    """Return `prices` as text labels and exact values. `key` is the item's header in the sales."""
    prices = amounts_by_item(source, "prices", options, key)
    labels = (str(int(item) if isinstance(item, float) and item.is_integer() else item) for item in prices)
    values = pl.Series(map(str, prices.values()), dtype=pl.String).cast(amounts.EXACT, strict=False)
    pairs = pl.DataFrame({"item": label_text(pl.Series(labels, dtype=pl.String)), "value": values}).unique()
    if pairs.is_empty() or pairs["value"].has_nulls() or pairs["item"].is_duplicated().any():
        raise InputError("`prices` must give each item one value, below 10^20.")
    return pairs


def _columns(table: Table, what: str, key: str) -> tuple[str, str]:
    """Return the item's and the amount's columns: by their headers, or else the only two."""
    keys = keys_of(table.headers)
    items = [[header] for header in table.headers if key and key_of(header) == key_of(key)]
    items += [group for role in ("code", "name") for group in candidates(keys, role)]
    values = [[header for header in table.headers if key_of(header) in THRESHOLDS]]
    if what == "prices":
        values = candidates(keys, "profit") + candidates(keys, "price")
        values = [
            [h for h in group if not keys[h] & {"list", "gross", "taxed", "~"}] or group for group in values
        ]
    item = items[0][0] if items else None
    amount = next((group[0] for group in values[:1] if len(group) == 1), None)
    named = [header for header in table.headers if not header.startswith("column ")] or table.headers[:2]
    others = [header for header in named if header not in (item, amount)]
    if len(named) == 2 and len(table.headers) <= 3:
        item, amount = item or others.pop(0), amount or others.pop(0)
    item = item or next((header for header in others if key_of(header) in ("id", "code")), None)
    if item is None or amount is None:
        header = "price" if what == "prices" else "min_utility"
        raise InputError(
            f"`{what}` needs a table of two columns, or one with the headers item and {header}. "
            f"The columns are {listed(table.headers)}."
        )
    return item, amount


def _exact(amount: Any, item: Any, what: str) -> Decimal:
    try:
        if (number := Decimal(number_text(amount))).is_finite():
            return number
    except InvalidOperation:
        pass
    raise InputError(f"`{what}` gives {amount!r:.60} for item {item!r}, which is not a number.")
