"""Entries as files for other programs and other people."""

import asyncio
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

from deepthink.agent.journal.citations import CITED
from deepthink.agent.journal.entry import FORMAT, Listing
from deepthink.agent.journal.filters import EVERY, Filter
from deepthink.agent.journal.folder import is_log_of
from deepthink.agent.journal.hits import Opened
from deepthink.agent.journal.journal import Journal, unreadable
from deepthink.agent.journal.rendering import as_html, as_text, linked_files
from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded, means_a_folder, write_atomically
from deepthink.engine.progress import Progress, Report, unreported

Format = Literal["markdown", "text", "json", "html", "pdf"]
FORMATS: tuple[Format, ...] = get_args(Format)
SUFFIXES: dict[Format, str] = dict(zip(FORMATS, (".md", ".txt", ".json", ".html", ".pdf"), strict=True))


async def export_entry(
    journal: Journal, listing: Listing, format: Format, target: Path, *, overwrite: bool = False
) -> Path:
    """`target` is the file to write, or a folder to put it in. Markdown takes its pictures and log along.

    `overwrite` covers the target and the run's own log, but no picture, of which the user was not asked.
    """
    target = await asyncio.to_thread(lambda: expanded(target).absolute())
    if await asyncio.to_thread(means_a_folder, target):
        target /= listing.path.stem + SUFFIXES[format]

    def may_replace(path: Path) -> bool:
        return overwrite and (path == target or is_log_of(path, listing.run or ""))

    await _export(journal, [(listing, target)], format, may_replace, unreported)
    return target


async def export_all(
    journal: Journal,
    format: Format,
    folder: Path,
    *,
    overwrite: bool = False,
    only: Filter = EVERY,
    report: Report = unreported,
) -> list[Path]:
    """A file for each entry, in folders as the journal has them."""
    listings = await journal.entries(only)

    def paths() -> list[Path]:
        top = expanded(folder).absolute()
        return [
            top / each.path.relative_to(journal.folder).with_suffix(SUFFIXES[format]) for each in listings
        ]

    targets = await asyncio.to_thread(paths)
    await _export(journal, list(zip(listings, targets, strict=True)), format, lambda _: overwrite, report)
    return targets


async def exported(
    journal: Journal, listing: Listing, format: Format, others: Collection[Path] = ()
) -> bytes:
    """In HTML, a link to one of the `others` leads to its export."""
    if format == "markdown":
        return await asyncio.to_thread(_bytes_of, listing.path)
    if format == "json":
        return _as_json(await journal.open(listing)).encode()
    body = await journal.text(listing)
    if format == "text":
        return (await asyncio.to_thread(as_text, listing, body)).encode()
    page = await asyncio.to_thread(as_html, listing, body, journal.folder, others if format == "html" else ())
    if format == "html":
        return page.encode()
    from deepthink.browser.printing import as_pdf

    return await as_pdf(page, journal.engine.settings.browser.executable)


async def _export(
    journal: Journal,
    targets: Sequence[tuple[Listing, Path]],
    format: Format,
    may_replace: Callable[[Path], bool],
    report: Report,
) -> None:
    """Nothing is written if anything is in the way."""
    attached: dict[Path, Path] = {}
    for listing, target in targets if format == "markdown" else ():
        files = await asyncio.to_thread(linked_files, await journal.text(listing), listing.path.parent)
        attached |= {target.parent / name: path for name, path in files.items()}
    await asyncio.to_thread(_check, journal.folder, [target for _, target in targets], attached, may_replace)
    others = {listing.path for listing, _ in targets}
    for number, (listing, target) in enumerate(targets, 1):
        report(Progress(f"Exporting entry {number:,} of {len(targets):,}"))
        await asyncio.to_thread(write_atomically, target, await exported(journal, listing, format, others))
    for target, source in attached.items():
        await asyncio.to_thread(write_atomically, target, await asyncio.to_thread(_bytes_of, source))


def _check(
    journal: Path, targets: Sequence[Path], attached: Mapping[Path, Path], may_replace: Callable[[Path], bool]
) -> None:
    inside = journal.resolve()
    for target in targets:
        if target.suffix.lower() == ".md" and target.resolve().is_relative_to(inside):
            raise InputError(f"{target} is in the journal itself; export to a folder outside it.")
        if target.exists() and not may_replace(target):
            raise InputError(
                f"{target} is already there; choose another place, or say that it may be overwritten."
            )
    for new, old in attached.items():
        if new.is_file() and _bytes_of(new) != _bytes_of(old) and not may_replace(new):
            raise InputError(
                f"{new} is already there, and the entry has a file of that name; choose another place."
            )


def _as_json(opened: Opened) -> str:
    values = {
        "format": FORMAT,
        **opened.listing.model_dump(mode="json"),
        "text": opened.text,
        "notes": opened.notes,
        "questions": opened.questions,
        "citations": [CITED.dump_python(each, exclude={"span", "picture"}) for each in opened.cited.values()],
    }
    return json.dumps(values, ensure_ascii=False, indent=1) + "\n"


def _bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        raise unreadable(path) from None
