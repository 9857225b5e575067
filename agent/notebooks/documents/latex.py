"""A notebook as a LaTeX article, with its diagrams in TikZ."""

from deepthink.agent.notebooks.documents.blocks import (
    Block,
    Bullets,
    Grid,
    Heading,
    Input,
    Paragraph,
    blocks_of,
)
from deepthink.agent.notebooks.notebook import Notebook
from deepthink.engine.modes.export.tex import tex, tex_document
from deepthink.engine.modes.export.tidy import columns
from deepthink.engine.modes.export.tikz import captioned

_FORMS = {
    "plain": "%s",
    "note": r"{\small\itshape %s}",
    "result": r"{\bfseries %s}",
    "warning": r"\textbf{Warning:} %s",
}
_MOST_COLUMNS = 7
# Of small text, across the page.
_CHARACTERS_A_LINE = 95


def latex(notebook: Notebook) -> str:
    return tex_document("\n\n".join(map(_written, blocks_of(notebook))))


def _written(block: Block) -> str:
    match block:
        case Heading():
            return (
                rf"{{\LARGE {tex(block.text)}\par}}"
                if block.level == 1
                else rf"\section*{{{tex(block.text)}}}"
            )
        case Paragraph():
            return _FORMS[block.role] % "\\newline\n".join(map(tex, block.text.splitlines()))
        case Bullets():
            return "\n".join(
                [r"\begin{itemize}", *(rf"\item {tex(each)}" for each in block.items), r"\end{itemize}"]
            )
        case Grid():
            # A wide table goes on in another, under its first column again.
            rest = range(1, len(block.header))
            parts = [
                rest[start : start + _MOST_COLUMNS - 1]
                for start in range(0, len(rest) or 1, _MOST_COLUMNS - 1)
            ]
            return "\n\n".join(_table(block, [0, *part]) for part in parts)
        case Input():
            lines = (
                rf"\hspace*{{{(len(each) - len(each.lstrip())) / 2:g}em}}{tex(each)}\par"
                for each in block.text.split("\n")
            )
            return "\n".join([r"{\small\ttfamily\frenchspacing\setlength{\parskip}{0pt}", *lines, "}"])
        case _:
            return captioned(block)


def _table(grid: Grid, shown: list[int]) -> str:
    """Each column gets a share of the line that suits its longest cell."""
    needs = [min(50, max(columns(row[at]) for row in [grid.header, *grid.rows])) + 5 for at in shown]
    room = max(_CHARACTERS_A_LINE, sum(needs))
    forms = "".join(
        rf">{{\ragged{'left' if grid.are_numbers[at] else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{need / room - 0.0005:.3f}\linewidth-2\tabcolsep}}"
        for at, need in zip(shown, needs, strict=True)
    )
    header, *rows = (" & ".join(tex(row[at]) for at in shown) + r" \\" for row in [grid.header, *grid.rows])
    title = rf"\multicolumn{{{len(shown)}}}{{l}}{{\makebox[0pt][l]{{\itshape {tex(grid.title)}}}}} \\"
    opening = [rf"{{\small\begin{{longtable}}[l]{{{forms}}}", title, r"\toprule", header, r"\midrule\endhead"]
    return "\n".join([*opening, *rows, r"\bottomrule", r"\end{longtable}}"])
