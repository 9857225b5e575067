"""A diagram as a TikZ picture, laid out as its SVG is. It needs no TikZ library."""

from collections.abc import Sequence

from deepthink.engine.modes.diagram import Diagram
from deepthink.engine.modes.export.drawing import LIGHT, Curve, Point, Shape, Text
from deepthink.engine.modes.export.layout import drawn
from deepthink.engine.modes.export.tex import tex, tex_document

_POINTS_A_PIXEL = 0.75
# TeX has no length over 16,383 points.
_LARGEST = 4000
_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}


def tikz(diagrams: Sequence[Diagram]) -> str:
    """A whole document. Each picture in it can be copied out as it is."""
    return tex_document("\n\n".join(map(captioned, diagrams)))


def captioned(diagram: Diagram) -> str:
    caption = rf"\textit{{{tex(diagram.title)}}}"
    return f"\\begin{{center}}\n\\fit{{%\n{_picture(diagram)}}}\\\\*[0.5em]\n{caption}\n\\end{{center}}"


def _picture(diagram: Diagram) -> str:
    drawing = drawn(diagram)
    unit = min(_POINTS_A_PIXEL, _LARGEST / max(drawing.width, drawing.height))
    used: set[str] = set()
    lines = [_command(mark, unit, used) for mark in drawing.marks]
    colours = [rf"\definecolor{{c{each}}}{{HTML}}{{{each}}}" for each in sorted(used)]
    options = rf"x={unit:.4f}pt, y=-{unit:.4f}pt, line width=0.7pt, inner sep=0pt, font=\sffamily"
    return "\n  ".join([rf"\begin{{tikzpicture}}[{options}]", *colours, *lines]) + "\n\\end{tikzpicture}"


def _command(mark: Shape | Curve | Text, unit: float, used: set[str]) -> str:
    def named(colour: str) -> str:
        used.add(colour[1:])
        return f"c{colour[1:]}"

    if isinstance(mark, Text):
        looks = f"anchor={_ANCHORS[mark.anchor]}, text={named(mark.colour(LIGHT))}"
        looks += f", scale={mark.size * unit / 10:.2f}"
        return rf"\node[{looks}] at {_at((mark.x, mark.y))} {{{tex(mark.text)}}};"
    if isinstance(mark, Curve):
        colour, (start, *rest) = named(mark.colour(LIGHT)), map(_at, mark.points)
        path = (" .. controls {} and {} .. {}" * (len(rest) // 3)).format(*rest)
        head = rf" \fill[{colour}] {_closed(mark.head)};" if mark.directed else ""
        return rf"\draw[{colour}{', dashed' * mark.dashed}] {start}{path};{head}"
    paint = "fill={}, draw={}".format(*map(named, mark.paint(LIGHT)))
    if mark.form == "diamond":
        return rf"\path[{paint}] {_closed(mark.tips)};"
    corners = f"{_at((mark.x, mark.y))} rectangle {_at((mark.x + mark.width, mark.y + mark.height))}"
    return rf"\path[{paint}, rounded corners={mark.radius * unit:.1f}pt] {corners};"


def _closed(points: list[Point]) -> str:
    return " -- ".join([*map(_at, points), "cycle"])


def _at(point: Point) -> str:
    return "({:.1f},{:.1f})".format(*point)
