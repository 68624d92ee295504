import random
from decimal import Decimal
from fractions import Fraction

import polars as pl
import pytest

import huim
from huim.values import amounts


def parse(*values, mark=None):
    return amounts.parse(pl.Series(values, dtype=pl.String), mark).to_list()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("$2.39 ", "2.39"), ("1,234.50", "1234.5"), ("1.234,50", "1234.5"), ("0,90 €", "0.9")],
        *[("(12.00)", "-12"), ("($12.00)", "-12"), ("$ (12.00)", "-12"), ("-$5", "-5"), ("$-5", "-5")],
        *[("12.50-", "-12.5"), ("\u22123", "-3"), ("1\xa0234,5 zł", "1234.5"), ("CHF 1'234.50", "1234.5")],
        *[("Rs.12", "12"), ("₹1,23,456.70", "123456.7"), ("R$ 9,99", "9.99"), ("1,234,567", "1234567")],
        *[("1.15E+01", "11.5"), (".5", "0.5"), ("0,125", "0.125"), ("$ -", "0"), ("\uff11\uff12", "12")],
    ],
)
def test_amounts_as_typed(text, value):
    assert parse(text) == [Decimal(value)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "n/a",
        "NaN",
        "inf",
        "ca. 5",
        "5k",
        "50¢",
        "12%",
        "1,2,3",
        "1.2.3",
        "--5",
        "(5",
        "1 2",
        "1€500",
        "1e30",
    ],
)
def test_what_is_no_amount(text):
    assert parse(text) == [None]


def test_the_column_decides_the_mark():
    assert parse("1,234", "2.5") == [1234, Decimal("2.5")]
    assert parse("1,234", "2,5") == [Decimal("1.234"), Decimal("2.5")]
    assert parse("1.234", "7") == [None, 7]
    assert parse("1.234", "7", mark=",") == [1234, 7]
    assert parse("1.5", "2.5", "3,5") == [Decimal("1.5"), Decimal("2.5"), None]


@pytest.mark.parametrize("options", [{}, {"bad_rows": "skip"}])
def test_an_open_mark_is_an_error_even_when_skipping(read, options):
    text = "order;item;amount\n1;a;12\n1;b;1,234\n"
    with pytest.raises(huim.InputError, match=r"line 3, column 'amount': '1,234'.*`decimal"):
        read(text, **options)
    assert read(text, decimal=".").total_utility == 1246
    assert read(text, decimal=",").total_utility == Decimal("13.234")


def test_mixed_currencies_are_refused(read):
    with pytest.raises(huim.InputError, match="mixes currencies"):
        read("order,item,amount\n1,a,$1\n1,b,2 €\n")


def test_lines_are_rounded_once_after_multiplying():
    chance = random.Random(1)
    rows = [
        (
            order,
            1,
            chance.randint(-3, 999),
            round(chance.uniform(0, 99), chance.choice([2, 7, 17])),
            chance.randrange(9) / 8,
            chance.random(),
        )
        for order in range(300)
    ]
    frame = pl.DataFrame(rows, ["order", "item", "qty", "unit_price", "discount", "unit_cost"], orient="row")
    data = huim.read(frame)
    for row, units in zip(rows, data.baskets.utilities, strict=True):
        quantity, price, discount, cost = (Fraction(str(value)) for value in row[2:])
        assert data.catalogue.amount(int(units)) == round(quantity * (price * (1 - discount) - cost), 6)


def typed(chance, value, mark):
    gap = chance.choice(["", " ", "'", "," if mark == "." else "."])
    digits = f"{abs(value):,f}".translate(str.maketrans({",": gap, ".": mark}))
    text = chance.choice(["{}", "${}", "{} €", "EUR {}", " {} "]).format(digits)
    return chance.choice(["-{}", "({})", "{}-"]).format(text) if value < 0 else text


def fuzz(seed):
    chance = random.Random(seed)
    mark = chance.choice(".,")
    values = [
        Decimal(chance.randint(-99, 999) * chance.choice([1, 7, 12345])).scaleb(-chance.randrange(5))
        for _ in range(6)
    ]
    texts = [typed(chance, value, mark) for value in values]
    assert parse(*texts, mark=mark) == values, texts
    for found, value, text in zip(parse(*texts[:2]), values, texts, strict=False):
        assert found == value or (found is None and amounts.is_open(pl.Series([text]))[0]), texts[:2]

    # Whatever is read from noise has the noise's digits, in their order.
    noise = ["".join(chance.choices("0123456789..,,-+()$% '\0x", k=chance.randrange(9))) for _ in range(50)]
    for found, text in zip(parse(*noise), noise, strict=True):
        if found is not None:
            digits = "".join(filter(str.isdigit, text))
            assert "".join(map(str, found.as_tuple().digits)).strip("0") == digits.strip("0"), text


def test_fuzzed_amounts_give_nothing_or_the_right_value():
    for seed in range(150):
        fuzz(seed)
