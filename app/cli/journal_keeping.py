"""`deepthink journal`: exporting, deleting, moving, backing up, and what it all takes on disk."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from deepthink.app.cli.shared import OverwriteFlag, with_engine
from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded
from deepthink.engine.progress import Progress

if TYPE_CHECKING:
    from deepthink.agent.journal.entry import Listing
    from deepthink.agent.journal.journal import Journal

T = TypeVar("T")

_ENTRY = "An entry's id, the start of it, or its file's name."
EntryArgument = Annotated[str, typer.Argument(help=_ENTRY)]
KindFlag = Annotated[
    list[str] | None, typer.Option("--kind", metavar="KIND", help="Only entries of this kind.")
]
TagFlag = Annotated[
    list[str] | None, typer.Option("--tag", metavar="TAG", help="Only entries with this tag.")
]


def with_journal(work: Callable[["Journal"], Awaitable[T]]) -> T:
    from deepthink.agent.journal.journal import Journal

    return with_engine(lambda engine: work(Journal(engine)))


def export(
    context: typer.Context,
    entry: Annotated[str | None, typer.Argument(help=f"{_ENTRY} Without it, all entries.")] = None,
    format: Annotated[
        str | None, typer.Option("--format", metavar="markdown|text|json|html|pdf", help="What to write.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="A file or a folder. Without it, one entry is printed."),
    ] = None,
    kind: KindFlag = None,
    tag: TagFlag = None,
    overwrite: OverwriteFlag = False,
) -> None:
    """Export one entry or all. The format follows the file's ending, and is else Markdown."""
    from deepthink.agent.journal.exporting import SUFFIXES, export_all, export_entry, exported
    from deepthink.agent.journal.filters import Filter
    from deepthink.engine.documents.encoding import decode

    named = {name: each for each, suffix in SUFFIXES.items() for name in (each, suffix[1:])}
    named["plain"] = "text"
    ending = out.suffix[1:].lower() if out else ""
    chosen = named.get(format.lower()) if format else named.get(ending, "markdown")
    if chosen is None:
        raise InputError(f"“{format}” is not a format; use {', '.join(SUFFIXES)}.")

    async def printed(journal: "Journal") -> str:
        if entry is None or chosen == "pdf":
            raise InputError("That cannot be printed; say where to write it, with --out.")
        return decode(await exported(journal, await journal.find(entry), chosen)) or ""

    async def written(journal: "Journal", target: Path) -> list[Path]:
        if entry is not None:
            return [
                await export_entry(journal, await journal.find(entry), chosen, target, overwrite=overwrite)
            ]
        only, report = Filter(kind or (), tag or ()), context.obj.progress
        return await export_all(journal, chosen, target, overwrite=overwrite, only=only, report=report)

    if out is None:
        context.obj.result({"files": [], "text": (text := with_journal(printed))}, text.rstrip())
    else:
        files = with_journal(lambda journal: written(journal, out))
        context.obj.result({"files": files}, "\n".join(map(str, files)) or "There is no entry to export.")


def delete(context: typer.Context, entry: EntryArgument) -> None:
    """Send an entry's files to the trash, and purge its run and the pages that only it holds."""
    from deepthink.agent.journal.deleting import delete_entry

    async def deleted(journal: "Journal") -> "Listing":
        await delete_entry(journal, listing := await journal.find(entry))
        return listing

    listing = with_journal(deleted)
    context.obj.result(
        {"id": listing.id, "path": listing.path, "deleted": True}, f"{listing.path} is in the trash."
    )


def move(
    context: typer.Context, folder: Annotated[Path, typer.Argument(help="Where the entries are to be.")]
) -> None:
    """Move the journal to another folder, such as one in an Obsidian vault."""
    from deepthink.agent.journal.moving import move_journal

    target = with_journal(lambda journal: move_journal(journal, folder, context.obj.progress))
    context.obj.result({"folder": target}, f"The journal is now in {target}.")


def backup(
    context: typer.Context,
    target: Annotated[Path, typer.Argument(help="A zip file, or a folder to put it in.")],
    overwrite: OverwriteFlag = False,
) -> None:
    """Back up the database, the journal, the settings, and all else that you have saved."""
    from deepthink.agent.journal.backups import LEFT_OUT, back_up

    path = with_engine(lambda engine: back_up(engine, target, overwrite=overwrite))
    context.obj.result({"backup": path, "notices": [LEFT_OUT]}, f"The backup is {path}. {LEFT_OUT}")


def restore(
    context: typer.Context,
    backup: Annotated[Path, typer.Argument(help="A zip file that `journal backup` made.")],
) -> None:
    """Restore a backup, while nothing else has the home open. What it replaces is set aside."""
    from deepthink.agent.journal import restoring
    from deepthink.engine.home import Home

    aside = restoring.restore(expanded(backup), Home.find())
    context.obj.result({"replaced": aside}, f"Restored. What it replaced is in {aside}.")


def disk(
    context: typer.Context,
    compact: Annotated[
        bool, typer.Option("--compact", help="First apply the cap and rewrite the database.")
    ] = False,
) -> None:
    """Show how much room the journal takes."""
    from deepthink.agent.journal.purging import scrub
    from deepthink.agent.journal.storage import DiskUse, disk_use, keep_to_cap

    async def measure(journal: "Journal") -> DiskUse:
        if compact:
            await keep_to_cap(journal.engine)
            await scrub(journal.engine, whatever_its_size=True)
        return await disk_use(journal.engine)

    use = with_journal(measure)
    rows = {
        "Entries and their pictures": use.entries,
        "Database": use.database,
        "Cached fetches": use.cache,
        "In all": use.total,
        "Stored pages, in the database": use.pages,
        "Stored pictures, in the database": use.pictures,
        "The cap on those two": use.cap,
    }
    text = "\n".join(f"{size / 1e6:>9,.1f} MB  {name}" for name, size in rows.items())
    context.obj.result({**asdict(use), "total": use.total}, text)


def index(context: typer.Context) -> None:
    """Index what is new, by words and, if an embedding model is downloaded, by meaning."""
    _index(context, anew=False)


def reindex(context: typer.Context) -> None:
    """Build the index anew from the files and the runs' events."""
    _index(context, anew=True)


def _index(context: typer.Context, *, anew: bool) -> None:
    async def build(journal: "Journal") -> tuple[int, bool]:
        context.obj.progress(Progress("Indexing by words"))
        await (journal.reindex() if anew else journal.refresh())
        await journal.meaning.load()
        while await journal.meaning.embed_more():
            context.obj.progress(Progress("Indexing by meaning"))
        return await journal.count(), journal.meaning.signs is not None

    count, has_meaning = with_journal(build)
    how = "by words and meaning" if has_meaning else "by words alone, since no embedding model is downloaded"
    context.obj.result({"indexed": count, "meaning": has_meaning}, f"Entries indexed {how}: {count:,}.")


COMMANDS: tuple[Callable[..., None], ...] = (export, delete, move, backup, restore, disk, index, reindex)
