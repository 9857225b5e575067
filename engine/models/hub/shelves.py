"""Where model files are read from: a server that speaks as Hugging Face does, or a folder."""

import asyncio
import os
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

import httpx

from deepthink.engine.errors import ModelError, ModelUnreachable, Unreachable
from deepthink.engine.web.connections import client_for, explaining

_BLOCK = 1 << 20
_CONNECT_SECONDS = 4
_SILENCE_SECONDS = 30
# Compression would change the sizes and offsets that resuming depends on.
_PLAIN = {"Accept-Encoding": "identity"}


class NotOnHub(ModelError):
    """The hub answered, and does not have the file or will not give it."""


@dataclass(frozen=True)
class RemoteFile:
    """`checksum` is a SHA-256, or for a small file Git's SHA-1. A plain mirror gives none."""

    repository: str
    name: str
    size: int
    checksum: str | None = None


class Shelf(Protocol):
    async def describe(self, repository: str, name: str) -> RemoteFile: ...
    def read(self, file: RemoteFile, start: int) -> AsyncGenerator[bytes, None]: ...


class WebShelf:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._host = urlsplit(url).hostname

    async def describe(self, repository: str, name: str) -> RemoteFile:
        url = self._address(repository, name)
        with explaining(url):
            async with await self._client() as client:
                response = await client.head(url, headers=_PLAIN)
                # The hub describes a large file in its redirect; the storage behind has tags of its own.
                if response.is_redirect and "x-linked-size" not in response.headers:
                    response = await client.head(url, headers=_PLAIN, follow_redirects=True)
        self._check(response, repository, name)
        size = response.headers.get("x-linked-size") or response.headers.get("content-length", "")
        if not size.isdecimal():
            raise NotOnHub(f"{self._host} does not state the size of {name}; check that it is a model hub.")
        return RemoteFile(repository, name, int(size), _checksum([*response.history, response]))

    async def read(self, file: RemoteFile, start: int) -> AsyncGenerator[bytes, None]:
        url = self._address(file.repository, file.name)
        headers = {**_PLAIN, "Range": f"bytes={start}-"} if start else _PLAIN
        with explaining(url):
            async with (
                await self._client() as client,
                client.stream("GET", url, headers=headers, follow_redirects=True) as response,
            ):
                self._check(response, file.repository, file.name)
                # A server that cannot resume sends it all again.
                known = 0 if response.status_code == httpx.codes.PARTIAL_CONTENT else start
                blocks = response.aiter_bytes()
                try:
                    async for block in blocks:
                        if len(block) > known:
                            yield block[known:]
                        known = max(0, known - len(block))
                finally:
                    await _unwind(response, blocks)

    def _address(self, repository: str, name: str) -> str:
        return f"{self._url}/{repository}/resolve/main/{name}"

    async def _client(self) -> httpx.AsyncClient:
        # The first client imports httpcore and loads certificates.
        client = await asyncio.to_thread(client_for, self._url)
        client.timeout = httpx.Timeout(_patience(), connect=_CONNECT_SECONDS)
        return client

    def _check(self, response: httpx.Response, repository: str, name: str) -> None:
        status = response.status_code
        if response.is_server_error or status == httpx.codes.TOO_MANY_REQUESTS:
            raise ModelUnreachable(f"{self._host} is busy or down (HTTP {status}); try again later.")
        if response.is_error:
            raise NotOnHub(
                f"{self._host} does not give {repository}/{name} (HTTP {status}); "
                "use a mirror or a folder that has it."
            )
        if response.is_success and response.headers.get("content-type", "").startswith("text/html"):
            raise ModelUnreachable(
                f"{self._host} sent a web page in place of {name}; "
                "sign in to your network, or check the mirror's address."
            )


class FolderShelf:
    """A folder laid out as OWNER/NAME/FILE."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def describe(self, repository: str, name: str) -> RemoteFile:
        try:
            status = await asyncio.to_thread((self._folder / repository / name).stat)
        except OSError:
            raise NotOnHub(
                f"The folder {self._folder} has no {repository}/{name}; put it there, or use another mirror."
            ) from None
        return RemoteFile(repository, name, status.st_size)

    async def read(self, file: RemoteFile, start: int) -> AsyncGenerator[bytes, None]:
        path = self._folder / file.repository / file.name
        while block := await asyncio.to_thread(_block_at, path, start):
            start += len(block)
            yield block


def _patience() -> int:
    """A mirror that first fetches a file itself is silent meanwhile; its users set the hub's own variable."""
    seconds = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    return int(seconds) if seconds.isdecimal() else _SILENCE_SECONDS


async def _unwind(response: httpx.Response, blocks: AsyncIterator[bytes]) -> None:
    """httpx leaves its inner generators to the loop, and qasync never closes them. A failed read does."""
    await response.aclose()
    with suppress(httpx.HTTPError):
        async for _ in blocks:
            pass


def _block_at(path: Path, start: int) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(start)
            return file.read(_BLOCK)
    except OSError as error:
        raise Unreachable(f"Cannot read {path} ({error.strerror}); check the mirror folder.") from error


def _checksum(responses: list[httpx.Response]) -> str | None:
    """Only a hub's tags are checksums, and it is known by naming the commit."""
    for response in responses:
        headers = response.headers
        own_tag = headers.get("etag", "") if "x-repo-commit" in headers and response.is_success else ""
        if match := re.fullmatch(
            r'(?:W/)?"?([0-9a-f]{64}|[0-9a-f]{40})"?', headers.get("x-linked-etag", own_tag)
        ):
            return match[1]
    return None
