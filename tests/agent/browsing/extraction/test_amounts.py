from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.browsing.extraction.amounts import amounts_in, decimal_mark, written_like


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.234,56 €", "1234.56 EUR"),
        ("$1,234.56", "1234.56 USD"),
        ("1\u202f234,56\u00a0€", "1234.56 EUR"),
        ("CHF 1'234.50", "1234.50 CHF"),
        ("EUR 5,-", "5 EUR"),
        ("1.299 €", "1299 EUR"),
        ("₹1,23,456", "123456 INR"),
        ("$12 CAD", "12 CAD"),
        ("C$12", "12 CAD"),
        ("20 euros", "20 EUR"),
        ("−$5.00", "-5.00 USD"),
        ("$5 $7", "5 USD|7 USD"),
        ("5 € 7 €", "5 EUR|7 EUR"),
        ("$5-$7", "5 USD|7 USD"),
        ("2 for $7", "2 |7 USD"),
        ("Model 3 $700", "3 |700 USD"),
        ("version 1.2.3 of X200, on 24.12.2026", ""),
    ],
)
def test_amounts_are_read_as_written(text, expected):
    assert "|".join(f"{each.value} {each.currency}" for each in amounts_in(text, "en")) == expected


def test_the_page_decides_what_is_ambiguous_and_else_the_language():
    assert amounts_in("1.799 €", "de", decimal_mark("also 4.50 €"))[0].value == Decimal("1.799")
    assert [amounts_in("1.799", code)[0].value for code in ("en", "de")] == [Decimal("1.799"), 1799]


@given(st.integers(0, 10**10), st.sampled_from([("$1.00", "."), ("1,00 €", ","), ("CHF 1.00", ".")]))
def test_what_is_written_reads_back(cents, style):
    value = Decimal(cents).scaleb(-2)
    text = written_like(style[0], value, "en", style[1])
    (amount,) = amounts_in(f"Only {text}.", "en")
    assert (amount.value, amount.end - amount.start) == (value, len(text))


@given(st.text("0123456789.,'- $€krUSD\u00a0", max_size=40))
def test_any_text_gives_amounts_that_do_not_overlap(text):
    edges = [at for each in amounts_in(text, "de") for at in (each.start, each.end)]
    assert edges == sorted(edges)
