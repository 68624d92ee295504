"""The condition of `where`, on columns that may still be text. Reading and loaded data both filter by it."""

import operator
from collections.abc import Sequence
from functools import reduce
from itertools import islice, product
from typing import Any

import polars as pl

from huim.errors import QueryError
from huim.options import as_list
from huim.values import amounts, dates
from huim.values.distinct import is_text, matches, per_distinct, trimmed


def condition_of(where: Any) -> pl.Expr | None:
    """Read `where`: SQL text, a Polars expression, or several of those that must all hold."""
    conditions = [one if isinstance(one, pl.Expr) else _parse(str(one)) for one in as_list(where)]
    return reduce(operator.and_, conditions) if conditions else None


def _parse(sql: str) -> pl.Expr:
    try:
        return pl.sql_expr(sql)
    except pl.exceptions.PolarsError as error:
        raise QueryError(
            f"`where` is not a SQL condition: {str(error).splitlines()[0]}. Put text in single quotes, "
            "and a column name with spaces in double quotes."
        ) from error


def names_in(condition: pl.Expr | None) -> list[str]:
    names = [] if condition is None else condition.meta.root_names()
    if condition is not None and not names:
        raise QueryError(
            '`where` names no column. Write a name with spaces in double quotes: "Unit Price" > 5.'
        )
    return names


def passes(
    condition: pl.Expr, columns: Sequence[pl.Series], marks: dict[str, str | None], format: str | None
) -> pl.Series:
    """A text column counts as numbers or dates if it has them and the condition allows it."""
    failure = None
    for forms in islice(product(*(_forms(column, marks[column.name], format) for column in columns)), 64):
        try:
            passed = pl.DataFrame(forms).select(condition).to_series()
        except pl.exceptions.PolarsError as error:
            failure = failure or error
            continue
        if passed.dtype != pl.Boolean:
            raise QueryError(f"`where` must be true or false for each row, but it gives {passed.dtype}.")
        return passed.fill_null(False)
    reasons = [
        str(failure).splitlines()[0].rstrip("."),
        *filter(None, (_why_text(c, marks[c.name]) for c in columns)),
    ]
    raise QueryError(f"`where` cannot be evaluated: {'. '.join(reasons)}.")


def _forms(column: pl.Series, mark: str | None, format: str | None) -> list[pl.Series]:
    """Return the types that a column could have in the condition, the most meaningful first."""
    if column.dtype.is_temporal():
        return [column, column.cast(pl.String)]
    if not is_text(column):
        return [column, trimmed(column)]
    text = per_distinct(column, trimmed)
    if dates.looks_like_dates(text):
        moments = per_distinct(text, lambda values: dates.parse_moments(values, format))
        return [moments, moments.cast(pl.String).str.strip_suffix(".000000")]
    if matches(text.unique().drop_nulls(), "true|false").all():
        return [text, per_distinct(text, lambda values: matches(values, "true"))]
    numbers = per_distinct(text, lambda values: _numbers(values, mark))
    if numbers.count() < text.count():
        return [text]
    return [text, numbers] if matches(text.unique(), "0[0-9]+").any() else [numbers, text]


def _numbers(values: pl.Series, mark: str | None) -> pl.Series:
    exact = amounts.parse(values, mark, percent=True)
    whole = exact.cast(pl.Int64, strict=False)
    return whole if whole.cast(amounts.EXACT).equals(exact) else exact.cast(pl.String).cast(pl.Float64)


def _why_text(column: pl.Series, mark: str | None) -> str | None:
    values = trimmed(column).unique(maintain_order=True).drop_nulls()
    odd = values.filter(_numbers(values, mark).is_null())
    if len(odd) and amounts.is_open(odd).all():
        return f"{column.name!r} has {odd[0]!r}, which needs `decimal`"
    return f"{column.name!r} is text, since it has {odd[0]!r}" if 0 < len(odd) < len(values) else None
