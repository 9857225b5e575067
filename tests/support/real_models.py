"""The real models and sandbox that the suite uses. Run this module once, with a network, before it."""

import asyncio
import sys

import platformdirs

from deepthink.engine.errors import DeepthinkError
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.hub import Hub
from deepthink.engine.sandbox.sandbox import Sandbox

MODEL_CACHE = platformdirs.user_cache_path("deepthink-tests", appauthor=False)
SMALL_MODEL = "smollm2-135m"


async def fetch():
    labels = set()

    def report(progress):
        if progress.total and progress.label not in labels:
            labels.add(progress.label)
            print(progress.label, file=sys.stderr)

    hub = Hub(MODEL_CACHE)
    await BuiltinModel(hub, SMALL_MODEL).fetch(report)
    encoders = Encoders(hub)
    try:
        if notices := await encoders.prepare(False, report):
            raise DeepthinkError("\n".join(notices))
    finally:
        await encoders.close()


async def build_sandbox():
    sandbox = Sandbox(MODEL_CACHE)
    try:
        await sandbox.prepare("python", lambda progress: print(progress.label, file=sys.stderr))
    finally:
        await sandbox.close()


if __name__ == "__main__":
    try:
        asyncio.run(fetch())
        asyncio.run(build_sandbox())
    except DeepthinkError as error:
        sys.exit(str(error))
