"""What column headers mean, in any case and spelling.

A header is reduced to a key of lower-case letters and digits. Each role lists patterns for keys, best first.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence

from huim.values.headers import key_of

_ID = "(?:id|no|nr|num|number|nummer|ref|reference|key|code|uuid)"
_ORDER = "(?:(?:sales|customer|pos)?(?:order|invoice|receipt|transaction|basket|ticket|bill|cart|txn|trans))"
_ITEM = "(?:lineitem|orderitem|menuitem|item|product|prod|article|artikel|produkt|produit|producto|articulo)"
_CUSTOMER = "(?:customer|cust|cliente?|household|member|user|buyer|shopper|kunden?|klant(?:en)?)"
_LINE = "(?:lineitem|orderline|orderitem|line|item|product|row)"
_SUM = "(?:amount|amt|total|value)"
_SALES = "(?:sales?|revenue|turnover|umsatz)"
_QUANTITY = "(?:quantity|qty|units|pieces|menge|anzahl|quantite|cantidad|quantidade|quantita|aantal)"
_DISCOUNT = "(?:discount|disc|rabatt|remise|descuento)"
_SHARE = "(?:pct|percent|percentage|rate|share|ratio)"
_NOT_SOLD = (
    "(?!.*(?:stock|hand|perunit|available|refund|return|back|reorder|onorder|min|max|fulfil|price|cost))"
)
_NOT_PAID = "(?!.*(?:compare|list|point|name|id$|type|ship|tax|order|cost|purchase|buy|range|total))"


def _per_unit(word: str) -> str:
    return f"{_LINE}?(?:unit{word}|{word}(?:perunit|peritem|each|unit))"


ROLES: dict[str, tuple[str, ...]] = {
    "order": (
        f"{_ORDER}{_ID}?|(?:id|no|numero){_ORDER}|tid|(?:sales?|check|purchase|checkout){_ID}",
        f"(?:bestell|bestellung|auftrags?|rechnungs?|bon|beleg|commande|facture|pedido|factura){_ID}?|ordername",
        f"(?:payment|document|doc|session|visit){_ID}",
    ),
    "code": (
        f"(?:{_ITEM}|variant|productvariant|seller)?sku{_ID}?|stockcode",
        f"(?!lineitem|orderitem)(?:{_ITEM}|material|part|stock|goods)(?:name)?{_ID}|id{_ITEM}",
        f"(?:{_ITEM}|variant)?(?:barcode|upc|ean|gtin|asin|plu|isbn)(?:13|{_ID})?|variantid",
    ),
    "name": (
        f"{_ITEM}(?:name|title|bezeichnung)",
        f"{_ITEM}s?",
        f"{_ITEM}?(?:description|desc|bezeichnung|designation|descripcion)",
    ),
    "profit": (f"utility|(?:{_LINE}|total|gross|net)?(?:profit|gewinn|contribution|marginamount){_SUM}?",),
    "margin": (f"(?:{_LINE}|gross|net|contribution)?margin",),
    "revenue": (
        f"{_LINE}?net(?:{_SALES}{_SUM}?|{_SUM})|{_LINE}(?:{_SALES}|{_SUM}|totalamount|net)|lineprice",
        f"(?:extended|ext)(?:price|{_SUM})|{_LINE}?totalprice|gesamtpreis|(?:total)?{_SALES}{_SUM}?",
        f"{_LINE}?subtotal|amount|amt|value|betrag|montant|importe",
        f"total{_SUM}?|total(?:spent|paid)|amountpaid|spend|gesamt|summe",
    ),
    "gross": (f"{_LINE}?gross(?:{_SALES}{_SUM}?|{_SUM})",),
    "quantity": (
        f"(?:{_LINE}|net|netitem)?{_QUANTITY}|netitemssold",
        f"(?:order|ordered|sales|sold|total)?{_QUANTITY}(?:sold|ordered|purchased|bought)?|itemssold",
        "(?:no|num|number)of(?:items|units)|(?:item|unit)count",
        f"{_NOT_SOLD}.*(?:quantity|qty).*|count",
    ),
    "price": (
        f"{_per_unit('(?:profit|margin|utility)')}|externalutility",
        f"{_per_unit('(?:sell|selling|sales?|net)?price')}|einzelpreis|stuckpreis|prixunitaire|preciounitario",
        f"(?:{_LINE}|sell|selling|sales?|net)?price|preis|prix|precio|preco|prezzo|prijs",
        f"{_NOT_PAID}.*price.*|rate",
        "listprice",
    ),
    "cost": (
        f"{_per_unit('cost')}|unitcostprice|(?:cost|purchase|buying)price|standardcost|einkaufspreis",
        "(?:item|product|lineitem)?cost|kosten",
    ),
    "line_cost": (
        f"(?:line|total|totalproduct|extended)cost|cost{_SUM}|cogs|costof(?:goods(?:sold)?|sales)",
    ),
    "discount": (
        f"{_LINE}?(?:unitprice)?{_DISCOUNT}{_SHARE}|{_SHARE}(?:{_DISCOUNT}|off)",
        f"(?:unitprice)?{_DISCOUNT}(?:applied)?",
    ),
    "discount_amount": (
        f"{_LINE}{_DISCOUNT}s?{_SUM}?",
        f"{_DISCOUNT}{_SUM}|discounts|totaldiscounts?",
    ),
    "date": (
        f"(?:{_ORDER}|sales?|purchase|bestell)?(?:date|datetime|datum|fecha)|day|createdat|soldat|orderedat",
        f"timestamp|{_ORDER}time(?:stamp)?|datecreated|created(?:date)?|paidat",
    ),
    "customer": (
        f"{_CUSTOMER}{_ID}|(?:id|no|numero|codigo|cod){_CUSTOMER}|loyalty(?:card)?{_ID}",
        f"{_CUSTOMER}(?:user)?(?:name)?",
        f"(?:{_CUSTOMER}|billing)?email(?:address)?",
    ),
    "store": (f"(?:store|shop|branch|outlet|filiale|location|register|till|terminal)(?:{_ID}|name)?",),
    "category": (
        f"{_ITEM}?sub(?:category|class|group)(?:{_ID}|name)?|aisle(?:{_ID})?",
        f"{_ITEM}?(?:category|kategorie|categorie|categoria)(?:{_ID}|name)?|{_ITEM}(?:type|group|line|family)",
        f"(?:department|dept)(?:{_ID}|name)?",
    ),
    "status": ("(?:order|financial|payment)?status|(?:event|transaction|sale|line)?type",),
    "currency": ("currency(?:code)?",),
}
MONEY_ROLES = ("profit", "margin", "revenue", "gross", "price")

# Nouns that head a family of columns, as `customer_id` and `customer_name` do, and are not what was sold.
_NOT_GOODS = re.compile(
    f"{_ORDER}|customer|client|user|member|store|shop|ship.*|bill.*|payment|employee|supplier"
)


def keys_of(headers: Sequence[str]) -> dict[str, str]:
    """Return each header's key, with the habits of particular exports put in common words."""
    keys = {header: key_of(re.sub(r" \([0-9]+\)$", "", header)) for header in headers}
    present = set(keys.values())
    if "lineitemname" in present:  # Shopify: `Name` is the order's, and so is every other amount
        of_orders = ("id", "receiptnumber", "subtotal", "total", "discountamount")
        return {h: "ordernumber" if k == "name" else "" if k in of_orders else k for h, k in keys.items()}
    if {"itemcost", "itemname", "ordernumber"} <= present and not any("price" in key for key in present):
        return {h: {"itemcost": "unitprice", "itemno": ""}.get(k, k) for h, k in keys.items()}  # WooCommerce
    if not any(_rank(key, role) is not None for key in present for role in ("code", "name")):
        for noun in sorted(key[:-4] for key in present if key.endswith("name") and len(key) > 4):
            if not _NOT_GOODS.fullmatch(noun) and present & {
                noun + "category",
                noun + "size",
                noun + "price",
            }:
                return {h: re.sub(f"^{noun}", "product", k) for h, k in keys.items()}
    return keys


