"""Known vulnerabilities, from a service that speaks OSV's API. Only names and versions are sent."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from deepthink.agent.code.wording import section
from deepthink.engine.errors import ToolError, WebError
from deepthink.engine.runs.requests import Request
from deepthink.engine.text import counted, one_line, shorten
from deepthink.engine.web.addresses import AddressPolicy, Origin
from deepthink.engine.web.fetch import Fetcher
from deepthink.engine.web.transport import Limits, plain
from deepthink.engine.workers.pooling import in_order

Shape = TypeVar("Shape", bound=BaseModel)

_AT_ONCE = 500
_MOST_DETAILED = 60
_LIMITS = Limits(20_000_000, 60)
_SEVERITIES = ("CRITICAL", "HIGH", "MODERATE", "MEDIUM", "LOW")


class Package(NamedTuple):
    ecosystem: str
    name: str
    version: str


class _Range(BaseModel):
    type: str = ""
    events: list[dict[str, str]] = []


class _Affected(BaseModel):
    package: dict[str, str] = {}
    ranges: list[_Range] = []


class _Advisory(BaseModel):
    id: str
    summary: str = ""
    details: str = ""
    aliases: list[str] = []
    affected: list[_Affected] = []
    database_specific: dict[str, Any] = {}

    @property
    def severity(self) -> str:
        stated = str(self.database_specific.get("severity", "")).upper()
        return stated if stated in _SEVERITIES else "UNRATED"


class _Result(BaseModel):
    vulns: list[_Advisory] = []
    next_page_token: str = ""


class _Batch(BaseModel):
    results: list[_Result]


def request_to_ask(service: str, packages: Sequence[Package]) -> Request | None:
    origin = str(Origin.of(service))
    action = f"Send the names and versions of {counted(len(packages), 'package')} to {origin}, for advisories"
    values = {"packages": ", ".join(f"{each.name} {each.version}" for each in packages)}
    return (
        Request(kind="send", action=action, origin=origin, target=service, values=values)
        if packages
        else None
    )


class Advisories:
    def __init__(self, service: str, policy: AddressPolicy) -> None:
        self._service = service.rstrip("/")
        self._policy = policy

    async def about(self, packages: Sequence[Package], limit: int) -> list[str]:
        results = dict(zip(packages, await self._results(packages), strict=True))
        found = {each.id: each for result in results.values() for each in result.vulns}

        async def take(id: str, advisory: _Advisory | None) -> None:
            found[id] = advisory or found[id]

        await in_order(list(found)[:_MOST_DETAILED], self._details, take, at_once=4)
        pairs = [(package, found[each.id]) for package, result in results.items() for each in result.vulns]
        pairs.sort(key=lambda pair: (*_SEVERITIES, "UNRATED").index(pair[1].severity))
        rows, told = [], set[tuple[Package, str]]()
        for package, advisory in pairs:
            # Several databases tell of one flaw, each under its own id.
            names = {(package, name) for name in (advisory.id, *advisory.aliases)}
            rows += [_row(package, advisory)] * told.isdisjoint(names)
            told |= names
        asked = f"{counted(len(packages), 'package')} asked about at {Origin.of(self._service).host}"
        title = f"{counted(len(rows), 'advisory', 'advisories')} for {len(dict(pairs))} of the {asked}"
        more = [package.name for package, result in results.items() if result.next_page_token]
        return [
            *(section(title, rows, limit) or [f"No advisory is known for the {asked}."]),
            *[f"The service has yet more for {', '.join(more)}."] * bool(more),
        ]

    async def _results(self, packages: Sequence[Package]) -> list[_Result]:
        results: list[_Result] = []
        for start in range(0, len(packages), _AT_ONCE):
            queries = [
                {"package": {"name": each.name, "ecosystem": each.ecosystem}, "version": each.version}
                for each in packages[start : start + _AT_ONCE]
            ]
            results += (await self._ask("querybatch", _Batch, {"queries": queries})).results
        if len(results) != len(packages):
            raise ToolError("The advisory service did not answer for every package.")
        return results

    async def _details(self, id: str) -> _Advisory | None:
        try:
            return await self._ask(f"vulns/{quote(id, safe='')}", _Advisory)
        except (ToolError, WebError):
            return None

    async def _ask(self, path: str, shape: type[Shape], body: object = None) -> Shape:
        transport = partial(plain, method="POST", content=json.dumps(body).encode()) if body else plain
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        answer = await Fetcher(self._policy, transport=transport).once(
            f"{self._service}/v1/{path}", headers, _LIMITS
        )
        if answer.status != 200:
            raise ToolError(f"The advisory service answered with HTTP {answer.status}; try again later.")
        try:
            return shape.model_validate_json(answer.body)
        except ValidationError:
            raise ToolError(
                "The advisory service's answer is not OSV's; check `tools.advisories` in Settings."
            ) from None


def _row(package: Package, advisory: _Advisory) -> str:
    def is_ours(affected: _Affected) -> bool:
        return affected.package.get("name", "").lower().replace("_", "-") == package.name.lower().replace(
            "_", "-"
        )

    ranges = [
        each
        for affected in filter(is_ours, advisory.affected)
        for each in affected.ranges
        if each.type != "GIT"
    ]
    fixes = dict.fromkeys(event["fixed"] for each in ranges for event in each.events if "fixed" in event)
    names = ", ".join([advisory.id, *(each for each in advisory.aliases if each.startswith("CVE-"))])
    about = shorten(one_line(advisory.summary or advisory.details), 140) or "its details were not fetched"
    fixed = f"; fixed in {', '.join(fixes)}" if fixes else "; no fix is listed" * bool(advisory.affected)
    return one_line(f"{package.name} {package.version}: {advisory.severity.lower()}, {names}: {about}{fixed}")
