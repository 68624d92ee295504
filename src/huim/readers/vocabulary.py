"""What the words in headers and cells mean, as data.

`WORDS` turns a word of English, German, French, Spanish, Portuguese, Italian or Dutch into concepts, and
everything else here is written in concepts. So `Unit Price`, `Stückpreis` and `prix_unitaire` are all
`unit price`, and a new language needs new words only. Words are found inside compounds and with plural
endings. An underscore joins a phrase. A word that is not listed is the concept `~`, and digits are `number`.
"""

WORDS = {
    "": """standard express expedited ground flat_rate priority economy free dhl ups usps fedex dpd of the
        for in at on is has de del della di du des d da do la le el l het van der die das am wc applied""",
    # What a column is about
    "order": """inv docket faktura comanda no_cupom n_cupom número_cupom order ordered invoice receipt
        transaction basket ticket bill cart txn trans trx tid checkout bestell bestellung bestellt auftrag
        rechnung bon kassenbon beleg quittung transaktion warenkorb commande commandée cde facture reçu
        panier pedido pedida factura recibo transacción cesta boleta folio orden albarán encomenda fatura
        transação cupom_fiscal nota_fiscal talão ordine ordinata fattura scontrino ricevuta transazione
        bestelling bestel besteld factuur kassabon transactie""",
    "document": "document doc check session visit record vorgang pièce documento comprobante nota nf",
    "line": "line lineitem orderitem row position pos posten zeile ligne línea linha riga regel extended ext",
    "item": """item lineitem orderitem product prod article goods material part dish service merchandise
        artikel produkt ware produit producto artículo produto artigo mercadoria prodotto articolo""",
    "variant": "variant variation variante",
    "sku": "sku stockcode custom_label",
    "barcode": "barcode upc ean gtin asin plu isbn code_barre código_de_barras codice_a_barre streepjescode",
    "customer": """customer cust client cliente household member buyer shopper contact loyalty_card guest
        kunde käufer mitglied acheteur comprador socio acquirente klant koper debiteur debitor""",
    "user": "user account",
    "email": "email e_mail mail courriel correo email_address",
    "store": """serie store shop branch outlet location register till terminal lane site pos_id filiale
        kasse laden markt standort geschäft magasin caisse boutique point_de_vente tienda caja sucursal tpv
        loja caixa filial pdv negozio cassa punto_vendita punto_de_venta winkel kassa filiaal vestiging""",
    "category": """category class family group kategorie gruppe catégorie famille categoría familia grupo
        famiglia gruppo categorie groep product_line""",
    "sub": "sub aisle unter sous sotto",
    "department": "department dept abteilung rayon département departamento sección seção reparto afdeling",
    "date": "date day datetime datum tag jour fecha día data giorno dag",
    "time": "time hour zeit uhrzeit heure hora horário ora orario tijd tijdstip",
    "stamp": "timestamp created when zeitstempel zeitpunkt erstellt horodatage",
    "status": "estatus status state zustand statut état estado situação stato",
    "type": "type kind typ belegart buchungsart vorgangsart positionsart zeilenart tipo soort",
    "event": """vorgang event operation entry movement financial fulfillment fulfilment buchung opération
        operación movimiento operação operazione""",
    "currency": "currency währung devise monnaie moneda divisa moeda valuta munt",
    "id": """clave id no nr n num number nummer numéro número ref reference referenz referencia riferimento
        referentie key code cod código codice uuid tid pos_id""",
    "name": "name title bezeichnung titel nom libellé nombre nome naam",
    "description": """description desc details memo text bezeichnung beschreibung désignation libellé
        descripción concepto descrição descrizione omschrijving beschrijving""",
    "art": "art",
    "reason": "reason grund motif motivo reden",
    "change": "change monnaie_rendue cambio troco resto wisselgeld",
    "fixed": "fixed flat absolute fest fixe fijo fixo fisso vast",
    "cents": "cent cents pence centimes centavos",
    "flag": "flag indicator kennzeichen",
    # Numbers
    "quantity": """quantity qty qnty units pieces pcs items_sold total_items no_of_items number_of_items
        num_items item_count unit_count menge anzahl anz stück stk quantité qté qt cantidad cant unidades
        uds quantidade qtd qtde q_tà quant quantità qtà pezzi aantal stuks hoeveelheid piezas""",
    "count": "count case carton boxes",
    "weight": "weight kg lb lbs kilo litre liter gewicht poids peso",
    "pack": "pack size inhalt",
    "basis": "price_basis price_per_quantity preiseinheit",
    "unit": """p_unitario p_unit unit each per einzel stückpreis pro je unitaire pu par unité unitario
        unidad por unidade stuk stuksprijs eenheid sold_for""",
    "price": """p_unitario p_unit full_price price prix_remisé sold_for mrp msrp rrp preis stückpreis vk uvp
        prix pu tarif precio pvp preço prezzo prijs stuksprijs listino external_utility""",
    "rate": "rate",
    "amount": """amount amt value val betrag wert montant valeur importe monto valor vlr importo valore
        imponibile base_imponible bedrag waarde""",
    "total": "total tot sum gesamt summe somme suma soma totale totaal",
    "subtotal": "subtotal sub_total zwischensumme sous_total subtotale subtotaal imponibile base_imponible",
    "grand": "grand général geral complessivo end",
    "sales": """sale sold sell selling revenue turnover income umsatz erlös verkauf verkauft vente vendu
        vendue chiffre_d_affaires ca venta vendida ingreso venda receita faturamento vendita vendite venduta
        ricavo ricavi fatturato omzet verkoop verkocht""",
    "buying": "supply wholesale_cost purchase purchased bought buying einkauf achat compra acquisto inkoop",
    "paid": "paid spent spend due charged bezahlt gezahlt payé pagado pago pagato betaald",
    "net": "net netto neto líquido nette",
    "gross": "gross brutto brut bruto lordo",
    "list": """full_price list regular original retail compare mrp msrp rrp uvp catalogue liste lista tabela
        listino catalogus advies""",
    "discounted": "discounted final finale effective actual reduced rabattiert prix_remisé scontato",
    "taxed": "brutto ttc pvp ivato",
    "untaxed": "ht htva netto neto imponibile base_imponible pretax",
    "with": """incl inc including included inclusive with after inkl mit nach davon enthaltene avec après
        dont con incluido com incluído inclusa incluso dopo met inclusief na""",
    "without": """excl ex exc excluding exclusive without before pre exkl ohne zzgl vor hors sans avant sin
        antes sem senza esclusa escl zonder exclusief voor""",
    "cost": """buy costo_del_venduto coste_de_ventas costo_de_ventas coût_des_ventes cmv cost cogs
        cost_of_goods cost_of_goods_sold cost_of_sales kosten ek einstand wareneinsatz coût revient coste
        costo custo kost""",
    "cogs": """costo_del_venduto coste_de_ventas costo_de_ventas coût_des_ventes cmv cogs cost_of_goods
        cost_of_goods_sold cost_of_sales wareneinsatz""",
    "profit": """gp profit contribution gewinn deckungsbeitrag rohertrag bénéfice beneficio ganancia
        utilidad lucro profitto utile winst""",
    "margin": "margin marge margen margem margine",
    "utility": "utility external_utility",
    "discount": """saved discount discounts disc promo promotion markdown rebate savings off allowance
        reduction rabatt nachlass abzug remise réduction rabais descuento dto dcto desconto sconto sconti
        korting ristourne bonif bonificación abatimento abbuono""",
    "voucher": "coupon cupón cupom voucher gutschein",
    "share": "proportion allocated allocation anteil",
    "tax": """tax vat gst hst pst cgst sgst igst mwst ust steuer mehrwertsteuer umsatzsteuer tva taxe iva
        impuesto imposto icms imposta btw belasting""",
    "shipping": """postage_packing postage_and_packing postage_packaging shipping ship shipped delivery
        freight handling shipping_and_handling postage_and_packaging versand fracht porto lieferung port
        frais_de_port livraison expédition envío portes frete entrega spedizione trasporto verzend
        verzending bezorg""",
    "fee": "fee charge surcharge gebühr frais gastos spese",
    "tip": """tip gratuity rounding trinkgeld rundung pourboire arrondi propina redondeo gorjeta mancia
        arrotondamento fooi afronding""",
    "percent": """pct percent percentage perc ratio prozent satz taux pourcentage porcentaje tasa percentual
        taxa alíquota percentuale tarief per_cent""",
    "money": "money usd eur euro gbp cad aud inr chf brl mxn discounts",
    "billing": "billing billed invoiced berechnet facturée facturada",
    # What a row is
    "payment": """payment tender tendered cash visa mastercard amex maestro paypal credit_card debit_card
        change_due zahlung barzahlung bargeld ec_karte kartenzahlung rückgeld paiement règlement espèces
        carte_bancaire efectivo pagamento dinheiro contanti bancomat betaling contant""",
    "method": "card method karte carte tarjeta cartão carta",
    "cancelled": """cancel cancelled canceled cancellation void voided deleted failed declined rejected
        quote estimate storno storniert stornierung abgebrochen annulé annulée annulation anulado anulada
        anulación cancelado cancelada cancelamento annullato annullata annullo stornato cancellato
        geannuleerd annulering vervallen quotation abandoned abgelehnt fehlgeschlagen widerrufen devis refusé
        refusée échoué échouée rechazado denegado fallido recusado rejeitado rifiutato fallito geweigerd
        mislukt""",
    "draft": "draft entwurf brouillon borrador rascunho bozza",
    "postage": "postage carriage",
    "return": """rechnungskorrektur korrekturrechnung stornorechnung ret rtn return refund credit_note
        credit_memo rma retoure rückgabe gutschrift erstattung rückerstattung retour avoir remboursement
        devolución abono reembolso rectificativa nota_de_crédito devolução estorno reso resi rimborso
        nota_di_credito nota_credito creditnota creditfactuur terugbetaling rücknahme terugname""",
    "refunded": """refunded returned retourniert erstattet zurückgegeben remboursé remboursée retourné
        retournée devuelto devuelta reembolsado devolvido devolvida estornado rimborsato restituito
        terugbetaald geretourneerd charged_back""",
    "not": """not non un partial partially partly requested nicht teilweise partiel partiellement parcial
        parcialmente parzialmente niet deels gedeeltelijk""",
    "header": "header summary kopf",
    # Columns that play no part, and so are never asked about
    "other": """stock on_hand inventory available reorder backordered min max balance running cumulative
        points point rating score age year month week quarter zip postal postcode phone city country region
        province address street latitude longitude lat lon lng table seat guests covers colour color brand
        supplier vendor cashier employee staff server clerk operator salesperson rep note notes comment url
        channel segment gender mode terms commission exchange average avg index sequence dow reordered
        bestand lager saldo punkte jahr monat woche plz stadt land tisch marke lieferant kassierer bediener
        verkäufer mitarbeiter année mois ville pays caissier vendeur fournisseur año mes ciudad país mesa
        cajero vendedor proveedor puntos ano cidade estoque operador pontos anno mese città paese tavolo
        cassiere giacenza punti jaar maand stad tafel voorraad medewerker punten""",
}

