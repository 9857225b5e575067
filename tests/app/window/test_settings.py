import asyncio
import json
from typing import get_args

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from deepthink.app.window.theme import DARK, tokens
from deepthink.app.window.widgets.basics import Select
from deepthink.engine.errors import Stopped
from deepthink.engine.models import catalog
from deepthink.engine.models.builtin.model import BuiltinModel
from deepthink.engine.models.providers import Choice
from deepthink.engine.runs.budget import Budget
from deepthink.engine.settings_file import load_settings
from tests.app.window.driver import button_in, click, enter
from tests.support.loop import until
from tests.support.model import refusal


def fill_in(chooser, scripted, key):
    chooser.elsewhere.radio.click()
    chooser.elsewhere.providers.select("openai-compat")
    chooser.elsewhere.key.setText(key)
    enter(chooser.elsewhere.base_url, scripted.base_url)


async def test_first_launch_can_be_skipped_for_good(open_window, home):
    window = await open_window()
    welcome = window.panes.welcome
    assert welcome.isVisible() and "GB" in welcome.chooser.use.text()
    click(welcome.onward)
    assert window.shell.form.isVisible() and "GB" in window.shell.form.download.text()
    await until(lambda: load_settings(home.settings).window.welcomed)
    await window.close()
    assert (await open_window()).shell.form.isVisible()


async def test_first_launch_offers_a_running_server(open_window):
    window = await open_window(servers=[(Choice.of("ollama"), ["small", "large"])])
    chooser = window.panes.welcome.chooser
    await until(lambda: len(chooser.ways) == 3)
    chooser.way.models.select("large")
    assert (chooser.way.wish().provider, chooser.way.wish().model) == ("ollama", "large")


async def test_a_choice_is_saved_only_once_it_has_replied(open_window, scripted, home):
    window = await open_window()
    chooser = window.panes.welcome.chooser
    scripted.script["chat"] = refusal(401, "Invalid API key")
    fill_in(chooser, scripted, "sk-secret")
    await until(chooser.failure.isVisible, 90)
    assert "did not accept the key" in chooser.failure.cause.text()

    scripted.script["chat"] = scripted.hang
    calls = len(scripted.calls)
    click(chooser.failure.remedy)
    await until(lambda: len(scripted.calls) > calls)
    click(chooser.cancel)
    await until(chooser.use.isEnabled)
    assert load_settings(home.settings).provider is None

    scripted.script["chat"] = "Hello <b>there</b>."
    click(chooser.use)
    await until(chooser.reply.isVisible)
    assert chooser.reply.text() == "Hello <b>there</b>."
    assert "No keyring" in chooser.note.text()
    assert load_settings(home.settings).base_url == scripted.base_url
    assert "sk-secret" not in home.settings.read_text() + chooser.elsewhere.key.text()
    assert "scripted" in window.shell.model_status.text()

    click(window.shell.buttons["settings"])
    chooser = window.panes.settings.chooser
    click(chooser.forget)
    await until(lambda: "forgotten" in chooser.note.text())
    assert await window.panes.engine.keys.find(window.panes.engine.model.choice) is None


async def test_a_built_in_model_that_cannot_be_had_is_explained(open_window):
    chooser = (await open_window()).panes.welcome.chooser
    click(chooser.use)
    await until(chooser.failure.isVisible)
    assert "mirror" in chooser.failure.cause.text() and chooser.use.hasFocus()


async def test_a_choice_that_a_run_cuts_short_says_so(open_window):
    chooser = (await open_window()).panes.welcome.chooser
    click(chooser.use)
    chooser.lock(True)
    chooser.lock(False)
    assert chooser.failure.isVisible() and "was not changed" in chooser.failure.cause.text()


def test_a_key_does_not_follow_to_another_provider(window):
    elsewhere = window.panes.settings.chooser.elsewhere
    elsewhere.key.setText("sk-secret")
    elsewhere.providers.select("claude")
    assert (elsewhere.wish().key, elsewhere.wish().base_url) == (None, None)


async def test_changes_are_saved_and_take_effect(window, home):
    click(window.shell.buttons["settings"])
    controls = window.panes.settings.controls
    controls["explore.steps"].setValue(12)
    enter(controls["web.block"], "a.example, b.example")
    enter(controls["language"], "de-AT")
    controls["window.theme"].select("dark")
    await until(lambda: tokens() == DARK)

    saved = load_settings(home.settings)
    assert (saved.web.block, saved.language, saved.window.theme) == (["a.example", "b.example"], "de", "dark")
    assert window.shell.form.steps.value() == saved.explore.steps == 12
    assert window.shell.grab().toImage().pixelColor(20, 400).name().upper() == DARK.sidebar


