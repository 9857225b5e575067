"""What several sources say about several themes."""

from typing import Literal

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.covers import MOST_SETS, smallest_covers
from deepthink.engine.modes.solving.fields import Name, Text, distinct, known
from deepthink.engine.modes.solving.wording import label, listed
from deepthink.engine.text import counted

Stance = Literal["supports", "opposes", "mixed", "mentions"]
_STANCE_TONES: dict[Stance, Tone] = {"supports": "good", "opposes": "bad"}
_STATE_TONES: dict[str, Tone] = {"agreed": "good", "contested": "bad", "uncovered": "muted"}


class Finding(Part):
    source: Name
    theme: Name
    stance: Stance = "supports"
    text: Text | None = None


class Literature(ModeInput):
    sources: list[Name] = Field(min_length=1, max_length=100)
    themes: list[Name] = Field(min_length=1, max_length=50, description="Claims that a source can oppose.")
    findings: list[Finding] = Field(max_length=2000)


def solve(given: Literature) -> Solution:
    matrix = _matrix(given)
    states = {theme: _state(list(stances.values())) for theme, stances in matrix.items()}
    contradictions = [
        {"theme": theme, "supports": _taking(stances, "supports"), "opposes": _taking(stances, "opposes")}
        for theme, stances in matrix.items()
        if states[theme] == "contested"
    ]
    treated = {source: [theme for theme in matrix if source in matrix[theme]] for source in given.sources}
    used = {source: themes for source, themes in treated.items() if themes}
    covers = smallest_covers(used) if len(used) <= MOST_SETS else []
    gaps = [theme for theme in matrix if not matrix[theme]]
    return Solution(
        result={
            "matrix": matrix,
            "coverage": {theme: len(stances) / len(treated) for theme, stances in matrix.items()},
            "themes": states,
            "contradictions": contradictions,
            "gaps": gaps,
            "unused_sources": [source for source in treated if source not in used],
            "fewest_sources": covers[0] if covers else None,
        },
        summary=f"The sources cover {len(matrix) - len(gaps)} of {counted(len(matrix), 'theme')}, and "
        f"contradict each other on {len(contradictions) or 'none'}. Sources are counted, not weighed.",
        findings=[_finding(theme, states[theme], stances) for theme, stances in matrix.items()],
        tables=_tables(given, matrix, states),
        diagrams=[_diagram(given, matrix, states)],
    )


def _matrix(given: Literature) -> dict[str, dict[str, Stance]]:
    """A source that takes both sides of a theme is `mixed` on it."""
    known(
        "findings.*.source",
        (each.source for each in given.findings),
        distinct("sources.*", given.sources),
        "sources",
    )
    known(
        "findings.*.theme",
        (each.theme for each in given.findings),
        distinct("themes.*", given.themes),
        "themes",
    )
    matrix: dict[str, dict[str, Stance]] = {theme: {} for theme in given.themes}
    for finding in given.findings:
        stances = matrix[finding.theme]
        earlier = stances.get(finding.source, "mentions")
        if earlier == "mentions":
            stances[finding.source] = finding.stance
        elif finding.stance not in (earlier, "mentions"):
            stances[finding.source] = "mixed"
    return matrix


def _state(stances: list[Stance]) -> str:
    sides = [each for each in stances if each != "mentions"]
    if not sides:
        return "mentioned" if stances else "uncovered"
    if "supports" in sides and "opposes" in sides:
        return "contested"
    if "mixed" in sides:
        return "mixed"
    return "agreed" if len(sides) > 1 else "one source"


def _taking(stances: dict[str, Stance], stance: Stance) -> list[str]:
    return [source for source in stances if stances[source] == stance]


def _finding(theme: str, state: str, stances: dict[str, Stance]) -> str:
    words: dict[Stance, str] = {
        "supports": "supported by",
        "opposes": "opposed by",
        "mixed": "mixed in",
        "mentions": "mentioned by",
    }
    sides = [
        f"{word} {listed(sources)}" for each, word in words.items() if (sources := _taking(stances, each))
    ]
    return f"{theme} ({state}): {'; '.join(sides) or 'no source treats it'}."


def _tables(given: Literature, matrix: dict[str, dict[str, Stance]], states: dict[str, str]) -> list[Table]:
    rows = [[source, *(stances.get(source, "") for stances in matrix.values())] for source in given.sources]
    clashes = [
        [each.theme, each.source, each.stance, each.text]
        for each in given.findings
        if each.text and states[each.theme] == "contested"
    ]
    return [
        Table(title="Sources by theme", header=["Source", *matrix], rows=rows),
        Table(title="Contradictions", header=["Theme", "Source", "Stance", "Finding"], rows=clashes),
    ]


def _diagram(given: Literature, matrix: dict[str, dict[str, Stance]], states: dict[str, str]) -> Diagram:
    nodes = [Node(id=f"source {each}", label=label(each), shape="round") for each in given.sources]
    nodes += [
        Node(id=f"theme {theme}", label=label(theme), tone=_STATE_TONES.get(state, "plain"))
        for theme, state in states.items()
    ]
    edges = [
        Edge(
            source=f"source {source}",
            target=f"theme {theme}",
            label=stance,
            tone=_STANCE_TONES.get(stance, "muted"),
        )
        for theme, stances in matrix.items()
        for source, stance in stances.items()
    ]
    return Diagram(title="Sources and themes", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="synthesis",
        title="Synthesis of sources",
        about="Sets sources against themes, and finds agreement, contradictions and gaps.",
        input=Literature,
        solve=solve,
        example={
            "sources": ["Survey", "Trial", "Interviews"],
            "themes": ["Remote work raises output", "Remote work keeps staff", "Remote work slows training"],
            "findings": [
                {"source": "Survey", "theme": "Remote work raises output", "text": "Staff say they do more."},
                {"source": "Trial", "theme": "Remote work raises output", "stance": "opposes"},
                {"source": "Trial", "theme": "Remote work keeps staff"},
                {"source": "Interviews", "theme": "Remote work keeps staff"},
            ],
        },
    ),
)
