"""What every format needs first: safe ids, printable labels, and text broken into lines."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from deepthink.engine.modes.diagram import Diagram, Node
from deepthink.engine.modes.solving.numbers import fine_figure
from deepthink.engine.text import one_line, printable, shorten

_LONGEST_LABEL = 300
_NOT_XML = re.compile("[\ufffe\uffff]")


def plain(text: str) -> str:
    """With its line ends, but no empty lines, and nothing that XML or a terminal would refuse."""
    return "\n".join(filter(None, map(one_line, printable(_NOT_XML.sub("", text)).splitlines())))


def line(text: str) -> str:
    return one_line(_NOT_XML.sub("", text))


def tidy(diagram: Diagram, prefix: str = "n") -> Diagram:
    """Ids become `n0`, `n1` and so on. An edge's end that is no node becomes one."""
    nodes: dict[str, Node] = {}
    ends = [Node(id=end, label=end) for edge in diagram.edges for end in (edge.source, edge.target)]
    for node in [*diagram.nodes, *ends]:
        if node.id not in nodes:
            group = shorten(line(node.group or ""), 80) or None
            changes = {"id": f"{prefix}{len(nodes)}", "label": _label(node.label), "group": group}
            nodes[node.id] = node.model_copy(update=changes)
    edges = [
        edge.model_copy(
            update={
                "source": nodes[edge.source].id,
                "target": nodes[edge.target].id,
                "label": _label(edge.label),
            }
        )
        for edge in diagram.edges
    ]
    is_undated = diagram.kind == "timeline" and all(span(node) is None for node in nodes.values())
    return Diagram(
        title=shorten(line(diagram.title), _LONGEST_LABEL) or "Diagram",
        kind="graph" if is_undated or not nodes else diagram.kind,
        direction=diagram.direction,
        nodes=list(nodes.values()) or [Node(id=f"{prefix}0", label="Nothing to show", tone="muted")],
        edges=edges,
        initial=nodes[diagram.initial].id if diagram.initial in nodes else None,
        unit=line(diagram.unit),
    )


def as_graphs(diagrams: Sequence[Diagram]) -> list[Diagram]:
    """For a format that has only graphs, and holds them all in one: no two share an id."""
    graphs = [tidy(each, f"d{number}n" if len(diagrams) > 1 else "n") for number, each in enumerate(diagrams)]
    for graph in graphs:
        if graph.kind == "timeline":
            for node in filter(span, graph.nodes):
                node.label += f"\n{span_in_words(node)}"
    return graphs


def by_group(nodes: Sequence[Node]) -> dict[str | None, list[Node]]:
    """Those of no group come first."""
    groups: dict[str | None, list[Node]] = {None: []}
    for node in nodes:
        groups.setdefault(node.group, []).append(node)
    return {group: members for group, members in groups.items() if members}


def span(node: Node) -> tuple[float, float] | None:
    ends = [each for each in (node.start, node.end) if each is not None]
    return (min(ends), max(ends)) if ends else None


def span_in_words(node: Node) -> str:
    return " to ".join(dict.fromkeys(map(fine_figure, span(node) or ()))) or "undated"


def extent(diagram: Diagram) -> tuple[float, float]:
    """Of a timeline. It is never empty."""
    ends = [end for node in diagram.nodes for end in span(node) or ()]
    first, last = min(ends), max(ends)
    room = max(1.0, abs(first) * 1e-6) if last - first <= abs(first) * 1e-9 + 1e-100 else 0
    return first - room, last + room


def columns(text: str) -> int:
    """How many cells of a terminal it fills."""
    return sum(
        0 if unicodedata.category(each) in ("Mn", "Cf") else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )


def wrapped(text: str, room: float, width: Callable[[str], float] = columns) -> list[str]:
    lines = []
    for paragraph in text.splitlines():
        current = ""
        for word in (piece for whole in paragraph.split() for piece in _pieces(whole, room, width)):
            if current and width(f"{current} {word}") > room:
                lines.append(current)
                current = ""
            current = f"{current} {word}".lstrip()
        lines.append(current)
    return lines


def _pieces(word: str, room: float, width: Callable[[str], float]) -> Iterator[str]:
    start, used = 0, 0.0
    for index, character in enumerate(word):
        used += width(character)
        if used > room and index > start:
            yield word[start:index]
            start, used = index, width(character)
    yield word[start:]


def _label(text: str) -> str:
    return shorten(plain(text), _LONGEST_LABEL)
