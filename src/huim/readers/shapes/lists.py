"""A basket's items in one cell, as a list or as text such as `tea, jam` and `['tea', 'jam']`."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.nested import names_items
from huim.readers.formats.table import Table, named_columns
from huim.readers.headers import has_role
from huim.readers.shapes.unfolded import AMOUNTS, OF_BASKETS, Unfolded, columns_about, without_padding
from huim.support.wording import listed
from huim.values.distinct import is_text, matches, per_distinct, trimmed
from huim.values.headers import key_of, matching_column

SEPARATORS = ("\n", ";", "|", ",", " + ", "\t")
BRACKETS = "[]"
"""Stands for a separator where the cells are written as Python or JSON write lists."""
ENOUGH = 0.2

_TOKEN = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,\s'"][^,]*"""
_COUNTED = (
    r"^(?<item>.+?) *[=:] *(?<quantity>-?[0-9]+(?:\.[0-9]+)?)$",
    r"^(?<quantity>-?[0-9]+) ?(?:[xX*] |×) *(?<item>.+)$",  # noqa: RUF001
    r"^(?<item>.+?) *(?: [xX*]|×) ?(?<quantity>-?[0-9]+)$",  # noqa: RUF001
    r"^(?<item>.+?) *\((?:[xX]|(?i:qty):? ?)?(?<quantity>[0-9]+)\)$",
)


def lists_in_cells(table: Table, options: ReadOptions, is_sure: bool) -> Unfolded | None:
    """Unfold a table that has a column of lists of items, and any lists of their quantities or prices."""
    if (found := _find(table, options, is_sure)) is None:
        return None
    column, separator = found
    lists = _split(table.load([column])[column], separator)
    beside = _lists_beside(table, column, separator, lists)
    others = [header for header in table.headers if header != column and header not in beside]
    amounts = [header for header in others if has_role(header, *AMOUNTS)]
    for keyword in ("utility", "quantity", "price", "cost", "line_cost", "discount_amount"):
        if (name := options.get(keyword)) and matching_column(others, str(name)):
            raise InputError(
                f"`{keyword}` names {name!r}, which has one value for all the items in {column!r}, so their "
                "own amounts are not known. Give each item's value with `prices`."
            )
    lines = pl.DataFrame(
        {"\0row": pl.int_range(len(lists), dtype=pl.UInt32, eager=True), column: lists, **beside}
    )
    lines = lines.explode(column, *beside, empty_as_null=True)
    items = per_distinct(lines[column], _plain) if is_text(lines[column]) else lines[column]
    lines = lines.with_columns(items).filter(items.is_not_null())
    rows = lines.drop_in_place("\0row")
    given: dict[str, Any] = {} if any(has_role(header, "code") for header in beside) else {"item": column}
    note = f"Each cell of {column!r} lists a basket's items."
    if not beside and (counts := with_quantities(lines[column])) is not None:
        lines, given = counts, given | {"quantity": "quantity"}
        note += " The numbers beside them are quantities."
    if amounts:
        note += f" Amounts for the whole basket are not used: {listed(amounts)}."
    about = columns_about(table, others, options)
    baskets = lists.is_not_null().arg_true()
    return Unfolded("baskets", note, lines, rows, baskets, about, given, table.locate)


def _find(table: Table, options: ReadOptions, is_sure: bool) -> tuple[str, str] | None:
    """Return the column that lists the items, and what separates them."""
    columns = [*table.lists, *table.headers]
    named = [matching_column(columns, name) for name in named_columns(options, ["item"]) if name]
    likely = [name for name in named if name] or [column for column in columns if names_items(column)]
    if not named and any(has_role(header, "code") for header in table.headers):
        likely = [column for column in likely if has_role(column, "code")]
    plain = [header for header in likely if header not in table.lists and not has_role(header, "order")]
    if typed := [
        column for column in (likely if plain else [*likely, *table.lists]) if column in table.lists
    ]:
        return typed[0], ""
    orders = [header for header in table.headers if has_role(header, "order") and header not in likely]
    likely = (
        likely
        if plain
        else [h for h in table.headers if not has_role(h, *AMOUNTS, *OF_BASKETS) or h in likely]
    )
    head = table.head(likely[:20]) if likely else pl.DataFrame()
    for cells in filter(is_text, head):
        text = trimmed(cells).drop_nulls()
        if not text.str.contains(r"[\n;|,+\t\]}]" + "| " * is_sure).any():
            continue
        if _is_bracketed(text):
            return cells.name, BRACKETS
        keys = [matching_column(table.headers, name) for name in named_columns(options, ["order"])]
        ids = table.head([key for key in keys if key] or orders[:1] or [cells.name])
        if not is_sure and ids.columns != [cells.name] and 10 * ids.n_unique() < 9 * len(ids):
            return None  # An order has several rows, so these are lines, whose names happen to have commas.
        if separator := _separator(text, table, is_sure):
            return cells.name, separator
    return (likely[0], ",") if is_sure and plain else None


def _is_bracketed(text: pl.Series) -> bool:
    return bool(
        matches(text, r"(?s)\[.*\]|\{.*\}|\(.*\)|set\(\)").all()
        and text.str.contains("[,'\"]|^.[0-9 ]+.$").any()
    )


