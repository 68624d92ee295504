"""`huim mine --spark` and `huim count --spark`, which start a session of their own."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession

from huim.cli.terminal import note
from huim.options import ReadOptions, other_than
from huim.options.spelling import as_flags
from huim.spark import mining
from huim.spark.baskets import SparkTransactions
from huim.spark.cluster import SparkError, spark_errors
from huim.spark.files import read_path
from huim.spark.results import to_frames
from huim.support.machine import cores
from huim.support.wording import counted

LOOPBACK = "127.0.0.1"


@contextmanager
def run(master: str, source: str, options: dict[str, Any]) -> Iterator[Iterator[pl.DataFrame]]:
    """Mine a path, and give the results in their order as one or more frames."""
    with (
        _baskets(master, source, options) as (data, asking),
        mining.searched(data, asking, keep=True) as (_, asked, search),
    ):
        yield to_frames(data, search)
    note(f"{counted(search.size, 'itemset')}.")
    if asked.assumed:
        note(f"Assumed: {as_flags({name: asked.options[name] for name in asked.assumed})}")
    for line in mining.notes_on(data, asked, search):
        note(line, color="yellow")


def count(master: str, source: str, options: dict[str, Any]) -> int:
    with _baskets(master, source, options) as (data, asking):
        return mining.count(data, **asking)


@contextmanager
def _baskets(master: str, source: str, options: dict[str, Any]) -> Iterator[tuple[SparkTransactions, Any]]:
    """Start Spark and read. Give the baskets, and the options that are not for reading."""
    reading = mining.check_all(options)[0].reading
    with warnings.catch_warnings(), spark_errors():
        warnings.filterwarnings("ignore", module="pyspark")
        session = _session(master, bool(options.get("progress")))
        with session, read_path(session, source, reading) as data:
            for line in data.notes:
                note(line)
            yield data, other_than(ReadOptions, options)


def _session(master: str, progress: bool) -> SparkSession:
    builder = SparkSession.builder
    if master.startswith("sc://"):
        return builder.remote(master).getOrCreate()
    settings: dict[str, Any] = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": progress}
    if master.startswith("local"):
        settings |= {
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.ui.enabled": False,
        }
        os.environ.setdefault("SPARK_LOCAL_IP", LOOPBACK)
        os.environ.setdefault("SPARK_DRIVER_MEMORY", f"{512 * (cores() + 1)}m")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        return builder.master(master).appName("huim").config(map=settings).getOrCreate()
    except PySparkRuntimeError as error:
        raise SparkError(
            "Spark did not start. It needs Java 17 or later, on the PATH or at JAVA_HOME."
        ) from error
