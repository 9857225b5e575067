"""The parts of the gate that need no browser."""

import base64
import html
import json
import time
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.browser.conceal import Concealer
from deepthink.browser.guard import describing
from deepthink.browser.guard.bodies import Outgoing
from deepthink.browser.guard.harmless import Clues, is_query, is_search
from deepthink.browser.guard.privacy import Privacy
from deepthink.engine.web.addresses import AddressPolicy, Origin

SECRET = 'Tr0ub&dör "3/x'


def outgoing(body="", path="/api", method="POST", kind="text/plain"):
    data = json.dumps(body) if isinstance(body, dict | list) else body
    encoded = base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()
    request = {"url": f"https://shop.test{path}", "method": method, "headers": {"Content-Type": kind}}
    return Outgoing(
        {"resourceType": "Fetch", "request": {**request, "postDataEntries": [{"bytes": encoded}]}}
    )


def described(*arguments, secrets=None, **options):
    return describing.sending(outgoing(*arguments, **options), "", secrets or Concealer(), (), is_form=False)


def concealing(value, origin=None):
    secrets = Concealer()
    secrets.add(value, "<secret:pw>", origin)
    return secrets


@pytest.mark.parametrize(
    "echo",
    [
        SECRET,
        SECRET.upper(),
        quote(SECRET, safe=""),
        quote_plus(SECRET),
        quote(quote(SECRET)),
        html.escape(SECRET),
        "".join(f"&#{ord(sign)};" for sign in SECRET),
        json.dumps(SECRET)[1:-1].replace("/", "\\/"),
        base64.b64encode(SECRET.encode()).decode(),
        SECRET.encode().hex(),
        " ".join(SECRET),
    ],
)
def test_a_secret_is_hidden_however_it_is_echoed(echo):
    assert concealing(SECRET).hide(f"Hello {echo} again") == "Hello <secret:pw> again"


def test_a_secret_that_is_cut_short_is_hidden():
    hide = concealing("correct-horse").hide
    assert hide("correct-h… or corr... or …t-horse") == "<secret:pw>… or <secret:pw>... or …<secret:pw>"
    assert hide("That is correct.") == "That is correct."


def test_a_short_secret_leaves_words_alone():
    assert concealing("cat").hide("cat category scat Cat") == "<secret:pw> category scat Cat"
    assert concealing("1234").hide("PIN1234, 91234, x%3D1234") == "PIN<secret:pw>, 91234, x%3D<secret:pw>"
    assert concealing("secret").hide("<secret:pw> secretary") == "<secret:pw> secretary"


@given(st.text(st.characters(codec="utf-8"), min_size=8, max_size=14), st.binary(max_size=4))
def test_no_secret_survives_encoding(value, before):
    secrets = concealing(value, "https://shop.test")
    encoded = base64.b64encode(before + value.encode() + b"tail").decode()
    assert secrets.misplaced(encoded, Origin.of("https://other.test")) or not value.strip()
    assert not secrets.misplaced(value, Origin.of("https://shop.test"))


def test_a_long_secret_is_hidden_whole():
    key = base64.b64encode(bytes(range(256))).decode()
    assert concealing(key).hide(f"a {quote(key, safe='')} b {key}") == "a <secret:pw> b <secret:pw>"


@given(st.binary(), st.sampled_from(["multipart/form-data; boundary=-", "application/json", ""]))
def test_any_body_can_be_judged_and_shown(body, kind):
    request = outgoing(body, kind=kind)
    assert not is_query(request) or b"{" in body
    assert not is_search(request, Clues((), False, lambda _: False))
    assert described(body, kind=kind).model_dump_json()


def test_values_are_what_is_sent_less_one_time_tokens():
    def order(token, **more):
        body = {"items": [{"id": 7, "gift": True}], "csrfToken": token, "timestamp": time.time(), **more}
        return described(body, path=f"/buy?shop=3&_wpnonce={token}")

    assert order("a").values == {"?shop": "3", "items[0].id": "7", "items[0].gift": "true"}
    assert order("a").binding == order("b", idempotency_key="c").binding
    assert (order("a").action, order("a").target) == ("Send data to /buy", "POST https://shop.test/buy")
    assert described("to=ann&to=bob").values == {"to": "ann", "to (2)": "bob"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("note=" + "x" * 9000 + "a", "note=" + "x" * 9000 + "b"),
        ("a=1&" * 500 + "b=1", "a=1&" * 500 + "b=2"),
        ("some text " * 99 + "a", "some text " * 99 + "b"),
        (b"\xff\x01", b"\xff\x02"),
        ("password=one", "password=two"),
        ("token=ETH", "token=BTC"),
        ("timestamp=2001-01-01", "timestamp=2002-01-01"),
        ('{"to": "a", "to": "b"}', '{"to": "c", "to": "b"}'),
        ('{"sum": 10000000000000000.1}', '{"sum": 10000000000000000.2}'),
    ],
    ids=range(9),
)
def test_any_changed_value_needs_a_new_approval(one, other):
    assert described(one).binding == described(one).binding != described(other).binding
    assert len(described(one).model_dump_json()) < 5000


