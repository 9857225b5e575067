"""The user's hands on a real page, through the widget that shows it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QDate, QEvent, QPoint, QPointF, Qt, QTime
from PySide6.QtGui import QColor, QInputMethodEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from deepthink.app.window.live.browser import BrowserView
from deepthink.app.window.live.desk import file_patterns
from deepthink.app.window.live.pickers import day_of, written
from deepthink.app.window.tasks import Tasks
from tests.app.window.driver import CONTROL, click, enter
from tests.browser.rig import Rig
from tests.support.loop import until, wait
from tests.support.site import Site

# Qt's platform for tests says this of every dialog.
pytestmark = pytest.mark.qt_log_ignore("propagateSizeHints", extend=True)

STYLE = """<!doctype html><meta charset=utf-8><style>
body { margin: 0 } body > * { display: block; box-sizing: border-box; width: 200px; height: 30px; margin: 0 }
</style><script>changes = []
addEventListener("change", (event) => changes.push(event.target.value))</script>"""
FRAME = '<body style="margin: 0"><iframe src="{}" style="margin: 60px 100px; border: 0" height=300></iframe>'


class Hands:
    """Fields are stacked, 200 by 30 pixels, in a frame that starts at `corner`."""

    def __init__(self, view, browser, frame, corner):
        self.page, self.browser, self.frame, self.corner = view.page, browser, frame, corner

    def place(self, row, x=188):
        return (self.corner + QPoint(x, 15 + 30 * row)) * self.page.zoom

    def click(self, row, x=188):
        QTest.mouseClick(self.page, Qt.MouseButton.LeftButton, pos=self.place(row, x))

    def move(self, row, x):
        place, none = self.place(row, x), Qt.MouseButton.NoButton
        assert self.page.childAt(place) is None
        where = QPointF(place), QPointF(self.page.mapToGlobal(place))
        event = QMouseEvent(QEvent.Type.MouseMove, *where, none, none, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.page, event)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        target = QApplication.focusWidget()
        QTest.keyClick(target, key, modifier)

    async def sees(self, expression):
        await self.frame.wait_for_function(expression, polling=20)
        return True

    async def popover(self, row):
        self.click(row)
        return await until(lambda: self.page.popover)


@pytest.fixture(scope="module")
def watched(theme):
    view = BrowserView(tasks := Tasks())
    view.setFixedSize(700, 520)
    view.show()
    width, height = view.page.page_size
    rig = wait(Rig().launch(view, conduct="asking", width=width, height=height, scale=1.5))
    yield view, rig
    wait(rig.browser.close())
    wait(tasks.close())
    view.close()


@pytest.fixture
def take_over(watched):
    view, rig = watched
    browser, sites = rig.browser, []

    async def open_page(html, *, framed=False):
        sites.append(site := Site({"/": STYLE + html, "/thanks": "Thanks"}).__enter__())
        other = f"http://localhost:{site.port}/"
        site.pages["/outer"] = FRAME.format(other)
        rig.policy.name(site.url)
        rig.policy.name(other)
        assert (await browser.current.open(site.url + ("/outer" if framed else "/"))).ok
        page = browser.current.surface.page
        await page.wait_for_load_state()
        await page.screenshot()
        browser.takeover.begin()
        view.hand_to(browser.takeover)
        view.activateWindow()
        await until(view.page.hasFocus)
        return Hands(view, browser, page.frames[-1], QPoint(100, 60) if framed else QPoint())

    yield open_page
    view.hand_to(None)
    wait(rig.reset())
    for site in sites:
        site.__exit__(None, None, None)


@pytest.mark.parametrize("framed", [False, True])
async def test_a_list_is_drawn_at_its_field(take_over, framed):
    options = "<option>Red<optgroup label=Cold><option disabled>Grey<option value=b>&lt;b>Blue</optgroup>"
    hands = await take_over(f"<select>{options}</select>", framed=framed)
    popover = await hands.popover(0)
    items = [popover.list.item(index) for index in range(popover.list.count())]
    assert [item.text() for item in items] == ["Red", "Cold", "Grey", "<b>Blue"]
    assert (popover.pos() - (hands.corner + QPoint(0, 30)) * hands.page.zoom).manhattanLength() < 8

    for item in items[2:]:
        place = popover.list.visualItemRect(item).center()
        QTest.mouseClick(popover.list.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert await hands.sees("changes.join() == 'b'")

    hands.press(Qt.Key.Key_Space)
    await until(lambda: hands.page.popover)
    hands.press(Qt.Key.Key_Up)
    hands.press(Qt.Key.Key_Return)
    assert await hands.sees("changes.join() == 'b,Red'")

    await hands.popover(0)
    hands.press(Qt.Key.Key_Escape)
    assert hands.page.popover is None and hands.page.hasFocus()


async def test_a_page_that_replaces_a_list_keeps_its_own(take_over):
    hands = await take_over("<select onmousedown='event.preventDefault()'><option>A</select><input>")
    hands.click(0)
    hands.click(1)
    QTest.keyClicks(hands.page, "a")
    assert await hands.sees("document.querySelector('input').value == 'a'")
    assert hands.page.popover is None


async def test_dates_times_and_colours_are_picked(take_over):
    kinds = ("date value=2027-03-04 max=2027-03-20", "time", "datetime-local", "week", "month", "color")
    hands = await take_over("".join(f"<input type={kind}>" for kind in kinds))
    for row in range(5):
        popover = await hands.popover(row)
        if row == 0:
            assert popover.calendar.selectedDate() == QDate(2027, 3, 4)
        if popover.calendar:
            popover.calendar.setSelectedDate(QDate(2027, 3, 25))
        if popover.clock:
            popover.clock.setTime(QTime(9, 5))
        click(popover.set)
    hands.click(5)
    colours = await until(lambda: hands.page.dialog)
    colours.setCurrentColor(QColor("#123456"))
    colours.accept()
    assert await hands.sees("changes.join() == '2027-03-20,09:05,2027-03-25T09:05,2027-W12,2027-03,#123456'")


@pytest.mark.parametrize("framed", [False, True])
async def test_a_file_is_chosen(take_over, tmp_path, framed):
    (tmp_path / "notes.txt").write_text("Hello")
    hands = await take_over("<input type=file accept=.txt>", framed=framed)
    hands.click(0, 20)
    dialog = await until(lambda: hands.page.dialog)
    assert "*.txt" in dialog.nameFilters()[0]
    dialog.filesSelected.emit([str(tmp_path / "notes.txt")])
    dialog.reject()
    assert await hands.sees("document.querySelector('input').files[0]?.size == 5")


@pytest.mark.parametrize("framed", [False, True])
async def test_copy_cut_and_compose(take_over, framed):
    hands = await take_over("<input value=first><input value=second>", framed=framed)
    page, clipboard = hands.page, QApplication.clipboard()
    for row, key, text in ((0, Qt.Key.Key_C, "first"), (1, Qt.Key.Key_X, "second")):
        hands.click(row)
        hands.press(Qt.Key.Key_A, CONTROL)
        hands.press(key, CONTROL)
        await until(lambda text=text: clipboard.text() == text)
    assert await hands.sees("document.activeElement.value == ''")

    def caret():
        return page.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle).center()

    assert (caret() - hands.place(1, 3)).manhattanLength() < 6
    QApplication.sendEvent(page, QInputMethodEvent("tori", []))
    assert await hands.sees("document.activeElement.value == 'tori'")
    await until(lambda: caret().x() > hands.place(1, 15).x())
    committed = QInputMethodEvent()
    committed.setCommitString("鳥")
    for event in (committed, QInputMethodEvent("ka", []), QInputMethodEvent()):
        QApplication.sendEvent(page, event)
    QTest.keyClicks(page, "!")
    assert await hands.sees("document.activeElement.value == '鳥!'")


async def test_a_pages_copy_button_copies_and_a_password_does_not(take_over):
    script = "document.oncopy = (e) => { e.clipboardData.setData('text/plain', 'code'); e.preventDefault() }"
    button = f"""<button onclick="{script}; document.execCommand('copy')">Copy</button>"""
    hands, copies = await take_over(f"<input type=password value=hidden-word>{button}<input>"), []
    clipboard = QApplication.clipboard()
    listening = clipboard.dataChanged.connect(lambda: copies.append(clipboard.text()))
    hands.click(0, 20)
    hands.press(Qt.Key.Key_A, CONTROL)
    hands.press(Qt.Key.Key_C, CONTROL)
    hands.click(2)
    hands.click(1)
    assert await until(lambda: copies) == ["code"]
    clipboard.disconnect(listening)


async def test_the_cursor_follows_the_page(take_over):
    hands = await take_over(
        "<a href=/thanks>Link</a><p style='line-height: 30px'>Some words</p>", framed=True
    )
    shapes = Qt.CursorShape
    for row, x, shape in (
        (0, 20, shapes.PointingHandCursor),
        (1, 20, shapes.IBeamCursor),
        (1, 188, shapes.ArrowCursor),
    ):
        hands.move(row, x)
        await until(lambda shape=shape: hands.page.cursor().shape() == shape)


async def test_the_pages_dialogs_are_cards(take_over):
    ask = "changes.push(confirm('<b>Delete?'), prompt('Name?', 'Ann'), alert('Done'))"
    hands = await take_over(f'<button onclick="{ask}">Go</button>')
    hands.click(0)
    card = await until(lambda: hands.page.card)
    assert card.message.text == "<b>Delete?"
    hands.press(Qt.Key.Key_Return)
    assert hands.page.card is card
    click(card.no)
    card = await until(lambda: hands.page.card)
    assert card.reply.text() == "Ann"
    enter(card.reply, "Bob")
    click((await until(lambda: hands.page.card)).yes)
    assert await hands.sees("changes.join() == 'false,Bob,'")
    assert "Bob" not in repr(hands.browser.news())


@pytest.mark.parametrize("framed", [False, True])
async def test_a_password_is_concealed_though_its_page_is_gone(take_over, framed):
    reveal = "<button onclick='pass.type = `text`'>Show</button>"
    hands = await take_over(
        f"<form method=post action=/thanks><input type=password id=pass></form>{reveal}", framed=framed
    )
    secrets, password = hands.browser.secrets, f"hunter-{framed}"
    before = set(secrets.values)
    hands.click(1)
    hands.click(0, 20)
    QTest.keyClicks(hands.page, password)
    hands.press(Qt.Key.Key_Return)
    await until(lambda: hands.frame.url.endswith("/thanks"))
    await hands.browser.takeover.end()
    assert set(secrets.values) - before == {password}
    assert secrets.hide(f"Yours is {password}.") == "Yours is ••••."


@given(st.dates(), st.sampled_from(["date", "month", "week"]))
def test_a_day_is_written_as_html_does(day, kind):
    year, week, _ = day.isocalendar()
    expected = {"date": day.isoformat(), "month": day.isoformat()[:7], "week": f"{year:04}-W{week:02}"}[kind]
    assert written(QDate(day), kind) == written(day_of(expected), kind) == expected


@given(st.text("0123456789-WT:²x", max_size=12))
def test_any_text_is_a_day_or_none(text):
    assert isinstance(day_of(text), QDate)


def test_accepted_types_become_patterns():
    patterns = file_patterns(".tar.gz, application/pdf,image/*, .a);;(")
    assert {"*.tar.gz", "*.pdf", "*.png"} <= set(patterns)
    assert not any(";" in each for each in patterns)
