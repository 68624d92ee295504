"""Items that the user names, which may be categories."""

from collections.abc import Sequence

import numpy as np

from huim.data.catalogue import NO_CATEGORY, Catalogue
from huim.data.levels import expanded, levelled
from huim.data.transactions import Transactions
from huim.errors import QueryError
from huim.options import as_list
from huim.options.rules import Items
from huim.search.categories import under
from huim.support.arrays import Flags


def names_a_category(catalogue: Catalogue, labels: Items | None) -> bool:
    """Tell whether one of the labels is no item's, but a category's."""
    return catalogue.categories is not None and any(
        not catalogue.codes_matching(label) and levelled(catalogue).codes_matching(label)
        for label in as_list(labels)
    )


def with_named_categories(data: Transactions, labels: Items) -> Transactions:
    """Give the baskets their categories as further items, if one of the labels needs that."""
    return expanded(data, levelled(data.catalogue)) if names_a_category(data.catalogue, labels) else data


def relatives(catalogue: Catalogue, codes: Sequence[int]) -> Flags:
    """Mark these codes, their ancestors and their descendants. Raise if one lies under another."""
    marked, parents = np.zeros(len(catalogue), bool), catalogue.parents
    marked[list(codes)] = True
    if parents is None:
        return marked
    for code in codes:
        above = parents[code]
        while above != NO_CATEGORY:
            if above in codes:
                part, whole = catalogue.captions.gather([code, above])
                raise QueryError(f"{part} is a part of {whole}, so no itemset has both.")
            marked[above], above = True, parents[above]
    marked[under(parents, codes)] = True
    return marked
