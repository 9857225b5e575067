"""`done` is checked against what was observed."""

import pytest

from deepthink.agent.browsing.sight import Page
from deepthink.agent.browsing.task.answers import claims_of, invented
from deepthink.agent.browsing.task.deeds import Deeds, Doubt
from deepthink.agent.browsing.task.demands import demands_of
from deepthink.agent.browsing.task.events import Landmark, StepTaken
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.browser.view import View
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.runs.events import Event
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
COST = "What does the blue kettle cost?"
SIGN_IN = "<form method=post action=/next><input type=password name=p aria-label=Password><button>Go</button>"
WRITE = [typing("Message", "Hello"), click("Send")]


@pytest.fixture
def outcome(engine, scripted, one_browser):
    async def run(pages, goal, *turns):
        scripted.script["do"] = playing(*turns)
        with Site(pages) as site:
            return await task_for(engine, goal, site.url, approve="all").go()

    return run


async def test_a_form_that_was_taken_is_confirmed_by_its_status(outcome):
    result = await outcome(
        {"/": FORM, "/send": "<p>Thank you. If anything is wrong, call us.<p>Message 12 was sent."},
        "Send the message Hello",
        WRITE,
        done("Sent."),
    )
    assert (result.status, result.confirmed, result.exit_code) == ("done", True, 0)
    request, reply = result.evidence
    assert (request.kind, "200" in request.text, reply.text) == ("sent", True, "“Message 12 was sent.”")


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


def test_a_send_that_fails_again_is_not_made_good_by_the_success_between():
    record, button = TaskRecord("run"), {"ref": Landmark(role="button", name="Send")}
    for number, ok in enumerate([False, True, False], 1):
        sent = Observation(kind="sent", ok=ok, text=f"Taken: {ok}.", subject="http://a.test/send")
        move = {"action": "press"} if ok else {"action": "click", "landmarks": button}
        step = StepTaken(**move, number=number, ok=ok, text="", observed=(sent,), by="model", seconds=0)
        record.add(Event.of("run", step))
    with pytest.raises(Doubt, match="Taken: False"):
        Deeds(record, View("", "", "", []), "").refuse_failures()


def posting(label, action="/next"):
    return f"<form method=post action={action}><button>{label}</button></form>"


@pytest.mark.parametrize(
    ("goal", "pages", "turns"),
    [
        ("Buy it", {"/": posting("Continue to payment"), "/next": "Enter your card."}, [click("Continue")]),
        ("Buy it", {"/": posting("Add to cart"), "/next": "<h2>Customers also bought</h2>"}, [click("Add")]),
        ("Send a message", {"/": posting("Accept cookies"), "/next": "Welcome."}, [click("Accept")]),
        ("Turn off the notifications", {"/": "Notifications are on."}, [{"action": "read"}]),
        ("Sign in", {"/": SIGN_IN, "/next": SIGN_IN}, [[typing("Password", "swordfish"), click("Go")]]),
        ("Sign in", {"/": posting("Sign in"), "/next": "Check your inbox."}, [click("Sign in")]),
        (
            'Type "Ada" in the message field and tick the newsletter box',
            {"/": FORM},
            [typing("Message", "Ada")],
        ),
        (
            "Delete both drafts",
            {
                "/": posting("Delete one", "/x?id=1") + posting("Delete two", "/x?id=2"),
                "/x": lambda request: Response("Deleted.", 500 if "1" in request.path else 200),
            },
            [click("Delete one"), {"action": "back"}, click("Delete two")],
        ),
    ],
    ids=[
        "a step on the way",
        "what others bought",
        "another form",
        "only reading",
        "asked again",
        "no password",
        "one clause of two",
        "one of two",
    ],
)
async def test_doing_something_else_confirms_nothing(outcome, goal, pages, turns):
    result = await outcome(pages, goal, *turns, done())
    assert (result.status, result.confirmed) == ("done", False)


async def test_an_answer_comes_with_a_quote_from_the_stored_page(outcome, engine):
    result = await outcome({"/": SHOP}, "What does the blue kettle cost?", done("The blue kettle is $24.99."))
    (evidence,) = result.evidence
    assert result.confirmed
    assert evidence.text == await engine.archive.quote(evidence.span) == "The blue kettle costs $24.99."


