"""Generated baskets as the text of an SPMF file or as a table of order lines, a piece at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from huim.data.transactions import Transactions
from huim.generator import PIECE
from huim.generator.kernels import spell_baskets
from huim.support.arrays import Bytes, Ints
from huim.support.threads import in_threads

BYTES_PER_NUMBER = 20


def spmf_text(generated: Transactions) -> Iterator[Bytes]:
    """Yield lines of the form `3 5 9:12:2 4 6`."""
    starts, items, utilities, _ = generated.baskets
    ids = generated.catalogue.labels.cast(pl.Int64).to_numpy()

    def spell(cut: tuple[int, int]) -> Bytes:
        first, last = cut
        text = np.empty(BYTES_PER_NUMBER * (2 * (starts[last] - starts[first]) + last - first), np.uint8)
        return text[spell_baskets(starts[first : last + 1], items, utilities, ids, text) :]

    return in_threads(spell, _cuts(starts))


def order_lines(generated: Transactions) -> Iterator[pl.DataFrame]:
    """Yield frames with the columns `order_id`, `item`, `quantity` and `unit_price`."""
    starts, items, utilities, _ = generated.baskets
    ids = generated.catalogue.labels.cast(pl.Int32).to_numpy()
    prices = np.array(generated.catalogue.unit_profits, np.int32)

    def lines(cut: tuple[int, int]) -> pl.DataFrame:
        first, last = cut
        entries = slice(starts[first], starts[last])
        orders = np.arange(first, last, dtype=np.int32) + 1
        price = prices[items[entries]]
        return pl.DataFrame(
            {
                "order_id": np.repeat(orders, np.diff(starts[first : last + 1])),
                "item": ids[items[entries]],
                "quantity": utilities[entries].astype(np.int32) // price,
                "unit_price": price,
            }
        )

    return in_threads(lines, _cuts(starts))


def _cuts(starts: Ints) -> Iterator[tuple[int, int]]:
    return pairwise(np.unique(np.searchsorted(starts, [*range(0, starts[-1], PIECE), starts[-1]])).tolist())
