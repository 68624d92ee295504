"""Files, data frames and Python objects in, `Transactions` out.

SPMF files and mappings are baskets already. `formats` turns everything else into a `Table`, `columns` decides
what its columns mean, and `sales` applies that to the rows and builds the baskets. The table modules are
imported on use, so that reading an SPMF file does not wait for them.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import IO, Any, cast

from huim.data.transactions import Transactions
from huim.errors import InputError, QueryError
from huim.options import PerItem, ReadOptions, other_than, those_of
from huim.options.reading import BAD_ROWS, DECIMAL_MARKS, RETURNS, FilterOptions
from huim.readers.formats.mappings import read_mappings
from huim.readers.formats.spmf import is_spmf, read_spmf
from huim.readers.formats.streams import opened, path_of, reading
from huim.support.forks import fork_safe

__all__ = ["Source", "check_options", "read", "read_per_item"]

Source = Transactions | str | os.PathLike[str] | Iterable[Any] | Any

CHOICES = {"returns": RETURNS, "bad_rows": BAD_ROWS, "decimal": DECIMAL_MARKS}


def read(source: Source, options: ReadOptions) -> Transactions:
    """Do the work of `huim.read`. Loaded data is filtered, or else passed on as it is."""
    check_options(options)
    return source if isinstance(source, Transactions) and not options else _read(source, options)


@fork_safe
def _read(source: Source, options: ReadOptions) -> Transactions:
    transactions = _read_baskets(source, options)
    if (taxonomy := options.get("taxonomy")) is None:
        return transactions
    from huim.readers.taxonomy import with_taxonomy

    return replace(transactions, catalogue=with_taxonomy(transactions.catalogue, taxonomy, options))


def _read_baskets(source: Source, options: ReadOptions) -> Transactions:
    if isinstance(source, Transactions):
        return _finish(source.filter(**those_of(FilterOptions, options)), other_than(FilterOptions, options))
    if isinstance(source, os.PathLike):
        source = os.fsdecode(source)
    if isinstance(source, str) and _is_one_file(source):
        transactions = _read_file(source, options)
        return transactions if source == "-" else replace(transactions, path=str(path_of(source).absolute()))
    if hasattr(source, "readline"):
        return _read_file(cast(IO[bytes], source), options)

    from huim.readers.formats.frames import frame_table, records_table
    from huim.readers.formats.sources import open_table
    from huim.readers.sales.baskets import read_sales

    if table := open_table(source, options) if isinstance(source, str) else frame_table(source):
        return read_sales(table, options)
    if not isinstance(source, Iterable) or isinstance(source, bytes | dict):
        raise InputError(f"Expected a path, a data frame or a list of baskets, but found {source!r:.60}.")
    if options.get("order") or options.get("item"):
        return read_sales(records_table(source), options)
    return _finish(read_mappings(source), options)


@fork_safe
def read_per_item(source: PerItem, what: str, options: ReadOptions | None = None) -> dict[Any, Decimal]:
    """Return each item's amount, from a mapping or a table. `what` is the keyword, for messages."""
    from huim.readers.per_item import amounts_by_item

    return amounts_by_item(source, what, options or {})


def check_options(options: ReadOptions) -> None:
    if options.get("category") and options.get("taxonomy") is not None:
        raise QueryError("`category` and `taxonomy` both give the categories. Give one of them.")
    for keyword, value in options.items():
        if keyword in CHOICES and value is not None and value not in CHOICES[keyword]:
            raise QueryError(
                f"`{keyword}` must be {' or '.join(map(repr, CHOICES[keyword]))}, not {value!r}."
            )


def _read_file(source: str | IO[bytes], options: ReadOptions) -> Transactions:
    with opened(source) as stream:
        text = stream.as_utf8(options.get("encoding"))
        if is_spmf(text) and not (options.get("order") and options.get("item")):
            return _finish(read_spmf(text), options)
        from huim.readers.formats.sources import stream_table
        from huim.readers.sales.baskets import read_sales

        return read_sales(stream_table(text, options), options)


def _is_one_file(source: str) -> bool:
    with reading(source):
        path = path_of(source)
        return source == "-" or (path.exists() and not path.is_dir())


def _finish(baskets: Transactions, options: ReadOptions) -> Transactions:
    """Apply `prices` to ready baskets, and refuse the options that only a table has a use for."""
    idle = {"prices", "taxonomy", "encoding", "decimal"} | (
        {"returns"} if options.get("returns") == "net" else set()
    )
    if unusable := [f"`{key}`" for key, value in options.items() if value is not None and key not in idle]:
        raise QueryError(f"{', '.join(unusable)} can only be used on a table of sales, not on ready baskets.")
    if (prices := options.get("prices")) is None:
        return baskets
    from huim.readers.per_item import price_list
    from huim.readers.priced import priced

    return priced(baskets, price_list(prices, options))
