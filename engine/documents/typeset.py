"""From the lines of typeset pages back to paragraphs."""

import itertools
import re
import statistics
from collections import Counter
from typing import NamedTuple

_SENTENCE_END = re.compile(r"""[.!?:。！？][)\]"'”’]*$""")
_BULLET = re.compile(r"[•◦▪■●○‣\uf0b7\uf0a7]\s*|- ")
_NUMBERED = re.compile(r"(\d{1,2}[.)]|\[\d{1,3}\]) ")
_PAGE_NUMBER = re.compile(r"[-–— ]*(page |seite |página )?\d{1,4}( ?(/|of|von|de) ?\d{1,4})?[-–— ]*", re.I)
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_COMPOUND = re.compile(r"(?<!\w)(?=(\w+-\w+))")


class Line(NamedTuple):
    """Lengths are in points, and `bottom` grows upwards. A `tabular` line has wide gaps, as between cells."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    tabular: bool = False


def paragraphs(pages: list[list[Line]]) -> list[str]:
    """Markdown blocks, from each page's lines in reading order."""
    pitch = _usual_pitch(pages)
    lines = [line for page in _without_furniture(pages, pitch) for line in page]
    if not lines:
        return []
    groups = [[lines[0]]]
    for at, (above, below) in enumerate(itertools.pairwise(lines)):
        if _breaks(above, below, lines[max(0, at - 4) : at + 5], pitch):
            groups.append([])
        groups[-1].append(below)
    body_height = statistics.median(line.height for line in lines for _ in range(len(line.text) // 20 + 1))
    compounds = {compound.lower() for line in lines for compound in _COMPOUND.findall(line.text)}
    return [_block(_joined(group, compounds), group[0].height / body_height) for group in groups]


def _step(above: Line, below: Line) -> float:
    """The distance down from one line to the next, in line heights."""
    return (above.bottom - below.bottom) / max(above.height, below.height)


def _usual_pitch(pages: list[list[Line]]) -> float:
    """The step between lines of one paragraph."""
    pairs = [pair for page in pages for pair in itertools.pairwise(page) if 0.7 < _step(*pair) < 3]
    steps = [_step(above, below) for above, below in pairs if _reads_on(above, below)]
    return statistics.median_low(steps) if steps else 1.2


def _reads_on(above: Line, below: Line) -> bool:
    return below.text[0].islower() and not _SENTENCE_END.search(above.text)


def _without_furniture(pages: list[list[Line]], pitch: float) -> list[list[Line]]:
    """Drop page numbers, and headers and footers that many pages repeat."""
    edges = [_edge_lines(page, pitch) for page in pages]
    repeats = Counter(pattern for lines in edges for pattern in set(map(_pattern, lines)))

    def is_furniture(line: Line) -> bool:
        repeated = repeats[_pattern(line)] >= max(3, min(len(pages) / 2, 8))
        return repeated or bool(_PAGE_NUMBER.fullmatch(line.text))

    return [
        [line for line in page if not (line in edge and is_furniture(line))]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _edge_lines(page: list[Line], pitch: float) -> list[Line]:
    """The top and the bottom line, where they stand apart from a body of text."""
    if len(page) < 4:
        return []
    first, second, *_, before_last, last = sorted(page, key=lambda line: -line.bottom)
    gaps = ((first, _step(first, second)), (last, _step(before_last, last)))
    return [line for line, gap in gaps if gap > 1.4 * pitch]


def _pattern(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.height)


def _breaks(above: Line, below: Line, around: list[Line], pitch: float) -> bool:
    step, reads_on = _step(above, below), _reads_on(above, below)
    if abs(step) < 0.6 and below.left >= above.right - above.height:
        return False  # PDFium ends a line at a raised or lowered character.
    if _BULLET.match(below.text) or step > 1.3 * pitch or (not reads_on and (above.tabular or below.tabular)):
        return True
    if above.text.endswith("-") and above.text[-2:-1].isalpha() and (reads_on or step > 0):
        return False
    if not reads_on and abs(above.height - below.height) > 0.15 * above.height:
        return True
    column = [line for line in around if line.left < above.right and line.right > above.left] or [above]
    left, right = min(line.left for line in column), max(line.right for line in column)
    next_word = (below.right - below.left) * min(len(below.text.split()[0]) + 1, 20) / len(below.text)
    spare = (right - above.right - next_word) / max(right - left, 1)
    if step < 0:  # A new column or page.
        return not reads_on and (spare > 0.1 or bool(_SENTENCE_END.search(above.text)))
    if _SENTENCE_END.search(above.text):
        indented = 0.5 < (below.left - above.left) / below.height < 5
        return spare > 0.1 or indented or bool(_NUMBERED.match(below.text))
    return spare > (0.4 if reads_on else 0.2) or (not reads_on and right - left < 12 * above.height)


def _joined(lines: list[Line], compounds: set[str]) -> str:
    parts = [lines[0].text]
    for line in lines[1:]:
        head, tail = re.search(r"(?<!\w)(\w+)-$", parts[-1]), re.match(r"\w+", line.text)
        if head and tail:
            # The hyphen stays where the word has one elsewhere, or cannot have been broken here.
            broken = head[1][-1].isalpha() and tail[0][0].islower()
            if broken and f"{head[1]}-{tail[0]}".lower() not in compounds:
                parts[-1] = parts[-1][:-1]
        elif not _UNSPACED.match(parts[-1][-1] + line.text[0]) and line.text[0] not in ".,;)":
            parts.append(" ")
        parts.append(line.text)
    return "".join(parts)


def _block(text: str, scale: float) -> str:
    if bullet := _BULLET.match(text):
        return f"- {text[bullet.end() :]}"
    return f"## {text}" if scale > 1.18 and len(text) < 150 and any(map(str.isalpha, text)) else text
