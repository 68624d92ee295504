"""Nested records, as shops' APIs give them, made flat: a row for each of an order's lines."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import chain
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from huim.errors import InputError
from huim.readers.formats.cells import COLLECTIONS, is_blank
from huim.readers.headers import distinct_headers, has_role, header_score
from huim.support.wording import listed
from huim.values.headers import key_of

DEEPEST = 8
"""Nothing that is nested deeper than this is read."""
MOST_KEYS = 300
"""Each key becomes a column as long as the table. Beyond this many, keys are data and not columns' names."""

LINES = re.compile(
    "(?:order|invoice|sales?|receipt|cart|basket)?"
    "(?:lines?|(?:line)?items|products|articles|positions|positionen|details|entries|goods|skus|itemsets?)|"
    "baskets?|carts?|transactions?"
)
WRAPPERS = ("data", "edges", "node", "nodes")
"""Keys that only wrap what they hold, as Stripe and GraphQL have them."""
MONEY = ("profit", "margin", "revenue", "price", "cost", "discount")


class Flat(NamedTuple):
    rows: pl.LazyFrame
    is_exploded: bool
    notes: list[str]


def names_items(header: str) -> bool:
    """Whether a header could stand over a list of items."""
    key = key_of(header)
    return bool(LINES.fullmatch(key)) or any(
        has_role(form, "code", "name")
        for form in (key, re.sub("(?:s|list|purchased|bought|ordered)$", "", key))
    )


def flatten(rows: pl.LazyFrame) -> Flat:
    """Give each field of an object its own column, and each of an order's lines its own row."""
    if not any(dtype.is_nested() for dtype in rows.collect_schema().dtypes()):
        return Flat(rows, False, [])
    rows, is_exploded = _spread(rows), False
    while column := _lines_column(rows.collect_schema()):
        rows, is_exploded = _explode(rows, column), True
    unread = [
        c for c, kind in rows.collect_schema().items() if _fields(kind) and re.search("refund|return", c)
    ]
    notes = [f"The lists under {listed(unread)} are not read, so what they hold is not netted."]
    return Flat(rows, is_exploded, notes if unread else [])


def _fields(dtype: Any) -> dict[str, Any]:
    """Return the fields of the objects in a list, if it holds objects."""
    is_objects = isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.Struct)
    return {field.name: field.dtype for field in dtype.inner.fields} if is_objects else {}


def _leaves(column: pl.Expr, name: str, dtype: Any) -> list[tuple[str, pl.Expr]]:
    """Name what an object holds after its path: `customer: {id}` gives `customer id`."""
    if not isinstance(dtype, pl.Struct):
        return [(name, column.arr.to_list() if isinstance(dtype, pl.Array) else column)]
    keys = {field.name for field in dtype.fields}
    is_money = any("currency" in key.lower() for key in keys) and len(keys) == 2
    leaves = []
    for place, field in enumerate(dtype.fields):
        if field.name.endswith("_set") and field.name.removesuffix("_set") in keys:
            continue  # Shopify gives each amount again, in two currencies.
        is_itself = field.name in WRAPPERS or (is_money and field.name in ("amount", "value"))
        path = name if is_itself else f"{name} {field.name}".strip()
        leaves += _leaves(column.struct[place], path, field.dtype)
    return leaves


def _spread(rows: pl.LazyFrame) -> pl.LazyFrame:
    schema = rows.collect_schema()
    leaves = [
        leaf
        for place, (name, dtype) in enumerate(schema.items())
        if not (name.endswith("_set") and name.removesuffix("_set") in schema)
        for leaf in _leaves(pl.nth(place), name, dtype)
    ]
    return _with_discounts(_select(rows, leaves), "discount amount")


def _select(rows: pl.LazyFrame, columns: list[tuple[str, pl.Expr]]) -> pl.LazyFrame:
    headers = distinct_headers([name for name, _ in columns])
    return rows.select(column.alias(header) for header, (_, column) in zip(headers, columns, strict=True))


def _with_discounts(rows: pl.LazyFrame, header: str) -> pl.LazyFrame:
    """Add up a list of discounts, where the same object does not give their sum."""
    schema = rows.collect_schema()
    lists = [c for c, kind in schema.items() if "discount" in c.lower() and "amount" in _fields(kind)]
    sums = [c for c, kind in schema.items() if not kind.is_nested() and re.search("(?i)discount", c)]
    # Shopify's allocations include a share of the order's discounts, and a line's `total_discount` may not.
    allocations = [column for column in lists if "discount_allocations" in column]
    if not lists or (sums and not allocations):
        return rows
    column = (allocations or lists)[0]
    if _fields(schema[column])["amount"].is_nested():
        return rows
    amounts = pl.element().struct["amount"].cast(pl.String).cast(pl.Decimal(38, 6))
    total = pl.col(column).list.eval(amounts).list.sum()
    if own := [name for name in sums if name.startswith(column.removesuffix("discount_allocations"))]:
        given = pl.col(own[0]).cast(pl.String).cast(pl.Decimal(38, 6))
        return rows.with_columns(pl.max_horizontal(total, given).alias(own[0])).drop(column)
    return rows.with_columns(total.alias(header)).drop(column)


