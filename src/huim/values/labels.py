"""The text of labels, their order, and their codes."""

import numpy as np
import polars as pl

from huim.errors import InputError
from huim.support.arrays import Codes
from huim.values.distinct import distinct_values, is_text, matches, per_distinct, trimmed

BLANK = r"\(?null\)?|\\N|#?n/a|nan|<na>|[-\u2013\u2014]+"
NO_VALUE = rf"{BLANK}|none"
SUMMARY = r"(?:grand|sub|order)[ -]?totals?:?"
TOTAL = r"totals?(?: sales| amount| revenue)?:?"
NO_ORDER = (
    rf"{NO_VALUE}|na|{SUMMARY}|{TOTAL}|(?:sum|summe|gesamt|gesamtsumme|totale|totaal|total g[eé]\pL+):?"
)
NO_CUSTOMER = (
    rf"{NO_VALUE}|na|0+|-1|\?+|(?:guest|walk[- ]?in|cash|counter|anonymous|unknown|default|no|retail)"
    r"(?: (?:customer|client|sale|user|checkout)s?)?|"
    r"gast|laufkund\pL+|bar(?:verkauf|kunde)|anon[iyíôó]+m\pL*|"
    r"unbekannt|invité|inconnu|(?:client )?(?:de passage|comptoir|divers)|invitado|desconocido|"
    r"(?:cliente )?(?:contado|mostrador|general|gen[eé]rico|occasionale|balcão|anónimo)|consumidor final|"
    r"público(?: en)? general|ospite|sconosciuto|onbekend|passant|contant"
)


def clean(column: pl.Series, *, as_text: bool = True, blank: str | None = None) -> pl.Series:
    """Return a column as labels, text as an `Enum`. Blanks, and what matches `blank`, become null."""
    if not as_text and not is_text(column):
        return _whole(column) if column.dtype.is_float() else column

    def convert(values: pl.Series) -> pl.Series:
        text = label_text(values)
        if blank:
            text = text.set(matches(text, blank), None)
        labels = text.drop_nulls()
        is_as_written = text.dtype == values.dtype and (text == values).all()
        return text.cast(pl.Enum(labels if is_as_written else labels.unique(maintain_order=True)))

    return per_distinct(column, convert)


def plain_labels(column: pl.Series) -> pl.Series:
    """Return the labels of a column that describes something, such as a customer or a store."""
    labels = clean(column, as_text=False, blank=NO_VALUE)
    return labels.cast(pl.String) if is_text(labels) else labels


def customer_labels(column: pl.Series) -> pl.Series:
    """Return customers' labels, with null for a stand-in such as `Guest` or 0, which is many people."""
    labels = clean(column, as_text=False, blank=NO_CUSTOMER)
    if labels.dtype.is_numeric():
        return labels.set((labels <= 0).fill_null(False), None)
    return labels.cast(pl.String) if is_text(labels) else labels


def label_text(values: pl.Series) -> pl.Series:
    """Trim labels, and undo what spreadsheets do to ids: `10248.0` and `="00123"`."""
    if not is_text(values):
        return trimmed(_whole(values) if values.dtype.is_float() else values)
    text = trimmed(values)
    if not text.str.contains(r"[^ -\-/-<>-~]").any():  # ASCII without `.` or `=` needs no more
        return text
    text = text.str.normalize("NFC").str.replace(r'^="(.+)"$', "$1")
    if len(damaged := text.filter(matches(text, r"[1-9][.,][0-9]{1,9}E\+[0-9]{2}"))):
        raise InputError(
            f"Column {values.name!r} has ids such as {damaged[0]!r}. A spreadsheet has cut off their digits, "
            "so different ids look alike. Export them as text, or use another column."
        )
    numbers = text.filter(matches(text, r"[0-9]+\.[0-9]+"))
    return text.str.replace(r"^([0-9]+)\.0$", "$1") if numbers.str.ends_with(".0").all() else text


def _whole(column: pl.Series) -> pl.Series:
    """Return floats as integers if all are whole, as ids are once a blank has made them floats."""
    column = column.fill_nan(None)
    whole = column.cast(pl.Int64, strict=False)
    return whole if whole.eq_missing(column).all() else column


def label_order(labels: pl.Series) -> pl.Series:
    """Return the positions that sort labels: by value if all are digits, otherwise by code point."""
    labels = labels.cast(pl.String)
    if labels.str.contains("^(?:0|[1-9][0-9]{0,17})$").all():
        return labels.cast(pl.Int64).arg_sort()
    text = pl.col("label")
    digits = text.str.strip_chars_start("0")
    by_value = labels.str.contains("^[0-9]+$").all()
    order = pl.arg_sort_by([digits.str.len_bytes(), digits, text] if by_value else text)
    return labels.to_frame("label").select(order).to_series()


def sort_labels(labels: pl.Series) -> pl.Series:
    return labels.gather(label_order(labels))


def encode(column: pl.Series) -> tuple[pl.Series, Codes]:
    """Return the sorted labels, and each row's code."""
    values, positions = distinct_values(column)
    values = values.cast(pl.String) if is_text(values) else values
    order = label_order(values)
    codes = np.empty(len(values), np.int32)
    codes[order.to_numpy()] = np.arange(len(values))
    return values.gather(order).rename("item"), codes[positions]
