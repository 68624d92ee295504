"""Sources, errors, formats and the command."""

import doctest
import json
import pickle
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

import huim
from huim.cli import huim as command
from huim.report.comparison import render
from huim.writers.comparison import SHARES
from huim.writers.table import table
from tests.comparison.shops import found, lines, shop, visits
from tests.shared_data import FOLDER, needs_data

ROOT = Path(__file__).parents[2]
SEASONS = ROOT / "examples" / "seasons.csv"


@pytest.fixture(scope="module")
def old():
    return lines(visits(lambda _: {"ab": 0.02, "cd": 0.2, "xy": 0.1}, size=1500))


@pytest.fixture(scope="module")
def new():
    return lines(visits(lambda _: {"ab": 0.2, "cd": 0.2, "AZ": 0.1}, size=2000, seed=1))


@pytest.fixture(scope="module")
def by_quarter():
    return huim.compare(SEASONS, by="quarter")


def run(*words):
    return CliRunner().invoke(command, ["compare", *map(str, words)])


def test_two_sources_have_a_row_for_either_side_and_show_one(old, new):
    result = huim.compare({"old": old, "new": new})
    rises = [("new", "AZ", "new"), ("new", "ab", None), ("old", "xy", "vanished")]
    assert sorted(found(result.filter("ratio > 1"), "status")) == rises
    assert (len(result), result.summary()["group"].to_list()) == (6, ["new"] * 3)
    assert result.headline == "3 bundles differ between the 2 sources (3,500 baskets)."
    assert "Shown" not in repr(result)
    assert result.summary()["change"].abs().is_sorted(descending=True)


def test_sources_give_what_a_column_gives_whatever_their_scale(old, new):
    new = new.with_columns(
        pl.col("order") + 10_000, pl.col("utility").cast(pl.Decimal(9, 2)) + Decimal("0.25")
    )
    both = pl.concat(
        [old.with_columns(half=pl.lit(1)), new.with_columns(half=pl.lit(2))], how="vertical_relaxed"
    )
    one, two = huim.compare(both, by="half"), huim.compare({1: old, 2: huim.read(new)})
    assert one.to_polars().drop("status").equals(two.to_polars().drop("status"))
    assert one.groups.equals(two.groups)


def test_sources_without_customers_or_with_other_types_of_label():
    plain, numbered = [["1", "x"], ["2", "3"], ["4", "5"]] * 90, [[1, 6], [2, 3], [4, 5]] * 90
    result = huim.compare({"a": plain, "b": numbered})
    assert sorted(found(result.filter("ratio > 1"), "customers")) == [("a", "1x", None), ("b", "16", None)]


def test_a_dict_of_columns_with_by_is_one_table(old):
    assert len(huim.compare(old.to_dict(as_series=False), by="store").groups) == 3


def test_a_column_that_is_named_as_a_period_needs_no_date():
    frame = lines(visits(lambda visit: {"ab": 0.4 if visit.day.month > 9 else 0.03}, size=1500))
    result = huim.compare(frame.with_columns(quarter=pl.col("date").dt.quarter()).drop("date"), by="quarter")
    assert found(result) == [(4, "ab")]
    assert "(quarter: 4)" in render(result)


def test_unlike_amounts_are_pointed_out(old, new):
    result = huim.compare(
        {"old": old.rename({"utility": "profit"}), "new": new.rename({"utility": "revenue"})}
    )
    assert "profit and revenue" in result.notes[0]


def test_blanks_are_a_group(old):
    marked = pl.col("item").eq("x").any().over("order")
    result = huim.compare(
        old.with_columns(coupon=pl.when(marked).then(None).otherwise(pl.lit("A"))), by="coupon"
    )
    assert found(result.filter("ratio > 1")) == [(None, "xy")]
    assert result.summary()["group"].to_list() == ["(blank)"]
    assert result.rates["differs"].all()


def test_across_keeps_bundles_of_two_categories():
    frame = lines(visits(lambda visit: dict.fromkeys(["ab", "cd"], 0.2 if visit.store == "A" else 0.02)))
    frame = frame.with_columns(aisle=pl.col("item").replace_strict({"a": "left"}, default="right"))
    assert found(huim.compare(frame, by="store", across="aisle")) == [("A", "ab")]
    assert "baskets became" in huim.compare(frame, by="aisle").notes[0]


def test_nothing_differs():
    result = huim.compare(shop(lambda _: {"ab": 0.2}), by="store")
    assert result.headline == "Nothing differs beyond chance between the 3 groups by store (4,000 baskets)."
    assert "`max_length=1`" in repr(result)
    assert result.rates.is_empty()


