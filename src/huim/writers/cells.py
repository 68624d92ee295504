"""A column's values as text: as JSON for programs, or plainly for people."""

import polars as pl

from huim.writers.visible import ESCAPES


def is_text(kind: pl.DataType) -> bool:
    return isinstance(kind, pl.String | pl.Enum | pl.Categorical)


def as_json(values: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """Render values as JSON. Decimals are numbers, with all their digits."""
    if kind.is_float():
        values = pl.when(values.is_finite()).then(values)
    if kind.is_numeric() or kind == pl.Boolean:
        return values.cast(pl.String).fill_null("null")
    if isinstance(kind, pl.List) and kind.inner.is_decimal():
        numbers = values.cast(pl.List(pl.String)).list.eval(pl.element().fill_null("null"))
        return ("[" + numbers.list.join(",") + "]").fill_null("null")
    return pl.struct(v=values).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def as_csv_json(values: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """Render values as JSON in which no formula starts, even where a spreadsheet splits at semicolons."""
    return as_json(values, kind).str.replace_all(r";(\s*[=+\-@])", r"\u003b${1}")


def as_csv_text(values: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run, and before text that starts with one."""
    return values.cast(pl.String).str.replace(r"^(\s*[=+\-@]|['\t\r])", "'${1}")


def as_word(values: pl.Expr) -> pl.Expr:
    """Render labels for a line that spaces divide. One that would blur it is quoted as in JSON."""
    text = values.cast(pl.String)
    return pl.when(text.str.contains(r'^$|^["#]|[\s\p{Cc}]')).then(as_json(text, pl.String())).otherwise(text)


def as_listing(lists: pl.Expr) -> pl.Expr:
    """Render lists for people, as `Bread + Milk`."""
    text = pl.element().cast(pl.String).fill_null("")
    member = pl.when(text.str.contains(" + ", literal=True)).then('"' + text + '"').otherwise(text)
    return lists.list.eval(member).list.join(" + ")


def as_visible(text: pl.Expr) -> pl.Expr:
    """Spell out control codes, newlines too."""
    return text.str.replace_many(ESCAPES)
