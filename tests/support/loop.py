"""Waiting on the suite's loop."""

import asyncio

from PySide6.QtCore import QEventLoop


def wait(coroutine):
    """Run a coroutine on the suite's loop, from a fixture or another plain function."""
    task = asyncio.ensure_future(coroutine)
    spinner = QEventLoop()
    task.add_done_callback(lambda _: spinner.quit())
    spinner.exec()
    return task.result()


async def until(condition, seconds=30):
    """Wait for a condition to hold. The limit only keeps a failing test from hanging."""
    async with asyncio.timeout(seconds):
        while not (result := condition()):  # noqa: ASYNC110 - the condition is arbitrary
            await asyncio.sleep(0.02)
    return result
