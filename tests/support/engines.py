"""Fixtures for tests that need a whole engine. They are loaded for every test by conftest."""

from contextlib import suppress

import playwright.async_api
import pytest

from deepthink.agent import wiring
from deepthink.browser.launch import Chromium
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.reader import Reader
from deepthink.engine.models import completion
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.hub import Hub
from deepthink.engine.modes.modes import Modes
from deepthink.engine.settings_file import change_settings
from deepthink.engine.workers.worker import Worker
from tests.support.loop import wait
from tests.support.model import ScriptedModel
from tests.support.real_models import MODEL_CACHE
from tests.support.site import Site


class Borrowed:
    """Lends a worker to an engine without letting it be closed, which saves seconds of start-up a test."""

    def __init__(self, worker):
        self._worker = worker

    def __getattr__(self, name):
        return getattr(self._worker, name)

    async def close(self):
        pass


class BorrowedDriver:
    """Stands for Playwright's driver during one launch. Stopping it closes that browser alone."""

    def __init__(self, driver):
        self.chromium = self
        self._driver = driver
        self._context = None

    async def start(self):
        return self

    async def launch_persistent_context(self, *arguments, **options):
        self._context = await self._driver.chromium.launch_persistent_context(*arguments, **options)
        return self._context

    async def stop(self):
        if self._context is not None:
            with suppress(playwright.async_api.Error):
                await self._context.close()


@pytest.fixture(scope="session")
def lasting_driver(loop):
    yield wait((chromium := Chromium())._driver(needs_profile=False))
    wait(chromium.stop())


@pytest.fixture
def lent_driver(lasting_driver, monkeypatch):
    """Each launch still gets a browser of its own, in half the time."""
    monkeypatch.setattr(playwright.async_api, "async_playwright", lambda: BorrowedDriver(lasting_driver))


@pytest.fixture(scope="session")
def lasting_workers(loop):
    workers = Worker("model", environment=completion.ENVIRONMENT), Worker("parser", pure=True), Reader()
    yield workers
    for worker in workers:
        wait(worker.close())


@pytest.fixture(scope="session")
def real_encoders(loop):
    encoders = Encoders(Hub(MODEL_CACHE, str(MODEL_CACHE / "no mirror")))
    assert wait(encoders.prepare()) == [], "Run `python -m tests.support.real_models` first."
    yield encoders
    wait(encoders.close())


@pytest.fixture
def scripted():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def offline_home(home, tmp_path):
    """A home whose hub is an empty folder, and whose search service is a port that nothing listens on."""
    (tmp_path / "mirror").mkdir()
    with Site() as closed:
        pass
    settings = {"models.mirror": str(tmp_path / "mirror"), "browser.pace": "instant"}
    change_settings(home.settings, settings | {"web.search": "wikipedia", "web.search_url": closed.url})
    return home


@pytest.fixture
def lent_workers(lasting_workers, real_sandbox, monkeypatch):
    """The front ends' engines use the suite's workers."""

    def make(**choice):
        engine = Deepthink(**choice)
        engine.roster.worker, engine.parser, engine.reader = map(Borrowed, lasting_workers)
        engine.sandbox = Borrowed(real_sandbox)
        engine.modes = Modes(engine.sandbox)
        return engine

    monkeypatch.setattr(wiring, "Deepthink", make)
    return make


@pytest.fixture
def open_engine(offline_home, lent_workers):
    engines = []

    async def open_one(**choice):
        engines.append(engine := await lent_workers(**choice).__aenter__())
        return engine

    yield open_one
    for engine in engines:
        wait(engine.__aexit__())


@pytest.fixture
def engine(open_engine, scripted):
    """With the scripted model, and no encoders."""
    return wait(open_engine(**scripted.choice))
