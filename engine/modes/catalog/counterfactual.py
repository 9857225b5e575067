"""What would have happened: infer the background from what was seen, intervene, and work the model again."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Solution, Table
from deepthink.engine.modes.solving.fields import Amount, Name, known
from deepthink.engine.modes.solving.syntax import Formula
from deepthink.engine.modes.solving.wording import assigned, listed, spoken

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.structural import StructuralModel, World


class WhatIf(ModeInput):
    equations: dict[Name, Formula] = Field(
        min_length=1, max_length=60, description="Each effect, as a formula of its direct causes."
    )
    observed: dict[Name, Amount | bool] = Field({}, description="What was in fact so.")
    interventions: dict[Name, Amount | bool] = Field(min_length=1, description="What is imagined instead.")
    outcome: Name | None = Field(None, description="The variable that is asked about. By default the last.")


def solve(given: WhatIf) -> Solution:
    from deepthink.engine.modes.solving.structural import StructuralModel

    model = StructuralModel(given.equations, given.observed)
    known("observed", given.observed, model.order, "variables")
    known("interventions", given.interventions, model.order, "variables")
    known("outcome", [given.outcome], model.order, "variables")
    outcome = given.outcome or list(given.equations)[-1]
    actual, imagined = model.world({}), model.world(given.interventions)
    compared = [name for name in model.order if None not in (actual[name], imagined[name])]
    changed = [name for name in compared if actual[name] != imagined[name]]
    before, after = actual[outcome], imagined[outcome]
    result: dict[str, Any] = {
        "actual": actual,
        "counterfactual": imagined,
        "changed": changed,
        "effect": None if before is None or after is None else after - before,
    }
    rows: list[Any] = [[name, actual[name], imagined[name]] for name in model.order]
    open_names = [name for name in model.background if actual[name] is None]
    return Solution(
        result=result,
        summary=f"With {assigned(given.interventions)}, {_verdict(outcome, before, after)}.",
        findings=[
            f"{name} was not observed, and must have been {spoken(actual[name])}."
            for name in model.background
            if name not in given.observed and name not in open_names
        ],
        warnings=[f"{outcome} is undetermined; observe {listed(open_names, 'or')}."] * (after is None),
        tables=[Table(title="The two worlds", header=["Variable", "Actual", "Counterfactual"], rows=rows)],
        diagrams=[_diagram(given, model, actual, imagined)],
    )


def _verdict(outcome: str, before: float | None, after: float | None) -> str:
    if after is None:
        return f"it is unknown what {outcome} would have been"
    if before == after:
        return f"{outcome} would still have been {spoken(after)}"
    return f"{outcome} would have been {spoken(after)}" + (
        "" if before is None else f", not {spoken(before)}"
    )


def _diagram(given: WhatIf, model: "StructuralModel", actual: "World", imagined: "World") -> Diagram:
    nodes = []
    for name in model.order:
        is_same = actual[name] == imagined[name]
        label = f"{name}: {spoken(actual[name])}" + ("" if is_same else f" → {spoken(imagined[name])}")
        tone: Tone = "accent" if name in given.interventions else "muted" if is_same else "plain"
        nodes.append(
            Node(id=name, label=label, tone=tone, shape="round" if name in model.background else "box")
        )
    edges = [
        Edge(
            source=cause,
            target=effect,
            dashed=effect in given.interventions,
            label="cut" * (effect in given.interventions),
        )
        for cause, effect in model.graph.edges
    ]
    return Diagram(title="What would have changed", direction="right", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="counterfactual",
        title="Counterfactuals",
        about="What would have happened under an intervention, from structural equations and observations.",
        input=WhatIf,
        solve=solve,
        example={
            "equations": {"visits": "100 + 20*adverts", "sales": "visits/10 + luck"},
            "observed": {"adverts": 5, "sales": 23},
            "interventions": {"adverts": 0},
            "outcome": "sales",
        },
    ),
)
