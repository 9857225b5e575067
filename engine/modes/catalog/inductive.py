"""A general rule, held against the cases that it was drawn from."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from deepthink.engine.errors import InputError
from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Amount, Name, known
from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.modes.solving.statistics import wilson
from deepthink.engine.modes.solving.syntax import Formula, Term, parse
from deepthink.engine.modes.solving.wording import listed
from deepthink.engine.text import counted

Value = bool | Annotated[int, Field(ge=-(10**100), le=10**100)] | Amount | Name
_OUTCOMES = ("supporting", "counterexamples", "irrelevant", "undetermined")
_MOST_COLUMNS = 12


class Case(Part):
    name: Name | None = None
    values: dict[Name, Value] = Field(min_length=1, max_length=50)


class Induction(ModeInput):
    when: Formula | None = Field(None, description="Which cases the rule is about, such as `kind = swan`.")
    rule: Formula = Field(
        description="What holds for them, such as `colour = white` or `prime(n^2 + n + 41)`."
    )
    cases: list[Case] = Field(min_length=1, max_length=1000)


class _Condition:
    """Text is only compared with = and !=, without regard to case. A space in it is written as `_`."""

    def __init__(self, text: str, field: str, cases: list[Case]) -> None:
        self._field, self._term = field, parse(text, field)
        self._all = dict.fromkeys(name for case in cases for name in case.values)
        self._texts = {
            name for case in cases for name, value in case.values.items() if isinstance(value, str)
        }
        self.fields = [name for name in self._term.names() if name in self._all]
        self._check(self._term)

    def holds(self, case: Case) -> bool | None:
        """None where the case lacks a value that would decide, or the arithmetic has no result."""
        import sympy

        from deepthink.engine.modes.solving.expressions import built

        numbers = {
            name: int(value) if isinstance(value, bool) else value
            for name, value in case.values.items()
            if not isinstance(value, str)
        }

        def settled(term: Term) -> Term:
            if self._compares_text(term):
                return self._compared(term, case)
            term = replace(term, parts=tuple(map(settled, term.parts)))
            if term.kind == "call" and term.text == "prime" and len(term.parts) == 1:
                number = built(term.parts[0], self._field, numbers)
                return _truth(number.is_Integer and sympy.isprime(number) if number.is_number else None)
            return term

        try:
            value = built(Term("&", (settled(self._term), Term("true"))), self._field, numbers)
        except InputError as error:
            # A division by zero in one case says nothing about the rule. Other errors are the rule's own.
            if "cannot be worked out" not in str(error):
                raise
            return None
        return bool(value) if value in (sympy.true, sympy.false) else None

    def _compares_text(self, term: Term) -> bool:
        return (
            term.kind in ("==", "!=")
            and any(each.kind == "name" and each.text in self._texts for each in term.parts)
            and not any(each.parts for each in term.parts)
        )

    def _compared(self, term: Term, case: Case) -> Term:
        sides = [
            case.values.get(each.text) if each.text in self._all else each.text or each.kind
            for each in term.parts
        ]
        if any(side is None for side in sides):
            return _truth(None)
        left, right = (_bare(side) for side in sides)
        return _truth((left == right) == (term.kind == "=="))

    def _check(self, term: Term) -> None:
        if self._compares_text(term):
            return
        if term.kind == "name" and term.text != "pi":
            known(self._field, [term.text], self._all, "values of the cases")
            if term.text in self._texts:
                raise wrong(
                    self._field, f"{term.text} is text in a case, and can only be compared with = or !="
                )
        for part in term.parts:
            self._check(part)


def _bare(value: object) -> str:
    return "_".join(str(value).casefold().replace("-", " ").split())


def _truth(value: bool | None) -> Term:
    # No value can have this name, so it stays undecided.
    return Term("name", text=" unknown") if value is None else Term("true" if value else "false")


def solve(given: Induction) -> Solution:
    rule = _Condition(given.rule, "rule", given.cases)
    when = _Condition(given.when or "true", "when", given.cases)
    names = [case.name or f"case {number}" for number, case in enumerate(given.cases, 1)]
    outcomes = [_outcome(when.holds(case), rule, case) for case in given.cases]
    named = {
        kind: [name for name, each in zip(names, outcomes, strict=True) if each == kind] for kind in _OUTCOMES
    }
    held, failed = len(named["supporting"]), len(named["counterexamples"])
    interval = list(wilson(held, held + failed, 0.05)) if held + failed else None
    exceptions = _exceptions(given.cases, outcomes, rule)
    verdict = _verdict(held, named["counterexamples"])
    findings = [verdict, *(f"The counterexamples, and only they, have {each}." for each in exceptions)]
    if interval:
        low, high = interval
        findings.append(
            f"If the cases are a random sample, it holds for {low:.0%} to {high:.0%} (95% interval)."
        )
    undetermined = named["undetermined"]
    return Solution(
        result={
            "holds": not failed if held + failed else None,
            **named,
            "share": held / (held + failed) if held + failed else None,
            "interval": interval,
            "exceptions": exceptions,
        },
        summary=verdict,
        findings=findings,
        warnings=[f"The rule cannot be worked out for {listed(undetermined)}."] if undetermined else [],
        tables=[_table(given.cases, names, outcomes)],
    )


def _outcome(applies: bool | None, rule: _Condition, case: Case) -> str:
    if applies is False:
        return "irrelevant"
    if applies is None or (holds := rule.holds(case)) is None:
        return "undetermined"
    return "supporting" if holds else "counterexamples"


def _verdict(held: int, failed: list[str]) -> str:
    if failed:
        return f"The rule fails for {listed(failed)}, and holds in {counted(held, 'case')}."
    if held:
        return f"The rule holds in {counted(held, 'case')} and fails in none, which is no proof."
    return "No case puts the rule to the test."


def _exceptions(cases: list[Case], outcomes: list[str], rule: _Condition) -> list[str]:
    """Mill's method of difference: a value that sets the failures apart from the cases that hold."""
    held, failed = (
        [case.values for case, each in zip(cases, outcomes, strict=True) if each == kind]
        for kind in _OUTCOMES[:2]
    )
    fields = (
        [name for name in failed[0] if all(name in each for each in held + failed)] if held and failed else []
    )
    # That the failures differ in what the rule says is no news, unless that is all there is to them.
    fields = [name for name in fields if name not in rule.fields] or fields
    apart = (_apart(name, [each[name] for each in held], [each[name] for each in failed]) for name in fields)
    return [each for each in apart if each]


