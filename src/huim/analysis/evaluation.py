"""Counting what was found in one set of data in another."""

from huim.analysis.index import Index
from huim.data.alignment import aligned
from huim.data.catalogue import Catalogue
from huim.data.levels import expanded, levelled
from huim.data.transactions import Transactions
from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers import Source, read
from huim.search.data import Found, code_type


def in_codes_of(first: Transactions, source: Source, options: ReadOptions) -> Transactions:
    """Read other data, and give it the codes of the first, with its categories if those have codes."""
    data = comparable(source, options, first.plain.catalogue)
    if first.plain is first:
        return data
    catalogue = levelled(data.catalogue)
    left_out = [code for label in first.excluded for code in catalogue.codes_matching(label)]
    return aligned(expanded(data, catalogue, left_out), first.catalogue)


def comparable(source: Source, options: ReadOptions, known: Catalogue) -> Transactions:
    """Read other data, and give it the item codes of the known catalogue."""
    other = read(source, options).plain
    data = aligned(other, known)
    if len(known) and len(other.catalogue) and len(data.catalogue) == len(known) + len(other.catalogue):
        raise InputError(
            f"The other data has none of the same items: it has {other.catalogue.labels[0]!r} where the "
            f"first has {known.labels[0]!r}. Check that `item` names the same kind of column."
        )
    return data


def recount(found: Found, data: Transactions, threads: int) -> Found:
    """Return the same itemsets with their counts and utilities in data that has the same item codes."""
    counts, utilities = Index(data.baskets, found.items, threads).tally(found.starts, found.items)
    items = found.items.astype(code_type(data.baskets.n_items), copy=False)
    return Found(found.starts, items, utilities, counts.astype(found.counts.dtype))