# The first concepts together mean the second. Each rule sees what those before it have made.
REWRITES = (
    ("buying price", "cost unit"),
    ("cost price", "cost unit"),
    ("buying", "sales"),
    ("shipping cost", "shipping"),
    ("art id", "item id"),
    ("art name", "item name"),
    ("art", "type"),
    ("order line", "line"),
    ("order item id", "line id"),
    ("order share", "line"),
    ("with tax", "taxed"),
    ("taxed fee", "taxed shipped"),
    ("without tax", "untaxed"),
    ("with discount", "discounted"),
    ("without discount", "list"),
    ("with shipping", "shipped"),
    ("without shipping", ""),
    *((f"{noun} with", f"{noun} taxed") for noun in ("sales", "amount", "price", "total")),
    *((f"{noun} without", f"{noun} untaxed") for noun in ("sales", "amount", "price", "total")),
    ("type tax", "tax percent"),
    ("sub total", "subtotal"),
)

# A rule is `needed / allowed`, where `a|b` needs one of the two and `*` allows anything. Best first.
_OF = "line item order sales net gross total amount money cents unit billing ~"
_VALUE = f"{_OF} subtotal grand list paid discounted taxed untaxed shipped"
_DEDUCTED = f"{_OF} percent rate number taxed untaxed list share paid customer"
ROLES = {
    "order": (
        "order / id sales customer",
        "sales id",
        "order id|name / sales ~",
        "document / id sales billing event ~",
        "payment id",
        "sales id / ~",
    ),
    "bare_id": ("id",),
    "line_id": ("line / id sales", "line id / item sales ~"),
    "code": (
        "sku / item line variant id ~",
        "item id / name",
        "barcode / item line variant id number",
        "variant id / item",
        "item id / ~ other",
    ),
    "name": (
        "item name / line description",
        "item / line",
        "description / item line name",
        "item / name line ~",
    ),
    "quantity": (
        "quantity / line item net",
        "quantity / line item net order sales total",
        "quantity / line item net order sales total billing shipping weight ~",
        "count / item",
    ),
    "weight": ("weight / line item net total sales",),
    "profit": (
        "utility / line item",
        "profit / line item order total gross net amount money sales ~",
        "margin amount|money / line item total gross net profit",
    ),
    "margin": ("margin / line item gross net total profit",),
    "price": (
        "unit profit|margin|utility / item line price money gross net amount",
        f"price / {_VALUE} quantity count weight",
        f"unit amount|sales|net|gross / {_VALUE}",
        "rate / unit item money",
    ),
    "revenue": (f"amount|total|subtotal|sales|net|gross|paid|taxed|untaxed / {_VALUE}",),
    "cost": (f"cost / {_OF} cogs untaxed discounted quantity",),
    "discount": (f"discount|voucher / {_DEDUCTED} price",),
    "tax": (f"tax / {_DEDUCTED}",),
    "shipping": (f"shipping|postage / {_DEDUCTED} fee price tax", f"fee|tip / {_DEDUCTED}"),
    "refund": (f"return|refunded / {_OF}",),
    "refunded_quantity": ("quantity return|refunded|cancelled / line item",),
    "date": (
        "date / order sales time document billing",
        "stamp / order sales date line item",
        "date / time line item paid payment event ~",
        "time|paid / order sales",
    ),
    "time": ("time / order sales",),
    "customer": (
        "customer id / ~",
        "user id",
        "customer / name user billing",
        "email / customer billing",
    ),
    "store": ("store / id name",),
    "category": (
        "sub / category item id name",
        "category / item id name sales number ~",
        "item type",
        "department / id name",
    ),
    "status": (
        "status / order line item sales payment event document shipping ~",
        "type / order line item sales event document",
        "event / document",
        "cancelled|refunded|return / flag date line item order status sales reason",
    ),
    "discount_type": ("discount type / line item order",),
    "currency": ("currency / id order",),
}

