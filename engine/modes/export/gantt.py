"""Drawing a timeline as a Gantt chart."""

import math
from collections.abc import Callable

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.export.drawing import SMALL, Block, Curve, Drawing, Shape, Text, straight
from deepthink.engine.modes.export.tidy import by_group, extent, span
from deepthink.engine.modes.solving.numbers import fine_figure

_LABEL_ROOM, _PLOT, _BESIDE = 200, 420, 24
_ROW, _BAR = 28, 16


def gantt(diagram: Diagram) -> Drawing:
    first, last = extent(diagram)
    labels = {node.id: Block.of(node.label, _LABEL_ROOM) for node in diagram.nodes}
    headings = {group: Block.of(group or "", _LABEL_ROOM, SMALL) for group in by_group(diagram.nodes)}
    left = max(block.width for block in [*labels.values(), *headings.values()]) + _BESIDE
    right = left + _PLOT + _BESIDE

    def x_of(time: float) -> float:
        return left + (time - first) / (last - first) * _PLOT

    marks: list[Shape | Curve | Text] = []
    bars: dict[str, Shape] = {}
    y = 0.0
    for group, nodes in by_group(diagram.nodes).items():
        if group:
            marks += [Curve(straight((0, y), (right, y)))] * bool(y)
            marks += headings[group].at(0, y + 6 + headings[group].height / 2, "muted", "start")
            y += headings[group].height + 6
        for node in nodes:
            height = max(_ROW, labels[node.id].height + 8)
            marks += labels[node.id].at(0, y + height / 2, "plain", "start")
            if bar := _bar(node, x_of, y + height / 2):
                bars[node.id] = bar
            else:
                marks += Block(["undated"], SMALL).at(left, y + height / 2, "muted", "start")
            y += height
    rules = [Curve(straight((x_of(tick), 0), (x_of(tick), y + 4))) for tick in _ticks(first, last)]
    marks += [
        Text(fine_figure(tick), x_of(tick), y + 18, SMALL, tone="muted") for tick in _ticks(first, last)
    ]
    marks += Block([diagram.unit] if diagram.unit else [], SMALL).at(left + _PLOT / 2, y + 32, "muted")
    links = [
        _link(edge, bars) for edge in diagram.edges if len({edge.source, edge.target} & bars.keys()) == 2
    ]
    return Drawing(right, y + (40 if diagram.unit else 22), [*rules, *marks, *bars.values(), *links])


def _bar(node: Node, x_of: Callable[[float], float], middle: float) -> Shape | None:
    """A moment is a diamond."""
    if (times := span(node)) is None:
        return None
    start, end = map(x_of, times)
    tone = "accent" if node.tone == "plain" else node.tone
    if times[0] == times[1]:
        return Shape("diamond", start - _BAR / 2, middle - _BAR / 2, _BAR, _BAR, tone)
    return Shape("box", start, middle - _BAR / 2, max(3, end - start), _BAR, tone)


def _link(edge: Edge, bars: dict[str, Shape]) -> Curve:
    source, target = bars[edge.source], bars[edge.target]
    side = 1 if target.y > source.y else -1
    x, y = source.x + source.width - min(_BAR, source.width) / 2, source.y + _BAR * (side > 0)
    to_x, to_y = target.x + min(_BAR, target.width) / 2, target.y + _BAR * (side < 0)
    reach = side * max(14, abs(to_y - y) / 2)
    return Curve(
        [(x, y), (x, y + reach), (to_x, to_y - reach), (to_x, to_y)], edge.tone, edge.dashed, edge.directed
    )


def _ticks(first: float, last: float) -> list[float]:
    """Round numbers, at most nine."""
    least = (last - first) / 8
    power = 10.0 ** math.floor(math.log10(least))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
    if first == int(first) and last == int(last):
        step = max(step, 1)
    return [number * step for number in range(math.ceil(first / step), math.floor(last / step + 1e-9) + 1)]
