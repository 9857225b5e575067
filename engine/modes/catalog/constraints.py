"""Constraints and optimisation: a solution or the best one, or else the fewest constraints that clash."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.fields import Amount, Name
from deepthink.engine.modes.solving.numbers import figure, plain
from deepthink.engine.modes.solving.syntax import Formula, parse
from deepthink.engine.modes.solving.wording import assigned, listed

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.problems import Problem, Values

_CONSTRAINTS = "Such as x + 2*y <= 10, x != y or abs(x - y) = 1; join them with &, | and ->."
_VERDICTS = {
    "always": "holds",
    "never": "is false",
    "sometimes": "may or may not hold",
    "unknown": "is undecided",
}


class Variables(Part):
    names: list[Name] = Field(min_length=1, max_length=200, description="One word each.")
    type: Literal["integer", "real", "boolean"] | None = None
    min: Amount | None = None
    max: Amount | None = None
    values: list[Amount] | list[Name] = Field([], max_length=200, description="The only values allowed.")
    distinct: bool = Field(False, description="Whether no two of them may be equal.")

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        if self.values and self.type == "boolean":
            raise ValueError("a boolean takes no values")
        return self


Groups = Annotated[list[Variables], Field(min_length=1, max_length=200)]


class Puzzle(ModeInput):
    variables: Groups
    constraints: list[Formula] = Field(max_length=300, description=_CONSTRAINTS)
    questions: list[Formula] = Field(
        [], max_length=30, description="Statements to test against every solution."
    )


class Programme(ModeInput):
    variables: Groups
    constraints: list[Formula] = Field([], max_length=300, description=_CONSTRAINTS)
    goal: Literal["maximize", "minimize"]
    objective: Formula


def constraint(given: Puzzle) -> Solution:
    from deepthink.engine.modes.solving.problems import Problem

    problem = Problem(given.variables, given.constraints, "integer")
    questions = [problem.formula(text, f"questions.{index}") for index, text in enumerate(given.questions)]
    found = problem.checker.check(*problem.claims)
    result: dict[str, Any] = {
        "satisfiable": found.possible,
        "solution": None,
        "unique": None,
        "conflict": None,
        "answers": [],
    }
    if not found.possible:
        return _without_solution(problem, result, is_known=found.possible is False)
    values = problem.values(found.model)
    answers = [(text, _holds(problem, each)) for text, each in zip(given.questions, questions, strict=True)]
    other = problem.checker.check(*problem.claims, problem.other_than(found.model))
    result |= {
        "solution": values,
        "unique": other.impossible,
        "answers": [{"question": text, "holds": holds} for text, holds in answers],
    }
    opening = {True: "The only solution", False: "One of several solutions", None: "A solution"}
    solution = Solution(
        result=result,
        summary=f"{opening[other.impossible]} is {assigned(values)}.",
        findings=[f"Given the constraints, {text} {_VERDICTS[holds]}." for text, holds in answers],
        tables=[_table(values)],
    )
    if other.possible:
        solution.findings.append(f"Another solution is {assigned(problem.values(other.model))}.")
    return solution


def optimization(given: Programme) -> Solution:
    from deepthink.engine.modes.solving.problems import Maximiser, Problem

    problem = Problem(given.variables, given.constraints, "real")
    objective, is_defined = problem.translator.quantity(parse(given.objective, "objective"), "objective")
    problem.claims.append(is_defined)
    problem.labels.append(f"{given.objective} has a value")
    found = problem.checker.check(*problem.claims)
    result: dict[str, Any] = dict.fromkeys(("status", "value", "solution", "binding", "conflict"))
    if not found.possible:
        result["status"] = "infeasible" if found.impossible else "unknown"
        return _without_solution(problem, result, is_known=found.possible is False)
    sign, extreme = (1, "maximum") if given.goal == "maximize" else (-1, "minimum")
    best = Maximiser(problem, sign * objective, problem.claims).best(found.model)
    value = None if best.value is None else plain(sign * best.value)
    values = {} if best.model is None else problem.values(best.model)
    shown, at = figure(value or 0), assigned(values)
    summaries = {
        "optimal": f"The {extreme} of {given.objective} is {shown}, at {at}.",
        "unattained": f"There is no {extreme}: {given.objective} approaches {shown} and never reaches it.",
        "unbounded": f"There is no {extreme}: {given.objective} is unbounded.",
        "unknown": f"The {extreme} is unknown. The best value found is {shown}, at {at}.",
    }
    result |= {"status": best.status, "value": value, "solution": values or None}
    tables = [_table(values)]
    if best.status == "optimal":
        slacks = _slacks(problem, given.constraints, best.model)
        result["binding"] = [text for text, slack in slacks if slack == 0]
        tables.append(Table(title="Room left", header=["Constraint", "Slack"], rows=slacks))
    return Solution(result=result, summary=summaries[best.status], tables=tables)


def _holds(problem: "Problem", question: Any) -> str:
    is_possible = problem.checker.check(*problem.claims, question).possible
    if is_possible is False:
        return "never"
    is_certain = problem.checker.follows(question, *problem.claims)
    return "always" if is_certain else "unknown" if None in (is_possible, is_certain) else "sometimes"


def _slacks(problem: "Problem", constraints: list[str], model: Any) -> list[Any]:
    from deepthink.engine.modes.solving.formulas import value_in

    slacks = []
    for text in constraints:
        if (term := parse(text, "constraints")).kind in ("<", "<=", ">", ">="):
            left, right = (problem.translator.quantity(side, "constraints")[0] for side in term.parts)
            slacks.append([text, abs(value_in(model, left - right))])
    return slacks


def _table(values: "Values") -> Table:
    return Table(title="Solution", header=["Variable", "Value"], rows=[[*each] for each in values.items()])


def _without_solution(problem: "Problem", result: dict[str, Any], *, is_known: bool) -> Solution:
    if not is_known:
        return Solution(
            result=result, summary="It is unknown whether a solution exists: the solver could not decide."
        )
    conflict = problem.checker.conflict(problem.claims)
    labels = [problem.labels[index] for index in conflict.claims]
    cause = f"{listed(labels)} cannot hold" + " together" * (len(labels) > 1) if labels else "no value lies"
    return Solution(
        result=result | {"conflict": labels},
        summary=f"There is no solution: {cause} within the variables' ranges.",
        warnings=[]
        if conflict.is_smallest
        else ["Time ran out before it was shown that no conflict is smaller."],
        tables=[Table(title="Conflict", header=["Constraint"], rows=[[each] for each in labels])],
        diagrams=[_conflict_diagram(problem, labels)] if len(labels) > 1 else [],
    )


def _conflict_diagram(problem: "Problem", labels: list[str]) -> Diagram:
    edges = [
        Edge(source=f"constraint {index}", target=name, directed=False)
        for index, label in enumerate(labels)
        for name in dict.fromkeys(re.findall(r"[^\W\d]\w*", label))
        if name in problem.variables
    ]
    nodes = [Node(id=f"constraint {index}", label=label, tone="bad") for index, label in enumerate(labels)]
    nodes += [
        Node(id=name, label=name, shape="round") for name in dict.fromkeys(edge.target for edge in edges)
    ]
    return Diagram(title="The conflict", nodes=nodes, edges=edges)


MODES = (
    Mode(
        name="constraint",
        title="Constraints",
        about="Values that meet all constraints and what must hold of them, or else a smallest conflict.",
        input=Puzzle,
        solve=constraint,
        example={
            "variables": [
                {"names": ["budget", "hiring", "safety", "sales"], "min": 1, "max": 4, "distinct": True}
            ],
            "constraints": ["hiring < budget", "sales = 4", "safety > budget", "budget = 2"],
            "questions": ["budget = 3", "hiring = 3", "safety = 3", "sales = 3"],
        },
    ),
    Mode(
        name="optimization",
        title="Optimisation",
        about="The best value of an objective under constraints, or that it is infeasible or unbounded.",
        input=Programme,
        solve=optimization,
        example={
            "variables": [{"names": ["tables", "chairs"], "type": "integer", "min": 0}],
            "constraints": ["4*tables + 3*chairs <= 240", "2*tables + chairs <= 100"],
            "goal": "maximize",
            "objective": "70*tables + 50*chairs",
        },
    ),
)
