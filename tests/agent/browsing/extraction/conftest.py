import pytest

from deepthink.agent.browsing.sight import Sight
from tests.browser.rig import Rig
from tests.support.loop import wait
from tests.support.site import Site


@pytest.fixture(scope="module")
def reading(loop):
    """Gives the page that the real browser makes of some HTML."""
    rig = wait(Rig().launch())

    async def read(html):
        site.pages["/"] = html
        assert (await rig.browser.current.open(f"{site.url}/?{len(site.requests)}")).ok
        return await Sight(rig.browser).read()

    with Site() as site:
        rig.policy.name(site.url)
        yield read
    wait(rig.browser.close())
