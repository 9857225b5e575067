"""A work's claims, put to Socratic questions of six kinds."""

from typing import Literal, get_args

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.data import shipped
from deepthink.engine.modes.solving.fields import Name, Text, distinct, known
from deepthink.engine.modes.solving.wording import label, listed, quoted, structure_only
from deepthink.engine.text import counted

Kind = Literal["clarification", "assumptions", "evidence", "viewpoints", "implications", "question"]
Severity = Literal["critical", "major", "minor"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Claim(Part):
    id: Name
    text: Text
    evidence: list[Text] = Field([], max_length=20)


class Question(Part):
    kind: Kind = Field(description="`question` asks about the question itself.")
    text: Text
    about: Name | None = Field(None, description="The id of a claim. None means the whole work.")
    answer: Text | None = None


class Weakness(Part):
    text: Text
    severity: Severity = "minor"
    about: Name | None = None
    remedy: Text | None = None


class Critique(ModeInput):
    claims: list[Claim] = Field(min_length=1, max_length=50)
    questions: list[Question] = Field([], max_length=200)
    strengths: list[Text] = Field([], max_length=50)
    weaknesses: list[Weakness] = Field([], max_length=100)


def solve(given: Critique) -> Solution:
    claims = distinct("claims.*.id", (each.id for each in given.claims))
    known("questions.*.about", (each.about for each in given.questions), claims, "claims")
    known("weaknesses.*.about", (each.about for each in given.weaknesses), claims, "claims")
    asked = {kind: [each for each in given.questions if each.kind == kind] for kind in KINDS}
    missing = [kind for kind in KINDS if not asked[kind]]
    examined = {each.about for each in given.questions} | {each.about for each in given.weaknesses}
    unexamined = [each for each in claims if each not in examined]
    unsupported = [each.id for each in given.claims if not each.evidence]
    unanswered = [each.text for each in given.questions if not each.answer]
    suggested = _suggested(given, missing, unexamined)
    cover = (
        f"The questions cover {len(KINDS) - len(missing)} of the 6 kinds, with {len(unanswered)} unanswered."
    )
    return Solution(
        result={
            "asked": {kind: len(each) for kind, each in asked.items()},
            "missing_kinds": missing,
            "unanswered": unanswered,
            "unexamined": unexamined,
            "unsupported": unsupported,
            "strengths": len(given.strengths),
            "weaknesses": {
                severity: sum(each.severity == severity for each in given.weaknesses)
                for severity in get_args(Severity)
            },
            "suggested": [each.model_dump(exclude={"answer"}) for each in suggested],
        },
        summary=f"{cover} {structure_only('whether the criticism is fair')}",
        computed=False,
        findings=[cover, *_gaps(given, unexamined, unsupported)],
        tables=_tables(given, suggested),
        diagrams=[_diagram(given)],
    )


def _suggested(given: Critique, missing: list[Kind], unexamined: list[str]) -> list[Question]:
    """A question of each missing kind, and one for each claim that would still have none."""
    neediest = sorted(given.claims, key=lambda claim: (claim.id not in unexamined, bool(claim.evidence)))
    pairs = [(kind, neediest[index % len(neediest)]) for index, kind in enumerate(missing)]
    pairs += [
        ("assumptions" if claim.evidence else "evidence", claim)
        for claim in neediest[len(missing) : len(unexamined)]
    ]
    wording = shipped("socratic")
    return [
        Question(kind=kind, text=wording[kind].format(claim=quoted(claim.text)), about=claim.id)
        for kind, claim in pairs
    ]


def _gaps(given: Critique, unexamined: list[str], unsupported: list[str]) -> list[str]:
    gaps = [f"No evidence is given for {listed(unsupported)}."] if unsupported else []
    if unexamined:
        gaps.append(f"No question or weakness is about {listed(unexamined)}.")
    if given.weaknesses and not given.strengths:
        gaps.append(
            f"The critique names {counted(len(given.weaknesses), 'weakness', 'weaknesses')} and no strength."
        )
    return gaps + [
        f"A {each.severity} weakness has no remedy: {quoted(each.text)}."
        for each in given.weaknesses
        if each.severity != "minor" and not each.remedy
    ]


def _tables(given: Critique, suggested: list[Question]) -> list[Table]:
    worst_first = sorted(given.weaknesses, key=lambda each: get_args(Severity).index(each.severity))
    return [
        Table(
            title="Questions",
            header=["Kind", "About", "Question", "Answer"],
            rows=[[each.kind, each.about, each.text, each.answer] for each in given.questions],
        ),
        Table(
            title="Still to ask",
            header=["Kind", "Question"],
            rows=[[each.kind, each.text] for each in suggested],
        ),
        Table(title="Strengths", header=["Strength"], rows=[[each] for each in given.strengths]),
        Table(
            title="Weaknesses",
            header=["Severity", "About", "Weakness", "Remedy"],
            rows=[[each.severity, each.about, each.text, each.remedy] for each in worst_first],
        ),
    ]


def _diagram(given: Critique) -> Diagram:
    nodes = [Node(id=f"claim {each.id}", label=label(each.text), tone="accent") for each in given.claims]
    edges = []
    for number, each in enumerate(given.questions, 1):
        name = f"question {number}"
        nodes.append(
            Node(id=name, label=label(each.text), shape="round", tone="good" if each.answer else "plain")
        )
        if each.about:
            edges.append(Edge(source=name, target=f"claim {each.about}", label=each.kind))
    return Diagram(title="Claims and questions", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="critique",
        title="Critique",
        about="Finds which of six kinds of Socratic question are unasked, and which claims unexamined.",
        input=Critique,
        solve=solve,
        example={
            "claims": [
                {
                    "id": "output",
                    "text": "A four-day week raises output.",
                    "evidence": ["A trial at one firm"],
                },
                {"id": "everywhere", "text": "It would work in every industry."},
            ],
            "questions": [
                {
                    "kind": "clarification",
                    "text": "How is output measured?",
                    "about": "output",
                    "answer": "Sales.",
                },
                {"kind": "evidence", "text": "Was there a control group?", "about": "output"},
            ],
            "strengths": ["The data are public."],
            "weaknesses": [{"text": "The firm chose to take part.", "severity": "major", "about": "output"}],
        },
    ),
)
