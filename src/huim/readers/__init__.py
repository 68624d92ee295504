"""Files, data frames and Python objects in, `Transactions` out."""

import os
from collections.abc import Iterable
from typing import Any, Unpack

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers.mappings import read_mappings
from huim.readers.per_item import read_per_item
from huim.readers.spmf import is_spmf, read_spmf
from huim.readers.streams import opened
from huim.transactions import Transactions

__all__ = ["Source", "read", "read_per_item"]

Source = Transactions | str | os.PathLike[str] | Iterable[Any] | Any


def read(source: Source, **options: Unpack[ReadOptions]) -> Transactions:
    """Read baskets from a path (`-` is standard input), a data frame, or `{item: utility}` mappings."""
    if isinstance(source, Transactions):
        return source
    if not isinstance(source, str | os.PathLike):
        return read_mappings(source)
    with opened(os.fspath(source)) as stream:
        text = stream.as_utf8(options.get("encoding"))
        if is_spmf(text):
            return read_spmf(text)
    raise InputError(f"{stream.name} is not in SPMF's format.")
