"""Itemsets as a Spark DataFrame, with the columns and the order that `huim.mine` gives."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from huim.columns import lists, to_frame
from huim.search.data import Found
from huim.search.order import in_order
from huim.spark.bag import Bag, free, keep
from huim.spark.baskets import SparkTransactions
from huim.spark.tasks import in_batches, whole
from huim.transactions import Transactions

PARTITION = 250_000  # itemsets


def to_spark(
    data: SparkTransactions, held: list[Found], stored: list[Bag], size: int, complete: bool = True
) -> DataFrame:
    """Label and sort `size` itemsets. Unless `complete` there may be more, which are left out."""
    catalogue, n_baskets = replace(data.catalogue, unit_profits=None), len(data)
    found = in_order(list(held), len(catalogue.labels))
    table = _table(found.head(size), catalogue, n_baskets)
    if not stored or (complete and size == found.size):
        return _marked(_from_driver(data.stored.session, table.drop_columns("codes")), complete)

    def rows(batch: Found | None) -> Iterator[pa.RecordBatch]:
        if complete or batch is not None:
            yield from _table(whole(batch), catalogue, n_baskets).to_batches()

    bags = [stored[0].plus(enumerate(in_batches(found))), *stored[1:]]
    frame = reduce(lambda left, right: left.union(right), (bag.rows(rows, _schema(table)) for bag in bags))
    keys = sql.desc("utility"), sql.asc("length"), sql.asc("codes")
    frame = (frame if complete else frame.limit(size)).repartitionByRange(1 + size // PARTITION, *keys)
    return _computed(_marked(frame.sortWithinPartitions(*keys).drop("codes"), complete))


def _table(found: Found, catalogue: Transactions, n_baskets: int) -> pa.Table:
    """Return the result's columns in Spark's types, and the items' codes, which sort as their labels do."""
    frame = to_frame(found, catalogue).with_columns(
        support=found.counts / max(n_baskets, 1), codes=lists(found.starts, found.items.astype(np.int32))
    )
    texts = pl.selectors.list(pl.selectors.enum())
    table = frame.cast({texts: pl.List(pl.String)}).to_arrow()
    return table.cast(pa.schema((field.name, _plain(field.type)) for field in table.schema))


def _plain(kind: pa.DataType) -> pa.DataType:
    """Return the Arrow type with the 32-bit offsets that Spark expects."""
    if pa.types.is_large_list(kind):
        return pa.list_(_plain(kind.value_type))
    return {pa.large_string(): pa.string(), pa.large_binary(): pa.binary()}.get(kind, kind)


def _schema(table: pa.Table) -> StructType:
    return from_arrow_schema(table.schema, prefer_timestamp_ntz=True)


def _from_driver(session: SparkSession, table: pa.Table) -> DataFrame:
    return session.createDataFrame(table if table.num_rows else [], _schema(table))


def _marked(frame: DataFrame, complete: bool) -> DataFrame:
    return frame if complete else frame.withColumn("complete", sql.lit(False))


def _computed(frame: DataFrame) -> DataFrame:
    """Fill a frame's cache, so that what it was made from can be freed."""
    try:
        if keep(frame):
            frame.count()
    except BaseException:
        free(frame)
        raise
    return frame
