"""Fixtures for the tests of tasks: one browser that may send and download."""

import pytest

from tests.browser.rig import Rig
from tests.support.loop import until, wait
from tests.support.site import Response

NEXT = "<title>Next</title>Arrived"
BROKEN = Response("Sorry", 500)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def shared_rig(downloads):
    rig = wait(Rig().launch(conduct="free", downloads=downloads))
    yield rig
    wait(rig.browser.close())


@pytest.fixture(autouse=True)
def afresh(browser, downloads):
    browser.news()
    yield
    while browser.current.dialog:
        wait(browser.current.answer_dialog(True))
    for path in downloads.iterdir():
        path.unlink()


def seen(outcome, kind):
    return [observation for observation in outcome.observed if observation.kind == kind]


async def next_news(browser):
    return await until(browser.news)
