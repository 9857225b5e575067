import asyncio
import base64
import ssl
from contextlib import asynccontextmanager, closing
from urllib.parse import urlsplit

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from deepthink.browser.guard import upstream
from deepthink.browser.guard.heads import Head
from deepthink.browser.guard.proxy import Proxy
from deepthink.browser.outcome import PageError
from deepthink.engine.web import addresses
from deepthink.engine.web.addresses import AddressPolicy
from tests.browser.rig import in_page, ref_of, texts
from tests.support.site import Response, Site


@pytest.fixture
def unnamed():
    with Site({"/": "Private"}) as site:
        yield site


@asynccontextmanager
async def company_proxy(port):
    """A proxy that wants ann's password, and takes every request to one local port."""
    heads, tasks = [], []

    async def copy(reader, writer):
        with closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    async def answer(reader, writer):
        with closing(writer):
            heads.append(head := await Head.read(reader))
            if head.get("proxy-authorization") != f"Basic {base64.b64encode(b'ann:p@ss').decode()}":
                return writer.write(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            if head.first == "CONNECT":
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                far_writer.write(head._replace(second=urlsplit(head.second).path).encode())
            return await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    server = await asyncio.start_server(
        lambda *ends: tasks.append(asyncio.create_task(answer(*ends))), "127.0.0.1"
    )
    with closing(server):
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", heads
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def ask(proxy, url, password):
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(proxy.address).port)
    credentials = base64.b64encode(f"{proxy.username}:{password}".encode()).decode()
    with closing(writer):
        writer.write(f"GET {url} HTTP/1.1\r\nProxy-Authorization: Basic {credentials}\r\n\r\n".encode())
        return await reader.read()


@asynccontextmanager
async def guard(policy):
    proxy = Proxy(policy, None)
    await proxy.start()
    try:
        yield proxy
    finally:
        await proxy.close()


@given(st.binary())
def test_no_head_grows_a_line_on_its_way_through(data):
    head = Head.parse(data).closing()
    assert head.encode().count(b"\n") == len(head.headers) + 2


async def test_refused_addresses_give_the_policys_sentence(visit, tab, unnamed):
    site = await visit("Start", away=Response(status=302, headers={"Location": unnamed.url}))
    for url, words in [
        (unnamed.url, "local or private address"),
        (f"{site.url}/away", "local or private address"),
        ("http://blocked.test/", "block list"),
        ("about:version", "not a web address"),
        ("http://[", "not a valid address"),
    ]:
        outcome = await tab.open(url)
        assert (outcome.ok, outcome.unreachable) == (False, False)
        assert words in outcome.text
    assert await texts(tab) == ["Start"]
    assert unnamed.requests == []


async def test_a_page_cannot_reach_an_unnamed_server(visit, tab, unnamed):
    await visit(f"""<link rel=prefetch href={unnamed.url}><iframe src={unnamed.url}></iframe>Page<script>
        const url = "{unnamed.url}/", ended = (thing) => new Promise((done) =>
          thing.onerror = thing.onload = thing.onmessage = thing.onopen = done);
        const code = (text) => URL.createObjectURL(new Blob([text]));
        const attempt = `fetch("${{url}}", {{mode: "no-cors"}}).catch(() => 0)`;
        attempts = Promise.all([
          eval(attempt), ended(Object.assign(new Image(), {{src: url}})), ended(new EventSource(url)),
          ended(new WebSocket(url.replace("http", "ws"))),
          ended(new Worker(code(`${{attempt}}.then(() => postMessage(0))`))),
          ended(new SharedWorker(code(`onconnect = (e) =>
            ${{attempt}}.then(() => e.ports[0].postMessage(0))`)).port),
        ]).then((all) => all.length)</script>""")
    assert await in_page(tab, "attempts") == 6
    assert unnamed.requests == []


async def test_webrtc_finds_no_way_around_the_proxy(visit, tab):
    await visit("Page")
    gather = """new Promise(async (done) => { const peer = new RTCPeerConnection(), found = [];
        peer.onicecandidate = ({candidate}) => candidate ? found.push(candidate.candidate) : done(found);
        peer.createDataChannel(""); await peer.setLocalDescription() })"""
    assert await in_page(tab, gather) == []


async def test_a_named_site_may_open_its_own_socket(visit, tab):
    site = await visit("Page")
    await in_page(
        tab, "new Promise((done) => new WebSocket(`ws://${location.host}/live`).onclose = () => done())"
    )
    assert "/live" in site.paths


async def test_a_name_that_leads_to_this_computer_is_refused(tab, unnamed, monkeypatch):
    async def look_up(_):
        return ["127.0.0.1"]

    monkeypatch.setattr(addresses, "look_up", look_up)
    assert "local or private" in (await tab.open(f"http://inner.test:{unnamed.port}/")).text
    assert unnamed.requests == []


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_dead_link_is_unreachable(rig, tab, scheme):
    with Site() as closed:
        rig.policy.name(url := f"{scheme}://127.0.0.1:{closed.port}/")
    outcome = await tab.open(url)
    assert (outcome.ok, outcome.unreachable) == (False, True)
    assert "does not answer" in outcome.text
    with pytest.raises(PageError):
        await tab.read()


async def test_an_untrusted_certificate_is_named(serve, tab):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    outcome = await tab.open(serve({"/": "Hello"}, context).url)
    assert (outcome.ok, outcome.unreachable, outcome.untrusted) == (False, False, True)
    assert "certificate" in outcome.text


