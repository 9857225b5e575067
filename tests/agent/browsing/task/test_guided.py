"""Everyday errands by the guided policy, with no encoders and a model that takes the first option."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest

from deepthink.agent.browsing.task.task import Task
from deepthink.engine.web.search import WebSearch
from tests.agent.browsing.task.guided_sites import TOWN, posted, shop
from tests.support.loop import until
from tests.support.shops import Shop
from tests.support.site import Site
from tests.support.tasks import task_for

FORMS = {
    "contact": (
        "/offers",
        "Go to the contact page and send a message about billing as Ada Byrne, ada@example.org, "
        "saying my invoice is missing",
        {
            "name": "Ada Byrne",
            "email": "ada@example.org",
            "topic": "Billing",
            "message": "my invoice is missing",
        },
    ),
    "pizza": (
        "/pizza",
        "Order a large pizza with mushrooms and olives, no onions. My number is 0171 555123.",
        {"size": "Large", "top": "Mushrooms, Olives", "phone": "0171 555123"},
    ),
    "settings": (
        "/settings",
        "Change my display name to Night Owl, set the volume to 30 and turn off the weekly digest",
        {"shown": "Night Owl", "volume": "30"},
    ),
    "trip": (
        "/trips",
        "Request a quote for a trip to Portland on 3 May 2031 for 2 travellers",
        {"to": "Portland (PDX)", "day": "2031-05-03", "count": "2"},
    ),
    "german": (
        "/konto",
        "Registriere mich als Jonas Weber mit jonas@example.de und dem Passwort „Eis&Schnee7“, "
        "akzeptiere die AGB",
        {"first": "Jonas", "last": "Weber", "email": "jonas@example.de", "terms": "on"}
        | {"one": "Eis&Schnee7", "two": "Eis&Schnee7"},
    ),
    "spanish": (
        "/mesa",
        "Reserva una mesa en la terraza para 4 personas el 12/06/2031 a nombre de Lucía Gómez",
        {"name": "Lucía Gómez", "day": "2031-06-12", "people": "4", "zone": "Terraza"},
    ),
}


@pytest.fixture
def town():
    with Site(TOWN) as site:
        yield site


@pytest.fixture
def guided(engine, one_browser):
    return partial(task_for, engine, policy="guided", approve="all")


def story(task):
    return "\n".join(step.text for step in task.record.steps)


@pytest.mark.parametrize("name", FORMS)
async def test_a_form_is_filled_in_and_sent_once(guided, town, name):
    path, goal, fields = FORMS[name]
    result = await (task := guided(goal, town.url + path)).go()
    assert posted(town) == [("/thanks", fields)], story(task)
    assert task.record.steps[-1].arguments["achieved"], result.answer


@pytest.mark.parametrize(
    ("wish", "count"),
    [("Buy the copper kettle", "1"), ("Add 2 copper kettles to the cart and check out", "2")],
)
async def test_it_finds_a_product_and_goes_through_the_checkout(guided, town, wish, count):
    goal = f"{wish}. Name: Ada Byrne, address: 12 Mill Street, town: Leith, postcode: EH6 6QQ"
    result = await (task := guided(goal, town.url)).go()
    address = {
        "first": "Ada",
        "last": "Byrne",
        "street": "12 Mill Street",
        "town": "Leith",
        "code": "EH6 6QQ",
    }
    assert posted(town) == [("/added/p/2", {"count": count}), ("/ordered", address)], story(task)
    assert result.confirmed, result.doubt


async def test_it_signs_in_with_a_stored_secret_and_answers(guided, engine, town):
    await engine.secrets.store(town.url, "password", "opensesame")
    result = await (task := guided("Log in as ada@example.org and tell me my balance", town.url)).go()
    assert posted(town) == [("/session", {"email": "ada@example.org", "password": "opensesame"})], story(task)
    assert (result.answer, result.confirmed) == ("Your balance is 41 points.", True)


@pytest.mark.parametrize(
    ("path", "goal", "cause"),
    [
        ("/login", "Sign in with ada@example.org and the password letmein", "incorrect"),
        ("/feedback", 'Send the comment "Lovely garden"', "500"),
    ],
)
async def test_a_send_that_fails_is_owned_up_to_and_not_repeated(guided, town, path, goal, cause):
    result = await (task := guided(goal, town.url + path)).go()
    assert len(posted(town)) == 1, story(task)
    assert cause in result.answer and not result.confirmed


async def test_it_pages_to_the_right_row(guided, town):
    result = await (task := guided("Delete the member Eve Marsh", f"{town.url}/members")).go()
    assert posted(town) == [("/removed", {"who": "Eve Marsh"})], story(task)
    assert result.confirmed, result.doubt


@pytest.mark.parametrize("goal", ["Delete the member Zoe Marsh", "If she has left, delete Ada Byrne"])
async def test_it_gives_up_rather_than_delete_in_doubt(guided, town, scripted, goal):
    scripted.script["pick"] = "No idea."
    result = await (task := guided(goal, f"{town.url}/members")).go()
    assert posted(town) == [], story(task)
    assert "could not" in result.answer and not result.confirmed


async def test_it_answers_from_prose_and_from_a_table_on_another_page(guided, town, scripted):
    scripted.script["pick"] = {"choice": 2}
    goal = "How much is a family ticket? When does it close on Saturday?"
    result = await (task := guided(goal, town.url)).go()
    expected = ["A family ticket costs €19 and is valid all day.", "Saturday, Closes: 16:00"]
    assert result.answer.splitlines() == expected, story(task)


async def test_it_searches_and_opens_a_result_by_its_place(guided, town):
    await (task := guided("Search the shop for kettles, then open the second result", town.url)).go()
    assert [path for path in town.paths if path.startswith(("/search", "/p/"))] == [
        "/search?q=kettles",
        "/p/2",
    ], story(task)


async def test_it_downloads_and_uploads(guided, town, tmp_path):
    (cv := tmp_path / "cv.txt").write_text("Ada's life")
    goal = "Download the accounts for 2031, then upload my CV"
    result = await (task := guided(goal, f"{town.url}/files", files=[cv])).go()
    assert [path.name for path in result.downloads] == ["accounts-2031.csv"], story(task)
    assert sum(b"Ada's life" in request.body for request in town.requests) == 1, story(task)


async def test_a_steer_overrules_a_value_and_forbids_the_send(guided, town):
    task = guided('Send the message "Hello" with the email old@example.org', f"{town.url}/contact")
    task.steer("Use the email new@example.org instead, and don't send it")
    await task.go()
    assert [step.arguments["text"] for step in task.record.steps if step.action == "type"] == [
        "new@example.org",
        "Hello",
    ]
    assert posted(town) == []


async def test_a_sign_in_to_one_shop_does_not_pass_for_one_to_each(guided):
    with Shop("Alder") as alder, Shop("Birch") as birch:
        goal = "Sign in to each shop with the name ann and the password hunter-22"
        result = await (task := guided(goal, f"{alder.url}/login", f"{birch.url}/login")).go()
    assert posted(birch) == [("/login", {"name": "ann", "password": "hunter-22"})], story(task)
    assert not result.confirmed and str(alder.port) in result.doubt


async def test_it_compares_across_shops(guided):
    with Site(shop("24.50", "4.00")) as one, Site(shop("26.00", "1.00")) as other:
        goal = "Compare the price of the copper kettle with shipping in these shops"
        result = await (task := guided(goal, one.url, other.url)).go()
    assert [note.value for note in task.record.notes] == ["€26.00", "€1.00", "€24.50", "€4.00"], story(task)
    assert result.confirmed, result.doubt


async def test_it_acts_on_every_row_that_is_meant_and_confirms_in_the_pages_own_dialog(guided, town):
    await (task := guided("Delete all notes from Ines", f"{town.url}/notes")).go()
    assert [path for path, _ in posted(town)] == ["/notes/0", "/notes/2"], story(task)


async def test_it_opens_a_row_to_reply(guided, town):
    await (task := guided('Find the note from Omar and reply with "On my way"', f"{town.url}/notes")).go()
    assert posted(town) == [("/thanks", {"reply": "On my way"})], story(task)


async def test_it_carries_a_value_from_the_page_into_a_form(guided, town):
    goal = "Enter the booking reference in the code field and click Check in"
    await (task := guided(goal, f"{town.url}/booking")).go()
    assert posted(town) == [("/thanks", {"code": "QX7-204"})], story(task)


async def test_it_goes_on_from_what_the_user_left(guided, town):
    task = guided("Log in and tell me my balance", f"{town.url}/login", attended=True)
    going = asyncio.ensure_future(task.go())
    async with asyncio.timeout(60):
        await until(lambda: task.record.question or going.done(), 60)
        await task.take_over()
        await task.browser.current.surface.navigator.open(f"{town.url}/account")
        await task.resume()
    await asyncio.wait([going], timeout=60)
    task.stop()
    assert (await going).answer == "Your balance is 41 points.", story(task)
    assert posted(town) == []


async def test_a_resumed_task_does_not_send_again(engine, guided, town):
    task = guided('Send the message "Hello", then open the documents', f"{town.url}/contact", steps=3)
    assert (await task.go()).status == "failed"
    await (task := await Task.resuming(engine, task.run.id)).go()
    assert (len(posted(town)), task.record.steps[-1].url) == (1, f"{town.url}/files"), story(task)


async def test_with_no_start_it_searches_the_web(engine, town, monkeypatch):
    async def search(*_, **__):
        return [SimpleNamespace(title="Harbour Stores", url=f"{town.url}/visit", snippet="")]

    monkeypatch.setattr(WebSearch, "search", search)
    task = task_for(engine, "Are dogs welcome in the garden?", policy="guided", allow=[town.url])
    assert (await task.go()).answer == "Dogs are welcome in the garden but not in the house.", story(task)
