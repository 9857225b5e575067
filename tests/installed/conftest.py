"""Checks of a frozen build, not part of the suite: `packaging/test.sh tests/installed --program PATH`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# What a desktop has. Debian's `chromium` is a shell script, which needs the rest.
_USUAL = (
    *("chromium", "chromium-browser", "google-chrome", "microsoft-edge", "bwrap", "sh", "bash", "git"),
    *("awk", "basename", "cat", "dirname", "grep", "id", "mkdir", "readlink", "sed", "tr", "uname", "which"),
)


def pytest_addoption(parser):
    parser.addoption("--program", default="dist/deepthink/deepthink", help="the frozen `deepthink`")


@pytest.fixture(scope="session")
def program(request):
    path = Path(request.config.getoption("--program")).absolute()
    assert path.exists(), f"{path} is missing; run packaging/build.sh, or give --program."
    return str(path)


@pytest.fixture
def surroundings(offline_home, tmp_path):
    """Gives the environment of a user who has no Python."""
    folder = tmp_path / "bin"
    folder.mkdir()
    if sys.platform == "win32":
        folder = Path(os.environ["SYSTEMROOT"], "System32")
    else:
        for found in filter(None, map(shutil.which, _USUAL)):
            (folder / Path(found).name).symlink_to(found)

    def environment():
        kept = {
            name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
        }
        return kept | {"PATH": str(folder), "XDG_DATA_HOME": str(tmp_path / "share")}

    return environment


@pytest.fixture
def installed(program, surroundings, tmp_path):
    """Runs the build, away from the checkout, and gives its exit code and its object."""

    def run(*arguments, stdin=""):
        done = subprocess.run(
            [program, "--json", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=surroundings(),
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, json.loads(done.stdout)

    return run


@pytest.fixture
def started(program, surroundings, tmp_path):
    """Starts the build, and leaves it running."""
    processes = []

    def start(*arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        processes.append(subprocess.Popen([program, *arguments], cwd=tmp_path, env=surroundings(), **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
