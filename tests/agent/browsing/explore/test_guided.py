"""Whole explorations under the guided policy: a real browser and encoders, and a scripted model."""

import asyncio
import json

import pytest

from deepthink.agent import explore, kinds
from deepthink.agent.browsing.explore.exploration import Exploration
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.journal.entry import read_entry
from deepthink.engine.errors import BrowserError, InputError, WorkerError
from deepthink.engine.web.manners import Manners
from tests.support import fieldnotes
from tests.support.fieldnotes import ARTICLES, page
from tests.support.loop import until
from tests.support.model import JSON, asked_for, last_words, refusal, reply
from tests.support.pdf import make_pdf
from tests.support.site import Response, Site

SENTENCES = {name: sentences for name, (_, *sentences) in ARTICLES.items()}


class TabCounter:
    most = 0

    def tabs(self, tabs):
        self.most = max(self.most, len(tabs))

    def frame(self, _jpeg):
        pass

    def pointer(self, *_):
        pass


def names(items):
    return [item.url.rpartition("/")[2].removesuffix(".html") for item in items]


def logged(exploration, words):
    return [line for _, line in exploration.record.log if words in line]


async def test_it_notes_what_is_on_topic_with_quotes_cut_from_the_stored_pages(exploring, engine):
    watcher = TabCounter()
    exploration = exploring(watcher, tabs=2)
    result = await exploration.go()
    assert (result.status, watcher.most) == ("done", 2)
    assert set(names(result.pages)) == {"", *ARTICLES}
    assert set(names(result.discoveries)) == set(ARTICLES) - {"soup", "knitting"}
    assert set(names(result.pages)[-2:]) == {"soup", "knitting"}
    for name, found in zip(names(result.discoveries), exploration.record.discoveries, strict=True):
        assert found.quote in SENTENCES[name] and found.quote == await engine.archive.quote(found.span)
        assert (result.entry.parent / "pictures" / result.run / f"{found.number}.jpg").stat().st_size > 1000
    assert logged(exploration, "run dry") and logged(exploration, "new ground")
    assert logged(exploration, "nothing left to read")
    assert {"curious", "absorbed"} <= {step.mood for step in exploration.record.steps}
    assert result.entry.with_suffix(".log").read_text().count("  Step ") == result.steps


async def test_what_the_model_invents_never_reaches_the_entry(exploring, scripted):
    honest = {SENTENCES["robins"][0]: "Robins navigate at night with a magnetic compass."}
    cut_off = {SENTENCES["turtles"][0]: "Young turtles navigate across"}
    scripted.script["note"] = lambda call: {
        "note": (honest | cut_off).get(last_words(call), "Animals navigate by Zorblat.")
    }
    sly = [
        "Why does Zorblat guide animals?",
        "They use 7 senses. Why?",
        "Since robins are blind, how do they?",
    ]
    scripted.script["closing"] = {"questions": [*sly, "How old can a robin get?"]}
    result = await exploring().go()
    text = result.entry.read_text()
    assert "Zorblat" not in text and "7 senses" not in text and "blind" not in text
    assert "- [ ] How old can a robin get?" in text
    assert {each.note for each in result.discoveries if each.note != each.quote} == set(honest.values())


async def test_it_needs_no_encoders_and_says_so(engine, tmp_path):
    folder = fieldnotes.write_to(tmp_path / "notes")
    result = await explore(fieldnotes.TOPIC, start=folder, policy="guided", engine=engine)
    assert len(result.discoveries) >= 5 and not {"soup", "knitting"} & set(names(result.discoveries))
    assert result.notices and all(notice in result.entry.read_text() for notice in result.notices[:1])
    assert (
        result.discoveries[0].link.startswith(f"{folder.as_uri()}/")
        and "#:~:text=" in result.discoveries[0].link
    )


async def test_bad_pages_are_survived_and_a_private_start_keeps_it_at_home(exploring, site):
    with Site({"/": page("Elsewhere")}) as elsewhere:
        paths = ["/gone", "/forbidden", "/paper", elsewhere.url, "/bees.html"]
        site.pages |= {
            "/": page("Start", links=[(path, f"How animals navigate, {n}") for n, path in enumerate(paths)]),
            "/index.html": lambda _: site.pages["/"],
            "/gone": Response(
                page("Gone", "Lost animals navigate to this page and find that it is gone."), 404
            ),
            "/robots.txt": Response(
                "User-agent: *\nDisallow: /forbidden", headers={"Content-Type": "text/plain"}
            ),
            "/paper": Response(make_pdf([SENTENCES["ants"][0]]), headers={"Content-Type": "text/html"}),
        }
        result = await exploring().go()
    assert (site.paths.count("/gone"), site.paths.count("/forbidden"), elsewhere.requests) == (2, 0, [])
    assert (result.status, set(names(result.discoveries))) == ("done", {"paper", "bees"})


