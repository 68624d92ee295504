"""Categories given as lines of `child,parent`, as SPMF has them."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from huim.data.catalogue import Catalogue
from huim.data.filters import filters_in
from huim.errors import InputError
from huim.options import ReadOptions, as_list
from huim.readers.formats.delimited import SEPARATORS
from huim.readers.formats.sources import open_table
from huim.readers.formats.table import side_options
from huim.support.wording import listed
from huim.values.labels import NO_VALUE, label_text

MOST_LEVELS = 100


def with_taxonomy(catalogue: Catalogue, source: Any, options: ReadOptions) -> Catalogue:
    """Read the taxonomy and apply it. One that fits no item is a mistake, unless a filter chose them."""
    parents = _parents(source, options)
    if (
        len(catalogue)
        and parents.keys().isdisjoint(catalogue.labels.cast(pl.String))
        and not filters_in(options)
    ):
        raise InputError(f"`taxonomy` has none of the items, such as {catalogue.labels[0]!r}, as a child.")
    return with_parents(catalogue, parents)


def with_parents(catalogue: Catalogue, parents: Mapping[str, str]) -> Catalogue:
    """Give the items their categories, in columns that count down to `level 1`, the top."""
    labels = catalogue.labels.cast(pl.String).to_list()
    if both := sorted(set(labels).intersection(parents.values())):
        raise InputError(f"`taxonomy` makes {listed(both, 5)} a parent, but the baskets have it as an item.")
    paths = {parent: _path(parent, parents) for parent in set(parents.values())}
    of_items = [paths[parents[label]] if label in parents else [] for label in labels]
    depth = max([1, *map(len, of_items)])
    levels = {
        f"level {level + 1}": pl.Series(
            [path[level] if level < len(path) else None for path in of_items], dtype=pl.String
        )
        for level in reversed(range(depth))
    }
    return replace(catalogue, categories=pl.DataFrame(levels), taxonomy=parents)


def _parents(source: Any, options: ReadOptions) -> dict[str, str]:
    if isinstance(source, Mapping):
        if several := [child for child, parent in source.items() if len(as_list(parent)) > 1]:
            raise InputError(f"`taxonomy` gives {several[0]!r} a list. Give each child its one parent.")
        pairs = [
            (str(child), str(one).strip()) for child, parent in source.items() for one in as_list(parent)
        ]
    else:
        table = open_table(source, side_options(options), SEPARATORS + " ")
        if len(table.headers) != 2:
            raise InputError(
                f"`taxonomy` needs two columns, child and parent, but has {listed(table.headers)}."
            )
        pairs = pl.DataFrame([label_text(column) for column in table.load(table.headers)]).drop_nulls().rows()
        # A first line of words looks like a header. If it is one, it names no item and does no harm.
        if isinstance(source, str | os.PathLike) and not re.fullmatch("column [12]", table.headers[0]):
            pairs.append((table.headers[0], table.headers[1]))
    parents: dict[str, str] = {}
    for child, parent in pairs:
        if re.fullmatch(f"{NO_VALUE}|-*", parent, re.IGNORECASE):
            continue
        if parents.setdefault(child, parent) != parent:
            raise InputError(f"`taxonomy` gives {child!r} two parents: {parents[child]!r} and {parent!r}.")
    return parents


def _path(category: str, parents: Mapping[str, str]) -> list[str]:
    """Return the categories from the top down to this one."""
    path = [category]
    while (parent := parents.get(path[-1])) is not None:
        if parent in path:
            raise InputError(f"`taxonomy` has a loop: {parent!r} is its own ancestor.")
        if len(path) == MOST_LEVELS:
            raise InputError(f"`taxonomy` has more than {MOST_LEVELS} levels, which is the limit.")
        path.append(parent)
    return path[::-1]
