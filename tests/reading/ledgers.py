"""One true ledger, written as the exports of many made-up systems."""
# ruff: noqa: E501

import csv
import io
import random
from decimal import Decimal
from typing import NamedTuple

# English, German, French, Spanish, Portuguese, Italian, Dutch. `/` sets off other ways to say it.
WORDS = {
    "order": "Order ID/Invoice No/Receipt #|Belegnummer/Bon-Nr.|N° de commande/Ticket|Nº Pedido/Factura|Número do Pedido|Numero ordine/Scontrino|Bonnummer/Factuurnr",
    "item": "Product/Item Name|Artikel/Artikelbezeichnung|Produit/Désignation|Producto/Artículo|Produto|Prodotto/Articolo|Product/Omschrijving",
    "date": "Date/Order Date|Datum/Belegdatum|Date|Fecha|Data|Data|Datum",
    "quantity": "Qty/Quantity/Units Sold|Menge/Anzahl/Stück|Qté/Quantité|Cantidad/Uds.|Quantidade/Qtd|Quantità/Q.tà|Aantal",
    "price": "Unit Price/Price|Einzelpreis/Preis|Prix unitaire/PU HT|Precio/Precio unitario|Preço/Valor unitário|Prezzo/Prezzo unitario|Prijs/Prijs per stuk",
    "shelf price": "Price incl. VAT/Unit Price (inc. tax)|Preis inkl. MwSt.|Prix TTC|Precio con IVA/PVP|Preço com IVA|Prezzo IVA inclusa|Prijs incl. btw",
    "gross": "Gross Sales/Subtotal/Amount before discount|Betrag vor Rabatt|Montant avant remise|Importe bruto|Valor bruto|Importo lordo|Bedrag voor korting",
    "net": "Net Sales/Line Total/Amount|Nettobetrag/Betrag|Montant HT/Total HT|Importe/Base imponible|Valor líquido|Imponibile/Importo|Nettobedrag/Bedrag excl. btw",
    "total": "Total/Total incl. VAT/Amount Paid|Gesamt/Bruttobetrag|Total TTC/Total|Total|Valor total|Totale|Totaal",
    "percent": "Discount %/Disc. (%)|Rabatt %|Remise %/Taux de remise|Dto. %|Desconto (%)|Sconto %|Korting %",
    "off": "Discount Amount/Discounts/Coupon Amount|Rabattbetrag|Montant remise|Importe descuento|Valor do desconto|Importo sconto|Kortingsbedrag",
    "discount": "Discount|Rabatt/Nachlass|Remise|Descuento|Desconto|Sconto|Korting",
    "order off": "Order Discount/Cart Discount|Auftragsrabatt|Remise commande|Descuento pedido|Desconto do pedido|Sconto ordine|Orderkorting",
    "tax": "Tax/VAT/Amount (Tax)|MwSt/Steuerbetrag|TVA/Montant TVA|IVA|Imposto|IVA/Imposta|Btw/Btw-bedrag",
    "rate": "VAT %/Tax Rate|MwSt-Satz|Taux TVA|% IVA|Taxa IVA|Aliquota IVA|Btw-tarief",
    "shipping": "Shipping/Freight|Versandkosten|Frais de port|Gastos de envío|Frete|Spese di spedizione|Verzendkosten",
    "unit cost": "Unit Cost/Cost|Einkaufspreis/EK|Prix d'achat/Coût unitaire|Coste unitario/Coste|Custo unitário|Costo unitario|Inkoopprijs",
    "line cost": "COGS/Total Cost/Cost|Wareneinsatz|Coût total|Coste total|Custo total|Costo totale|Totale kosten",
    "order total": "Order Total/Invoice Amount|Rechnungsbetrag|Total commande|Total pedido|Total do pedido|Totale ordine|Ordertotaal",
    "status": "Status/Order Status|Status|Statut|Estado|Situação|Stato|Status",
    "type": "Type/Transaction Type|Belegart|Type|Tipo|Tipo|Tipo documento|Soort",
    "void": "Voided/Void?|Storniert|Annulé|Anulado|Cancelado|Annullato|Geannuleerd",
    "done": "Completed/Paid|Bezahlt|Payée|Pagado|Concluído|Completato|Betaald",
    "cancelled": "Cancelled/VOID|Storniert|Annulée|Cancelado/Anulada|Cancelado|Annullato|Geannuleerd",
    "sale": "Sale/Invoice|Rechnung|Vente|Venta|Venda|Vendita|Verkoop",
    "return": "Return/Credit Note/Refund|Gutschrift/Retoure|Avoir|Devolución|Devolução|Reso|Retour",
    "yes": "Yes/TRUE/1|Ja|Oui|Sí|Sim|Sì|Ja",
    "no": "No/FALSE/0|Nein|Non|No|Não|No|Nee",
    "sum": "Subtotal/TOTAL:/Receipt balance|Zwischensumme/Summe|Sous-total|Subtotal|Total|Totale|Subtotaal",
    "payment": "VISA/Cash|Barzahlung|Espèces|Efectivo|Dinheiro|Contanti|Contant",
    "postage": "Shipping/Delivery fee|Versand|Livraison|Envío|Frete|Spedizione|Verzending",
    "points": "Loyalty Points|Punkte|Points|Puntos|Pontos|Punti|Punten",
    "stock": "In Stock|Bestand|Stock|Stock|Estoque|Giacenza|Voorraad",
    "line": "Line No|Pos.|Ligne|Línea|Linha|Riga|Regel",
}  # fmt: skip
GOODS = [
    "Tea",
    "Jam",
    "Rye Bread",
    "Port",
    "Soap",
    "Rice 1kg",
    "Olive Oil",
    "Chicken Tenders",
    "Honey",
    "Taxi Toy",
    "Oat Milk",
    "Disc",
]
OF_ORDERS = ("order", "first", "row")
CENT = Decimal("0.01")