def _separator(text: pl.Series, table: Table, is_sure: bool) -> str | None:
    if separator := separator_in(text.to_list(), (*SEPARATORS, " ") if is_sure else SEPARATORS):
        return separator
    present = [one for one in SEPARATORS if text.str.contains(one, literal=True).any()]
    if is_sure or not present:
        return present[0] if present else None
    has_prices = any(has_role(header, "price", "quantity") for header in table.headers)
    share = text.str.contains(present[0], literal=True).sum() / len(text)
    if has_prices or share < 0.5 or not any(has_role(header, "order") for header in table.headers):
        return None
    if key_of(text.name).endswith(("s", "list")):
        return present[0]
    raise InputError(
        f"Each order has one row, and {text.name!r} has values such as "
        f"{text.filter(text.str.contains(present[0], literal=True))[0]!r:.60}. If they are lists of items, "
        'give `shape="baskets"`. If each is one item, give `shape="lines"`.'
    )


def separator_in(cells: Sequence[str], separators: Sequence[str] = SEPARATORS) -> str | None:
    """Return the separator that makes lists of these cells.

    What begins one list often stands later in another. That is not so of `Shirt, red` and `Hat, red`.
    """

    def evidence(separator: str) -> float:
        lists = [[_bare(part) for part in cell.split(separator) if part.strip()] for cell in cells]
        later = {part for parts in lists for part in parts[1:] if part != parts[0]}
        return sum(parts[0] in later for parts in lists if parts) / len(lists)

    present = [separator for separator in separators if any(separator in cell for cell in cells)]
    return next((separator for separator in present if evidence(separator) >= ENOUGH), None)


def _bare(part: str) -> str:
    return re.sub(r"^[0-9]+ ?[x×*] | ?(?:[=:×]| x) ?[0-9.]+$| \([0-9]+\)$", "", part.strip())  # noqa: RUF001


def _split(cells: pl.Series, separator: str) -> pl.Series:
    if isinstance(cells.dtype, pl.List):
        return cells
    text = trimmed(cells)
    if separator != BRACKETS:
        return text.str.split(separator)
    if len(objects := text.filter(text.str.contains(r"""^[\[{ ]*\{ *['"][^'"]*['"] *:"""))):
        raise InputError(
            f"Column {cells.name!r} holds objects, such as {objects[0]!r:.60}. Save the orders as JSON, or "
            "parse the column and give the data frame."
        )
    inner = text.str.replace(r"(?s)^(?:set\(\)|[\[{(](.*)[\]})])$", "$1")
    if matches(inner.drop_nulls(), r"[0-9\s]*").all():  # as NumPy prints an array
        return inner.str.extract_all("[0-9]+")
    return inner.str.extract_all(_TOKEN)


def _lists_beside(table: Table, column: str, separator: str, items: pl.Series) -> dict[str, pl.Series]:
    """Return the columns that have a value for each item in the list."""
    headers = [h for h in (*table.lists, *table.headers) if h != column]
    forms = {h: (key_of(h), re.sub("ies$", "y", key_of(h)).removesuffix("s")) for h in headers}
    headers = [h for h in headers if any(has_role(form, "code", "name", *AMOUNTS) for form in forms[h])]
    beside, lengths = {}, items.list.len()
    for cells in table.load(headers) if headers else ():
        if cells.name in table.lists:
            lists = cells
        elif (
            is_text(cells)
            and separator
            and (separator != BRACKETS or _is_bracketed(trimmed(cells).drop_nulls()))
        ):
            lists = _split(cells, separator)
        else:
            continue
        odd = lists.list.len().fill_null(0) != lengths.fill_null(0)
        is_long = lengths > 1
        if not odd.any():
            name = cells.name if has_role(cells.name, "code", "name", *AMOUNTS) else forms[cells.name][1]
            beside[name] = (
                lists.list.eval(_unquoted(pl.element())) if lists.dtype == pl.List(pl.String) else lists
            )
        elif cells.name in table.lists or (
            10 * (odd & is_long).sum() <= 5 * is_long.sum() and (lists.list.len() > 2).any()
        ):
            raise InputError(
                f"{table.locate(odd.arg_true()[0])}: {cells.name!r} and {column!r} differ in length."
            )
    return beside


def _unquoted(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().str.replace(r"""(?s)^(?:'(.*)'|"(.*)")$""", "$1$2")


def _plain(items: pl.Series) -> pl.Series:
    """Take off quotes and escapes."""
    text = trimmed(items)
    plain = text.to_frame().select(_unquoted(pl.first())).to_series()
    for at in matches(text, r"""(?s)['"].*\\.*['"]""").arg_true():
        with suppress(SyntaxError, ValueError):
            plain[at] = str(ast.literal_eval(text[at])).encode("utf-16", "surrogatepass").decode("utf-16")
    return without_padding(plain)


def with_quantities(items: pl.Series) -> pl.DataFrame | None:
    """Split `tea=2` or `2 x tea` into the item and its quantity, if that is how these items are written.

    It is if all are so written, or if many come with several numbers. An item without one counts 1.
    """
    if not is_text(items):
        return None
    distinct = items.unique().cast(pl.String)
    for pattern in _COUNTED:
        bare = distinct.str.extract_groups(pattern).struct["item"]
        names = bare.fill_null(distinct)
        repeated = names.filter(names.is_duplicated()).n_unique()
        is_assigned = distinct.filter(bare.is_not_null()).str.contains("=").all()
        if bare.count() and (is_assigned or not bare.has_nulls() or repeated >= ENOUGH * names.n_unique()):
            parts = items.cast(pl.String).str.extract_groups(pattern).struct
            quantities = parts["quantity"].fill_null("1").cast(pl.Float64)
            return pl.DataFrame({items.name: parts["item"].fill_null(items), "quantity": quantities})
    return None
