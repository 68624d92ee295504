"""Baskets that stay on the executors, and how order lines become them."""

import operator
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from huim.data.assembly import check_size, from_lines
from huim.data.catalogue import Catalogue
from huim.data.levels import expanded_baskets
from huim.data.transactions import common_divisors
from huim.readers.sales.baskets import note_on_returns
from huim.search.data import MAX_TOTAL, Baskets
from huim.search.totals import item_totals
from huim.spark.keyed_values import KeyedValues
from huim.spark.values import Block, Pair, joined, narrow
from huim.support.arrays import Array, Codes, Ints, starts_of
from huim.values.distinct import codes_in, distinct_values
from huim.values.units import rescale, too_large

BLOCK = 2_000_000  # lines
DATA, TOTALS = 0, 1
SCATTER = 0x61C8864680B583EB
"""2 ** 64 over the square of the golden ratio. Its multiples lie evenly apart."""


@dataclass(frozen=True, eq=False, repr=False)
class SparkTransactions:
    """Baskets on the executors, ready to be mined any number of times. `huim.spark.read` makes them.

    `unpersist()`, or the end of a `with` block, frees their space.
    """

    stored: KeyedValues
    catalogue: Catalogue
    notes: tuple[str, ...]
    """What the reader chose, and what it skipped."""
    size: int
    supports: Ints
    bounds: Ints
    """The gains of each item's baskets: its TWU."""
    total_utility: int | Decimal
    gains: int
    nbytes: int
    """The size of the blocks."""

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        size = f"{self.size:,} baskets, {len(self.supports):,} items"
        return f"<SparkTransactions: {size}, total utility {self.total_utility:,}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unpersist()

    @property
    def items(self) -> list[Any]:
        """The items' labels, sorted."""
        return self.catalogue.labels.to_list()

    @property
    def blocks(self) -> KeyedValues:
        return self.stored.without([TOTALS])

    @cached_property
    def divisors(self) -> Ints:
        """The greatest common divisor of each item's utilities. It takes a pass, and few queries ask."""
        n_items = len(self.catalogue)
        nothing = np.zeros(n_items, np.int64)
        each = self.blocks.map(lambda block: [(DATA, common_divisors(joined([block], n_items)))])
        [divisors] = each.merged(lambda found: [reduce(np.gcd, found, nothing)]) or [nothing]
        return np.asarray(divisors, np.int64)

    def unpersist(self) -> None:
        self.stored.free()


class Piece(NamedTuple):
    """Some lines, each as a position in `orders`, one in `labels`, and whole units of `10 ** -scale`."""

    orders: pl.DataFrame
    """Each one's `id`, and whether it `has_sale`: a line that is no return."""
    labels: pl.Series
    rows: Array
    items: Array
    units: Array
    scale: int


class Totals(NamedTuple):
    """Sums over blocks. The arrays go with the item codes."""

    baskets: int
    refunds: int
    """The baskets that have only returns."""
    net: int
    unsigned: int
    nbytes: int
    gains: int
    supports: Ints
    bounds: Ints

    def plus(self, other: "Totals") -> "Totals":
        return Totals(*map(operator.add, self, other))


