"""The same baskets in every shape, and lines of sales that only look like one."""

import collections
import csv
import dataclasses
import io
import json
import random
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from mlxtend.preprocessing import TransactionEncoder

import huim
from tests.reading.helpers import baskets, exact, save

BOUGHT = [
    {"jam": 1, "oat milk": 2, "tea": 3},
    {"oat milk": 1, "tea": 1},
    {"figs": 4},
    {"figs": 1, "jam": 2, "oat milk": 1, "tea": 2},
    {"jam": 1, "tea": 5},
    {"figs": 2, "oat milk": 1},
]
ITEMS = ["figs", "jam", "oat milk", "tea"]
LISTS = [list(basket) for basket in BOUGHT]
COUNTED = [dict.fromkeys(basket, 1) for basket in BOUGHT]
PADDED = [row + [""] * (4 - len(row)) for row in LISTS]
QUANTITIES = [[basket.get(item, 0) for item in ITEMS] for basket in BOUGHT]
FLAGS = [[int(item in basket) for item in ITEMS] for basket in BOUGHT]
LINES = [(order, *line) for order, basket in enumerate(BOUGHT, 101) for line in basket.items()]


def text(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue().encode()


def with_ids(rows, first=101):
    return [[order, *row] for order, row in enumerate(rows, first)]


def in_cells(join, header=("order_id", "items")):
    return text([header, *with_ids([join(basket)] for basket in BOUGHT)])


def spelled(yes, no):
    return text([ITEMS, *([yes if flag else no for flag in row] for row in FLAGS)])


ONE_OF_EACH = {
    "ragged": text(LISTS),
    "semicolons": text(LISTS, ";"),
    "tabs": text(LISTS, "\t"),
    "spaced": text(LISTS).replace(b",", b", "),
    "padded": text(PADDED),
    "padded with NA": text([[cell or "NA" for cell in row] for row in PADDED]),
    "title": b"Baskets of May\n\n" + text(LISTS),
    "positions": text([range(4), *PADDED]),
    "from 1": text([range(1, 5), *PADDED]),
    "from pandas": pd.DataFrame(PADDED).to_csv().encode(),
    "from R": text([["V1", "V2", "V3", "V4"], *PADDED]),
    "ordinals": text([["first", "second", "third", "fourth"], *PADDED]),
    "numbered": text([["Item 1", "Item 2", "Item 3", "Item 4"], *PADDED]),
    "repeated": text([["Receipt", *["Product"] * 4], *with_ids(PADDED)]),
    "counted": text(
        [["Item(s)", *(f"Item {n}" for n in range(1, 5))], *([4 - r.count(""), *r] for r in PADDED)]
    ),
    "ids": text(with_ids(LISTS)),
    "worded ids": text([f"T{order}", *row] for order, *row in with_ids(LISTS)),
    "dates": text(["2025-03-01", *row] for row in LISTS),
    "running on": text([["TID", "Items"], *with_ids(LISTS)]),
    "one header": text([["Products"], *LISTS]),
    "quoted rows": text([",".join(row)] for row in LISTS),
    **{f"cell with {mark!r}": in_cells(mark.join) for mark in (",", ", ", ";", " | ", "\n", " + ", "/")},
    "cell with no header for it": in_cells(",".join, ["order_id", "belanjaan"]),
    "Python list": in_cells(lambda basket: repr(list(basket))),
    "JSON list": in_cells(lambda basket: json.dumps(list(basket)).replace("j", "\\u006a")),
    "NumPy list": in_cells(lambda basket: str(np.array(list(basket)))),
    "SQL array": in_cells(lambda basket: "{" + ",".join(basket) + "}"),
    "cell and total": text([["Order", "Product", "Total"], *with_ids([",".join(r), 9.5] for r in LISTS)]),
    "JSON": json.dumps(LISTS).encode(),
    "JSON under a key": json.dumps({"transactions": LISTS}).encode(),
    "JSON by id": json.dumps({f"T{n}": row for n, row in enumerate(LISTS)}).encode(),
    "JSON Lines": "\n".join(json.dumps({"id": n, "items": row}) for n, row in enumerate(LISTS)).encode(),
    **{
        f"one-hot {yes}": spelled(yes, no)
        for yes, no in ["10", (True, False), ("t", "?"), ("x", ""), (1.0, 0.0)]
    },
    "one-hot from pandas": pd.DataFrame(FLAGS, columns=ITEMS).to_csv().encode(),
    "one-hot with a total": text([[*ITEMS, "Amount"], *([*row, 9.5] for row in FLAGS)]),
    "one-hot with ids": text([["nota", *ITEMS], *with_ids(FLAGS)]),
}
WITH_QUANTITIES = {
    "matrix": text([ITEMS, *QUANTITIES]),
    "matrix with ids": text([["Invoice", *ITEMS], *with_ids(QUANTITIES)]),
    "pivot table": text(
        [
            ["Row Labels", *ITEMS, "Grand Total"],
            *with_ids([*(n or "" for n in row), sum(row)] for row in QUANTITIES),
            ["Grand Total", 7, 4, 5, 11, 27],
        ]
    ),
    "Orange": text([item if n == 1 else f"{item}={n}" for item, n in basket.items()] for basket in BOUGHT),
    "2 x tea": in_cells(lambda basket: ", ".join(f"{n} x {item}" for item, n in basket.items())),
    "tea x2": in_cells(lambda basket: "; ".join(f"{item} x{n}" for item, n in basket.items())),
    "two lists": text(
        [
            ["Order", "Items", "Quantities"],
            *with_ids([",".join(b), ",".join(map(str, b.values()))] for b in BOUGHT),
        ]
    ),
    "pairs of columns": text(
        [
            ["Order", *(f"{stem} {n}" for n in range(1, 5) for stem in ("Item", "Qty"))],
            *with_ids([cell for line in basket.items() for cell in line] for basket in BOUGHT),
        ]
    ),
    "JSON of rows": json.dumps([["order", "item", "qty"], *LINES]).encode(),
    "JSON of mappings": json.dumps(BOUGHT).encode(),
    "JSON of mappings in orders": json.dumps(
        [{"order": n, "items": b} for n, b in enumerate(BOUGHT)]
    ).encode(),
    "words": "".join("\t".join(b) + ":0:" + "\t".join(map(str, b.values())) + "\n" for b in BOUGHT).encode(),
}


@pytest.mark.parametrize("form", ONE_OF_EACH)
def test_files_of_items(read, form):
    assert baskets(read(ONE_OF_EACH[form])) == COUNTED


@pytest.mark.parametrize("form", WITH_QUANTITIES)
def test_files_with_quantities_take_prices(read, form):
    assert baskets(read(WITH_QUANTITIES[form])) == BOUGHT
    assert read(WITH_QUANTITIES[form], prices=dict.fromkeys(ITEMS, 0.5)).total_utility == 13.5


def encoded(sparse=False):
    encoder = TransactionEncoder().fit(LISTS)
    if not sparse:
        return pd.DataFrame(encoder.transform(LISTS), columns=encoder.columns_)
    return pd.DataFrame.sparse.from_spmatrix(encoder.transform(LISTS, sparse=True).astype(int), columns=ITEMS)


def cursor():
    database = sqlite3.connect(":memory:")
    with closing(database):
        database.execute("CREATE TABLE sales (order_id, item, qty)")
        database.executemany("INSERT INTO sales VALUES (?, ?, ?)", LINES)
        yield database.execute("SELECT * FROM sales")
        database.row_factory = sqlite3.Row
        yield database.execute("SELECT * FROM sales").fetchall()


def test_objects_of_items():
    padded = pd.read_csv(io.BytesIO(text(PADDED)), header=None)
    objects = [
        *(PADDED, padded, padded.values, padded.values.tolist(), padded.convert_dtypes().values.tolist()),
        pd.read_csv(io.BytesIO(text([PADDED[0], *PADDED[1:]]))),
        *(encoded(), encoded(sparse=True), encoded().to_dict("records"), pl.from_pandas(encoded())),
        encoded().astype(int).to_dict("records"),
        *(
            pd.DataFrame({"order": range(6), "items": list(map(kind, LISTS))})
            for kind in (list, set, np.array)
        ),
        *(pd.Series(LISTS), pl.DataFrame({"bought": LISTS}), [ITEMS, *FLAGS]),
    ]
    for source in objects:
        assert baskets(huim.read(source)) == COUNTED, source


def test_objects_with_quantities():
    names = ["order_id", "item", "qty"]
    lines = pd.DataFrame(LINES, columns=names)
    pivot = lines.pivot_table(index="order_id", columns="item", aggfunc="sum")
    objects = [
        *(pivot, pivot.fillna(0), lines.pivot_table("qty", "order_id", "item", "sum", margins=True)),
        *(lines.to_dict("records"), lines.to_dict("list"), lines.itertuples(), lines.to_records(index=False)),
        *([names, *LINES], csv.reader(io.StringIO(lines.to_csv(index=False)))),
        csv.DictReader(io.StringIO(lines.to_csv(index=False))),
        [collections.namedtuple("Line", names)(*line) for line in LINES],
        [dataclasses.make_dataclass("Line", names)(*line) for line in LINES],
        lines.groupby("order_id").agg(list),
        pd.DataFrame({"order": range(6), "items": BOUGHT}),
        {
            "orders": [
                {"id": n, "lines": [{"sku": i, "qty": q} for i, q in b.items()]} for n, b in enumerate(BOUGHT)
            ]
        },
    ]
    for source in objects:
        assert baskets(huim.read(source)) == BOUGHT, source
    for source in cursor():
        assert baskets(huim.read(source)) == BOUGHT


@pytest.mark.parametrize("kind", [np.array, list, scipy.sparse.csr_matrix, scipy.sparse.csc_array])
def test_the_items_of_an_array_are_its_columns(kind):
    for rows in (FLAGS, QUANTITIES):
        expected = [{item: n for item, n in enumerate(row) if n} for row in rows]
        assert baskets(huim.read(kind(rows))) == expected


def test_rows_of_item_numbers(read):
    rows = [[7, 8, 9], [8, 9], [5], [5, 7, 8, 9], [7, 9]]
    expected = [dict.fromkeys(row, 1) for row in rows]
    padded = pd.DataFrame([row + [None] * (4 - len(row)) for row in rows])
    for source in (padded, padded.values, padded.values.tolist()):
        assert baskets(huim.read(source)) == expected
    for content in (text(rows), padded.to_csv(index=False).encode()):
        assert [set(map(int, basket)) for basket in baskets(read(content))] == list(map(set, rows))
    assert baskets(huim.read(np.array([[1, 2], [2, 3]]))) == [{1: 1, 2: 1}, {2: 1, 3: 1}]


def test_first_baskets_that_look_like_headers(read, tmp_path):
    for rows in ("I1,I2,I5\nI2,I4\nI2,I3\nI1,I2,I4", "item1,item2,item3\nitem2,item3\nitem1\nitem3,item1"):
        assert len(read(rows)) == 4
    assert len(huim.read(save(tmp_path, "7\n7, 8\n8, 9, 7\n9\n", "baskets.txt"))) == 4


def test_baskets_without_items_count(read):
    assert baskets(read("tea,jam\n1,1\n0,0\n\n \n0,1\n")) == [{"jam": 1, "tea": 1}, {}, {"jam": 1}]
    data = huim.read(pl.DataFrame({"order": ["a", "b", "c"], "items": [["tea"], [], ["jam"]]}))
    assert (baskets(data), data.orders.to_list()) == ([{"tea": 1}, {}, {"jam": 1}], ["a", "b", "c"])


def test_other_columns_describe_the_baskets(read):
    about = [[order, f"2025-03-0{order - 100}", "NS"[order % 2]] for order in range(101, 107)]
    header = ["Receipt", "Date", "Shop"]
    for rows in (
        [[*header, *ITEMS], *(a + flags for a, flags in zip(about, FLAGS, strict=True))],
        [[*header, "Items"], *([*a, ";".join(row)] for a, row in zip(about, LISTS, strict=True))],
    ):
        data = read(text(rows), since="2025-03-03", keep="Shop")
        assert baskets(data.split("Shop")["S"]) == COUNTED[2::2]


def test_a_saved_reading_reads_the_same(tmp_path):
    keywords = huim.read(save(tmp_path, ONE_OF_EACH["one-hot 1"])).reading.keywords
    path = save(tmp_path, WITH_QUANTITIES["matrix"])
    assert keywords["shape"] == "matrix"
    assert baskets(huim.read(path, **keywords)) == BOUGHT


def test_names_with_commas_are_no_lists(read):
    names = ["Shirt, red", "Shirt, blue", "Hat, red", "Cable, black, 2 m", "Mouse, wireless, black"]
    data = read(text([["Order", "Product", "Qty", "Price"], *with_ids([name, 1, 2] for name in names)]))
    assert data.items == sorted(names)
    assert (
        read(text([["Order", "Product"], *([1, name] for name in [*names, "red, Hat"])])).total_utility == 6
    )
    open_case = text([["Order", "Product"], *with_ids([name] for name in names)])
    with pytest.raises(huim.InputError, match='`shape="baskets"`'):
        read(open_case)
    assert read(open_case, shape="lines").items == sorted(names)
    assert len(read(open_case, shape="baskets").items) == 9


@pytest.mark.parametrize("seed", range(40))
def test_lines_with_unknown_headers_are_never_taken_for_another_shape(read, seed):
    chance = random.Random(seed)
    label = chance.choice([int, "P{}".format, lambda n: "abcdefghij"[n % 10] * 3])
    order = chance.choice([int, "T{}".format])
    extras = chance.sample(
        [
            lambda: chance.randint(1, 3),
            lambda: chance.choice([1.5, 2, 10.25]),
            lambda: chance.choice([0, 0, 0, 5]),
            lambda: chance.choice(["", "", "gift"]),
            lambda: chance.choice([0, 1]),
        ],
        chance.randint(0, 4),
    )
    rows = [
        [order(number), label(item), *(extra() for extra in extras)]
        for number in range(1, chance.choice([6, 40]))
        for item in chance.sample(range(1, 30), chance.randint(1, 4))
    ]
    header = ["kuitti", "tuote", "aa", "bb", "cc", "dd"][: len(rows[0])]
    for source in (rows, [header, *rows]):
        with pytest.raises(huim.InputError, match="`order"):
            read(text(source))
    with pytest.raises(huim.InputError, match="`order"):
        huim.read(pd.DataFrame(rows, columns=header))


def test_python_rows_that_may_be_lines_are_asked_about():
    numbers = [(order, 700 + ITEMS.index(item), n) for order, item, n in LINES]
    for source in (
        LINES,
        numbers,
        np.array(numbers),
        [dict(zip("abc", row, strict=True)) for row in numbers],
    ):
        with pytest.raises(huim.InputError, match=r"`order.*`shape=\"baskets\"`"):
            huim.read(source)
        assert len(huim.read(source, shape="baskets")) == len(LINES)
    assert baskets(huim.read(LINES, order="column 1", item="column 2", quantity="column 3")) == BOUGHT


def test_mappings_of_utilities_stay_baskets():
    for source in ([{"a": 1.5, "b": 0}, {"a": 0, "b": 1}, {"a": 2, "b": 2}], [{7: 0, 8: 1}] * 3):
        assert baskets(huim.read(source)) == exact(*source)
    assert baskets(huim.read([{"a": True, "b": False}, {"c": True}])) == [{"a": 1}, {"c": 1}]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b,c\n1,0,1\n0,1,1\n1,oops,0\n0,0,1\n", {}, "line 4, column 'b'.*'oops'"),
        ("age,a,b\n" + "31,1,0\n45,0,1\n" * 5, {}, "'age' would be in every basket"),
        (ONE_OF_EACH["cell and total"], {"utility": "Total"}, "one value for all the items"),
        ('Order,Items,Qty\n1,"a,b,c","1,2,3"\n2,"b,c","1,2"\n3,"c,a",1\n', {}, "line 4.*differ in length"),
        ("order,items\n1,\"[{'sku': 'a'}]\"\n", {}, "holds objects"),
        ("order,items\n1,['a']\n2,['b']\n3,['c\n", {}, "not a whole one"),
        (text(((o, 700 + ITEMS.index(i), n) for o, i, n in LINES), "\t"), {}, "`order`"),
        (json.dumps(LINES), {}, "look like lines of sales"),
        ("a,b\ntea,jam\n", {"shape": "matrix"}, "needs columns of numbers"),
        ("tea jam:3:1 2\njam:1:1\ntea fig:3:1\n", {}, "line 3: expected .* one utility for each item"),
        ("1 2 -1 3 -1 -2\n2 -1 -2\n", {}, "sequence file"),
        ("1[2] 2[5] -1 3[1] -1 -2 SUtility:8\n", {}, "sequence file"),
        ("1,2 3,4:20:8 12\n1,1:4:4\n", {}, "quantitative"),
        ("1,2 3,4\n1,1\n", {}, "quantitative"),
    ],
)
def test_refusals(tmp_path, content, options, message):
    with pytest.raises(huim.InputError, match=message):
        huim.read(save(tmp_path, content, "sales.txt"), **options)
