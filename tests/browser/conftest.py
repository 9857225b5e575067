import ssl
from contextlib import ExitStack

import pytest
import trustme

from tests.browser.rig import Rig, browser_trusting
from tests.support.loop import wait
from tests.support.site import Site


@pytest.fixture(scope="session")
def certificate():
    return trustme.CA().issue_cert("127.0.0.1", "remote.test")


@pytest.fixture
def tls(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


@pytest.fixture(scope="module")
def shared_rig(certificate, tmp_path_factory):
    rig = wait(Rig().launch(executable=browser_trusting(certificate, tmp_path_factory.mktemp("browser"))))
    yield rig
    wait(rig.browser.close())


@pytest.fixture
def rig(shared_rig):
    yield shared_rig
    wait(shared_rig.reset())


@pytest.fixture
def browser(rig):
    return rig.browser


@pytest.fixture
def tab(browser):
    return browser.current


@pytest.fixture
def serve(rig):
    """Starts a site whose origin the user has named."""
    with ExitStack() as sites:

        def start(pages=None, tls=None):
            site = sites.enter_context(Site(pages, tls))
            rig.policy.name(site.url)
            return site

        yield start


@pytest.fixture
def visit(serve, tab):
    """Opens `html` as the front page of a new site."""

    async def open_page(html, **others):
        site = serve({"/": html, **{f"/{name}": page for name, page in others.items()}})
        outcome = await tab.open(f"{site.url}/")
        assert outcome.ok, outcome
        return site

    return open_page
