"""`levels` and `average` through the public verbs, on one machine and in shards, against brute force."""

import functools
import json
import os
import pickle
import random
from fractions import Fraction

import polars as pl
import pytest

import huim
from tests import reference
from tests.analysis.support import GROCERIES
from tests.mining.level_cases import random_case, unordered
from tests.shared_data import FOLDER, PRESENT, needs_data

CASES = json.loads((FOLDER / "categories" / "cases.json").read_text()) if PRESENT else []


@pytest.mark.parametrize("seed", range(int(os.environ.get("HUIM_SEEDS", 150))))
def test_random_queries(seed):
    data, query, expected = random_case(random.Random(seed))
    result = huim.mine(data, **query)
    assert unordered(reference.rows(result), query) == expected
    assert huim.count(data, **query) == len(result)
    assert reference.rows(result.evaluate(data)) == reference.rows(result)


@needs_data
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['file']} {case['query']['min_utility']}")
def test_published_cases(case):
    frame = huim.mine(_read(case["file"], case.get("read", {}).get("taxonomy")), **case["query"]).to_polars()
    assert (len(frame), frame["length"].sum()) == (case["itemsets"], case["length_sum"])
    assert (
        frame["utility"].sum() == case["utility_sum"]
        if "utility_sum" in case
        else frame["average_utility"].is_sorted(descending=True)
    )


@functools.lru_cache(1)
def _read(file, taxonomy):
    return huim.read(FOLDER / file, taxonomy=taxonomy and FOLDER / taxonomy)


SHOP = pl.DataFrame(
    [
        (1, 1, "PREMIUM", "Tea", 5),
        (1, 2, "PREMIUM", "Ice", 3),
        (1, 3, None, "Ice", 2),
        (1, 4, None, None, 1),
        (2, 3, None, "Ice", 4),
    ],
    ["order", "item", "type", "department", "profit"],
    orient="row",
)
LEVELS = {"category": ["type", "department"], "levels": "mixed"}


def test_members_say_what_they_are():
    result = huim.mine(SHOP, **LEVELS, include="Ice", min_length=2, max_length=2)
    assert [(row.itemset, row.levels, row.utility) for row in result] == [
        (("1", "Ice"), ("item", "department"), 10),
        (("Tea > PREMIUM", "Ice"), ("type", "department"), 10),
        (("Ice", "Tea"), ("department", "department"), 10),
        (("4", "Ice"), ("item", "department"), 6),
    ]
    assert "PREMIUM (type) (Tea > PREMIUM) + Ice (department)" in repr(result)
    assert result.to_polars(long=True)["item", "level"].row(1) == ("Ice", "department")
    assert result.measures()["share"][0] == 10 / 15
    assert huim.rules(SHOP, **LEVELS, antecedent="Ice", max_length=2)[0]["confidence"] == 0.5
    assert result.rules(antecedent="Ice")[0]["confidence"] == 0.5


def test_a_category_can_be_excluded_without_levels():
    assert reference.rows(huim.mine(SHOP, category="department", exclude="Ice", top_k=1)) == [((1, 4), 6, 1)]


def test_a_category_takes_the_least_threshold_of_its_items():
    thresholds = {1: 99, 2: 99, 3: 7, 4: 99}
    assert reference.rows(huim.mine(SHOP, **LEVELS, item_min_utility=thresholds, max_length=1)) == [
        (("Ice",), 9, 2)
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": "mixed"}, "needs categories"),
        (LEVELS | {"kind": "closed"}, "no one closure"),
        (LEVELS | {"include": ["Ice", 3]}, "ancestor"),
        (LEVELS | {"levels": "same", "include": ["Ice", 1]}, "different levels"),
        (LEVELS | {"levels": None, "include": "Ice"}, "is a category"),
        ({"average": "yes"}, "True or False"),
        ({"average": True, "algorithm": "eahui"}, "has no `average`"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(huim.QueryError, match=message):
        huim.mine(SHOP, **options)


def test_averages_reach_every_output(tmp_path):
    query = {"average": True, "top_k": 5, "min_length": 2}
    result = huim.mine(GROCERIES, **query)
    frame = result.to_polars()
    assert [row.average_utility for row in result] == [
        float(Fraction(row.utility) / row.length) for row in result
    ]
    assert pl.concat(huim.stream(GROCERIES, **query)).equals(frame)
    assert result.measures()["average_utility"].equals(frame["average_utility"])
    result.write(tmp_path / "a.csv")
    assert pl.read_csv(tmp_path / "a.csv").columns == frame.columns
    assert result.stats.peak_memory > 10**7


PAPER = """\
3 5 1 2 4 6:30:1 3 5 10 6 5
3 5 2 4:20:3 3 8 6
3 1 4:8:1 5 2
3 5 1 7:27:6 6 10 5
3 5 2 7:11:2 3 4 2
"""


@pytest.mark.parametrize(
    ("query", "line"),
    [  # As SPMF 2.59 writes them, but for the order of the items.
        ({"min_utility": 30}, "2 3 5 #UTIL: 37"),
        ({"min_utility": 30, "min_support": 0.4}, "2 4 5 #UTIL: 36 #SUP: 2"),
        ({"min_utility": 30, "min_bond": 0.5}, "2 3 5 #UTIL: 37 #BOND: 0.6"),
        ({"min_utility": 30, "kind": "closed"}, "2 3 5 #SUP: 3 #UTIL: 37"),
        ({"min_utility": 12, "average": True}, "2 3 5 #AUTIL: 12.333333333333334"),
        ({}, "2 3 5 #UTIL: 37"),
    ],
)
def test_spmf_tags(tmp_path, query, line):
    (tmp_path / "in.txt").write_text(PAPER)
    huim.mine(tmp_path / "in.txt", **query).write(tmp_path / "out.txt")
    assert line in (tmp_path / "out.txt").read_text().splitlines()


def test_categories_are_evaluated_by_their_paths():
    result = huim.mine(SHOP.filter(department="Tea"), **LEVELS, max_length=1)
    later = SHOP.with_columns(pl.col("item").cast(pl.String).replace({"1": "5", "4": "Tea"}))
    counted = result.evaluate(later, category=LEVELS["category"])
    assert reference.rows(counted) == [(("1",), 0, 0), (("PREMIUM",), 5, 1), (("Tea",), 5, 1)]
    assert pickle.loads(pickle.dumps(counted[1])) == counted[1]
    with pytest.raises(huim.QueryError, match="new items"):
        result.evaluate(later)


def test_a_taxonomy_places_the_items_of_other_data():
    result = huim.mine([{"tea": 4}], taxonomy={"tea": "drinks", "cola": "drinks"}, levels="same")
    assert reference.rows(result.evaluate([{"cola": 3}])) == [(("tea",), 0, 0), (("drinks",), 3, 1)]


def test_categories_in_the_wrong_order_are_refused():
    with pytest.raises(huim.QueryError, match="finest first"):
        huim.mine(GROCERIES, category=["Category", "Product"], levels="mixed")


def test_filtered_data_needs_thresholds_only_for_what_it_holds():
    sales = huim.read(SHOP).filter(where="item = 3")
    assert reference.rows(huim.mine(sales, item_min_utility={3: 6})) == [((3,), 6, 2)]


def test_spmf_rules(tmp_path):
    (tmp_path / "in.txt").write_text(PAPER)
    huim.rules(tmp_path / "in.txt", min_utility=25).write(tmp_path / "out.txt")
    assert (
        "3 5 ==> 2 #UTIL: 37 #AUTIL: 27 #UCONF: 0.5555555555555556"
        in (tmp_path / "out.txt").read_text().splitlines()
    )
