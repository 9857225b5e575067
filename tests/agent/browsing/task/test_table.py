import pytest
from markdown_it import MarkdownIt

from deepthink.agent.browsing.routines.routines import Routines
from deepthink.agent.browsing.task.events import Began, Noted, StepTaken
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.table import table_of
from deepthink.engine.evidence.archive import Span
from deepthink.engine.evidence.observations import Observation
from tests.support.shops import shops
from tests.support.site import Response, Site
from tests.support.tasks import click, done, playing, task_for, typing

GOAL = "Which shop has the blue kettle cheapest, with shipping?"
THREE = {
    "Alder": {"price": "$24.99", "shipping": "$8.50"},
    "Birch shop": {"Price": "$29.90", "delivery": "Free"},
    "Cedar": {"price": "$27.00", "shipping": "$4.95", "old price": "$40.00"},
}


def record_of(rows, goal=GOAL, **options):
    record = TaskRecord("run", began=Began(options=TaskOptions(goal=goal, **options)))
    for row, cells in rows.items():
        for column, value in cells.items():
            value, quote = value if isinstance(value, tuple) else (value, value)
            where = {
                "span": Span(hash="", start=0, end=1),
                "url": f"https://www.{row.split()[0].lower()}.com/",
            }
            record.notes.append(Noted(row=row, column=column, value=value, quote=quote, **where))
    return record


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        ({"price": "$0.10", "shipping": "$0.20"}, "$0.30"),
        ({"Preis": "1.299 €", "Versand": "4,90 €"}, "1.303,90 €"),
        ({"price": "£999.50", "postage": "£5", "tax": "£1", "coupon": "-£2"}, "£1,003.50"),
        ({"price": "$20", "shipping": "included", "tax": ("$3", "incl. $3 tax")}, "$20"),
        ({"price": "$20", "shipping": "$5", "total": "$25", "was": "$30"}, "$25"),
        ({"price": "20 €", "IVA": ("4 €", "IVA no incluido: 4 €"), "envío": "1 €"}, "25 €"),
        ({"total price": "$25"}, "$25"),
        ({"price": "$20", "shipping": "$5", "total": "$27"}, "not the sum"),
        ({"price": "$20"}, "shipping is missing"),
        ({"price": "$20", "shipping": "5 €"}, "currencies differ"),
        ({"price": "$20", "shipping": "3-5 days"}, "not one clear amount"),
        ({"price": "$20", "shipping": "free over $50"}, "not one clear amount"),
        ({"price": "$20", "shipping": "not included"}, "not one clear amount"),
        ({"price": "$20", "member price": "$18", "shipping": "$5"}, "not one clear amount"),
    ],
)
def test_a_total_is_summed_only_from_whole_and_clear_parts(cells, total):
    (row,) = table_of(record_of({"Alder": cells})).rows
    assert row.total == total if row.total else total in row.gap


def test_the_lowest_is_marked_only_within_one_currency():
    assert table_of(record_of(THREE)).summary() == (
        "Birch shop is the cheapest, at $29.90 in total. The others: Cedar $31.95; Alder $33.49."
    )
    mixed = table_of(record_of(THREE | {"Elm": {"price": "5 €", "shipping": "1 €"}}))
    assert not any(row.lowest for row in mixed.rows)
    assert "do not show" in mixed.contradicts("Elm is the cheapest.")
    german = record_of({"A": {"Preis": "5 €"}, "B": {"Preis": "4 €"}}, "Wo am billigsten?", language="de")
    assert table_of(german).summary().startswith("B ist am günstigsten: 4 €.")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Birch is cheapest at $29.90, which is $2.05 less than Cedar.", None),
        ("Of Alder, Birch and Cedar, the cheapest is Birch, at 29.90.", None),
        ("Alder has the lowest price, but Birch is the cheapest in total.", None),
        ("Alder is not the cheapest.", None),
        ("Birch is cheapest at $28.90.", "$28.90"),
        ("Birch is cheapest at €29.90.", "€29.90"),
        ("Alder is the cheapest, at $24.99.", "calls Alder"),
        ("Alder has the lowest price.", "calls Alder"),
        ("The best deal is at Cedar; Birch costs $29.90.", "calls Cedar"),
    ],
)
def test_an_answer_must_agree_with_the_table(answer, reason):
    table = table_of(record_of(THREE))
    assert reason in table.contradicts(answer) if reason else table.contradicts(answer) is None
    assert table.contradicts(table.summary()) is None


