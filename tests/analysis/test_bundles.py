"""`huim.bundles` and `huim bundles`: their options, their result, and what they say."""

import datetime
import io
import pickle
from decimal import Decimal

import polars as pl
import pytest

import huim
from huim.data.catalogue import Catalogue
from huim.writers import money
from tests.analysis.shops import as_sales
from tests.analysis.support import GROCERIES
from tests.analysis.test_bundle_search import background, itemsets
from tests.analysis.test_commands import LABELS, run

PAIRS = [{"a": 5, "b": 4}] * 30


@pytest.fixture(scope="module")
def sales():
    return huim.read(GROCERIES, category="Category")


def test_one_option_keeps_the_other_defaults(sales):
    best = huim.bundles(sales)
    assert itemsets(huim.bundles(sales, top_k=2)) == itemsets(best)[:2]
    assert itemsets(huim.bundles(sales, min_support="1%")) == itemsets(best)
    assert {row.length for row in huim.bundles(sales, max_length=2)} == {2}
    assert len(huim.bundles(sales, distinct=False)) == 20
    assert huim.bundles(sales, min_length=5).stats.options["max_length"] == 5


def test_the_result_is_itemsets_with_more_columns(sales, tmp_path):
    best = huim.bundles(sales)
    assert isinstance(best, huim.Itemsets)
    assert ("Pesto", "Parmesan", "Spaghetti") in best
    assert (best[2].count, best[2].typical_utility, best[2].customers) == (51, Decimal("5.40"), None)
    assert list(best[[3, 0]]) == [best[3], best[0]]
    assert list(best.filter("gain > 150", "bond > 0.25")) == [best[0]]
    assert best.measures().select(best.to_polars().columns).equals(best.to_polars())
    assert best.to_polars(long=True).height == 21
    assert len(best.to_pandas()) == 6
    assert best[:0].measures().schema == best.measures().schema
    assert best.advice() == []
    assert list(pickle.loads(pickle.dumps(best))) == list(best)
    for extension in ("csv", "jsonl", "parquet", "xlsx", "txt"):
        best.write(tmp_path / f"best.{extension}")
    assert pl.read_csv(tmp_path / "best.csv")["gain"].to_list() == [row.gain for row in best]


def test_each_group_gets_what_it_would_get_alone(sales):
    grouped = huim.bundles(sales, by="month", top_k=3)
    for month, own in sales.split("month").items():
        rows, alone = grouped.filter(pl.col("group") == month), huim.bundles(own, top_k=3)
        assert rows.measures().drop("group").equals(alone.measures())
    assert list(grouped.evaluate(GROCERIES)) == list(grouped)
    assert [row.count for row in grouped.evaluate(sales, since="2025-04-01")][:3] == [0, 0, 0]
    assert len(grouped.rules()) == sum(map(len, set(itemsets(grouped))))


def test_by_and_across_read_their_columns_unasked(tmp_path):
    baskets = background() + PAIRS + [{"c": 1, "d": 1}] * 30
    kinds = {"a": "x", "b": "x", "c": "x", "d": "y"}
    shops = ["north", None] * 300 + ["north"] * 30 + [None] * 30
    as_sales(baskets, category=kinds, shop=shops).to_polars().write_csv(file := tmp_path / "sales.csv")
    assert itemsets(huim.bundles(file, across="kind")) == [("c", "d")]
    rows = [(row.group, row.itemset) for row in huim.bundles(file, by="shop")]
    assert rows == [("north", ("a", "b")), (None, ("c", "d"))]
    assert "shop = blank (330 baskets)" in run("bundles", file, "--by", "shop").stdout