# What a row is, by the label in its item's column.
_AROUND = "order total amount number percent money sales line"
LABELS = {
    "sum": (
        "subtotal|grand / total order net gross taxed untaxed number",
        "total order|net|gross|taxed|untaxed|paid / number id",
    ),
    "total": ("total / sales amount",),
    "charge": (
        f"tax|taxed|untaxed / {_AROUND} rate status other",
        f"shipping / {_AROUND} fee",
        "tip",
        "fee item",
        "payment / method amount",
    ),
    "postage": (f"postage / {_AROUND} fee shipping",),
    "discount": (f"discount / {_AROUND} id customer other",),
    "doubtful": ("tax|shipping|total|subtotal|payment|method|fee|change / *",),
    "offer": ("discount|voucher / *",),
}
# These are goods too, so alone in a label they prove nothing.
AMBIGUOUS = {
    "tot",
    "tote",
    "totes",
    "sums",
    "port",
    "porto",
    "ship",
    "tender",
    "tenders",
    "maestro",
    "disc",
    "off",
    "promo",
    "promotion",
}
# What a row is, by its status or type.
STATUSES = {
    "": ("not|id / *",),
    "cancelled": ("cancelled / *",),
    "refunded": ("refunded / *",),
    "return": ("return / *",),
    "draft": ("draft",),
}
TYPES = {
    "discount": ("discount / line item order",),
    "charge": ("payment|tax|shipping|tip|fee|total|subtotal|header / line item order sales method grand ~",),
}
# These tell only beside a type that means a sale.
SHORT_TYPES = {
    "r": "return",
    "credit": "return",
    "cr": "return",
    "cn": "return",
    "nc": "return",
    "sc": "return",
    "gs": "return",
    "v": "cancelled",
}
SHORT_SALES = {"FT", "FR", "FS", "FAC", "RE", "SI"}
# How the words begin, without accents, in a status or type that leaves a sale standing.
STANDING = """accept activ approv authori await backorder book captur clear clos collect complet confirm
    deliver dispatch done final finish fulfil hold invoic new normal open pack paid partial pend pick
    placed posted prepar process progress ready receiv regular schedul sent serv settl ship succe transit
    unfulfil unpaid unship valid way cash cater counter dine drive eat modif online phone retail store
    subscri take walk web wholesale abgeh abgeschl ausgelief aussteh bearbeit bestatig bezahlt erfolg erledigt
    fertig gebucht geliefert gultig neu offen teil unbezahlt versand versend wart zugestellt attente clotur
    cours emport encaiss expedi livr nouve ouvert paye regle retire termin trait abiert aprob camino cerrad
    cobrad curso emiti entreg envia espera nuev ordinari pagad proces recibi recog vigente abert aguard
    andamento aprov atendid autoriz conclu efetu fatur fechad liquid novo pago paga separa apert attesa chius
    conferm consegn corso elabor emess evas lavora nuov ritir sospes spedit afgehaald afgehandeld afgerond
    behandel betaald bevestig bezorg geleverd gesloten geslaagd nieuw onderweg verwerk verzonden voltooid"""
