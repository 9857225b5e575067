import errno
import getpass
import subprocess
import sys
from pathlib import Path

import pytest

from deepthink.engine import error_log

SECRET = "sk-planted-0123456789"


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPTHINK_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("DEEPTHINK_DEBUG", raising=False)
    return tmp_path / "home" / "errors.log"


def failure():
    try:
        try:
            raise OSError(errno.EACCES, f"denied to {getpass.getuser()}", f"/private/{SECRET}")
        except OSError as cause:
            error = ValueError(f"https://example.org/?key={SECRET}")
            error.add_note(SECRET)
            raise ExceptionGroup(SECRET, [error]) from cause
    except ExceptionGroup as group:
        return group


def test_the_log_holds_types_and_frames_and_no_message_or_path(log):
    assert error_log.record(failure()) == log
    text = log.read_text()
    for kept in ("ExceptionGroup", "ValueError", "PermissionError (EACCES)", "in failure", "Deepthink 0."):
        assert kept in text
    for private in (SECRET, "example.org", getpass.getuser(), str(Path(__file__).parent), "/"):
        assert private not in text
    assert len(error_log.times(log)) == 1


def test_the_log_stays_small(log, monkeypatch):
    monkeypatch.setattr(error_log, "_ROTATE_BYTES", 1000)
    for _ in range(20):
        error_log.record(failure())
    assert sorted(file.name for file in log.parent.iterdir()) == ["errors.log", "errors.old.log"]
    assert all(file.stat().st_size < 2000 for file in log.parent.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_no_second_error(log):
    log.parent.mkdir()
    log.symlink_to("/dev/full")
    assert error_log.record(failure()) is None


def test_threads_tasks_listeners_and_the_main_thread_are_all_logged(log):
    script = f"""
import asyncio, logging, threading
from deepthink.engine import error_log
error_log.install()
error_log.install()
def fail(kind): raise kind({SECRET!r})
async def main(): asyncio.get_running_loop().call_soon(fail, KeyError); await asyncio.sleep(0)
thread = threading.Thread(target=fail, args=[IndexError]); thread.start(); thread.join()
asyncio.run(main())
logging.getLogger("deepthink").error("Failed on %s", {SECRET!r}, exc_info=TypeError())
logging.getLogger("deepthink").warning("A plain warning")
fail(ValueError)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    kinds = [line for line in log.read_text().splitlines() if line.endswith("Error")]
    assert kinds == ["IndexError", "KeyError", "TypeError", "ValueError"]
    assert ended.stderr.count(f"report it with {log}") == 4
    assert "A plain warning" in ended.stderr
    assert SECRET not in ended.stderr + log.read_text()
