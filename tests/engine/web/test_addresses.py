import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.errors import AddressRefused, Unreachable
from deepthink.engine.web import addresses
from deepthink.engine.web.addresses import AddressPolicy, Origin, is_public


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTP://Example.ORG./a?b#c", "http://example.org"),
        ("https://user:word@example.org:443/", "https://example.org"),
        ("http://[::1]:8080/", "http://[::1]:8080"),
        ("https://bücher.example/", "https://xn--bcher-kva.example"),
        ("https://Straße.example/", "https://xn--strae-oqa.example"),
    ],
)
def test_an_origin_has_one_spelling(url, origin):
    assert str(Origin.of(url)) == origin


@pytest.mark.parametrize(
    "url",
    [
        "file:///notes.txt",
        "javascript:go()",
        "ftp://a.example",
        "a.example",
        "http://",
        "http://a.example:x/",
        "http://[/",
    ],
)
def test_only_web_addresses_have_an_origin(url):
    with pytest.raises(AddressRefused):
        Origin.of(url)


@given(st.text(max_size=30), st.sampled_from(["", "http://", "https://"]))
def test_any_text_is_an_origin_or_refused(text, scheme):
    try:
        origin = AddressPolicy().check(scheme + text)
    except AddressRefused:
        return
    assert origin.host
    assert origin.scheme in ("http", "https")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "192.168.0.9", "169.254.7.7", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_local_addresses_are_not_public(address):
    assert not is_public(address)


def test_naming_admits_one_origin_and_not_its_host():
    policy = AddressPolicy(["http://127.0.0.1:8000/start"])
    assert policy.check("http://127.0.0.1:8000/other").port == 8000
    for url in ("http://127.0.0.1:8001/", "https://127.0.0.1:8000/", "http://app.localhost:8000/"):
        with pytest.raises(AddressRefused, match="local or private"):
            policy.check(url)


def test_lists_cover_subdomains_and_blocking_wins():
    policy = AddressPolicy(["https://ads.a.example"], allow=["A.example"], block=["ads.a.example"])
    assert policy.check("https://docs.a.example/").host == "docs.a.example"
    with pytest.raises(AddressRefused, match="allow list"):
        policy.check("https://nota.example/")
    with pytest.raises(AddressRefused, match="block list"):
        policy.check("https://ads.a.example/")


@pytest.mark.parametrize("entry", ["https://bücher.example/shop", " *.Bücher.example ", ".bücher.example."])
def test_list_entries_may_be_typed_loosely(entry):
    with pytest.raises(AddressRefused, match="block list"):
        AddressPolicy(block=[entry]).check("https://www.bücher.example/")


def test_a_confined_run_stays_on_named_origins():
    policy = AddressPolicy(["https://a.example"])
    policy.confined = True
    assert policy.check("https://a.example/page").host == "a.example"
    with pytest.raises(AddressRefused, match="private pages"):
        policy.check("https://b.example/")


async def test_a_name_that_leads_to_a_local_address_is_refused(monkeypatch):
    async def look_up(_):
        return ["127.0.0.1"]

    monkeypatch.setattr(addresses, "look_up", look_up)
    with pytest.raises(AddressRefused, match="local or private"):
        await AddressPolicy().resolve("https://a.example/")
    assert await AddressPolicy(["https://a.example"]).resolve("https://a.example/") == ["127.0.0.1"]


async def test_an_unknown_name_is_unreachable():
    with pytest.raises(Unreachable, match="cannot be found"):
        await AddressPolicy().resolve("https://nowhere.invalid/")
