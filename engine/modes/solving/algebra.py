"""Whether a claim in algebra or calculus follows from what is given: proved, refuted by a case, or unknown.

Trying numbers can only refute. A proof comes from z3 for polynomials, or from sympy. A claim is held only to
values at which it has a meaning, so `x/x = 1` passes.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import z3

from deepthink.engine.errors import InputError
from deepthink.engine.modes.solving import expressions
from deepthink.engine.modes.solving.formulas import Translator, value_in
from deepthink.engine.modes.solving.logic import Language
from deepthink.engine.modes.solving.refuting import counterexample
from deepthink.engine.modes.solving.satisfying import Checker
from deepthink.engine.modes.solving.sides import GIVES_UP, Sides
from deepthink.engine.modes.solving.simplifying import is_proved
from deepthink.engine.modes.solving.syntax import COMPARISONS, QUANTIFIERS, Term

Claim = tuple[str, Term]

_WHOLE = ("integer", "natural")


@dataclass(frozen=True)
class Verdict:
    holds: bool | None
    counterexample: dict[str, bool | int | float | str] | None = None


def is_algebraic(term: Term) -> bool:
    """Whether it is comparisons of known functions, joined by logic."""
    if term.kind in expressions.CONNECTIVES:
        return all(map(is_algebraic, term.parts))
    calls = (each.text for each in term.walk() if each.kind == "call")
    return term.kind in COMPARISONS and all(map(expressions.is_function, calls))


class Algebra:
    """`kinds` and `imaginary_unit` are as for `Sides`."""

    def __init__(self, kinds: Mapping[str, str], imaginary_unit: str | None = None) -> None:
        self._kinds = kinds
        self._sides = Sides(kinds, imaginary_unit)

    def verdict(self, claim: Claim, given: Sequence[Claim] = ()) -> Verdict:
        claim = claim[0], _up_to_a_constant(claim[1])
        for field, term in [claim, *given]:
            self._sides.read(term, field)
        term, conditions = claim[1], [each for _, each in given]
        names = list(dict.fromkeys(name for each in [term, *conditions] for name in each.names()))
        names = [name for name in names if name not in self._sides.constants]
        for way in (self._by_trying, self._by_z3, self._by_simplifying):
            with suppress(InputError, *GIVES_UP):
                if found := way(term, conditions, names):
                    return found
        return Verdict(None)

    def entails(self, grounds: Sequence[Claim], claim: Claim) -> bool | None:
        """What is not algebra goes to logic, which knows too little of numbers to refute by them."""
        sentences = [*grounds, claim]
        if all(is_algebraic(term) for _, term in sentences):
            return self.verdict(claim, grounds).holds
        if not (formulas := self._in_logic(sentences)):
            return None
        follows = Checker(seconds=3).follows(formulas[-1], *formulas[:-1])
        parts = (part for _, term in sentences for part in term.walk())
        return follows or (None if any(map(self._is_mathematics, parts)) else follows)

    def clash(self, claims: Sequence[Claim]) -> list[int]:
        """The fewest that cannot all hold, or none if logic and real arithmetic find no such."""
        formulas, checker = self._in_logic(claims), Checker(seconds=3)
        return checker.conflict(formulas).claims if formulas and checker.check(*formulas).impossible else []

    def _is_mathematics(self, term: Term) -> bool:
        if term.kind == "call":
            return expressions.is_function(term.text)
        is_variable = term.kind == "name" and self._kinds.get(term.text, "real") != "real"
        return is_variable or term.kind in ("number", "<", "<=", ">", ">=")

    def _in_logic(self, claims: Sequence[Claim]) -> list[Any]:
        """Empty if they cannot be put so. Quantifiers there range over all reals, and nothing else."""
        parts = [part for _, term in claims for part in term.walk()]
        if self._sides.is_complex or any(
            part.kind in QUANTIFIERS and part.text in self._kinds for part in parts
        ):
            return []
        try:
            return Language(claims).formulas
        except InputError:
            return []

    def _by_trying(self, term: Term, given: list[Term], names: list[str]) -> Verdict | None:
        case = counterexample(self._sides, term, given, names)
        return None if case is None else Verdict(False, case)

    def _by_simplifying(self, term: Term, given: list[Term], names: list[str]) -> Verdict | None:
        return Verdict(True) if is_proved(self._sides, term, given) else None

    def _by_z3(self, term: Term, given: list[Term], names: list[str]) -> Verdict | None:
        if self._sides.is_complex:
            return None
        kinds = {name: self._kinds.get(name) for name in names}
        symbols = {name: z3.Int(name) if kind in _WHOLE else z3.Real(name) for name, kind in kinds.items()}
        translator = Translator(symbols)
        known = [symbols[name] > 0 for name, kind in kinds.items() if kind == "positive"]
        known += [symbols[name] >= 0 for name, kind in kinds.items() if kind == "natural"]
        if any(
            each.text in ("sum", "count")
            for part in [term, *given]
            for each in part.walk()
            if each.kind == "call"
        ):
            return None
        known += [translator.formula(each, "") for each in given]
        known += [
            translator.quantity(side, "")[1]
            for each in term.walk()
            if each.kind in COMPARISONS
            for side in each.parts
        ]
        against = Checker(known, seconds=3).check(z3.Not(translator.formula(term, "")))
        if against.possible:
            return Verdict(False, {name: value_in(against.model, each) for name, each in symbols.items()})
        return Verdict(True) if against.impossible else None


def _up_to_a_constant(term: Term) -> Term:
    """An equation with an indefinite integral among its terms says that its sides have one derivative."""

    def variable_in(part: Term) -> Term | None:
        if part.kind == "call":
            return part.parts[1] if part.text == "integrate" and len(part.parts) == 2 else None
        inner = {"+": part.parts, "negative": part.parts, "*": part.parts, "/": part.parts[:1]}
        for each in inner.get(part.kind, ()):
            if variable := variable_in(each):
                others = (other for other in part.parts if other is not each)
                is_scaled = part.kind == "+" or not any(variable.text in other.names() for other in others)
                return variable if is_scaled else None
        return None

    if term.kind != "==" or not (variable := variable_in(term.parts[0]) or variable_in(term.parts[1])):
        return term
    return Term("==", tuple(Term("call", (side, variable), "diff") for side in term.parts))
