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
    keys, other_keys = (
        (texts, other_texts) if known.paths is None or other.paths is None else (known.paths, other.paths)
    )
    is_new = ~other_keys.is_in(keys.implode())
    every_key, new_texts = pl.concat([keys, other_keys.filter(is_new)]), other_texts.filter(is_new)
    codes = other_keys.replace_strict(every_key, np.arange(len(every_key)), return_dtype=pl.Int32)
    # A new item may be called what a known category is.
    every_text = pl.concat(
        [texts, (new_texts + " (new)").zip_with(new_texts.is_in(texts.implode()), new_texts)]
    )
    labels = every_text.cast(known.labels.dtype, strict=False)
    if not labels.cast(pl.String).equals(every_text):  # A new label does not fit the known ones' type.
        labels = every_text
    names = categories = None
    if known.names is not None:
        names = pl.concat([known.names, (other_texts if other.names is None else other.names).filter(is_new)])
    if (columns := known.categories) is not None:
        theirs = columns.clear(len(other)) if other.categories is None else other.categories
        categories = pl.concat([columns, theirs.filter(is_new)], how="diagonal")[columns.columns]
    catalogue = replace(other, labels=labels, names=names, categories=categories, unit_profits=None)
    if known.levels is not None and other.levels is not None:  # Only a search needs the parents.
        levels = pl.concat([known.levels, other.levels.filter(is_new)])
        catalogue = replace(catalogue, levels=levels, paths=every_key, parents=None, level_numbers=None)
    return catalogue, codes.cast(pl.Int32).to_numpy()