async def test_with_no_start_it_searches_the_web(exploring, engine, site):
    found = {"query": {"search": [{"title": "Bees", "snippet": "How bees navigate"}]}}
    site.pages |= {
        "/w/api.php": Response(json.dumps(found), headers=JSON),
        "/wiki/Bees": site.pages["/bees.html"],
    }
    await engine.change_settings({"web.search_url": site.url})
    exploration = exploring(start=None, allow=[site.url], steps=3)
    result = await exploration.go()
    assert [step.action for step in exploration.record.steps] == ["search_web", "open", "note"]
    assert result.discoveries[0].quote == SENTENCES["bees"][0]


async def test_with_no_network_it_says_so_and_tours_the_manual(exploring):
    result = await exploring(start=None, steps=6).go()
    assert result.status == "done" and "own manual" in result.notices[0]
    assert "could not reach the web" in result.entry.read_text() and "animals" not in result.entry.name
    assert len(result.pages) > 1 and all("//manual-" in each.url for each in result.pages)


async def test_with_no_topic_it_picks_an_interest_and_can_be_steered(exploring):
    exploration = exploring(topic=None, steps=5)
    exploration.subscribe(lambda e: e.data.get("number") == 2 and e.type == "explore.step" and steer())

    def steer():
        exploration.steer("more about simmering leeks with potatoes")

    result = await exploration.go()
    first, steered = exploration.record.focuses
    assert first.interest in [title for title, *_ in ARTICLES.values()] and first.text.startswith("I want")
    assert steered.interest == "simmering leeks with potatoes"
    assert "soup" in names(result.discoveries)


async def test_a_long_run_writes_chapters_as_it_goes_and_opens_on_its_best(exploring, site):
    kinds = "salmon eels terns moths whales bats pigeons lobsters newts seals geese toads".split()  # noqa: SIM905
    for number in range(45):
        text = (
            f"{kinds[number].title()} are animals that navigate well on a long way home."
            if number < 12
            else ""
        )
        onward = [(f"/{number + 1}", "How animals navigate")]
        site.pages[f"/{number}"] = page(f"Part {number}", text, links=onward)
    site.pages["/45"] = page("The end")
    for number, sentence in enumerate(each[0] for each in SENTENCES.values()):
        site.pages[f"/{number + 20}"] = site.pages[f"/{number + 20}"].replace("<p></p>", f"<p>{sentence}</p>")
    exploration, drafts = exploring(start=f"{site.url}/0", steps=44), []
    exploration.subscribe(lambda e: e.type == "journal.written" and drafts.append(e.data["path"]))
    result = await exploration.go()
    assert [focus.after_step for focus in exploration.record.focuses] == [1, 21, 41]
    assert drafts == [str(result.entry)] * 2
    listing, text = read_entry(result.entry)
    best = text.partition("## Best findings")[2].partition("## Chapter 1")[0]
    assert (listing.status, best.count("\n- "), text.count("## Chapter")) == ("done", 5, 2)


async def test_it_waits_out_a_lost_network(exploring, site):
    def cut(_request):
        raise ConnectionError

    pages = dict(site.pages)
    exploration = exploring(until_stopped=True)

    def cut_once(event):
        if event.type == "explore.step" and event.data["number"] == 1:
            site.pages = dict.fromkeys([*pages, "/robots.txt"], cut)

    exploration.subscribe(cut_once)
    going = asyncio.ensure_future(exploration.go())
    await until(lambda: logged(exploration, "waiting for it"))
    site.pages = pages
    result = await going
    assert logged(exploration, "network is back") and set(names(result.pages)) == {"", *ARTICLES}


@pytest.mark.parametrize("limit", [{"minutes": 0.05}, {"max_calls": 3}])
async def test_a_budget_ends_it_with_an_entry(exploring, scripted, limit):
    if "minutes" in limit:
        scripted.script["note"] = scripted.hang
    result = await exploring(**limit).go()
    assert result.status == "done" and result.usage.calls == len(scripted.calls) <= 3
    assert result.entry.exists() and result.reason == ("time" if "minutes" in limit else "model_budget")


async def test_stop_ends_the_browser_during_a_model_call_and_a_second_skips_the_model(exploring, scripted):
    exploration = exploring()
    scripted.script["closing"] = scripted.hang
    going = asyncio.ensure_future(exploration.go())
    await until(lambda: exploration.record.discoveries)
    scripted.script["note"], calls = scripted.hang, len(scripted.calls)
    await until(lambda: "note" in map(asked_for, scripted.calls[calls:]))
    exploration.stop()
    await until(lambda: asked_for(scripted.calls[-1]) == "closing")
    assert exploration.browser is None and not going.done()
    exploration.stop()
    result = await going
    listing, text = read_entry(result.entry)
    assert (result.status, listing.status) == ("stopped", "stopped") and result.discoveries[0].quote in text


async def test_pause_drops_the_step_in_hand_and_resume_goes_on(exploring, scripted):
    exploration, answer = exploring(steps=7), scripted.script["pick"]
    scripted.script["pick"] = scripted.hang
    going = asyncio.ensure_future(exploration.go())
    await until(lambda: "pick" in map(asked_for, scripted.calls))
    taken = len(exploration.record.steps)
    await exploration.pause()
    assert (exploration.record.status, len(exploration.record.steps)) == ("paused", taken)
    scripted.script["pick"] = answer
    await exploration.resume()
    assert ((await going).status, len(exploration.record.steps)) == ("done", 7)


