import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.browsing.extraction import Wanted, extract
from deepthink.agent.browsing.extraction.locating import locate
from deepthink.agent.browsing.extraction.places import place_of, retake
from deepthink.agent.browsing.sight import Page
from deepthink.engine.errors import ToolError

H = "<h1>Blue kettle</h1>"
CARDS = """<h1>Results</h1><div>
<div><h3>Blue kettle descaler</h3><p>$4.00</p><p>Shipping: $1.00</p></div>
<div><div><h3>Blue kettle</h3><p>Steel, 1.7 litres</p></div><div><p>In stock</p><p>$20.00</p></div>
<p>Free shipping</p></div>
<div><h3>Red toaster</h3><p>Sold out</p></div><div><h3>Green mug</h3><p>$7.00</p></div></div>"""
GRID = """<table><tr><th>Item<th>Old price<th>Price<th>Delivery
<tr><td>Red toaster<td><td>£31.00<td>£2.00<tr><td>Blue kettle<td>£30.00<td>£20.00<td>Free</table>"""
COSTS = {
    "labels": (f"{H}<p>Price: $1,234.56</p><p>Shipping: $4.99</p>", "", "$1,234.56", "$4.99"),
    "one line": (f"{H}<p>$19.99 + $4.99 shipping</p>", "", "$19.99", "$4.99"),
    "spans": (f"{H}<span>Price: $19.99</span> <span>Shipping: $4.99</span>", "", "$19.99", "$4.99"),
    "prose": (f"{H}<p>It costs $19.99. Delivery is $3 to any home.</p>", "", "$19.99", "$3"),
    "german": (f"{H}<p>1.234,56 € inkl. MwSt., zzgl. 4,90 € Versand</p>", "", "1.234,56 €", "4,90 €"),
    "german free": (
        f"{H}<p>statt 30,00 € jetzt 20,00 €</p><p>Versandkostenfrei",
        "",
        "20,00 €",
        "Versandkostenfrei",
    ),
    "terms": (
        f"{H}<dl><dt>Price<dd>€20<dt>Shipping cost<dd>€5<dt>Shipping weight<dd>2 kg</dl>",
        "",
        "€20",
        "€5",
    ),
    "pairs": (
        f"{H}<table><tr><th>Price<td>$20<tr><th>Postage<td>$5<tr><th>Total<td>$25</table>",
        "",
        "$20",
        "$5",
    ),
    "boxes": (
        f"{H}<div><div>Price</div><div>$20</div></div><div><div>Shipping</div><div>Free</div></div>",
        "",
        "$20",
        "Free",
    ),
    "struck": (
        f"{H}<p>Price: <s>$30.00</s> $20.00</p><p>Shipping: <del>$5</del> free</p>",
        "",
        "$20.00",
        "free",
    ),
    "struck by style": (f"{H}<p style='text-decoration: line-through'>$30</p><p>$20</p>", "", "$20", None),
    "was": (f"{H}<p>Was $30, now $20. You save $10.</p><p>RRP: $35</p>", "", "$20", None),
    "member": (f"{H}<p>Regular price: $30</p><p>Member price: $20</p>", "", "$20", None),
    "only regular": (
        f"{H}<p>Regular price $30</p><p>Sign in for the member price of $20</p>",
        "",
        "$30",
        None,
    ),
    "threshold": (
        f"<p>Free shipping on orders over $50</p>{H}<p>$20</p><p>Shipping: $5</p>",
        "",
        "$20",
        "$5",
    ),
    "threshold alone": (f"{H}<p>$20</p><p>Free delivery when you spend $50</p>", "", "$20", None),
    "threshold first": (f"{H}<p>$20</p><p>Orders of $50 or more get free shipping</p>", "", "$20", None),
    "threshold inside": (f"{H}<p>$20</p><p>Shipping $4.99 (free over $50)</p>", "", "$20", "$4.99"),
    "threshold plus": (f"{H}<p>$20</p><p>Free shipping on $35+</p>", "", "$20", None),
    "german threshold": (f"{H}<p>20 €</p><p>Versand: 3,95 €, kostenlos ab 50 €</p>", "", "20 €", "3,95 €"),
    "threshold to go": (f"{H}<p>$20</p><p>Add $30 to get free shipping</p>", "", "$20", None),
    "an extra": (f"{H}<p>Sold out</p><p>Gift wrap for $3</p>", "", None, None),
    "no currency": (f"{H}<p>Price: 24.99</p><p>Shipping: 3-5 days</p>", "", "24.99", None),
    "free returns": (f"{H}<p>$20</p><p>BPA-free. Free returns.</p>", "", "$20", None),
    "with free": (f"{H}<p>$20 with free shipping</p>", "", "$20", "free"),
    "ways": (f"{H}<p>$20</p><p>Express delivery: $15</p><p>Standard delivery: $5</p>", "", "$20", "$5"),
    "rate": (f"{H}<p>$240</p><p>or $20 per month</p>", "", "$240", None),
    "ranges": (f"{H}<p>Price: $19.99 to $39.99</p><p>Shipping: $3-9</p>", "", None, None),
    "german range": (f"{H}<p>20 €</p><p>Versand: 3–9 €</p>", "", "20 €", None),
    "loose cents": (
        f"{H}<span style='display: inline-flex'><b>$</b><b>24</b><b>99</b></span>",
        "",
        None,
        None,
    ),
    "by the litre": (f"{H}<p>4,99 €</p><p>Preis pro Liter: 9,98 €</p>", "", "4,99 €", None),
    "by the kilo": (
        f"{H}<p>4,99 €<p>Precio por kilo: 9 €<p>Envío gratis en pedidos de +50 €",
        "",
        "4,99 €",
        None,
    ),
    "lowest of late": (f"{H}<p>24 €</p><p>Niedrigster Preis der letzten 30 Tage: 19 €</p>", "", "24 €", None),
    "another's price": (f"{H}<p>$20</p><p>Extended warranty price: $5</p>", "", None, None),
    "returns": (f"{H}<p>$20</p><p>Free return shipping</p><p>Return postage: $7</p>", "", "$20", None),
    "members": (f"{H}<p>$20</p><p>Free delivery for Prime members</p>", "", "$20", None),
    "table of ways": (
        f"{H}<p>$20</p><table><tr><th>Shipping method<th>Price<tr><td>Standard<td>$4<tr><td>Express<td>$9",
        "",
        "$20",
        "$4",
    ),
    "one way": (
        f"{H}<p>20 €</p><table><tr><th>Versandart<th>Kosten<tr><td>DHL<td>4,90 €",
        "",
        "20 €",
        "4,90 €",
    ),
    "cart": (f"<header>Cart: $0.00</header>{H}<p>$20</p>", "", "$20", None),
    "related": (
        f"{H}<p>$20</p><h2>Customers also bought</h2><p>Mug</p><p>Price: $7</p>",
        "Blue kettle",
        "$20",
        None,
    ),
    "sold out": (f"{H}<p>Sold out</p><h2>You may like</h2><p>Mug $7</p>", "", None, None),
    "sold out, cards": (f"{H}<p>Sold out</p><div><h3>Mug</h3><p>$7</p></div>", "", None, None),
    "sections": (f"{H}<p>Price: $20</p><h2>Delivery</h2><p>$4.50</p>", "Blue kettle", "$20", "$4.50"),
    "two prices": (f"{H}<p>$20</p><p>$25</p>", "", None, None),
    "card": (CARDS, "Blue kettle", "$20.00", "Free"),
    "card by goal": (CARDS, "Compare the price of the blue kettles with shipping", "$20.00", "Free"),
    "card without": (CARDS, "Red toaster", None, None),
    "card without shipping": (CARDS, "Green mug", "$7.00", None),
    "no such card": (CARDS, "Black pan", None, None),
    "no card named": (CARDS, "", None, None),
    "row": (GRID, "Blue kettle", "£20.00", "Free"),
    "no row named": (GRID, "", None, None),
    "columns": (
        "<table><tr><td><th>Mug<th>Kettle<tr><th>Price<td>$7<td>$20<tr><th>Shipping<td>$1<td>$2</table>",
        "Kettle",
        "$20",
        "$2",
    ),
    "list": (
        "<h1>Shop</h1><ul><li>Mug – $7<li>Blue kettle – $20</ul><p>Shipping: $5 an order",
        "blue kettle",
        "$20",
        "$5",
    ),
    "flat": (
        "<h1>Shop</h1><p>Mug</p><p>$7</p><p>Blue kettle</p><p>$20</p><p>Pan</p><p>$9</p>",
        "Blue kettle",
        "$20",
        None,
    ),
    "price first": (
        "<h1>Shop</h1><div><p>$7</p><p>Mug</p></div><div><p>$20</p><p>Kettle</p></div>",
        "Mug",
        "$7",
        None,
    ),
}


