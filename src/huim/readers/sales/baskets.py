"""A table with one line per item sold, read into `Transactions`."""

from functools import partial

import numpy as np
import polars as pl

from huim.data.assembly import check_size, from_lines
from huim.data.attributes import Attributes, AttributeTable, condense
from huim.data.catalogue import Catalogue
from huim.data.filters import filters_in
from huim.data.reading import Reading
from huim.data.transactions import Transactions
from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.columns.orders import FILE, KEY_SEPARATOR
from huim.readers.columns.questions import OpenQuestionError
from huim.readers.formats.frames import polars_errors
from huim.readers.formats.table import Table
from huim.readers.headers import distinct_headers
from huim.readers.priced import unit_profits
from huim.readers.sales.labelling import note_on
from huim.readers.sales.lines import MANY_ROWS, Lines, read_lines
from huim.readers.sales.lookups import joined, read_joins
from huim.readers.sales.outcomes import with_outcomes
from huim.readers.sales.plan import Plan
from huim.readers.sales.planning import make_plan
from huim.readers.sales.sampling import wanted_columns
from huim.readers.sales.tally import LEFT_OUT, Tally, notes_on, steps_of
from huim.support.arrays import Codes, Ints, starts_of
from huim.support.threads import at_once
from huim.support.wording import counted
from huim.values.distinct import count_rows, distinct_values, gather, matches
from huim.values.labels import NO_VALUE, encode, label_text
from huim.values.units import PLACES, to_units


def read_sales(table: Table, options: ReadOptions) -> Transactions:
    with polars_errors(table.name or "The data frame"):
        try:
            plan, lines = _lines(table, options)
        except OpenQuestionError as question:
            raise with_outcomes(question, options, partial(_lines, table)) from None
    tally = lines.tally
    if lines.frame.is_empty() and tally["unplaced"] > 1 and not tally["filtered"] + tally["bad"]:
        raise InputError(
            f"No row has both an order in {plan.columns['order']!r} and an item in {plan.labeller.item!r}."
        )
    return _transactions(lines, plan, table, options)


def _lines(table: Table, options: ReadOptions) -> tuple[Plan, Lines]:
    joins, headers, file = read_joins(table.headers, options), table.headers, None
    rows = table.load(wanted_columns(headers, options, joins) or headers[:1])
    check_size(0, len(rows))
    if len(parts := table.parts()) > 1:
        file = FILE if FILE not in headers else f"({FILE})"
        names = pl.Series(file, distinct_headers([part.name for part in parts]))
        places = np.repeat(np.arange(len(parts), dtype=np.int32), [part.height for part in parts])
        rows, headers = rows.with_columns(gather(names.cast(pl.Enum(names)), places)), [*headers, file]
    plan = make_plan(rows, options, headers, joins, text_labels=not table.is_typed, file=file)
    rows = rows[plan.inputs]
    lines = read_lines(plan, rows, table.locate)
    if plan.repeats and lines.tally["repeated"] and not options.get("repeats"):
        raise plan.repeats.question(lines.tally["repeated"])
    return plan, lines


def notes_of(plan: Plan, tally: Tally, spellings: dict[str, str]) -> tuple[str, ...]:
    return (*plan.notes, *note_on(spellings, merged=plan.labeller.holds_names), *notes_on(tally))


def _transactions(lines: Lines, plan: Plan, table: Table, options: ReadOptions) -> Transactions:
    kept = lines.kept
    run = partial(at_once, len(kept) > MANY_ROWS)
    (labels, items), (orders, numbers), (units, scale) = run(
        lambda: encode(kept["item"]), lambda: distinct_values(kept["order"]), lambda: to_units(kept["amount"])
    )
    lengths = np.bincount(numbers, minlength=len(orders))
    returned = np.bincount(numbers[kept["returned"].to_numpy()], minlength=len(orders))
    refunds = int((returned == lengths).sum())
    about = (
        lines.about
        if kept is lines.frame or not lines.about.width
        else lines.about.filter(lines.frame["kept"])
    )
    baskets, names, attributes, returns, categories = run(
        lambda: from_lines(numbers, starts_of(lengths), items, units, len(labels), scale),
        lambda: _names(items, kept["name"], labels) if plan.name else None,
        lambda: _attributes(lines, about, plan, options, numbers, items, units, len(orders)),
        lambda: _returns(lines, labels, orders, scale) if plan.has_signs else None,
        lambda: [_usual(items, about[column], len(labels)) for column in plan.kept.categories],
    )
    if returns is not None:  # Their rows are the last of the attributes.
        first = attributes.table.frame.height - int(lines.frame["returned"].sum())
        returns = returns.with_columns(
            row=(pl.col("row") + first if plan.kept.columns else pl.lit(0)).cast(pl.Int32)
        )
    left_out = {reason: lines.tally[reason] for reason in LEFT_OUT}
    return Transactions(
        baskets,
        catalogue_of(plan, labels, scale, names, categories),
        attributes,
        orders=orders.to_frame().select(_order_text(pl.first(), orders.dtype)).to_series(),
        returns=returns,
        source=table.name,
        reading=Reading(
            plan.columns,
            str(plan.formula),
            left_out,
            refunds,
            plan.category_columns,
            steps_of(lines.tally, plan.formula),
            {**plan.keywords, **table.keywords},
        ),
        filters=filters_in(options),
        notes=(
            *notes_of(plan, lines.tally, lines.spellings),
            *table.notes(),
            *note_on_returns(int(returned.sum()), refunds),
        ),
    )


