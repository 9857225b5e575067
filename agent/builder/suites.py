"""Running a project's tests and counting them, and telling whether they could fail at all."""

import ast
import asyncio
import json
import re
import secrets
import shlex
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from deepthink import resources
from deepthink.agent.builder import python_source
from deepthink.agent.builder.design import WEB_TESTS_PAGE, Design
from deepthink.agent.builder.pages import Pages
from deepthink.agent.builder.paths import CODE, belongs_to_tests, holds_tests, language_of
from deepthink.agent.builder.project import Project
from deepthink.agent.builder.record import Tally
from deepthink.agent.workspace.commands import Ran, is_confined, run_command, why_ended
from deepthink.agent.workspace.toolchains import PYTHON
from deepthink.agent.workspace.workspace import Workspace

_SECONDS = 120
# The path as building/unit_tests.py sets it. Shells do not agree on how to set PYTHONPATH.
_UNITTEST_WITH_SRC = "import sys, unittest; sys.path.insert(1, 'src'); unittest.main(None)"
_TEST_IN_JAVASCRIPT = re.compile(r"^\s*(?:await )?(?:test|it)\(\s*[\"'`]", re.MULTILINE)
_SKIPPING = re.compile(
    r"\bunittest\.(skip|expectedFailure)|\.skipTest\(|\b(test|it|describe|t)\.(skip|todo|only)\("
)
_OTHER_RUNNER = re.compile(r"\bimport pytest\b|\bfrom pytest\b|\bexpect\(.*\)\s*\.(to|not)|\bjest\.")
_NOISE_OF_NODE = re.compile(
    r"\s*(duration_ms|failureType|type|code|operator|stack):|.*node:[\w/]+:\d+|\s*(---|\.\.\.)$|# Subtest"
)
# Whatever is asked of these gives nothing.
_HOLLOW = {
    "python": "def __getattr__(name):\n    if name[0] == '_':\n        raise AttributeError(name)\n"
    "    return lambda *_, **__: None\n",
    "html": "<!doctype html><title>Blank</title><body></body>\n",
}


@dataclass(frozen=True)
class Outcome:
    tally: Tally
    output: str


def suite_of(files: Mapping[str, str]) -> dict[str, str]:
    return {path: text for path, text in files.items() if holds_tests(path)}


def written_in(suite: Mapping[str, str]) -> int:
    """How many tests there are to be seen. Loops may make more."""
    trees = [python_source.parsed(text) for path, text in suite.items() if language_of(path) == "python"]
    scripts = [text for path, text in suite.items() if language_of(path) == "javascript"]
    in_python = sum(len(python_source.test_names(tree)) for tree in trees if tree)
    return in_python + sum(len(_TEST_IN_JAVASCRIPT.findall(_uncommented(text))) for text in scripts)


def flaw_of(suite: Mapping[str, str]) -> str | None:
    """What would keep these tests from running, or from meaning anything, whatever the project does."""
    if not written_in(suite):
        return "There is no test."
    for path, text in suite.items():
        tree = python_source.parsed(text) if language_of(path) == "python" else ast.Module([], [])
        if missing := tree and python_source.unbound(tree):
            return f"{path} uses `{missing[0]}`, which it neither defines nor imports."
        if unrun := tree and python_source.never_run(tree):
            return f"unittest would not run `{unrun[0]}` of {path}; make it a method of a TestCase."
        if _OTHER_RUNNER.search(text):
            return f"{path} needs a test library that is not installed."
        if _SKIPPING.search(text):
            return f"{path} skips tests."
    return None if any("assert" in text for text in suite.values()) else "The tests assert nothing."


def test_command(design: Design, files: Mapping[str, str], python: str) -> str:
    suite = suite_of(files)
    if design.kind == "python" and any(path.startswith("src/") for path in files):
        return f'{python} -c "{_UNITTEST_WITH_SRC}" {shlex.join(suite)}'
    if design.kind == "web":
        return f"{python} -m webbrowser http://127.0.0.1:8000/{WEB_TESTS_PAGE}"
    return shlex.join(
        [*([python, "-m", "unittest"] if design.kind == "python" else ["node", "--test"]), *suite]
    )


