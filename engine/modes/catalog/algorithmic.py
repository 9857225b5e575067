"""What an algorithm costs, by its recurrence or the catalog, and whether it gets its cases right."""

import difflib
import json
import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, JsonValue

from deepthink.engine.errors import InputError
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.cases import Returned, called, is_expected
from deepthink.engine.modes.solving.data import shipped
from deepthink.engine.modes.solving.fields import Amount, Name
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.modes.solving.syntax import Formula
from deepthink.engine.modes.solving.wording import listed
from deepthink.engine.text import counted, shorten

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.growth import Growth
    from deepthink.engine.sandbox.sandbox import Sandbox

_COLUMNS = ("name", "time", "usual", "space", "note")
_SHOWN = 200


class Case(Part):
    arguments: list[JsonValue] = Field(max_length=20)
    expected: JsonValue


class Program(Part):
    source: str = Field(min_length=1)
    language: Literal["python", "javascript"] = "python"
    function: str = Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=100)
    cases: list[Case] = Field(min_length=1, max_length=100)


class Algorithm(ModeInput):
    name: Name | None = Field(
        None, description="A classic algorithm, or a family such as sorting, to look up."
    )
    recurrence: Formula | None = Field(None, description="Such as T(n) = 2*T(n/2) + n.")
    base: dict[Annotated[int, Field(ge=0, le=100)], Amount] = Field(
        {}, max_length=10, description="First values of the recurrence, by n, for exact results."
    )
    claimed: Formula | None = Field(None, description="The cost to check, such as O(n log n) or Θ(n^2).")
    program: Program | None = None


def solve(given: Algorithm) -> Solution:
    parts, growth = [], None
    entries = _looked_up(given.name) if given.name else []
    if given.recurrence:
        part, growth = _recurrence(given.recurrence, given.base)
        parts.append(part)
    if given.name and (entries or not (parts or given.program)):
        parts.append(_catalogued(given.name, entries))
    if given.claimed:
        parts.append(_claim(given.claimed, growth, entries if not given.recurrence else []))
    if given.program:
        parts.append(Solution(result={}, summary="", computed=False))
    solution = joined(parts, "recurrence, name, program")
    if (
        growth
        and len(entries) == 1
        and (listed_as := _growths(entries[0]))
        and not any(map(growth.is_about, listed_as))
    ):
        solution.warnings.append(f"The recurrence gives {growth}, but {_costs(entries[0])}")
    return solution


def _recurrence(text: str, base: dict[int, float]) -> "tuple[Solution, Growth | None]":
    from deepthink.engine.modes.solving.recurrences import Recurrence

    recurrence = Recurrence(text, "recurrence")
    growth, method = recurrence.growth() or (None, None)
    values = recurrence.values(base)
    form = recurrence.closed_form(base, values)
    numbers = {str(size): int(value) if value.is_Integer else float(value) for size, value in values.items()}
    if any(value < 0 for value in numbers.values()) or (
        len(values) > len(base) and not any(numbers.values())
    ):
        growth = method = None
    findings = [f"The recurrence grows as {growth} ({method})."] if growth else []
    closed = None if form is None else str(form).replace("**", "^")
    findings += [f"Its closed form is {closed}."] if closed else []
    unsolved = "The recurrence is of no form whose growth code can work out."
    return Solution(
        result={"growth": growth and str(growth), "method": method, "closed_form": closed, "values": numbers},
        summary=" ".join(findings) or unsolved,
        computed=bool(findings or numbers),
        findings=findings,
        warnings=[] if findings else [unsolved],
        tables=[Table(title="First values", header=["n", "Value"], rows=list(numbers.items()))],
    ), growth


def _bare(name: str) -> str:
    return re.sub(r"['’]s\b|\b(the|algorithms?|method)\b|[^\w*]+", "", name.casefold())


def _entries() -> list[dict[str, Any]]:
    return [
        each | {"family": family} for family, entries in shipped("algorithms").items() for each in entries
    ]


def _looked_up(name: str) -> list[dict[str, Any]]:
    wanted = _bare(name)
    named = [each for each in _entries() if wanted in map(_bare, [each["name"], *each.get("also", [])])]
    return named or [each for each in _entries() if wanted in (_bare(each["family"]), "all")]


