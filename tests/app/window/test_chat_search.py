"""Deep search in the Chat pane of the real window, with the scripted model."""

import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from deepthink.agent.chat.conversations import Conversations
from deepthink.app.window.chat.search.population import population
from deepthink.app.window.chat.search.tree import tree
from deepthink.app.window.chat.search.wording import critiques
from deepthink.app.window.widgets.differences import counts, of_patch, of_texts
from deepthink.engine.reasoning.deep.events import Compared, Decided, Entered, Scored
from deepthink.engine.reasoning.deep.profiles import Profiles
from deepthink.engine.reasoning.deep.record import SearchRecord
from deepthink.engine.reasoning.evolving.saved import SavedPrompts
from tests.app.window.chatting import Chat
from tests.app.window.driver import button_in, click, enter
from tests.app.window.searching import (
    QUESTION,
    choose,
    click_on,
    form_for,
    planned,
    script_a_search,
    searched,
    searcher,
)
from tests.support.loop import until


@pytest.fixture
def chat(window, scripted):
    script_a_search(scripted)
    return Chat(window)


def record_of(*events):
    record = SearchRecord()
    for event in events:
        record.take(event)
    return record


def entered(id, generation=0, *parents, kind="answer", branch=None):
    return Entered(
        id=id, kind=kind, generation=generation, text=id, origin="made", parents=parents, branch=branch
    )


async def test_a_search_waits_for_a_yes_and_an_impossible_one_is_refused(chat, scripted, window):
    form = await form_for(chat, "tournament")
    assert form.profile.value == "balanced" and not chat.composer.presets.isVisible()
    form.fields.controls["n"].setFocus()
    window.press(Qt.Key.Key_Backtab)
    assert form.saving.begin.hasFocus()
    enter(form.fields.controls["k"], "9")
    plan = await planned(chat)
    assert "cannot start" in plan.title.text() and not plan.start.isVisible()
    assert "make “Opponents”" in plan.words.text()
    click(plan.change)
    choose(form.profile, "quick")
    await planned(chat)
    assert plan.words.text().startswith("15 model calls in 4 rounds")
    window.press(Qt.Key.Key_Return)
    QTest.keyClick(plan.start, Qt.Key.Key_Return)
    window.press(Qt.Key.Key_Escape)
    assert not plan.isVisible() and chat.composer.draft.text == QUESTION
    await planned(chat)
    QTest.keyClicks(chat.composer.box, "x")
    assert not plan.isVisible() and not scripted.calls and not chat.pane.id
    chat.write("/remember I like tea")
    await until(lambda: chat.texts and "remember" in chat.texts[-1])
    assert not plan.isVisible() and not scripted.calls