@needs_data
def test_nothing_differs_in_made_up_sales():
    assert not huim.compare(FOLDER / "sales" / "superstore.csv", by="Region", min_length=1)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda old: huim.compare(old), "give `by`"),
        (lambda old: huim.compare([old, old]), "a dict of sources"),
        (lambda old: huim.compare(old, by=["store", "month"]), "`by` takes one"),
        (lambda old: huim.compare(old.drop("date"), by="month"), "needs a date"),
        (lambda old: huim.compare(old, by="year"), "in every basket, year is 2025"),
        (lambda old: huim.compare(old, by="store", where="store = 'A'"), "store is 'A'"),
        (lambda old: huim.compare(old.with_columns(till="order"), by="till"), "1,500 groups"),
        (lambda old: huim.compare(old, by="region"), "region"),
        (lambda old: huim.compare(huim.read(old), by="store"), "keep='store'"),
        (lambda old: huim.compare(huim.read(old), by="month", since="2030-01-01"), "no baskets"),
        (lambda old: huim.compare({"a": old}), "from 2 to"),
        (lambda old: huim.compare({"a": old, "b": old}, by="store"), "Leave out `by`"),
        (lambda old: huim.compare({1: old, "1": old}), "same name"),
        (lambda old: huim.compare({"a": old, "b": [["tea"]]}), "none of the same items"),
        (lambda old: huim.compare({"a": old, "b": "no-such-file.csv"}), "In 'b'"),
        (lambda old: huim.compare(old, by="store", candidates=0), "`candidates`"),
        (lambda old: huim.compare(old, by="store", min_length=2, max_length=1), "above"),
        (lambda old: huim.compare(old, by="store", time_limit=1e-9), "`time_limit"),
    ],
)
def test_errors_name_their_cause(old, ask, message):
    with pytest.raises(huim.HuimError, match=message):
        ask(old)


def test_the_result_is_like_every_other(by_quarter):
    frame = by_quarter.to_polars()
    first = ["group", "itemset", "count", "rate", "rest_rate", "ratio", "utility_change", "p_value"]
    assert frame.columns[:8] == first
    assert len(by_quarter.to_pandas()) == len(by_quarter.to_arrow()) == len(by_quarter) > 2
    assert huim.compare(SEASONS, by="quarter", top_k=2).to_polars().equals(frame.head(2))
    assert by_quarter[1:2].rates["group"].to_list() == [f"2025-Q{number}" for number in (1, 2, 3, 4)]
    assert by_quarter.to_polars(long=True).height == frame["itemset"].list.len().sum()
    assert repr(pickle.loads(pickle.dumps(by_quarter))) == repr(by_quarter)
    assert "Cinnamon" in by_quarter._repr_html_()
    assert repr(by_quarter[:0])


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.xlsx", "a.html", "a.txt"])
def test_every_format(by_quarter, old, new, name, tmp_path):
    for result in (by_quarter, by_quarter[:0], huim.compare({"old": old, "new": new})):
        result.write(tmp_path / name)
        assert (tmp_path / name).stat().st_size or not result
        if name == "a.jsonl":
            assert len([json.loads(line) for line in (tmp_path / name).read_text().splitlines()]) == len(
                result
            )


def test_the_table_fits_80_columns():
    summary = huim.compare(SEASONS, by="month").summary(narrow=True)
    assert max(len(line) for text in table([summary], SHARES, 80) for line in text.splitlines()) <= 80


def test_the_command():
    done = run(SEASONS, "--by", "store")
    assert done.exit_code == 0
    assert "Harbour  Bagels + Cream Cheese + Smoked Salmon" in done.stdout
    assert "1 bundle differs between the 3 groups by Store" in done.stderr
    assert run(SEASONS, "--by", "store", "--format", "csv").stdout.startswith("group,itemset,count")
    nothing = run(SEASONS, "--by", "weekday")
    assert (nothing.exit_code, nothing.stdout) == (0, "")
    assert "Nothing differs" in nothing.stderr
    assert "--max-length 1" in nothing.stderr
    assert "--by" in run(SEASONS).stderr


def test_the_command_on_files(old, new, tmp_path):
    files = tmp_path / "2024.csv", tmp_path / "2025.csv"
    old.write_csv(files[0])
    new.write_csv(files[1])
    assert [line.split()[0] for line in run(*files).stdout.splitlines()] == ["group", "2025", "2025", "2025"]
    assert "twice" in run(files[0], files[0]).stderr
    assert "is an input" in run(*files, "-o", files[1]).stderr
    with pytest.raises(huim.OutputError, match="is an input"):
        huim.compare(dict(enumerate(files))).write(files[1])


def test_the_page(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "compare.md"), module_relative=False)
    assert (failed, attempted > 0) == (0, True)
