"""Fixtures that run a command. They are loaded for every test by conftest."""

import asyncio
import json
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from deepthink.app.cli import commands
from tests.support.loop import wait

COMMAND = [sys.executable, "-m", "deepthink.app.main"]


@pytest.fixture
def run_command(offline_home, lent_workers, lent_driver, capsys, tmp_path):
    """Runs a command as it is given, and gives its exit code and what it printed to stdout.

    It runs in this process, since a new one spends seconds on its imports and those of its workers.
    """

    def run(*arguments, stdin=""):
        capsys.readouterr()
        (typed := tmp_path / ".stdin").write_bytes(stdin.encode())
        with pytest.MonkeyPatch.context() as patch, typed.open(encoding="utf-8") as stream:
            patch.setattr(asyncio, "run", wait)
            patch.setattr(signal, "signal", lambda *_: None)
            patch.setattr(sys, "stdin", stream)
            code = commands.run([*map(str, arguments)])
        typed.unlink()
        printed = capsys.readouterr()
        assert "Something unexpected" not in printed.out + printed.err and "Traceback" not in printed.err
        return code, printed.out

    return run


@pytest.fixture
def deepthink(run_command):
    """Runs a command with --json, and gives its exit code and its one object."""

    def run(*arguments, stdin=""):
        code, printed = run_command("--json", *arguments, stdin=stdin)
        return code, json.loads(printed)

    return run


@pytest.fixture
def model_flags(scripted):
    return ["--provider", "openai-compat", "--base-url", scripted.base_url]


@pytest.fixture
def deepthink_process(offline_home):
    """As the fixture `deepthink`, in a process of its own."""

    def run(*arguments, stdin=""):
        command = [*COMMAND, *map(str, arguments), "--json"]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=150)
        assert "Traceback" not in done.stderr
        return done.returncode, json.loads(done.stdout)

    return run


@pytest.fixture
def started(offline_home):
    """Starts the real command in a process group of its own, as a terminal would."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [*COMMAND, *map(str, arguments), "--json"]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = stack.enter_context(
                subprocess.Popen(command, text=True, start_new_session=True, **pipes)
            )
            stack.callback(process.kill)
            return process

        yield start
