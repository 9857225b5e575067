"""`deepthink read`."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.shared import AllowFlag, with_engine

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.documents.document import Document


def read(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="FILE|URL")],
    allow: AllowFlag = None,
) -> None:
    """Print a page, PDF, CSV or text file as Markdown."""
    document = with_engine(lambda engine: _read(engine, source, allow or []))
    context.obj.result(asdict(document), document.text)


async def _read(engine: "Deepthink", source: str, allow: list[str]) -> "Document":
    from deepthink.engine.web.fetch import Fetcher

    if not re.match(r"[a-z][\w+.-]+://", source, re.IGNORECASE):
        return await engine.reader.read_file(Path(source))
    return await engine.reader.read_url(source, Fetcher(engine.address_policy([source, *allow])))