@pytest.mark.parametrize("holdout", ["2025-05-01", datetime.date(2025, 5, 1), "33.4%"])
def test_holdout_finds_in_the_earlier_baskets_and_tests_in_the_later(sales, holdout):
    found, earlier = huim.bundles(sales, holdout=holdout), huim.bundles(sales, until="2025-04-30")
    assert found.to_polars().select(earlier.to_polars().columns).equals(earlier.to_polars())
    later = earlier.evaluate(sales, since="2025-05-01")
    assert [(row.holdout_count, row.holdout_gain, row.holds) for row in found] == [
        (row.count, row.gain, row.p_value <= 0.01) for row in later
    ]


def test_without_dates_the_holdout_is_the_last_baskets():
    found = huim.bundles(PAIRS + background(), holdout=0.5)
    assert [(row.holdout_count, row.holds) for row in found] == [(0, False)]
    assert len(found.later) == 315
    assert "the last ones" in found.notes[0]


@pytest.mark.parametrize(
    ("baskets", "options", "reason"),
    [
        ([], {}, "There are no baskets"),
        ([{"a": 1}] * 20, {}, "No basket has two items"),
        (background(), {}, "No items sell together more often than chance"),
        (background() + [dict.fromkeys("abc", 1)] * 40, {}, "most baskets of their size have them"),
        (PAIRS, {}, "In 30 baskets only a strong bundle"),
        (background(items=5000), {}, "Few pairs are even in two baskets"),
        (background() + PAIRS, {"min_support": 31}, "Lower `min_support`"),
        (background() + PAIRS, {"min_length": 3}, "Lower `min_length`"),
        (background() + PAIRS, {"exclude": "a"}, "`exclude`"),
        (background() + PAIRS, {"include": "i1"}, "Nothing sells with"),
        (background() + PAIRS[:2], {"include": "a"}, "a is in 2 baskets"),
        (background() + [{"a": 5, "b": -1}] * 30, {}, "earn nothing or lose"),
    ],
)
def test_when_nothing_passes_it_says_why(baskets, options, reason):
    found = huim.bundles(baskets, **options)
    assert len(found) == 0
    assert reason in repr(found)
    assert found.to_polars().columns == huim.bundles(background() + PAIRS).to_polars().columns


def test_habits_categories_and_groups_are_reasons_too():
    kinds = {"a": "x", "b": "x", "i1": "y"}
    sales = as_sales(
        background() + PAIRS, [f"c{n}" for n in range(600)] + ["Ann"] * 30, kinds, half=[0, 1] * 315
    )
    assert "habits of a few customers" in huim.bundles(sales).notes[0]
    assert "In 2 of 2 groups" in huim.bundles(sales, by="half").notes[0]
    assert (
        "within one category"
        in huim.bundles(as_sales(background() + PAIRS, None, kinds), across="kind").notes[0]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_length": 1}, "2 to 64 items"),
        ({"min_length": 3, "max_length": 2}, "is above"),
        ({"top_k": 0}, "top_k"),
        ({"distinct": "no"}, "True or False"),
        ({"holdout": 1.5}, "a share such as 30%"),
        ({"holdout": "2030-01-01"}, "no later baskets.*2025-05-31"),
        ({"include": "Pesto", "exclude": "Pesto"}, "both"),
        ({"across": "Aisle"}, "Aisle"),
        ({"by": "Store"}, "Store"),
        ({"min_utility": 5}, "no option"),
    ],
)
def test_bad_options_are_named(sales, options, message):
    with pytest.raises(huim.QueryError, match=message):
        huim.bundles(sales, **options)


def test_a_search_that_is_stopped_has_the_first_of_the_answer(sales, tmp_path):
    with pytest.raises(huim.LimitError, match="more than 2 bundles") as stop:
        huim.bundles(sales, max_results=2)
    assert list(stop.value.partial) == list(huim.bundles(sales)[:2])
    assert not stop.value.partial.complete
    with pytest.raises(huim.LimitError, match="time_limit"):
        huim.bundles(sales, time_limit=1e-9)
    ran = run("bundles", GROCERIES, "--max-results", 2, "-o", tmp_path / "out.csv")
    assert (ran.exit_code, list(tmp_path.iterdir())) == (3, [])
    assert "INCOMPLETE" in ran.stderr


