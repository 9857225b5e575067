import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

COMMAND = [sys.executable, "-m", "deepthink.app.main"]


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