async def test_a_model_that_dies_fails_the_run_and_keeps_what_was_found(exploring, scripted):
    exploration = exploring()
    dead = dict.fromkeys(scripted.script, refusal(401, "No."))
    exploration.subscribe(lambda event: event.type == "explore.discovery" and scripted.script.update(dead))
    result = await exploration.go()
    assert result.status == "failed" and "key" in result.error
    assert result.discoveries[0].quote in result.entry.read_text()


async def test_a_model_that_says_nothing_is_survived(exploring, scripted):
    scripted.script = dict.fromkeys(scripted.script, reply(""))
    result = await exploring(steps=7).go()
    assert (result.status, result.steps) == ("done", 7) and result.discoveries
    assert "could not be used" in result.notices[0]


async def test_a_start_that_does_not_open_is_one_sentence(exploring, site):
    result = await exploring(start=f"{site.url}/nowhere").go()
    assert result.status == "failed" and "404" in result.error


@pytest.mark.parametrize(
    "wrong",
    [
        {"start": "no/such/folder"},
        {"start": "ftp://a.b"},
        {"start": "http://me:secret@127.0.0.1:9/"},
        {"steps": 0},
        {"language": "?"},
    ],
)
async def test_bad_options_make_no_run(engine, wrong):
    with pytest.raises(InputError):
        await explore("bees", engine=engine, **wrong)
    assert await engine.runs.listings() == []


async def test_no_browser_is_one_sentence(exploring, engine):
    await engine.change_settings({"browser.executable": "/no/such/chromium"})
    with pytest.raises(BrowserError, match="/no/such/chromium"):
        await exploring().go()


async def test_a_stopped_exploration_goes_on_to_new_pages_in_the_same_entry_and_is_retold(exploring, engine):
    first = exploring(steps=9)
    first.steer("less of knitting")
    first.subscribe(lambda _: len(first.record.steps) == 4 and first.stop())
    stopped = await first.go()
    second = await Exploration.resuming(engine, stopped.run)
    result = await second.go()
    assert (stopped.status, result.status, result.steps, result.entry) == (
        "stopped",
        "done",
        9,
        stopped.entry,
    )
    assert result.discoveries[: len(stopped.discoveries)] == stopped.discoveries != result.discoveries
    opened = [step.arguments["url"] for step in second.record.steps[5:] if step.action == "open"]
    assert opened and not {page.url for page in stopped.pages} & set(opened)
    assert second._expedition.leads.is_shunned("knitting") and read_entry(result.entry)[0].status == "done"
    told = []
    assert await kinds.replay(engine, await engine.runs.find(result.run), told.append) == result
    assert "Resumed." in told


async def test_a_resumed_exploration_finds_the_links_behind_pages_that_it_has_read(engine, site):
    site.pages |= {
        "/": page("Start", links=[("/animals", "How animals navigate")]),
        "/animals": page("Animals", links=[("/bees.html", "How bees navigate")]),
    }
    first = Exploration(engine, ExploreOptions(topic=fieldnotes.TOPIC, start=site.url, policy="guided"))
    first.subscribe(lambda _: len(first.record.steps) == 2 and first.stop())
    stopped = await first.go()
    assert names(stopped.pages) == ["", "animals"]
    second = await Exploration.resuming(engine, stopped.run)
    assert names((await second.go()).pages) == ["", "animals", "bees"]
    assert logged(second, "nothing left to read")


async def test_a_link_that_is_refused_in_one_spelling_is_opened_in_the_other(engine, site):
    secure = site.url.replace("http:", "https:")
    links = [(f"{secure}/bees.html", "More"), ("/bees.html", "How animals navigate")]
    site.pages["/"] = page("Start", links=links)
    result = await explore(fieldnotes.TOPIC, start=site.url, policy="guided", steps=8, engine=engine)
    assert names(result.pages) == ["", "bees"]


async def test_it_rests_after_a_429_and_passes_over_a_page_that_a_worker_fails_on(engine, site, monkeypatch):
    rests, call = [], engine.parser.call

    async def failing(job, **manner):
        if "Unreadable" in repr(getattr(job, "args", ""))[:2000] and job.func.__name__ == "study":
            raise WorkerError("The parser worker missed its deadline.")
        return await call(job, **manner)

    monkeypatch.setattr(Manners, "rest", lambda _self, origin, seconds: rests.append((str(origin), seconds)))
    monkeypatch.setattr(engine.parser, "call", failing, raising=False)
    links = [
        (f"/{name}", f"How animals navigate, {name}") for name in ("busy", "huge", "wiki/Bee.js", "bee.js")
    ]
    site.pages |= {
        "/": page("Start", links=links),
        "/busy": Response("Slow down", 429),
        "/huge": page("Unreadable"),
        "/wiki/Bee.js": page("A library"),
    }
    result = await explore(fieldnotes.TOPIC, start=site.url, policy="guided", steps=12, engine=engine)
    assert (result.status, names(result.pages)) == ("done", ["", "Bee.js"])
    assert rests[0] == (site.url, 15) and "/huge" in site.paths and "/bee.js" not in site.paths