def _lines_column(schema: pl.Schema) -> str | None:
    """Return the list that holds the lines, or the orders that hold them."""
    lists = {column: fields for column, dtype in schema.items() if (fields := _fields(dtype))}
    flat = [column for column, dtype in schema.items() if not dtype.is_nested()]
    if any(has_role(column, "code") for column in flat):
        return None
    named = [column for column in lists if names_items(column)]
    if not named and any(has_role(column, "name") for column in flat):
        return None
    likely = named or [column for column, fields in lists.items() if any(map(names_items, fields))]
    return max(likely, key=lambda column: header_score(list(lists[column]), []), default=None)


def _explode(rows: pl.LazyFrame, column: str) -> pl.LazyFrame:
    """Give each element its own row. A field with the name of one of the order's gets the prefix `item`."""
    schema = rows.collect_schema()
    fields = _leaves(pl.col(column), "", schema[column].inner)  # type: ignore[attr-defined]
    kinds = _fields(schema[column])
    has_order = any(has_role(name, "order") for name in [*schema, *kinds] if name != column)
    is_orders = any(names_items(name) and isinstance(kind, pl.List) for name, kind in kinds.items())
    outer = {name: name for name in schema if name != column}
    if is_orders:  # What is around the orders is about their customer, shop or page.
        outer = {name: f"outer {name}" if name in kinds or name == "id" else name for name in outer}
        outer = {name: new for name, new in outer.items() if not has_role(name, "quantity", *MONEY)}
    elif not has_order and (key := next((n for n in outer if key_of(n) in ("id", "number", "no")), None)):
        outer[key] = "order id"
    taken = () if is_orders else (*schema, "name", "title", "discount amount")
    columns = [(new, pl.col(name)) for name, new in outer.items()]
    columns += [(f"item {name}" if name in taken else name, field) for name, field in fields]
    rows = rows.with_row_index("\0row").explode(column, empty_as_null=True)
    if not has_order and not is_orders and "order id" not in outer.values():
        columns.insert(0, ("order", pl.col("\0row") + 1))
    return _with_discounts(_select(rows, columns), "discount amount" if is_orders else "item discount amount")


def tidy_frame(records: Sequence[Any], name: str) -> pl.DataFrame:
    """Return records as a frame whose size is in proportion to theirs, whatever keys and types they have."""
    if all(isinstance(record, COLLECTIONS) for record in records) or _are_baskets(records):
        records = [{"items": record} for record in records]
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError(f"Each row of {name} must map the columns' names to their values.")
    if not any(tidy := _tidy(list(records), "", 0)):
        raise InputError(f"{name} has no records with any value in them.")
    text = json.dumps(tidy, default=_plain, ensure_ascii=False)
    return pl.read_json(text.encode(errors="replace"), infer_schema_length=None)


def _are_baskets(objects: Sequence[Any]) -> bool:
    """Whether objects map items to numbers, each with the keys that it needs."""
    return (
        all(isinstance(one, Mapping) and all(isinstance(v, Number) for v in one.values()) for one in objects)
        and not any(header_score([str(key) for key in one], []) >= 2 for one in objects[:20])
        and len({frozenset(one) for one in objects}) > 1
    )


def _tidy(values: list[Any], key: str, depth: int) -> list[Any]:
    """Make the values that stand under one key alike, and leave out what no table would have as a column."""
    objects = [value for value in values if isinstance(value, Mapping) and value]
    lists = [value for value in values if isinstance(value, COLLECTIONS) and len(value)]
    plain = [None if isinstance(v, (Mapping, *COLLECTIONS)) or is_blank(v) else v for v in values]
    if not objects and not lists:
        return plain
    if depth > DEEPEST:
        return [None] * len(values)
    if objects and names_items(key) and not has_role(key, "code") and _are_baskets(objects):
        values = [[{"item": str(k), "quantity": v} for k, v in (one or {}).items()] for one in values]
        return _tidy(values, "", depth)
    if not lists and not any(plain):
        return _tidy_objects([value if isinstance(value, Mapping) else {} for value in values], depth)
    if not lists:  # Objects beside plain values cannot be one column, and must not pass for blanks.
        return ["{...}" if isinstance(v, Mapping) and v else p for v, p in zip(values, plain, strict=True)]
    # One value, where others have a list of them, is a list of one.
    groups = [
        list(v) if isinstance(v, COLLECTIONS) else [] if is_blank(v) or v == "" else [v] for v in values
    ]
    elements = iter(_tidy(list(chain.from_iterable(groups)), "", depth + 1))
    return [[next(elements) for _ in group] for group in groups]


def _tidy_objects(objects: list[Mapping[Any, Any]], depth: int) -> list[Any]:
    counts = Counter(chain.from_iterable(objects))
    keys = list(counts)
    if len(keys) > MOST_KEYS:
        is_sparse = [MOST_KEYS * count < 10 * len(objects) or len(objects) < 10 for count in counts.values()]
        keys = [k for k, rare in zip(keys, is_sparse, strict=True) if not rare or header_score([str(k)], [])]
    columns = {str(key): _tidy([one.get(key) for one in objects], str(key), depth + 1) for key in keys}
    columns = {key: values for key, values in columns.items() if any(v is not None for v in values)}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return rows or [None] * len(objects)  # type: ignore[list-item]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic) and not isinstance(value, np.datetime64):
        return value.item()
    return float(value) if isinstance(value, Decimal) else str(value)
