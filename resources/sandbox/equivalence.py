"""Whether two written expressions are equal. This runs inside the Python sandbox, as a program.

It has a parser of its own because sympy's evaluates the text, and reads any word as a product of letters.
Text that it cannot read raises, which the app takes for "not equal".
"""

import re
import string
from decimal import Decimal
from typing import Any, NamedTuple

import sympy

RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
REWRITES = {
    r"\\(left|right|boxed|displaystyle)\b|\\[,;! ()\[\]]|\\?\$|`": " ",
    r"\{,\}": ",",
    r"^\s*(-?\d{1,3}(,\d{3})+(\.\d+)?)\s*$": lambda found: found[1].replace(",", ""),
    r"\\[dt]frac": r"\\frac",
    r"\\frac\s*(\d)(\d)": r"\\frac{\1}{\2}",
    r"(?<![\d.^])(\d+)\s*(\\frac\{\d+\}\{\d+\})": r"(\1+\2)",
    r"\*\*": "^",
    r"\\cdot|\\times|[×·]": "*",
    r"\\div|÷": "/",
    "−": "-",
    "⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+": lambda found: f"^({found[0].translate(RAISED)})",
    "π": " pi ",
    "√": " sqrt ",
    "∞": " oo ",
    r"\b(math|Math|sympy|sp)\.": "",
    r"\\": " ",
}
TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3}(?!\d))?|[A-Za-z]+|\S")
# A date, an amount in a unit, and one unknown function of another.
NO_ARITHMETIC = re.compile(r"^\s*(\d+/\d+/\d+|[\d.]+ +[A-Za-z]{2,}|0 +[A-Za-z])\s*$|\b[fgh]\([fgh]\(")
BRACKETS = {"(": ")", "[": "]", "{": "}"}
CONSTANTS = {
    **dict.fromkeys(("pi", "PI"), sympy.pi),
    **dict.fromkeys(("e", "E"), sympy.E),
    **dict.fromkeys(("i", "I"), sympy.I),
    **dict.fromkeys(("oo", "inf", "infty", "Infinity"), sympy.oo),
    **{name: sympy.Symbol(name) for name in ("alpha", "beta", "theta", "phi", "omega")},
}
FUNCTIONS = {
    **{
        name: getattr(sympy, name) for name in ("sqrt", "cbrt", "exp", "log", "ln", "floor", "ceiling", "Abs")
    },
    **{
        name: getattr(sympy, name)
        for name in ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")
    },
    **{arc + name: getattr(sympy, f"a{name}") for name in ("sin", "cos", "tan") for arc in ("a", "arc")},
    **{name: getattr(sympy, name) for name in ("factorial", "binomial", "Rational")},
    "abs": sympy.Abs,
    "Fraction": sympy.Rational,
}
WORDS = {*CONSTANTS, *FUNCTIONS, "frac", "binom"}
LARGEST_EXPONENT = 10_000
# With fewer digits, a decimal means exactly what it says: 0.333 is not a third.
ROUNDED_DIGITS = 6
FLOAT_NOISE = sympy.Rational(1, 10**13)


class Group(NamedTuple):
    """A list, tuple or set, by its opening bracket; or the two sides of an equation, by `=`."""

    kind: str
    members: list[Any]


class Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = ["", *reversed(tokens)]

    def whole(self) -> Any:
        return self._members("[", "")

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in wanted else None

    def _members(self, kind: str, closing: str) -> Any:
        members = [self._equation()]
        while self._take(","):
            members.append(self._equation())
        if self._take(closing) is None:
            raise ValueError(f"Unexpected {self._tokens[-1]}")
        return members[0] if len(members) == 1 else Group(kind, members)

    def _equation(self) -> Any:
        left = self._sum()
        return Group("=", [left, self._sum()]) if self._take("=") else left

    def _sum(self) -> Any:
        total = self._product()
        while sign := self._take("+", "-"):
            total = scalar(total) + scalar(self._product()) * (1 if sign == "+" else -1)
        return total

    def _product(self) -> Any:
        product = self._signed()
        while True:
            if self._take("/"):
                product = scalar(product) / scalar(self._signed())
            elif self._take("*") or self._tokens[-1].isalpha() or self._tokens[-1] == "(":
                product = scalar(product) * scalar(self._signed())
            else:
                return product

    def _signed(self) -> Any:
        if sign := self._take("+", "-"):
            return scalar(self._signed()) * (1 if sign == "+" else -1)
        base = self._atom()
        if self._take("!"):
            base = sympy.factorial(modest(base))
        if self._take("%"):
            base = scalar(base) / 100
        return scalar(base) ** modest(self._signed()) if self._take("^") else base

    def _atom(self) -> Any:
        token = self._tokens.pop()
        if token in BRACKETS:
            return self._members(token, BRACKETS[token])
        if token in CONSTANTS:
            return CONSTANTS[token]
        if token in WORDS:
            return self._call(token)
        if len(token) == 1 and token in string.ascii_letters:
            return sympy.Symbol(token)
        # A leading zero belongs to a date or a code.
        if re.match(r"(?!0\d)\.?\d", token):
            return sympy.Rational(*Decimal(token).as_integer_ratio())
        raise ValueError(f"Unexpected {token}")

    def _call(self, name: str) -> Any:
        if name in ("frac", "binom"):
            upper, lower = scalar(self._atom()), scalar(self._atom())
            return upper / lower if name == "frac" else sympy.binomial(upper, lower)
        if name == "sqrt" and self._tokens[-1] == "[":
            degree = scalar(self._atom())
            return sympy.real_root(scalar(self._atom()), degree)
        bracketed = self._tokens[-1] in BRACKETS
        given = self._atom()
        if not bracketed and (self._tokens[-1] == "^" or self._tokens[-1].isalpha()):
            raise ValueError(f"It is unclear where the argument of {name} ends")
        return FUNCTIONS[name](*(given.members if isinstance(given, Group) else [given]))


