import asyncio
from datetime import date, timedelta
from itertools import combinations

import pytest
from PySide6.QtCore import QRectF, Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QTextBrowser

from deepthink.agent.journal.storage import keep_to_cap
from deepthink.agent.journal.topics import Topic
from deepthink.agent.recall import asking
from deepthink.app.window.journal.topics import cells_for
from deepthink.app.window.widgets.focus import tab_stops
from deepthink.app.window.widgets.listed import under_days
from deepthink.app.window.widgets.prose import may_open
from deepthink.engine.errors import StorageError
from tests.app.window.driver import CONTROL, button_in, click, enter
from tests.app.window.journalling import (
    PAGE,
    QUOTE,
    click_words,
    prose_of,
    shown,
    titles,
    write,
    write_report,
)
from tests.support.loop import until


async def test_it_starts_empty_and_follows_the_folder(window, home):
    home.journal.mkdir(exist_ok=True)
    click(window.shell.buttons["journal"])
    pane = window.panes.journal
    await until(lambda: pane.message.headline.text() == "Your journal is empty")

    path = write(home, "Bees")
    await shown(window, "Bees")
    assert window.shell.status.text().endswith("· 1 entry")
    write(home, "Bees", finds=3)
    await until(lambda: len(pane.reader.cards) == 3)
    path = path.rename(path.with_name("renamed.md"))
    await until(lambda: pane.reader.entry.listing.path == path)
    path.unlink()
    await until(lambda: pane.reader is None and pane.message.headline.text() == "Your journal is empty")


