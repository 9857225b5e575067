import gzip
import itertools
import socket
import ssl
import threading

import pytest

from deepthink.engine.errors import AddressRefused, CertificateFailed, Unreachable, WebError
from deepthink.engine.web import addresses
from deepthink.engine.web.addresses import AddressPolicy
from deepthink.engine.web.fetch import Fetched, Fetcher
from deepthink.engine.web.folders import Folders
from tests.support.site import Response, Site


def get(url, **limits):
    return Fetcher(AddressPolicy([url])).get(url, **limits)


def redirect(target):
    return Response(status=302, headers={"Location": target})


async def test_redirects_are_followed(site):
    site.pages.update({"/": redirect("/end?a=1"), "/end": "Here"})
    assert await get(site.url) == Fetched(f"{site.url}/end?a=1", 200, "text/html; charset=utf-8", b"Here")
    assert site.requests[0].headers["user-agent"].startswith("Deepthink/")


async def test_a_failing_status_is_returned(site):
    assert (await get(f"{site.url}/missing")).status == 404


async def test_a_redirect_cannot_reach_an_origin_that_was_not_named(site):
    with Site({"/": "Private"}) as other:
        site.pages["/"] = redirect(other.url)
        with pytest.raises(AddressRefused):
            await get(site.url)
        assert other.requests == []


@pytest.mark.parametrize("target", ["/", "file:///notes.txt", "http://[/", "http://a.example:x/"])
async def test_a_bad_redirect_is_one_sentence(site, target):
    site.pages["/"] = redirect(target)
    with pytest.raises(WebError, match=r"redirect|address"):
        await get(site.url)


async def test_a_redirect_that_httpx_cannot_parse_is_one_sentence(site):
    site.pages["/"] = redirect("mailto:a")
    with pytest.raises(WebError, match="cannot be read"):
        await get(site.url)


async def test_it_connects_to_the_checked_address_under_the_right_name(secure_site, trusted, monkeypatch):
    async def look_up(_):
        return ["127.0.0.1"]

    monkeypatch.setattr(addresses, "look_up", look_up)
    secure_site.pages["/"] = "Safe"
    assert (await get(f"https://site.example:{secure_site.port}/")).body == b"Safe"
    assert secure_site.requests[0].headers["host"] == f"site.example:{secure_site.port}"
    with pytest.raises(CertificateFailed):
        await get(f"https://other.example:{secure_site.port}/")


async def test_behind_a_proxy_no_local_lookup_is_needed(secure_site, proxy, trusted):
    secure_site.pages["/"] = "Through"
    fetcher = Fetcher(AddressPolicy())
    assert (await fetcher.get("https://site.example/")).body == b"Through"
    with pytest.raises(AddressRefused):
        await fetcher.get("https://intranet/")


async def test_a_dead_server_is_unreachable(dead_url):
    with pytest.raises(Unreachable):
        await get(dead_url)


async def test_an_endless_body_is_cut(site):
    site.pages["/"] = Response(itertools.repeat(b"x" * 4096))
    fetched = await get(site.url, limit=10_000)
    assert (len(fetched.body), fetched.truncated) == (10_000, True)


@pytest.mark.parametrize(("size", "truncated"), [(1000, False), (20_000_000, True)])
async def test_unpacking_stops_at_the_limit(site, size, truncated):
    site.pages["/"] = Response(gzip.compress(b"x" * size, 1), headers={"Content-Encoding": "gzip"})
    fetched = await get(site.url, limit=1000)
    assert (fetched.body, fetched.truncated) == (b"x" * 1000, truncated)


async def test_a_body_that_is_not_what_it_claims_is_an_error(site):
    site.pages["/"] = Response("Not packed", headers={"Content-Encoding": "gzip"})
    with pytest.raises(WebError, match="unpacked"):
        await get(site.url)


async def test_a_body_that_breaks_off_is_marked(site):
    site.pages["/"] = Response("Half", headers={"Content-Length": "8"})
    fetched = await get(site.url)
    assert (fetched.body, fetched.truncated) == (b"Half", True)


async def test_a_silent_server_misses_the_deadline(site):
    release = threading.Event()
    site.pages["/"] = lambda _: release.wait() and "Late"
    try:
        with pytest.raises(Unreachable, match="too long"):
            await get(site.url, deadline=0.2)
    finally:
        release.set()


async def test_folders_are_read_directly_but_never_by_redirect(site, tmp_path):
    (tmp_path / "part").mkdir()
    (tmp_path / "part" / "index.html").write_text("Local")
    folders = Folders()
    start = folders.mount(tmp_path)
    fetcher = Fetcher(AddressPolicy([site.url]), folders)
    fetched = await fetcher.get(f"{start}part")
    assert (fetched.url, fetched.body) == (f"{start}part/", b"Local")
    site.pages["/"] = redirect(f"{start}part/")
    with pytest.raises(WebError):
        await fetcher.get(site.url)


@pytest.mark.parametrize("cookie", ["town=K\xf6ln", "town=K\xc3\xb6ln"], ids=["Latin-1", "UTF-8"])
async def test_a_cookie_that_is_not_ascii_is_left_out_and_the_others_are_sent(site, cookie):
    def setting(cookie, target):
        return Response(status=302, headers={"Location": target, "Set-Cookie": cookie})

    site.pages.update({"/": setting("pass=1", "/a"), "/a": setting(cookie, "/end"), "/end": "Here"})
    assert (await get(site.url)).body == b"Here"
    assert site.requests[-1].headers["cookie"] == "pass=1"


async def test_an_emoji_domain_is_a_web_error(site):
    address = f"http://xn--i-7iq.localhost:{site.port}/"
    site.pages["/"] = redirect(address)
    for url in (address, site.url):
        with pytest.raises(WebError):
            await get(url)


async def test_a_site_that_wants_a_client_certificate_is_a_web_error(authority, trusted):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.verify_mode = ssl.CERT_REQUIRED
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def refuse(server):
        plain, _ = server.accept()
        with context.wrap_socket(plain, server_side=True, do_handshake_on_connect=False) as connection:
            with pytest.raises(ssl.SSLError):
                connection.do_handshake()
            # Closing at once could reset the connection before the client has read the alert.
            finished.wait(10)

    finished = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=refuse, args=(server,), daemon=True).start()
        try:
            with pytest.raises(WebError):
                await get(f"https://127.0.0.1:{server.getsockname()[1]}/")
        finally:
            finished.set()
