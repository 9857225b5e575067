"""The real sandboxes, shared by every test."""

import pytest

from deepthink.engine.sandbox.sandbox import Sandbox
from tests.support.loop import wait
from tests.support.real_models import MODEL_CACHE


@pytest.fixture(scope="session")
def real_sandbox(loop):
    sandbox = Sandbox(MODEL_CACHE)
    assert wait(sandbox.built()), "Run `python -m tests.support.real_models` first."
    yield sandbox
    wait(sandbox.close())
