"""`deepthink journal`: finding entries and marking them."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli import journal_keeping, recall
from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.journal_keeping import EntryArgument, KindFlag, TagFlag, with_journal
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.errors import InputError
from deepthink.engine.text import one_line

if TYPE_CHECKING:
    from deepthink.agent.journal.entry import Listing
    from deepthink.agent.journal.hits import Hit
    from deepthink.agent.journal.journal import Journal

commands = Commands("Search, ask, mark, export and keep the journal.")

# How long a search first spends on giving new passages their vectors.
_EMBEDDING_SECONDS = 2
_StarredFlag = Annotated[bool, typer.Option("--starred", help="Only starred entries.")]
_OffFlag = Annotated[bool, typer.Option("--off", help="Take the mark away.")]


@commands.command("list")
def list_entries(
    context: typer.Context, kind: KindFlag = None, tag: TagFlag = None, starred: _StarredFlag = False
) -> None:
    """List the entries, newest first."""
    from deepthink.agent.journal.filters import EVERY, Filter

    only = Filter(kind or (), tag or (), starred)

    async def listed(journal: "Journal") -> tuple[list["Listing"], str]:
        if journal.engine.settings.journal.folder and not await asyncio.to_thread(
            os.access, journal.folder, os.R_OK
        ):
            return [], f"{journal.folder} is missing or cannot be read; check the setting journal.folder."
        empty = "The journal is empty; `deepthink explore` writes an entry."
        return await journal.entries(only), empty if only == EVERY else "No entry matches."

    _list(context.obj, *with_journal(listed))


@commands.command(context_settings={"ignore_unknown_options": True})
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(help="What to look for.")],
    kind: KindFlag = None,
    tag: TagFlag = None,
    starred: _StarredFlag = False,
    among: Annotated[
        list[str] | None,
        typer.Option("--in", metavar="entry|discovery|page", help="Search only among these."),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, max=1000, help="The most hits.")] = 30,
    meaning: Annotated[
        bool,
        typer.Option(
            "--meaning/--no-meaning", help="Whether to search by meaning too, as it does by default."
        ),
    ] = True,
) -> None:
    """Search entries, discoveries and pages read, by words and by meaning. Best first."""
    from deepthink.agent.journal.filters import Filter
    from deepthink.agent.journal.hits import HIT_KINDS

    if unknown := set(among or ()) - set(HIT_KINDS):
        raise InputError(f"--in takes entry, discovery or page, not “{unknown.pop()}”.")
    kinds, only = (
        [each for each in HIT_KINDS if each in (among or HIT_KINDS)],
        Filter(kind or (), tag or (), starred),
    )

    async def find(journal: "Journal") -> list["Hit"]:
        if not meaning:
            await journal.refresh()
        elif not await journal.catch_up(_EMBEDDING_SECONDS):
            context.obj.say("Not all is indexed by meaning yet; `deepthink journal index` finishes that.")
        return await journal.search(" ".join(words), only, among=kinds, limit=limit, meaning=meaning)

    hits = with_journal(find)
    entries = {hit.entry.id: hit.entry.model_dump(mode="json") for hit in hits}
    data = {"entries": list(entries.values()), "hits": list(map(_as_data, hits))}
    if hits and all(hit.by == "meaning" for hit in hits):
        context.obj.say("Nothing has all those words. These are near in meaning.")
    context.obj.result(data, "\n\n".join(map(_as_text, hits)) or "No entry matches.")


@commands.command()
def show(context: typer.Context, entry: EntryArgument) -> None:
    """Print an entry."""

    async def fetch(journal: "Journal") -> tuple["Listing", str]:
        listing = await journal.find(entry)
        return listing, await journal.text(listing)

    listing, text = with_journal(fetch)
    context.obj.result({**listing.model_dump(mode="json"), "text": text}, text)


@commands.command()
def source(
    context: typer.Context,
    entry: EntryArgument,
    number: Annotated[int, typer.Argument(help="The footnote's number.")],
) -> None:
    """Print the page behind a citation as it was seen, with the quote between » and «."""
    from deepthink.agent.journal.evidence import Seen, seen

    async def fetch(journal: "Journal") -> Seen:
        opened = await journal.open(await journal.find(entry))
        if number not in opened.cited:
            raise InputError(f"That entry has no citation {number}; see `deepthink journal show {entry}`.")
        return await seen(journal, opened.listing, opened.cited[number])

    page = with_journal(fetch)
    marked = f"{page.text[: page.start]}»{page.text[page.start : page.end]}«{page.text[page.end :]}"
    data = {name: getattr(page, name) for name in ("title", "link", "text", "start", "end", "extent")}
    context.obj.result(data, f"{page.title}\n{page.link}\n\n{marked}")


@commands.command()
def related(context: typer.Context, entry: EntryArgument) -> None:
    """List the entries that are about the same things as one."""

    async def find(journal: "Journal") -> list["Listing"]:
        await journal.catch_up(_EMBEDDING_SECONDS)
        return await journal.related(await journal.find(entry))

    _list(context.obj, with_journal(find), "No other entry is about the same things.")


@commands.command()
def topics(context: typer.Context) -> None:
    """List the topics of the whole journal, largest first."""
    from dataclasses import asdict

    from deepthink.agent.journal.topics import TopicMap, topic_map

    async def find(journal: "Journal") -> TopicMap:
        await journal.refresh()
        return await topic_map(journal)

    found = with_journal(find)
    rows = table((topic.size, ", ".join(topic.words)) for topic in found.topics)
    context.obj.result(asdict(found), rows or "The journal is empty.")


@commands.command()
def new(
    context: typer.Context,
    title: Annotated[str, typer.Argument(help="The title of the note.")],
    text: Annotated[str, typer.Argument(help="Its text.")] = "",
) -> None:
    """Write a plain note."""
    from deepthink.agent.journal.editing import new_note

    _tell(context.obj, with_journal(lambda journal: new_note(journal, title, text)))


@commands.command()
def save(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(metavar="RUN|CONVERSATION", help="A run, or a conversation's title.")
    ],
) -> None:
    """Keep a task, an answer or a conversation as an entry."""
    from deepthink.agent.journal import saving

    _tell(context.obj, with_journal(lambda journal: saving.save(journal, name)))


@commands.command()
def note(
    context: typer.Context, entry: EntryArgument, text: Annotated[str, typer.Argument(help="What to add.")]
) -> None:
    """Add a paragraph to your notes in an entry."""
    from deepthink.agent.journal.editing import set_notes

    async def add(journal: "Journal", listing: "Listing") -> "Listing":
        was = (await journal.open(listing)).notes
        await set_notes(journal, listing, f"{was}\n\n{text}", was=was)
        return await journal.find(listing.path)

    _change(context.obj, entry, add)


@commands.command()
def tag(
    context: typer.Context,
    entry: EntryArgument,
    tags: Annotated[list[str], typer.Argument(help="The tags to give.")],
    off: _OffFlag = False,
) -> None:
    """Give an entry tags."""
    from deepthink.agent.journal.editing import set_tags

    add, remove = ([], tags) if off else (tags, [])
    _change(context.obj, entry, lambda journal, listing: set_tags(journal, listing, add=add, remove=remove))


@commands.command()
def star(context: typer.Context, entry: EntryArgument, off: _OffFlag = False) -> None:
    """Star an entry."""
    from deepthink.agent.journal.editing import set_star

    _change(context.obj, entry, lambda journal, listing: set_star(journal, listing, not off))


@commands.command()
def less(context: typer.Context, entry: EntryArgument, off: _OffFlag = False) -> None:
    """Mark an entry "less of this", which surprises then steer away from."""
    from deepthink.agent.journal.editing import set_less

    _change(context.obj, entry, lambda journal, listing: set_less(journal, listing, not off))


commands.command()(recall.ask)
commands.command()(recall.digest)
for _command in journal_keeping.COMMANDS:
    commands.command()(_command)


def _change(
    terminal: Terminal, entry: str, change: Callable[["Journal", "Listing"], Awaitable["Listing"]]
) -> None:
    async def changed(journal: "Journal") -> "Listing":
        return await change(journal, await journal.find(entry))

    _tell(terminal, with_journal(changed))


def _tell(terminal: Terminal, listing: "Listing") -> None:
    terminal.result(listing.model_dump(mode="json"), f"{table([_row(listing)])}\n{listing.path}")


def _list(terminal: Terminal, entries: list["Listing"], when_none: str) -> None:
    data = {"entries": [entry.model_dump(mode="json") for entry in entries]}
    terminal.result(data, table(map(_row, entries)) or when_none)


def _row(entry: "Listing") -> tuple[str, ...]:
    marks = ["★"] * entry.starred + ["(less of this)"] * entry.less + [f"#{tag}" for tag in entry.tags]
    return (
        entry.id,
        f"{entry.created:%Y-%m-%d %H:%M}",
        entry.kind,
        entry.status,
        " ".join([entry.title, *marks]),
    )


def _as_data(hit: "Hit") -> dict[str, Any]:
    plain = {name: getattr(hit, name) for name in ("kind", "title", "snippet", "marks", "score", "by", "url")}
    return {"entry": hit.entry.id, **plain, "citation": hit.cited and hit.cited.number}


def _as_text(hit: "Hit") -> str:
    snippet = hit.snippet
    for start, end in reversed(hit.marks):
        snippet = f"{snippet[:start]}»{snippet[start:end]}«{snippet[end:]}"
    place = f"discovery {hit.cited.number}" if hit.cited else hit.kind
    place += ", by meaning" * (hit.by == "meaning")
    heading = table([(hit.entry.id, f"{hit.entry.created:%Y-%m-%d}", hit.entry.title, f"({place})")])
    return "\n    ".join(filter(None, [heading, one_line(snippet), hit.url]))
