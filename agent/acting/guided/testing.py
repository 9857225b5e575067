"""Running a project's tests, by the command that its files suggest."""

import re
from typing import TYPE_CHECKING, Any

from deepthink import resources
from deepthink.agent.workspace.toolchains import PYTHON, not_installed
from deepthink.engine.errors import ToolError
from deepthink.engine.registry import ToolResult

if TYPE_CHECKING:
    from deepthink.agent.acting.guided.policy import Guided

_BY_MANIFEST = {"package.json": "npm test", "Cargo.toml": "cargo test", "go.mod": "go test ./..."}
_PYTHON_TESTS = re.compile(r"(?:.*/)?(?:test_[^/]*|[^/]*_test)\.py")
_SCRIPT_TESTS = re.compile(r".*[._-]test\.[cm]?js")
_HAS_RUN = re.compile(r"^\[(Exit code|It was) ", re.MULTILINE)
_NO_PYTEST = re.compile(r"No module named '?pytest|They need pytest")
_NO_SCRIPT = re.compile(r"Missing script: \"?test|no test specified", re.IGNORECASE)


class Tests:
    """`known` are the workspace's paths. A way that cannot work here is tried only once."""

    def __init__(self, work: "Guided", known: list[str]) -> None:
        self._work = work
        self._ways = _ways(known)

    async def run(self) -> ToolResult:
        """Raises `ToolError` if they cannot be run, which is no fault of the code."""
        while self._ways:
            result = await self._work.do("run_command", **self._ways[0])
            if (lack := _lack(self._ways[0]["command"].split()[0], result)) is None:
                return result
            del self._ways[0]
            if not self._ways:
                raise ToolError(lack)
        raise ToolError("No tests were found; say which command to run, between backticks.")


def _ways(known: list[str]) -> list[dict[str, Any]]:
    """As the arguments of `run_command`, the likeliest first."""
    ways: list[dict[str, Any]] = [{"command": each} for name, each in _BY_MANIFEST.items() if name in known]
    if files := [*filter(_PYTHON_TESTS.fullmatch, known)]:
        runner = f"{resources.text('building/plain_tests.py')}\nmain({files!r})"
        ways += [{"command": f"{PYTHON} -m pytest -q"}, {"command": runner, "language": "python"}]
    elif any(map(_SCRIPT_TESTS.fullmatch, known)):
        ways.append({"command": "node --test"})
    return ways


def _lack(program: str, result: ToolResult) -> str | None:
    """Why this way does not suit the project. Where no other could do better, it raises."""
    if result.ok:
        return None
    if not _HAS_RUN.search(result.text):
        raise ToolError(result.text)
    if re.search(rf"\b{re.escape(program)}(: (command )?not found|' is not recognized)", result.text):
        raise not_installed(program)
    if _NO_PYTEST.search(result.text):
        return "The tests need pytest; install it for this project's Python, and try again."
    if program == "npm" and _NO_SCRIPT.search(result.text):
        return "package.json has no test script; say which command to run, between backticks."
    return None
