"""A table with one line per item sold, read into `Transactions`."""

from functools import partial

import numpy as np
import polars as pl

from huim.data.assembly import check_size, from_lines
from huim.data.transactions import Reading, Transactions
from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.columns.identity import KEY_SEPARATOR
from huim.readers.formats.frames import polars_errors
from huim.readers.formats.table import Table
from huim.readers.priced import unit_profits
from huim.readers.sales.lines import MANY_ROWS, Lines, Plan
from huim.readers.sales.plan import make_plan, wanted_columns
from huim.readers.sales.tally import LEFT_OUT
from huim.support.arrays import Codes, starts_of
from huim.support.threads import at_once
from huim.support.wording import counted
from huim.values.distinct import count_rows, distinct_values, matches
from huim.values.labels import NO_VALUE, encode, label_text
from huim.values.units import PLACES, to_units


def read_sales(table: Table, options: ReadOptions) -> Transactions:
    with polars_errors(table.name or "The data frame"):
        plan, lines = _lines(table, options)
    if (
        lines.frame.is_empty()
        and lines.tally["unplaced"] > 1
        and not lines.tally["filtered"] + lines.tally["bad"]
    ):
        raise InputError(
            f"No row has both an order in {plan.columns['order']!r} and an item in {plan.item!r}."
        )
    return _transactions(lines, plan, table.name)


def _lines(table: Table, options: ReadOptions) -> tuple[Plan, Lines]:
    rows = table.load(wanted_columns(table.headers, options))
    check_size(0, len(rows))
    plan = make_plan(rows, options, table.headers, text_labels=table.name is not None)
    rows = rows[plan.inputs]
    return plan, plan.apply(rows, table.locate)


def _transactions(lines: Lines, plan: Plan, source: str | None) -> Transactions:
    kept = lines.kept
    run = partial(at_once, len(kept) > MANY_ROWS)
    (labels, items), (orders, numbers), (units, scale) = run(
        lambda: encode(kept["item"]), lambda: distinct_values(kept["order"]), lambda: to_units(kept["amount"])
    )
    lengths = np.bincount(numbers, minlength=len(orders))
    returned = np.bincount(numbers[kept["returned"].to_numpy()], minlength=len(orders))
    refunds = int((returned == lengths).sum())
    baskets, names, returns = run(
        lambda: from_lines(numbers, starts_of(lengths), items, units, len(labels), scale),
        lambda: _names(items, kept["name"], labels) if plan.name else None,
        lambda: _returns(lines, labels, orders, scale) if "sign" in plan.numbers else None,
    )
    left_out = {reason: lines.tally[reason] for reason in LEFT_OUT}
    return Transactions(
        baskets,
        labels,
        scale,
        names=names,
        orders=orders.to_frame().select(_order_text(pl.first())).to_series(),
        source=source,
        notes=(*plan.notes, *plan.notes_on(lines.tally), *note_on_returns(int(returned.sum()), refunds)),
        unit_profits=None if plan.prices is None else unit_profits(labels, plan.prices),
        returns=returns,
        categories=plan.categories,
        reading=Reading(plan.columns, str(plan.formula), left_out, refunds),
    )


def _order_text(orders: pl.Expr) -> pl.Expr:
    return orders.cast(pl.String).str.replace_all(KEY_SEPARATOR, " / ", literal=True)


def usual_names(counts: pl.DataFrame) -> pl.DataFrame:
    """Reduce `item`, `name` and `len` to each item's most frequent name. Ties go by code point."""
    names = label_text(counts["name"])
    named = counts.with_columns(name=names).filter(names.is_not_null() & ~matches(names, NO_VALUE))
    named = named.group_by("item", "name").agg(pl.sum("len"))
    return named.sort("len", "name", descending=[True, False]).unique("item", keep="first").drop("len")


def _names(items: Codes, names: pl.Series, labels: pl.Series) -> pl.Series:
    """Return each item's name. One that has none shows its label."""
    usual = usual_names(count_rows(pl.DataFrame({"item": items, "name": names})))
    return labels.cast(pl.String).rename("name").clone().scatter(usual["item"], usual["name"])


def _returns(lines: Lines, labels: pl.Series, orders: pl.Series, scale: int) -> pl.DataFrame:
    returns = lines.frame.filter("returned").with_columns(pl.col("item").cast(labels.dtype))
    units = pl.col("amount").round(scale).to_physical() // 10 ** (PLACES - scale)
    returns = returns.join(labels.to_frame("item").with_row_index("code"), on="item", maintain_order="left")
    numbered = orders.to_frame("order").with_row_index("basket")
    return returns.join(numbered, on="order", how="left", maintain_order="left").select(
        order=_order_text(pl.col("order")),
        item=pl.col("code").cast(pl.Int32),
        units=units.cast(pl.Int64, strict=False),
        basket=pl.when("kept").then("basket").cast(pl.Int64),
    )


def note_on_returns(returns: int, refunds: int) -> tuple[str, ...]:
    if not returns:
        return ()
    note = f"Returns are netted: {counted(returns, 'line')}"
    if refunds:
        note += f", with {counted(refunds, 'refund-only basket')}"
    return (f'{note}. `returns="drop"` leaves them out.',)
