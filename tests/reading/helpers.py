"""Small files and plain answers for the readers' tests."""

import textwrap
from decimal import Decimal
from itertools import pairwise


def baskets(data):
    """Return each basket as `{label: amount}`."""
    starts, items, utilities, _ = data.baskets
    labels = data.items
    return [
        {labels[items[entry]]: data.catalogue.amount(int(utilities[entry])) for entry in range(first, last)}
        for first, last in pairwise(starts)
    ]


def exact(*expected):
    """Write baskets with floats, and compare them as decimals."""
    return [{item: Decimal(str(amount)) for item, amount in basket.items()} for basket in expected]


def save(folder, text, name="sales.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
    return path
