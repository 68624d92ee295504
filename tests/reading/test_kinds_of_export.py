"""Each kind of fault in an export, with the total that its books have."""

from decimal import Decimal

import polars as pl
import pytest

import huim
from tests.reading.helpers import baskets, exact, save


def table(headers, *rows):
    return "\n".join([headers, *rows]) + "\n"


TOTALS = {
    "tax and shipping in the total": (
        table("Order,Item,Qty,Unit Price,VAT,Shipping,Total", "1,a,2,5,2,3,15", "2,b,1,20,4,3,27"),
        30,
    ),
    "tax inside the price, by its rate": (
        table("Bon;Artikel;Menge;Preis;MwSt", "1;a;1;11,90;1,90", "1;b;2;5,95;1,90", "2;c;1;23,80;3,80"),
        40,
    ),
    "an amount that is net already": (
        table("Order,Item,Qty,Price,Coupon Amount,Line Total", "1,a,2,5,1,9", "2,b,1,20,0,20"),
        29,
    ),
    "a price that is net already": (
        table("Order,Item,Qty,Price,Discount %", "1,a,1,10,0", "2,a,1,9,10", "3,a,1,8,20", "4,a,1,5,50"),
        32,
    ),
    "a discount off each unit": (
        table("Order,Item,Qty,Price,Discount,Total", "1,a,3,5,1.5,10.5", "2,b,2,20,2,36"),
        46.5,
    ),
    "two discounts in a row": (
        table("Pedido;Producto;Cantidad;Precio;Dto 1 %;Dto 2 %", "1;a;1;100;10;5", "2;b;1;10;0;0"),
        95.5,
    ),
    "unknown headers with a product": (
        table("Order,Item,Kpl,Hinta,Yhteensä", "1,a,2,1.5,3", "1,b,3,2.1,6.3", "2,a,4,1.5,6", "2,c,1,9,9"),
        24.3,
    ),
    "a price by weight": (table("Order,Item,Qty,Weight (kg),Price per kg", "1,a,1,0.5,4", "2,b,1,2,3"), 8),
    "a running total": (table("Order,Item,Price,Total", "1,a,1,1", "1,b,2,3", "1,c,4,7", "2,a,1,1"), 8),
    "a ledger's signs": (
        table("Document No.,Item No.,Quantity,Sales Amount,Cost Amount", *["1,a,-2,10,-4"] * 4, "2,a,1,-5,2"),
        21,
    ),
    "a return with two signs": (table("Order,Item,Qty,Price,Unit Cost", "1,a,3,5,2", "2,a,-1,-5,2"), 6),
    "a credit note with none": (
        table("Factuur,Soort,Artikel,Aantal,Prijs", "1,Factuur,a,3,5", "2,Creditnota,a,1,5"),
        10,
    ),
    "refunded units": (table("Order,Item,Qty,Price,Qty Refunded", "1,a,4,5,1", "2,b,1,3,0"), 18),
    "a refunded sale with a row of its own": (
        table("Order,Item,Qty,Price,Status", "1,a,1,5,Refunded", "1,a,-1,5,Refunded", "2,b,1,3,Paid"),
        3,
    ),
    "a void that reverses a line": (
        table("Order,Item,Qty,Price,Type", "1,a,1,5,Sale", "1,a,-1,5,Void", "1,b,1,3,Sale"),
        3,
    ),
    "a cancelled order": (table("Commande,Statut,Produit,Montant", "1,Annulée,a,5", "2,Payée,a,3"), 3),
    "an order for delivery is a sale": (
        table("Order,Order Type,Item,Amount", "1,Delivery,a,5", "1,Delivery,b,1", "2,Dine in,a,3"),
        9,
    ),
    "sums under an unknown word": (
        table("Order,Item,Amount", "1,a,1", "1,b,2", "1,Yhteensä,3", "2,a,1", "2,c,4", "2,Yhteensä,5"),
        8,
    ),
    "shipping under a code": (table("Order,SKU,Product,Amount", "1,17,Tea,4", "1,99,Shipping,5"), 4),
    "goods that sound like charges": (
        table("Order,Item,Amount", "1,Port,9", "1,OFF-LA-100,2", "2,Promo,3", "2,Chicken Tenders,4"),
        18,
    ),
    "a receipt's footer": (
        table(
            "Order,Item,Amount", *(f"{n},{row}" for n in range(6) for row in ("a,2", "Cash,5", "Change,-3"))
        ),
        12,
    ),
    "a status under an unknown header": (table("Order,Item,Amount,Tila", "1,a,5,Cancelled", "2,a,3,OK"), 3),
    "a reason for voiding": (table("Order,Item,Amount,Void Reason", "1,a,5,Typo", "2,a,3,"), 3),
    "a type in one letter": (table("Order,Item,Amount,Sale/Return", "1,a,5,S", "2,a,3,R"), 2),
    "a promotion's price": (table("Order,Item,Qty,Price,Promo Price", "1,a,2,5,4", "2,b,1,3,3"), 11),
    "a type under another word": (table("Bon;Vorgang;Artikel;Betrag", "1;Verkauf;a;5", "2;Rückgabe;a;3"), 2),
    "Portuguese shorthand": (
        table("Tipo Doc.;Documento;Artigo;Total s/ IVA;Total c/ IVA", "FT;1;a;10;12,30", "NC;2;a;4;4,92"),
        6,
    ),
    "coupons and totes that were sold": (
        table("Order,Item,Amount", "1,COUPON,2", "1,TOTES,3", "2,TOTES,3"),
        8,
    ),
    "no rows": (table("Order,Item,Qty,Price,Order Total"), 0),
    "prices that include the order's tax": (
        table("Order,Item,Price,Order Tax,Order Total", "1,a,12,3,18", "1,b,6,3,18", "2,a,12,2,12"),
        25,
    ),
}


