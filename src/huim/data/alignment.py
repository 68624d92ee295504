"""Giving two sets of data the same item codes, by their labels."""

from dataclasses import replace

import numpy as np
import polars as pl

from huim.data.assembly import assemble
from huim.data.catalogue import Catalogue
from huim.data.transactions import Transactions
from huim.support.arrays import Codes


def aligned(data: Transactions, known: Catalogue) -> Transactions:
    """Return the data with the codes of a known catalogue. Items that it lacks get the codes after those."""
    if data.catalogue is known:
        return data
    catalogue, codes = _extended(known, data.catalogue)
    starts, items, utilities, _ = data.baskets
    mixed, returns = data.attributes.mixed, data.returns
    return replace(
        data,
        baskets=assemble(starts, codes[items], utilities.copy(), len(catalogue), catalogue.scale),
        catalogue=catalogue,
        attributes=data.attributes._replace(mixed=mixed._replace(items=codes[mixed.items])),
        returns=None if returns is None else returns.with_columns(item=codes[returns["item"].to_numpy()]),
    )


def _extended(known: Catalogue, other: Catalogue) -> tuple[Catalogue, Codes]:
    """Return a catalogue of all the items with the other's amounts, and the new code of each of its items."""
    texts, other_texts = known.labels.cast(pl.String), other.labels.cast(pl.String)
    is_new = ~other_texts.is_in(texts.implode())
    every_text = pl.concat([texts, other_texts.filter(is_new)])
    codes = other_texts.replace_strict(every_text, np.arange(len(every_text)), return_dtype=pl.Int32)
    labels = every_text.cast(known.labels.dtype, strict=False)
    if not labels.cast(pl.String).equals(every_text):  # A new label does not fit the known ones' type.
        labels = every_text
    names = categories = None
    if known.names is not None:
        names = pl.concat([known.names, (other_texts if other.names is None else other.names).filter(is_new)])
    if (levels := known.categories) is not None:
        theirs = levels.clear(len(other)) if other.categories is None else other.categories
        categories = pl.concat([levels, theirs.filter(is_new)], how="diagonal")[levels.columns]
    catalogue = replace(other, labels=labels, names=names, categories=categories, unit_profits=None)
    if known.levels is not None and other.levels is not None:  # Only a search needs the parents.
        catalogue = replace(
            catalogue, levels=pl.concat([known.levels, other.levels.filter(is_new)]), parents=None
        )
    return catalogue, codes.cast(pl.Int32).to_numpy()
