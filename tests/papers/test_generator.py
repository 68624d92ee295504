import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import huim
from huim import generator
from huim.cli import huim as command


def as_mappings(transactions):
    starts, items, utilities, _ = transactions.baskets
    labels = [str(label) for label in transactions.items]
    entries = [(labels[item], utility) for item, utility in zip(items, utilities.tolist(), strict=True)]
    return [dict(entries[starts[basket] : starts[basket + 1]]) for basket in range(len(transactions))]


def test_the_data_has_the_shape_that_was_asked_for():
    data = huim.generate(baskets=20_000, items=500, basket_length=7.5, max_quantity=4)
    starts, items, utilities, _ = data.baskets
    assert len(data) == 20_000
    assert 475 <= len(data.items) <= 500
    assert np.diff(starts).mean() == pytest.approx(7.5, rel=0.02)
    assert sum(map(len, as_mappings(data))) == len(items)
    quantities = utilities / np.array(data.catalogue.unit_profits, float)[items]
    assert np.unique(quantities).tolist() == [1, 2, 3, 4]
    assert quantities.mean() == pytest.approx(2.5, rel=0.02)
    assert np.log(np.array(data.catalogue.unit_profits, float)).mean() == pytest.approx(2, abs=0.2)


def test_baskets_repeat_the_patterns():
    baskets = as_mappings(huim.generate(baskets=500, items=5000, patterns=5, basket_length=4))
    assert len(set().union(*baskets)) < 50


def test_the_seed_alone_decides(monkeypatch):
    monkeypatch.setattr(generator, "PIECE", 500)
    first = as_mappings(huim.generate(baskets=300, seed=5))
    monkeypatch.setattr(generator, "in_threads", map)
    assert as_mappings(huim.generate(baskets=300, seed=5)) == first
    assert as_mappings(huim.generate(baskets=300, seed=6)) != first


@pytest.mark.parametrize(
    "options",
    [
        {"items": 1, "basket_length": 1},
        {"items": 30, "basket_length": 30, "patterns": 1, "pattern_length": 1},
        {"items": 3, "basket_length": 2, "pattern_length": 50},
    ],
)
def test_extreme_recipes_end(options):
    lengths = [len(basket) for basket in as_mappings(huim.generate(baskets=50, **options))]
    assert len(lengths) == 50
    assert 1 <= min(lengths) <= max(lengths) <= options["items"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baskets": 0}, "`baskets`"),
        ({"baskets": 1.5}, "whole number"),
        ({"items": "9"}, "`items`"),
        ({"items": 5}, "`basket_length` is 10"),
        ({"pattern_length": float("nan")}, "`pattern_length`"),
        ({"seed": -1}, "`seed`"),
        ({"baskets": 10**9}, "limit"),
        ({"transactions": 5}, "no option 'transactions'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(huim.QueryError, match=message):
        huim.generate(**options)


def test_data_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(generator, "free_memory", lambda: 10**9)
    with pytest.raises(huim.LimitError, match=r"1\.4 GB of memory"):
        huim.generate(baskets=10**7)


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "a.csv", "a.parquet"])
def test_the_command_writes_the_same_baskets(tmp_path, monkeypatch, name):
    monkeypatch.setattr("huim.generator.export.PIECE", 700)
    path = tmp_path / name
    result = CliRunner().invoke(command, ["generate", "--baskets", "400", "--seed", "3", "-o", str(path)])
    assert result.exit_code == 0, result.output
    assert as_mappings(huim.read(path)) == as_mappings(huim.generate(baskets=400, seed=3))


def test_spmf_lines_carry_their_totals():
    lines = CliRunner().invoke(command, ["generate", "--baskets", "20"]).stdout.splitlines()
    assert len(lines) == 20
    for line in lines:
        _, total, utilities = line.split(":")
        assert int(total) == sum(map(int, utilities.split(" ")))


def test_tables_have_quantities_and_prices():
    text = CliRunner().invoke(command, ["generate", "--baskets", "20", "--format", "csv"]).stdout
    lines = pl.read_csv(text.encode())
    assert lines.columns == ["order_id", "item", "quantity", "unit_price"]
    assert (lines["quantity"] * lines["unit_price"]).sum() == huim.generate(baskets=20).total_utility