YES = (
    r"y|yes|true|t|x|-?1(?:\.0+)?|ja?|wahr|oui|o|vrai|s[iíì]?|sim|verdadero|vero|waar|.*(?:\d[-/.:]\d*){2}.*"
)

# The rates of value-added and sales taxes, in percent.
VAT_RATES = (2.1, 2.5, 2.6, 3, 3.7, 3.8, 4, 5, 5.5, 6, 7, 7.7, 8, 8.1, 9, 10, 10.5, 13.5, *range(11, 26), 27)
SALES_TAX_RATES = tuple(eighths / 8 for eighths in range(16, 89))

# Exports whose headers do not say what they hold: the headers that tell the layout, then what others mean.
LAYOUTS = {
    "Shopify": (
        ("Name", "Lineitem name"),
        {
            "Name": "order",
            "Id": "other",
            "Receipt Number": "other",
            "Subtotal": "order subtotal",
            "Total": "order total",
            "Discount Amount": "order discount amount",
            "Lineitem discount": "line discount amount",
            "Taxes": "order tax amount",
            "Shipping": "order shipping",
            "Refunded Amount": "order refunded amount",
            "Lineitem compare at price": "other",
        },
    ),
    "WooCommerce, Advanced Order Export": (
        ("Order Number", "Item Name", "Item Cost", "Item #"),
        {
            "Item Cost": "unit price discounted",
            "Item #": "other",
            "Quantity (- Refund)": "quantity net",
            "Discount Amount": "other",
        },
    ),
    "Amazon": (("product-name", "item-price", "item-tax"), {"item-price": "line price"}),
    "Etsy": (
        ("Listing ID", "Item Total", "Order Shipping"),
        {"Discount Amount": "order discount amount", "Transaction ID": "line id"},
    ),
    "Magento": (("row_total", "qty_ordered"), {"item_id": "line id", "product_type": "other"}),
    "QuickBooks": (("Num", "Amount", "Name"), {"Num": "order", "Name": "customer"}),
}