def catalogue_of(
    plan: Plan, labels: pl.Series, scale: int, names: pl.Series | None, categories: list[pl.Series]
) -> Catalogue:
    return Catalogue(
        labels,
        scale,
        names,
        categories=pl.DataFrame(categories) if categories else None,
        unit_profits=None if plan.prices is None else unit_profits(labels, plan.prices),
        utility_kind=plan.utility_kind,
        currency=plan.currency,
    )


def _attributes(
    lines: Lines,
    about: pl.DataFrame,
    plan: Plan,
    options: ReadOptions,
    numbers: Codes,
    items: Codes,
    units: Ints,
    size: int,
) -> Attributes:
    """Keep a row for each basket, for each line of a mixed basket, and then for each return."""
    if not plan.kept.columns:
        return Attributes.none(size)
    frame, rows, mixed = condense(about[plan.kept_inputs], numbers, items, units, size)
    frame = pl.concat([frame, lines.about[plan.kept_inputs].filter(lines.frame["returned"])], rechunk=True)
    table = AttributeTable(
        joined(frame, plan.joins, plan.kept.columns)[
            list(dict.fromkeys([*plan.kept.columns, *plan.kept_inputs]))
        ],
        plan.kept.customer,
        plan.kept.date,
        plan.filters.date_format,
        options.get("decimal"),
        plan.skip_bad_rows,
        plan.kept.time,
    )
    return Attributes(table, rows, mixed)


def _order_text(orders: pl.Expr, kind: pl.DataType) -> pl.Expr:
    return (
        orders
        if kind.is_integer()
        else orders.cast(pl.String).str.replace_all(KEY_SEPARATOR, " / ", literal=True)
    )


def usual_values(counts: pl.DataFrame, n_items: int) -> pl.Series:
    """Reduce `item` (a code), `name` and `len` to each item's most frequent name. Ties go by code point."""
    names = label_text(counts["name"])
    named = counts.with_columns(name=names).filter(names.is_not_null() & ~matches(names, NO_VALUE))
    named = named.group_by("item", "name").agg(pl.sum("len"))
    usual = named.sort("len", "name", descending=[True, False]).unique("item", keep="first")
    return pl.Series(dtype=pl.String).clear(n_items).scatter(usual["item"], usual["name"])


def _names(items: Codes, names: pl.Series, labels: pl.Series) -> pl.Series:
    """Return each item's name. One that has none shows its label."""
    return _usual(items, names, len(labels)).fill_null(labels.cast(pl.String)).rename("name")


def _usual(items: Codes, values: pl.Series, n_items: int) -> pl.Series:
    return usual_values(count_rows(pl.DataFrame({"item": items, "name": values})), n_items).rename(
        values.name
    )


def _returns(lines: Lines, labels: pl.Series, orders: pl.Series, scale: int) -> pl.DataFrame:
    if not lines.frame["returned"].any():
        order = orders.dtype if orders.dtype.is_integer() else pl.String
        return pl.DataFrame(
            schema={"order": order, "item": pl.Int32, "units": pl.Int64, "row": pl.UInt32, "basket": pl.Int64}
        )
    returns = (
        lines.frame.filter("returned").with_row_index("row").with_columns(pl.col("item").cast(labels.dtype))
    )
    units = pl.col("amount").round(scale).to_physical() // 10 ** (PLACES - scale)
    returns = returns.join(labels.to_frame("item").with_row_index("code"), on="item", maintain_order="left")
    numbered = orders.to_frame("order").with_row_index("basket")
    return returns.join(numbered, on="order", how="left", maintain_order="left").select(
        order=_order_text(pl.col("order"), orders.dtype),
        item=pl.col("code").cast(pl.Int32),
        units=units.cast(pl.Int64, strict=False),
        row=pl.col("row"),
        basket=pl.when("kept").then("basket").cast(pl.Int64),
    )


def note_on_returns(returns: int, refunds: int) -> tuple[str, ...]:
    if not returns:
        return ()
    note = f"Returns are netted: {counted(returns, 'line')}"
    if refunds:
        note += f", with {counted(refunds, 'refund-only basket')}"
    return (f'{note}. `returns="drop"` leaves them out.',)
