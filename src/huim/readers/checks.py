"""Refusing reading keywords whose values could mean nothing, before any data is read."""

from collections.abc import Mapping
from typing import Any

from huim.errors import InputError, QueryError
from huim.options import ReadOptions, as_list
from huim.options.flag import Flag

FLAGS: dict[str, Flag] = {name: hint.__metadata__[0] for name, hint in ReadOptions.__annotations__.items()}
TEXTS = ("table", "sql", "separator", "encoding", "date_format")


def check_options(options: ReadOptions) -> None:
    if options.get("category") not in (None, True, False, "", [], ()) and options.get("taxonomy") is not None:
        raise QueryError("`category` and `taxonomy` both give the categories. Give one of them.")
    if options.get("table") and options.get("sql"):
        raise QueryError("`table` and `sql` both say what to read. Give one of them.")
    for keyword, value in options.items():
        if value is not None and keyword in FLAGS and (expected := _expected(keyword, value)):
            raise QueryError(f"`{keyword}` must be {expected}, not {value!r:.60}.")
    if encoding := options.get("encoding"):
        try:
            "".encode(encoding)
        except (LookupError, ValueError):
            raise InputError(f"`encoding` names {encoding!r:.60}, which is not a text encoding.") from None


def _expected(keyword: str, value: Any) -> str | None:
    """Say what a keyword takes, if this value is something else."""
    flag = FLAGS[keyword]
    if flag.choices and not (isinstance(value, str) and value in flag.choices):
        return " or ".join(map(repr, flag.choices))
    if keyword in TEXTS and not isinstance(value, str):
        return "text"
    if flag.metavar in ("COLUMN", "SHEET") and not (keyword == "category" and value is True):
        names = as_list(value) if flag.repeated and not isinstance(value, Mapping) else [value]
        if not all(map(_is_name, names)):
            return f"a {flag.metavar.lower()}'s name" + ", or a list of them" * flag.repeated
    if keyword.endswith("_status") and not all(map(_is_name, as_list(value))):
        return "text, or a list of texts"
    if flag.metavar == "FILE" and isinstance(value, int | float | bytes):
        return "a file's path" + " or a table" * (keyword != "config")
    return None


def _is_name(name: Any) -> bool:
    """A sheet may go by its number, and so may a column of pandas."""
    return isinstance(name, str) or (hasattr(name, "__index__") and not isinstance(name, bool))
