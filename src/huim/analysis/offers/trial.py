"""Trying offers on later baskets: hide one item of each, and see whether the offers for the rest name it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from huim.analysis.offers.picking import UNUSED, pick, pick_best_sellers
from huim.analysis.offers.recommender import Recommender
from huim.analysis.offers.sales import capped, quiz, sales_of
from huim.data.transactions import Transactions
from huim.errors import InputError
from huim.support.arrays import Array

MOST_CARTS = 20_000
MONEY_CAP = 0.99
CLEAR = 2
"""A difference of this many standard errors is not put down to chance."""


@dataclass(frozen=True, eq=False, repr=False)
class TrialRecord:
    frame: pl.DataFrame
    """A row for the offers and one for best sellers: `method`, `carts`, `hits`, `money` and `coverage`."""
    transactions: Transactions
    """The later baskets."""
    notes: tuple[str, ...] = ()


def try_on(
    later: Transactions, recommender: Recommender, n: int, rank: str, threads: int
) -> tuple[pl.DataFrame, str]:
    """Return the figures and a verdict. The later data has the recommender's item codes, and then its own."""
    sales, n_known = sales_of(later), len(recommender.may_offer)
    is_goods = np.append(recommender.may_offer, np.ones(sales.n_items - n_known, bool))
    carts, hidden, amounts = quiz(sales.only(is_goods[sales.items]), MOST_CARTS)
    if not carts.size:
        raise InputError("The offers cannot be tried: none of the later baskets has two or more items.")
    carts, amounts = carts.only(carts.items < n_known), capped(amounts, MONEY_CAP)
    rows, outcomes = [], []
    for method, how in (("offers", pick), ("best sellers", pick_best_sellers)):
        picks = recommender.serve(carts.starts, carts.items, n, threads, how)
        is_used = picks["basis"] != UNUSED
        hits = (is_used & (picks["offer"] == hidden[:, None])).any(axis=1)
        coverage = len(np.unique(picks["offer"][is_used])) / max(
            1, len(recommender.model.fallback.best_sellers)
        )
        rows.append((method, carts.size, hits.mean(), (hits * amounts).mean(), coverage))
        outcomes.append(hits * (amounts if rank == "money" else 1.0))
    frame = pl.DataFrame(rows, ["method", "carts", "hits", "money", "coverage"], orient="row")
    return frame, _verdict(outcomes[0], outcomes[1], rank)


def _verdict(offers: Array, best_sellers: Array, rank: str) -> str:
    leads = offers - best_sellers
    if len(leads) < 10 or abs(leads.mean()) <= CLEAR * leads.std(ddof=1) / len(leads) ** 0.5:
        return f"In {rank}, the offers and plain best sellers differ by no more than chance would make them."
    if leads.mean() < 0:
        return f"In {rank}, plain best sellers did better than the offers."
    if best_sellers.sum() <= 0:
        return f"In {rank}, the offers did better than plain best sellers."
    return f"The offers got {offers.sum() / best_sellers.sum():.2f} times the {rank} of plain best sellers."
