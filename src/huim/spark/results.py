"""Itemsets as a Spark DataFrame, with the columns and the order that `huim.mine` gives."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from huim.data.columns import to_frame
from huim.search.data import Found, code_type
from huim.search.order import in_order
from huim.spark.baskets import SparkTransactions
from huim.spark.keyed_values import KeyedValues, free, keep
from huim.spark.search import Search
from huim.spark.tasks import in_batches, whole
from huim.support.arrays import starts_of

PARTITION = 250_000  # itemsets
CODES = "units long, length long, codes array<int>, count int"


def to_spark(data: SparkTransactions, search: Search, size: int, complete: bool = True) -> DataFrame:
    """Sort and label `size` itemsets. Unless `complete` there may be more, which are left out."""
    found, framed, n_items = _held(search), _framing(data, search), len(data.catalogue)
    table = _table(framed(found.head(size)))
    if not search.stored or size == found.size:
        return _marked(_from_driver(data.stored.session, table), complete)

    def label(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from _table(framed(_from_rows(batch, n_items))).to_batches()

    rows = _sorted(found, search, size, complete)
    return _computed(_marked(rows.mapInArrow(label, _schema(table)), complete))


def to_frames(data: SparkTransactions, search: Search) -> Iterator[pl.DataFrame]:
    """Sort the itemsets, and fetch and label one partition at a time."""
    found, n_items = _held(search), len(data.catalogue)
    batches: Iterable[Found] = [found]
    if search.size > found.size:
        rows = _sorted(found, search, search.size, complete=True)
        batches = KeyedValues.of(
            rows, lambda batches: ((0, _from_rows(batch, n_items)) for batch in batches)
        ).in_turn()
    return map(_framing(data, search), batches)


def _held(search: Search) -> Found:
    return in_order(list(search.held), len(search.goal.thresholds), average=search.goal.average)


def _framing(data: SparkTransactions, search: Search) -> Callable[[Found], pl.DataFrame]:
    """Return the function that labels itemsets. It goes to the executors, so it holds only what it needs."""
    catalogue = replace(data.catalogue, unit_profits=None, categories=None, taxonomy=None, paths=None)
    return partial(to_frame, catalogue=catalogue, n_baskets=len(data), average=search.goal.average)


def _sorted(found: Found, search: Search, size: int, complete: bool) -> DataFrame:
    """Return a row of codes for each itemset, in result order. Codes sort as labels do, and are smaller."""
    stored = search.stored

    def to_rows(batch: Found | None) -> list[pa.RecordBatch]:
        return [_to_rows(whole(batch))] if complete or batch is not None else []

    outputs = [stored[0].plus(enumerate(in_batches(found))), *stored[1:]]
    rows = reduce(lambda left, right: left.union(right), (output.rows(to_rows, CODES) for output in outputs))
    # An average sorts exactly as its whole part and then the rest, a small fraction that a float can hold.
    average = [sql.expr("units div length"), sql.expr("units % length / length")]
    keys = (
        *map(sql.desc, average if search.goal.average else [sql.col("units")]),
        sql.asc("length"),
        sql.asc("codes"),
    )
    rows = (rows if complete else rows.limit(size)).repartitionByRange(1 + size // PARTITION, *keys)
    return rows.sortWithinPartitions(*keys)


def _to_rows(found: Found) -> pa.RecordBatch:
    codes = pa.ListArray.from_arrays(found.starts.astype(np.int32), found.items.astype(np.int32))
    return pa.record_batch(
        {"units": found.utilities, "length": np.diff(found.starts), "codes": codes, "count": found.counts}
    )


def _from_rows(rows: pa.RecordBatch, n_items: int) -> Found:
    items = rows["codes"].flatten().to_numpy().astype(code_type(n_items))
    return Found(
        starts_of(rows["length"].to_numpy()), items, rows["units"].to_numpy(), rows["count"].to_numpy()
    )


def _table(itemsets: pl.DataFrame) -> pa.Table:
    """Return the result's columns in Spark's types."""
    texts = pl.selectors.list(pl.selectors.categorical())
    table = itemsets.cast({texts: pl.List(pl.String)}).to_arrow()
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
