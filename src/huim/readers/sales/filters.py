"""The row filters: `where`, on columns that may still be text, and the date range."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import polars as pl

from huim.errors import InputError, QueryError
from huim.options import ReadOptions
from huim.readers.columns.chooser import Chooser
from huim.readers.columns.evidence import Evidence
from huim.readers.headers import candidates, find_column, listed
from huim.values import amounts, dates
from huim.values.distinct import is_text, matches, per_distinct, trimmed


@dataclass(frozen=True)
class Filters:
    condition: pl.Expr | None
    tested: dict[str, str]
    """The column for each name in the condition."""
    date: str | None
    date_format: str | None
    since: datetime.date | None
    until: datetime.date | None
    marks: dict[str, str | None]
    """The decimal mark for each name in the condition, where it is known."""
    order_level: tuple[str, ...]
    """Columns to fill in from the first line of each order."""

    def apply(self, rows: pl.DataFrame, orders: pl.Series, placed: pl.Series) -> tuple[pl.Series, pl.Series]:
        """Return which of the placed rows pass, and which cannot be judged for want of a date."""
        wanted, undated = placed, placed & False
        rows = rows.with_columns(_filled(rows[column], orders) for column in self.order_level)
        if self.condition is not None:
            columns = [rows[column].filter(placed).rename(name) for name, column in self.tested.items()]
            passed = _passes(self.condition, columns, self.marks, self.date_format)
            wanted = placed.clone().scatter(placed.arg_true(), passed)
        if self.date:
            days = per_distinct(rows[self.date], lambda values: dates.parse_days(values, self.date_format))
            within = days.is_between(self.since or datetime.date.min, self.until or datetime.date.max)
            wanted, undated = wanted & within.fill_null(False), wanted & days.is_null()
        return wanted, undated


def choose_filters(chooser: Chooser, evidence: Evidence, options: ReadOptions) -> Filters:
    since, until = dates.to_day(options.get("since"), "since"), dates.to_day(options.get("until"), "until")
    if since and until and since > until:
        raise QueryError(f"`since` ({since}) is after `until` ({until}).")
    date = _choose_date(chooser, evidence) if since or until else None
    formats = dates.possible_formats(evidence.distinct(date)) if date else []
    format = options.get("date_format") or (formats[0] if len(formats) == 1 else None)
    condition = condition_of(options.get("where"))
    tested = {name: find_column(chooser.headers, name, "where") for name in names_in(condition)}
    sparse = _order_level(evidence, [*tested.values(), *filter(None, [date])])
    marks = {
        name: options.get("decimal") or amounts.decimal_mark(evidence.distinct(column))
        for name, column in tested.items()
    }
    return Filters(condition, tested, date, format, since, until, marks, sparse)


def _choose_date(chooser: Chooser, evidence: Evidence) -> str:
    def has_dates(header: str) -> bool:
        return bool(dates.possible_formats(evidence.distinct(header)))

    def same(left: str, right: str) -> bool:
        return dates.day_text(evidence.rows[left]).equals(dates.day_text(evidence.rows[right]))

    groups = candidates({h: key for h, key in chooser.keys.items() if h not in chooser.joined}, "date")
    date = chooser.best("date", groups, has_dates, same)
    if date is None and not groups:
        raise InputError(
            f"No column looks like the date. Name it with `date`. The columns are {listed(chooser.headers)}."
        )
    return date or groups[0][0]


def _order_level(evidence: Evidence, columns: list[str]) -> tuple[str, ...]:
    """Return the columns that are blank on an order's later lines, if that is the table's habit."""
    sparse = [column for column in columns if evidence.is_on_first_lines(column)]
    if sparse and any(evidence.is_on_first_lines(column, always=True) for column in evidence.rows.columns):
        return tuple(dict.fromkeys(sparse))
    return ()


def _filled(column: pl.Series, orders: pl.Series) -> pl.Series:
    values = column.clone().scatter(trimmed(column).is_null().arg_true(), None)
    first = pl.col("value").first(ignore_nulls=True).over("order")
    return pl.DataFrame({"value": values, "order": orders}).select(first).to_series().rename(column.name)


def names_in(condition: pl.Expr | None) -> list[str]:
    names = [] if condition is None else condition.meta.root_names()
    if condition is not None and not names:
        raise QueryError(
            '`where` names no column. Write a name with spaces in double quotes: "Unit Price" > 5.'
        )
    return names


def condition_of(where: Any) -> pl.Expr | None:
    if where is None or isinstance(where, pl.Expr):
        return where
    try:
        return pl.sql_expr(str(where))
    except pl.exceptions.PolarsError as error:
        raise QueryError(
            f"`where` is not a SQL condition: {str(error).splitlines()[0]}. Put text in single quotes, "
            "and a column name with spaces in double quotes."
        ) from error


def _passes(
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
