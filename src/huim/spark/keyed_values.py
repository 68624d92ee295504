"""Python values in a Spark DataFrame.

Each value holds whole arrays and travels as one binary cell, so Spark schedules, shuffles, caches and retries
the work without handling a row per line or per itemset.
"""

import gc
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any
from uuid import uuid4

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from huim.errors import HuimError
from huim.spark.values import REPORT, Pair

SCHEMA = "key int, value binary"
FAULT = -2
"""The key of a `HuimError`. It passes through every later step to the driver, so Spark does not retry it."""


class KeyedValues:
    """Values with keys, on the executors. Those with the key `REPORT` are for the driver."""

    def __init__(self, frame: DataFrame) -> None:
        self._frame = frame
        self.is_kept = False

    @classmethod
    def of(cls, rows: DataFrame, step: Callable[[Iterator[pa.RecordBatch]], Iterable[Pair]]) -> "KeyedValues":
        """Run a step on each partition of any DataFrame."""

        def guarded(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            _spare_the_collector()
            try:
                yield from map(_packed, step(iter(batches)))
            except HuimError as error:
                yield _packed((FAULT, error))

        guarded.token = uuid4()  # type: ignore[attr-defined]  # Equal plans would share one cache.
        return cls(rows.mapInArrow(guarded, SCHEMA))

    @property
    def session(self) -> SparkSession:
        return self._frame.sparkSession

    def map(self, step: Callable[[Any], Iterable[Pair]]) -> "KeyedValues":
        """Run a step on each value."""
        return self.of(self._values(), lambda rows: (out for _, value in _pairs(rows) for out in step(value)))

    def group(self, keys: int, step: Callable[[int, Iterator[Any]], Iterable[Pair]]) -> "KeyedValues":
        """Run a step on each key, from 0 to below `keys`, and all its values."""

        def steps(rows: Iterator[pa.RecordBatch]) -> Iterator[Pair]:
            for key, pairs in groupby(_pairs(rows), itemgetter(0)):
                yield from step(key, map(itemgetter(1), pairs))

        return self.of(_by_key(self._values(), max(1, keys)), steps)

    def merged(self, step: Callable[[Iterator[Any]], Iterable[Any]]) -> list[Any]:
        """Run a step on an executor over all values and reports, and fetch what it gives."""
        together = self._frame.repartition(1)
        return self.of(together, lambda rows: ((REPORT, out) for out in step(_only_values(rows)))).reports()

    def rows(self, step: Callable[[Any], Iterable[pa.RecordBatch]], schema: Any) -> DataFrame:
        """Turn each value into rows of an ordinary DataFrame."""
        return self._values().mapInArrow(
            lambda rows: (out for value in _only_values(rows) for out in step(value)), schema
        )

    def without(self, keys: list[int]) -> "KeyedValues":
        return KeyedValues(self._frame.where(~self._frame["key"].isin(keys)))

    def plus(self, pairs: Iterable[Pair]) -> "KeyedValues":
        """Add values from the driver."""
        if batches := list(map(_packed, pairs)):
            return KeyedValues(
                self._frame.union(self.session.createDataFrame(pa.Table.from_batches(batches)))
            )
        return self

    def reports(self) -> list[Any]:
        """Compute the output, and fetch what it has for the driver."""
        return [_unpacked(*row) for row in self._frame.where(f"key in ({REPORT}, {FAULT})").collect()]

    def in_turn(self) -> Iterator[Any]:
        """Fetch all values, a partition at a time."""
        return (_unpacked(*row) for row in self._frame.toLocalIterator())

    def keep(self) -> "KeyedValues":
        """Have the executors store the values on their disks once they are computed."""
        self.is_kept = keep(self._frame)
        return self

    def free(self) -> None:
        free(self._frame)

    def _values(self) -> DataFrame:
        return self.without([REPORT])._frame


def keep(frame: DataFrame) -> bool:
    """Cache a frame if the platform allows it. Serverless ones do not, and compute it again for each use."""
    try:
        frame.persist(StorageLevel.DISK_ONLY)
    except PySparkException:
        return False
    return True


def free(frame: DataFrame) -> None:
    with suppress(PySparkException):
        frame.unpersist()


@cache
def _spare_the_collector() -> None:
    """Spark's workers collect garbage after each task. Have them skip all that the imports have made."""
    gc.freeze()


def _by_key(frame: DataFrame, keys: int) -> DataFrame:
    """Bring each key's rows together. Before Spark 4.1, some keys must share a partition."""
    if hasattr(type(frame), "repartitionById"):
        return frame.repartitionById(keys, "key")
    return frame.repartition(2 * keys - 1, "key").sortWithinPartitions("key")


def _packed(pair: Pair) -> pa.RecordBatch:
    key, value = pair
    cell = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return pa.record_batch({"key": pa.array([key], pa.int32()), "value": pa.array([cell], pa.binary())})


def _unpacked(key: int, cell: Any) -> Any:
    if key == FAULT:
        raise pickle.loads(cell)
    return pickle.loads(cell)


def _pairs(batches: Iterable[pa.RecordBatch]) -> Iterator[Pair]:
    for batch in batches:
        for key, cell in zip(batch["key"].to_pylist(), batch["value"], strict=True):
            yield key, _unpacked(key, cell.as_buffer())


def _only_values(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    return map(itemgetter(1), _pairs(batches))