@functools.lru_cache(16384)
def _rank(key: str, role: str) -> int | None:
    return next((rank for rank, pattern in enumerate(ROLES[role]) if re.fullmatch(pattern, key)), None)


def candidates(keys: dict[str, str], role: str) -> list[list[str]]:
    """Return the headers that could play a role, in groups of equal merit, best first."""
    groups = ([h for h, key in keys.items() if _rank(key, role) == rank] for rank in range(len(ROLES[role])))
    return [group for group in groups if group]


def has_role(header: str, *roles: str) -> bool:
    return any(_rank(key_of(header), role) is not None for role in roles)


def header_score(cells: Sequence[str], named: Iterable[str]) -> int:
    """Count the roles, and the columns named by the user, that a row has headers for."""
    keys = {key_of(cell) for cell in cells if 0 < len(cell) < 60 and not cell[0].isdigit()}
    roles = sum(any(_rank(key, role) is not None for key in keys) for role in ROLES)
    return roles + 2 * len(keys & ({key_of(name) for name in named} - {""}))


def find_header(rows: Sequence[Sequence[str]], named: Iterable[str]) -> int | None:
    """Return which of a table's first rows is its header, or None if it starts with data."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [index for index, width in enumerate(widths) if width > min(1, max(widths) - 1)]
    worded = [
        index for index in wide if not any(re.fullmatch(r"\W*[0-9][0-9.,]*\W*", c) for c in rows[index])
    ]
    scores = {index: header_score(rows[index], named) for index in (*wide[:1], *worded[:20])}
    best = max(scores, key=lambda index: scores[index], default=None)
    if best is not None and scores[best] >= 2:
        return best
    usual = max(wide, key=lambda index: widths.count(widths[index]), default=None)
    return usual if usual is None or usual in worded else next((i for i in worded if i < usual), None)


def distinct_headers(cells: Sequence[str]) -> list[str]:
    """Trim headers, number the blank ones, and tell repeated ones apart."""
    headers: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        header = unicodedata.normalize("NFC", cell).strip() or f"column {position}"
        if re.fullmatch(r"\*|\^.*\$", header):  # Polars would take it for a pattern
            header = f"({header})"
        while header in headers:
            header += f" ({position})"
        headers[header] = None
    return list(headers)


def has_sales(headers: Sequence[str], named: Iterable[str]) -> bool:
    """Whether these headers have an order and an item, and any columns that were named."""
    keys, wanted = keys_of(headers), {key_of(name) for name in named} - {""}
    found = bool(candidates(keys, "order")) + bool(candidates(keys, "code") or candidates(keys, "name"))
    return wanted <= set(map(key_of, headers)) and found + len(wanted) >= 2
