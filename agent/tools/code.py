"""Tools that understand code. The parsers are imported at first use, and run in the run's own worker."""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from deepthink.agent.code import jobs
from deepthink.agent.code.index import Index
from deepthink.agent.code.parsing import Parsing
from deepthink.agent.code.wording import fitted, section, some
from deepthink.agent.tools.bench import Bench
from deepthink.agent.tools.files import changes_of, room_of, summary
from deepthink.agent.tools.reach import Reach
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError, WebError
from deepthink.engine.registry import Tool, ToolResult
from deepthink.engine.runs.requests import Request
from deepthink.engine.text import counted
from deepthink.engine.workers.worker import Worker

T = TypeVar("T")
Limit = Annotated[int, Field(ge=1, le=500)]

WORKER = "code"

_UNCHECKED = "[Vulnerabilities were not checked: that needs `online`. Nor is it known what is out of date.]"


def tools(bench: Bench) -> list[Tool]:
    if bench.workspace is None:
        return []
    code = Code(bench, bench.workspace)
    finding = (
        "who calls this function",
        "where is this class defined",
        "which code handles this",
        "list the methods",
    )
    reporting = (
        *(
            "overview of this codebase",
            "import graph and circular imports",
            "what breaks if I change this file",
        ),
        *("most complex functions", "test coverage", "duplicated code", "broken links in the docs"),
    )
    auditing = ("vulnerable packages", "CVEs in libraries", "unused dependencies", "licences of packages")
    renaming = ("rename a function everywhere", "give the variable a better name", "change a class's name")
    querying = ("tables and columns", "why is this SQL slow", "ER diagram", "select rows", "try a migration")
    return [
        Tool(code.code_search, "read", phrases=finding),
        Tool(code.code_report, "read", asks=code.asks_to_visit, phrases=reporting),
        Tool(code.audit_dependencies, "read", asks=code.asks_to_audit, phrases=auditing),
        Tool(code.rename_symbol, "write", phrases=renaming),
        Tool(code.database, "read", phrases=querying),
    ]


