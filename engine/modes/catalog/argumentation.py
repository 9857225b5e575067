"""Arguments in Toulmin's form, and which of them stand against their attackers."""

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.acceptance import MOST_CONTESTED, Extensions, Framework
from deepthink.engine.modes.solving.fields import Name, Names, Text, distinct, known
from deepthink.engine.modes.solving.wording import label, listed

_ESSENTIAL = ("grounds", "warrant")
_PARTS = (*_ESSENTIAL, "backing", "qualifier", "rebuttals")
_TONES: dict[str, Tone] = {"accepted": "good", "rejected": "bad", "undecided": "plain"}
_MOST_EXTENSIONS = 100


class Argument(Part):
    id: Name
    claim: Text
    grounds: list[Text] = Field([], max_length=20, description="The facts that it starts from.")
    warrant: Text | None = Field(None, description="Why those facts lead to the claim.")
    backing: Text | None = Field(None, description="Why the warrant can be trusted.")
    qualifier: Name | None = Field(None, description="How firmly it is claimed, such as “probably”.")
    rebuttals: list[Text] = Field([], max_length=20, description="When the claim would not hold.")
    attacks: Names = Field([], description="The ids of the arguments that it speaks against.")


class Debate(ModeInput):
    arguments: list[Argument] = Field(
        min_length=1,
        max_length=100,
        description=f"With over {MOST_CONTESTED} undecided, only the grounded extension is worked out.",
    )


def solve(given: Debate) -> Solution:
    names = distinct("arguments.*.id", (each.id for each in given.arguments))
    for index, argument in enumerate(given.arguments):
        known(f"arguments.{index}.attacks.*", argument.attacks, names, "arguments")
    attacks = list(dict.fromkeys((each.id, target) for each in given.arguments for target in each.attacks))
    framework = Framework(names, attacks)
    standing = (
        dict.fromkeys(names, "undecided")
        | dict.fromkeys(framework.grounded, "accepted")
        | dict.fromkeys(framework.defeated, "rejected")
    )
    missing = {each.id: [part for part in _PARTS if not getattr(each, part)] for each in given.arguments}
    extensions = framework.extensions()
    verdicts = [
        f"{state.capitalize()}: {listed(each)}."
        for state in _TONES
        if (each := [name for name in names if standing[name] == state])
    ]
    rows = [[each.id, each.claim, standing[each.id], ", ".join(missing[each.id])] for each in given.arguments]
    return Solution(
        result={
            "standing": standing,
            "extensions": {"grounded": framework.grounded, **_first_of(extensions)},
            **_acceptance(names, extensions),
            "missing": missing,
            "completeness": {name: 1 - len(parts) / (len(_PARTS) + 1) for name, parts in missing.items()},
        },
        summary=f"{' '.join(verdicts)} That follows from the attacks alone, not from the arguments' merit.",
        findings=verdicts + _findings(standing, missing, extensions),
        warnings=_warnings(extensions),
        tables=[Table(title="Arguments", header=["Argument", "Claim", "Standing", "Lacks"], rows=rows)],
        diagrams=[_diagram(given, standing, attacks)],
    )


def _first_of(extensions: Extensions | None) -> dict[str, object]:
    if extensions is None:
        return dict.fromkeys(("complete", "preferred", "stable"))
    return {name: sets[:_MOST_EXTENSIONS] for name, sets in extensions.items()}


def _acceptance(names: list[str], extensions: Extensions | None) -> dict[str, object]:
    if extensions is None:
        return dict.fromkeys(("sceptical", "credulous"))
    preferred = extensions["preferred"]
    return {
        "sceptical": [name for name in names if all(name in each for each in preferred)],
        "credulous": [name for name in names if any(name in each for each in preferred)],
    }


def _findings(
    standing: dict[str, str], missing: dict[str, list[str]], extensions: Extensions | None
) -> list[str]:
    findings = [
        f"{name} stands, but gives no {listed(lacks, 'or')}."
        for name in standing
        if standing[name] == "accepted" and (lacks := [part for part in _ESSENTIAL if part in missing[name]])
    ]
    if extensions and len(extensions["preferred"]) > 1:
        positions = [f"{{{', '.join(each)}}}" for each in extensions["preferred"]]
        findings.append(f"Each of these positions can be defended: {listed(positions)}.")
    if extensions and not extensions["stable"]:
        findings.append("No position answers every argument outside it.")
    return findings


def _warnings(extensions: Extensions | None) -> list[str]:
    if extensions is None:
        return [
            f"Over {MOST_CONTESTED} arguments are undecided, so only the grounded extension was worked out."
        ]
    return [
        f"Of {len(sets):,} {name} extensions, the first {_MOST_EXTENSIONS} are listed."
        for name, sets in extensions.items()
        if len(sets) > _MOST_EXTENSIONS
    ]


def _diagram(given: Debate, standing: dict[str, str], attacks: list[tuple[str, str]]) -> Diagram:
    nodes = [
        Node(id=each.id, label=label(f"{each.id}: {each.claim}"), tone=_TONES[standing[each.id]])
        for each in given.arguments
    ]
    edges = [
        Edge(source=attacker, target=target, label="attacks", dashed=standing[attacker] == "rejected")
        for attacker, target in attacks
    ]
    return Diagram(title="Arguments and attacks", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="argumentation",
        title="Argumentation",
        about="Finds which arguments stand against their attackers, and which of Toulmin's parts each lacks.",
        input=Debate,
        solve=solve,
        example={
            "arguments": [
                {
                    "id": "lanes",
                    "claim": "The street should get a cycle lane.",
                    "grounds": ["Twelve cyclists were hurt there last year."],
                    "warrant": "Separate lanes prevent collisions.",
                    "qualifier": "probably",
                },
                {"id": "shops", "claim": "Shops would lose customers who drive.", "attacks": ["lanes"]},
                {
                    "id": "count",
                    "claim": "Few customers come by car.",
                    "grounds": ["A count found one in ten."],
                    "warrant": "The count covered a usual week.",
                    "attacks": ["shops"],
                },
            ]
        },
    ),
)
