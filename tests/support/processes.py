"""Looking at processes that a test started."""

import asyncio
import os
from contextlib import suppress

import psutil

from deepthink.browser import launch
from tests.support.loop import until


def is_alive(pid):
    try:
        return launch.is_alive(psutil.Process(pid))
    except psutil.NoSuchProcess:
        return False


def descendants():
    return set(psutil.Process().children(recursive=True))


def started_with(word, among):
    """Those processes that have `word` in their command line."""
    found = []
    for process in among:
        with suppress(psutil.Error):
            found += [process] * (word in " ".join(process.cmdline()))
    return found


async def kill_in_its_next_job(worker):
    """Hold a worker's process still, and give the task that kills it once a job waits for it."""
    process = psutil.Process(await worker.call(os.getpid, deadline=120))
    process.suspend()

    async def kill():
        try:
            await until(lambda: worker._child.pending, 120)
        finally:
            process.kill()

    return asyncio.ensure_future(kill())
