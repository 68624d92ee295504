"""Deciding, from the headers and a sample, how a table of sales is to be read."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.columns import identity
from huim.readers.columns.chooser import Chooser, option
from huim.readers.columns.evidence import Evidence
from huim.readers.columns.money import MONEY_WORDS, MoneyChooser
from huim.readers.columns.numbers import Number
from huim.readers.formats.table import named_columns
from huim.readers.headers import MONEY_ROLES, ROLES, candidates, keys_of
from huim.readers.per_item import price_list
from huim.readers.sales.filters import choose_filters, order_level
from huim.readers.sales.kept import Kept, choose_kept, currency_of, utility_kind
from huim.readers.sales.lines import Plan
from huim.readers.sales.lookups import Lookup, read_products
from huim.support.wording import listed
from huim.values import amounts
from huim.values.conditions import condition_of, names_in
from huim.values.distinct import matches
from huim.values.headers import key_of

__all__ = ["Plan", "make_plan", "wanted_columns"]

SAMPLE_ROWS = 5_000
UNPAID = "cancell?ed|refund(?:ed)?|void(?:ed)?|failed|return(?:ed)?|wc-(?:cancelled|refunded|failed)"


def wanted_columns(headers: Sequence[str], options: ReadOptions, joins: Sequence[Lookup]) -> list[str]:
    """Return the columns that could matter, so that the others need not be held."""
    keys = keys_of(headers)
    found = {role: {header for group in candidates(keys, role) for header in group} for role in ROLES}
    if not any(found[role] for role in MONEY_ROLES) and not options.get("utility"):
        return list(headers)
    named = set(map(key_of, named_columns(options) + names_in(condition_of(options.get("where")))))
    wanted = {header for role in ROLES if role != "category" for header in found[role]}
    named |= {"name", "title", *(key_of(join.column) for join in joins)}
    return [
        h
        for h in headers
        if h in wanted or key_of(h) in named or re.search(f"discount|{MONEY_WORDS}", key_of(h))
    ]


def make_plan(
    rows: pl.DataFrame,
    options: ReadOptions,
    headers: Sequence[str],
    joins: tuple[Lookup, ...],
    *,
    text_labels: bool = False,
    keeps: bool = True,
) -> Plan:
    """Decide from rows that hold whole orders. `headers` are all of the table's, if `rows` has only some.

    Without `keeps`, nothing is kept about a basket but its items.
    """
    products = (
        None if options.get("products") is None else read_products(options["products"], headers, options)
    )
    of_products = products.details.columns if products else []
    of_joins = [header for join in joins for header in join.details.columns]
    chooser = Chooser([*headers, *of_products], options, of_products, of_joins)
    order = identity.choose_order(chooser, rows.head(SAMPLE_ROWS))
    chooser.taken.update(order)
    fill_orders = rows[order[0]].has_nulls() and identity.is_written_once(
        identity.order_ids(rows.head(1000), order)
    )
    evidence = _sample(rows, order, fill_orders, products)
    item = identity.choose_item(chooser, evidence)
    chooser.taken.add(item)
    name, fallback = identity.choose_names(chooser, evidence, item)
    prices = None if (listing := options.get("prices")) is None else price_list(listing, options)
    money = MoneyChooser(chooser, evidence, item, prices is not None)
    formula = money.formula()
    if not fill_orders:
        identity.check_restarts(chooser, evidence, order, formula.quantity)
    sign = formula.quantity or money.revenue_column(formula)
    _note_warnings(chooser, evidence, sign, options)
    terms = formula.terms() | ({"sign": sign} if sign else {})
    if prices is not None:
        del terms["price"]
    numbers = {term: _number(term, column, evidence, options) for term, column in terms.items()}
    evidence = _with_joins(evidence, joins, chooser.notes)
    filters = choose_filters(chooser, evidence, options)
    kept = choose_kept(chooser, evidence, filters.date)
    kept = kept if keeps else Kept(categories=kept.categories)
    about_baskets = [*filters.tested.values(), filters.date, *kept.columns, *(join.column for join in joins)]
    sparse = order_level(evidence, [header for header in about_baskets if header and header not in of_joins])
    return Plan(
        order=order,
        fill_orders=fill_orders,
        item=item,
        not_items=identity.not_items(evidence, item),
        name=name,
        fallback=fallback,
        text_labels=text_labels,
        formula=formula,
        numbers=_with_signs(numbers, rows, chooser.all("revenue") + chooser.all("gross")),
        prices=prices,
        products=products,
        joins=joins,
        filters=replace(filters, order_level=sparse),
        kept=kept,
        utility_kind=utility_kind(formula),
        currency=currency_of(formula, chooser, evidence),
        drop_returns=options.get("returns") == "drop",
        skip_bad_rows=options.get("bad_rows") == "skip",
        category_columns=tuple(chooser.all("category")),
        remarks=tuple(chooser.notes),
    )


def _sample(rows: pl.DataFrame, order: list[str], fill_orders: bool, products: Lookup | None) -> Evidence:
    """Take whole orders from all over the table, however it is sorted."""
    if fill_orders:
        rows = rows.head(SAMPLE_ROWS)
    elif len(rows) > 2 * SAMPLE_ROWS:
        picked = rows.filter(rows[order[-1]].hash() % (len(rows) // SAMPLE_ROWS) == 0)
        rows = picked.head(10 * SAMPLE_ROWS) if len(picked) > SAMPLE_ROWS // 4 else rows.head(SAMPLE_ROWS)
    rows = rows.rechunk()
    if products:
        if len(rows) and not products.rows_for(rows).count():
            raise InputError(
                f"No {products.column!r} of the sales, such as {rows[products.column][0]!r}, is among "
                f"the {products.labels.name!r} of `products`, such as {products.labels[0]!r}."
            )
        rows = products.join(rows, products.details.columns)
    ids = identity.order_ids(rows, order)
    ids = ids.forward_fill() if fill_orders else ids
    return Evidence(rows.filter(ids.is_not_null()), ids.drop_nulls())


def _with_joins(evidence: Evidence, joins: Sequence[Lookup], notes: list[str]) -> Evidence:
    rows = evidence.rows
    for join in joins:
        if len(rows) and not join.rows_for(rows).count():
            raise InputError(
                f"No {join.column!r} of the sales, such as {rows[join.column][0]!r}, is among "
                f"the {join.labels.name!r} of `join`, such as {join.labels[0]!r}."
            )
        rows = join.join(rows, join.details.columns)
        notes.append(f"Joined {listed(join.details.columns, 10)} on {join.column!r}.")
    return Evidence(rows, evidence.orders) if joins else evidence


def _number(term: str, column: str, evidence: Evidence, options: ReadOptions) -> Number:
    mark = options.get("decimal") or amounts.decimal_mark(evidence.distinct(column))
    says_percent = term == "discount" and re.search("pct|percent", key_of(column))
    return Number(term, column, mark, in_points=bool(says_percent and (evidence.numbers(column) > 1).any()))


def _with_signs(numbers: dict[str, Number], rows: pl.DataFrame, revenues: list[str]) -> dict[str, Number]:
    """Find the columns whose signs are the other way round, from all rows, since returns can be rare."""
    own = {term: number for term, number in numbers.items() if number.column in rows}
    totals = [
        n for term, n in own.items() if term == "line_cost" or (term == "whole" and n.column in revenues)
    ]
    if not totals and "discount_amount" not in own:
        return numbers
    signs = own["sign"].read(rows).fill_null(0) if "sign" in own else pl.zeros(len(rows), eager=True)
    for number in totals:
        on_returns = number.read(rows[[number.column]].filter(signs < 0))
        if (on_returns > 0).any() and not (on_returns < 0).any() and number.column != own["sign"].column:
            numbers = numbers | {number.term: number._replace(unsigned=True)}
    if discount := own.get("discount_amount"):
        on_sales = discount.read(rows[[discount.column]].filter(signs >= 0))
        if (on_sales < 0).any() and not (on_sales > 0).any():
            numbers = numbers | {discount.term: discount._replace(negated=True)}
    return numbers


def _note_warnings(chooser: Chooser, evidence: Evidence, sign: str | None, options: ReadOptions) -> None:
    """Point out what counts although the user may not want it to be."""
    if len(evidence.orders) >= 10 and evidence.orders.is_unique().all():
        chooser.notes.append(
            "Each basket has one line. Check that `order` is the id that a basket's lines share."
        )
    if options.get("where") is not None:
        return
    for header in chooser.all("status"):
        values = evidence.text(header).filter(evidence.is_sale(sign)).unique().sort()
        if unpaid := values.filter(matches(values, UNPAID)).to_list():
            condition = f'"{header}" NOT IN ({", ".join(map(repr, unpaid))})'
            condition += f' OR "{header}" IS NULL' * values.has_nulls()
            chooser.notes.append(
                f"Rows marked {' or '.join(unpaid)} count as sales. To leave them out, "
                f"give {option('where', condition)}."
            )
    for header in chooser.all("currency"):
        if len(values := evidence.text(header).drop_nulls().str.to_uppercase().unique().sort()) > 1:
            chooser.notes.append(f"{header!r} has {listed(values)}, and amounts are added up unconverted.")
