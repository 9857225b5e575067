"""Recursion: a problem split into smaller ones, or a function that calls itself."""

import re
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from deepthink.engine.modes.diagram import Diagram, Edge, Node
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Name, Names, Text, distinct, known, one_word
from deepthink.engine.modes.solving.graphs import Graph, round_trip
from deepthink.engine.modes.solving.syntax import Formula
from deepthink.engine.modes.solving.wording import assigned, label, listed
from deepthink.engine.text import counted

if TYPE_CHECKING:
    from deepthink.engine.modes.solving.termination import Recursion, Verdict

Formulas = Annotated[list[Formula], Field(max_length=4)]
_MOST_LIMITS = 5


class Problem(Part):
    name: Name
    parts: Names = Field([], description="The problems that it is split into.")
    solution: Text | None = Field(None, description="How a base case, which has no parts, is solved.")
    size: float | None = Field(None, ge=0, description="If it is given, each part must be smaller.")


class Case(Part):
    when: Formula = Field("true", description="The first case whose condition holds is taken.")
    calls: list[Formulas] = Field(
        [], max_length=10, description="Each call's arguments. A base case has none."
    )


class Function(Part):
    arguments: list[Name] = Field(min_length=1, max_length=4, description="They are whole numbers.")
    domain: Formula = Field("true", description="What the arguments satisfy, such as n >= 0.")
    cases: list[Case] = Field(min_length=1, max_length=20)
    measure: Formulas = Field(
        [], description="What falls with each call, in lexicographic order. Else it is sought."
    )


class Decomposition(ModeInput):
    problems: list[Problem] = Field([], max_length=200, description="The first is the whole problem.")
    function: Function | None = None


def solve(given: Decomposition) -> Solution:
    if bool(given.problems) == bool(given.function):
        raise wrong("problems", "give either problems or a function")
    return _proved(given.function) if given.function else _split(given.problems)


def _split(given: list[Problem]) -> Solution:
    problems = dict(zip(distinct("problems.*.name", (each.name for each in given)), given, strict=True))
    for index, each in enumerate(given):
        known(f"problems.{index}.parts.*", each.parts, problems, "problems")
    graph, whole = Graph.of_needs({name: each.parts for name, each in problems.items()}), given[0].name
    needed = {whole, *graph.ancestors(whole)}
    order = [name for name in graph.order() if name in needed]
    leaves = [name for name in order if not problems[name].parts]
    unsolved = [name for name in leaves if not problems[name].solution]
    growing = [
        [each.name, part] for each in given for part in each.parts if not _shrinks(each, problems[part])
    ]
    unused = [name for name in problems if name not in needed]
    solves: dict[str, int] = {}
    for name in order:
        solves[name] = 1 + sum(solves[part] for part in problems[name].parts)
    cycles, depth = graph.cycles(10), graph.depths().get(whole)
    verdict = (
        f"The splitting of {whole} never ends."
        if depth is None
        else f"{whole} ends in {counted(len(leaves), 'base case')}, at depth {depth}, "
        f"with {len(unsolved) or 'none'} unsolved."
    )
    findings = [verdict]
    if solves.get(whole, 0) > len(order):
        findings.append(f"Keeping results would cut {solves[whole]:,} problems to solve to {len(order)}.")
    rows = [[name, ", ".join(problems[name].parts), problems[name].solution] for name in order]
    return Solution(
        result={
            "terminates": depth is not None,
            "complete": depth is not None and not unsolved,
            "base_cases": leaves,
            "unsolved": unsolved,
            "depth": depth,
            "order": order,
            "solves": solves.get(whole),
            "not_smaller": growing,
            "cycles": cycles,
            "unused": unused,
        },
        summary=f"{verdict} Whether the parts add up to the whole was not checked.",
        findings=findings,
        warnings=[f"A problem is part of itself: {round_trip(each[::-1])}." for each in cycles]
        + [f"{name} has neither parts nor a solution." for name in unsolved]
        + [f"{part} is no smaller than {name}, of which it is a part." for name, part in growing]
        + ([f"{whole} does not need {listed(unused)}."] if unused else []),
        tables=[Table(title="In the order of solving", header=["Problem", "Parts", "Solution"], rows=rows)],
        diagrams=[_diagram(given, graph, {*unsolved, *graph.on_cycles()})],
    )


