"""One file from a shelf to the disk: resumed where it was cut, and checked."""

import asyncio
import hashlib
import os
import time
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import BinaryIO

from deepthink.engine.errors import ModelError, ModelUnreachable, Unreachable
from deepthink.engine.files import writing_to
from deepthink.engine.models.hub.shelves import RemoteFile, Shelf

_FRUITLESS_TRIES = 3
_PAUSE_SECONDS = 0.5
_WRITE_BYTES = 1 << 21
_WRITE_SECONDS = 0.1


class Download:
    def __init__(self, file: RemoteFile, folder: Path) -> None:
        self.file = file
        self.target = folder / Path(file.name).name
        # Named by content, so that a file which changed on the hub is not continued from the old one.
        self._part = folder / f"{self.target.name}.{(file.checksum or str(file.size))[:16]}.part"

    def on_disk(self) -> int:
        for path in (self.target, self._part):
            if path.exists():
                return min(path.stat().st_size, self.file.size)
        return 0

    async def run(self, shelf: Shelf, advanced: Callable[[int], None]) -> None:
        """`advanced` hears how many bytes of the file are on disk."""
        if await asyncio.to_thread(self.target.exists):
            return
        with writing_to(self._part), await asyncio.to_thread(self._open) as part:
            await self._persist(shelf, part, advanced)
            await asyncio.to_thread(os.fsync, part.fileno())
        if not await self._is_intact():
            await asyncio.to_thread(self._part.unlink)
            raise ModelError(
                f"The download of {self.file.name} does not match the hub's checksum; try again."
            )
        with writing_to(self.target):
            await asyncio.to_thread(self._part.replace, self.target)

    def _open(self) -> BinaryIO:
        self._part.parent.mkdir(parents=True, exist_ok=True)
        return self._part.open("ab")

    async def _persist(self, shelf: Shelf, part: BinaryIO, advanced: Callable[[int], None]) -> None:
        fruitless = 0
        while (start := part.tell()) < self.file.size:
            cause = None
            try:
                await self._receive(shelf, part, advanced)
            except (Unreachable, ModelUnreachable) as error:
                cause = error
            fruitless = 0 if part.tell() > start else fruitless + 1
            if fruitless == _FRUITLESS_TRIES:
                raise ModelUnreachable(
                    f"The download of {self.file.name} was cut off; "
                    "check your connection and try again, and it will go on from there."
                ) from cause
            await asyncio.sleep(fruitless * _PAUSE_SECONDS)

    async def _receive(self, shelf: Shelf, part: BinaryIO, advanced: Callable[[int], None]) -> None:
        waiting, due = bytearray(), 0.0

        async def write() -> None:
            content = bytes(waiting)
            waiting.clear()
            await asyncio.to_thread(_append, part, content)
            advanced(min(part.tell(), self.file.size))

        try:
            async with aclosing(shelf.read(self.file, part.tell())) as blocks:
                async for block in blocks:
                    waiting += block
                    if part.tell() + len(waiting) > self.file.size:
                        break
                    if len(waiting) >= _WRITE_BYTES or time.monotonic() >= due:
                        await write()
                        due = time.monotonic() + _WRITE_SECONDS
        except Unreachable:
            await write()
            raise
        await write()

    async def _is_intact(self) -> bool:
        size, checksum = self.file.size, self.file.checksum
        if (await asyncio.to_thread(self._part.stat)).st_size != size:
            return False
        if checksum is None:
            return True
        digest = hashlib.sha256() if len(checksum) == 64 else hashlib.sha1(b"blob %d\0" % size)
        with await asyncio.to_thread(self._part.open, "rb") as file:
            # In pieces, so that gigabytes of hashing can be cancelled.
            for _ in range(0, size, 8 * _WRITE_BYTES):
                await asyncio.to_thread(lambda: digest.update(file.read(8 * _WRITE_BYTES)))
        return digest.hexdigest() == checksum


def _append(part: BinaryIO, content: bytes) -> None:
    part.write(content)
    part.flush()
