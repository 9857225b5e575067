"""Drawing formulas and colouring code, in a child process: both are slow, and odd input can hang them."""

import asyncio
import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from deepthink.engine.errors import WorkerError
from deepthink.engine.workers.worker import Worker

INK = "#010203"

_SECONDS = 20
_MOST_KEPT = 2000
_LONGEST_CODE = 100_000
_TONES = {
    "Comment": "muted",
    "Keyword": "accent",
    "Operator.Word": "accent",
    "Name.Tag": "accent",
    "Generic.Heading": "accent",
    "Literal.String": "success",
    "Generic.Inserted": "success",
    "Literal.Number": "warning",
    "Name.Builtin": "warning",
    "Name.Attribute": "warning",
    "Name.Function": "error",
    "Name.Class": "error",
    "Name.Decorator": "error",
    "Generic.Deleted": "error",
}

# A start and a length in UTF-16 units, as Qt counts, and the name of a colour token.
Span = tuple[int, int, str]


class Formula(NamedTuple):
    tex: str
    is_display: bool


class Drawing(NamedTuple):
    """An SVG in `INK`, and how far it reaches above and below the baseline."""

    svg: str
    width: float
    above: float
    below: float

    def scaled(self, factor: float) -> "Drawing":
        return Drawing(self.svg, self.width * factor, self.above * factor, self.below * factor)


class Typesetter:
    """`drawings` holds None for TeX that cannot be drawn."""

    def __init__(self) -> None:
        self.drawings: dict[Formula, Drawing | None] = {}
        self._worker = Worker("typesetter")
        # ziamath shares its fonts' state between threads.
        self._drawing = asyncio.Lock()

    async def draw(self, formulas: Iterable[Formula]) -> None:
        async with self._drawing:
            if missing := [each for each in dict.fromkeys(formulas) if each not in self.drawings]:
                try:
                    drawn = await self._worker.call(partial(_draw_all, missing), deadline=_SECONDS)
                except WorkerError:
                    drawn = [None] * len(missing)
                kept = list(self.drawings.items())[-_MOST_KEPT:]
                self.drawings = dict([*kept, *zip(missing, drawn, strict=True)])

    async def colour(self, code: str, language: str) -> list[list[Span]]:
        """The spans of each line, or no lines if the language is not known."""
        try:
            return await self._worker.call(
                partial(_colour, code[:_LONGEST_CODE], language), deadline=_SECONDS
            )
        except WorkerError:
            return []

    async def close(self) -> None:
        await self._worker.close()


def _draw_all(formulas: list[Formula]) -> list[Drawing | None]:
    return list(map(_draw, formulas))


def _draw(formula: Formula) -> Drawing | None:
    from ziamath.config import config
    from ziamath.tex import tex2mml
    from ziamath.zmath import Latex

    # Qt draws no <symbol>.
    config.svg2 = False
    # The converter knows `align`, and would draw the ampersands of its relatives.
    tex = re.sub(r"(\\(?:begin|end))\{(?:aligned|align|split)\}", r"\1{align*}", formula.tex)
    try:
        # A command that it does not know would be drawn as if it were a name.
        if re.search(r">\\[A-Za-z]", tex2mml(tex)):
            return None
        svg = Latex(tex, size=17, inline=not formula.is_display, color=INK).svg()
    except Exception:  # noqa: BLE001 - bad TeX raises errors of dozens of unrelated classes
        return None
    _, top, width, height = map(float, re.findall(r'viewBox="([^"]+)"', svg)[0].split())
    return Drawing(svg, width, -top, height + top) if 0 < width < 4000 and 0 < height < 2000 else None


def _colour(code: str, language: str) -> list[list[Span]]:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return []
    lines: list[list[Span]] = [[]]
    column = 0
    for kind, text in lexer.get_tokens(code):
        tone = _TONES.get(".".join(kind[:2])) or _TONES.get(".".join(kind[:1]))
        for number, part in enumerate(text.split("\n")):
            if number:
                lines.append([])
                column = 0
            length = len(part.encode("utf-16-le")) // 2
            if tone and length:
                lines[-1].append((column, length, tone))
            column += length
    return lines
