"""A build's gates. Nothing here takes a model's word that something works."""

import asyncio
import re
import shlex
from collections.abc import Mapping

from deepthink.agent.builder import packages
from deepthink.agent.builder.design import Design
from deepthink.agent.builder.pages import Pages
from deepthink.agent.builder.paths import language_of
from deepthink.agent.builder.project import Project, sources_of
from deepthink.agent.builder.suites import Suites, flaw_of, suite_of, test_command
from deepthink.agent.builder.writer import Writer
from deepthink.agent.flows.runner import Verdict
from deepthink.agent.flows.shell import verdict_on
from deepthink.agent.workspace.toolchains import PYTHON, needed
from deepthink.engine.errors import ToolError

_START_SECONDS = 30
_SERVER_SECONDS = 5
_CRASH = re.compile(
    r"^Traceback \(most recent call last\)|^\s+at .*:\d+:\d+\)?$|^\w*SyntaxError", re.MULTILINE
)
# What no argument could have prevented.
_BROKEN = re.compile(
    r"^(Name|Import|ModuleNotFound|Syntax|Reference)Error\b|Cannot find (module|package)", re.M
)


class Checks:
    def __init__(self, project: Project, writer: Writer) -> None:
        self._project = project
        self._writer = writer
        self._pages = Pages(project.bench)
        self._suites = Suites(project, self._pages)

    async def runs(self, path: str) -> Verdict:
        """It parses, installs and starts. The first time that a page opens cleanly, it is also looked at."""
        verdict = await self._starts(path)
        if not verdict.ok:
            return verdict

        async def look() -> tuple[str, list[str]]:
            return path, await self.looks(path)

        run, once = self._project.bench.run, f"{self._project.path}/look"
        looked_at, findings = await run.step(once, None, look, tuple[str, list[str]])
        if findings and looked_at == path:
            return Verdict(ok=False, is_advice=True, text="The page looks wrong.", output="\n".join(findings))
        return verdict

    async def looks(self, path: str) -> list[str]:
        """What a model that sees finds wrong with a page. With no such model, nothing."""
        design = await self._project.design()
        if design.kind != "web" or not (seer := await self._writer.seer()):
            return []
        async with self._pages.visiting(self._project.workspace.root, design.entry) as visit:
            picture = await visit.picture()
        return await self._writer.look(f"{path}/look", seer, picture) if picture else []

    async def tests_can_fail(self, _path: str) -> Verdict:
        project = self._project
        design, files = await project.design(), await project.files()
        faults = await project.faults(suite := suite_of(files))
        if flaw := next(iter(faults.values()), None) or flaw_of(suite):
            return Verdict(ok=False, text=flaw.partition("\n")[0])
        if await self._suites.pass_with_no_project(design, files):
            return Verdict(ok=False, text="The tests pass even with the project's code taken out.")
        return Verdict(ok=True, text="They parse, and can fail.")

    async def tests_pass(self, is_mended: bool, path: str) -> Verdict:
        """After a repair, or an edit of the user's, the project must also start again."""
        project = self._project
        if is_mended and not (verdict := await self._starts(f"{path}/again")).ok:
            return verdict
        design, files = await project.design(), await project.files()
        if flaw := flaw_of(suite_of(files)):
            raise ToolError(flaw)
        outcome = await self._suites.run(design, files, path)
        await project.tell(tests=(tally := outcome.tally))
        text = f"Tests passed: {tally.passed}, failed: {tally.failed}, not run: {tally.skipped}."
        return Verdict(ok=tally.is_clean, text=text, output=self._relative(outcome.output))

    async def tell_commands(self) -> None:
        project = self._project
        design, files = await project.design(), await project.files()
        has_packages = bool(packages.packages_in(design.kind, files))
        python = packages.OWN_PYTHON if has_packages else PYTHON
        program, *words = design.start
        await project.tell(
            kind=design.kind,
            build_command=" && ".join(map(shlex.join, packages.installing(design.kind)))
            if has_packages
            else None,
            run_command=shlex.join([python if program == PYTHON else program, *words]),
            test_command=test_command(design, files, python) if suite_of(files) else None,
        )

    async def _starts(self, path: str) -> Verdict:
        project = self._project
        design, files = await project.design(), sources_of(await project.files())
        await self.tell_commands()
        if design.entry not in files:
            return Verdict(ok=False, text=f"{design.entry} is missing.")
        if faults := await project.faults(files):
            return Verdict(
                ok=False, text=f"{', '.join(faults)} cannot be parsed.", output="\n".join(faults.values())
            )
        if design.kind == "web":
            return await self._opens(files)
        await self.require_program(design)
        if wanted := packages.packages_in(design.kind, files):
            verdict = await packages.install(project, design.kind, wanted, path)
            if not verdict.ok:
                return verdict
        return await self._started(design, path)

    async def require_program(self, design: Design) -> None:
        """A page is built and tested without one."""
        try:
            await asyncio.to_thread(needed, design.start[0], self._project.workspace)
        except ToolError:
            if design.kind != "web":
                raise
            await self._project.bench.run.notice(
                f"Serving the page needs Python; install it, or open {design.entry} in a browser."
            )

    async def _started(self, design: Design, path: str) -> Verdict:
        """A refusal of its arguments is no crash: they are a guess, and the tests will tell."""
        seconds = _SERVER_SECONDS if design.keeps_running else _START_SECONDS
        ran = await self._project.trying(f"{path}/start", design.start, seconds)
        verdict = verdict_on(design.start, ran, seconds)
        sign = _BROKEN if design.arguments is None else _CRASH
        # One that asks its user something finds no one there.
        has_thrown = ran.code != 0 and sign.search(ran.output) and "EOFError" not in ran.output
        is_serving = design.keeps_running and ran.limit == "time"
        if has_thrown or ran.has_crashed or (ran.limit and not is_serving):
            return Verdict(ok=False, text=verdict.text, output=self._relative(verdict.output))
        return Verdict(ok=True, text="It parses and starts.")

    async def _opens(self, files: Mapping[str, str]) -> Verdict:
        for page in (path for path in files if language_of(path) == "html"):
            async with self._pages.visiting(self._project.workspace.root, page) as visit:
                await visit.check_shown()
            if visit.faults:
                return Verdict(
                    ok=False, text=f"{page} has errors in the browser.", output="\n".join(visit.faults)
                )
        return Verdict(ok=True, text="It parses, and opens with no errors.")

    def _relative(self, output: str) -> str:
        return re.sub(rf"(file://)?{re.escape(str(self._project.workspace.root))}[/\\]", "", output)
