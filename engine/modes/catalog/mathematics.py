"""Mathematics: each step of a calculation checked, and the structure of a proof examined."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from deepthink.engine.modes.mode import Mode, ModeInput, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name
from deepthink.engine.modes.solving.proofs import Proof, Statement
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.syntax import COMPARISONS, Formula, Term, parse
from deepthink.engine.modes.solving.wording import assigned

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.algebra import Algebra, Claim, Verdict

_STATEMENTS = (*COMPARISONS, "&", "|", "~", "->", "<->", "xor")
_VERDICTS = {True: "right", False: "wrong", None: "unknown"}


class Working(ModeInput):
    variables: dict[Name, Literal["real", "positive", "integer", "natural", "complex"]] = Field(
        {}, max_length=30, description="The others are real."
    )
    imaginary_unit: Name | None = Field(
        None, description="The name of the square root of -1, if one is used."
    )
    given: list[Formula] = Field(
        [], max_length=20, description="Equations and inequalities that are assumed."
    )
    steps: list[Formula] = Field(
        [], max_length=50, description="Equations and inequalities to check, such as (a + b)^2 >= 4*a*b."
    )
    proof: list[Statement] = Field([], max_length=100, description="Its last statement is the conclusion.")


def solve(given: Working) -> Solution:
    from deepthink.engine.modes.solving.algebra import Algebra

    algebra = Algebra(given.variables, given.imaginary_unit)
    sections = (
        _checked(given, algebra) if given.steps else None,
        Proof(given.proof, algebra).solution() if given.proof else None,
    )
    return joined(sections, "steps, proof")


def _claims(steps: list[str]) -> list[tuple[int, "Claim"]]:
    """A bare expression claims to equal the one before it, or the right side of the equation before it."""
    claims, last = [], None
    for index, text in enumerate(steps):
        field = f"steps.{index}"
        term = parse(text.strip().removeprefix("="), field)
        if term.kind in _STATEMENTS:
            claims.append((index, (field, term)))
            final = term.parts[-1] if term.kind == "&" else term
            last = final.parts[1] if final.kind == "==" else None
            continue
        if last:
            claims.append((index, (field, Term("==", (last, term)))))
        last = term
    if not claims:
        raise wrong("steps", "an expression needs a second one to be compared with")
    return claims


def _checked(given: Working, algebra: "Algebra") -> Solution:
    conditions = [(f"given.{index}", parse(text, f"given.{index}")) for index, text in enumerate(given.given)]
    claims = _claims(given.steps)
    verdicts = {index: algebra.verdict(claim, conditions) for index, claim in claims}
    wrongs = [index for index, verdict in verdicts.items() if verdict.holds is False]
    unknowns = [index for index, verdict in verdicts.items() if verdict.holds is None]
    steps: list[Any] = [
        {"step": given.steps[index], "holds": each.holds, "counterexample": each.counterexample or None}
        for index, each in verdicts.items()
    ]
    warnings = [_fault(index, given.steps[index], verdicts[index]) for index in wrongs]
    if wrongs:
        summary = warnings[0]
    elif unknowns:
        summary = f"No step was found wrong, but {len(unknowns)} of {len(steps)} could not be decided."
    else:
        summary = "Every step is right." if len(steps) > 1 else "The step is right."
    warnings += _hints(given, verdicts[wrongs[0]], wrongs[0]) if wrongs else []
    if conditions and algebra.clash(conditions):
        warnings.append("What is given cannot all be true, so any step follows from it.")
    rows: list[Any] = [
        [
            index + 1,
            given.steps[index],
            _VERDICTS[each.holds],
            assigned(each.counterexample) if each.counterexample else "",
        ]
        for index, each in verdicts.items()
    ]
    return Solution(
        result={
            "correct": False if wrongs else None if unknowns else True,
            "first_error": wrongs[0] + 1 if wrongs else None,
            "steps": steps,
        },
        summary=summary,
        warnings=warnings + [f"Step {index + 1} was neither proved nor refuted." for index in unknowns],
        tables=[Table(title="Steps", header=["Number", "Step", "Verdict", "Fails at"], rows=rows)],
    )


def _hints(given: Working, verdict: "Verdict", index: int) -> list[str]:
    """For a step that may be right as it was meant."""
    if "i" in (verdict.counterexample or ()) and "i" not in given.variables:
        return ["i was taken as a real variable; if it is the root of -1, name it in `imaginary_unit`."]
    if verdict.counterexample and index == 0 and len(given.steps) > 1 and not given.given:
        return ["A step must hold for all values; if step 1 is what is to be solved, move it to `given`."]
    return []


def _fault(index: int, text: str, verdict: "Verdict") -> str:
    case = f": it fails at {assigned(verdict.counterexample)}" if verdict.counterexample else ""
    return f"Step {index + 1}, {text}, is wrong{case}."


MODES = (
    Mode(
        name="mathematics",
        title="Mathematics",
        about="Whether each step of a calculation is right; a proof's gaps, rigour, assumptions and circles.",
        input=Working,
        solve=solve,
        example={"given": ["x^2 - 5*x + 6 = 0"], "steps": ["(x - 2)*(x - 3) = 0", "x = 2 | x = 3"]},
    ),
)
