"""Shops that sell the same kettle, each in its own layout, with lower prices once signed in."""

from contextlib import ExitStack, contextmanager

from tests.support.site import Response, Site

SIGN_IN = """<title>Sign in</title><form method=post action=/login><label>Name <input name=name></label>
<label>Password <input type=password name=password></label><button>Sign in</button></form>"""

# A page, the price for members, and the price for others. Alder is the cheapest only before shipping.
LAYOUTS = {
    "Alder": (
        """<title>Blue kettle | Alder</title><p>Free shipping on orders over $50</p><h1>Blue kettle</h1>
        <p><s>$39.00</s> {price}</p><p>Shipping: $8.50</p>
        <h2>Customers also bought</h2><p>Green mug $7.00</p>""",
        *("$24.99", "$35.00"),
    ),
    "Birch": (
        """<title>Birch</title><h1>Birch</h1><table><tr><th>Item<th>Price<th>Delivery
        <tr><td>Blue kettle descaler<td>$4.00<td>$1.00<tr><td>Blue kettle<td>{price}<td>Free</table>""",
        *("$29.90", "$41.00"),
    ),
    "Cedar": (
        """<title>Cedar</title><h1>Kitchen</h1>
        <div><h3>Red toaster</h3><dl><dt>Your price<dd>$19.00<dt>Postage<dd>$2.00</dl></div>
        <div><h3>Blue kettle</h3><dl><dt>Your price<dd>{price}<dt>Postage<dd>$4.95</dl></div>""",
        *("$27.00", "$33.00"),
    ),
}


class Shop(Site):
    """Cookies are not kept apart by port, so each shop's has its own name."""

    def __init__(self, name):
        super().__init__({"/": self._front, "/login": self._login})
        self.name = name
        self.layout, self.member_price, self.price = LAYOUTS[name]

    def _front(self, request):
        is_member = f"{self.name}=member" in request.headers.get("cookie", "")
        return self.layout.format(price=self.member_price if is_member else self.price)

    def _login(self, request):
        if request.method == "GET":
            return f"<h1>{self.name}</h1>{SIGN_IN}"
        cookie = f"{self.name}=member; Max-Age=3600; HttpOnly"
        return Response(status=303, headers={"Location": "/", "Set-Cookie": cookie})


@contextmanager
def shops():
    with ExitStack() as stack:
        yield [stack.enter_context(Shop(name)) for name in LAYOUTS]
