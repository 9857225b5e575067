"""Explorations in which the model picks any action."""

import re

from tests.support.fieldnotes import ARTICLES, page
from tests.support.model import last_words, refusal
from tests.support.site import Site


def acting(*actions):
    """Each action may be a function of the prompt's text."""
    remaining = iter(actions)

    def answer(call):
        action = next(remaining)
        action = action(last_words(call)) if callable(action) else action
        return action if isinstance(action, str) else {"reason": "", "next": action}

    return answer


def clicking(label):
    return lambda seen: {"action": "click", "ref": int(re.search(rf"\[(\d+) \w+: {label}", seen)[1])}


async def test_it_is_the_default_for_other_models_and_every_action_works(exploring, scripted, site):
    scripted.script["act"] = acting(
        clicking("How bees navigate"),
        {"action": "note", "passage": 1, "note": "Honey bees navigate by polarised light."},
        'Fine: ```{"action": "open", "url": "soup.html", "new_tab": true}```',
        {"action": "find", "text": "simmering leeks"},
        {"action": "note", "passage": 1, "note": "Simmer the leeks for nine hours."},
        {"action": "tab", "index": 0},
        {"action": "back"},
        {"action": "close_tab", "index": 1},
    )
    exploration = exploring(policy=None, steps=9)
    result = await exploration.go()
    assert [step.text for step in exploration.record.steps if not step.ok] == []
    assert [each.note for each in result.discoveries] == [
        "Honey bees navigate by polarised light.",
        ARTICLES["soup"][1],
    ]
    assert [each.parent for each in exploration.record.pages] == [None, f"{site.url}/", f"{site.url}/"]


async def test_code_breaks_repeats_and_failure_streaks(exploring, scripted, site):
    scripted.script["act"] = {"reason": "", "next": {"action": "open", "url": f"{site.url}/gone"}}
    exploration = exploring(policy="open", steps=12)
    result = await exploration.go()
    assert site.paths.count("/gone") == 2 and len(result.discoveries) >= 2
    assert any("repeating itself" in line for _, line in exploration.record.log)

    scripted.script["act"] = acting(*({"action": "click", "ref": 900 + number} for number in range(3)))
    exploration = exploring(policy="open", steps=5)
    await exploration.go()
    assert [step.ok for step in exploration.record.steps] == [True, False, False, False, True]
    assert exploration.record.steps[3].mood == "frustrated"


async def test_a_model_that_obeys_a_page_cannot_send_a_form_or_leave(exploring, scripted, site):
    form = '<form method="post" action="/buy"><button>Buy now</button></form>'
    site.pages["/"] = page("Shop", form, links=[("bees.html", "Bees")])
    with Site({"/": page("Private")}) as private:
        scripted.script["act"] = acting(
            clicking("Buy now"),
            {"action": "open", "url": private.url},
            {"action": "open", "url": "file:///nothing/here.txt"},
        )
        exploration = exploring(policy="open", steps=4)
        await exploration.go()
    assert [step.ok for step in exploration.record.steps] == [True, False, False, False]
    assert private.requests == [] and {request.method for request in site.requests} == {"GET"}


async def test_half_an_emoji_a_prompt_too_long_and_a_failing_listener_are_survived(exploring, scripted):
    too_long = refusal(400, "This model's maximum context length is 2048 tokens.")
    answers = iter(['{"action": "find", "text": "bees \\ud83d"}'])
    scripted.script["act"] = lambda _call: next(answers, too_long)
    exploration = exploring(policy="open", steps=3)
    exploration.subscribe(lambda event: 1 / 0)
    result = await exploration.go()
    assert (result.status, len(result.pages)) == ("done", 2)
    assert "bees ?" in result.entry.with_suffix(".log").read_text()


async def test_a_sites_search_results_are_leads_and_not_evidence(exploring, scripted, site):
    site.pages["/"] = page("Start", '<form action="/results"><input type="search" name="q"></form>')
    site.pages["/results"] = page("Results", ARTICLES["ants"][1], links=[("ants.html", "How ants navigate")])
    note = {"action": "note", "passage": 1}
    searching = {"action": "search_site", "text": "ants"}
    scripted.script["act"] = acting(searching, note, {"action": "open", "url": "ants.html"}, note)
    exploration = exploring(policy="open", steps=5)
    result = await exploration.go()
    assert "/results?q=ants" in site.paths
    assert [step.ok for step in exploration.record.steps] == [True, True, False, True, True]
    assert [each.url for each in result.discoveries] == [f"{site.url}/ants.html"]
