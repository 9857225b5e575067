"""What is written but not sent in each conversation, kept from one start to the next."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from deepthink.app.window.chat.files import File
from deepthink.app.window.state import WindowState
from deepthink.engine.documents.attachments import Attachment
from deepthink.engine.files import write_atomically

_KEY = "chat.drafts"

# A picture's `data:` URL, or a document.
Attached = str | File


@dataclass(frozen=True)
class Draft:
    """An edit stands `instead_of` the message with that id, and has put `aside` what was being written."""

    text: str = ""
    images: tuple[str, ...] = ()
    files: tuple[File, ...] = ()
    instead_of: int | None = None
    aside: "Draft | None" = None

    @property
    def attached(self) -> list[Attached]:
        """What is ready to be sent."""
        return [*self.images, *(file for file in self.files if file.attachment)]

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.images or self.files)

    def back_beside(self, now: "Draft") -> "Draft":
        """This one, which could not be sent, with what has been written since."""
        if self.instead_of:
            return replace(self, aside=now)
        if now.is_empty:
            return self
        images = tuple(dict.fromkeys(self.images + now.images))
        return Draft(f"{self.text}\n\n{now.text}".strip("\n"), images, self.files + now.files)


class Drafts:
    """The window's state has the texts. Attachments are large, so each is a file in `folder`, named there."""

    def __init__(self, state: WindowState, folder: Path) -> None:
        self._state = state
        self._folder = folder
        self._stored = dict(state.get(_KEY, {}))
        self._drafts: dict[str, Draft] = {}
        self._names: dict[Attached, str] = {}
        self._turn = asyncio.Lock()

    def get(self, id: str) -> Draft:
        if id not in self._drafts:
            self._drafts[id] = self._read(self._stored.get(id))
        return self._drafts[id]

    def keep(self, id: str, draft: Draft) -> bool:
        """Whether its attachments have changed, so that `write_attachments` is due."""
        self._drafts[id], before = draft, set(_names_in(self._stored.pop(id, None)))
        if draft != Draft():
            self._stored[id] = self._plain(draft)
        self._state.set(_KEY, dict(self._stored))
        return before != set(_names_in(self._stored.get(id)))

    async def write_attachments(self) -> None:
        async with self._turn:
            wanted = {name for each in self._stored.values() for name in _names_in(each)}
            self._names = {each: name for each, name in self._names.items() if name in wanted}
            await asyncio.to_thread(self._write, dict(self._names), wanted)

    def _write(self, names: dict[Attached, str], wanted: set[str]) -> None:
        for path in self._folder.glob("*.json"):
            if path.name not in wanted:
                with suppress(OSError):
                    path.unlink()
        for each, name in names.items():
            content = each if isinstance(each, str) else each.attachment
            if content and not (self._folder / name).exists():
                write_atomically(self._folder / name, _content().dump_json(content), mode=0o600)

    def _plain(self, draft: Draft) -> dict[str, Any]:
        names = [self._names.setdefault(each, f"{secrets.token_hex(6)}.json") for each in draft.attached]
        aside = draft.aside and self._plain(draft.aside)
        values = {"text": draft.text, "attached": names, "instead_of": draft.instead_of, "aside": aside}
        return {key: value for key, value in values.items() if value}

    def _read(self, stored: object) -> Draft:
        """Whatever is missing or damaged is left out, and the rest stays."""
        if not isinstance(stored, dict):
            return Draft()
        attached = list(filter(None, map(self._attached, _own_names(stored))))
        text, instead_of = stored.get("text"), stored.get("instead_of")
        return Draft(
            text if isinstance(text, str) else "",
            tuple(each for each in attached if isinstance(each, str)),
            tuple(each for each in attached if isinstance(each, File)),
            instead_of if isinstance(instead_of, int) else None,
            self._read(stored["aside"]) if "aside" in stored else None,
        )

    def _attached(self, name: str) -> Attached | None:
        try:
            content = _content().validate_json((self._folder / name).read_bytes())
        except (OSError, ValueError):
            return None
        attached = content if isinstance(content, str) else File(content.name, content)
        self._names[attached] = name
        return attached


@cache
def _content() -> TypeAdapter[str | Attachment]:
    return TypeAdapter(str | Attachment)


def _own_names(stored: dict[str, Any]) -> list[str]:
    names = stored.get("attached")
    return [Path(name).name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def _names_in(stored: object) -> Iterator[str]:
    if isinstance(stored, dict):
        yield from _own_names(stored)
        yield from _names_in(stored.get("aside"))
