import re

from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.schedule.watch.changes import changes_between
from deepthink.agent.schedule.watch.entry import Findings, summary_of
from deepthink.agent.schedule.watch.mattering import changes_that_matter
from deepthink.agent.schedule.watch.noise import is_outage
from deepthink.engine.progress import unreported
from tests.agent.schedule.watched_pages import BATHS, BY_MEANING, BY_RULES, CONFERENCE, PLANS, SHOP
from tests.support.engines import Borrowed


async def misjudged(engine, cases):
    wrong = []
    for page, question, edits, matters in cases:
        edited = re.sub("|".join(map(re.escape, edits)), lambda found, edits=edits: edits[found[0]], page)
        assert edited != page
        asked = {"title": page.partition("\n")[0], "question": question, "report": unreported}
        changes, _ = await changes_that_matter(
            engine, page, edited, language="de" if page is BATHS else "en", **asked
        )
        if bool(changes) != matters:
            wrong.append((question, edits))
    return wrong


async def test_values_and_noise_are_told_apart_with_no_encoders(engine):
    assert await misjudged(engine, BY_RULES) == []


async def test_other_words_for_the_question_are_understood(engine, real_encoders):
    engine.encoders = Borrowed(real_encoders)
    english = [case for case in BY_RULES if case[0] is not BATHS]
    assert await misjudged(engine, BY_MEANING + english) == []


def test_each_row_is_paired_with_what_it_was():
    edited = PLANS.replace("$5 ", "$12 ").replace("Pro | $12", "Pro | $30")
    changes = changes_between(PLANS, edited, "", "en")
    assert [[side.wording.split(", Seats")[0] for side in each.sides] for each in changes] == [
        ["Plan: Basic, Price: $5", "Plan: Basic, Price: $12"],
        ["Plan: Pro, Price: $12", "Plan: Pro, Price: $30"],
    ]


def test_a_page_that_was_not_read_in_full_is_an_outage():
    assert is_outage("", SHOP, is_doubted=False) and is_outage("# Blue kettle", SHOP, is_doubted=True)
    assert not is_outage("# Blue kettle", SHOP, is_doubted=False)
    assert not is_outage(SHOP, SHOP, is_doubted=True)


def test_a_small_page_that_only_mentions_an_outage_can_be_a_baseline():
    assert is_outage("", None, is_doubted=False) and is_outage("# Bad gateway", None, is_doubted=False)
    assert not is_outage("# Lamp\n\n$39\n\nSign in", None, is_doubted=True)
    assert not is_outage("# Maintenance\n\n5 May", None, is_doubted=False, question="When is maintenance?")


def test_a_notification_shows_where_long_sentences_differ():
    old = f"Parcels {'that are very heavy or ' * 9}fragile are sent within 3 days."
    changes = changes_between(old, old.replace("3", "8"), "", "en")
    assert summary_of(Findings("", "en", "", "", None, None, changes, ())) == (
        "Before: “…or fragile are sent within 3 days.” After: “…or fragile are sent within 8 days.”"
    )


LINES = st.lists(
    st.sampled_from((SHOP + PLANS + CONFERENCE).splitlines()) | st.text(max_size=20), max_size=12
)


@given(LINES.map("\n".join), LINES.map("\n".join))
def test_every_quote_is_a_span_of_its_version(old, new):
    assert changes_between(old, old, "", "en") == []
    for change in changes_between(old, new, "", "en"):
        for text, piece in ((old, change.before), (new, change.after)):
            assert piece is None or text[piece.start : piece.end] == piece.text