class Suites:
    def __init__(self, project: Project, pages: Pages) -> None:
        self._project = project
        self._pages = pages

    async def run(self, design: Design, files: Mapping[str, str], path: str) -> Outcome:
        project, suite = self._project, suite_of(files)
        if design.kind == "web":
            outcome = await self._in_browser(project.workspace.root)
        else:
            mark = await project.bench.run.step(f"{path}/mark", None, _mark, str)
            ran = await project.trying(
                path, _command(design, suite), _SECONDS, environment={"TESTS_MARK": mark}
            )
            outcome = _outcome(design, suite, ran, mark)
            if touched := [each.path for each in project.shell.changed if _is_a_test(each.path, files)]:
                return Outcome(Tally(), f"Running the tests changed {touched[0]}, so they do not count.")
        tally = outcome.tally
        unseen = 0 if tally.failed else max(0, written_in(suite) - tally.passed - tally.skipped)
        return Outcome(tally.model_copy(update={"skipped": tally.skipped + unseen}), outcome.output)

    async def pass_with_no_project(self, design: Design, files: Mapping[str, str]) -> bool:
        """In a copy whose code is hollowed out. Where commands cannot be confined, it is not tried."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            await asyncio.to_thread(_hollow_copy, files, folder := Path(name))
            if design.kind == "web":
                return (await self._in_browser(folder)).tally.is_clean
            workspace = await asyncio.to_thread(Workspace, [folder], self._project.bench.engine.home)
            if not await asyncio.to_thread(is_confined, workspace):
                return False
            suite, mark = suite_of(files), await _mark()
            start = partial(run_command, seconds=_SECONDS, environment={"TESTS_MARK": mark})
            return _outcome(
                design, suite, await start(workspace, _command(design, suite)), mark
            ).tally.is_clean

    async def _in_browser(self, folder: Path) -> Outcome:
        async with self._pages.visiting(folder, WEB_TESTS_PAGE) as visit:
            found = await visit.evaluate("finished", _SECONDS)
        if not isinstance(found, dict):
            return Outcome(Tally(), "\n".join(visit.faults))
        lines = [line.replace(visit.root, "") for line in found["lines"]]
        return Outcome(_tally(found["passed"], found["failed"]), "\n".join([*lines, *visit.faults]))


async def _mark() -> str:
    return secrets.token_hex(8)


def _is_a_test(path: str, files: Mapping[str, str]) -> bool:
    return path in files and holds_tests(path)


def _command(design: Design, suite: Mapping[str, str]) -> list[str]:
    if design.kind == "node":
        return ["node", "--test", "--test-reporter=tap", *suite]
    return [PYTHON, "-c", resources.text("building/unit_tests.py"), *suite]


def _outcome(design: Design, suite: Mapping[str, str], ran: Ran, mark: str) -> Outcome:
    if ran.limit:
        return Outcome(Tally(), f"{ran.output}\nThe run of the tests {why_ended(ran.limit, _SECONDS)}.")
    if design.kind == "node":
        return _of_node(suite, ran)
    printed, marked, counts = ran.output.partition(mark)
    with suppress(ValueError, TypeError):
        if marked and ran.ok:
            return Outcome(_tally(**json.loads(counts.partition("\n")[0])), printed.strip())
    return Outcome(Tally(), f"{printed.strip()}\nThe program ended before the tests did.".strip())


def _of_node(suite: Mapping[str, str], ran: Ran) -> Outcome:
    """Node counts a file that ran no test as one test."""
    counts = {name: int(count) for name, count in re.findall(r"^# (\w+) (\d+)$", ran.output, re.MULTILINE)}
    titles = re.findall(r"^ok \d+ - (.*)$", ran.output, re.MULTILINE)
    empty = sum(title.replace("\\\\", "/").endswith(tuple(suite)) for title in titles)
    failed = counts.get("fail", 0) + counts.get("cancelled", 0)
    passed = max(0, counts.get("pass", 0) - empty) if ran.ok or failed else 0
    lines = [line for line in ran.output.splitlines() if not _NOISE_OF_NODE.match(line)]
    return Outcome(_tally(passed, failed, counts.get("skipped", 0) + counts.get("todo", 0)), "\n".join(lines))


def _tally(passed: int, failed: int, skipped: int = 0) -> Tally:
    return Tally(ran=passed + failed, passed=passed, failed=failed, skipped=skipped)


def _uncommented(script: str) -> str:
    return re.sub(r"(?ms)^\s*/\*.*?\*/", "", script)


def _hollow_copy(files: Mapping[str, str], folder: Path) -> None:
    for path, text in files.items():
        is_code = language_of(path) in CODE and not belongs_to_tests(path)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(_HOLLOW.get(language_of(path), "") if is_code else text, "utf-8")
