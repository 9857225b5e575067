import pytest

from deepthink.engine.errors import CertificateFailed, ProxyFailed, Unreachable
from deepthink.engine.web.connections import probe, proxy_for
from tests.support.site import Response


def test_the_proxy_is_skipped_for_loopback_and_exceptions(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.example:3128")
    monkeypatch.setenv("NO_PROXY", "inside.example")
    assert proxy_for("https://site.example/") == "http://proxy.example:3128"
    assert proxy_for("https://wiki.inside.example/") is None
    assert proxy_for("https://localhost/") is None


async def test_any_answer_passes_the_probe(secure_site, proxy, trusted):
    await probe("https://site.example/missing")
    assert secure_site.paths == ["/missing"]


async def test_the_probe_tells_silence(dead_url):
    with pytest.raises(Unreachable):
        await probe(dead_url)


async def test_the_probe_tells_a_bad_certificate(proxy):
    with pytest.raises(CertificateFailed):
        await probe("https://site.example/")


async def test_the_probe_tells_a_proxy_that_refuses(proxy):
    with pytest.raises(ProxyFailed):
        await probe("https://other.example/")


@pytest.mark.parametrize("scheme", ["http", "socks5", "gopher"])
async def test_the_probe_tells_a_proxy_that_is_down_or_unusable(scheme, dead_url, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", dead_url.replace("http", scheme))
    with pytest.raises(ProxyFailed):
        await probe("https://site.example/")


async def test_the_probe_tells_a_proxy_that_wants_a_password(site, monkeypatch):
    site.pages["http://site.example/"] = Response(status=407)
    monkeypatch.setenv("HTTP_PROXY", site.url)
    with pytest.raises(ProxyFailed):
        await probe("http://site.example/")
