"""Spark reads a file as the local reader does, or refuses it."""

from datetime import datetime

import polars as pl
import pytest

import huim
from huim.spark.files import read_path

pytestmark = [
    pytest.mark.filterwarnings("ignore:::pyspark"),
    pytest.mark.filterwarnings("ignore::ResourceWarning"),  # PySpark leaves its sockets to the collector.
]


def assert_read_alike(spark, path, **options):
    local = huim.read(path, **options)
    with read_path(spark, str(path), options) as data:
        assert (len(data), data.items, data.total_utility) == (len(local), local.items, local.total_utility)


def test_untidy_files(spark, tmp_path):
    top = "\ufefforder,item,price,Note,note,note"
    (tmp_path / "a.csv").write_text(f'{top}\n1, "a, b", 1,12" wide,,,\n1,b,2,x,y,z,\n\n2,"c ""d""",4,,,,\n')
    (tmp_path / "b.csv").write_text(f"{top.upper()}\n3,b,8,,,,\n")
    assert_read_alike(spark, tmp_path)


def test_a_header_with_a_trailing_tab_and_a_line_break_in_quotes(spark, tmp_path):
    (path := tmp_path / "sales.tsv").write_text('order\tnote\titem\tprice\t\n1\t\ta\t1\n1\t"x\ny"\tb\t2\n')
    assert_read_alike(spark, path)


def test_times_in_nanoseconds(spark, tmp_path):
    moments = pl.Series([datetime(2025, 3, 1, 23, 30), datetime(2025, 3, 2, 0, 30)]).dt.cast_time_unit("ns")
    lines = pl.DataFrame(
        {"order": [1, 2], "item": ["a", "b"], "price": [1, 2], "date": moments, "seen": moments}
    )
    lines.write_parquet(path := tmp_path / "sales.parquet")
    assert_read_alike(spark, path, since="2025-03-02")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (['order,item,price,note\n1,a,1,\n1,b,2,"gift\n2,c,4,\n'], "must close"),
        (['order,item,price,note\n1,b,2,"gift\n2,c,4,\n3,d,8,"card"\n'], "must close"),
        (["order,item,price\n1,a,1,\n1,b,2,50\n"], "more fields"),
        (["order,item,qty,price\n1,a,1,2\n", "order,item,price,qty\n2,a,2,1\n"], "same columns"),
        (["order,item,price\n1,a,1\n1,b,2\n2,a,1\n"] * 2, "file"),
        (['order,items\n1,"a,b"\n2,"b,c"\n'], "table of order lines"),
    ],
)
def test_refusals(spark, tmp_path, files, message):
    for number, text in enumerate(files):
        (tmp_path / f"{number}.csv").write_text(text)
    with pytest.raises(huim.HuimError, match=message):
        read_path(spark, str(tmp_path), {})
