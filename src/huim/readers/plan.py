"""Deciding, from the headers and a sample, how a table of sales is to be read."""

import re
from collections.abc import Sequence

import polars as pl

from huim.errors import InputError, QueryError
from huim.options import ReadOptions
from huim.readers import amounts, dates, identity
from huim.readers.chooser import Chooser, option
from huim.readers.distinct import matches
from huim.readers.evidence import Evidence
from huim.readers.filters import condition_of
from huim.readers.formula import PRICES, Formula
from huim.readers.headers import MONEY_ROLES, ROLES, candidates, find_column, key_of, keys_of, listed
from huim.readers.lines import Number, Plan
from huim.readers.money import MONEY_WORDS, MoneyChooser
from huim.readers.per_item import price_list
from huim.readers.products import Products, read_products
from huim.readers.table import named_columns

SAMPLE_ROWS = 10_000
UNPAID = "cancell?ed|refunded|void(?:ed)?|failed|returned|wc-(?:cancelled|refunded|failed)"


def wanted_columns(headers: Sequence[str], options: ReadOptions) -> list[str]:
    """Return the columns that could matter, so that the others need not be held."""
    keys = keys_of(headers)
    found = {role: {header for group in candidates(keys, role) for header in group} for role in ROLES}
    if not any(found[role] for role in MONEY_ROLES) and not options.get("utility"):
        return list(headers)
    condition = condition_of(options.get("where"))
    named = set(
        map(key_of, named_columns(options) + (condition.meta.root_names() if condition is not None else []))
    )
    wanted = {header for role in ROLES if role != "category" for header in found[role]}
    return [
        h
        for h in headers
        if h in wanted or key_of(h) in named or re.search(f"discount|{MONEY_WORDS}", key_of(h))
    ]


def make_plan(
    rows: pl.DataFrame,
    options: ReadOptions,
    headers: Sequence[str] | None = None,
    *,
    text_labels: bool = False,
) -> Plan:
    """Decide from rows that hold whole orders. `headers` are all of the table's, if `rows` has only some."""
    headers = list(headers or rows.columns)
    products = (
        None if options.get("products") is None else read_products(options["products"], headers, options)
    )
    joined = products.details.columns if products else []
    chooser = Chooser(headers + joined, options, joined)
    order = identity.choose_order(chooser, rows.head(SAMPLE_ROWS))
    chooser.taken.update(order)
    fill_orders = rows[order[0]].has_nulls() and identity.is_written_once(
        identity.order_ids(rows.head(1000), order)
    )
    evidence = _sample(rows, order, fill_orders, products)
    item = identity.choose_item(chooser, evidence)
    chooser.taken.add(item)
    name, fallback = identity.choose_names(chooser, evidence, item)
    prices = None if options.get("prices") is None else price_list(options["prices"], options)
    money = MoneyChooser(chooser, evidence, item, prices is not None)
    formula = money.formula()
    if not fill_orders:
        identity.check_restarts(chooser, evidence, order, formula.quantity)
    _note_warnings(chooser, evidence, options)

    since, until = (dates.to_day(options.get(keyword), keyword) for keyword in ("since", "until"))  # type: ignore[arg-type]
    if since and until and since > until:
        raise QueryError(f"`since` ({since}) is after `until` ({until}).")
    date = _choose_date(chooser, evidence) if since or until else None
    condition = condition_of(options.get("where"))
    roots = dict.fromkeys(condition.meta.root_names() if condition is not None else [])
    tested = {root: find_column(chooser.headers, root, "where") for root in roots}
    sign = formula.quantity or money.revenue_column(formula)
    columns = formula.terms() | ({"sign": sign} if sign else {})
    return Plan(
        order=order,
        fill_orders=fill_orders,
        item=item,
        name=name,
        fallback=fallback,
        text_labels=text_labels,
        formula=formula,
        numbers={
            term: _number(term, column, formula, chooser, evidence, options)
            for term, column in columns.items()
            if prices is None or (term, column) != ("price", PRICES)
        },
        prices=prices,
        products=products,
        condition=condition,
        tested=tested,
        date=date,
        date_format=options.get("date_format") or _date_format(evidence, date),
        since=since,
        until=until,
        order_level=_order_level(evidence, [*tested.values(), *filter(None, [date])]),
        decimal=options.get("decimal"),
        drop_returns=options.get("returns") == "drop",
        skip_bad_rows=options.get("bad_rows") == "skip",
        categories=tuple(chooser.all("category")),
        remarks=tuple(chooser.notes),
    )