async def test_a_site_that_wants_a_password_does_not_get_the_guards(serve, tab):
    site = serve({"/": Response("Who?", 401, {"WWW-Authenticate": "Basic", "Content-Type": "text/html"})})
    assert "HTTP 401" in (await tab.open(site.url)).text
    assert not any("authorization" in name for request in site.requests for name in request.headers)


async def test_every_hop_of_a_navigation_is_admitted_and_no_frame(rig, visit, tab):
    site = await visit(
        "<iframe src=/frame></iframe>", hop=Response(status=302, headers={"Location": "/forbidden"})
    )
    assert (await tab.open(f"{site.url}/hop")).text == "robots.txt forbids it."
    assert rig.admitted == [f"{site.url}{path}" for path in ("/", "/hop", "/forbidden")]
    assert "/forbidden" not in site.paths


async def test_nothing_is_sent_even_over_https(serve, tls, tab):
    html = """<form method=post action=/sent><button>Post</button></form>
        <form action=/sent><input name=to value=ann><button>Get</button>
        <button type=button onclick="form.submit()">Script</button></form>
        <button onclick="document.forms[0].submit()">Script post</button>
        <form action=/find><input type=search name=q value=bees><button>Find</button></form>"""
    site = serve({"/": html, "/find": "Found"}, tls)
    assert (await tab.open(site.url)).ok
    await in_page(
        tab,
        """navigator.sendBeacon("/sent", "x"); const code = `fetch("${origin}/sent", {method: "POST"})`;
        const blob = new Blob([code + ".catch(() => 0).then(() => postMessage(0))"]);
        const worker = new Worker(URL.createObjectURL(blob));
        Promise.allSettled([new Promise((done) => worker.onmessage = done),
          ...["POST", "PUT", "DELETE"].map((method) => fetch("/sent", {method, keepalive: true})),
        ]).then(() => 0)""",
    )
    for name in ("Post", "Get", "Script", "Script post"):
        outcome = await tab.click(await ref_of(tab, name))
        assert not outcome.ok
        assert "read-only" in outcome.text
    assert (await tab.click(await ref_of(tab, "Find"))).ok
    assert [path for path in site.paths if "sent" in path or "find" in path] == ["/find?q=bees"]


async def test_a_search_lets_only_its_own_words_out(visit, tab):
    site = await visit(
        """<input type=search onchange="fetch('/track', {method: 'POST', body: 'x'}).catch(() => 0);
        fetch('/api', {method: 'POST', body: JSON.stringify({query: value})})
          .then(() => this.after('Hits'))">""",
        api="[]",
    )
    assert (await tab.search("bees")).ok
    assert [request.path for request in site.requests if request.method == "POST"] == ["/api"]


async def test_a_folder_is_served_only_while_the_policy_admits_it(rig, tab, tmp_path, monkeypatch):
    (tmp_path / "index.html").write_text("<p>Local words</p>")
    url = rig.folders.mount(tmp_path)
    assert (await tab.open(url)).ok
    assert await texts(tab) == ["Local words"]
    monkeypatch.setattr(rig.policy, "confined", True)
    assert await in_page(tab, "fetch('/index.html').then(() => 'served', () => 'refused')") == "refused"


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_the_guard_chains_to_the_systems_proxy(serve, tls, tab, monkeypatch, scheme):
    site = serve({"/": "Far away"}, tls if scheme == "https" else None)
    async with company_proxy(site.port) as (address, heads):
        monkeypatch.setenv(f"{scheme}_proxy", f"http://ann:wrong@{address}")
        outcome = await tab.open(f"{scheme}://remote.test/")
        assert (outcome.ok, outcome.unreachable) == (False, True)
        assert "proxy" in outcome.text
        monkeypatch.setenv(f"{scheme}_proxy", f"http://ann:p%40ss@{address}")
        assert (await tab.open(f"{scheme}://remote.test/")).ok
        assert await texts(tab) == ["Far away"]
    assert all("remote.test" in head.second for head in heads)


async def test_the_guard_is_no_open_relay(unnamed):
    async with guard(AddressPolicy([unnamed.url])) as proxy:
        assert (await ask(proxy, unnamed.url, "guess")).startswith(b"HTTP/1.1 407")
        assert unnamed.requests == []
        assert (await ask(proxy, unnamed.url, proxy.password)).endswith(b"Private")


async def test_a_vendors_host_is_reached_only_when_a_page_asks(serve, tab, rig, monkeypatch):
    """The guard takes localhost for the vendor here, so that nothing is aimed at the real one."""
    monkeypatch.setattr("deepthink.browser.guard.proxy.VENDOR_DOMAINS", ("localhost",))
    site = serve({"/": "Vendor"})
    url = f"http://localhost:{site.port}/"
    async with guard(AddressPolicy([url])) as proxy:
        assert await ask(proxy, url, proxy.password) == b""
    assert site.requests == []
    rig.policy.name(url)
    assert (await tab.open(url)).ok


async def test_where_only_ipv6_works_a_site_with_many_ipv4_addresses_is_reached(monkeypatch):
    async def connect(address, _port):
        if ":" not in address:
            raise OSError("Network is unreachable")
        return address, None

    monkeypatch.setattr(upstream.asyncio, "open_connection", connect)
    found = ["2001:db8::1", *(f"192.0.2.{number}" for number in range(4))]
    assert (await upstream._directly(addresses.Origin("https", "owls.example", 443), found)).reader == found[
        0
    ]
