import random
import re
import shlex

import polars as pl
import pytest
from click.testing import CliRunner

import huim
from huim.cli import huim as command
from tests.shared_data import FOLDER, needs_data


def shop(seed=1, size=300):
    """Four bundles that sell evenly."""
    chance = random.Random(seed)
    return [{f"{meal}{n}": chance.randint(3, 5) for n in range(3)} for meal in chance.choices("abcd", k=size)]


def options_in(note):
    return eval(f"dict({re.findall('`(.*?)`', note)[-1]})")


def test_an_even_answer_needs_no_advice():
    assert huim.mine(shop()).advice() == []
    assert huim.mine(shop(size=3)).advice() == []


@pytest.mark.parametrize("fee", ["post", 'a "fee" `x`, é\\'])
def test_one_item_in_most_rows(fee):
    baskets = [basket | {fee: 90} for basket in shop()]
    (note,) = huim.mine(baskets).advice()
    assert "28 of the 44 best itemsets hold" in note
    assert options_in(note) == {"exclude": fee, "min_length": 2, "max_length": 4, "min_support": 2}
    assert huim.mine(baskets, **options_in(note)).advice() == []
    assert huim.mine(baskets, include=fee).advice() == []
    (note,) = huim.mine(baskets, top_k=9, exclude="a0").advice()
    assert options_in(note) == {"exclude": ["a0", fee]}


@pytest.mark.parametrize("copies", [1, 2])
def test_one_or_two_orders_behind_most_rows(copies):
    baskets = shop() + [dict.fromkeys("stuvwxyz", 500)] * copies
    (note,) = huim.mine(baskets, top_k=50).advice()
    assert note.startswith("All of the 50 best itemsets earn most of their utility in one or two orders")
    assert "order #301" in note
    assert huim.mine(baskets, top_k=50, **options_in(note)).advice() == []


def test_few_pairs_repeat():
    chance = random.Random(2)
    lines = [
        (order, f"P{sku}", f"kind {sku % 5}") for order in range(200) for sku in chance.sample(range(900), 3)
    ]
    table = pl.DataFrame(lines, ["Order", "SKU", "Category"], orient="row")
    assert options_in(huim.mine(table).advice()[0]) == {"item": "Category"}
    assert "a category column" in huim.mine(table.drop("Category")).advice()[0]
    assert not any("Few pairs" in note for note in huim.mine(table, item="Category").advice())


def test_single_items_and_loose_bundles():
    (note,) = huim.mine(shop() + [{f"x{n}": 999} for n in range(9)] * 9, top_k=9).advice()
    assert options_in(note) == {"min_length": 2}
    chance = random.Random(3)
    staples = [{f"s{n}": 9 for n in chance.sample(range(9), 2)} for _ in range(900)]
    baskets = staples + [{"a": 9, "b": 9, "c": 9}] * 30
    result = huim.mine(baskets, top_k=30, min_length=2, max_length=2, exclude="c")
    (note,) = result.advice()
    assert [row.itemset for row in huim.mine(baskets, min_length=3, **options_in(note))] == [("a", "b", "c")]


@needs_data
def test_the_notes_lead_to_real_bundles_in_three_commands():
    words = ["mine", str(FOLDER / "sales" / "online_retail.csv.gz")]
    for _ in range(2):
        words += shlex.split(re.search(r" add (--.*)\.$", CliRunner().invoke(command, words).stderr, re.M)[1])
    ran = CliRunner().invoke(command, words)
    assert " add --" not in ran.stderr
    assert "POSTAGE" not in ran.stdout
    assert "ALARM CLOCK BAKELIKE GREEN + ALARM CLOCK BAKELIKE RED" in ran.stdout
