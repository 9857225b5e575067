from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.evidence.sentences import passages, sentences


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        ("en", ["Dr. Who paid $3.50 for it. ", "Some tools (e.g. saws) are sharp."]),
        ("de", ["Es gibt z. B. Äpfel für 1.234,56 Euro. ", "Das ist viel."]),
        ("en", ["It is an os.PathLike object. ", "So is this."]),
        ("zh", ["鸟会飞。", "鱼会游泳。"]),
        ("en", ["Bees 🐝 dance. ", "Ants 🐜 march."]),
    ],
)
def test_sentences_follow_the_language(language, parts):
    text = "".join(parts)
    assert [text[start:end] for start, end in sentences(text, language)] == [part.strip() for part in parts]


def test_a_sentence_that_leans_on_the_one_before_is_quoted_with_it():
    first, second = (
        "The arctic tern flies from pole to pole and back again each year.",
        "It sees more daylight than any other.",
    )
    text = f"{first} {second} Why? Follow these three steps in the order given:"
    assert [text[each.start : each.end] for each in passages(text, "en")] == [first, f"{first} {second}"]


def test_a_terse_sentence_is_quoted_with_the_one_after():
    text = "Range depends on the wind. A tern can cover five hundred kilometres in a single day."
    assert text in [text[each.start : each.end] for each in passages(text, "en")]


def test_an_open_bracket_does_not_make_a_longer_quote():
    text = "Terns fly far (and high. Gulls stay near the coast. Skuas rob them both. Owls keep out of it all."
    quotes = [text[each.start : each.end] for each in passages(text, "en")]
    assert quotes and all(quote.count(".") <= 2 for quote in quotes)


@given(st.text(alphabet='It is.?! aB(1)[]。é🐝"', max_size=300), st.sampled_from(["en", "de", "zh", "xx"]))
def test_spans_lie_in_order_and_no_quote_has_more_than_two_sentences(text, language):
    spans = sentences(text, language)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
    for passage in passages(text, language):
        assert 1 <= sum(passage.start <= start < passage.end for start, _ in spans) <= 2