def scalar(value: Any) -> Any:
    if isinstance(value, Group):
        raise ValueError("Arithmetic on a list")
    return value


def modest(value: Any) -> Any:
    if scalar(value).is_number and abs(value) > LARGEST_EXPONENT:
        raise ValueError("Too large to work out")
    return value


def tokenize(text: str) -> list[str]:
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    tokens: list[str] = TOKEN.findall(text)
    if NO_ARITHMETIC.search(text) and tokens[-1] not in CONSTANTS:
        raise ValueError("No arithmetic")
    if len(tokens) > 1 and all(token.isalpha() and token not in WORDS for token in tokens):
        raise ValueError("Words, or letters in an order")
    return tokens


def split_products(tokens: list[str], variables: set[str]) -> list[str]:
    """`ab` is a product only if `a` and `b` are known as variables."""
    return [
        part
        for token in tokens
        for part in (token if token not in WORDS and set(token) <= variables else [token])
    ]


def rounded_decimals(tokens: list[str]) -> list[tuple[Any, Any]]:
    """Each decimal that is long enough to be a rounded value, and the step of its last digit."""
    found = []
    for token in tokens:
        if re.match(rf"\d*\.\d{{{ROUNDED_DIGITS}}}", token):
            _, digits, exponent = Decimal(token).as_tuple()
            if len(digits) >= ROUNDED_DIGITS:
                value = sympy.Rational(*Decimal(token).as_integer_ratio())
                found.append((value, max(sympy.Integer(10) ** exponent, value * FLOAT_NOISE)))
    return found


class Comparison:
    def __init__(self, rounded: list[tuple[Any, Any]]) -> None:
        self._rounded = rounded

    def same(self, first: Any, second: Any) -> bool:
        if isinstance(first, Group) and isinstance(second, Group):
            return self._same_groups(first, second)
        if isinstance(second, Group):
            first, second = second, first
        if isinstance(first, Group):
            names_a_value = first.kind == "=" and isinstance(first.members[0], sympy.Symbol)
            return names_a_value and self.same(first.members[1], second)
        return self._same_scalars(first, second)

    def _same_groups(self, first: Group, second: Group) -> bool:
        kinds, ours, theirs = {first.kind, second.kind}, first.members, second.members
        if len(ours) != len(theirs):
            return False
        if kinds == {"="}:
            gap, other = (scalar(left) - scalar(right) for left, right in (ours, theirs))
            return all(map(self.same, ours, theirs)) or (not gap.is_number and self._either_sign(gap, other))
        if kinds in ({"{"}, {"{", "["}):
            return self._covers(ours, theirs) and self._covers(theirs, ours)
        return len(kinds) == 1 and all(map(self.same, ours, theirs))

    def _either_sign(self, first: Any, second: Any) -> bool:
        return self.same(first, second) or self.same(first, -second)

    def _covers(self, members: list[Any], others: list[Any]) -> bool:
        return all(any(self.same(member, other) for member in members) for other in others)

    def _same_scalars(self, first: Any, second: Any) -> bool:
        if first.has(sympy.nan, sympy.zoo) or second.has(sympy.nan, sympy.zoo):
            return False
        if first == second:
            return True
        difference = first - second
        if first.is_number and second.is_number and self._within_rounding(difference, first):
            return True
        # One arbitrary point tells most unequal pairs apart, far faster than simplifying does.
        letters = sorted(difference.free_symbols, key=str)
        point = {letter: sympy.Rational(17 + 6 * place, 13) for place, letter in enumerate(letters)}
        gap = abs(difference.subs(point).evalf(30))
        if gap.is_comparable and gap > 1e-25:
            return False
        return sympy.expand(difference) == 0 or difference.equals(0) is True

    def _within_rounding(self, difference: Any, number: Any) -> bool:
        gap, size = abs(difference.evalf(30)), abs(number.evalf(30))
        return any(gap < 0.99 * step * min(1, size / value) for value, step in self._rounded)


def equivalent(first: str, second: str) -> bool:
    sides = tokenize(first), tokenize(second)
    tokens = [*sides[0], *sides[1]]
    variables = {*"xyz", *(token for token in tokens if len(token) == 1 and token.isalpha())}
    values = (Parser(split_products(side, variables)).whole() for side in sides)
    return Comparison(rounded_decimals(tokens)).same(*values)
