"""Numbers as modes work with them exactly, and show them. This module is light to import."""

import math
from collections.abc import Iterable
from fractions import Fraction

from deepthink.engine.modes.mode import wrong

# Thirds written as 0.33 fall short by this much.
_ROUNDING = Fraction(11, 1000)
_UNNOTICED = Fraction(1, 10**6)


def fraction(value: float) -> Fraction:
    """What was meant: 0.1 is a tenth, and 0.3333333333333333 a third."""
    simple = Fraction(value).limit_denominator(1000)
    return simple if float(simple) == value else Fraction(str(value))


def adds_up(shares: Iterable[Fraction]) -> bool:
    """To 1, but for rounding."""
    return abs(sum(shares, Fraction()) - 1) <= _ROUNDING


def distribution(shares: Iterable[float], field: str, warnings: list[str]) -> list[Fraction]:
    """Shares that miss 1 by rounding are scaled, with a warning."""
    exact = [fraction(share) for share in shares]
    total = sum(exact, Fraction())
    if not adds_up(exact):
        raise wrong(field, f"the probabilities add up to {figure(total)}, not 1")
    if abs(total - 1) > _UNNOTICED:
        warnings.append(f"The probabilities of {field} add up to {figure(total)}, and were scaled to 1.")
    return [share / total for share in exact]


def plain(value: Fraction) -> int | float:
    """For JSON. A whole number stays exact."""
    if value.denominator == 1:
        return int(value)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def figure(value: float | Fraction) -> str:
    """For a sentence, in which a probability has four digits."""
    number = plain(value) if isinstance(value, Fraction) else value
    return f"{number + 0.0:.4g}" if abs(number) < 0.999 else fine_figure(number)


def fine_figure(number: float) -> str:
    """For a table or an axis: six significant digits, but all those before the point."""
    if isinstance(number, int):
        return str(int(number))
    return f"{number:.0f}" if 1e5 <= abs(number) < 1e15 else f"{number + 0.0:.6g}"
