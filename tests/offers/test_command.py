"""`huim offers`."""

import json

import openpyxl
import polars as pl
import pytest
from click.testing import CliRunner

import huim
from huim.cli import huim as command
from huim.writers.offers import by_item
from huim.writers.table import table
from tests.offers.shops import GROCERIES, lines


def run(*words, source=GROCERIES):
    return CliRunner().invoke(command, ["offers", *map(str, (source, *words))], catch_exceptions=False)


def json_rows(*words, **source):
    return [json.loads(line) for line in run(*words, "--format", "jsonl", **source).stdout.splitlines()]


def test_the_table_is_that_of_python():
    rows = json_rows("--rank", "hits", "--per-item", 2, "--across", "category")
    assert rows == list(huim.offers(GROCERIES, rank="hits", per_item=2, across="category"))
    kinds = dict(pl.read_csv(GROCERIES, infer_schema=False)["SKU", "Category"].rows())
    assert len(rows) == 2 * len(kinds)
    assert all(kinds[row["item"]] != kinds[row["offer"]] for row in rows)


def test_a_cart_is_flags_or_a_list(tmp_path):
    expected = huim.offers(GROCERIES).recommend(["Pesto", "Limes"]).to_dicts()
    assert json_rows("--cart", "Pesto", "--cart", "Limes") == json_rows("--cart", "Pesto, Limes") == expected
    done = run("--cart", "Pesto,Pasta")
    assert "baskets with Pesto" in done.stdout
    assert "no such item: 'Pasta'" in done.stderr
    lines([{"Tea, green": 1, "Pot": 2}] * 2).write_csv(tmp_path / "sales.csv")
    assert [row["offer"] for row in json_rows("--cart", "Tea, green", source=tmp_path / "sales.csv")] == [
        "Pot"
    ]
    assert json_rows("--cart", "pot,Tea, green,", source=tmp_path / "sales.csv") == []


def test_the_trial_stays_out_of_a_file_for_programs():
    assert "best sellers" in run("--holdout", "20%").stdout
    done = run("--holdout", "20%", "--format", "csv")
    assert "best sellers" in done.stderr
    assert pl.read_csv(done.stdout.encode()).height == 260


def test_every_format_keeps_text_as_text(tmp_path):
    source, script = tmp_path / "sales.csv", "<script>alert(1)</script>"
    lines([{"=1+1": 1, script: 2, "\x1b[31mred": 3}] * 10).write_csv(source)
    for name in ("o.csv", "o.jsonl", "o.parquet", "o.xlsx", "o.html", "o.txt"):
        assert run("-o", tmp_path / name, "--holdout", "30%", source=source).exit_code == 0
    assert pl.read_parquet(tmp_path / "o.parquet").equals(huim.offers(source).to_polars())
    assert "'=1+1" in pl.read_csv(tmp_path / "o.csv")["offer"]
    assert all(
        cell.data_type != "f" for row in openpyxl.load_workbook(tmp_path / "o.xlsx").active for cell in row
    )
    assert script not in (tmp_path / "o.html").read_text("utf-8")
    assert "\x1b" not in (tmp_path / "o.txt").read_text("utf-8") + run("--cart", "=1+1", source=source).stdout


def test_a_narrow_screen_lists_the_offers_under_their_item():
    rows = (
        huim.offers([["tea", "milk"], ["tea", "milk"], ["jam"]], per_item=2)
        .filter("item = 'tea'")
        .to_polars()
    )
    text = "\n".join(table([by_item(rows)], ["confidence"], 80))
    assert [line.split() for line in text.splitlines()[1:]] == [
        ["tea", "2"],
        ["milk", "2", "100.0%", "1.50", "1.00"],
        ["jam", "(best", "seller)", "1.00"],
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--per-item", 0], "--per-item must be"),
        (["--across", "Aisle"], "'Aisle'"),
        (["--holdout", "2030-01-01"], "--holdout leaves no later baskets"),
        (["--cart", "Pesto", "--format", "html"], "another format"),
    ],
)
def test_errors(words, message):
    done = run(*words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_across_keeps_the_categories_of_a_config(tmp_path):
    (tmp_path / "shop.toml").write_text('category = ["Product", "Category"]')
    offers = huim.offers(GROCERIES, config=tmp_path / "shop.toml", across="Category")
    assert offers.transactions.catalogue.categories.columns == ["Product", "Category"]
