"""The Parquet and CSV paths that the command gives to Spark."""

import codecs
import io

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from huim.errors import InputError
from huim.options import ReadOptions
from huim.readers import checked
from huim.readers.formats.delimited import FIRST_ROWS, layout_of
from huim.readers.formats.spmf_kinds import is_spmf
from huim.readers.formats.streams import Stream
from huim.spark.baskets import SparkTransactions
from huim.spark.reading import read_rows

CSV_SETTINGS = {
    "spark.sql.csv.parser.columnPruning.enabled": "false",  # or else a row's extra fields go unseen
    "spark.sql.legacy.javaCharsets": "true",
}
UNDECODED = "\N{REPLACEMENT CHARACTER}"


def read_path(session: SparkSession, path: str, options: ReadOptions) -> SparkTransactions:
    """Read a file, a folder or a pattern."""
    options = checked(options)
    try:
        lines = session.read.text(path).limit(FIRST_ROWS).selectExpr("cast(value as binary)").collect()
    except AnalysisException as error:
        raise InputError(f"Spark cannot read {path}: {str(error).splitlines()[0]}") from error
    head = b"".join(line + b"\n" for (line,) in lines).decode(errors="replace")
    if head.startswith("PAR1"):
        return read_rows(session.read.parquet(path), options)
    data = read_rows(_csv(session, path, head, options), options, text_labels=True)
    texts = (column for column in (data.catalogue.labels, data.catalogue.names) if column is not None)
    if not options.get("encoding") and any(text.str.contains(UNDECODED).any() for text in texts):
        raise InputError(f'{path} is not in UTF-8. Give its encoding, such as `encoding="cp1252"`.')
    return data


def _csv(session: SparkSession, path: str, head: str, options: ReadOptions) -> DataFrame:
    if head.startswith(("PK\x03\x04", "{", "[")) or is_spmf(Stream(path, head.encode(), io.BytesIO())):
        raise InputError(
            f"With `spark`, FILE must be a Parquet or CSV table of order lines. {path} is neither."
        )
    layout = layout_of(head.replace("\0", "").removeprefix("\ufeff"), options)
    if not layout.headers or layout.skipped != 1:
        raise InputError(f"Spark needs the headers on the first line of {path}.")
    try:
        encoding = codecs.lookup(options.get("encoding") or "utf-8").name
    except LookupError as error:
        raise InputError(f"The text cannot be decoded: {error}. Check `encoding`.") from error
    for name, value in CSV_SETTINGS.items():
        session.conf.set(name, value)
    # With `multiLine` one task reads each file, but without it a line break in quotes would split a row.
    reader = session.read.options(header=True, enforceSchema=False, mode="FAILFAST", multiLine=True)
    return reader.csv(path, sep=layout.separator, escape='"', encoding=encoding)
