"""Fixtures for tests that need a whole engine. They are loaded for every test by conftest."""

import pytest

from deepthink.engine.core import Deepthink
from deepthink.engine.models import completion
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.hub import Hub
from deepthink.engine.settings import change_settings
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


@pytest.fixture(scope="session")
def lasting_workers(loop):
    workers = Worker("model", environment=completion.ENVIRONMENT), Worker("parser")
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
def open_engine(offline_home, lasting_workers):
    engines = []

    async def open_one(**choice):
        engine = Deepthink(**choice)
        engine._caller, engine.parser = map(Borrowed, lasting_workers)
        engines.append(await engine.__aenter__())
        return engine

    yield open_one
    for engine in engines:
        wait(engine.__aexit__())


@pytest.fixture
def engine(open_engine, scripted):
    """With the scripted model, and no encoders."""
    return wait(open_engine(**scripted.choice))