def values(page, fields, about=""):
    cuts = extract(page, [Wanted.model_validate(field) for field in fields], "en", about)
    assert all(
        page.text[cut.start : cut.end] == cut.quote and cut.value in cut.quote for cut in cuts.values()
    )
    return {name: cut.value for name, cut in cuts.items()}


def plain(text):
    return Page("http://shop.test/", "", text, [])


@pytest.mark.parametrize("case", COSTS)
async def test_price_and_shipping(reading, case):
    html, about, price, shipping = COSTS[case]
    found = values(await reading(html), ["price", {"name": "shipping_cost", "type": "money"}], about)
    assert (found.get("price"), found.get("shipping_cost")) == (price, shipping)


async def test_other_types(reading):
    page = await reading(f"""{H}<p>Colour: deep blue · Maker: Acme Ltd. | Order number: AB-12</p>
    <dl><dt>Material<dd>Steel<dt>Capacity<dd>1.7 litres</dl><p>Arrives by 24 December 2026.</p>
    <table><tr><td>Released<td>on 2024-03-01<tr><td>Power<td>2,200 W</table><p>128 reviews</p>
    <p>Was <s>$30</s></p>""")
    texts = ["name", "colour", "maker", "orderNumber", "material", "weight", "old price"]
    typed = {
        "capacity": "number",
        "power": "integer",
        "reviews": "number",
        "released": "date",
        "arrives": "date",
    }
    assert values(page, [*texts, *({"name": name, "type": kind} for name, kind in typed.items())]) == {
        "name": "Blue kettle",
        "colour": "deep blue",
        "maker": "Acme Ltd",
        "orderNumber": "AB-12",
        "material": "Steel",
        "old price": "$30",
        "capacity": "1.7",
        "power": "2,200",
        "reviews": "128",
        "released": "2024-03-01",
        "arrives": "24 December 2026",
    }


