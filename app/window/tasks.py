"""The one route from a click to work that waits. All of it runs on the GUI's own loop."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QObject
from shiboken6 import isValid


class Tasks:
    """A task handles the failures that it expects. Any other is logged, and ends only that task."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._is_closed = False

    def start(
        self,
        work: Coroutine[Any, Any, None],
        *,
        replacing: "asyncio.Task[None] | None" = None,
        owner: QObject | None = None,
    ) -> "asyncio.Task[None]":
        """It is cancelled if its `owner` is deleted, and never begins after `close`."""
        if replacing:
            replacing.cancel()
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._ended)
        if self._is_closed:
            task.cancel()
        elif owner:
            # Or an owner that lives long would hold on to every task that it ever had.
            link = owner.destroyed.connect(lambda: task.cancel())
            task.add_done_callback(lambda _: isValid(owner) and QObject.disconnect(link))
        return task

    async def close(self) -> None:
        self._is_closed = True
        while running := list(self._running):
            for task in running:
                task.cancel()
            await asyncio.wait(running)

    def _ended(self, task: "asyncio.Task[None]") -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            task.get_loop().call_exception_handler({"message": "A window task failed", "exception": error})
