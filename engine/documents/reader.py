"""The one way from a file, an address or bytes to a document."""

import asyncio
import stat
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.parse import parse
from deepthink.engine.documents.source import Source
from deepthink.engine.errors import DocumentError, WebError, WorkerError
from deepthink.engine.web.fetch import Fetcher
from deepthink.engine.web.folders import site_name
from deepthink.engine.workers.worker import Worker

LARGEST_DOCUMENT = 100_000_000

_BASE_SECONDS = 60
_BYTES_A_SECOND = 500_000
_DOWNLOAD_SECONDS = 180


class Reader:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    async def read_bytes(self, data: bytes, *, name: str = "", content_type: str = "") -> Document:
        source = Source(data, name, content_type)
        if len(data) > LARGEST_DOCUMENT:
            raise _too_large(name or "The document")
        deadline = _BASE_SECONDS + len(data) // _BYTES_A_SECOND
        try:
            return await self._worker.call(partial(parse, source), deadline=deadline)
        except WorkerError as error:
            raise source.error(
                "made the reader fail or hang; save it again, or in another format."
            ) from error

    async def read_file(self, path: Path) -> Document:
        return await self.read_bytes(await asyncio.to_thread(_load, path), name=path.name)

    async def read_url(self, url: str, fetcher: Fetcher) -> Document:
        fetched = await fetcher.get(url, limit=LARGEST_DOCUMENT, deadline=_DOWNLOAD_SECONDS)
        if fetched.status >= 300:
            raise WebError(f"{url} answered with HTTP {fetched.status}; check the address in a browser.")
        if fetched.truncated and len(fetched.body) == LARGEST_DOCUMENT:
            raise _too_large(url)
        if fetched.truncated:
            raise WebError(f"Only a part of {url} arrived; try again, or download it and read the file.")
        name = PurePosixPath(unquote(urlsplit(fetched.url).path)).name or site_name(fetched.url)
        return await self.read_bytes(fetched.body, name=name, content_type=fetched.content_type)


def _load(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise DocumentError(f"{path} is a folder; name one of the files in it.")
        if not stat.S_ISREG(status.st_mode):
            raise DocumentError(f"{path} is a device or a pipe; save its content as a file first.")
        if status.st_size > LARGEST_DOCUMENT:
            raise _too_large(str(path))
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise DocumentError(f"{path} does not exist; check the path.") from None
    except OSError as error:
        raise DocumentError(f"{path} cannot be opened ({error.strerror}); check its permissions.") from None


def _too_large(name: str) -> DocumentError:
    return DocumentError(f"{name} is larger than {LARGEST_DOCUMENT // 1_000_000} MB; split it into parts.")