async def test_a_wrong_setting_is_explained_and_not_saved(window, home):
    pane = window.settings("General")
    enter(pane.controls["language"], "not a language")
    await until(pane.problems["language"].isVisible)
    assert load_settings(home.settings).language is None


async def test_closing_saves_what_was_being_typed(window, home):
    field = window.settings("Web").controls["web.allow"]
    field.setFocus()
    QTest.keyClicks(field, "example.org")
    await window.close()
    assert load_settings(home.settings).web.allow == ["example.org"]


def test_a_list_offers_every_value_of_its_setting(window):
    settings = window.panes.engine.settings
    selects = {
        name: each for name, each in window.panes.settings.controls.items() if isinstance(each, Select)
    }
    assert "web.search" in selects
    for name, select in selects.items():
        section, key = name.split(".")
        values = get_args(type(getattr(settings, section)).model_fields[key].annotation) or ("on", "off")
        assert {select.itemData(row) for row in range(select.count())} == set(values), name


async def remove(shelf):
    (line,) = await until(lambda: shelf.lines)
    click(button := await until(lambda: button_in(line, "Delete") or button_in(line, "Remove")))
    if button.text() != "Remove":
        assert shelf.lines == [line]
        click(button)
    await until(lambda: not shelf.lines)


async def test_a_secret_is_added_never_shown_and_removed(window):
    window.settings("Tasks")
    shelf, secrets = window.panes.settings.secrets, window.panes.engine.secrets
    shelf.site.setText("shop.test")
    enter(shelf.value, "hunter2")
    assert "cannot name a secret" in await until(shelf.problem.text)
    shelf.name.setText("password")
    click(shelf.add)
    await until(lambda: shelf.lines)
    assert await secrets.get("https://shop.test", "password") == "hunter2"
    shelf.value.undo()
    assert "hunter2" not in shelf.value.text() + "".join(each.text() for each in shelf.findChildren(QLabel))
    await remove(shelf)
    assert await secrets.names() == []


async def test_a_standing_approval_and_a_profile_are_removed(window):
    engine = window.panes.engine
    await engine.change_settings({"approvals.always_visit": ["https://shop.test"]})
    (folder := engine.home.browser_profiles / "work").mkdir(parents=True)
    window.settings("Tasks")
    await remove(window.panes.settings.approved)
    await remove(window.panes.settings.profiles)
    assert engine.settings.approvals.always_visit == [] and not folder.exists()


async def test_a_downloaded_model_is_removed(window):
    path = BuiltinModel(window.panes.engine.hub, catalog.entries()[0].name).path
    path.parent.mkdir(parents=True)
    path.touch()
    await remove(window.settings("Model").downloads)
    assert not path.exists()


async def test_the_skills_are_listed_with_one_that_is_broken(window, home):
    (folder := home.config / "skills" / "mine").mkdir(parents=True)
    (folder / "SKILL.md").write_text("No front matter")
    skills = window.settings("Chat").skills
    click(skills.fold.head)
    assert len(await until(lambda: skills.lines)) > 1
    assert "mine is left out" in skills.problem.text()


@pytest.mark.qt_log_ignore("This plugin does not support")
async def test_a_run_is_stopped_exported_and_deleted(window, tmp_path):
    runs = window.panes.engine.runs
    async with runs.owned(run := runs.new(Budget()), "ask", "What is <b>six times seven?"):
        shelf = window.settings("Runs").runs
        click(await until(lambda: button_in(shelf, "Stop")))
        with pytest.raises(Stopped):
            await run.unless_stopped(asyncio.sleep(30))
        assert not button_in(shelf, "Delete")
    delete = await until(lambda: button_in(shelf, "Delete"))
    click(button_in(shelf, "Export…"))
    (dialog := shelf.findChild(QFileDialog)).fileSelected.emit(str(file := tmp_path / "run.jsonl"))
    dialog.reject()
    await until(lambda: file.exists() and delete not in shelf.findChildren(type(delete)))
    assert [json.loads(line)["run"] for line in file.read_text().splitlines()] == [run.id] * len(
        await runs.events(run.id)
    )
    for text in ("Delete", "Really delete"):
        click(await until(lambda text=text: button_in(shelf, text)))
    await until(lambda: not shelf.lines)
    assert await runs.listings() == []


async def test_the_check_up_names_what_is_missing(window, tmp_path):
    await window.panes.engine.change_settings({"browser.executable": str(tmp_path / "nothing")})
    check_up = window.settings("Check-up").check_up
    click(check_up.go)
    standing = {check.name: check.status for check in await until(lambda: check_up.checks, 90)}
    assert (standing["browser"], standing["model"]) == ("failed", "ok")
    click(check_up.copy)
    assert "nothing" in QApplication.clipboard().text() and check_up.go.text() == "Check now"
