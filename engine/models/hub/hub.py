"""The cache of models, and how one gets into it."""

import asyncio
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import aclosing
from functools import partial
from pathlib import Path

from deepthink.engine.errors import StorageError
from deepthink.engine.files import expanded, writing_to
from deepthink.engine.locks import locked
from deepthink.engine.models.catalog import Entry
from deepthink.engine.models.hub.download import Download
from deepthink.engine.models.hub.shelves import FolderShelf, NotOnHub, RemoteFile, Shelf, WebShelf
from deepthink.engine.progress import Progress, Report, size_in_words
from deepthink.engine.workers.worker import Worker

Converter = Callable[[Path, Path], Iterator[float]]
"""A worker's job: from a folder with safetensors to the file named second. It yields the share done."""

_REPORT_SECONDS = 0.1
_CONVERTED_SHARE = 0.6
_STEP_SECONDS = 300


class Hub:
    """`mirror` is a URL, or a folder laid out as OWNER/NAME/FILE.

    A model has a folder in the cache. Its weights get their name last, so where they are, all is there.
    """

    def __init__(self, cache: Path, mirror: str | None = None) -> None:
        self.cache = cache.absolute()
        self.use_mirror(mirror)

    def use_mirror(self, mirror: str | None) -> None:
        self.address = mirror or os.environ.get("HF_ENDPOINT") or "https://huggingface.co"

    def folder(self, entry: Entry) -> Path:
        return self.cache / "models" / entry.name

    async def install(self, entry: Entry, weights: Path, convert: Converter, report: Report) -> None:
        """Make `weights`, a file in the entry's folder, from the first source that the hub has."""
        if await asyncio.to_thread(weights.exists):
            return
        waiting = Progress(f"Waiting for another download of {entry.title}")
        async with locked(self._lock(entry), partial(report, waiting)):
            if await asyncio.to_thread(weights.exists):
                return
            incoming = self.folder(entry) / "incoming"
            downloads = [Download(file, incoming) for file in await self._locate(entry)]
            await self._download(entry, downloads, report)
            ready = downloads[0].target
            if _needs_converting(downloads):
                ready = incoming / weights.name
                await self._convert(entry, partial(convert, incoming, ready), downloads[0].file.size, report)
            await asyncio.to_thread(_move_in, ready, weights, [each.target for each in downloads[1:]])

    async def remove(self, entry: Entry) -> None:
        """Delete a model, or what there is of it."""
        async with locked(self._lock(entry)):
            await asyncio.to_thread(_delete, self.folder(entry))

    def _lock(self, entry: Entry) -> Path:
        return self.cache / "locks" / f"{entry.name}.lock"

    def _shelf(self) -> Shelf:
        return WebShelf(self.address) if "://" in self.address else FolderShelf(expanded(self.address))

    async def _locate(self, entry: Entry) -> list[RemoteFile]:
        shelf, refusals = self._shelf(), []
        for source in entry.sources:
            try:
                return [await shelf.describe(source.repository, name) for name in source.files]
            except NotOnHub as refusal:
                refusals.append(refusal)
        raise refusals[0]

    async def _download(self, entry: Entry, downloads: list[Download], report: Report) -> None:
        total = sum(each.file.size for each in downloads)
        done = await asyncio.to_thread(lambda: {each: each.on_disk() for each in downloads})
        converted = round(total * _CONVERTED_SHARE) if _needs_converting(downloads) else 0
        await asyncio.to_thread(self._check_room, entry, total - sum(done.values()) + converted)
        show = _Meter(report, f"Downloading {entry.title} ({size_in_words(total)})", total)

        def advanced(download: Download, size: int) -> None:
            done[download] = size
            show(sum(done.values()))

        show(sum(done.values()))
        for download in downloads:
            await download.run(self._shelf(), partial(advanced, download))

    def _check_room(self, entry: Entry, needed: int) -> None:
        free = shutil.disk_usage(self.cache).free
        if free < needed:
            raise StorageError(
                f"{entry.title} needs {size_in_words(needed)} in {self.cache}, which has "
                f"{size_in_words(free)} free; free some space, or set DEEPTHINK_CACHE to another disk."
            )

    async def _convert(
        self, entry: Entry, job: Callable[[], Iterator[float]], size: int, report: Report
    ) -> None:
        show, worker = _Meter(report, f"Converting {entry.title}", size), Worker("model converter")
        show(0)
        try:
            async with aclosing(worker.stream(job, deadline=_STEP_SECONDS)) as shares:
                async for share in shares:
                    show(round(share * size))
        finally:
            await worker.close()


class _Meter:
    """Reports the start, the end, and between them ten times a second at most."""

    def __init__(self, report: Report, label: str, total: int) -> None:
        self._report, self._label, self._total = report, label, total
        self._shown, self._due = -1, 0.0

    def __call__(self, done: int) -> None:
        if done != self._shown and (done == self._total or time.monotonic() >= self._due):
            self._shown, self._due = done, time.monotonic() + _REPORT_SECONDS
            self._report(Progress(self._label, done, self._total))


def _needs_converting(downloads: list[Download]) -> bool:
    return downloads[0].target.suffix == ".safetensors"


def _move_in(ready: Path, weights: Path, companions: list[Path]) -> None:
    with writing_to(weights):
        with ready.open("rb+") as file:
            os.fsync(file.fileno())
        for path in companions:
            path.replace(weights.with_name(path.name))
        ready.replace(weights)
        shutil.rmtree(ready.parent)


def _delete(folder: Path) -> None:
    if folder.exists():
        with writing_to(folder):
            shutil.rmtree(folder)