def _catalogued(name: str, entries: list[dict[str, Any]]) -> Solution:
    if not entries:
        close = difflib.get_close_matches(name, [each["name"] for each in _entries()], 3)
        choices = listed(close, "or") if close else f"all, or a family: {', '.join(shipped('algorithms'))}"
        raise wrong("name", f"the catalog has no {name!r}, so try {choices}")
    rows = [[each.get(column) for column in _COLUMNS] for each in entries]
    found = (
        _costs(entries[0])
        if len(entries) == 1
        else f"the catalog has {len(entries)} algorithms under that name."
    )
    sentence = found[0].upper() + found[1:]
    return Solution(
        result={"catalog": [dict(zip(_COLUMNS, row, strict=True)) for row in rows]},
        summary=sentence,
        computed=False,
        findings=[sentence],
        tables=[
            Table(
                title="From the catalog",
                header=["Algorithm", "Time", "Usually", "Extra space", "Note"],
                rows=rows,
            )
        ],
    )


def _costs(entry: dict[str, Any]) -> str:
    usual = f", and usually {entry['usual']}" if "usual" in entry else ""
    return f"the catalog gives {entry['name']} {entry['time']} time at worst{usual}."


def _growths(entry: dict[str, Any]) -> "list[Growth]":
    """Its worst cost, then its usual one. Empty unless they are in n alone."""
    from deepthink.engine.modes.solving.growth import N, cost, growth_of

    try:
        costs = [cost(entry[each], each) for each in ("time", "usual") if each in entry]
    except InputError:
        return []
    growths = [growth for each in costs if each.free_symbols <= {N} and (growth := growth_of(each))]
    return growths if len(growths) == len(costs) else []


def _claim(claimed: str, growth: "Growth | None", entries: list[dict[str, Any]]) -> Solution:
    from deepthink.engine.modes.solving.growth import N, cost, growth_of

    written = cost(claimed, "claimed")
    bound = growth_of(written) if written.free_symbols <= {N} else None
    truth = growth or next(iter(_growths(entries[0]) if len(entries) == 1 else []), None)
    if bound is None or truth is None:
        unchecked = f"The claim {claimed} was not checked, since code compares only known costs in n alone."
        return Solution(result={"claim": None}, summary=unchecked, computed=False, warnings=[unchecked])
    is_loose = claimed.replace(" ", "").startswith(("Ω", "Omega") if bound < truth else "O(")
    verdict = "tight" if bound.is_about(truth) else "loose" if is_loose else "wrong"
    sentence = {
        "tight": f"The claim {claimed} is right.",
        "loose": f"The claim {claimed} is true but loose, since the cost is {truth}.",
        "wrong": f"The claim {claimed} is wrong, since the cost {'' if growth else 'at worst '}is {truth}.",
    }[verdict]
    return Solution(
        result={"claim": verdict},
        summary=sentence,
        findings=[sentence],
        warnings=[sentence] * (verdict == "wrong"),
    )


async def running(given: Algorithm, solution: Solution, sandbox: "Sandbox") -> Solution:
    if (program := given.program) is None:
        return solution
    arguments = [each.arguments for each in program.cases]
    returned = await called(sandbox, program.source, program.language, program.function, arguments)
    return joined([solution, _judged(program, returned)], "program")


def _judged(program: Program, returned: list[Returned]) -> Solution:
    tried = list(zip(program.cases, returned, strict=False))
    passed = [not each.error and is_expected(each.value, case.expected) for case, each in tried]
    rows = [
        [
            f"{program.function}({_shown(case.arguments)[1:].removesuffix(']')})",
            _shown(case.expected),
            shorten(each.error, _SHOWN) if each.error else _shown(each.value),
            is_right,
        ]
        for (case, each), is_right in zip(tried, passed, strict=True)
    ]
    untried = len(program.cases) - len(tried)
    verdict = f"{program.function} passes {sum(passed)} of {counted(len(program.cases), 'case')}."
    warnings = [
        f"{call} should give {expected}, but gave: {got}" for call, expected, got, ok in rows if not ok
    ]
    return Solution(
        result={
            "passed": sum(passed),
            "failed": len(passed) - sum(passed),
            "untried": untried,
            "cases": [
                {"passed": ok, "returned": each.value, "error": each.error}
                for ok, each in zip(passed, returned, strict=True)
            ],
        },
        summary=verdict,
        findings=[verdict],
        warnings=warnings
        + [f"The program had ended, with {counted(untried, 'case')} untried."] * bool(untried),
        tables=[Table(title="Cases", header=["Call", "Expected", "Got", "Passed"], rows=rows)],
    )


def _shown(value: JsonValue) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), _SHOWN)


MODES = (
    Mode(
        name="algorithmic",
        title="Algorithms",
        about="Solves a recurrence, looks up classic algorithms' costs, and runs a function against cases.",
        input=Algorithm,
        solve=solve,
        example={"name": "merge sort", "recurrence": "T(n) = 2*T(n/2) + n", "claimed": "O(n log n)"},
        running=running,
    ),
)
