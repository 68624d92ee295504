"""The keywords of `huim.mine`, `huim.count` and `huim.stream`."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypedDict

from huim.options.flag import Amount, Flag, PerItem

KINDS = ("all", "closed", "maximal")
LEVELS = ("mixed", "same")
ALGORITHMS = ("auto", "hui-miner", "fhm", "eahui", "peahui", "mhui", "smhui", "fmhui", "sfmhui")
DEFAULT_MAX_RESULTS = 20_000_000


class QueryOptions(TypedDict, total=False):
    """Which itemsets to find."""

    min_utility: Annotated[
        Amount | None, Flag("Least utility: an amount, or a percentage of all gains such as 1%.", "AMOUNT")
    ]
    top_k: Annotated[int | None, Flag("Keep the K best of what the other options select.", "K", int)]
    min_support: Annotated[
        Amount | None,
        Flag("Least number of baskets, or a share of them such as 2% or 0.02. 1.0 is every basket.", "N"),
    ]
    min_length: Annotated[int | None, Flag("Least number of items.", "N", int)]
    max_length: Annotated[int | None, Flag("Greatest number of items.", "N", int)]
    include: Annotated[
        Iterable[Any] | int | None,
        Flag("An item that every itemset has. With `levels`, also a category.", "ITEM", repeated=True),
    ]
    exclude: Annotated[
        Iterable[Any] | int | None, Flag("An item or a category to leave out.", "ITEM", repeated=True)
    ]
    min_bond: Annotated[
        Amount | None, Flag("Least share of the baskets with any of the items that have them all.", "SHARE")
    ]
    kind: Annotated[
        Literal["all", "closed", "maximal"] | None,
        Flag(
            "closed: no superset is in the same baskets. maximal: no superset passes the other options.",
            choices=KINDS,
        ),
    ]
    levels: Annotated[
        Literal["mixed", "same"] | None,
        Flag(
            "Mine categories too. mixed: items and categories together. same: each level by itself.",
            choices=LEVELS,
        ),
    ]
    average: Annotated[
        bool | None, Flag("Go by the utility per item: thresholds, top k and order.", type=bool)
    ]
    item_min_utility: Annotated[
        PerItem | None,
        Flag("A table of item and min_utility. An itemset needs the least among its items.", "FILE"),
    ]
    beta: Annotated[
        Amount | None, Flag("Give each item the threshold max(beta x its unit profit, glmu).", "NUMBER")
    ]
    glmu: Annotated[Amount | None, Flag("The least threshold that beta can give.", "AMOUNT")]


class RunOptions(TypedDict, total=False):
    """How to run the search."""

    algorithm: Annotated[
        str | None, Flag("auto is the fastest; the others are the published ones.", choices=ALGORITHMS)
    ]
    threads: Annotated[
        int | None, Flag("How many threads search. Default: the cores that this process may use.", "N", int)
    ]
    max_results: Annotated[
        int | None,
        Flag(
            "Stop with an error past this many itemsets. Default: 20 million where they are held.", "N", int
        ),
    ]
    time_limit: Annotated[float | None, Flag("Stop with an error after this long.", "SECONDS", float)]
    progress: Annotated[bool | None, Flag("Show a bar on long runs.", type=bool)]
