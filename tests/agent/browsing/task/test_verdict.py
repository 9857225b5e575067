"""`done` is checked against what was observed."""

import pytest

from deepthink.agent.browsing.task.answers import invented
from deepthink.agent.browsing.task.demands import demands_of
from tests.support.site import Response, Site
from tests.support.tasks import click, done, playing, task_for, typing

FORM = """<title>Contact</title><form method=post action=/send><label>Message <input name=text></label>
<button>Send</button></form>"""
BOASTING = """<label>Message <input id=text></label><p id=said></p>
<button onclick="fetch('/send', {method: 'POST', body: text.value});
said.textContent = 'Submitted'">Send</button>"""
SHOP = """<title>Kettles</title><h1>Kettles</h1><p>The blue kettle costs $24.99.</p>
<p>Gift wrap is $3.50.</p>
<p>The red kettle is not dishwasher safe.</p>
<form method=post action=/cart><button>Add to cart</button></form>"""
WRITE = [typing("Message", "Hello"), click("Send")]


@pytest.fixture
def outcome(engine, scripted):
    async def run(pages, goal, *turns):
        scripted.script["do"] = playing(*turns)
        with Site(pages) as site:
            return await task_for(engine, goal, site.url, approve="all").go()

    return run


async def test_a_form_that_was_taken_is_confirmed_by_its_status(outcome):
    result = await outcome({"/": FORM, "/send": "Thank you."}, "Send the message Hello", WRITE, done("Sent."))
    assert (result.status, result.confirmed, result.exit_code) == ("done", True, 0)
    assert [(each.kind, "200" in each.text) for each in result.evidence] == [("sent", True)]


@pytest.mark.parametrize(
    ("pages", "turns", "doubt"),
    [
        ({"/": BOASTING, "/send": Response("No", 500)}, [WRITE], "500"),
        ({"/": FORM, "/send": "<p>Error: the message could not be delivered."}, [WRITE], "could not be"),
        ({"/": FORM}, [WRITE[0]], "Nothing was seen to be sent"),
    ],
    ids=["a 500 behind Submitted", "a refusal with a 200", "never sent"],
)
async def test_a_form_that_was_not_taken_is_not_confirmed(outcome, scripted, pages, turns, doubt):
    result = await outcome(pages, "Send the message Hello", *turns, done("I sent it."))
    assert (result.status, result.confirmed, result.exit_code) == ("done", False, 1)
    assert doubt in result.doubt
    assert "Not confirmed" in scripted.calls[-1]["messages"][-1]["content"]


async def test_a_cart_is_no_purchase(outcome):
    pages = {"/": SHOP, "/cart": "<p>Added. <a href=/>Go on to your order</a>"}
    result = await outcome(pages, "Buy the blue kettle", click("Add to cart"), done("I bought it."))
    assert not result.confirmed
    assert "an order" in result.doubt


async def test_an_answer_comes_with_a_quote_from_the_stored_page(outcome, engine):
    result = await outcome({"/": SHOP}, "What does the blue kettle cost?", done("The blue kettle is $24.99."))
    (evidence,) = result.evidence
    assert result.confirmed
    assert evidence.text == await engine.archive.quote(evidence.span) == "The blue kettle costs $24.99."


@pytest.mark.parametrize(
    ("goal", "answer"),
    [
        ("What does the blue kettle cost?", "$4.99"),
        ("What does the blue kettle cost?", "$3.50"),
        ("Is the red kettle dishwasher safe?", "Yes, the red kettle is dishwasher safe."),
    ],
    ids=["part of a number", "another thing's price", "the opposite"],
)
async def test_an_answer_that_the_page_does_not_bear_out_is_not_confirmed(outcome, goal, answer):
    result = await outcome({"/": SHOP}, goal, done(answer))
    assert (result.answer, result.confirmed, result.evidence) == (answer, False, [])


async def test_saying_done_at_once_confirms_nothing(outcome):
    assert not (await outcome({"/": SHOP}, "Open the page about kettles that whistle", done())).confirmed


@pytest.mark.parametrize(
    ("goal", "asks", "deeds"),
    [
        ("Please order two kettles", False, ["buy"]),
        ("Find my last order and tell me its total", True, []),
        ("Log in, then delete the draft", False, ["sign_in", "delete"]),
        ("Put it in the basket but do not buy it", False, []),
        ('Search for "delete my account"', False, []),
        ("Den blauen Wasserkocher bitte bestellen", False, ["buy"]),
        ("Lade die Rechnung herunter", False, ["download"]),
        ("¿Cuánto cuesta la tetera?", True, []),
    ],
)
def test_what_a_goal_demands(goal, asks, deeds):
    demands = demands_of(goal)
    assert (demands.asks, demands.deeds) == (asks, deeds)


def test_codes_numbers_and_names_that_no_page_showed_are_found():
    answer = "Done. Order AB12 for 3 kettles goes to Lyon."
    assert invented(answer, "Order AB12: 3 kettles to Lyon", "en") == set()
    assert invented(answer, "Order CD12: 2 kettles to Paris", "en") == {"AB12", "3", "Lyon"}
