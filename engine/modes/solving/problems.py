"""Declared variables under constraints, as z3 sees them, and the best value of an objective."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

import z3

from deepthink.engine.modes.mode import wrong
from deepthink.engine.modes.solving.fields import one_word
from deepthink.engine.modes.solving.formulas import Translator, constant, rational, value_in
from deepthink.engine.modes.solving.numbers import fraction
from deepthink.engine.modes.solving.satisfying import Checker
from deepthink.engine.modes.solving.syntax import parse

if TYPE_CHECKING:
    from deepthink.engine.modes.catalog.constraints import Variables

MOST_VARIABLES = 200
_SORTS = {"integer": z3.Int, "real": z3.Real, "boolean": z3.Bool}
_HUGE = 10**40
_CLOSE = Fraction(1, 10**12)
_MOST_CLIMBS = 300
_ATTEMPT_SECONDS = 4.0

Values = dict[str, bool | int | float | str]


class Problem:
    """`claims` are the constraints, and then each group's demand to be distinct. `labels` are their texts."""

    def __init__(self, groups: Sequence["Variables"], constraints: Sequence[str], usual_type: str) -> None:
        self.variables: dict[str, Any] = {}
        self._codes: dict[str, int] = {}
        self._with_named_values: set[str] = set()
        ranges = [
            limit
            for index, group in enumerate(groups)
            for limit in self._declare(group, usual_type, f"variables.{index}")
        ]
        if len(self.variables) > MOST_VARIABLES:
            raise wrong("variables", f"there are at most {MOST_VARIABLES} names in all")
        if both := next((name for name in self._codes if name in self.variables), None):
            raise wrong("variables", f"{both!r} is both a variable and a value")
        self.translator = Translator(
            self.variables | {name: z3.IntVal(code) for name, code in self._codes.items()}
        )
        apart = [group.names for group in groups if group.distinct]
        self.labels = [*constraints, *(f"distinct({', '.join(names)})" for names in apart)]
        self.claims = [self.formula(text, f"constraints.{index}") for index, text in enumerate(constraints)]
        self.claims += [z3.Distinct([self.variables[name] for name in names]) for names in apart]
        self.checker = Checker(ranges)

    def formula(self, text: str, field: str) -> Any:
        return self.translator.formula(parse(text, field), field)

    def values(self, model: Any) -> Values:
        names = list(self._codes)
        values = {name: value_in(model, variable) for name, variable in self.variables.items()}
        return {
            name: names[int(value) - 1] if name in self._with_named_values else value
            for name, value in values.items()
        }

    def other_than(self, model: Any) -> Any:
        return z3.Or([each != model.eval(each, True) for each in self.variables.values()])

    def _declare(self, group: "Variables", usual_type: str, field: str) -> list[Any]:
        choices = [self._choice(value, f"{field}.values") for value in group.values]
        kind = group.type or (
            ("integer" if all(map(z3.is_int, choices)) else "real") if choices else usual_type
        )
        limits = []
        for name in group.names:
            one_word(f"{field}.names", name)
            if name in self.variables:
                raise wrong(f"{field}.names", f"{name!r} is declared twice")
            variable = self.variables[name] = _SORTS[kind](name)
            if any(isinstance(value, str) for value in group.values):
                self._with_named_values.add(name)
            if kind != "boolean":
                limits += [] if group.min is None else [variable >= constant(fraction(group.min))]
                limits += [] if group.max is None else [variable <= constant(fraction(group.max))]
                limits += [z3.Or([variable == each for each in choices])] if choices else []
        return limits

    def _choice(self, value: str | float, field: str) -> Any:
        """Named values count from 1 as they are first listed, so that `monday < tuesday`."""
        if not isinstance(value, str):
            return constant(fraction(value))
        one_word(field, value)
        return z3.IntVal(self._codes.setdefault(value, len(self._codes) + 1))


@dataclass(frozen=True)
class Optimum:
    """`model` is the best point that was found. An `unattained` value is approached and never reached."""

    status: Literal["optimal", "unattained", "unbounded", "unknown"]
    value: Fraction | None = None
    model: Any = None


class Maximiser:
    """z3's optimiser can be wrong off linear ground, so whatever it claims is checked by its plain solver."""

    def __init__(self, problem: Problem, objective: Any, claims: Sequence[Any]) -> None:
        self._problem, self._objective, self._claims = problem, objective, claims
        self._checker = problem.checker
        self._feasible = z3.And(*self._checker.background, *claims)

    def best(self, start: Any) -> Optimum:
        """`start` is any feasible model."""
        if self._problem.translator.is_linear:
            found = self._by_simplex()
        elif all(map(z3.is_real, self._problem.variables.values())):
            found = self._by_quantifiers()
        else:
            found = None
        return found or self._by_climbing(start)

    def _by_simplex(self) -> Optimum | None:
        optimiser = z3.Optimize()
        optimiser.set(timeout=max(1, self._checker.milliseconds()))
        optimiser.add(self._feasible)
        goal = optimiser.maximize(self._objective)
        if optimiser.check() != z3.sat:
            return None
        infinities, bound, _ = goal.upper_values()
        if rational(infinities) > 0:
            return Optimum("unbounded") if self._reaching(self._objective > _HUGE).possible else None
        return self._confirmed(bound)

    def _by_quantifiers(self) -> Optimum | None:
        """Polynomial problems over the reals are decidable, though only small ones in time."""
        variables, bound = list(self._problem.variables.values()), z3.FreshReal()
        capped = z3.ForAll(variables, z3.Implies(self._feasible, self._objective <= bound))
        is_capped = self._decided(capped)
        if is_capped is False:
            return Optimum("unbounded")
        lower = z3.FreshReal()
        is_least = z3.ForAll([lower], z3.Implies(z3.substitute(capped, (bound, lower)), lower >= bound))
        for query in (z3.And(capped, self._feasible, self._objective == bound), z3.And(capped, is_least)):
            if is_capped and (model := self._decided(query)):
                return self._confirmed(model.eval(bound, True))
        return None

    def _decided(self, formula: Any) -> Any:
        """A model, False, or None for unknown."""
        solver = z3.Solver()
        solver.set(timeout=max(1, self._checker.milliseconds(_ATTEMPT_SECONDS)))
        solver.add(formula)
        answer = solver.check()
        return solver.model() if answer == z3.sat else False if answer == z3.unsat else None

    def _confirmed(self, bound: Any) -> Optimum | None:
        if not self._reaching(self._objective > bound).impossible:
            return None
        at = self._reaching(self._objective == bound)
        if at.possible:
            return Optimum("optimal", rational(bound), at.model)
        is_near = at.impossible and self._reaching(self._objective > bound - constant(_CLOSE)).possible
        return Optimum("unattained", rational(bound)) if is_near else None

    def _by_climbing(self, model: Any) -> Optimum:
        """Strides double while they land and halve when they miss, until nothing better can exist."""
        stride = Fraction(1)
        for _ in range(_MOST_CLIMBS):
            value = model.eval(self._objective, True)
            leap = self._reaching(self._objective >= value + constant(stride))
            stride = stride * 2 if leap.possible else stride / 4
            better = leap if leap.possible else self._reaching(self._objective > value)
            if better.impossible:
                return Optimum("optimal", rational(value), model)
            if not better.possible or not _CLOSE < stride < _HUGE:
                break
            model = better.model
        return Optimum("unknown", rational(model.eval(self._objective, True)), model)

    def _reaching(self, goal: Any) -> Any:
        return self._checker.check(*self._claims, goal, seconds=_ATTEMPT_SECONDS)
