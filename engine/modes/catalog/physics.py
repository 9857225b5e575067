"""Physics: dimensions and units, the ranks of tensors, and whether a quantity is conserved."""

from typing import Annotated, Any

from pydantic import Field

from deepthink.engine.modes.mode import Mode, Part, Solution, Table
from deepthink.engine.modes.solving.fields import Name
from deepthink.engine.modes.solving.measuring import Measured, Measuring
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.syntax import Formula, Term, parse
from deepthink.engine.modes.solving.tensors import balance


class Conservation(Part):
    quantity: Formula
    rates: dict[Name, Formula] = Field(
        min_length=1, max_length=20, description="Each changing variable's derivative by time."
    )
    time: Name = "t"


class Physical(Measured):
    tensor_equations: list[Formula] = Field([], max_length=30, description="Such as F^a = q F^{ab} u_b.")
    ranks: dict[Name, Annotated[int, Field(ge=0, le=12)]] = Field(
        {}, description="Each tensor's number of indices."
    )
    cartesian: bool = Field(False, description="Whether upper and lower indices are alike.")
    conserved: Conservation | None = None


def solve(given: Physical) -> Solution:
    sections = (
        Measuring(given).solution() if given.equations or given.compute else None,
        _tensors(given) if given.tensor_equations else None,
        _conservation(given.conserved) if given.conserved else None,
    )
    return joined(sections, "compute, equations, tensor_equations, conserved")


def _tensors(given: Physical) -> Solution:
    checks: list[Any] = []
    for index, text in enumerate(given.tensor_equations):
        found = balance(text, f"tensor_equations.{index}", given.ranks, is_cartesian=given.cartesian)
        rank = None if found.free is None else len(found.free)
        checks.append(
            {
                "equation": text,
                "balanced": not found.problem,
                "rank": rank,
                "free": found.free,
                "problem": found.problem,
            }
        )
    faults = [
        f"The indices of {each['equation']} are wrong: {each['problem']}."
        for each in checks
        if each["problem"]
    ]
    rows = [[each["equation"], each["rank"], each["problem"] or " ".join(each["free"])] for each in checks]
    return Solution(
        result={"tensor_equations": checks},
        summary=next(iter(faults), "The indices balance."),
        warnings=faults,
        tables=[Table(title="Tensor equations", header=["Equation", "Rank", "Free indices"], rows=rows)],
    )


def _conservation(given: Conservation) -> Solution:
    import sympy

    from deepthink.engine.modes.solving.algebra import Algebra
    from deepthink.engine.modes.solving.expressions import quantity

    term = parse(given.quantity, "conserved.quantity")
    rates = {given.time: Term("number", text="1")}
    rates |= {name: parse(text, f"conserved.rates.{name}") for name, text in given.rates.items()}
    names = [name for each in (term, *rates.values()) for name in each.names() if name != "pi"]
    symbols = {name: sympy.Symbol(name, real=True) for name in [*names, *rates]}
    quantity(term, "conserved.quantity", symbols)
    for name, rate in rates.items():
        quantity(rate, f"conserved.rates.{name}", symbols)
    # The chain rule.
    changes = (
        Term("*", (Term("call", (term, Term("name", text=name)), "diff"), rate))
        for name, rate in rates.items()
    )
    change = Term("+", tuple(changes))
    claim = "conserved", Term("==", (change, Term("number", text="0")))
    holds = Algebra(dict.fromkeys(symbols, "real")).verdict(claim).holds
    rate_of_change = "0" if holds else str(sympy.simplify(quantity(change, "conserved", symbols).doit()))
    verdicts = {True: "is conserved", False: "is not conserved", None: "may or may not be conserved"}
    return Solution(
        result={"conserved": holds, "rate_of_change": rate_of_change},
        summary=f"{given.quantity} {verdicts[holds]}: it changes at the rate {rate_of_change}.",
    )


MODES = (
    Mode(
        name="physics",
        title="Physics",
        about="Values with their units, whether dimensions and tensor indices agree, and what is conserved.",
        input=Physical,
        solve=solve,
        example={
            "quantities": {"m": "1200 kg", "v": "90 km/h", "d": "50 m"},
            "compute": [
                {"name": "energy", "formula": "m*v^2/2", "unit": "kJ"},
                {"name": "force", "formula": "energy/d", "unit": "N"},
            ],
        },
    ),
)