class Export(NamedTuple):
    text: str
    total: Decimal
    rounding: Decimal
    """How far the total may be off, since a share of a price is not rounded to the cent."""
    baskets: int


def cents(amount):
    return Decimal(amount).quantize(CENT)


def export(seed):
    rng = random.Random(seed)
    language = rng.randrange(7)
    say = {key: rng.choice(words.split("|")[language].split("/")) for key, words in WORDS.items()}
    layout = choose_layout(rng)
    rates = rng.choice([[20], [19, 7], [21, 10, 4], [25], [8.25], [23, 6]]) if layout["tax"] else [0]
    goods = {}
    for name in rng.sample(GOODS, rng.randint(5, len(GOODS))):
        price = Decimal(rng.randrange(80, 4000)) / 100
        goods[name] = price, cents(price * rng.randint(30, 80) / 100), Decimal(str(rng.choice(rates)))
    rows, total, baskets = [], Decimal(0), 0
    for number in range(rng.choice([15, 40, 80])):
        kind = rng.choices(
            ["sale", "return", "cancelled"], [10, bool(layout["returns"]), bool(layout["cancelled"])]
        )[0]
        lines, earned = order_rows(rng, layout, say, goods, kind)
        rows += [
            row | {"order": f"R{1000 + number}", "date": f"2025-03-{1 + number // 3:02}"} for row in lines
        ]
        total, baskets = total + earned * (kind != "cancelled"), baskets + (kind != "cancelled")
    return Export(written(rng, layout, say, rows, language), total, len(rows) * CENT / 2, baskets)


def choose_layout(rng):
    def some(*choices):
        return rng.choice(choices)

    layout = {
        "amounts": some(
            *[{"price"}, {"net"}, {"gross"}, {"price", "net"}, {"gross", "net"}, {"price", "total"}, {"total"}],
            *[{"net", "total"}, {"price", "net", "total"}, {"price", "gross", "net", "total"}, {"shelf price"}],
        ),
        "discount": some(None, None, "percent", "fraction", "off", "negative", "bare", "both", "order", "first", "row"),
        "tax": some(None, None, {"tax"}, {"rate"}, {"tax", "rate"}),
        "shipping": some(None, None, None, "column", "row"),
        "cost": some(None, None, "unit cost", "line cost", "negative"),
        "returns": some(None, "quantity", "money", "both", "type"),
        "cancelled": some(None, "status", "void"),
        "extra row": some(None, None, None, "sum", "payment"),
        "decoys": set(rng.sample(["order total", "points", "stock", "line"], rng.randrange(3))),
        "is ledger": rng.random() < 0.1,
    }  # fmt: skip
    if "shelf price" in layout["amounts"]:
        layout |= {"tax": {"rate"}, "discount": None}
    if layout["amounts"] == {"total"} and layout["tax"] == {"rate"} and layout["discount"] in OF_ORDERS:
        layout["discount"] = None  # Nothing would say whether it is with tax.
    layout["is ledger"] &= "net" in layout["amounts"] and layout["returns"] in (None, "type")
    return layout


