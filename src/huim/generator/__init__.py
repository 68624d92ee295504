"""Synthetic baskets in the manner of IBM's Quest generator (Agrawal and Srikant, 1994), with utilities."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from numbers import Integral, Real

import numpy as np
import polars as pl
from numpy.random import RandomState  # Unlike `Generator`, it gives the same numbers in every release.

from huim.data.assembly import MAX_ENTRIES, assemble
from huim.data.catalogue import Catalogue
from huim.data.transactions import Transactions, plain_transactions
from huim.errors import LimitError, QueryError
from huim.generator.kernels import Assortment, fill_baskets, link_patterns
from huim.search.data import Baskets
from huim.support.arrays import Ints, starts_of
from huim.support.machine import free_memory
from huim.support.threads import in_threads

PIECE = 1 << 19
"""About how many entries are drawn from one seed, so that the number of threads makes no difference."""

MAX_PRICE = 1000
TICKETS_PER_PATTERN = 8


@dataclass(frozen=True)
class Recipe:
    """The options, checked and with their defaults."""

    baskets: int = 100_000
    items: int = 1000
    basket_length: float = 10
    pattern_length: float = 4
    patterns: int | None = None
    max_quantity: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        _check("baskets", self.baskets, Integral, 1, MAX_ENTRIES)
        _check("items", self.items, Integral, 1, 10**8)
        _check("basket_length", self.basket_length, Real, 1, MAX_ENTRIES)
        _check("pattern_length", self.pattern_length, Real, 1, MAX_ENTRIES)
        _check("patterns", self.n_patterns, Integral, 1, 2 * 10**8)
        _check("max_quantity", self.max_quantity, Integral, 1, 10**6)
        _check("seed", self.seed, Integral, 0, 2**32 - 1)
        if self.basket_length > self.items:
            raise QueryError(f"`basket_length` is {self.basket_length:g}, but `items` is only {self.items}.")
        if max(self.baskets * self.basket_length, self.n_patterns * self.pattern_length) > MAX_ENTRIES:
            raise QueryError(f"The baskets or patterns would have over {MAX_ENTRIES:,} lines, the limit.")

    @property
    def n_patterns(self) -> int:
        return 2 * self.items if self.patterns is None else self.patterns

    @property
    def n_bytes(self) -> float:
        """Roughly the most memory that generating takes."""
        assortment = 200 * self.items + self.n_patterns * (80 + 24 * self.pattern_length)
        return assortment + self.baskets * (24 + 12 * self.basket_length)


def generate(recipe: Recipe) -> Transactions:
    """Make baskets out of recurring patterns."""
    if recipe.n_bytes > (free := free_memory()):
        needs = f"{recipe.n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free"
        raise LimitError(f"This data needs about {needs}. Ask for fewer `baskets` or `items`.")
    random = RandomState(recipe.seed)
    assortment = _assortment(recipe, random)
    baskets, sold = _baskets(recipe, assortment, random)
    labels = pl.Series("item", sold + 1).cast(pl.String)
    return plain_transactions(
        baskets, Catalogue(labels, unit_profits=tuple(map(Decimal, assortment.prices[sold].tolist())))
    )


def _check(name: str, value: float, kind: type, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, kind) or not least <= value <= most:
        what = "a whole number" if kind is Integral else "a number"
        raise QueryError(f"`{name}` must be {what} from {least} to {most:,}, not {value!r}.")


def _lengths(mean: float, size: int, most: int, random: RandomState) -> Ints:
    return np.minimum(1 + random.poisson(mean - 1, size), most)


def _assortment(recipe: Recipe, random: RandomState) -> Assortment:
    n_items, n_patterns = recipe.items, recipe.n_patterns
    prices = random.lognormal(2, 1, n_items).round().clip(1, MAX_PRICE).astype(np.int64)
    lengths = _lengths(recipe.pattern_length, n_patterns, n_items, random)
    starts = starts_of(lengths)
    shared = (random.exponential(0.5, n_patterns) * lengths).round().astype(np.int64)
    # Every item is drawn twice before popularity decides, so that nearly all of them are sold.
    popularity = random.exponential(size=n_items)
    draws = random.choice(n_items, max(0, starts[-1] - 2 * n_items), p=popularity / popularity.sum())
    pool = random.permutation(np.concatenate([np.arange(n_items), np.arange(n_items), draws]))
    members = pool[: starts[-1]].astype(np.int32)
    link_patterns(starts, members, shared)
    weights = np.ceil(random.exponential(TICKETS_PER_PATTERN, n_patterns)).astype(np.int64)
    tickets = np.repeat(np.arange(n_patterns, dtype=np.int32), weights)
    corruption = (random.normal(0.5, 0.1**0.5, n_patterns).clip(0, 0.9) * 100).astype(np.uint8)
    return Assortment(starts, members, tickets, corruption, prices, recipe.max_quantity)


def _baskets(recipe: Recipe, assortment: Assortment, random: RandomState) -> tuple[Baskets, Ints]:
    """Return the baskets, and the assortment's number of each item that is in some basket."""
    starts = starts_of(_lengths(recipe.basket_length, recipe.baskets, recipe.items, random))
    items, utilities = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int64)
    cuts = [0, *np.searchsorted(starts, range(PIECE, starts[-1], PIECE)).tolist(), recipe.baskets]
    seeds = random.randint(2**63, size=(len(cuts) - 1, 1), dtype=np.int64)

    def fill(piece: tuple[tuple[int, int], Ints]) -> Ints:
        (first, last), seed = piece
        last_basket = np.full(recipe.items, -1, np.int32)
        fill_baskets(
            assortment, seed.view(np.uint64), starts[first : last + 1], items, utilities, last_basket
        )
        return np.flatnonzero(last_basket >= 0)

    is_sold = np.zeros(recipe.items, np.bool_)
    for sold in in_threads(fill, zip(pairwise(cuts), seeds, strict=True)):
        is_sold[sold] = True
    codes = np.cumsum(is_sold, dtype=np.int32) - 1
    for begin in range(0, len(items), PIECE):
        items[begin : begin + PIECE] = codes[items[begin : begin + PIECE]]
    return assemble(starts, items, utilities, int(is_sold.sum()), 0), np.flatnonzero(is_sold)