def _apart(name: str, held: list[Value], failed: list[Value]) -> str | None:
    good, bad = ([each for each in side if not isinstance(each, str | bool)] for side in (held, failed))
    if len(good + bad) == len(held + failed):
        if min(bad) > max(good):
            return f"{name} >= {figure(min(bad))}"
        return f"{name} <= {figure(max(bad))}" if max(bad) < min(good) else None
    values = set(map(_bare, failed))
    return f"{name} = {values.pop()}" if len(values) == 1 and values.isdisjoint(map(_bare, held)) else None


def _table(cases: list[Case], names: list[str], outcomes: list[str]) -> Table:
    fields = list(dict.fromkeys(name for case in cases for name in case.values))[:_MOST_COLUMNS]
    rows = [
        [name, *(case.values.get(each) for each in fields), outcome.removesuffix("s")]
        for name, case, outcome in zip(names, cases, outcomes, strict=True)
    ]
    return Table(title="Cases", header=["Case", *fields, "Outcome"], rows=rows)


MODES = (
    Mode(
        name="inductive",
        title="Induction",
        about="Holds a rule against its cases, and finds the counterexamples and what sets them apart.",
        input=Induction,
        solve=solve,
        example={
            "when": "kind = swan",
            "rule": "colour = white",
            "cases": [
                {"name": "Thames", "values": {"kind": "swan", "colour": "white", "region": "Europe"}},
                {"name": "Hudson", "values": {"kind": "swan", "colour": "white", "region": "America"}},
                {"name": "Perth", "values": {"kind": "swan", "colour": "black", "region": "Australia"}},
                {"name": "Tower", "values": {"kind": "raven", "colour": "black", "region": "Europe"}},
            ],
        },
    ),
)
