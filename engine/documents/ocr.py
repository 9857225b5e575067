"""Recognising the text of a scanned page with RapidOCR, whose package holds its models."""

import importlib.util
import os
from functools import cache
from typing import TYPE_CHECKING, Any

from deepthink.engine.documents.layout.pieces import Piece
from deepthink.engine.documents.scans import picture_of
from deepthink.engine.documents.source import Source
from deepthink.engine.text import one_line

if TYPE_CHECKING:
    from PIL.Image import Image

# A long screenshot is cut into strips, since scaled down its text would be too small.
_MOST_STRIPS = 20
_SURE = 0.85
# Of a box's height, how much it reaches past the text at each end.
_PADDING = 0.25


def is_installed() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


def recognised(source: Source, page: int) -> list[Piece]:
    picture = picture_of(source, page)
    width, height = picture.size
    if min(width, height) < 8:
        return []
    if height < 2.5 * width:
        return _evened(_pieces(_upright(picture), 0))
    stride, pieces = max(round(1.4 * width), 1000, height // _MOST_STRIPS), []
    for top in range(0, height, stride):
        # The strips overlap, and a line belongs to the one that holds its middle.
        start = max(0, top - stride // 10)
        found = _recogniser()(picture.crop((0, start, width, min(height, top + stride * 11 // 10))))
        pieces += [each for each in _pieces(found, start) if top <= -each.middle < top + stride]
    return _evened(pieces)


@cache
def _recogniser() -> Any:
    # Or onnxruntime would keep an id of this computer, and send reports to its maker.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    # Its own judge of direction turns single lines of an upright page over, which makes nonsense of them.
    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0})


def _upright(picture: "Image") -> Any:
    """What is found with the page turned the way in which it reads best."""
    found = _recogniser()(picture)
    if not _lines(found):
        return found
    spans = (found.boxes.max(axis=1) - found.boxes.min(axis=1)).sum(axis=0)
    tries, turns = ([], (270, 90)) if spans[1] > spans[0] else ([found], (180,))
    for turn in turns:
        if not tries or _sureness(tries[-1]) < _SURE:
            tries.append(_recogniser()(picture.rotate(turn, expand=True)))
    return max(tries, key=_sureness)


def _lines(found: Any) -> list[tuple[Any, str, float]]:
    """Each one's corners, text and score."""
    if not getattr(found, "txts", None):
        return []
    return list(zip(found.boxes, map(one_line, found.txts), found.scores, strict=True))


def _sureness(found: Any) -> float:
    widths = [(abs(float(box[1][0] - box[0][0])), score) for box, _, score in _lines(found)]
    return sum(width * score for width, score in widths) / max(1, sum(width for width, _ in widths))


def _pieces(found: Any, top: int) -> list[Piece]:
    lines = [(box, text) for box, text, score in _lines(found) if text and score > 0.6]
    # The page may lie askew. Its long lines tell by how much.
    run, rise = (sum(float(box[1][axis] - box[0][axis]) for box, _ in lines) for axis in (0, 1))
    slope, pieces = rise / max(run, 1), []
    for box, text in lines:
        across, down = box[:, 0] + slope * box[:, 1], box[:, 1] - slope * box[:, 0]
        height = max(1.0, float(down[2:].mean() - down[:2].mean()))
        left, right = float(across.min()) + _PADDING * height, float(across.max()) - _PADDING * height
        pieces.append(Piece(text, left, max(left + 1, right), -top - float(down[2:].mean()), height))
    return pieces


def _evened(pieces: list[Piece]) -> list[Piece]:
    """The boxes of lines in one type differ in height, and are taller than the type."""
    usual = sorted(piece.height for piece in pieces)[len(pieces) // 2] if pieces else 0
    heights = (0.8 * (usual if 0.7 < each.height / usual < 1.3 else each.height) for each in pieces)
    return [
        piece._replace(bottom=piece.middle - height / 2, height=height)
        for piece, height in zip(pieces, heights, strict=True)
    ]