async def test_a_cell_is_quoted_with_its_row(reading):
    page = await reading("<table><tr><th>Town<th>Mayor<tr><td>Ely<td>Ann Lee<tr><td>Rye<td>Bo Day</table>")
    assert extract(page, [Wanted(name="mayor")], "en", "Rye")["mayor"].quote == "Rye\nBo Day"
    assert values(page, ["mayor"]) == {}


@pytest.mark.parametrize(
    ("value", "column", "found"),
    [
        ("19.99", "price", "19,99 €"),
        ("€19.99", "price", "19,99 €"),
        ("$19.99", "price", None),
        ("9,99", "price", None),
        ("19", "price", None),
        ("234", "stock", None),
        ("0", "shipping", "Free"),
        ("ann's  pick", "badge", None),
        ("ann's pick", "badge", "Ann’s pick"),
        ("pic", "badge", None),
    ],
)
def test_a_named_value_is_found_whole_and_as_the_page_writes_it(value, column, found):
    page = plain("Ann’s pick. It is good. It costs 19,99 € today. Buy it.\nFree shipping\n1 234 in stock")
    cut = locate(page, value, column, "Shop", "en")
    assert (cut and cut.value) == found
    assert found != "19,99 €" or cut.quote == "It costs 19,99 € today."


async def test_an_old_price_or_a_threshold_is_refused_as_a_note(reading):
    page = await reading(f"{H}<p><s>$30</s> $20</p><p>Free shipping over $50</p>")
    for value, column in [("$30", "price"), ("50", "shipping"), ("free", "shipping")]:
        with pytest.raises(ToolError, match="not noted"):
            locate(page, value, column, "Shop", "en")
    assert locate(page, "$30", "old price", "Shop", "en").value == "$30"


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Account\nBalance: {}\nLimit: $500", "$20.00", "$1,020.50"),
        ("Next meeting\n{}\nPlace\nHall", "3 May 2026", "9 June 2026"),
        ("About us\nThe club is run by {} and meets weekly.", "Ann Lee", "Bo van Day"),
        ("Inbox\nYou have {} unread messages.\n7 drafts", "3", "12"),
        ("Status\n{}", "Packed", "On its way"),
    ],
)
def test_a_new_value_is_taken_from_the_old_ones_place(text, old, new):
    start = text.index("{}")
    place = place_of(text.format(old), start, start, start + len(old), "en")
    assert retake(plain(f"News 2027\n{text.format(new)}"), place, "", "en").value == new
    assert retake(plain(f"Closed for works\nCall {new}"), place, "", "en") is None


PIECES = [
    "Price",
    "Shipping",
    ":",
    ": ",
    " ",
    "\n",
    "$",
    "€",
    "5",
    "1.234",
    ",",
    ".",
    "free",
    "(",
    "+",
    "over",
    "|",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["", "price", "5"]))
def test_any_text_gives_only_its_own_spans(text, about):
    fields = [
        {"name": name, "type": kind} for name in ("price", "over") for kind in ("text", "number", "date")
    ]
    for field in fields:
        assert all(value in text for value in values(plain(text), [field], about).values())
