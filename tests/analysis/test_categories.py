"""Explanations and rules of itemsets with categories."""

import pytest

import huim
from tests.analysis.definition import Shop

PARENTS = {"brie": "cheese", "feta": "cheese", "cheese": "dairy", "milk": "dairy", "wine": "drinks"}
BASKETS = [
    {"brie": 3, "wine": 7, "bread": 1},
    {"brie": 3, "feta": 2, "milk": 1, "wine": 7},
    {"feta": 2, "bread": 1, "milk": 1},
    {"wine": 7, "bread": 1, "milk": 1},
    {"feta": -2},
]


@pytest.fixture(scope="module")
def sales():
    return huim.read(BASKETS, taxonomy=PARENTS)


def test_a_category_is_explained_as_all_its_items(sales):
    explanation = huim.explain(sales, ["cheese", "wine"])
    assert explanation.measures.select("utility", "count").row(0) == (22, 2)
    assert explanation.refunds.select("item", "utility").rows() == [("feta", -2)]
    assert set(explanation.additions["item"]) == {"bread", "milk"}


def test_items_alone_are_offered_no_categories(sales):
    assert set(huim.explain(sales, ["brie"]).additions["item"]) == {"wine", "bread", "feta", "milk"}


def test_an_item_cannot_be_explained_with_its_own_category(sales):
    with pytest.raises(huim.QueryError, match="brie is a part of dairy"):
        huim.explain(sales, ["dairy", "brie"])


def test_categories_add_nothing_to_the_size_of_a_basket(sales):
    rows = huim.mine(sales, levels="mixed", include=["brie", "wine"], max_length=2).measures()
    assert rows["expected_count"].to_list() == pytest.approx([Shop(BASKETS).expected(("brie", "wine"))])


@pytest.mark.parametrize("side", ["antecedent", "consequent"])
def test_either_side_of_a_rule_can_be_a_category(sales, side):
    options = {"levels": "mixed", "min_utility": 1}
    rules = huim.rules(sales, **options, **{side: "cheese"}).to_polars()
    assert rules.height
    assert rules.equals(huim.mine(sales, **options).rules(**{side: "cheese"}).to_polars())
    with pytest.raises(huim.QueryError, match=f"`{side}` names a category"):
        huim.rules(sales, **{side: "cheese"})
