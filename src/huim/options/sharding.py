"""The keywords that only `huim.spark` takes."""

from typing import Annotated, TypedDict

from huim.options import Flag, Options


class ShardOptions(TypedDict, total=False):
    """How to split the search on Spark."""

    shards: Annotated[
        int | None, Flag("Split the search into about this many at least. Default: 4 a core.", "N", int)
    ]
    shard_memory: Annotated[
        int | str | None, Flag("The memory that one shard's search may take. Default: 600MB.", "SIZE")
    ]


class SparkOptions(Options, ShardOptions, total=False):
    """All that `huim.spark.mine` and `huim.spark.count` take."""