async def test_a_tournament_fills_in_is_resumed_and_is_there_after_a_restart(
    chat, scripted, window, open_window, tmp_path
):
    answer, opened = searcher(), threading.Event()
    scripted.script["chat"] = lambda request: (len(scripted.calls) <= 8 or opened.wait()) and answer(request)
    form = await form_for(chat, "tournament")
    choose(form.profile, "quick")
    form.fields.controls["rubric"].setPlainText("Prefer the kinder one.")
    click(form.roles_fold.head)
    await until(lambda: form._showing.done())
    form.roles.role.select("judge")
    QTest.keyClicks(form.roles.model, "openai-compat:umpire")
    try:
        click((await planned(chat)).start)
        reply = await chat.begun()
        card = await until(lambda: reply.exhibits.search)
        await until(lambda: card.picture.chart.spots.get(("c1", 0)) and (card._work.search.decisions))
        window.press(Qt.Key.Key_Escape)
        await chat.replied()
    finally:
        opened.set()
    click(await until(lambda: button_in(reply, "Resume")))
    await chat.replied()
    assert reply.message.outcome.status == "done" and card.summary.text() == "7 candidates · 8 comparisons"
    judged = [call for call in scripted.calls if call["model"] == "umpire"]
    assert len(judged) == 8 and all("Prefer the kinder one." in str(call) for call in judged)
    shown, id = {key: (each.label, each.tone) for key, each in card.picture.chart.spots.items()}, chat.pane.id
    await window.close()

    chat = Chat(window := await open_window(**scripted.choice))
    await chat.open(id)
    card = await until(lambda: chat.last.exhibits.search)
    picture, entrant = card.picture, card.entrant
    assert {key: (each.label, each.tone) for key, each in picture.chart.spots.items()} == shown
    await until(picture.height)
    click_on(picture, ("c5", 1))
    assert entrant.title.text.startswith("Candidate c5") and "Drop the entry" in entrant.text.toPlainText()
    click(entrant.sides.buttons["changes"])
    await until(lambda: "line-through" in entrant.text.toHtml())
    click(entrant.sides.buttons["critiques"])
    assert entrant.text.toPlainText().count("generation 1") == 2
    window.press(Qt.Key.Key_Up)
    assert picture.picked[1] == 0 and entrant.title.text.startswith(f"Candidate {picture.picked[0]}")
    window.press(Qt.Key.Key_Escape)
    assert not entrant.isVisible()
    card.export_to(str(tmp_path / "out"))
    await until(card.remark.isVisible)
    assert len((tmp_path / "out/comparisons.jsonl").read_text().splitlines()) == 8
    click(chat.last.retry)
    await until(chat.view.plan.isVisible)
    assert not chat.pane.replies


async def test_a_search_that_met_its_limit_goes_on_under_a_higher_one(chat, scripted, window):
    window.shell.resize(900, 600)
    form = await form_for(chat, "tournament")
    choose(form.profile, "quick")
    click(form.limits_fold.head)
    enter(form.limits.fields["temperature"], "9")
    assert "(“Temperature”: " in (await planned(chat)).words.text()
    enter(form.limits.fields["temperature"], "0,5")
    enter(form.limits.fields["max_total_tokens"], "100 tokens")
    click((await planned(chat)).start)
    reply = await chat.replied()
    assert reply.message.outcome.status == "stopped" and len(scripted.calls) < 15
    click(chat.composer.options)
    form.limits.fields["max_total_tokens"].selectAll()
    QTest.keyClick(form.limits.fields["max_total_tokens"], Qt.Key.Key_Delete)
    click(chat.composer.options)
    click(await until(lambda: button_in(reply, "Resume")))
    await chat.replied()
    assert reply.message.outcome.status == "done" and len(scripted.calls) == 15
    card = reply.exhibits.search
    chat.thread.turn_page(-5)
    click_on(card.picture, ("c5", 1))
    await until(lambda: not card.entrant.text.visibleRegion().isEmpty())


async def test_a_profile_is_saved_chosen_and_deleted(chat, home):
    form = await form_for(chat, "branches")
    enter(form.fields.controls["iterations"], "2")
    click(form.fields.controls["code"])
    click(form.saving.begin)
    enter(form.saving.name, "paper")
    await until(lambda: "comes with Deepthink" in form.remark.text)
    enter(form.saving.name, "Short")
    await until(lambda: form.profile.value == "short")
    assert Profiles(home).get("short").options["branches"]["iterations"] == 2
    enter(form.fields.controls["iterations"], "3")
    click(form.fields.controls["code"])
    await until(lambda: form.profile.value == "" and not form.delete.isVisible())
    choose(form.profile, "short")
    await until(form.delete.isVisible)
    assert form.fields.controls["iterations"].value() == 2 and form.fields.controls["code"].isChecked()
    click(form.delete)
    click(form.delete)
    await until(lambda: form.profile.findData("short") < 0)
    assert "short" not in Profiles(home).names() and chat.pane.setup.search["iterations"] == 2


