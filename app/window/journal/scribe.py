"""Getting what the user types and marks into the files, in order, with nothing lost."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from deepthink.agent.journal.editing import new_note, set_notes
from deepthink.agent.journal.entry import Listing
from deepthink.agent.journal.hits import Opened
from deepthink.agent.journal.journal import Journal
from deepthink.app.window.state import WindowState
from deepthink.app.window.tasks import Tasks
from deepthink.engine.errors import DeepthinkError, InputError, StorageError
from deepthink.engine.files import write_atomically

_SAVE_AFTER_MILLISECONDS = 1500


@dataclass
class Sheet:
    """An entry's notes: `text` as typed, `saved` as it was when last written, `was` as the file has it."""

    listing: Listing
    text: str = ""
    saved: str = ""
    was: str = ""
    spare: Path | None = None

    @property
    def is_saved(self) -> bool:
        return self.text == self.saved


class Scribe(QObject):
    """A sheet outlives its editor, so notes are still written after another entry has been opened.

    `sheet_changed` carries a sheet that was saved, or whose text now has what another program wrote.
    """

    written = Signal()
    sheet_changed = Signal(object)
    failed = Signal(str)
    notes_failed = Signal(str)
    notes_moved = Signal(str)

    def __init__(self, journal: Journal, tasks: Tasks, state: WindowState) -> None:
        super().__init__()
        self._journal = journal
        self._tasks = tasks
        self._state = state
        self._sheets: dict[str, Sheet] = {}
        self._turn = asyncio.Lock()
        self._soon = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MILLISECONDS)
        self._soon.timeout.connect(self.save)

    async def open(self, listing: Listing) -> tuple[Opened, Sheet]:
        """As the file is now, also if it was renamed. InputError if it is gone."""
        async with self._turn:
            opened = await self._journal.open(await self._located(listing))
            sheet = self._sheets.setdefault(opened.listing.id, Sheet(opened.listing))
            sheet.listing = opened.listing
            if sheet.is_saved and self._recover(sheet, opened.notes):
                self._soon.start()
            elif sheet.is_saved and sheet.was != opened.notes:
                sheet.text = sheet.saved = sheet.was = opened.notes
                self.sheet_changed.emit(sheet)
            return opened, sheet

    def take(self, sheet: Sheet, text: str) -> None:
        sheet.text = text
        self._keep_draft(sheet)
        # Not restarted, or unbroken typing would never be saved.
        if not self._soon.isActive():
            self._soon.start()

    def save(self) -> None:
        self._tasks.start(self.saved())

    def change(self, edit: Callable[[], Awaitable[object]]) -> None:
        """After the notes typed so far, and the edits asked for earlier."""

        async def change() -> None:
            async with self._turn:
                await self._save_all()
                try:
                    await edit()
                except DeepthinkError as error:
                    self.failed.emit(str(error))
            self.written.emit()

        self._tasks.start(change())

    def mark(self, listing: Listing, edit: Callable[[Journal, Listing], Awaitable[object]]) -> None:
        """Change this entry, wherever its file is by then."""

        async def located() -> None:
            await edit(self._journal, await self._located(listing))

        self.change(located)

    async def saved(self) -> None:
        self._soon.stop()
        # An edit that was asked for just now takes its turn first.
        await asyncio.sleep(0)
        async with self._turn:
            await self._save_all()

    def _keep_draft(self, sheet: Sheet) -> None:
        """For as long as the file lacks it, so that it outlives a kill, or a restart after a failed save."""
        self._state.set(_draft_key(sheet), None if sheet.is_saved else {"text": sheet.text, "was": sheet.was})

    def _recover(self, sheet: Sheet, notes: str) -> bool:
        """Whether a draft was left that the file's `notes` lack. The sheet then has it."""
        draft = self._state.get(_draft_key(sheet), {})
        text, was = draft.get("text"), draft.get("was")
        if not (isinstance(text, str) and isinstance(was, str)):
            return False
        # The file may have been written after the draft, with even more.
        if notes == was or not notes.startswith(text.strip("\n").rstrip()):
            sheet.text, sheet.saved, sheet.was = text, was, was
        self._keep_draft(sheet)
        return not sheet.is_saved

    async def _located(self, listing: Listing) -> Listing:
        """By its id, since another entry may have taken its file's name."""
        with suppress(InputError):
            return await self._journal.find(listing.id)
        # An editor may have changed the id, or broken the front matter that holds it.
        with suppress(InputError):
            if (there := await self._journal.find(listing.path)).title == listing.title:
                return there
        raise InputError(f"“{listing.title[:200]}” is no longer in the journal's folder.")

    async def _save_all(self) -> None:
        for sheet in [each for each in self._sheets.values() if not each.is_saved]:
            try:
                await self._save(sheet)
            except DeepthinkError as error:
                self.notes_failed.emit(f"{error} {await self._keep_spare(sheet)}")
            else:
                self._keep_draft(sheet)
                await self._drop_spare(sheet)
                self.sheet_changed.emit(sheet)
                self.written.emit()

    async def _save(self, sheet: Sheet) -> None:
        typed = sheet.text
        try:
            listing = await self._located(sheet.listing)
        except InputError:
            note = await new_note(self._journal, f"Notes on {sheet.listing.title}", typed)
            sheet.saved = sheet.was = typed
            self.notes_moved.emit(
                f"“{sheet.listing.title}” is gone, so your notes are now in “{note.title}”."
            )
            return
        notes = await set_notes(self._journal, listing, typed, was=sheet.was)
        sheet.saved = sheet.was = typed
        _take_in(sheet, notes)

    async def _keep_spare(self, sheet: Sheet) -> str:
        path = self._journal.engine.home.data / "unsaved-notes" / sheet.listing.path.name
        try:
            sheet.spare = sheet.spare or await asyncio.to_thread(_free, path)
            await asyncio.to_thread(write_atomically, sheet.spare, sheet.text)
        except StorageError:
            return "Your notes are not saved anywhere yet: copy them before you close the window."
        return f"Until then your notes are kept in {sheet.spare}."

    async def _drop_spare(self, sheet: Sheet) -> None:
        if spare := sheet.spare:
            sheet.spare = None
            with suppress(OSError):
                await asyncio.to_thread(spare.unlink)


def _draft_key(sheet: Sheet) -> str:
    return f"journal.notes.{sheet.listing.id}"


def _take_in(sheet: Sheet, notes: str) -> None:
    """The file's notes after a save may hold another program's too, and more may have been typed since.

    Where it is unclear how that fits in, the next save keeps both versions again.
    """
    saved = sheet.saved.rstrip()
    if notes.strip() == saved.strip():
        sheet.was = notes
    elif sheet.is_saved:
        sheet.text = sheet.saved = sheet.was = notes
    elif sheet.text.startswith(saved) and notes.endswith(saved.rpartition("\n")[2]):
        sheet.text, sheet.saved, sheet.was = notes + sheet.text.removeprefix(saved), notes, notes


def _free(path: Path) -> Path:
    """An earlier spare copy may be the only one of what it holds."""
    while path.exists():
        path = path.with_stem(f"{path.stem}+")
    return path
