import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.loop import wait


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("sqrt(8)", "2*sqrt(2)"),
        ("2.8284271247", r"2\sqrt{2}"),
        ("0.30000000000000004", "0.3"),
        ("(x+1)^2", "x**2+2x+1"),
        ("(a+b)²", "a^2 + 2ab + b^2"),
        ("sin(x)^2 + cos(x)^2", "1"),
        (r"$\boxed{\frac{1}{2}}$", "50%"),
        (r"2\frac12", "2.5"),
        (r"\sqrt[3]{-8}", "−2"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("1,234", "1.234e3"),
        ("[1, -1]", r"\{-1, 1\}"),
        ("[sqrt(4)]", "x = 2"),
        ("y = 2x", "2x - y = 0"),
        ("5!", "120"),
        ("2²³", "2^23"),
        ("10⁻⁶", "0.000001"),
        ("2π", "2*pi"),
    ],
)
async def test_equal(real_sandbox, first, second):
    assert await real_sandbox.equivalent(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("listen", "silent"),
        ("no", "on"),
        ("5 cats", "5 acts"),
        ("A B C", "C B A"),
        ("2020-01-05", "2020-05-01"),
        ("1 1/2", "1/2"),
        ("0.333", "1/3"),
        ("0.333333", "0.333334"),
        ("1.234567 * 10^-20", "0"),
        ("10^30", "10^30 + 1"),
        ("10^-40", "0"),
        ("sqrt(x^2)", "x"),
        ("[1, 2]", "[2, 1]"),
        ("(0, 1)", "[0, 1]"),
        ("{1, 2}", "{1, 2, 3}"),
        ("x = 2", "y = 2"),
        ("1/0", "2/0"),
        ("9^9^9^9", "1"),
        ("print(True)", "exit()"),
        ("", ""),
        ("2²³", "256"),
        ("3/3/2024", "4/4/2024"),
        ("5 mm", "5 m^2"),
        ("0 K", "0 C"),
        ("f(g(x))", "g(f(x))"),
    ],
)
async def test_not_equal(real_sandbox, first, second):
    assert not await real_sandbox.equivalent(first, second)


@settings(max_examples=15)
@given(st.fractions(), st.text(max_size=20))
def test_a_fraction_equals_its_latex_and_no_words(real_sandbox, fraction, text):
    latex = rf"\frac{{{fraction.numerator}}}{{{fraction.denominator}}}"
    assert wait(real_sandbox.equivalent(latex, str(fraction)))
    assert not wait(real_sandbox.equivalent(latex, f"{text} word"))
