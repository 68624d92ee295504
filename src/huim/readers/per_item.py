"""Tables with one amount per item: thresholds and prices."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import polars as pl

from huim.errors import InputError
from huim.options import PerItem
from huim.readers.mappings import number_text
from huim.readers.streams import opened


def read_per_item(source: PerItem, what: str) -> dict[Any, Decimal]:
    """Return each item's amount, from a mapping or a table. `what` is the keyword, for messages."""
    if not isinstance(source, Mapping):
        with opened(str(source)) as stream:
            source = dict(pl.read_csv(stream.read(), infer_schema=False).rows())
    return {item: _exact(amount, item, what) for item, amount in source.items()}


def _exact(amount: Any, item: Any, what: str) -> Decimal:
    try:
        if (number := Decimal(number_text(amount))).is_finite():
            return number
    except InvalidOperation:
        pass
    raise InputError(f"`{what}` gives {amount!r:.60} for item {item!r}, which is not a number.")