def order_rows(rng, layout, say, goods, kind):
    """Return an order's rows, and what it earns."""
    form, rows, earned, paid = layout["discount"], [], Decimal(0), Decimal(0)
    for place, name in enumerate(rng.sample(list(goods), rng.choice([1, 2, 2, 3, 4, 5])), 1):
        (price, cost, rate), quantity = goods[name], rng.choice([1, 1, 1, 2, 3, 5])
        shelf, gross = cents(price * (1 + rate / 100)), price * quantity
        if "shelf price" in layout["amounts"]:
            gross = cents(shelf * quantity / (1 + rate / 100))
        percent = rng.choice([0, 0, 5, 10, 20, 25]) if form not in (None, *OF_ORDERS) else 0
        off = cents(gross * percent / 100)
        tax = cents((gross - off) * rate / 100)
        shipping = Decimal(rng.choice(["0", "2.50", "4.99"])) if layout["shipping"] == "column" else 0
        row = {"item": name, "quantity": quantity, "price": price, "shelf price": shelf, "gross": gross}
        row |= {"net": gross - off, "total": gross - off + tax + shipping, "tax": tax, "rate": rate}
        row |= {"percent": Decimal(percent) / (100 if form == "fraction" else 1), "shipping": shipping}
        row |= {"off": -off if form == "negative" else off, "discount": off, "unit cost": cost}
        row |= {"line cost": cost * quantity * (-1 if layout["cost"] == "negative" else 1), "line": place}
        rows.append(row | {"points": rng.randrange(50), "stock": rng.randrange(200)})
        earned += gross - off - cost * quantity * bool(layout["cost"])
        paid += row["total"]
    is_off = form in OF_ORDERS and kind != "return" and rng.random() < 0.5
    off = min(cents(sum(row["net"] for row in rows) / 2), Decimal(rng.choice(["1.25", "2", "5"]))) * is_off
    for row in rows:
        row |= {"order off": off if form == "order" or row is rows[0] else "", "order total": paid - off}
    if kind == "return":
        rows = [as_return(row, layout) for row in rows]
    elif layout["is ledger"]:
        rows = [row | {"quantity": -row["quantity"]} for row in rows]

    def other(label, amount, amounts=("price", "shelf price", "gross", "net", "total")):
        return {"item": say[label], "quantity": 1} | dict.fromkeys(amounts, amount)

    if form == "row" and off:
        rows.append(other("discount", -off))
    if layout["extra row"]:
        sums = {key: sum(row.get(key, 0) for row in rows) for key in ("gross", "net", "total")}
        if layout["amounts"] & set(sums) or say[layout["extra row"]] != "Receipt balance":
            rows.append(other(layout["extra row"], paid - off) | sums)
    if layout["shipping"] == "row":
        rows.append(other("postage", Decimal("4.90")))
    marks = {"status": say["cancelled" if kind == "cancelled" else "done"]}
    marks |= {
        "void": say["yes" if kind == "cancelled" else "no"],
        "type": say["return" if kind == "return" else "sale"],
    }
    return [row | marks for row in rows], (off - earned if kind == "return" else earned - off)


def as_return(row, layout):
    money = (
        "price",
        "shelf price",
        "gross",
        "net",
        "total",
        "tax",
        "off",
        "discount",
        "line cost",
        "order total",
    )
    negative = {"quantity": ("quantity",), "money": money, "both": ("quantity", *money), "type": ()}
    return row | {key: -row[key] for key in negative[layout["returns"]]}


def written(rng, layout, say, rows, language):
    discounts = {"percent": ["percent"], "fraction": ["percent"], "off": ["off"], "negative": ["off"]}
    discounts |= {
        "bare": ["discount"],
        "both": ["percent", "off"],
        "order": ["order off"],
        "first": ["order off"],
    }
    columns = {
        "order",
        "item",
        "date",
        "quantity",
        *layout["amounts"],
        *layout["decoys"],
        *(layout["tax"] or ()),
    }
    columns |= {*discounts.get(layout["discount"], ()), layout["cancelled"]}
    columns |= {"line cost" if layout["cost"] == "negative" else layout["cost"]}
    columns |= {
        "type" if layout["returns"] == "type" else None,
        "shipping" if layout["shipping"] == "column" else None,
    }
    columns = sorted(columns - {None})
    rng.shuffle(columns)
    has_commas = language > 0 and rng.random() < 0.7
    spell = rng.choice([str, str, str.upper, lambda header: header.lower().replace(" ", "_")])
    writer = csv.writer(text := io.StringIO(), delimiter=";" if has_commas else ",")
    writer.writerow(spell(say[column]) for column in columns)
    for row in rows:
        cells = (row.get(column, "") for column in columns)
        writer.writerow(
            str(c).replace(".", ",") if has_commas and isinstance(c, Decimal) else c for c in cells
        )
    return text.getvalue()
