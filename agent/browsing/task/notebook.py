"""A task's notes: values that code found on a page, each with its quote."""

from deepthink.agent.browsing.extraction import Cut, Wanted, extract
from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.events import Noted
from deepthink.engine.errors import ToolError
from deepthink.engine.evidence.archive import Span
from deepthink.engine.registry import Tool, ToolResult


class Notebook:
    def __init__(self, errand: Errand) -> None:
        self._on = errand

    def tools(self) -> list[Tool]:
        return [Tool(self.note, "read"), Tool(self.extract, "read")]

    async def note(self, row: str, column: str, value: str) -> ToolResult:
        """keep a value, as the page writes it, in the answer's table"""
        page, digest = await self._on.read()
        if (start := page.text.find(value)) < 0:
            raise ToolError(f"“{value}” is not on the page.")
        await self._keep(row, column, Cut(value, value, start, start + len(value)), digest, page.url)
        return ToolResult(ok=True, text=f"Noted {column} of {row}: {value}.")

    async def extract(self, fields: list[str], row: str) -> ToolResult:
        """find and note labelled values, such as price"""
        page, digest = await self._on.read()
        found = extract(page, [Wanted(name=name) for name in fields], self._on.language)
        for column, cut in found.items():
            await self._keep(row, column, cut, digest, page.url)
        return ToolResult(ok=bool(found), text=f"Noted {', '.join(found) or 'nothing'}.")

    async def _keep(self, row: str, column: str, cut: Cut, digest: str, url: str) -> None:
        span = Span(hash=digest, start=cut.start, end=cut.end)
        await self._on.run.emit(
            Noted(row=row, column=column, value=cut.value, quote=cut.quote, span=span, url=url)
        )