class Code:
    def __init__(self, bench: Bench, workspace: Workspace) -> None:
        self._bench = bench
        self._workspace = workspace
        self._index = Index(workspace, bench.engine.home.data / "code-index")
        # What the user was shown for a call is what it sends, whatever the files have become meanwhile.
        self._shown: dict[str, Any] = {}

    async def code_search(
        self,
        query: Annotated[str, Field(max_length=500)] = "",
        operation: jobs.Lookup = "meaning",
        path: str = ".",
        limit: Limit = 20,
    ) -> ToolResult:
        """Find code by meaning, definitions and references. For `meaning`, `query` says what the code does.

        For `definitions` and `references` it is a name, such as total or Cart.total. `outline` lists what the
        file or folder at `path` defines.
        """
        if operation != "outline" and not query.strip():
            raise ToolError("Give what to look for in `query`.")
        if operation != "meaning":
            return await self._lines(partial(jobs.looked_up, self._index, operation, query, path, limit))
        await _load("searching")
        from deepthink.agent.code.searching import search

        return self._told(
            await search(self._bench.engine, self._parsing, query, path, limit, self._bench.report)
        )

    async def code_report(
        self,
        operation: jobs.Topic = "overview",
        path: str = ".",
        limit: Limit = 20,
        report: str | None = None,
        online: bool = False,
    ) -> ToolResult:
        """Project overview, imports, metrics, dead links. Each is about the file or folder at `path`.

        `impact` gives the files and tests that a change to it can affect. `coverage` reads the newest report
        of it, or the file `report`. `links` checks Markdown and HTML, and with `online` and the user's
        approval their web addresses too. `limit` is the length of each list.
        """
        if operation != "links":
            return await self._lines(partial(jobs.report_on, self._index, operation, path, report, limit))
        await _load("links", "web_links")
        from deepthink.agent.code import links, web_links

        found: links.Links = await self._as_shown(partial(links.links_at, self._workspace, path))
        among = f"{counted(found.local, 'link')} to files and anchors in {counted(found.pages, 'page')}"
        lines = section(f"Broken, of {among}", found.broken, limit) or [f"None is broken of {among}."]
        if found.web and online:
            lines += await web_links.visited(Reach.of(self._bench).policy, found.web, limit)
        elif found.web:
            lines.append(f"[Web addresses were not checked ({len(found.web):,}): that needs `online`.]")
        return self._told(lines)

    async def audit_dependencies(
        self, path: str = ".", online: bool = False, limit: Limit = 40
    ) -> ToolResult:
        """Audit dependencies: pins, unused, vulnerable. It reads manifests and lock files.

        Only `online` finds known vulnerabilities: with the user's approval, it sends names and versions to an
        advisory service.
        """
        await _load("dependencies.audit")
        from deepthink.agent.code.dependencies import advisories, audit

        found: audit.Audit = await self._as_shown(partial(audit.audited, self._index, path))
        if not online:
            return self._told([*found.lines, _UNCHECKED])
        service = self._bench.engine.settings.tools.advisories
        unasked = [f"[Not checked, for want of an exact version: {some(found.unversioned)}.]"] * bool(
            found.unversioned
        )
        if not found.packages:
            return self._told([*found.lines, "No package could be checked for vulnerabilities.", *unasked])
        try:
            asking = advisories.Advisories(service, self._bench.engine.address_policy([service]))
            return self._told([*await asking.about(found.packages, limit), *found.lines, *unasked])
        except (ToolError, WebError) as error:
            return self._told([f"Vulnerabilities were not checked. {error}", *found.lines], ok=False)

    async def rename_symbol(
        self,
        name: str,
        to: str,
        path: str = ".",
        line: Annotated[int, Field(ge=1)] | None = None,
        unsure: Literal["stop", "rename", "leave"] = "stop",
        skip: tuple[str, ...] = (),
    ) -> ToolResult:
        """Rename a function, class or variable everywhere. It is one change, which one rollback undoes.

        `name` is such as total or Cart.total; `path` and `line` tell things of one name apart. If places may
        or may not mean it, it stops and lists them: call again with `unsure`, and any "file:line" to leave in
        `skip`. Strings and comments are listed, not changed; one that may stand for it also stops it.
        """
        await _load("renaming")
        from deepthink.agent.code.renaming import Rename, planned

        plan = await self._parsing.call(
            partial(planned, self._index, Rename(name, to, path, line, unsure, skip))
        )
        changed = await changes_of(self._bench, self._workspace).write_all(plan.contents)
        done = f"Renamed {name} to {to} in {counted(plan.places, 'place')}."
        return self._told([done, *plan.notes, *summary(changed, room_of(self._bench) // 5).splitlines()])

    async def database(
        self,
        path: str,
        operation: Literal["schema", "diagram", "plan", "query", "rehearse"] = "schema",
        sql: str = "",
        limit: Limit = 50,
    ) -> ToolResult:
        """Read a SQLite database: schema, queries, plans. It is never changed. `path` may be a .sql schema.

        `diagram` is Mermaid. `plan` and `query` take one statement in `sql`. `rehearse` runs a script, or the
        .sql file that `sql` names, on a copy, and tells what it would change.
        """
        await _load("databases.looking")
        from deepthink.agent.code.databases.looking import looked

        return await self._lines(partial(looked, self._workspace, path, operation, sql, limit))

    async def asks_to_visit(self, operation: str, path: str, online: bool, **_: object) -> Request | None:
        if not (online and operation == "links"):
            return None
        await _load("links", "web_links")
        from deepthink.agent.code import links, web_links

        return web_links.request_to_visit(
            (await self._to_show(partial(links.links_at, self._workspace, path))).web
        )

    async def asks_to_audit(self, path: str, online: bool, **_: object) -> Request | None:
        if not online:
            return None
        await _load("dependencies.audit")
        from deepthink.agent.code.dependencies import advisories, audit

        service = self._bench.engine.settings.tools.advisories
        if not service:
            raise ToolError(
                "No advisory service is set (`tools.advisories` in Settings); leave `online` out."
            )
        self._bench.engine.address_policy([service]).check(service)
        found = await self._to_show(partial(audit.audited, self._index, path))
        return advisories.request_to_ask(service, found.packages)

    @property
    def _parsing(self) -> Parsing:
        def new() -> Worker:
            self._bench.on_close((worker := Worker(WORKER)).close)
            return worker

        return Parsing(self._index, self._bench.shared(WORKER, new))

    async def _to_show(self, job: Callable[[], T]) -> T:
        found = await self._parsing.call(job)
        self._shown[self._bench.path] = found
        return found

    async def _as_shown(self, job: Callable[[], Any]) -> Any:
        return self._shown.pop(self._bench.path, None) or await self._parsing.call(job)

    async def _lines(self, job: Callable[[], list[str]]) -> ToolResult:
        return self._told(await self._parsing.call(job))

    def _told(self, lines: list[str], ok: bool = True) -> ToolResult:
        return ToolResult(ok=ok, text=fitted(lines, room_of(self._bench)))


async def _load(*modules: str) -> None:
    """A first import takes too long for the loop."""
    await asyncio.to_thread(lambda: [import_module(f"deepthink.agent.code.{name}") for name in modules])
