"""Files that pages hand over. Chromium saves each under a random name, and it gets its own once whole."""

import asyncio
import filecmp
import itertools
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from deepthink.browser.channel import Channel, Message
from deepthink.browser.guard.gate import Gate
from deepthink.browser.news import News
from deepthink.browser.tasks import Tasks
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.files import is_device_name, writing_to
from deepthink.engine.text import counted

LARGEST_DOWNLOAD = 2_000_000_000

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_ENDING = re.compile(r"(\.tar)?\.\w{1,10}$")
_LONGEST_STEM_BYTES = 150


@dataclass
class Download:
    name: str
    is_users: bool
    began: float = field(default_factory=time.monotonic)
    problem: str = "it was cut off, or the site refused it"


class Downloads:
    """With no `folder` they are refused. `latest` is when the last one began."""

    def __init__(self, channel: Channel, folder: Path | None, news: News, tasks: Tasks, gate: Gate) -> None:
        self.latest = 0.0
        self._channel = channel
        self._folder = folder.absolute() if folder else None
        self._news = news
        self._tasks = tasks
        self._gate = gate
        self._running: dict[str, Download] = {}
        self._keeping = asyncio.Lock()

    async def start(self) -> None:
        self._channel.on("Browser.downloadWillBegin", self._began)
        self._channel.on("Browser.downloadProgress", self._progressed)
        behaviour = {"behavior": "deny"}
        if self._folder is not None:
            with writing_to(self._folder):
                await asyncio.to_thread(self._folder.mkdir, parents=True, exist_ok=True)
            behaviour = {"behavior": "allowAndName", "downloadPath": str(self._folder)}
        await self._channel.send("Browser.setDownloadBehavior", eventsEnabled=True, **behaviour)

    def running_since(self, moment: float) -> list[Download]:
        return [download for download in self._running.values() if download.began >= moment]

    def _began(self, event: Message) -> None:
        name = safe_name(self._gate.secrets.hide(event["suggestedFilename"]))
        download = self._running[event["guid"]] = Download(name, self._gate.user_in_control)
        self.latest = download.began
        if self._folder is None:
            download.problem = "downloads are refused"

    def _progressed(self, event: Message) -> None:
        guid = event["guid"]
        if (download := self._running.get(guid)) is None:
            return
        if max(event["totalBytes"], event["receivedBytes"]) > LARGEST_DOWNLOAD:
            download.problem = f"it is larger than {LARGEST_DOWNLOAD:,} bytes"
            if event["state"] == "inProgress":
                self._tasks.start(self._channel.send("Browser.cancelDownload", guid=guid))
        if event["state"] != "inProgress":
            self._tasks.start(self._finish(guid, event["state"] == "completed"))

    async def _finish(self, guid: str, is_whole: bool) -> None:
        async with self._keeping:
            if (download := self._running.get(guid)) is None:
                return
            observation = _failure(download.name, download.problem)
            if is_whole and self._folder is not None:
                observation = await asyncio.to_thread(_keep, self._folder / guid, download)
            del self._running[guid]
            if not download.is_users:
                self._news.add(observation, download.began)


def safe_name(name: str) -> str:
    """A name that every system accepts, that is not hidden, and that cannot lead out of its folder."""
    stem, ending = _split(_UNSAFE.sub("_", name).strip(". "))
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").rstrip(". ") or "download"
    return f"_{stem}{ending}" if is_device_name(stem) else stem + ending


def _split(name: str) -> tuple[str, str]:
    ending = _ENDING.search(name)
    return (name[: ending.start()], ending[0]) if ending else (name, "")


def _failure(name: str, problem: str) -> Observation:
    return Observation(
        kind="download", ok=False, text=f"The download of “{name}” failed: {problem}.", value=name
    )


def _keep(arrived: Path, download: Download) -> Observation:
    try:
        size = arrived.stat().st_size
        if size > LARGEST_DOWNLOAD:
            arrived.unlink()
            return _failure(download.name, download.problem)
        path, is_new = _move(arrived, download.name)
    except OSError as error:
        return _failure(download.name, f"it cannot be saved ({error.strerror})")
    again = "" if is_new else ", which was already saved"
    text = f"Downloaded “{path.name}” ({counted(size, 'byte')}){again}."
    return Observation(kind="download", text=text, subject=str(path), value=path.name)


def _move(arrived: Path, name: str) -> tuple[Path, bool]:
    stem, ending = _split(name)
    for number in itertools.count(1):
        path = arrived.with_name(name if number == 1 else f"{stem} ({number}){ending}")
        try:
            # This claims the name, also against another process.
            path.touch(exist_ok=False)
        except FileExistsError:
            if path.is_file() and filecmp.cmp(arrived, path, shallow=False):
                arrived.unlink()
                return path, False
        else:
            break
    return arrived.replace(path), True
