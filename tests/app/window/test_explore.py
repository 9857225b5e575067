import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent

from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.record import Record
from deepthink.agent.journal.trail import Stop
from deepthink.app.window.explore.steps import Steps
from deepthink.app.window.explore.wording import standing
from deepthink.app.window.live.browser import BrowserView
from deepthink.app.window.live.keys import key_name
from deepthink.app.window.live.notices import Notices
from deepthink.app.window.tasks import Tasks
from deepthink.app.window.widgets.states import Working
from deepthink.app.window.widgets.trail import Trail
from deepthink.browser.live import TabInfo
from deepthink.engine.runs.budget import Budget, Usage
from tests.app.window.driver import CONTROL, click, enter
from tests.support import fieldnotes
from tests.support.loop import until


@pytest.mark.parametrize(
    ("limit", "budget"),
    [("steps", Budget(steps=40)), ("minutes", Budget(seconds=600)), ("until_stopped", Budget())],
)
def test_the_form_sets_one_limit(window, limit, budget):
    window.shell.form.limit.select(limit)
    options = ExploreOptions.checked(**window.shell.form.values())
    assert (options.topic, options.start, options.pace) == (None, None, "instant")
    assert options.budget(window.panes.engine.settings) == budget


async def test_surprise_me_keeps_what_was_typed_and_says_why(window, tmp_path):
    form = window.shell.form
    form.topic.setText("bees")
    form.past.select("fresh")
    assert ExploreOptions.checked(**form.values()).fresh
    form.start.setText(str(fieldnotes.write_to(tmp_path / "site")))
    click(form.surprise)
    live = await until(lambda: window.panes.explore.live)
    assert "no loose end" in await until(live.notebook.why.text)
    assert (form.topic.text(), form.past.value) == ("bees", "fresh")


async def test_a_bad_start_is_explained_on_the_form(window, tmp_path):
    form = window.shell.form
    form.topic.setText("bees")
    enter(form.start, str(tmp_path / "missing"))
    await until(form.failure.isVisible)
    assert "does not exist" in form.failure.cause.text()
    assert (form.topic.text(), form.failure.remedy.text(), window.results) == ("bees", "Try again", [])


async def test_a_missing_browser_leads_to_settings(window, tmp_path):
    await window.panes.engine.change_settings({"browser.executable": str(tmp_path / "nothing")})
    form = window.shell.form
    enter(form.start, str(fieldnotes.write_to(tmp_path / "site")))
    await until(form.failure.isVisible)
    click(form.failure.remedy)
    assert window.panes.settings.controls["browser.executable"].hasFocus()


def test_a_title_stays_text_on_its_tab(qtbot, theme):
    qtbot.addWidget(view := BrowserView(Tasks()))
    view.tabs([TabInfo(1, "Q&A <img src=x>", "https://www.example.org/a%20b?q=1", True)])
    assert view.tab_bar.tabText(0) == "Q&&A <img src=x>"
    assert "<img" not in view.tab_bar.tabToolTip(0)
    assert view.address.text() == "example.org/a b?q=1"


async def test_steps_follow_only_a_reader_at_the_bottom(qtbot, theme):
    qtbot.addWidget(steps := Steps())
    steps.show()
    bar = steps.verticalScrollBar()
    steps.set_doing("Reading")
    for number in range(1, 60):
        steps.add("Opened a page", number)
    await until(lambda: bar.value() == bar.maximum() > 0)
    assert steps.item(59).text() == "Reading"

    bar.setValue(3)
    before = bar.maximum()
    steps.add("One more", 60)
    await until(lambda: bar.maximum() > before)
    assert bar.value() == 3


def test_notices_are_shown_one_at_a_time(qtbot, theme):
    qtbot.addWidget(notices := Notices())
    notices.setFixedSize(400, 60)
    notices.follow(["Old.", "New."])
    assert (notices.text.text(), notices.more.text()) == ("New.", "1 more")
    click(notices.dismiss)
    notices.follow(["Old.", "New."])
    assert notices.text.text() == "Old."
    click(notices.dismiss)
    assert notices.isHidden()


def test_a_download_shows_its_size_and_share(qtbot, theme):
    qtbot.addWidget(working := Working())
    working.tell("Downloading", 1_700_000_000, 3_400_000_000)
    assert (working.amount.text(), working.bar.value() / working.bar.maximum()) == ("1.7 GB of 3.4 GB", 0.5)


@given(st.lists(st.integers(0, 200), min_size=1, max_size=150))
def test_any_trail_fits_its_card(parents):
    trail = Trail(96)
    trail.resize(300, 96)
    trail.show_stops([Stop("", each if each < index else None, False) for index, each in enumerate(parents)])
    places = trail.places()
    assert all(QRectF(8, 8, 284, 80).contains(place) for place in places)
    assert len({place.x() for place in places}) == len(parents)


@pytest.mark.parametrize(("cost", "words"), [(None, "cost unknown"), (0, "$0.00"), (0.001, "under $0.01")])
def test_the_status_line(cost, words):
    usage = Usage(input_tokens=8000, output_tokens=200, cost=cost)
    assert (
        standing(Record("run"), Budget(steps=40), usage) == f"Step 1 of 40 · 0 pages · 8.2k tokens · {words}"
    )


@pytest.mark.parametrize(
    ("key", "modifiers", "text", "name"),
    [
        (Qt.Key.Key_A, Qt.KeyboardModifier.ShiftModifier, "A", "A"),
        (Qt.Key.Key_A, CONTROL, "\x01", "a"),
        (Qt.Key.Key_Left, Qt.KeyboardModifier.NoModifier, "", "ArrowLeft"),
        (Qt.Key.Key_Backtab, Qt.KeyboardModifier.ShiftModifier, "", "Tab"),
        (Qt.Key.Key_Eacute, Qt.KeyboardModifier.NoModifier, "é", None),
        (Qt.Key.Key_Q, CONTROL | Qt.KeyboardModifier.AltModifier, "@", None),
    ],
)
def test_key_names(key, modifiers, text, name):
    assert key_name(QKeyEvent(QKeyEvent.Type.KeyPress, key, modifiers, text)) == name
