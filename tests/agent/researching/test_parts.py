"""The steps of the pipeline that are plain functions."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from deepthink.agent.researching.arithmetic import slip_in
from deepthink.agent.researching.credibility import Judge
from deepthink.agent.researching.passages import cut, plain
from deepthink.agent.researching.question import aspects_of, form_of
from deepthink.agent.researching.texts import Hit, Text
from deepthink.agent.researching.variety import diverse, grouped
from deepthink.engine.documents.document import Document


@pytest.mark.parametrize(
    ("question", "form", "aspects"),
    [
        (
            "Who built the Varn bridge and when did it open?",
            "answer",
            ["Who built the Varn bridge?", "when did it open? (Varn)"],
        ),
        ("Why do glaciers move?", "report", ["Why do glaciers move?"]),
        ("Please write a literature review of sleep and memory.", "review", ["sleep and memory"]),
        ("Compare oak, ash and elm in terms of cost", "comparison", ["oak cost", "ash cost", "elm cost"]),
        ("Postgres vs SQLite", "comparison", ["Postgres", "SQLite"]),
        ("How many shares did Ash sell?", "answer", ["How many shares did Ash sell?"]),
        ("Summarise notes.txt", "report", []),
        ("Summarise these papers", "report", []),
        ("Should I buy Acme stock?", "stock", ["Should I buy Acme stock?"]),
        ("How long does fish stock keep?", "answer", ["How long does fish stock keep?"]),
    ],
)
def test_the_question_tells_the_form_and_what_to_look_for(question, form, aspects):
    assert (form_of(question, "en"), aspects_of(question, form, "en")) == (form, aspects)


def test_a_text_is_cut_into_sentences_items_and_rows():
    text = (
        "# Owls\n\nBarn owls hunt by ear, even when the night is quite without\nlight.[3] "
        "They eat **voles**.\n\n"
        "- Tawny owls hoot\n- See [the list](a.html)\n\nWeight: 300 g\nSpan: 90 cm\n\n"
        "| Owl | Eggs |\n| --- | --- |\n| Barn | 5 |\n\nAsh, A. Owls of the world."
    )
    pieces = cut(text, [(text.index("Ash"), len(text))], ["owls"], "en").pieces
    hunting = "Barn owls hunt by ear, even when the night is quite without light."
    assert [piece.said for piece in pieces] == [
        *(hunting, f"{hunting} They eat voles.", "Tawny owls hoot", "See the list"),
        *("Weight: 300 g", "Span: 90 cm", "Owl: Barn; Eggs: 5"),
    ]


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *"|#>-.`\n\n \t",
                "It is so. ",
                "Why? ",
                "\n```\n",
                "# Myths: 3\n",
                "Owls hoot ",
                "[1]",
                "鳥が飛ぶ。",
                "😀",
                "x" * 800,
            ]
        )
    )
)
def test_whatever_is_cut_is_the_texts_own(parts):
    text = "the and of " + "".join(parts)
    for piece in cut(text, (), ["owls"], "en").pieces:
        quote = text[piece.start : piece.end]
        assert quote == quote.strip() != "" and len(quote) <= 700
        assert piece.header or piece.said in (plain(quote), " ".join(quote.split()))


def judged(url, text="Words. " * 100, title="A page", **options):
    usual = {"least": 45, "academic": False, "trust": (), "distrust": (), "shipped": True}
    return Judge(**usual | options).judge(url, Document(title, text, "html"))


def test_credibility_follows_the_site_and_the_page():
    sites = ("www.nature.com", "cs.ox.ac.uk", "en.wikipedia.org", "a.example", "x.medium.com", "quora.com")
    verdicts = [judged(f"https://{site}/a") for site in sites]
    assert [each.score for each in verdicts] == sorted({each.score for each in verdicts}, reverse=True)
    assert [bool(each.rejection) for each in verdicts] == [False] * 4 + [True] * 2
    assert judged("https://nature.com.example/a").score == judged("https://a.example/a").score
    assert judged("https://docs.a.example/install", "Run it.").score > judged("https://a.example/a").score


def test_the_users_lists_extend_or_replace_ours():
    assert judged("https://quora.com/a", trust=["quora.com"]).rejection is None
    assert judged("https://www.nature.com/a", distrust=["*.nature.com"]).rejection
    assert judged("https://quora.com/a", shipped=False).score == judged("https://a.example/a").score
    academic = [judged(url, academic=True).rejection for url in ("https://arxiv.org/a", "https://bbc.com/a")]
    assert academic == [None, "it is not academic"]


@pytest.mark.parametrize(
    ("sentence", "slip"),
    [
        ("Sales rose from 50 to 75 million, an increase of 30%.", "its numbers give 50%, not 30%"),
        ("Sales rose from $50 to $75, an increase of 50 percent.", None),
        ("Sales rose by 30% from 1990 to 2000.", None),
        ("In all, 30 of 120 patients (40%) recovered.", "its numbers give 25%, not 40%"),
        ("The rate rose from 5% to 7%.", None),
    ],
)
def test_stated_percentages_are_worked_out_again(sentence, slip):
    assert slip_in(sentence, "en") == slip


async def test_a_weaker_source_that_differs_beats_a_near_twin():
    async def no_encoder(_texts):
        return None

    said = {
        "Bees dance to show flowers.": 9,
        "Bees dance to show the flowers.": 8.5,
        "Scent guides foragers.": 6,
    }
    texts = [Text(0, "", "", Document("", each, "text"), cut(each, (), [], "en")) for each in said]
    hits = [Hit(text, text.cut.pieces[0], score) for text, score in zip(texts, said.values(), strict=True)]
    assert await diverse(SimpleNamespace(embed=no_encoder), hits, 2, "en") == [texts[0], texts[2]]


def test_what_is_alike_is_grouped():
    angles = np.array([0, 1.5, 0.1, 3, 1.4, 0.2])
    assert grouped(np.cos(angles[:, None] - angles), 3) == [[0, 2, 5], [1, 4], [3]]


def test_a_heading_with_a_no_break_space_is_not_quoted():
    (piece,) = cut("#\xa0The Varn bridge ##\n\nIt crosses the river Oste.", (), (), "en").pieces
    assert (piece.heading, piece.said) == ("The Varn bridge", "It crosses the river Oste.")


def test_a_table_right_after_another_has_its_own_header():
    text = (
        "| Owl | Eggs |\n| --- | --- |\n| Barn | 5 |\n| - | - |\n| Tawny | 3 |\n\n"
        "| Hawk | Span |\n| --- | --- |\n| Red | 90 |"
    )
    pieces = cut(text, (), (), "en").pieces
    assert [piece.said for piece in pieces] == [
        *("Owl: Barn; Eggs: 5", "Owl: Tawny; Eggs: 3"),
        "Hawk: Red; Span: 90",
    ]
    assert text[slice(*pieces[-1].header)] == "| Hawk | Span |"


@pytest.mark.parametrize(
    ("top", "said"),
    [
        ("| Tawny | 3 |", "Owl: Snowy; Eggs: 7"),
        ("| Tawny | 3 |\n| --- | --- |", "Owl: Snowy; Eggs: 7"),
        ("| Pairs | 2030 |\n| --- | --- |", "Pairs: Snowy; 2030: 7"),
    ],
)
def test_a_table_that_goes_on_after_a_break_keeps_its_header(top, said):
    text = f"| Owl | Eggs |\n| --- | --- |\n| Barn | 5 |\n\n{top}\n| Snowy | 7 |"
    assert cut(text, (), (), "en").pieces[-1].said == said
