import random
from decimal import Decimal

import pytest

import huim
from tests.analysis.support import answer, holders, random_baskets, utility

EXPORT = """order,sku,product,quantity,unit price,unit cost
1,T,Tea,2,3.00,1.00
1,C,Cake,1,5.00,2.00
2,T,Tea,1,3.00,1.00
2,C,Cake,1,5.00,2.00
2,J,Jam,1,4.00,1.50
3,T,Tea,1,0.50,1.00
C1,T,Tea,-2,3.00,1.00
C2,T,Tea,-1,3.00,1.00
C2,C,Cake,-1,5.00,2.00
"""


@pytest.fixture
def export(tmp_path):
    (tmp_path / "sales.csv").write_text(EXPORT)
    return tmp_path / "sales.csv"


@pytest.mark.parametrize("seed", range(30))
def test_an_explanation_equals_a_direct_computation(seed):
    baskets = random_baskets(seed)
    labels = sorted(set().union(*baskets))
    items = sorted(random.Random(seed).sample(labels, min(len(labels), 1 + seed % 3)))
    explanation, held = huim.explain(baskets, items[::-1]), holders(baskets, items)

    assert explanation.measures.to_dicts() == answer(baskets, [items]).measures().to_dicts()
    assert sorted(explanation.items.drop("share").rows()) == [
        (item, utility(held, [item]), len(own := holders(baskets, [item])), utility(own, [item]))
        for item in items
    ]
    orders = [(f"#{n}", utility([b], items)) for n, b in enumerate(baskets, 1) if holders([b], items)]
    assert explanation.orders.drop("share").rows() == sorted(orders, key=lambda order: -order[1])
    additions = [
        (
            item,
            utility(both, [*items, item]),
            len(both),
            len(both) / len(held),
            len(both) * len(baskets) / (len(held) * len(holders(baskets, [item]))),
            utility(both, [item]) / len(held),
        )
        for item in labels
        if item not in items and (both := holders(held, [item]))
    ]
    assert explanation.additions.rows() == sorted(additions, key=lambda addition: -addition[1])


def test_refunds_are_listed_unless_they_were_netted(export):
    explanation = huim.explain(export, ["Tea", "C"])
    assert explanation.measures["utility"].item() == 7
    assert explanation.orders["order"].to_list() == ["1", "2", "C2"]
    assert explanation.refunds.rows() == [("C1", "T", "Tea", Decimal(-4))]  # Order 3 is a sale at a loss.
    assert huim.explain(export, "T").refunds.is_empty()


def test_dropped_returns_are_refunds_that_were_not_netted(export):
    refunds = huim.explain(export, ["T", "C"], returns="drop").refunds
    assert refunds.select("order", "item", "utility").rows() == [
        ("C1", "T", -4),
        ("C2", "C", -3),
        ("C2", "T", -2),
    ]


def test_without_quantities_a_basket_of_losses_is_a_refund():
    baskets = [{"a": 5, "b": 5}, {"a": -5}, {"a": -1, "c": 3}, {"a": -1, "b": -1}]
    assert huim.explain(baskets, ["a", "b"]).refunds.rows() == [("#2", "a", -5)]


def test_the_text_tells_each_part(export):
    text = repr(huim.explain(export, ["T", "C"]))
    assert text.startswith("Cake + Tea\n")
    for words in ("Orders that hold it", "not netted, -4", "Best items to add", "Jam", "one order brings"):
        assert words in text


def test_an_itemset_that_no_basket_holds():
    explanation = huim.explain([{1: 2}, {2: 3}], [1, "2"])
    assert explanation.measures.select("utility", "count", "lift", "bond").row(0) == (0, 0, 0, 0)
    assert explanation.additions.is_empty()
    assert "No basket holds" in repr(explanation)


@pytest.mark.parametrize(("items", "message"), [([], "at least one"), (["Tee"], "Did you mean 'Tea'")])
def test_bad_items_are_named(export, items, message):
    with pytest.raises(huim.QueryError, match=message):
        huim.explain(export, items)
