"""Several sets of data as the groups of one, with their items matched by label."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from huim.analysis.comparison.groups import Grouping, side_by_side
from huim.data.alignment import aligned
from huim.data.attributes import Attributes, AttributeTable
from huim.data.catalogue import Catalogue
from huim.data.transactions import Transactions
from huim.errors import InputError
from huim.search.data import MAX_TOTAL, Baskets
from huim.values.labels import label_order
from huim.values.units import too_large


def grouping_of(sources: Mapping[Any, Transactions]) -> Grouping:
    """Make a group of each source, in the order given."""
    catalogue = _catalogue_of_all(sources)
    parts = [aligned(source, catalogue) for source in sources.values()]
    baskets = _at_one_scale(parts, catalogue.scale)
    files = ", ".join(dict.fromkeys(part.source for part in parts if part.source))
    whole = Transactions(baskets, catalogue, _customers_of_all(parts), source=files or None)
    are_numbers = all(type(name) is int for name in sources)
    names = pl.Series("group", [name if are_numbers else str(name) for name in sources])
    notes = _about_unlike_amounts(sources)
    return Grouping(
        "source", names, parts, whole, baskets, np.zeros(len(parts), bool), is_sequence=True, notes=notes
    )


def _catalogue_of_all(sources: Mapping[Any, Transactions]) -> Catalogue:
    for name, source in sources.items():
        if not len(source.baskets.items):
            raise InputError(f"There is nothing to compare: {name!r} has no sales.")
    (first_name, first), *others = sources.items()
    known = first.catalogue
    for name, other in others:
        both = aligned(other, known).catalogue
        if len(both) == len(known) + len(other.catalogue):
            raise InputError(
                f"{name!r} has none of the same items: it has {other.catalogue.labels[0]!r} where "
                f"{first_name!r} has {known.labels[0]!r}. Check that `item` names the same kind of column."
            )
        known = both
    order, every = label_order(known.labels), [source.catalogue for source in sources.values()]
    kinds, currencies = {one.utility_kind for one in every}, {one.currency for one in every} - {None}
    return Catalogue(
        known.labels[order],
        max(one.scale for one in every),
        names=None if known.names is None else known.names[order],
        categories=None if known.categories is None else known.categories[order],
        utility_kind=kinds.pop() if len(kinds) == 1 else "utility",
        currency=currencies.pop() if len(currencies) == 1 else None,
    )


def _at_one_scale(parts: Sequence[Transactions], scale: int) -> Baskets:
    scaled = [(part.baskets, 10 ** (scale - part.catalogue.scale)) for part in parts]
    if sum(max(1, int(np.abs(one.utilities).sum())) * factor for one, factor in scaled) >= MAX_TOTAL:
        raise too_large(scale)
    return side_by_side([one._replace(utilities=one.utilities * factor) for one, factor in scaled])


def _customers_of_all(parts: Sequence[Transactions]) -> Attributes:
    """Keep the baskets' customers. One label is one customer, whichever source has it."""
    if not any(part.attributes.table.customer for part in parts):
        return Attributes.none(sum(map(len, parts)))
    labels = pl.concat(
        table.labels(table.customer).cast(pl.String).gather(rows).rename("customer")
        if table.customer
        else pl.Series("customer", dtype=pl.String).clear(len(rows))
        for table, rows, _ in (part.attributes for part in parts)
    )
    return Attributes(AttributeTable(labels.to_frame(), "customer"), np.arange(len(labels), dtype=np.int32))


def _about_unlike_amounts(sources: Mapping[Any, Transactions]) -> tuple[str, ...]:
    kinds = {source.utility_kind for source in sources.values()} - {"utility"}
    currencies = {source.currency for source in sources.values() if source.currency}
    return tuple(
        f"The sources' amounts are {' and '.join(sorted(unlike))}, and none was converted. "
        "The rates can be compared, but not the money."
        for unlike in (kinds, currencies)
        if len(unlike) > 1
    )
