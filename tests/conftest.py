"""One Qt and asyncio loop for the whole suite, a fresh home for each test, and no way out of loopback."""

import asyncio
import inspect
import os
import sys

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import pytest
import qasync
from hypothesis import settings
from PySide6.QtWidgets import QApplication

from deepthink.app.window.sweeping import swept_here
from deepthink.engine.home import Home
from deepthink.engine.web.addresses import is_loopback
from tests.support.loop import wait

pytest_plugins = [
    "tests.support.commands",
    "tests.support.engines",
    "tests.support.keyrings",
    "tests.support.sandboxes",
]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def _is_loopback(host):
    return not host or is_loopback(os.fsdecode(host))


def _refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo" and not _is_loopback(arguments[0]):
        raise OSError(f"The tests may not look up {arguments[0]}")
    if event == "socket.connect" and isinstance(arguments[1], tuple) and not _is_loopback(arguments[1][0]):
        raise OSError(f"The tests may not connect to {arguments[1][0]}")


sys.addaudithook(_refuse_other_hosts)


def _application():
    return QApplication.instance() or QApplication([])


@pytest.fixture(scope="session", autouse=True)
def loop():
    application = _application()
    application.setQuitOnLastWindowClosed(False)
    loop = qasync.QEventLoop(application, already_running=True)
    asyncio.set_event_loop(loop)
    yield loop
    loop.stop()
    loop.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Garbage is collected as in the window's own process, up to the closed window itself."""
    if "open_window" not in getattr(item, "fixturenames", ()):
        return (yield)
    _application()
    with swept_here():
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    wait(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home and cache, and none of the developer's own settings, keys or proxies."""
    for name in list(os.environ):
        if name.startswith(("DEEPTHINK_", "OLLAMA_", "HF_")) or name.upper().endswith(("_API_KEY", "_PROXY")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DEEPTHINK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DEEPTHINK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return Home.find()
