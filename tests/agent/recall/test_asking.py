"""Questions to a journal, with the real encoders and a scripted model."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from deepthink.agent.journal.writing import save_entry
from deepthink.agent.recall.asking import ask_journal
from deepthink.agent.recall.digest import write_digest
from deepthink.agent.recall.questions import asks_the_journal, without_the_journal
from deepthink.agent.schedule.watch.changes import changes_between
from deepthink.agent.schedule.watch.entry import Findings, Version, draft_of
from deepthink.engine.errors import InputError
from deepthink.engine.runs.budget import Budget
from tests.support.entries import SITE, explored
from tests.support.fieldnotes import ARTICLES
from tests.support.model import refusal

TURTLES = "How many miles of ocean do young turtles cross?"


def claiming(scripted, text):
    scripted.script = defaultdict(lambda: {"claims": [{"passage": 1, "claim": text}]})


async def test_an_answer_cites_the_stored_page_and_the_entry_that_read_it(engine, scripted):
    entry = await explored(engine, "how animals navigate", "robins", "turtles")
    await explored(engine, "soup", "soup")
    claiming(scripted, said := "Young turtles navigate across 9,000 miles of ocean.")
    result = await ask_journal(engine, TURTLES)
    assert (result.status, result.answer, result.usage.calls) == ("done", f"{said} [1]", 1)
    ((evidence,),) = (claim.evidence for claim in result.claims)
    assert evidence.quote == ARTICLES["turtles"][1] == await engine.archive.quote(evidence.span)
    assert [(each.id, each.url) for each in result.sources] == [(evidence.source, f"{SITE}/turtles.html")]
    assert [each.path for each in result.entries] == [entry]


@pytest.mark.parametrize("is_down", [False, True])
async def test_the_passage_stands_if_the_model_invents_or_is_down(engine, scripted, is_down):
    await explored(engine, "how animals navigate", "turtles")
    claiming(scripted, "Young turtles navigate across 4,000 miles of ocean.")
    if is_down:
        scripted.script = defaultdict(lambda: refusal(401, "No."))
    result = await ask_journal(engine, TURTLES)
    assert (result.answer, bool(result.notices)) == (f"{ARTICLES['turtles'][1]} [1]", is_down)


async def test_it_draws_on_what_was_read_but_not_noted_and_on_the_users_own_notes(engine):
    await explored(engine, "how animals navigate", "turtles")
    note = engine.journal_folder / "garden.md"
    note.write_text("# Garden\n\nThe spare key is under the blue flowerpot by the shed.\n")
    result = await ask_journal(engine, "Which beach do adult turtles navigate back to?", max_calls=0)
    assert result.claims[0].text == ARTICLES["turtles"][2]
    result = await ask_journal(engine, "According to my notes, where is the spare key?", max_calls=0)
    assert "blue flowerpot" in result.answer
    assert (result.sources[0].own, result.entries[0].path) == (True, note)
    assert ARTICLES["turtles"][1] in (await ask_journal(engine, "What have I read lately?")).answer


async def test_newer_notes_do_not_hide_what_was_read_lately(engine):
    await explored(engine, "how animals navigate", "turtles")
    for number in range(10):
        (engine.journal_folder / f"{number}.md").write_text("---\ncreated: 2100-01-01\n---\nBuy milk.\n")
    assert ARTICLES["turtles"][1] in (await ask_journal(engine, "What have I read lately?")).answer


async def test_an_open_question_is_not_answered_by_the_line_below_it(engine):
    engine.journal_folder.mkdir(exist_ok=True)
    question = "When does the boiler warranty expire?"
    (engine.journal_folder / "home.md").write_text(f"# Home\n\n- [ ] {question}\n- [ ] Call Ada on Monday\n")
    assert not (await ask_journal(engine, question, max_calls=0)).claims


async def test_a_watched_page_answers_as_it_last_was(engine):
    url, pages = f"{SITE}/museum", [f"The entry fee is {fee} euros for adults." for fee in (12, 15, 18)]
    for texts in pairwise(pages):
        run, now = engine.runs.new(Budget()), datetime.now(UTC)
        async with engine.runs.owned(run, "watch", "Museum"):
            kept = [Version(await engine.archive.keep_text(each, run=run.id, url=url), now) for each in texts]
            changes = changes_between(*texts, "", "en")
            await save_entry(engine, run, draft_of(Findings("", "en", url, "Museum", *kept, changes, [])))
        await run.settle()
    for question in ("What is the entry fee for adults?", "What have I read lately?"):
        assert (await ask_journal(engine, question, max_calls=0)).answer == f"{pages[-1]} [1]"
    assert (await write_digest(engine)).discoveries == 1


async def test_what_it_does_not_hold_costs_no_model_call(engine, scripted):
    answers = [await ask_journal(engine, TURTLES)]
    entry = await explored(engine, "how animals navigate", "robins", "turtles")
    for question in (
        "How many eggs do turtles lay?",
        "How do pigeons navigate?",
        'C++ "AND" (*',
        "长城有多长",
    ):
        answers.append(await ask_journal(engine, question, language="en"))
    entry.unlink()
    answers.append(await ask_journal(engine, TURTLES))
    assert {(each.status, each.answer) for each in answers} == {
        ("done", "The journal holds nothing on that.")
    }
    assert not scripted.calls and not any(each.claims or each.entries for each in answers)
    with pytest.raises(InputError):
        await ask_journal(engine, " \n")


@pytest.mark.parametrize(
    ("message", "language", "subject"),
    [
        ("What does my journal say about dung beetles?", "en", "dung beetles"),
        ("According to my notes, how far do turtles swim?", "en", "how far do turtles swim?"),
        ("Have I read anything on C++", "en", "C++"),
        ("What have I read lately?", "en", ""),
        ("Was steht in meinem Journal über Bienen?", "de", "Bienen"),
        ("¿Qué he leído sobre las abejas?", "es", "abejas"),
        ("Write a poem for my journal", "en", None),
        ("Which journal should I submit to?", "en", None),
    ],
)
def test_a_question_to_the_journal_is_told_from_other_messages(message, language, subject):
    assert (without_the_journal(message, language) if asks_the_journal(message) else None) == subject