def _shrinks(whole: Problem, part: Problem) -> bool:
    return whole.size is None or part.size is None or part.size < whole.size


def _diagram(problems: list[Problem], graph: Graph, flawed: set[str]) -> Diagram:
    nodes = [
        Node(
            id=each.name,
            label=label(each.name),
            tone="bad" if each.name in flawed else "plain" if each.parts else "good",
        )
        for each in problems
    ]
    edges = [Edge(source=whole, target=part) for part, whole in graph.edges]
    return Diagram(title="The problem and its parts", nodes=nodes, edges=edges)


def _proved(function: Function) -> Solution:
    recursion = _recursion(function)
    conditions = " ".join([function.domain, *(each.when for each in function.cases)])
    limits = sorted({int(each) for each in re.findall(r"\b[0-9]{1,30}\b", conditions)})[-_MOST_LIMITS:]
    checks = {
        "Every input has a case": recursion.covers(),
        "Calls stay in the domain": recursion.stays_inside(),
    }
    repeats = recursion.repeats()
    measure = function.measure or (None if repeats.holds else recursion.found_measure(limits))
    if measure:
        written = [(each, f"function.measure.{index}") for index, each in enumerate(measure)]
        checks[f"Each call lowers {', then '.join(measure)}"] = recursion.falls(written)
    covers, stays, *falls = checks.values()
    terminates = False if repeats.holds else True if falls and falls[0].holds and stays.holds else None
    verdict = {
        True: f"The recursion always ends, since each call lowers {', then '.join(measure or [])}.",
        False: f"The recursion never ends for {_at(repeats)}, where it calls itself with the same arguments.",
        None: "The recursion was not shown to end.",
    }[terminates]
    dead = recursion.dead_cases()
    bases = [each.when for index, each in enumerate(function.cases) if not each.calls and index not in dead]
    warnings = [f"“{claim}” fails for {_at(each)}." for claim, each in checks.items() if each.holds is False]
    warnings += [f"“{claim}” could not be decided." for claim, each in checks.items() if each.holds is None]
    warnings += [f"Case {index + 1} is never taken." for index in dead]
    warnings += ["No base case is ever reached."] * (not bases)
    warnings += ["None of the usual measures falls with every call; give one."] * (
        not (measure or repeats.holds)
    )
    rows = [[claim, each.holds, _at(each)] for claim, each in checks.items()]
    return Solution(
        result={
            "terminates": terminates,
            "complete": covers.holds,
            "base_cases": bases,
            "stays_in_domain": stays.holds,
            "measure": measure,
            "counterexample": next((each.at for each in (repeats, *checks.values()) if each.at), None),
        },
        summary=verdict,
        findings=[verdict],
        warnings=warnings,
        tables=[Table(title="Checks", header=["Claim", "Holds", "Fails for"], rows=rows)],
    )


def _at(verdict: "Verdict") -> str:
    return assigned(dict(verdict.at)) if verdict.at else ""


def _recursion(function: Function) -> "Recursion":
    from deepthink.engine.modes.solving.termination import Recursion

    names = distinct("function.arguments.*", function.arguments)
    one_word("function.arguments", *names)
    cases = []
    for index, case in enumerate(function.cases):
        field = f"function.cases.{index}"
        if any(len(call) != len(names) for call in case.calls):
            raise wrong(f"{field}.calls", f"each call takes {counted(len(names), 'argument')}")
        calls = [
            [(each, f"{field}.calls.{number}") for each in call] for number, call in enumerate(case.calls)
        ]
        cases.append(((case.when, f"{field}.when"), calls))
    recursion = Recursion(names, (function.domain, "function.domain"), cases)
    if not recursion.has_inputs():
        raise wrong("function.domain", "no arguments satisfy it")
    return recursion


MODES = (
    Mode(
        name="recursive",
        title="Recursion",
        about="Checks that a decomposition reaches base cases, and proves that a recursive function ends.",
        input=Decomposition,
        solve=solve,
        example={
            "problems": [
                {"name": "move house", "parts": ["pack", "carry"]},
                {"name": "pack", "parts": ["get boxes"]},
                {"name": "carry", "solution": "Hire a van."},
                {"name": "get boxes", "solution": "Ask at the shop."},
            ]
        },
    ),
)
