"""Tasks that take turns in one browser, which saves each a launch and a profile of its own."""

import pytest

from deepthink.agent.browsing.task.task import Task
from deepthink.agent.browsing.territory import addresses_in
from deepthink.browser.options import BrowserOptions
from deepthink.browser.session import Browser
from deepthink.engine.web.addresses import AddressPolicy
from tests.support.loop import wait


class Lender:
    def __init__(self):
        self._policy = AddressPolicy()
        self._task = None

    async def launch(self, downloads):
        options = BrowserOptions(None, "instant", 1, conduct="asking", downloads=downloads)
        self.browser = await Browser.launch(
            options, self._policy, read_pdf=None, consent=lambda request: self._task._consent(request)
        )

    async def lend(self, task, stack):
        options = task.record.options
        for url in (*options.starts, *options.allow, *addresses_in(options.goal)):
            self._policy.name(url)
        self._task, task.browser = task, self.browser
        self.browser.news()
        self.browser.private = task.record.may_be_private
        stack.push_async_callback(self._take_back)
        return self.browser

    async def _take_back(self):
        await self.browser.halt()
        for tab in self.browser.tabs:
            await self.browser.close_tab(tab)


@pytest.fixture(scope="module")
def lender(loop, tmp_path_factory):
    wait((lender := Lender()).launch(tmp_path_factory.mktemp("downloads")))
    yield lender
    wait(lender.browser.close())


@pytest.fixture
def one_browser(lender, monkeypatch):
    """Not for a test of profiles, of what may be reached, or of tasks that run at once."""
    monkeypatch.setattr(Task, "_launch", lambda task, stack, *_: lender.lend(task, stack))
