"""SQLite files, which are only ever opened for reading."""

import sqlite3
from contextlib import closing
from pathlib import Path

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.formats.records import cursor_table
from huim.readers.formats.streams import Stream
from huim.readers.formats.table import Table, holds_sales
from huim.support.wording import listed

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
            table = cursor_table(database.execute(_all_of(name)), f"{stream.name}, table {name!r}")
            return table._replace(name=stream.name, keywords={"table": name})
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


def _all_of(table: str) -> str:
    return 'SELECT * FROM "{}"'.format(table.replace('"', '""'))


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