def test_values_hold_no_secret():
    request = described(
        {"pw": SECRET, "note": f"is {SECRET}", "newPassword": "other"}, secrets=concealing(SECRET)
    )
    assert list(request.values.values())[:3] == ["<secret:pw>", "is <secret:pw>", "••••"]


@pytest.mark.parametrize(
    ("expected", "method", "path", "body"),
    [
        (True, "GET", "/w/index.php?search=bees&title=Special:Search&ns0=1", ""),
        (True, "GET", "/?q=", ""),
        (True, "POST", "/", "begriff=Bees&csrf_token=x1&seite=&sort_by=price&submit=Suchen"),
        (
            True,
            "POST",
            "/1/queries",
            {"requests": [{"indexName": "docs", "params": "query=bees&hitsPerPage=5"}]},
        ),
        (True, "POST", "/mail/suggest", {"q": "never seen"}),
        (False, "GET", "/search?q=bees&amount=500", ""),
        (False, "GET", "/search?q=bees&action=wipe", ""),
        (False, "GET", "/search?q=bees&x=typed+elsewhere", ""),
        (False, "GET", "/order?item=4", ""),
        (False, "GET", "/order?item=4&s=M", ""),
        (False, "POST", "/api/saved-searches", "q=bees"),
        (False, "POST", "/search", "q=bees&to=mallory"),
        (False, "POST", "/search", "q=bees&empfaenger=mallory"),
        (False, "POST", "/search", "q=bees&query=ann@example.test"),
        (False, "POST", "/search/save", "q=bees"),
        (False, "POST", "/comments", "message=bees"),
        (False, "DELETE", "/search", "q=bees"),
    ],
)
def test_a_search_carries_its_words_and_no_more(expected, method, path, body):
    clues = Clues({"bees"}, True, lambda text: "typed" in text)
    assert is_search(outgoing(body, path, method), clues) == expected


@pytest.mark.parametrize(
    ("expected", "body"),
    [
        (True, {"query": '# mutation\nquery Q($a: In = {b: 1}) { mutation(x: "}") }', "variables": {"a": 1}}),
        (True, [{"query": "{ a }"}, {"query": "fragment F on T { a } query { ...F }"}]),
        (True, "{ cart { total } }"),
        (True, {"operationName": "CartQuery", "extensions": {"persistedQuery": {"version": 1}}}),
        (False, {"operationName": "Buy", "extensions": {"persistedQuery": {"version": 1}}}),
        (False, {"query": "query A { a } mutation B { buy }", "operationName": "B"}),
        (False, [{"query": "{ a }"}, {"query": "mutation { buy }"}]),
        (False, {"query": "{ a }", "amount": 5}),
        (False, {"query": "DROP TABLE orders"}),
        (False, "{amount: 5}"),
        (False, "{}"),
        (False, '{ "amount": 5, }'),
    ],
)
def test_graphql_passes_only_if_it_reads(expected, body):
    assert is_query(outgoing(body, "/graphql")) == expected


def test_a_named_site_is_known_by_its_other_names():
    privacy = Privacy(AddressPolicy(["http://shop.test", "https://www.bank.test"]), None)
    assert not privacy.is_new(Origin.of("https://other.test"))
    privacy.private = True
    known = ["https://shop.test", "https://www.shop.test", "http://www.shop.test", "https://bank.test"]
    new = ["http://www.bank.test", "https://mail.shop.test", "https://shop.test:8443", "https://other.test"]
    assert [url for url in known + new if privacy.is_new(Origin.of(url))] == new


def test_a_field_that_names_a_thing_is_bound_and_a_card_is_concealed():
    things = {"request_id": "17", "annonce_id": "5", "token": "abcdefabcdefabcdef"}
    assert described(things).values == things
    values = described({"number": "4111 1111 1111 1111", "securityCode": "123"}).values
    assert (values["number"], values["securityCode"]) == ("••••", "••••")