def _sample(rows: pl.DataFrame, order: list[str], fill_orders: bool, products: Products | None) -> Evidence:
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
                f"No {products.column!r} of the sales, such as {listed(rows[products.column].head(1))}, is among "
                f"the {products.labels.name!r} of `products`, such as {products.labels[0]!r}."
            )
        rows = products.join(rows, products.details.columns)
    ids = identity.order_ids(rows, order)
    ids = ids.forward_fill() if fill_orders else ids
    return Evidence(rows.filter(ids.is_not_null()), ids.drop_nulls())


def _number(
    term: str, column: str, formula: Formula, chooser: Chooser, evidence: Evidence, options: ReadOptions
) -> Number:
    values = evidence.distinct(column)
    mark = options.get("decimal") or amounts.decimal_mark(values)
    in_points = (
        term == "discount"
        and bool(re.search("pct|percent", key_of(column)))
        and bool((evidence.numbers(column) > 1).any())
    )
    is_whole_line = term == "line_cost" or (term == "whole" and column in chooser.all("revenue"))
    return Number(column, mark, in_points, follows_quantity=is_whole_line and bool(formula.quantity))


def _choose_date(chooser: Chooser, evidence: Evidence) -> str:
    def same(left: str, right: str) -> bool:
        return dates.day_text(evidence.rows[left]).equals(dates.day_text(evidence.rows[right]))

    groups = candidates({h: key for h, key in chooser.keys.items() if h not in chooser.joined}, "date")
    date = chooser.best("date", groups, lambda h: bool(dates.possible_formats(evidence.distinct(h))), same)
    if date is None and not groups:
        raise InputError(
            f"No column looks like the date. Name it with `date`. The columns are {listed(chooser.headers)}."
        )
    return date or groups[0][0]


def _date_format(evidence: Evidence, date: str | None) -> str | None:
    formats = dates.possible_formats(evidence.distinct(date)) if date else []
    return formats[0] if len(formats) == 1 else None


def _order_level(evidence: Evidence, columns: list[str]) -> tuple[str, ...]:
    """Return the columns to fill in from an order's first line, if the table leaves such columns blank."""
    sparse = [column for column in columns if evidence.is_on_first_lines(column)]
    if sparse and any(evidence.is_on_first_lines(column, always=True) for column in evidence.rows.columns):
        return tuple(dict.fromkeys(sparse))
    return ()


def _note_warnings(chooser: Chooser, evidence: Evidence, options: ReadOptions) -> None:
    """Point out what is counted although the user may not want it to be."""
    if len(evidence.orders) >= 10 and evidence.orders.is_unique().all():
        chooser.notes.append(
            "Each basket has one line. Check that `order` is the id that a basket's lines share."
        )
    if options.get("where") is not None:
        return
    for header in chooser.all("status"):
        values = evidence.text(header).unique().sort()
        if unpaid := values.filter(matches(values, UNPAID)).to_list():
            condition = f'"{header}" NOT IN ({", ".join(map(repr, unpaid))})'
            chooser.notes.append(
                f"Orders that are {' or '.join(unpaid)} count as sales. To leave them out, "
                f"give {option('where', condition)}."
            )
    for header in chooser.all("currency"):
        if len(values := evidence.text(header).drop_nulls().str.to_uppercase().unique().sort()) > 1:
            chooser.notes.append(f"{header!r} has {listed(values)}, and amounts are added up unconverted.")