async def test_filters_and_keys_in_a_long_list(window, home):
    for number in range(70):
        front = "tags: [odd]\n" * (number % 2) + "starred: true\n" * (number == 3)
        write(home, f"E{number}", finds=1, day=date(2020, 6, 1) - timedelta(days=number // 3), front=front)
    (home.journal / "plain.md").write_text("# Plain\n\nMine.")
    pane = await shown(window, "Plain")
    listed, filters = pane.sidebar.list, pane.sidebar.filters
    assert len(titles(pane)) < 71 and window.shell.status.text().endswith("· 71 entries")
    window.press(Qt.Key.Key_Down)
    await shown(window, titles(pane)[1])
    window.press(Qt.Key.Key_End)
    await until(lambda: len(titles(pane)) == 71)
    window.press(Qt.Key.Key_End)
    await shown(window, "E69")
    window.press(Qt.Key.Key_Home)
    await shown(window, "Plain")

    QTest.keyClick(filters.tag, Qt.Key.Key_Down)
    await until(lambda: len(titles(pane)) == 35)
    heights = {(isinstance(row, str), listed.rowHeight(number)) for number, row in enumerate(listed.rows)}
    assert len(heights) == 2
    click(filters.star)
    await shown(window, "E3")
    assert titles(pane) == ["E3"]
    QTest.keyClick(filters.kind, Qt.Key.Key_End)
    await until(lambda: pane.message.isVisible() and filters.kind.currentText() == "Notes")
    click(pane.message.show_all)
    await shown(window, "Plain")

    click(filters.star)
    await shown(window, "E3")
    pane.reveal(home.journal / "E68.md")
    await until(lambda: not pane.sidebar.is_narrowed)
    await shown(window, "E68")


async def test_odd_files_open_and_a_failure_has_a_remedy(window, home, monkeypatch):
    home.journal.mkdir(exist_ok=True)
    files = {
        "empty": b"",
        "windows": "\ufeff---\r\ntags: [a\r\n---\r\nCaf\u00e9\r\n".encode(),
        "binary": bytes(range(256)),
        "unbroken": b"word " * 50_000,
    }
    for name, content in files.items():
        (home.journal / f"{name}.md").write_bytes(content)
    pane, seen = window.panes.journal, {}
    for name in files:
        pane.reveal(home.journal / f"{name}.md")
        seen[name] = prose_of((await shown(window, name)).reader)
    assert seen["windows"] == "Café" and seen["unbroken"].endswith("open its file for the rest.")
    assert pane.reader.notes.box.isReadOnly()
    await pane.saved()
    assert {name: (home.journal / f"{name}.md").read_bytes() for name in files} == files

    async def refuse(_listing):
        raise StorageError("The database is locked.")

    with monkeypatch.context() as patch:
        patch.setattr(pane.journal, "open", refuse)
        pane.sidebar.load()
        await until(pane.message.failure.isVisible)
    click(pane.message.failure.remedy)
    await until(lambda: pane.reader)


async def test_a_search_opens_at_what_it_found(window, home):
    await write_report(window.panes.engine)
    write(home, "Turtles", prose="They cross the 🌊 ocean.")
    pane = await shown(window, "Dances")
    search, source = pane.sidebar.search, pane.inspector.source
    await until(lambda: len(titles(pane)) == 2)

    window.press(Qt.Key.Key_F, CONTROL)
    QTest.keyClicks(search, "ocean")
    await shown(window, "Turtles")
    (mark,) = await until(lambda: pane.reader.findChild(QTextBrowser).extraSelections())
    assert mark.cursor.selectedText() == "ocean" and search.hasFocus()

    search.setText("drones forage")
    await until(lambda: "Drones never forage" in source.passage.highlighted)
    assert titles(pane) == ["Life in a hive"] and pane.reader.title.text() == "Dances"
    QTest.keyClicks(search, ' "OR (zebra')
    await until(lambda: pane.message.isVisible() and pane.message.headline.text() == "Nothing matches")
    window.press(Qt.Key.Key_Escape)
    await shown(window, "Dances")


async def test_a_slow_search_never_replaces_a_later_one(window, home, monkeypatch):
    write(home, "Bees", day="2020-01-03")
    write(home, "Turtles")
    pane = await shown(window, "Bees")
    search, asked, release = pane.journal.search, [], asyncio.Event()

    async def held(words, *more, **options):
        asked.append(words)
        if words == "bees":
            await release.wait()
        return await search(words, *more, **options)

    monkeypatch.setattr(pane.journal, "search", held)
    pane.sidebar.search.setText("bees")
    await until(lambda: asked)
    pane.sidebar.search.setText("turtles")
    await shown(window, "Turtles")
    release.set()
    await search("bees")
    assert set(titles(pane)) == {"Turtles"}


async def test_a_citation_says_how_much_of_its_page_is_left(window):
    engine = window.panes.engine
    await write_report(engine, PAGE + "\nFiller." * 140_000)
    pane = await shown(window, "Dances")
    source = pane.inspector.source
    await until(lambda: source.passage.highlighted == QUOTE)
    assert source.proof.text() == "✓ Quote found on page" and prose_of(pane.reader).count("[") == 1
    click(source.enlarge)
    assert pane.stage.page.passage.highlighted == QUOTE and pane.stage.page.passage.later.isVisible()
    window.press(Qt.Key.Key_Escape)

    await engine.change_settings({"journal.stored_megabytes": 1})
    await keep_to_cap(engine)
    click_words(pane.reader, "[1]")
    await until(lambda: source.proof.text().startswith("Only this passage is left"))
    assert source.passage.highlighted == QUOTE and not source.enlarge.isVisible()


async def test_citations_in_a_long_entry_with_no_record(window, home, opened_outside):
    write(home, "Bees", finds=150).with_suffix(".log").touch()
    pane = await shown(window, "Bees")
    source, first, last = pane.inspector.source, pane.reader.cards[1], pane.reader.cards[150]
    assert first.selected
    click_words(pane.reader, "[149]")
    await until(lambda: source.heading.text() == "Source of [149], as it was seen")
    window.press(Qt.Key.Key_Down, Qt.KeyboardModifier.AltModifier)
    await until(lambda: source.passage.highlighted == "Quote 150" and not last.visibleRegion().isEmpty())
    assert last.selected and not first.selected and source.proof.text().startswith("The page is not stored")

    for opener in (
        source.open_line,
        *map(vars(pane.inspector).get, ("open_file", "open_folder", "open_log")),
    ):
        click(opener)
    assert [url.fileName() for url in opened_outside] == ["page150", "Bees.md", "journal", "Bees.log"]


async def test_an_open_question_leads_on_or_is_ticked(window, home):
    path, asked = write(home, "Bees"), []
    pane = await shown(window, "Bees")
    pane.research_asked.connect(asked.append)
    explore, research = (button_in(pane.reader, text) for text in ("Explore", "Research"))
    explore.click()
    assert window.shell.form.isVisible() and window.shell.form.topic.text() == "Why <b>so</b>?"
    research.click()
    assert asked == ["Why <b>so</b>?"]

    await shown(window, "Bees")
    click(next(each for each in pane.findChildren(QAbstractButton) if each.text() == "Mark as answered"))
    await until(lambda: "✓ Why" in prose_of(pane.reader))
    assert "- [x] Why" in path.read_text()


async def test_a_question_is_answered_with_citations_that_open(window):
    await write_report(window.panes.engine)
    pane = await shown(window, "Dances")
    enter(pane.sidebar.search, "How do honey bees tell the direction of food?")
    answer = pane.stage.answer
    await until(lambda: answer.result)
    assert answer.isVisible() and answer.cards[1].quote == f"“{QUOTE}”"
    click(answer.cards[1])
    await until(lambda: pane.inspector.isVisible() and pane.inspector.source.passage.highlighted == QUOTE)

    reworded = [
        claim.model_copy(update={"text": "By <dance>.", "check": "rules"}) for claim in answer.result.claims
    ]
    answer.show_result(answer.result.model_copy(update={"claims": reworded}))
    await until(lambda: prose_of(answer).startswith("By <dance>. [1]"))
    click_words(answer, "[1]")

    await until(lambda: button_in(answer, "Dances"))
    click(button_in(answer, "Dances"))
    await shown(window, "Dances")
    window.press(Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert answer.isVisible() and answer.cards[1].selected

    enter(pane.sidebar.search, "Who built Petra?")
    await until(lambda: answer.result)
    assert not answer.cards and "nothing" in prose_of(answer)
    click(button_in(answer, "Explore this question"))
    assert window.shell.form.topic.text() == "Who built Petra?"


async def test_an_answer_can_be_stopped_and_a_failed_one_tried_again(window, monkeypatch):
    engine, tries = window.panes.engine, []

    async def answering(*given):
        tries.append(given)
        if len(tries) == 1:
            raise StorageError("The database is locked.")
        await asyncio.Event().wait()

    monkeypatch.setattr(asking, "answer_from_journal", answering)
    click(window.shell.buttons["journal"])
    pane = window.panes.journal
    enter(pane.sidebar.search, "Why?")
    job = pane.stage.answer.job
    await until(lambda: job.failure.isVisible() and job.failure.cause.text() == "The database is locked.")
    click(job.failure.remedy)
    await until(lambda: len(tries) == 2)
    window.press(Qt.Key.Key_Escape)
    await until(lambda: job.done.isVisible() and not job.is_busy)
    assert job.done.text() == "Stopped." and pane.stage.answer.isVisible()
    await job.ended()
    assert {row["status"] for row in await engine.database.read("SELECT status FROM runs")} == {
        "failed",
        "stopped",
    }


async def test_the_map_narrows_the_list_to_a_topic(window, home):
    subjects = {"bee": "honey hive nectar pollen", "volcano": "lava magma crater eruption"}
    home.journal.mkdir(exist_ok=True)
    for name, words in subjects.items():
        for number in range(4):
            (home.journal / f"{name}{number}.md").write_text(f"# {name} {number}\n\n{words}. {words}.")
    click(window.shell.buttons["journal"])
    pane = window.panes.journal
    await until(lambda: len(titles(pane)) == 8 and pane.reader and pane.inspector.related)
    assert {each.title[:3] for each in pane.inspector.related} == {pane.reader.title.text()[:3]}

    dict(pane.commands())["Map of topics"]()
    chart = pane.stage.topics.map
    await until(lambda: len(chart.topics) == 2)
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.cells[1].center().toPoint())
    await until(lambda: len(titles(pane)) == 4)
    assert chart.isVisible() and len({title[:3] for title in titles(pane)}) == 1
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down):
        if chart.current == 1:
            window.press(key)
    assert chart.current == 0
    await until(lambda: pane.sidebar.first.id in chart.topics[0].entries)
    window.press(Qt.Key.Key_Return)
    await until(lambda: not chart.isVisible() and pane.reader.entry.listing.id in chart.topics[0].entries)


@pytest.mark.parametrize("count", [0, 1, 7, 60])
def test_topics_never_overlap(count):
    room = QRectF(0, 0, 560, 380)
    cells = [each.adjusted(1, 1, -1, -1) for each in cells_for([Topic("", [], ["a"], 1, 0)] * count, room)]
    assert len(cells) == count and all(map(room.contains, cells))
    assert not any(one.intersects(other) for one, other in combinations(cells, 2))


async def test_the_digest_opens_and_all_fits_a_small_window_and_has_a_name(window):
    await write_report(window.panes.engine)
    pane = await shown(window, "Dances")
    click(button_in(pane, " Digest"))
    await until(lambda: pane.reader.entry.listing.kind == "digest")
    assert pane.digesting.done.isVisible()
    surprises = []
    pane.surprise_asked.disconnect()
    pane.surprise_asked.connect(lambda: surprises.append(True))
    click(button_in(pane, " Surprise me"))
    assert surprises

    for title, action in pane.commands():
        if title not in ("Surprise me", "Write the weekly digest"):
            action()
            assert pane.minimumSizeHint().width() <= 900 - 56 and pane.minimumSizeHint().height() <= 574, (
                title
            )
            assert all(each.accessibleName() or each.text() for each in tab_stops(pane)), title


async def test_tab_goes_through_an_entry_as_it_is_read(window, home):
    write(home, "Bees", finds=1)
    pane = await shown(window, "Bees")
    reader, source, reached = pane.reader, pane.inspector.source, []
    await until(source.isVisible)
    while not pane.inspector.open_folder.hasFocus() and len(reached) < 40:
        window.press(Qt.Key.Key_Tab)
        reached.append(window.shell.focusWidget())
    wanted = [
        reader.head.star,
        reader.cards[1],
        button_in(reader, "Research"),
        reader.notes.box,
        source.open_line,
    ]
    assert [each for each in reached if each in wanted] == wanted


async def test_text_stays_text_and_pictures_stay_in_the_folder(window, home, tmp_path, opened_outside):
    prose = "A List<String> and <b>more</b>. ![](../../outside.png) ![](inside.png) [Next](Wasps.md)"
    write(home, "Bees", link="file:///tmp/run.sh#", prose=prose)
    write(home, "Wasps", day="2019-01-01")
    for path in (tmp_path / "outside.png", home.journal / "inside.png"):
        image = QImage(40, 40, QImage.Format.Format_RGB32)
        image.fill(0)
        image.save(str(path))
    pane = await shown(window, "Bees")
    text = pane.reader.findChild(QTextBrowser)

    assert "A List<String> and <b>more</b>." in text.toPlainText()
    outside = tmp_path / "outside.png"
    names = ("inside.png", "../../outside.png", str(outside), outside.as_uri())
    assert [text.loadResource(2, QUrl(name)).width() for name in names] == [40, 1, 1, 1]
    await until(pane.inspector.source.isVisible)
    assert not pane.inspector.source.open_line.isEnabled()
    pane.reader.follow(QUrl("run.sh"))
    click_words(pane.reader, "Next")
    await shown(window, "Wasps")
    assert opened_outside == []


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://example.org/a#:~:text=b", True),
        ("file:///docs/page.HTML#:~:text=b", True),
        ("file:///docs/paper.pdf", True),
        ("file:///docs/run.desktop", False),
        ("file:///docs/run.exe#.html", False),
        ("file://server/share/page.html", False),
        ("file:////server/share/page.html", False),
        ("javascript:alert(1)", False),
        ("ms-msdt:/id", False),
    ],
)
def test_which_links_may_open(url, allowed):
    assert may_open(QUrl(url)) == allowed


def test_entries_are_grouped_by_day():
    days = [date(2026, 3, 9), date(2026, 3, 9), date(2026, 3, 8), date(2026, 1, 1), date(2025, 1, 1)]
    rows = under_days(days, days[0], lambda day: day)
    assert [row for row in rows if isinstance(row, str)] == [
        "Today",
        "Yesterday",
        "1 January",
        "1 January 2025",
    ]
    assert len(rows) == 9
