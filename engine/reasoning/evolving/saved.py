"""System prompts that the user keeps, a file each."""

import re
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from deepthink.engine.errors import InputError
from deepthink.engine.files import is_device_name, write_atomically, writing_to
from deepthink.engine.home import Home

_FORMAT = 1
_NAME = re.compile(r"\w([\w .-]{0,62}\w)?")


class _Marked(BaseModel):
    format: int = _FORMAT


class SavedPrompt(_Marked):
    """`about` says how it scored, and `run` is the one that evolved it."""

    name: str
    text: str
    created: datetime
    about: str = ""
    run: str | None = None


class SavedPrompts:
    def __init__(self, home: Home) -> None:
        self._folder = home.data / "prompts"

    def names(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("*.json") if _NAME.fullmatch(path.stem))

    def get(self, name: str) -> SavedPrompt:
        path = self._existing(name)
        try:
            text = path.read_text(encoding="utf-8-sig")
            # First, since a newer format may have other fields.
            if _Marked.model_validate_json(text).format > _FORMAT:
                raise InputError(f"{path} is from a newer Deepthink; update this one.")
            saved = SavedPrompt.model_validate_json(text)
        except (OSError, ValueError):
            raise InputError(f"{path} cannot be read as a saved prompt; correct or delete it.") from None
        return saved.model_copy(update={"name": path.stem})

    def check_free(self, name: str) -> None:
        if not _NAME.fullmatch(name) or is_device_name(name):
            raise InputError(f"“{name}” cannot name a prompt; use letters, digits, spaces and hyphens.")
        if self._has(name):
            raise InputError(f"A prompt is already saved as “{name}”; choose another name, or delete it.")

    def save(
        self, name: str, text: str, *, about: str = "", run: str | None = None, replace: bool = False
    ) -> SavedPrompt:
        if replace and self._has(name):
            name = self._existing(name).stem
        else:
            self.check_free(name)
        saved = SavedPrompt(name=name, text=text, created=datetime.now(UTC), about=about, run=run)
        write_atomically(self._folder / f"{name}.json", saved.model_dump_json(indent=2))
        return saved

    def is_from(self, name: str, run: str) -> bool:
        return self._has(name) and self.get(name).run == run

    def delete(self, name: str) -> None:
        with writing_to(path := self._existing(name)):
            path.unlink()

    def _has(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.names())

    def _existing(self, name: str) -> Path:
        for each in self.names():
            if each.casefold() == name.casefold():
                return self._folder / f"{each}.json"
        remedy = f"choose one of {', '.join(names)}" if (names := self.names()) else "save one first"
        raise InputError(f"No prompt is saved as “{name}”; {remedy}.")
