"""Reading one of the formula's columns, and saying why a value in it cannot be read."""

from typing import NamedTuple

import polars as pl

from huim.errors import InputError
from huim.readers.columns.chooser import option
from huim.values import amounts
from huim.values.distinct import matches, per_distinct, trimmed

NOTHING = r"-|null|\\N|none"


class Number(NamedTuple):
    """How a column of numbers is written."""

    term: str
    column: str
    mark: str | None
    """The decimal mark, if the sample told it. Otherwise the other values do."""
    in_points: bool = False
    """The header says that 12 means 12%."""
    negated: bool = False
    """A discount that is written as negative money."""
    unsigned: bool = False
    """A line's total that is left positive on a return."""

    def read(self, rows: pl.DataFrame) -> pl.Series:
        """Return exact values, with null for a bad or missing one. A blank discount is zero."""
        return per_distinct(rows[self.column], self._parse).rename(self.term)

    def _parse(self, values: pl.Series) -> pl.Series:
        if len(signs := amounts.currencies(values)) > 1:
            raise InputError(f"{self.column!r} mixes currencies ({', '.join(signs)}). Convert them to one.")
        numbers = amounts.parse(values, self.mark, percent=self.term == "discount")
        if self.in_points:
            numbers = numbers.zip_with(matches(trimmed(values), ".*%.*"), numbers / 100)
        if self.term == "discount":
            numbers = numbers.scatter((~numbers.is_between(0, 1)).arg_true(), None)
        if self.term in ("discount", "discount_amount"):
            numbers = numbers.scatter(matches(trimmed(values).fill_null("-"), NOTHING).arg_true(), 0)
        return -numbers if self.negated else numbers

    def question(self, rows: pl.DataFrame, unread: pl.Series) -> tuple[int, str] | None:
        """Return a row among those unread that needs an option and is not simply bad, with what to give."""
        values = rows[self.column].gather(unread)
        is_open = amounts.is_open(values)
        if is_open.any() and not self.mark and not amounts.decimal_mark(rows[self.column].unique()):
            return unread.filter(is_open)[0], (
                'could have a thousands mark or a decimal mark. Give `decimal="."` or `decimal=","`.'
            )
        if self.term == "discount" and len(large := unread.filter(amounts.parse(values).is_not_null())):
            return large[0], (
                "is not a share from 0 to 1, and has no % sign. If it is money, give "
                f'{option("discount_amount", self.column)}. To leave it out, give `discount=""`.'
            )
        return None


def expectation(value: str | None) -> str:
    """Say what a value that could not be read should have been."""
    alone = pl.Series([value], dtype=pl.String)
    if amounts.parse(alone).count() or amounts.is_open(alone).any():
        return "a number with the column's decimal mark (see `decimal`)"
    return "a number below 10^20" if matches(alone, r"-?[0-9.]*[0-9](?:e\+?[0-9]+)?").any() else "a number"
