"""Which of the sites that the user named gave nothing, and why."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from deepthink.agent.browsing.extraction.labels import says
from deepthink.agent.browsing.task.events import StepTaken
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.territory import addresses_in, is_address, with_scheme
from deepthink.engine.errors import AddressRefused
from deepthink.engine.web.addresses import Origin

OPENING = ("open", "new_tab")

_UNAUTHORISED = 401


@dataclass(frozen=True)
class Failure:
    url: str
    cause: Literal["unreachable", "http", "wall", "nothing", "unvisited"]
    status: int | None = None


def site_of(url: str) -> str:
    """The host, with any port, and without "www."."""
    with suppress(ValueError):
        return urlsplit(with_scheme(url)).netloc.rpartition("@")[2].lower().removeprefix("www.")
    return ""


def is_same_site(one: str, other: str) -> bool:
    """Also if one is a subdomain of the other."""
    short, long = sorted([_as_in_the_browser(site_of(one)), _as_in_the_browser(site_of(other))], key=len)
    return short == long or long.endswith(f".{short}")


def _as_in_the_browser(site: str) -> str:
    """The user writes bücher.example, and the browser its punycode."""
    with suppress(AddressRefused):
        return site if site.isascii() else str(Origin.of(f"http://{site}")).removeprefix("http://")
    return site


def named_sites(record: TaskRecord) -> list[str]:
    """The first address that the user gave for each."""
    named = [*filter(is_address, map(with_scheme, record.options.starts)), *addresses_in(record.goal)]
    return list(reversed({site_of(url): url for url in reversed(named)}.values()))


def failures(record: TaskRecord) -> list[Failure]:
    sites = named_sites(record)
    found = filter(None, (_failure(url, record) for url in sites))
    # A lone start may be no more than the way to other sites.
    return [each for each in found if len(sites) > 1 or each.cause not in ("nothing", "unvisited")]


def _failure(url: str, record: TaskRecord) -> Failure | None:
    opens = [step for step in record.steps if step.action in OPENING and _opens(step, url)]
    # A site may redirect to another name, or to its sign-in service.
    names = [
        url,
        *(each.subject for step in opens for each in step.observed if each.kind == "opened" and each.ok),
    ]
    if any(is_same_site(note.url, name) for note in record.notes for name in names):
        return None
    loads = [each for each in record.observed if each.kind == "opened" and each.subject]
    loads = [each for each in loads if any(is_same_site(each.subject, name) for name in names)]
    if not (last := next((each for each in reversed(loads) if each.ok or each.status), None)):
        return Failure(url, "unreachable" if opens else "unvisited")
    path = urlsplit(last.subject)
    if last.status == _UNAUTHORISED or says(f"{path.hostname} {path.path} {last.value}", "signing_in"):
        return Failure(url, "wall")
    return Failure(url, "nothing") if last.ok else Failure(url, "http", last.status)


def _opens(step: StepTaken, url: str) -> bool:
    return is_same_site(str(step.arguments.get("url", "")), url)
