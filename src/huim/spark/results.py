"""Itemsets as a Spark DataFrame, with the columns and the order that `huim.mine` gives."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from huim.data.catalogue import Catalogue
from huim.data.columns import to_frame
from huim.search.data import Found, code_type
from huim.search.order import in_order
from huim.spark.baskets import SparkTransactions
from huim.spark.keyed_values import KeyedValues, free, keep
from huim.spark.tasks import in_batches, whole
from huim.support.arrays import starts_of

PARTITION = 250_000  # itemsets
CODES = "units long, length long, codes array<int>, count int"


def to_spark(
    data: SparkTransactions, held: list[Found], stored: list[KeyedValues], size: int, complete: bool = True
) -> DataFrame:
    """Sort and label `size` itemsets. Unless `complete` there may be more, which are left out."""
    catalogue, n_baskets = replace(data.catalogue, unit_profits=None, categories=None), len(data)
    found = in_order(list(held), len(catalogue.labels))
    table = _table(found.head(size), catalogue, n_baskets)
    if not stored or size == found.size:
        return _marked(_from_driver(data.stored.session, table), complete)

    def label(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from _table(_from_rows(batch, len(catalogue.labels)), catalogue, n_baskets).to_batches()

    rows = _sorted(found, stored, size, complete)
    return _computed(_marked(rows.mapInArrow(label, _schema(table)), complete))


def to_frames(
    data: SparkTransactions, held: list[Found], stored: list[KeyedValues], size: int
) -> Iterator[pl.DataFrame]:
    """Sort the itemsets, and fetch and label one partition at a time."""
    n_items = len(data.supports)
    found = in_order(list(held), n_items)
    batches: Iterable[Found] = [found]
    if size > found.size:
        rows = _sorted(found, stored, size, complete=True)
        batches = KeyedValues.of(
            rows, lambda batches: ((0, _from_rows(batch, n_items)) for batch in batches)
        ).in_turn()
    return (to_frame(batch, data.catalogue, len(data)) for batch in batches)


def _sorted(found: Found, stored: list[KeyedValues], size: int, complete: bool) -> DataFrame:
    """Return a row of codes for each itemset, in result order. Codes sort as labels do, and are smaller."""

    def to_rows(batch: Found | None) -> list[pa.RecordBatch]:
        return [_to_rows(whole(batch))] if complete or batch is not None else []

    outputs = [stored[0].plus(enumerate(in_batches(found))), *stored[1:]]
    rows = reduce(lambda left, right: left.union(right), (output.rows(to_rows, CODES) for output in outputs))
    keys = sql.desc("units"), sql.asc("length"), sql.asc("codes")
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


def _table(found: Found, catalogue: Catalogue, n_baskets: int) -> pa.Table:
    """Return the result's columns in Spark's types."""
    texts = pl.selectors.list(pl.selectors.categorical())
    table = to_frame(found, catalogue, n_baskets).cast({texts: pl.List(pl.String)}).to_arrow()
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
