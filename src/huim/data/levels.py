"""Categories as further items, so that the search and the measures need not tell the two apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from huim.data.assembly import MAX_ENTRIES
from huim.data.catalogue import NO_CATEGORY, Catalogue
from huim.data.transactions import Transactions
from huim.errors import InputError, QueryError
from huim.search.categories import under, with_categories
from huim.search.data import MAX_TOTAL, Baskets
from huim.search.prepare import without
from huim.support.arrays import Ints
from huim.support.forks import fork_safe

ITEM_LEVEL = "item"

_LEVELLED: WeakKeyDictionary[Catalogue, Catalogue] = WeakKeyDictionary()


def levelled(catalogue: Catalogue) -> Catalogue:
    """Return the catalogue with a code for each category too, level by level from the finest."""
    if catalogue.categories is None:
        raise QueryError("`levels` needs categories. Name their columns with `category`, or give `taxonomy`.")
    if catalogue not in _LEVELLED:
        _LEVELLED[catalogue] = _levelled(catalogue, catalogue.categories)
    return _LEVELLED[catalogue]


def expanded(data: Transactions, catalogue: Catalogue, exclude: Sequence[int] = ()) -> Transactions:
    """Give each basket the categories of a `levelled` catalogue. With any other, the data stays as it is."""
    if catalogue.parents is None or catalogue.paths is None:
        return data
    baskets = expanded_baskets(data.baskets, catalogue.parents, exclude)
    check_total(len(baskets.items), int(np.abs(data.baskets.utilities).sum()), catalogue)
    excluded = tuple(catalogue.paths[code] for code in exclude)
    return replace(data, baskets=baskets, catalogue=catalogue, without_categories=data, excluded=excluded)


def expanded_baskets(baskets: Baskets, parents: Ints, exclude: Sequence[int]) -> Baskets:
    """What is excluded goes first, so that no category earns it."""
    items = [code for code in under(parents, exclude) if code < baskets.n_items]
    return with_categories(without(baskets, items), parents)


def check_total(entries: int, unsigned: int, catalogue: Catalogue) -> None:
    """Refuse data whose lines or amounts, counted once at each level, pass the limits."""
    assert catalogue.level_numbers is not None
    if entries > MAX_ENTRIES or unsigned * (int(catalogue.level_numbers.max(initial=0)) + 1) >= MAX_TOTAL:
        raise InputError("With `levels`, each line counts once at every level, and these pass the limits.")


@fork_safe
def _levelled(catalogue: Catalogue, columns: pl.DataFrame) -> Catalogue:
    _check_finest_first(columns)
    parents, paths, levels, sizes = np.full(len(catalogue), NO_CATEGORY), [], [], [len(catalogue)]
    highest = np.arange(len(catalogue))  # each item's highest ancestor so far, or itself
    for place, level in enumerate(columns.columns):
        numbers = catalogue.category_codes(level)
        items = np.flatnonzero(numbers != NO_CATEGORY)
        _, firsts, own = np.unique(numbers[items], return_index=True, return_inverse=True)
        found = [[name for name in row if name is not None] for row in columns[items[firsts], place:].rows()]
        order = sorted(range(len(found)), key=found.__getitem__)
        codes = len(parents) + np.argsort(order)[own]
        parents = np.concatenate([parents, np.full(len(found), NO_CATEGORY)])
        parents[highest[items]], highest[items] = codes, codes
        paths += [found[number] for number in order]
        levels += [level] * len(found)
        sizes.append(len(found))
    labels = catalogue.labels.cast(pl.String)
    whole_paths = ["\0".join([level, *path]) for path, level in zip(paths, levels, strict=True)]
    names = [f"{path[0]} ({level})" for path, level in zip(paths, levels, strict=True)]
    return replace(
        catalogue,
        labels=pl.concat([labels, pl.Series(_labels(paths, levels, labels.to_list()), dtype=pl.String)]),
        names=pl.concat(
            [labels if catalogue.names is None else catalogue.names, pl.Series(names, dtype=pl.String)]
        ),
        categories=None,
        unit_profits=None,
        parents=parents,
        level_numbers=np.repeat(np.arange(len(sizes)), sizes),
        paths=pl.concat([labels, pl.Series(whole_paths, dtype=pl.String)]),
        levels=pl.Series([ITEM_LEVEL] * len(catalogue) + levels, dtype=pl.String),
    )


def _check_finest_first(columns: pl.DataFrame) -> None:
    for finer, coarser in pairwise(columns.columns):
        pairs = columns[finer, coarser].drop_nulls().unique()
        if pairs[coarser].is_unique().all() and 1 < pairs[finer].n_unique() < len(pairs):
            raise QueryError(f"`category` takes the finest first, so give {coarser!r} before {finer!r}.")


def _labels(paths: list[list[str]], levels: list[str], of_items: list[str]) -> list[str]:
    """A category's label is its name. Where that is shared, it is its path, and then with its level too."""
    labels = [path[0] for path in paths]
    from_the_top = [" > ".join(reversed(path)) for path in paths]
    for longer in (
        from_the_top,
        [f"{path} ({level})" for path, level in zip(from_the_top, levels, strict=True)],
    ):
        uses = Counter([*of_items, *labels])
        labels = [label if uses[label] == 1 else other for label, other in zip(labels, longer, strict=True)]
    if shared := [label for label, uses in Counter([*of_items, *labels]).items() if uses > 1]:
        raise InputError(
            f"Two categories cannot be told apart: both are {shared[0]!r}. Fill in their parents."
        )
    return labels