async def test_an_evolved_winner_is_saved_and_becomes_a_system_prompt(chat, scripted, home):
    card = await searched(chat, "evolve", population=2, generations=1, items=1, held_out=1)
    click(await until(lambda: card.saving.begin.isVisible() and card.saving.begin))
    enter(card.saving.name, "careful")
    await until(lambda: "Saved" in card.remark.text)
    chat.pane.new()
    click(chat.composer.options)
    await until(chat.view.options.saved.isVisible)
    choose(chat.view.options.saved, "careful")
    await until(lambda: chat.pane.setup.system)
    await chat.send("Hello")
    assert scripted.calls[-1]["messages"][0]["content"] == SavedPrompts(home).get("careful").text


async def test_a_setup_from_before_searches_and_the_agent_still_loads(engine):
    conversations = Conversations(engine)
    id = (await conversations.create()).id
    old = {"system": "Be brief.", "preset": "think", "strategy": "debate", "model": None, "think": False}
    await engine.database.write("UPDATE conversations SET setup = ?", json.dumps(old))
    setup = (await conversations.get(id)).setup
    assert setup.model_dump(include=set(old)) == old and not (setup.agent or setup.searches)


def test_a_population_is_ranked_with_its_lineage_and_fits_any_width():
    many = [entered(f"c{number}") for number in range(60)]
    chart = population(
        record_of(
            *many,
            Scored(generation=0, measure="score", scores={each.id: 0 for each in reversed(many)}),
            Decided(id="c59", generation=0, fate="kept"),
            entered("child", 1, "c58"),
        ),
        500,
    )
    spots = chart.spots
    assert (spots["c59", 0].label, spots["c58", 0].label, spots["child", 1].tone) == ("1", "2", "waiting")
    assert {(each.source, each.target, each.is_dashed) for each in chart.links} == {
        (("c59", 0), ("c59", 1), True),
        (("c58", 0), ("child", 1), False),
    }
    assert all(each.box.right() <= 500 and chart.at(each.box.center()) is each for each in spots.values())
    reached = [("c59", 0)]
    while (key := chart.beside(reached[-1], 1, 0)) != reached[-1]:
        reached.append(key)
    assert set(reached) == set(spots)


def test_a_replacing_strategy_goes_on_under_the_branch_that_it_replaces():
    spots = tree(
        record_of(
            *(entered(id, kind="strategy", branch=id) for id in ("s1", "s2")),
            entered("h1", 0, "s1", kind="hypothesis"),
            entered("old", 1, "s1", branch="s1"),
            Decided(id="s1", generation=1, fate="replaced"),
            entered("s3", 1, "s1", kind="strategy", branch="s3"),
            entered("new", 2, "s3", branch="s3"),
            Decided(id="new", generation=2, fate="chosen"),
        ),
        600,
    ).spots
    column = [each for each in spots.values() if each.box.x() == spots["s1", 0].box.x()]
    assert [(each.key[0], each.tone) for each in column] == [
        ("s1", "faded"),
        ("old", "faded"),
        ("s3", "plain"),
        ("new", "chosen"),
    ]
    assert spots["h1", 0].box.bottom() < spots["s2", 0].box.top()


def test_each_side_of_a_comparison_gets_its_own_critique():
    compared = Compared(
        path="p", generation=0, first="a", second="b", winner="second", by="judge", critiques=("Slow", "Fine")
    )
    search = record_of(entered("a"), entered("b"), compared)
    assert critiques(search, "a") == [("Lost to b · generation 0", "Slow")]
    assert critiques(search, "b") == [("Won against a · generation 0", "Fine")]


def test_in_a_diff_text_stays_text_and_a_dash_is_no_header():
    patch = "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n--- a comment\n+<img src=x>\n same\n"
    assert counts(patch) == (1, 1) and "<img" not in of_patch(patch) and "a/x" not in of_patch(patch)
    assert counts("--- /dev/null\n+++ b/empty\n") == (0, 0)
    marked = of_texts("Use <b> for a slow sort", "Use <b> for a quick sort")
    assert '"removed">slow<' in marked and '"added">quick<' in marked and "<b>" not in marked
