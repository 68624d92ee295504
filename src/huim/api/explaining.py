"""`huim.explain`."""

from typing import Unpack

from huim.analysis.explaining import explanation
from huim.analysis.named_items import with_named_categories
from huim.options import ReadOptions, as_list
from huim.options.rules import Items
from huim.options.signatures import documented
from huim.readers import Source, read
from huim.results.explanation import Explanation
from huim.support.forks import fork_safe


@fork_safe
@documented(ReadOptions)
def explain(source: Source, items: Items, **options: Unpack[ReadOptions]) -> Explanation:
    """Show why an itemset earns what it does, whether or not a search found it.

    Parameters
    ----------
    source
        Anything that `huim.read` takes. To ask several questions, read once and pass the `Transactions`.
    items
        The itemset, by labels or display names. It may have categories, where those were read.
    {options}

    Raises
    ------
    InputError
        If the data cannot be read, or could be read in more than one way.
    QueryError
        If an item is unknown, or an option is invalid.

    Examples
    --------
    >>> explain("examples/groceries.csv", ["Brie", "Red Wine"]).items["name"].to_list()
    ['Red Wine', 'Brie']
    """
    items = as_list(items)
    data = with_named_categories(read(source, options), items)
    return Explanation(**explanation(data, items), notes=(), catalogue=data.catalogue, inputs=data.inputs)
