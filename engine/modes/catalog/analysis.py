"""Qualitative analysis: segments of text, to which one or more coders gave codes."""

from collections import Counter
from itertools import combinations
from typing import Annotated

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving import agreement
from deepthink.engine.modes.solving.fields import Name, Names, Text, known
from deepthink.engine.modes.solving.wording import label, listed
from deepthink.engine.text import counted

# The usual floor for drawing even tentative conclusions from coded data.
_LEAST_ALPHA = 0.667
_MOST_DRAWN = 30


class Segment(Part):
    text: Text | None = None
    codes: dict[Name, Annotated[list[Name], Field(max_length=20)]] = Field(
        min_length=1, max_length=10, description="Each coder's codes. Leave out a coder who did not read it."
    )


class Coding(ModeInput):
    segments: list[Segment] = Field(min_length=1, max_length=2000, description="In the order of coding.")
    codebook: Names = Field([], description="If it is given, other codes are refused.")
    themes: dict[Name, Names] = Field({}, max_length=50, description="Each theme's codes.")


def solve(given: Coding) -> Solution:
    coded = [
        list(dict.fromkeys(code for each in segment.codes.values() for code in each))
        for segment in given.segments
    ]
    counts = Counter(code for codes in coded for code in codes)
    frequencies = dict(counts.most_common()) | {code: 0 for code in given.codebook if code not in counts}
    _check(given, list(frequencies))
    together = Counter(pair for codes in coded for pair in combinations(sorted(codes), 2))
    shared = [segment for segment in given.segments if len(segment.codes) > 1]
    overall = _agreement(shared)
    by_code = {code: _agreement(shared, code) for code in frequencies} if shared else {}
    last_new = max(
        (next(n for n, codes in enumerate(coded, 1) if code in codes) for code in counts), default=0
    )
    findings = [
        _commonest(counts, len(coded)),
        _in_words(overall, len(shared)),
        f"No new code appears in the last {counted(len(coded) - last_new, 'segment')}."
        if last_new < len(coded)
        else "The last segment still brought a new code.",
    ]
    return Solution(
        result={
            "frequencies": frequencies,
            "themes": {
                theme: sum(not set(each).isdisjoint(codes) for codes in coded)
                for theme, each in given.themes.items()
            },
            "together": [
                {"codes": list(pair), "segments": count} for pair, count in together.most_common(100)
            ],
            **overall,
            "by_code": by_code,
            "disagreements": [
                number
                for number, segment in enumerate(given.segments, 1)
                if len(set(map(frozenset, segment.codes.values()))) > 1
            ],
            "segments_since_new_code": len(coded) - last_new,
        },
        summary=" ".join(findings[:2]),
        findings=findings + _doubts(by_code),
        tables=[_table(frequencies, len(coded), by_code)],
        diagrams=[_diagram(given, counts, together)] if counts else [],
    )


def _check(given: Coding, codes: list[str]) -> None:
    for index, segment in enumerate(given.segments if given.codebook else []):
        for coder, each in segment.codes.items():
            known(f"segments.{index}.codes.{coder}.*", each, given.codebook, "codes of the codebook")
    for theme, each in given.themes.items():
        known(f"themes.{theme}.*", each, codes, "codes")


def _agreement(segments: list[Segment], code: str | None = None) -> dict[str, float | None]:
    """On whether `code` applies, or without one on a segment's whole set of codes."""
    coders = sorted({coder for segment in segments for coder in segment.codes})
    units = [
        [
            code in each.codes[coder] if code else frozenset(each.codes[coder])
            for coder in coders
            if coder in each.codes
        ]
        for each in segments
    ]
    is_even = len(set(map(len, units))) == 1
    return {
        "agreement": agreement.observed(units) if units else None,
        "cohen_kappa": agreement.cohen(units) if len(coders) == 2 else None,
        "fleiss_kappa": agreement.fleiss(units) if len(coders) > 2 and is_even else None,
        "krippendorff_alpha": agreement.krippendorff(units) if units else None,
    }


def _commonest(counts: Counter[str], segments: int) -> str:
    if not counts:
        return "No segment has a code."
    most = max(counts.values())
    codes = [code for code in counts if counts[code] == most]
    return f"Most frequent, in {most} of {counted(segments, 'segment')}: {listed(codes)}."


def _in_words(overall: dict[str, float | None], segments: int) -> str:
    if not segments:
        return "No segment has two coders, so agreement cannot be measured."
    names = {
        "cohen_kappa": "Cohen's κ",
        "fleiss_kappa": "Fleiss' κ",
        "krippendorff_alpha": "Krippendorff's α",
    }
    values = [f"{name} {overall[field]:.2f}" for field, name in names.items() if overall[field] is not None]
    beyond = ", ".join(values) or "with no variation to tell it from chance"
    return f"The coders agree on {overall['agreement']:.0%} of {counted(segments, 'segment')} ({beyond})."


def _doubts(by_code: dict[str, dict[str, float | None]]) -> list[str]:
    weak = [
        code
        for code, each in by_code.items()
        if (alpha := each["krippendorff_alpha"]) is not None and alpha < _LEAST_ALPHA
    ]
    return (
        [f"α is below {_LEAST_ALPHA} for {listed(weak)}, which the coders apply differently."] if weak else []
    )


def _table(frequencies: dict[str, int], segments: int, by_code: dict[str, dict[str, float | None]]) -> Table:
    rows = [
        [code, count, count / segments, *([by_code[code]["krippendorff_alpha"]] if by_code else [])]
        for code, count in frequencies.items()
    ]
    return Table(title="Codes", header=["Code", "Segments", "Share", *(["α"] if by_code else [])], rows=rows)


def _diagram(given: Coding, counts: Counter[str], together: Counter[tuple[str, str]]) -> Diagram:
    drawn = dict(counts.most_common(_MOST_DRAWN))
    themes = {code: theme for theme, codes in given.themes.items() for code in codes}
    nodes = [
        Node(id=code, label=f"{label(code)} ({count})", group=themes.get(code))
        for code, count in drawn.items()
    ]
    edges = [
        Edge(source=first, target=second, label=str(count), directed=False)
        for (first, second), count in together.most_common(2 * _MOST_DRAWN)
        if first in drawn and second in drawn
    ]
    return Diagram(title="Codes that occur together", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="analysis",
        title="Qualitative analysis",
        about="Counts codes and their co-occurrence, and measures agreement between coders beyond chance.",
        input=Coding,
        solve=solve,
        example={
            "segments": [
                {"text": "It costs too much.", "codes": {"first": ["price"], "second": ["price"]}},
                {"text": "Slow, at that price.", "codes": {"first": ["speed", "price"], "second": ["speed"]}},
                {"text": "Nobody wrote back.", "codes": {"first": ["support"], "second": ["support"]}},
                {"text": "It takes ages to start.", "codes": {"first": ["speed"], "second": ["speed"]}},
            ]
        },
    ),
)
