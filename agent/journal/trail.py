"""The trail of an exploration: which page led to which. In an entry it is a Mermaid graph."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.browsing.explore.site_names import short_titles
from deepthink.engine.text import one_line

# Mermaid refuses to draw much more than this, and no one could read it.
_MOST_DRAWN = 120
_NODE = re.compile(r'\s*(?:p(\d+) --> )?p(\d+)\["(.*)"\](:::found)?\s*')


@dataclass(frozen=True)
class Stop:
    """`parent` is the index of an earlier stop."""

    title: str
    parent: int | None
    fruitful: bool


def trail_of(record: Record) -> list[Stop]:
    titles, fruitful = short_titles({page.url: page.title for page in record.pages}), record.fruitful
    places = {page.url: index for index, page in enumerate(record.pages)}
    return [Stop(titles[p.url], places.get(p.parent or ""), p.url in fruitful) for p in record.pages]


def to_mermaid(trail: Sequence[Stop]) -> str:
    lines = ["graph LR"]
    for index, stop in enumerate(trail[:_MOST_DRAWN]):
        label = re.sub(r"[^\w .,:'’—–-]", lambda match: f"#{ord(match[0])};", one_line(stop.title)[:48])
        edge = "" if stop.parent is None else f"p{stop.parent} --> "
        lines.append(f'    {edge}p{index}["{label}"]{":::found" * stop.fruitful}')
    return "\n".join([*lines, "    classDef found stroke-width:3px"])


def from_mermaid(graph: str) -> list[Stop]:
    """The stops of a graph as `to_mermaid` writes them. Lines that are anything else are passed over."""
    places: dict[str, int] = {}
    trail: list[Stop] = []
    for node in filter(None, map(_NODE.fullmatch, graph.splitlines())):
        trail.append(
            Stop(html.unescape(re.sub(r"#(?=\d+;)", "&#", node[3])), places.get(node[1]), bool(node[4]))
        )
        places[node[2]] = len(trail) - 1
    return trail