async def test_an_answer_that_the_page_does_not_bear_out_is_not_confirmed(outcome):
    result = await outcome({"/": SHOP}, "Find the price of the blue kettle", done("$3.50"))
    assert (result.answer, result.confirmed, result.evidence) == ("$3.50", False, [])


@pytest.mark.parametrize(
    ("goal", "page", "right", "wrong"),
    [
        (COST, "Blue kettle: was $50, now $35", "$35", ["$50", "€35", "$5"]),
        (COST, "Blue kettle $35\nToaster $20", "It costs $35.", ["$20"]),
        (COST, "Blue kettle\n$35\nShipping\n$4.99", "$35", ["$4.99"]),
        (COST, "Great for tea.\nPrice: $35\nGift wrap is $3", "$35", ["$3"]),
        ("What does the green kettle cost?", "Red kettle $20\nBlack kettle $30", None, ["$20"]),
        ("When do you close on Sunday?", "Monday closes at 18:00\nSunday closed", None, ["18:00"]),
        ("Who is the founder?", "Ann Lee, founder\nBob Smith, janitor", "Ann Lee", ["Bob Smith"]),
        ("Is the blue kettle in stock?", "Blue kettle\nIn stock", "Yes", ["No", "It is out of stock."]),
        ("Is it dishwasher safe?", "It is not dishwasher safe.", "No.", ["Yes, it is dishwasher safe."]),
        (
            "Is the blue kettle in stock, and what does it cost?",
            "Blue kettle $35\nOut of stock",
            "It is out of stock. It costs $35.",
            ["The blue kettle is in stock. It costs $35."],
        ),
        ("What is the phone number?", "Call us on 020 7946 0000", "020 7946 0000", ["020 7946 0001"]),
        ("How warm is it in Oslo?", "Oslo -5 °C", "-5 °C", ["5 °C"]),
    ],
)
def test_a_line_must_be_about_what_was_asked_and_say_what_is_answered(goal, page, right, wrong):
    def is_borne_out(answer):
        pages = [Page("http://shop.test", "Blue kettle", page, [])]
        claims = claims_of(answer, goal, "en")
        return bool(claims) and all(any(map(each.is_stated_by, each.lines_in(pages))) for each in claims)

    assert [answer for answer in filter(None, [right, *wrong]) if is_borne_out(answer)] == [right] * bool(
        right
    )


@pytest.mark.parametrize(
    ("goal", "asks", "deeds"),
    [
        ("Please order two kettles", False, ["buy"]),
        ("Find my last order and tell me its total", True, []),
        ("Log in, then delete the draft", False, ["sign_in", "delete"]),
        ("Put it in the basket but do not buy it", False, ["change"]),
        ('Search for "delete my account"', False, []),
        ("On shop.com order coffee without milk", False, ["buy"]),
        ("I'd like to place an order for 2 kettles", False, ["buy"]),
        ("Turn off email notifications", False, ["change"]),
        ("How much does it cost to send a parcel?", True, []),
        ("Go to order history and find the best kettle to buy", True, []),
        ("Can you cancel my subscription?", False, ["delete"]),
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


@pytest.mark.parametrize(
    ("goal", "everywhere"),
    [
        ("Buy the kettle in both shops", {"buy"}),
        ("In both shops, buy the kettle", {"buy"}),
        ("Sign in to each shop and buy the cheapest kettle", {"sign_in"}),
        ("Compare the kettle in both shops and buy the cheaper one", set()),
    ],
)
def test_each_site_belongs_to_its_own_clause(goal, everywhere):
    assert demands_of(goal).everywhere == everywhere


async def test_a_refusal_at_the_first_of_two_shops_is_not_forgotten(engine, scripted, one_browser):
    pages = [
        {"/": posting("Buy now"), "/next": said} for said in ("Payment failed.", "Your order was placed.")
    ]
    with Site(pages[0]) as first, Site(pages[1]) as second:
        scripted.script["do"] = playing(click("Buy"), {"action": "tab", "index": 0}, click("Buy"), done())
        result = await task_for(engine, "Buy it in both shops", second.url, first.url, approve="all").go()
    assert not result.confirmed and "Payment failed" in result.doubt