def gather(
    pieces: KeyedValues, n_lines: int, catalogue: Catalogue, notes: tuple[str, ...] = (), returns: int = 0
) -> SparkTransactions:
    """Bring each order's lines together, in blocks. `catalogue` has all labels and the finest scale."""
    labels, scale, n_blocks = catalogue.labels, catalogue.scale, -(-n_lines // BLOCK)

    def build(_: int, shares: Iterator[tuple[pl.DataFrame, Block]]) -> Iterator[Pair]:
        return _stored(*_assembled(shares, len(labels), scale))

    blocks = pieces.map(lambda piece: _deal(piece, labels, scale, n_blocks)).group(n_blocks, build)
    return _summed(blocks, catalogue, notes, returns)


def expanded(data: SparkTransactions, catalogue: Catalogue, exclude: Sequence[int]) -> SparkTransactions:
    """Give each basket the categories of a `levelled` catalogue. With any other, the data stays as it is."""
    if (parents := catalogue.parents) is None:
        return data
    n_items = len(data.catalogue)
    blocks = data.blocks.map(
        lambda block: _stored(expanded_baskets(joined([block], n_items), parents, exclude))
    )
    return _summed(blocks, catalogue, data.notes)


def _stored(baskets: Baskets, refunds: int = 0) -> Iterator[Pair]:
    block = Block.holding(baskets)
    yield DATA, block
    yield TOTALS, _totals(baskets, refunds, block.nbytes)


def _summed(
    blocks: KeyedValues, catalogue: Catalogue, notes: tuple[str, ...], returns: int = 0
) -> SparkTransactions:
    """Have the executors keep the blocks, and add up their totals."""
    stored = blocks.keep()
    try:
        nothing = Totals(0, 0, 0, 0, 0, 0, *np.zeros((2, len(catalogue)), np.int64))
        [totals] = stored.without([DATA]).merged(lambda each: [reduce(Totals.plus, each, nothing)]) or [
            nothing
        ]
        check_size(totals.baskets, 0)
        if totals.unsigned >= MAX_TOTAL:
            raise too_large(catalogue.scale)
    except BaseException:
        stored.free()
        raise
    return SparkTransactions(
        stored,
        catalogue,
        notes=(*notes, *note_on_returns(returns, totals.refunds)),
        size=totals.baskets,
        supports=totals.supports,
        bounds=totals.bounds,
        total_utility=catalogue.amount(totals.net),
        gains=totals.gains,
        nbytes=totals.nbytes,
    )


def _deal(piece: Piece, labels: pl.Series, scale: int, n_blocks: int) -> Iterator[Pair]:
    """Yield each block's share of the lines, with their final codes and units, and their orders' ids."""
    homes = _checksums(piece.orders["id"]) % n_blocks
    orders = np.argsort(narrow(homes), kind="stable")
    numbers = np.empty(len(orders), np.int32)
    numbers[orders] = np.arange(len(orders))
    items = codes_in(piece.labels.cast(labels.dtype), labels).take(piece.items)
    units = piece.units.astype(np.int64)
    rescale(units, piece.scale, scale)
    starts, items, units, _ = _by_basket(numbers.take(piece.rows), items, units, len(labels), scale)
    lengths, ids = np.diff(starts), piece.orders[orders]
    for home, (first, last) in enumerate(pairwise(starts_of(np.bincount(homes)).tolist())):
        if first < last:
            entries = slice(starts[first], starts[last])
            share = Block.of(lengths[first:last], items[entries], units[entries])
            yield home, (ids[first:last], share)


def _checksums(ids: pl.Series) -> Ints:
    """Scatter the ids in the same way on every machine, which the hashes of Python and Polars do not."""
    if ids.dtype.is_integer():
        numbers: Ints = ids.cast(pl.Int64, wrap_numerical=True).to_numpy()
        return numbers * SCATTER >> 32
    return np.fromiter(map(zlib.crc32, ids.cast(pl.String).cast(pl.Binary).to_list()), np.int64, len(ids))


def _by_basket(numbers: Codes, items: Codes, units: Ints, n_items: int, scale: int) -> Baskets:
    return from_lines(numbers, starts_of(np.bincount(numbers)), items, units, n_items, scale)


def _assembled(shares: Iterator[tuple[pl.DataFrame, Block]], n_items: int, scale: int) -> tuple[Baskets, int]:
    """Join the parts of each order, and add up its lines for one item. Also count the refunds."""
    ids, blocks = zip(*shares, strict=True)
    parts, orders = joined(blocks, n_items), pl.concat(ids)
    _, numbers = distinct_values(orders["id"])
    baskets = _by_basket(
        np.repeat(numbers, np.diff(parts.starts)), parts.items, parts.utilities, n_items, scale
    )
    sales = np.bincount(numbers[orders["has_sale"].to_numpy()])
    return baskets, baskets.size - int(np.count_nonzero(sales))


def _totals(baskets: Baskets, refunds: int, nbytes: int) -> Totals:
    items = item_totals(baskets)
    return Totals(
        baskets=baskets.size,
        refunds=refunds,
        net=int(items.utilities.sum()),
        unsigned=int(np.abs(baskets.utilities).sum()),
        nbytes=nbytes,
        gains=int(items.gains.sum()),
        supports=items.counts,
        bounds=items.twu,
    )
