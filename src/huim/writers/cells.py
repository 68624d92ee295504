"""A column's values as text: as JSON for programs, or plainly for people."""

from collections.abc import Callable

import polars as pl

from huim.writers.visible import ESCAPES

Render = Callable[[pl.Expr, pl.DataType], pl.Expr]


def is_text(kind: pl.DataType) -> bool:
    return isinstance(kind, pl.String | pl.Enum | pl.Categorical)


def as_json(values: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """Render values as JSON. Decimals are numbers, with all their digits."""
    if isinstance(kind, pl.List):
        return "[" + _joined(values, kind, as_json, ",") + "]"
    if kind.is_integer() or kind.is_decimal():
        return values.cast(pl.String).fill_null("null")
    return pl.struct(v=values).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def as_listing(values: pl.Expr, kind: pl.List) -> pl.Expr:
    """Render lists for people, as `Bread + Milk`."""
    return _joined(values, kind, _as_member, " + ")


def as_visible(text: pl.Expr) -> pl.Expr:
    """Spell out control codes, newlines too."""
    return text.str.replace_many(ESCAPES)


def _as_member(values: pl.Expr, kind: pl.DataType) -> pl.Expr:
    text = values.cast(pl.String).fill_null("")
    return pl.when(text.str.contains(" + ", literal=True)).then('"' + text + '"').otherwise(text)


def _joined(values: pl.Expr, kind: pl.List, render: Render, separator: str) -> pl.Expr:
    inner = kind.inner if isinstance(kind.inner, pl.DataType) else kind.inner()
    return values.list.eval(render(pl.element(), inner)).list.join(separator)
