"""What a sample of whole orders says about its columns, where their headers are not enough."""

import polars as pl

from huim.values import amounts
from huim.values.distinct import is_text, per_distinct, trimmed

_order, _item, _number, _units = pl.col("order"), pl.col("item"), pl.col("number"), pl.col("units")


class Evidence:
    """Rows that have an order, with each one's order id."""

    def __init__(self, rows: pl.DataFrame, orders: pl.Series) -> None:
        self.rows = rows
        self.orders = orders.to_physical().rename("order")
        self._texts: dict[str, pl.Series] = {}
        self._numbers: dict[str, pl.Series] = {}

    def text(self, column: str) -> pl.Series:
        if column not in self._texts:
            self._texts[column] = trimmed(self.rows[column])
        return self._texts[column]

    def distinct(self, column: str) -> pl.Series:
        return self.text(column).unique() if is_text(self.rows[column]) else self.rows[column].unique()

    def numbers(self, column: str) -> pl.Series:
        """Return a column as floats, which are good enough to compare."""

        def read(values: pl.Series) -> pl.Series:
            return amounts.parse(values, amounts.decimal_mark(values) or ".", percent=True).cast(pl.Float64)

        if column not in self._numbers:
            self._numbers[column] = per_distinct(self.rows[column], read)
        return self._numbers[column]

    def is_empty(self, column: str) -> bool:
        return not self.text(column).count()

    def is_numeric(self, column: str) -> bool:
        return 2 * self.numbers(column).count() > self.text(column).count()

    def is_sale(self, sign: str | None) -> pl.Series:
        """Whether each row is no return, given the column that is negative on those."""
        return self.orders.is_not_null() if sign is None else self.numbers(sign).fill_null(1) >= 0

    def is_zero(self, column: str) -> bool:
        return not (self.numbers(column) != 0).any()

    def has(self, column: str, pattern: str) -> bool:
        """Whether any value has this pattern in it."""
        return bool(self.distinct(column).cast(pl.String).str.contains(pattern).any())

    def same_labels(self, left: str, right: str) -> bool:
        return one_to_one(self.text(left), self.text(right))

    def names(self, item: str, name: str, share: float) -> bool:
        """Whether items have names of their own, which over `share` of their lines carry."""
        pairs = pl.DataFrame({"item": self.text(item), "name": self.text(name)}).drop_nulls()
        counts = pairs.group_by("item", "name").len().sort("len", "name")
        usual = counts.unique("item", keep="last")
        return usual["len"].sum() > share * len(pairs) and usual["name"].n_unique() >= 0.8 * len(usual)

    def counts_lines(self, column: str) -> bool:
        """Whether a column numbers the rows, through the table or within each order."""
        numbers = self.text(column).str.replace(r"\.0$", "").cast(pl.Int64, strict=False)
        if 10 * numbers.null_count() > len(numbers) or len(numbers) < 2:
            return False
        if numbers.drop_nulls().is_unique().all() and len(numbers) >= 100:
            return True
        lines = pl.DataFrame({"order": self.orders, "number": numbers}).drop_nulls()
        place = pl.int_range(pl.len()).over(_order)
        patterns = [_number.diff() == 1, _number == place, _number == place + 1, _number == 10 * (place + 1)]
        if self.orders.is_unique().all():
            del patterns[1:]
        shares = lines.select(pattern.mean().alias(str(n)) for n, pattern in enumerate(patterns))
        return max(share or 0 for share in shares.row(0)) >= 0.95

    def is_on_first_lines(self, column: str, *, always: bool = False) -> bool:
        """Whether a column is left blank after each order's first line, as Shopify's order columns are."""
        first, filled = self.orders.is_first_distinct(), self.text(column).is_not_null()
        on_first = filled.filter(first).all() if always else filled.any()
        return bool(on_first and not first.all() and not filled.filter(~first).any())

    def orders_repeating(self, column: str, item: str) -> int:
        """Count the orders of several items that have one amount on every line, if nearly all of them do."""
        columns = {"order": self.orders, "item": self.text(item).hash(), "number": self.numbers(column)}
        orders = pl.DataFrame(columns).drop_nulls().group_by(_order)
        spans = orders.agg(several=_item.min() != _item.max(), least=_number.min(), most=_number.max())
        telling = spans.filter("several", (pl.col("least") != 0) | (pl.col("most") != 0))
        repeating = int((telling["least"] == telling["most"]).sum())
        return repeating if repeating >= 0.95 * len(telling) else 0

    def is_set_by(self, column: str, item: str) -> bool:
        """Whether an item mostly has one value in this column, as it has one price."""
        lines = pl.DataFrame({"item": self.text(item), "number": self.numbers(column)}).drop_nulls()
        repeats = lines.filter(pl.len().over(_item) > 1).select(
            (_number == _number.median().over(_item)).mean()
        )
        return bool((repeats.item() or 0) > 0.5)

    def growth(self, column: str, item: str, quantity: str) -> float | None:
        """Score how an amount follows the quantity: 1 like a line's total, 0 like a unit's price.

        An item's larger lines are compared with its smallest. An exact multiple counts 1, and the same amount
        0. One that is merely larger counts less, and only among many. None means that no line tells.
        """
        columns = {"item": self.text(item), "number": self.numbers(column), "units": self.numbers(quantity)}
        lines = pl.DataFrame(columns).drop_nulls().filter(_number != 0, _units != 0)
        lines = lines.with_columns(_number.abs(), times=_units.abs() / _units.abs().min().over(_item))
        times, base = pl.col("times"), pl.col("base")
        bases = lines.filter(times == 1).group_by(_item).agg(base=_number.unique().sort().head(20))
        larger = lines.filter(times >= 1.5).with_row_index().join(bases, on="item").explode("base")
        score = (
            pl.when((_number == base).any())
            .then(0.0)
            .when(((_number / times / base - 1).abs() < 0.01).any())
            .then(1.0)
            .when(larger["index"].n_unique() >= 10)
            .then(0.7 * ((_number / base).median() > times.first().sqrt()))
        )
        mean: float | None = larger.group_by("index").agg(score=score).select(pl.mean("score")).item()
        return mean

    def share_split_by(self, values: pl.Series, among: pl.Series) -> float:
        """Return the share of orders whose lines differ in these values."""
        lines = pl.DataFrame({"order": self.orders, "value": values.to_physical()}).filter(among).drop_nulls()
        value = pl.col("value")
        split = lines.group_by(_order).agg(value.min() != value.max())["value"]
        return int(split.sum()) / max(len(split), 1)


def one_to_one(left: pl.Series, right: pl.Series) -> bool:
    pairs = pl.DataFrame({"left": left, "right": right}).drop_nulls().unique()
    return bool(pairs["left"].is_unique().all() and pairs["right"].is_unique().all())


def agree(left: pl.Series, right: pl.Series) -> bool:
    """Whether two amounts are the same, to the cent, on nearly all rows that have both."""
    close = ((left - right).abs() < 0.011).drop_nulls()
    return len(close) > 0 and close.sum() >= 0.99 * len(close)
