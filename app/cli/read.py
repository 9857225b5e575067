"""`deepthink read`."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.shared import AllowFlag, ModelFlags, with_engine
from deepthink.app.cli.terminal import Terminal

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.documents.document import Document


def read(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="FILE|URL", help="What to read.")],
    allow: AllowFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Print a page, PDF, Office file, book, feed or scan as Markdown."""
    terminal: Terminal = context.obj
    document = with_engine(lambda engine: _read(engine, source, allow or []), choice)
    terminal.result(asdict(document), document.text)
    terminal.remark(*document.notices)


async def _read(engine: "Deepthink", source: str, allow: list[str]) -> "Document":
    from deepthink.engine.documents.markers import with_markers
    from deepthink.engine.documents.vision import looking_alone

    look = looking_alone(engine, source)
    if not re.match(r"[a-z][\w+.-]+://", source, re.IGNORECASE):
        return with_markers(await engine.reader.read_file(Path(source), look=look))
    from deepthink.agent.visits import Visits

    async with Visits(engine, engine.address_policy([source, *allow])) as visits:
        return with_markers((await visits.read(source, own=True, fresh=True, look=look)).document)
