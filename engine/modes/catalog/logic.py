"""Formal logic and deduction: whether a conclusion follows, and if not, a case that shows it."""

from itertools import product
from typing import TYPE_CHECKING, Any

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node, Tone
from deepthink.engine.modes.mode import Mode, ModeInput, Solution, Table
from deepthink.engine.modes.solving.syntax import Formula, parse
from deepthink.engine.modes.solving.wording import assigned, listed

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.logic import Entailment, Language

_MOST_TABLE_VARIABLES = 4
_TONES: dict[bool | None, Tone] = {True: "good", False: "bad", None: "muted"}


class Argument(ModeInput):
    premises: list[Formula] = Field(
        [],
        max_length=100,
        description="Formulas with ~ (not), & (and), | (or), -> (if), <-> (iff), brackets.",
    )
    conclusion: Formula = Field(description="The formula to test.")


class Deduction(ModeInput):
    premises: list[Formula] = Field(
        max_length=100,
        description="Formulas with forall x:, exists x:, Predicate(x), =, ~, &, |, -> and <->.",
    )
    steps: list[Formula] = Field([], max_length=30, description="Each should follow from all before it.")
    conclusion: Formula = Field(description="The formula to test.")


def formal(given: Argument) -> Solution:
    from deepthink.engine.modes.solving.logic import entailment

    language = _language(given.premises, [], given.conclusion, prefers_statements=True)
    *premises, conclusion = language.formulas
    found = entailment(language, premises, conclusion)
    solution = _verdict(given.premises, given.conclusion, found)
    if language.is_propositional and 0 < len(language.symbols) <= _MOST_TABLE_VARIABLES:
        solution.tables.append(_truth_table(language, [*given.premises, given.conclusion]))
    return solution


def deductive(given: Deduction) -> Solution:
    from deepthink.engine.modes.solving.logic import entailment
    from deepthink.engine.modes.solving.satisfying import Checker

    language = _language(given.premises, given.steps, given.conclusion, prefers_statements=False)
    *chain, conclusion = language.formulas
    count = len(given.premises)
    solution = _verdict(given.premises, given.conclusion, entailment(language, chain[:count], conclusion))
    checker = Checker(seconds=4)
    follows = [checker.follows(chain[place], *chain[:place]) for place in range(count, len(chain))]
    steps = list(zip(given.steps, follows, strict=True))
    solution.result["steps"] = [{"step": step, "follows": holds} for step, holds in steps]
    for number, (step, holds) in enumerate(steps, 1):
        if not holds:
            verdict = "could not be decided" if holds is None else "does not follow from what is before it"
            solution.warnings.append(f"Step {number}, {step}, {verdict}.")
    if steps:
        solution.tables.append(
            Table(title="Steps", header=["Step", "Follows"], rows=[[*each] for each in steps])
        )
    return solution


def _language(
    premises: list[str], steps: list[str], conclusion: str, *, prefers_statements: bool
) -> "Language":
    from deepthink.engine.modes.solving.logic import Language

    texts = {f"premises.{index}": text for index, text in enumerate(premises)}
    texts |= {f"steps.{index}": text for index, text in enumerate(steps)} | {"conclusion": conclusion}
    return Language(
        [(field, parse(text, field)) for field, text in texts.items()], prefers_statements=prefers_statements
    )


def _verdict(premises: list[str], conclusion: str, found: "Entailment") -> Solution:
    used = [premises[index] for index in found.used]
    result: dict[str, Any] = {
        "valid": found.valid,
        "counterexample": found.counterexample,
        "consistent": found.consistent,
        "refuted": found.refuted,
        "premises_used": used,
    }
    solution = Solution(
        result=result,
        summary=_summary(conclusion, found, used),
        diagrams=[_diagram(premises, conclusion, found)] if premises else [],
    )
    if found.consistent is False:
        solution.warnings.append(f"The premises contradict each other ({listed(used)}), so anything follows.")
    elif found.valid and (spare := [each for index, each in enumerate(premises) if index not in found.used]):
        solution.findings.append(f"The conclusion follows without {listed(spare)}.")
    if found.counterexample:
        rows: list[Any] = [[*each] for each in found.counterexample.items()]
        solution.tables.append(Table(title="Counterexample", header=["Name", "Value"], rows=rows))
    return solution


def _summary(conclusion: str, found: "Entailment", used: list[str]) -> str:
    if found.valid is None:
        return f"It is unknown whether {conclusion} follows: no proof and no counterexample was found."
    if found.consistent is False:
        return "The argument is valid only because its premises cannot all be true."
    if found.valid:
        return f"Valid: {conclusion} " + (f"follows from {listed(used)}." if used else "is always true.")
    if found.refuted:
        return f"Not valid: {conclusion} is false whenever the premises are true."
    case = f"with {assigned(found.counterexample)}" if found.counterexample else "in some cases"
    return f"Not valid: {case}, the premises are true and {conclusion} is false."


def _diagram(premises: list[str], conclusion: str, found: "Entailment") -> Diagram:
    nodes = [
        Node(id=str(index), label=text, tone="muted" if found.valid and index not in found.used else "plain")
        for index, text in enumerate(premises)
    ]
    sources = found.used if found.valid else range(len(premises))
    return Diagram(
        title="The argument",
        nodes=[*nodes, Node(id="conclusion", label=conclusion, shape="round", tone=_TONES[found.valid])],
        edges=[Edge(source=str(index), target="conclusion", dashed=not found.valid) for index in sources],
    )


def _truth_table(language: "Language", sentences: list[str]) -> Table:
    import z3

    rows: list[Any] = []
    for values in product((True, False), repeat=len(language.symbols)):
        pairs = list(zip(language.symbols.values(), map(z3.BoolVal, values), strict=True))
        truths = [z3.is_true(z3.simplify(z3.substitute(each, *pairs))) for each in language.formulas]
        rows.append(["T" if each else "F" for each in [*values, *truths]])
    return Table(title="Truth table", header=[*language.symbols, *sentences], rows=rows)


MODES = (
    Mode(
        name="formallogic",
        title="Formal logic",
        about="Whether a conclusion follows from its premises, or else a counterexample.",
        input=Argument,
        solve=formal,
        example={
            "premises": ["power", "alarm <-> (power & smoke)", "quiet <-> ~alarm", "smoke | test", "~test"],
            "conclusion": "~quiet",
        },
    ),
    Mode(
        name="deductive",
        title="Deduction",
        about="Whether a claim about all or some things follows, step by step, or else a counter-model.",
        input=Deduction,
        solve=deductive,
        example={
            "premises": ["forall x: Whale(x) -> Mammal(x)", "forall x: Mammal(x) -> ~Fish(x)", "Whale(moby)"],
            "steps": ["Mammal(moby)"],
            "conclusion": "~Fish(moby)",
        },
    ),
)
