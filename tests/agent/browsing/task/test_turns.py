"""The loop of a task, with the open policy."""

import asyncio
import json

import pytest

from deepthink.agent import do
from deepthink.agent.browsing.task.replies import Turn
from deepthink.agent.browsing.task.sites import is_same_site
from deepthink.agent.browsing.territory import addresses_in, from_anywhere
from deepthink.browser.tasks import eventually
from deepthink.engine.errors import InputError
from deepthink.engine.models.structured import parse
from tests.support.model import last_words
from tests.support.site import Site
from tests.support.tasks import click, done, playing, task_for, typing

SEARCH = """<form action=/found role=search><input name=q aria-label=Search></form>
<a href=/found>Onward</a> <button onclick="document.title = 'Pressed'">Press</button> <button>Next</button>"""


@pytest.fixture
def site():
    with Site({"/": SEARCH, "/found": "<p>The heron is 94 cm tall."}) as served:
        yield served


@pytest.mark.usefixtures("one_browser")
async def test_a_search_asks_nothing_and_a_site_in_the_goal_is_the_start(engine, scripted, site):
    scripted.script["do"] = playing(typing("Search", "heron", enter=True), done("94 cm"))
    result = await do(f"How tall is the heron on {site.url}?", engine=engine)
    assert (result.status, result.answer, result.confirmed, result.steps) == ("done", "94 cm", True, 3)
    assert "/found?q=heron" in site.paths


@pytest.mark.usefixtures("one_browser")
async def test_actions_of_one_reply_stop_when_the_page_changes(engine, scripted, site):
    scripted.script["do"] = playing([typing("Search", "x"), click("Onward"), click("Press")], done())
    task = task_for(engine, "Type x and go onward", site.url)
    result = await task.go()
    assert [step.action for step in task.record.steps] == ["open", "type", "click", "done"]
    assert (result.usage.calls, result.confirmed) == (2, True)


@pytest.mark.usefixtures("one_browser")
async def test_a_dead_button_is_not_pressed_for_ever(engine, scripted, site):
    scripted.script["do"] = playing(click("Next"))
    task = task_for(engine, "Go to the last page", site.url, steps=500)
    result = await task.go()
    assert (result.status, result.confirmed) == ("failed", False)
    assert result.steps < 10
    assert "not done again" in task.record.steps[-1].text


@pytest.mark.usefixtures("one_browser")
async def test_a_question_waits_for_the_user_and_the_reply_reaches_the_model(engine, scripted, site):
    scripted.script["do"] = playing({"action": "ask", "text": "Which bird?"}, done(achieved=False))
    task = task_for(engine, "Look up my bird", site.url, attended=True)
    going = asyncio.ensure_future(task.go())
    assert await eventually(lambda: task.record.question == "Which bird?", 60)
    task.steer("The grey heron")
    await going
    assert "The grey heron" in last_words(scripted.calls[-1])


@pytest.mark.usefixtures("one_browser")
async def test_a_model_that_sees_gets_a_screenshot_when_it_asks(engine, scripted, site):
    await engine.change_settings({"task.vision": True})
    scripted.script["do"] = playing({"action": "screenshot"}, done(achieved=False))
    await task_for(engine, "Look at it", site.url).go()
    assert ["data:image/jpeg" in json.dumps(call) for call in scripted.calls] == [False, True]


async def test_two_tasks_take_turns_with_a_profile(engine, scripted, site):
    scripted.script["do"] = playing(done(achieved=False))
    tasks = [task_for(engine, "Look", site.url) for _ in range(2)]
    results = await asyncio.gather(*(task.go() for task in tasks))
    assert [result.status for result in results] == ["done", "done"]
    assert sum(any("Waiting for" in notice for notice in result.notices) for result in results) == 1


@pytest.mark.usefixtures("one_browser")
async def test_a_dead_start_and_useless_replies_fail_with_a_sentence(engine, scripted, site):
    with Site() as closed:
        pass
    dead = await task_for(engine, "Look", closed.url).go()
    assert (dead.status, scripted.calls) == ("failed", [])
    scripted.script["do"] = "I would rather not."
    assert "could not be used" in (await task_for(engine, "Look", site.url).go()).error


@pytest.mark.parametrize(
    "wrong",
    [
        {"goal": " "},
        {"approve": "yes"},
        {"files": ["missing.txt"]},
        {"browser_profile": "../up"},
        {"start": "ftp://a"},
    ],
    ids=str,
)
async def test_bad_arguments_leave_no_run(engine, wrong):
    with pytest.raises(InputError):
        await do(**{"goal": "Look", **wrong}, engine=engine)
    assert await engine.runs.listings() == []


@pytest.mark.parametrize(
    "text",
    [
        '{"reason": "", "actions": [{"action": "click", "ref": 4, "text": null}]}',
        'Sure! ```json\n{"action": "click", "ref": "4"}\n```',
        '{"action": [{"click": {"ref": 4}}]}',
    ],
)
def test_a_reply_is_understood_in_the_forms_that_models_write(text):
    assert parse(Turn, text).actions == [{"action": "click", "ref": 4}]


def test_only_addresses_in_a_goal_name_sites():
    goal = "Mail notes.md and report.zip to ann@post.com, via shop.de (or http://localhost:81/a). Pay 3.50."
    assert addresses_in(goal) == ["https://shop.de", "http://localhost:81/a"]


@pytest.mark.parametrize("goal", ["Read {}", "Read {}.", "Read it (at {}), please", "Read “{}”"])
@pytest.mark.parametrize("url", ["https://a.example/wiki/Mercury_(planet)", "https://a.example/wiki/Mars"])
def test_an_address_keeps_the_bracket_that_it_opened(goal, url):
    assert addresses_in(goal.format(url)) == [url]


def test_a_site_is_the_same_in_punycode_and_a_folder_from_anywhere(tmp_path, monkeypatch):
    assert is_same_site("https://bücher.example:8443/a", "https://shop.xn--bcher-kva.example:8443")
    assert not is_same_site("straße.example", "strasse.example")
    (tmp_path / "pages").mkdir()
    monkeypatch.chdir(tmp_path)
    assert list(map(from_anywhere, ["pages", "shop.de"])) == [str(tmp_path / "pages"), "shop.de"]