@pytest.mark.parametrize("kind", TOTALS)
def test_totals(read, kind):
    text, total = TOTALS[kind]
    data = read(text)
    assert data.total_utility == Decimal(str(total))
    assert sum(step.amount for step in data.reading.steps) == data.total_utility
    assert read(text, **data.reading.keywords).total_utility == data.total_utility


QUESTIONS = {
    "an unknown quantity": (
        table("Order,Item,Kpl,Price", "1,a,2,5", "1,b,1,3"),
        'quantity="Kpl"`: a total of 13',
    ),
    "an unknown discount": (
        table("Order,Item,Qty,Price,Alennus", "1,a,1,5,0.75", "1,b,1,3,0"),
        'discount_amount="Alennus"`: a total of 7.25',
    ),
    "tax or not": (table("Order,Item,Total,VAT %", "1,a,12,20"), 'tax_rate="VAT %"`: a total of 10'),
    "only negative rows": (
        table("Order,Item,Qty,Price", *(f"{n},a,-1,2" for n in range(6))),
        'negated="Qty"`: a total of 12',
    ),
    "a line id twice": (
        table("Line ID,Order,Item,Amount", "1,1,a,1", "2,1,b,2", "1,1,a,1"),
        'repeats="drop"`: a total of 3',
    ),
    "orders pasted twice": (
        table("Order,Item,Amount", *["1,a,1", "1,b,2", "2,a,1", "2,c,4"] * 2),
        'repeats="drop"`: a total of 8',
    ),
    "numbers that restart by till": (
        table("Cassa,Scontrino,Articolo", "1,1,a", "2,1,b"),
        'order=["Cassa", "Scontrino"]`: a total of 2 in 2 baskets',
    ),
    "no order": (table("Cliente,Fecha,Producto", "7,2025-01-02,a", "7,2025-01-02,b"), '["Cliente", "Fecha"]'),
    "an unknown order": (
        table("Kuitti,Item", "1,a", "1,b", "2,a", "2,c"),
        'order="Kuitti"`: a total of 4 in 2',
    ),
    "two currencies": (table("Order,Item,Amount,Currency", "1,a,1,EUR", "2,a,1,USD"), 'currency=""'),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_questions(read, kind):
    text, answer = QUESTIONS[kind]
    with pytest.raises(huim.InputError) as question:
        read(text)
    assert answer in str(question.value)


def test_an_order_discount_is_spread_to_the_cent_and_no_filter_moves_it(read):
    text = table("Order,Item,Price,Order Discount", "1,a,1,1", "1,b,1,1", "1,c,1,1")
    assert baskets(read(text)) == exact({"a": 0.67, "b": 0.66, "c": 0.67})
    assert baskets(read(text, where="Item = 'b'")) == exact({"b": 0.66})
    assert baskets(read(table("Order,Item,Price", "1,a,3", "1,b,1", "1,Rabatt 25%,-1"))) == exact(
        {"a": 2.25, "b": 0.75}
    )


def test_the_steps_can_be_checked_against_the_books(read):
    rows = ["1,Paid,a,2,10,1,4", "2,Void,a,1,10,0,4", "3,Paid,a,-1,10,0,4"]
    data = read(table("Order,Status,Item,Qty,Price,Line Discount Amount,Unit Cost", *rows))
    assert data.reading.steps == (
        ("Gross total (Qty x Price)", 2, 30),
        ("Cancelled rows", 1, -10),
        ("Discounts (Line Discount Amount)", 1, -1),
        ("Returns", 1, -10),
        ("Costs (Unit Cost)", 2, -4),
    )


def test_what_is_left_out_can_be_kept(read):
    text = table("Order,Status,Item,Amount", "1,Cancelled,a,1", "2,Paid,a,2", "2,Paid,Shipping,4")
    totals = [
        read(text, **options).total_utility for options in ({}, {"cancelled": "keep"}, {"non_sales": "keep"})
    ]
    assert totals == [2, 3, 6]


def test_files_that_overlap_or_restart(tmp_path):
    save(tmp_path, table("Order,Item,Amount", "1,a,1", "2,a,1", "2,b,2"), "1.csv")
    save(tmp_path, table("Order,Item,Amount", "2,a,1", "2,b,2", "3,c,4"), "2.csv")
    with pytest.raises(huim.InputError, match="2 lines are in two of the files"):
        huim.read(tmp_path)
    assert huim.read(tmp_path, repeats="drop").total_utility == 8
    save(tmp_path, table("Order,Item,Amount", "1,x,7", "2,y,8"), "2.csv")
    with pytest.raises(huim.InputError, match=r'\["file", "Order"\]`: a total of 19.00 in 4 baskets'):
        huim.read(tmp_path)


def test_a_rare_discount_in_a_large_table():
    rows = pl.select(n=pl.int_range(60_000)).select(
        order=pl.col("n") // 2,
        item=pl.col("n") % 7,
        price=10,
        discount_amount=pl.when(pl.col("n") == 41_234).then(-3).otherwise(0),
    )
    assert huim.read(rows).total_utility == 599_997


def test_a_discount_that_is_always_zero_is_not_pinned(read):
    keywords = read(table("Order,Item,Price,Discount %", "1,a,10,0")).reading.keywords
    assert read(table("Order,Item,Price,Discount %", "1,a,10,20"), **keywords).total_utility == 8


def test_names_are_merged_and_codes_are_not(read):
    names = read(table("Order,Product", "1,Green Tea", "2,Green Tea", "3,green  tea", "3,N/A"))
    assert (names.items, names.reading.left_out["unplaced"]) == (["Green Tea"], 1)
    codes = read(table("Order,SKU", "1,85a", "2,85A"))
    assert codes.items == ["85A", "85a"]
    assert any(note.startswith("Kept apart 1 code") for note in codes.notes)


def test_what_is_kept_is_found_by_header(read):
    rows = [
        "1,01.03.2025,09:15,Eva,7,Tee,Heiß,2 €",
        "2,13.03.2025,17:40,Eva,8,Saft,Kalt,3 €",
        "2,13.03.2025,17:40,Eva,8,Eis,Kalt,1 €",
    ]
    data = read(
        table("Bon,Datum,Uhrzeit,Kassierer,Kundennr,Artikel,Warengruppe,Betrag", *rows), category=True
    )
    assert (data.reading.columns["customer"], list(data.split("hour"))) == ("Kundennr", [9, 17])
    assert (data.catalogue.categories.columns, data.utility_kind, data.currency) == (
        ["Warengruppe"],
        "revenue",
        "€",
    )