def test_the_command_gives_what_python_does_and_fits_80_columns(monkeypatch):
    rows = pl.read_ndjson(io.StringIO(run("bundles", GROCERIES, "--no-distinct", "--format", "jsonl").stdout))
    assert rows["gain"].to_list() == [row.gain for row in huim.bundles(GROCERIES, distinct=False)]
    monkeypatch.setattr("huim.cli.terminal.terminal_width", lambda err=False: 80)
    ran = run("bundles", GROCERIES, "--holdout", "50%")
    assert max(map(len, ran.stdout.splitlines())) <= 80
    assert "held in the" in ran.stderr


@pytest.mark.parametrize("flag", ["--by", "--across"])
def test_a_mistyped_column_is_blamed_on_the_flag_that_named_it(flag):
    assert f"{flag} names 'stor'" in run("bundles", GROCERIES, flag, "stor").stderr


def test_the_table_can_have_every_measure():
    header, row = run("bundles", GROCERIES, "--measures", "--top-k", 1).stdout.splitlines()
    assert "adjusted lift" in header
    assert "30.0%" in row


def test_labels_and_groups_stay_text(tmp_path):
    baskets = background() + [dict.fromkeys(LABELS[2:], 1)] * 30
    as_sales(baskets, shop=[LABELS[3]] * 630).to_polars().write_csv(tmp_path / "sales.csv")
    text = run("bundles", tmp_path / "sales.csv", "--by", "shop").stdout
    assert "\x1b[31m" not in text
    assert text.count(r"\x1b[31mred") == 2


@pytest.mark.parametrize(
    ("scale", "kind", "currency", "expected"),
    [
        (3, "revenue", None, "-1,234.57"),
        (0, "revenue", "$", "-$1,234.57"),
        (2, "profit", "JPY", "-1,235 JPY"),
        (4, "revenue", "KWD", "-1,234.565 KWD"),
        (0, "revenue", "¥", "-¥1,235"),
        (0, "units", None, "-1,235"),
        (3, "utility", None, "-1,234.565"),
    ],
)
def test_money_has_its_currencys_places(scale, kind, currency, expected):
    catalogue = Catalogue(pl.Series(["a"]), scale, utility_kind=kind, currency=currency)
    assert money.text(Decimal("-1234.565"), catalogue, symbol=True) == expected
    column = money.rounded(pl.Series([Decimal("-1234.565")]), catalogue)
    assert f"{column.item():,}" == money.text(Decimal("-1234.565"), catalogue)


def test_bundles_that_could_not_be_tested_are_not_said_to_have_failed():
    found = huim.bundles(GROCERIES, by="month", holdout="30%", top_k=2)
    assert found.to_polars()["holds"].to_list() == [None] * 4
    assert "4 bundles could not be tested" in repr(found)
    assert " held " not in repr(found)


def test_a_category_in_include_is_refused_without_advice_that_bundles_cannot_take():
    with pytest.raises(huim.QueryError, match="no item 'Dairy'"):
        huim.bundles(GROCERIES, category="Category", include="Dairy")


@pytest.mark.parametrize(("progress", "speaks"), [(None, True), (False, False)])
def test_a_long_search_says_how_to_shorten_it(progress, speaks, monkeypatch, caplog):
    monkeypatch.setattr("huim.analysis.bundles.watch.HINT_EVERY", 0)
    huim.bundles(background() + PAIRS, progress=progress)
    assert ("Try a lower `max_length`" in caplog.text) == speaks


def test_groups_are_not_lost_in_spmf_text(tmp_path):
    with pytest.raises(huim.OutputError, match="no place for the groups"):
        huim.bundles(GROCERIES, by="month").write(tmp_path / "bundles.txt")
    assert not list(tmp_path.iterdir())
