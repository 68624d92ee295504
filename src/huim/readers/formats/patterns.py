"""What gives away lines of sales, where there is no header to say so."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

FIGURES = re.compile(r"\W*[0-9][-0-9.,:/ T]*\W*")
"""A number, an amount or a date."""
UNNAMED_LINES = (
    'look like lines of sales. Name their columns, as in `order="column 1", item="column 2"`. '
    'If each is a basket of items, give `shape="baskets"`.'
)


def looks_like_lines(rows: Sequence[Sequence[str]]) -> bool:
    """Whether rows have a column of words beside one of figures, or begin with an order's id."""
    rows = [row for row in rows if len(row) > 1]
    columns = list(zip(*rows, strict=False))
    if len(rows) < 2 or len(columns) < 2:
        return False
    shares = [sum(bool(FIGURES.fullmatch(cell)) for cell in column) / len(column) for column in columns]
    if max(shares) > 0.9 and min(shares) < 0.1:
        return True
    is_even = len(set(map(len, rows))) == 1 and len(columns) <= 12
    return (
        is_even and is_order_id(columns[0]) and any(not set(columns[0]) & set(other) for other in columns[1:])
    )


def is_order_id(column: Sequence[Any]) -> bool:
    """Whether several values each fill one run of rows, as the ids of orders with some lines each do."""
    runs = [str(value) for value, _ in groupby(column)]
    is_grouped = 3 <= len(runs) == len(set(runs)) <= 0.75 * len(column)
    return is_grouped and all(re.search("[0-9]", value) for value in runs)
