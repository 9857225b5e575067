import pytest

from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.options import ExploreOptions
from tests.support import fieldnotes
from tests.support.engines import Borrowed
from tests.support.site import Site


@pytest.fixture
def engine(engine, lent_driver):
    return engine


@pytest.fixture
def site():
    with Site(fieldnotes.pages()) as served:
        yield served


@pytest.fixture
def exploring(engine, real_encoders, site):
    """Makes an exploration of the field notes, with the scripted model and the real encoders."""
    engine.encoders = Borrowed(real_encoders)

    def make(watcher=None, **options):
        usual = {"topic": fieldnotes.TOPIC, "start": site.url, "policy": "guided", "seed": 1}
        return Exploration(engine, ExploreOptions(**usual | options), watcher=watcher)

    return make
