"""SQLite files, which are only ever opened for reading."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.records import cursor_table
from huim.readers.formats.streams import Stream
from huim.readers.formats.table import Table, holds_sales
from huim.readers.headers import with_roles
from huim.readers.meaning import fits, meaning_of
from huim.support.wording import listed

OF_ORDERS = "order|sales / header ~"
TABLES = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"


def sqlite_table(stream: Stream, options: ReadOptions) -> Table:
    try:
        with closing(_connect(stream)) as database:
            # Read-only mode guards this file alone, and ATTACH or VACUUM INTO would write another.
            database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            database.execute("PRAGMA query_only = ON")
            if query := options.get("sql"):
                return cursor_table(database.execute(query), stream.name)
            name = _choose(database, options, stream.name)
            query, notes = _with_orders(database, name, options)
            table = cursor_table(database.execute(query), f"{stream.name}, table {name!r}")
            return table._replace(name=stream.name, keywords={"table": name}, notes=notes.copy)
    except (sqlite3.Error, ValueError) as error:
        if isinstance(error, InputError):
            raise
        what = "`sql` failed on" if options.get("sql") else "SQLite cannot read"
        raise InputError(f"{what} {stream.name}: {str(error).rstrip('.')}.") from error


def _connect(stream: Stream) -> sqlite3.Connection:
    if isinstance(stream.original, Path):
        return sqlite3.connect(f"{stream.original.as_uri()}?mode=ro", uri=True)
    content = bytearray(stream.read())
    content[18:20] = b"\1\1"  # A database in memory cannot have the write-ahead log that these may ask for.
    database = sqlite3.connect(":memory:")
    database.deserialize(content)
    return database


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _all_of(table: str) -> str:
    return f"SELECT * FROM {_quoted(table)}"


def _with_orders(database: sqlite3.Connection, lines: str, options: ReadOptions) -> tuple[str, list[str]]:
    """Return the query for a table's lines with their orders' statuses and discounts, and a note on that."""
    own = _headers(database, lines)
    orders = with_roles(own, "order") if holds_sales(own, options) else []
    for order, table, key in (link for column in orders for link in _parents(database, lines, column)):
        theirs = _headers(database, table)
        discounts = with_roles(theirs, "discount")
        sums = with_roles(theirs, "revenue", "tax", "shipping") if discounts else []  # to check those against
        names = {
            column: column if "order" in meaning_of(column) else f"order {column}"
            for column in (*with_roles(theirs, "status"), *discounts, *sums)
        }
        names = {column: name for column, name in names.items() if name not in own}
        repeats = f"SELECT count({_quoted(key)}) - count(DISTINCT {_quoted(key)}) FROM {_quoted(table)}"
        if names and not database.execute(repeats).fetchone()[0]:
            columns = ", ".join(f"o.{_quoted(column)} AS {_quoted(name)}" for column, name in names.items())
            return (
                f"SELECT l.*, {columns} FROM {_quoted(lines)} l "
                f"LEFT JOIN {_quoted(table)} o ON o.{_quoted(key)} = l.{_quoted(order)}"
            ), [f"Joined {listed(list(names))} of the table {table!r} on {order!r}."]
    return _all_of(lines), []


def _parents(database: sqlite3.Connection, lines: str, order: str) -> Iterator[tuple[str, str, str]]:
    """Yield the order's column with a table and key that it may refer to: as declared, or else by name."""
    declared = 'SELECT "table", "to" FROM pragma_foreign_key_list(?) WHERE "from" = ?'
    links = database.execute(declared, (lines, order)).fetchall()
    links += [(name, None) for (name,) in database.execute(TABLES) if fits(meaning_of(name), OF_ORDERS)]
    for table, key in links:
        headers = {header.casefold(): header for header in _headers(database, table)}
        # A bare `id` is what `order_id` refers to, but not `order_number`.
        key = key or headers.get(order.casefold()) or (order.casefold().endswith("id") and headers.get("id"))
        if key and table != lines:
            yield order, table, key


def _choose(database: sqlite3.Connection, options: ReadOptions, file: str) -> str:
    """Return the table that was named, or else the only one that could hold sales."""
    names: list[str] = [name for (name,) in database.execute(TABLES)]
    if not names:
        raise InputError(f"{file} has no tables.")
    if wanted := options.get("table"):
        if same := [name for name in names if name.casefold() == wanted.strip().casefold()]:
            return same[0]
        raise InputError(f"{file} has no `table` {wanted!r}. It has {listed(names)}.")
    likely = [name for name in names if holds_sales(_headers(database, name), options)] or names
    if len(likely) > 1:
        raise InputError(
            f"{file} has several tables: {listed(likely)}. Choose one with `table`, or join them with `sql`."
        )
    return likely[0]


def _headers(database: sqlite3.Connection, table: str) -> list[str]:
    try:
        return [column[0] for column in database.execute(f"{_all_of(table)} LIMIT 0").description]
    except sqlite3.OperationalError:  # a view or a virtual table that needs what this SQLite lacks
        return []
