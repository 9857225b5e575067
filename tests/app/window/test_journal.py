from datetime import date, datetime

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton, QTextBrowser

from deepthink.agent.journal.entry import Listing
from deepthink.app.window.journal.entries import by_day
from deepthink.app.window.widgets.prose import may_open
from tests.app.window.driver import CONTROL, click
from tests.support.loop import until


def write(home, name, finds=2, link="https://example.org/page", created="2020-01-02T10:00:00", prose=""):
    numbers = range(1, finds + 1)
    blocks = [
        f"---\nrun: {name}\ntitle: {name}\ncreated: {created}\n---\n\n# {name}",
        prose,
        *(f"Fact {number} about {name}.[^{number}]" for number in numbers),
        *(f"**{number}.** Note {number}\n\n> Quote {number}\n\n[Page]({link}{number})" for number in numbers),
        "- [ ] Why <b>so</b>?",
    ]
    home.journal.mkdir(exist_ok=True)
    path = home.journal / f"{name}.md"
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    return path


async def shown(window, title):
    window.press(Qt.Key.Key_3, CONTROL)
    journal = window.panes.journal
    await until(lambda: journal.reader and journal.reader.title.text() == title)
    await until(lambda: journal.reader.findChild(QPushButton))
    return journal


async def test_it_starts_empty_and_follows_the_folder(window, home):
    home.journal.mkdir()
    click(window.shell.buttons["journal"])
    journal = window.panes.journal
    await until(lambda: journal.headline.text() == "Your journal is empty")

    path = write(home, "Bees")
    await shown(window, "Bees")
    assert window.shell.status.text().endswith("· 1 entry")
    write(home, "Bees", finds=3)
    await until(lambda: len(journal.reader.cards) == 3)
    path.unlink()
    await until(lambda: journal.reader is None and journal.headline.isVisible())


async def test_search_and_arrow_keys(window, home):
    write(home, "Bees", created="2020-01-03T10:00:00")
    write(home, "Turtles")
    journal = await shown(window, "Bees")
    window.press(Qt.Key.Key_Down)
    await until(lambda: journal.reader.title.text() == "Turtles")

    QTest.keyClicks(journal.search, "bee")
    await until(lambda: journal.reader.title.text() == "Bees")
    QTest.keyClicks(journal.search, ' "OR (')
    await until(lambda: journal.headline.text() == "Nothing matches")


async def test_a_citation_in_a_long_entry_selects_its_card(window, home, opened_outside):
    write(home, "Bees", finds=150)
    journal = await shown(window, "Bees")
    first, last = (journal.reader.cards[number] for number in (1, 150))
    await until(lambda: journal.reader.area.verticalScrollBar().maximum() > 150 * 90)
    assert first.selected

    text = next(each for each in journal.reader.findChildren(QTextBrowser) if "[150]" in each.toPlainText())
    cursor = text.document().find("[150]")
    cursor.setPosition(cursor.position() - 2)
    QTest.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=text.cursorRect(cursor).center())
    assert last.selected and not first.selected and not last.visibleRegion().isEmpty()
    assert journal.inspector.heading.text() == "Source of [150], as it was seen"

    for opener in ("open_line", "open_file", "open_folder", "open_log"):
        click(getattr(journal.inspector, opener))
    assert [url.fileName() for url in opened_outside] == ["page150", "Bees.md", "journal", "Bees.log"]


async def test_an_open_question_goes_to_the_form(window, home):
    write(home, "Bees")
    journal = await shown(window, "Bees")
    journal.reader.findChild(QPushButton).click()
    assert window.shell.form.isVisible() and window.shell.form.topic.text() == "Why <b>so</b>?"


async def test_text_stays_text_and_pictures_stay_in_the_folder(window, home, tmp_path, opened_outside):
    prose = "A List<String> and <b>more</b>. ![](../../outside.png) ![](inside.png)"
    write(home, "Bees", link="file:///tmp/run.sh#", prose=prose)
    for path in (tmp_path / "outside.png", home.journal / "inside.png"):
        image = QImage(40, 40, QImage.Format.Format_RGB32)
        image.fill(0)
        image.save(str(path))
    journal = await shown(window, "Bees")
    text = journal.reader.findChild(QTextBrowser)

    assert "A List<String> and <b>more</b>." in text.toPlainText()
    names = (
        "inside.png",
        "../../outside.png",
        str(tmp_path / "outside.png"),
        (tmp_path / "outside.png").as_uri(),
    )
    assert [text.loadResource(2, QUrl(name)).width() for name in names] == [40, 1, 1, 1]
    assert not journal.inspector.open_line.isEnabled()
    journal.reader.follow(QUrl("run.sh"))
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


def test_entries_are_grouped_by_day(tmp_path):
    days = [(2026, 3, 9), (2026, 3, 9), (2026, 3, 8), (2026, 1, 1), (2025, 1, 1)]
    listings = [Listing(id="", title="", path=tmp_path, created=datetime(*day)) for day in days]
    rows = by_day(listings, date(2026, 3, 9))
    assert [row for row in rows if isinstance(row, str)] == [
        "Today",
        "Yesterday",
        "1 January",
        "1 January 2025",
    ]
    assert len(rows) == 9
