import os
import signal
import subprocess
import sys

import psutil
import pytest

from deepthink.engine.settings_file import change_settings
from tests.app.window.driver import click
from tests.support import fieldnotes
from tests.support.loop import until
from tests.support.processes import is_alive

COMMAND = [sys.executable, "-m", "deepthink.app.main"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="X11 and POSIX signals")


def test_the_first_paint_imports_nothing_heavy():
    program = """
import sys
from deepthink.app.window import launch, startup
startup.painted_shell(startup.application(int), may_welcome=False)
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "deepthink.app.window.shell" in loaded
    assert not {"asyncio", "pydantic", "httpx", "numpy", "playwright", "markdown_it"} & set(loaded)


@linux_only
@pytest.mark.parametrize("platform", [None, "no-such-platform"])
def test_no_display_is_one_sentence(platform, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    if platform:
        monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    done = subprocess.run(COMMAND, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1 and "display" in done.stderr


@linux_only
async def test_ctrl_c_in_the_terminal_writes_the_entry_and_leaves_no_child(offline_home, scripted, tmp_path):
    change_settings(offline_home.settings, {"explore.policy": "guided", **scripted.choice})
    scripted.script["focus"] = scripted.hang
    command = [
        *COMMAND,
        "explore",
        fieldnotes.TOPIC,
        "--window",
        "--start",
        fieldnotes.write_to(tmp_path / "site"),
    ]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, text=True, **pipes) as process:  # noqa: ASYNC220
        try:
            await until(lambda: scripted.calls, 120)
            children = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)
            await until(lambda: process.poll() is not None)
        finally:
            process.kill()
        assert (process.returncode, "Traceback" in process.stderr.read()) == (0, False)
    await until(lambda: not any(is_alive(child.pid) for child in children))
    (entry,) = offline_home.journal.glob("*.md")
    assert "status: stopped" in entry.read_text()


@pytest.mark.parametrize(
    ("name", "words"), [("settings", "cannot be read as TOML"), ("database", "is damaged")]
)
async def test_a_broken_home_is_explained_and_can_be_retried(open_window, home, scripted, name, words):
    broken = getattr(home, name)
    broken.write_text("this is [ neither TOML nor SQLite\n" * 20)
    window = await open_window(**scripted.choice)
    assert words in window.shell.failure.cause.text()
    click(window.shell.buttons["help"])
    assert window.shell.panes["help"].isVisible()

    broken.unlink()
    click(window.shell.buttons["explore"])
    click(window.shell.failure.remedy)
    await until(window.shell.form.isVisible)
    assert window.shell.model_status.text().endswith("scripted · on this computer")
