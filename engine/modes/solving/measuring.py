"""The part of physics and engineering that has units: checking equations, and working out values.

This module is light to import.
"""

import math
from typing import Annotated, Any

from pydantic import Field

from deepthink.engine.modes.mode import ModeInput, Part, Solution, Table
from deepthink.engine.modes.solving.fields import Amount, Name, one_word
from deepthink.engine.modes.solving.syntax import Formula, parse
from deepthink.engine.modes.solving.wording import listed


class Wanted(Part):
    name: Name
    formula: Formula
    unit: str = Field("", max_length=200, description="By default, SI base units.")


class Measured(ModeInput):
    quantities: dict[Name, Annotated[str, Field(max_length=200)] | Amount] = Field(
        {}, max_length=100, description="Each a number with its unit, such as 9.81 m/s^2, or only a unit."
    )
    compute: list[Wanted] = Field(
        [], max_length=50, description="Values to work out, each usable by the next."
    )
    equations: list[Formula] = Field([], max_length=50, description="Equations or inequalities to check.")
    tolerance: float = Field(0.001, ge=0, le=0.5, description="The share by which equal sides may differ.")


class Measuring:
    def __init__(self, given: Measured) -> None:
        from deepthink.engine.modes.solving.units import Quantities

        self._given, self._quantities = given, Quantities(given.quantities)
        self._faults: list[str] = []
        self._notes: list[str] = []
        self._said: list[str] = []
        # Names with no value because their formula's dimensions are wrong.
        self._lost: set[str] = set()

    def solution(self) -> Solution:
        given = self._given
        values = {
            each.name: self._computed(each, f"compute.{index}") for index, each in enumerate(given.compute)
        }
        checks = [self._checked(text, f"equations.{index}") for index, text in enumerate(given.equations)]
        failed = [
            f"{each['equation']} does not hold: {each['sides']}." for each in checks if each["holds"] is False
        ]
        verdict = "The dimensions agree" + ", and so do the values" * (
            bool(checks) and all(each["holds"] for each in checks)
        )
        worked_out = [f"It works out that {listed(self._said)}."] * bool(self._said)
        result: dict[str, Any] = {"consistent": not self._faults, "values": values, "equations": checks}
        tables = [
            Table(
                title="Values",
                header=["Name", "Value", "Unit"],
                rows=[[name, *each.values()] for name, each in values.items() if each],
            ),
            Table(
                title="Equations",
                header=["Equation", "Dimensions agree", "Holds", "Sides"],
                rows=[[*each.values()] for each in checks],
            ),
        ]
        return Solution(
            result=result,
            summary=" ".join([*worked_out, next(iter(self._faults + failed), f"{verdict}.")]),
            findings=self._quantities.remarks,
            warnings=self._faults + failed + self._notes,
            tables=tables,
        )

    def _computed(self, wanted: Wanted, field: str) -> dict[str, Any] | None:
        from deepthink.engine.modes.solving.units import Mismatch, converted, has_offset, shown

        one_word(f"{field}.name", wanted.name)
        term = parse(wanted.formula, f"{field}.formula")
        try:
            if self._lost.intersection(term.names()):
                raise Mismatch("it uses a value that could not be worked out")
            value = self._quantities.values[wanted.name] = self._quantities.value(term, f"{field}.formula")
            value = converted(value, wanted.unit, f"{field}.unit")
        except Mismatch as mismatch:
            self._lost |= {wanted.name} - self._quantities.values.keys()
            self._faults.append(f"The dimensions of {wanted.name} are wrong: {mismatch}.")
            return None
        if has_offset(value.units) and any(each.kind == "negative" for each in term.walk()):
            self._notes.append(
                f"{wanted.name} is read as a temperature; if it is a difference, ask for it in K."
            )
        is_known = not math.isnan(value.magnitude)
        self._said.append(
            f"{wanted.name} {'=' if is_known else 'is' if value.dimensionless else 'is in'} {shown(value)}"
        )
        return {"value": value.magnitude if is_known else None, "unit": f"{value.units:~P}"}

    def _checked(self, text: str, field: str) -> dict[str, Any]:
        from deepthink.engine.modes.solving.units import Mismatch

        try:
            if self._lost.intersection(parse(text, field).names()):
                raise Mismatch("it uses a value that could not be worked out")
            found = self._quantities.compared(text, field, self._given.tolerance)
        except Mismatch as mismatch:
            self._faults.append(f"The dimensions of {text} are wrong: {mismatch}.")
            return {"equation": text, "consistent": False, "holds": None, "sides": str(mismatch)}
        return {"equation": text, "consistent": True, "holds": found.holds, "sides": found.sides}
