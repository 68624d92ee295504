"""Getting results out, and getting the command started."""

import sys
from importlib.util import find_spec

import polars as pl
from harness import HUIM, best_run, print_table, run
from peers import totals_in_text
from setting import MB, Setting

import huim

EXCEL_ROWS = 50_000

BARE_KERNEL = """
import sys
sys.modules["scipy"] = None  # Numba would import it where it is installed, which flatters huim.
import numba, numpy, polars

@numba.njit(cache=True)
def total(values):
    return values.sum()

total(numpy.arange(3))
"""


def writers(setting: Setting) -> None:
    result = huim.mine(setting.plain("mushroom"), min_utility=100_000, threads=setting.threads)
    readers = {"csv": pl.scan_csv, "jsonl": pl.scan_ndjson, "parquet": pl.scan_parquet}
    expected = len(result), result.to_polars()["utility"].sum()
    rows = []
    for name in ("to_polars", "to_arrow", "to_pandas"):
        if setting.wants(name) and (name == "to_polars" or find_spec("pyarrow")):
            seconds, _ = setting.time(getattr(result, name))
            rows.append([name, len(result), seconds, seconds / len(result) * 1e9, None])
    for format in filter(setting.wants, ("spmf", "csv", "jsonl", "parquet", "table", "xlsx")):
        part, file = result[: EXCEL_ROWS if format == "xlsx" else None], setting.folder / "written"
        seconds, _ = setting.time(lambda: (file.unlink(missing_ok=True), part.write(file, format)))  # noqa: B023
        rows.append([format, len(part), seconds, seconds / len(part) * 1e9, file.stat().st_size / MB])
        if format == "spmf":
            setting.check("SPMF text", totals_in_text(file), expected)
        elif format in readers:
            totals = readers[format](file).select(pl.len(), pl.col("utility").sum()).collect().row(0)
            setting.check(format, totals, expected)
    print_table("Results out, for mushroom at 100,000", ["as", "itemsets", "s", "ns per itemset", "MB"], rows)


def start(setting: Setting) -> None:
    bare, tiny, export = (setting.folder / name for name in ("bare.py", "tiny.txt", "tiny.csv"))
    bare.write_text(BARE_KERNEL)
    tiny.write_text("1 2 3:9:2 3 4\n1 2:7:4 3\n2 3:6:1 5\n")
    export.write_text("order,item,quantity,price\n1,tea,2,1.50\n1,cake,1,3.20\n2,tea,1,1.50\n2,cake,2,3.20\n")
    commands = {
        "imports and one cached kernel": [sys.executable, bare],
        "huim --help": [*HUIM, "--help"],
        "huim count tiny.txt": [*HUIM, "count", tiny, "--min-utility=5"],
        "huim mine tiny.txt": [*HUIM, "mine", tiny, "--min-utility=5"],
        "huim mine tiny.txt --format spmf": [*HUIM, "mine", tiny, "--min-utility=5", "--format=spmf"],
        "huim mine tiny.csv": [*HUIM, "mine", export],
    }
    runs = {name: (run(words), best_run(words, 3 * setting.repeat))[1] for name, words in commands.items()}
    if setting.wants(name := "huim mine tiny.txt, first run"):
        runs[name] = run(
            commands["huim mine tiny.txt"], env={"HUIM_CACHE_DIR": str(setting.folder / "cache")}
        )
    base = runs["imports and one cached kernel"].seconds
    rows = [[name, ran.seconds, ran.seconds / base, ran.peak_bytes / MB] for name, ran in runs.items()]
    print_table("From start to exit, on a tiny file", ["command", "s", "times the first", "peak MB"], rows)