def test_page_text_stays_text_in_markdown():
    value = r"<img src=x> a\|b | [c](d) *e*"
    markdown = table_of(record_of({"A|<b>": {"x_y": value}}, "List it")).markdown()
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert (html.count("<td>"), html.count("<a ")) == (2, 1)
    assert r"&lt;img src=x&gt; a\|b | [c](d) *e*" in html


def test_each_named_site_that_gave_nothing_has_its_reason():
    arrivals = {"down": None, "busy": ("/", 503), "club": ("/login", 200), "bare": ("/", 200)}
    record = record_of(
        THREE, f"{GOAL} Try alder.com, " + ", ".join(f"{name}.com" for name in [*arrivals, "far"])
    )
    for name, arrival in arrivals.items():
        url, seen = f"https://{name}.com", []
        if arrival:
            path, status = arrival
            seen = [Observation(kind="opened", ok=status < 400, text="", subject=url + path, status=status)]
        rest = {"number": 1, "ok": False, "text": "", "by": "code", "seconds": 0}
        record.steps.append(StepTaken(action="open", arguments={"url": url}, observed=seen, **rest))
        record.observed += seen
    assert {row.name: row.failure for row in table_of(record).rows[3:]} == {
        "down.com": "could not be reached",
        "busy.com": "answered with HTTP 503",
        "club.com": "asks for a sign-in",
        "bare.com": "nothing was noted there",
        "far.com": "was not visited",
    }


def extracting(row):
    return {"action": "extract", "fields": ["price", "shipping"], "row": row}


def noting(row, column, value):
    return {"action": "note", "row": row, "column": column, "value": value}


def tab(index):
    return {"action": "tab", "index": index}


async def test_three_signed_in_shops_are_compared_and_again_as_a_routine(engine, scripted):
    with shops() as (alder, birch, cedar), Site({"/": Response("Back soon", 503)}) as broken:
        logins = [f"{shop.url}/login" for shop in (alder, birch, cedar)]
        signing_in = [typing("Name", "ann"), typing("Password", "hunter-22"), click("Sign in")]
        scripted.script["do"] = playing(
            signing_in, tab(0), signing_in, tab(1), signing_in, done("Signed in.")
        )
        assert (await task_for(engine, "Sign in to each", *logins, approve="all").go()).confirmed

        birch_notes = [noting("Birch", "price", "29.90"), noting("Birch", "shipping", "0")]
        scripted.script["do"] = playing(
            *(tab(0), noting("Alder", "price", "$39.00"), extracting("Alder"), tab(1), {"action": "read"}),
            *(tab(2), [extracting("Cedar"), *birch_notes], noting("Cedar", "price", "7.00")),
            *(done("Alder is the cheapest, at $24.99."), done("Birch is the cheapest, at $29.90 in total.")),
        )
        task = task_for(engine, GOAL, alder.url, birch.url, cedar.url, broken.url)
        result = await task.go()
        assert result.confirmed, result.doubt
        refused = [step.action for step in task.record.steps if not step.ok]
        assert refused == ["new_tab", "note", "note", "done"]
        assert [(row.name, row.total, row.lowest, row.failure) for row in result.table.rows] == [
            ("Alder", "$33.49", False, None),
            ("Cedar", "$31.95", False, None),
            ("Birch", "$29.90", True, None),
            (f"127.0.0.1:{broken.port}", None, False, "answered with HTTP 503"),
        ]
        for row, shop in zip(result.table.rows, (alder, cedar, birch), strict=False):
            for cell in row.cells.values():
                assert cell.url == f"{shop.url}/" and cell.value in cell.quote
                assert await engine.archive.quote(cell.span) == cell.quote

        routines, calls = Routines(engine), len(scripted.calls)
        await routines.save(result.run, "kettle", {})
        birch.member_price, alder.pages["/"] = "$35.00", Response("Back soon", 500)
        again = await (await routines.task("kettle", {})).go()
        assert again.confirmed, again.doubt
        assert again.answer.startswith("Cedar is the cheapest, at $31.95 in total. The others: Birch $35.00.")
        assert "HTTP 500" in again.answer and len(scripted.calls) == calls
