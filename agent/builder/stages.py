"""The flow that builds a project."""

import asyncio
import re
from functools import partial

from deepthink import resources
from deepthink.agent.builder import packages, repairs
from deepthink.agent.builder.checks import Checks
from deepthink.agent.builder.design import README, WEB_TESTS_PAGE, Wish
from deepthink.agent.builder.paths import CODE, language_of
from deepthink.agent.builder.project import Project, sources_of
from deepthink.agent.builder.python_source import as_unit_tests
from deepthink.agent.builder.suites import suite_of, written_in
from deepthink.agent.builder.writer import Writer
from deepthink.agent.flows.runner import OWN, Repair, Stage, Verdict
from deepthink.agent.tools.bench import Bench
from deepthink.engine.errors import ToolError
from deepthink.engine.models.model import Model

REPAIRS_TO_RUN = 6
REPAIRS_FOR_TESTS = 3

_REWRITES_OF_TESTS = 2
_IGNORED = {"python": ".venv/\n__pycache__/\n", "node": "node_modules/\n"}
_IMPORT_OF_THE_RUNNER = re.compile(r"^.*(require\(|from )[\"'](node:)?(test|assert)\b.*\n", re.MULTILINE)
_UNFINISHED = re.compile(r"(#|//|<!--) *(TODO|FIXME)\b|NotImplementedError")


class Building:
    def __init__(self, bench: Bench, model: Model, wish: Wish, path: str = OWN) -> None:
        self.project = Project(bench, path)
        self._wish = wish
        self._writer = Writer(self.project, model, wish)
        self._checks = Checks(self.project, self._writer)
        # The files that were last seen to start.
        self._started: dict[str, str] | None = None

    def stages(self) -> list[Stage]:
        mend, can_fail = partial(repairs.mend, self.project, self._writer), self._checks.tests_can_fail
        return [
            Stage("Requirements", self._requirements),
            Stage("Design", self._design),
            Stage("Files", self._files),
            Stage("Run", gate=self._runs, mend=mend, repairs=REPAIRS_TO_RUN),
            Stage("Write tests", self._write_tests, can_fail, self._rewrite_tests, _REWRITES_OF_TESTS),
            Stage("Test", gate=self._tests_pass, mend=mend, repairs=REPAIRS_FOR_TESTS),
            Stage("Review", self._review),
        ]

    async def _requirements(self, path: str) -> Verdict:
        requirements = await self._writer.requirements(path)
        await self.project.tell(requirements=tuple(requirements))
        return Verdict(ok=True, text=f"Requirements: {len(requirements)}.", output="\n".join(requirements))

    async def _design(self, path: str) -> Verdict:
        design = await self._writer.design(path)
        await self._checks.require_program(design)
        await self.project.begin(design)
        await self.project.tell(kind=design.kind)
        names = ", ".join(part.path for part in design.files)
        output = "\n".join(f"{part.path}: {part.purpose}" for part in design.files)
        return Verdict(ok=True, text=f"A {design.kind} project of {names}.", output=output)

    async def _files(self, path: str) -> Verdict:
        """A file that is there already was written before a break, or by the user."""
        project, design = self.project, await self.project.design()
        for number, part in enumerate(design.files, 1):
            if part.path in (written := await project.files()):
                continue
            text = await self._writer.file(f"{path}/file{number}", design, part.path, written)
            if text is None and not part.path.endswith("__init__.py"):
                raise ToolError(
                    f"The model wrote no code for {part.path}; try again, or use a stronger model."
                )
            await project.write({part.path: repairs.tidied(part.path, text or "")})
        ignored = {".gitignore": _IGNORED[design.kind]} if design.kind in _IGNORED else {}
        await project.add(packages.manifest_of(design) | ignored)
        return Verdict(ok=True, text=f"Wrote {', '.join(part.path for part in design.files)}.")

    async def _runs(self, path: str) -> Verdict:
        verdict = await self._checks.runs(path)
        self._started = sources_of(await self.project.files()) if verdict.ok else None
        return verdict

    async def _write_tests(self, path: str, flaw: str = "") -> Verdict:
        project, design = self.project, await self.project.design()
        run, files = project.bench.run, await project.files()
        if design.kind == "web":
            page = resources.text("building/tests.html").replace("ENTRY", design.entry)
            await project.add({WEB_TESTS_PAGE: page})
        # What the build itself has written there. Anything else is the user's.
        record, name = f"{project.path}/tests", design.tests_path
        own = await run.stored(record, list[str]) if await run.has_begun(record) else []
        if await project.has(name) and files.get(name, "").splitlines() not in map(str.splitlines, own):
            await self._checks.tell_commands()
            return Verdict(ok=not flaw, text=f"{name} is yours, and is kept as it is.")
        if (text := await self._writer.tests(path, design, files, flaw)) is None:
            return Verdict(ok=False, text="The model wrote no tests; try again, or use a stronger model.")
        if design.kind == "python":
            text = await asyncio.to_thread(as_unit_tests, text, sources_of(files))
        elif design.kind == "web":
            text = _IMPORT_OF_THE_RUNNER.sub("", text)
        if files.get(name) == text:
            return Verdict(ok=not flaw, text="The tests are the same as before.")
        await run.keep(record, [*own, text], list[str])
        await project.write(tests := {name: text})
        await self._checks.tell_commands()
        return Verdict(ok=True, text=f"Tests written: {written_in(suite_of(tests))}.")

    async def _rewrite_tests(self, path: str, repair: Repair) -> Verdict:
        """Only before they have judged the project."""
        return await self._write_tests(path, repair.fault.text)

    async def _tests_pass(self, path: str) -> Verdict:
        return await self._checks.tests_pass(self._started != sources_of(await self.project.files()), path)

    async def _review(self, path: str) -> Verdict:
        """It changes no code, so what was tested is what is delivered."""
        project, sources = self.project, sources_of(await self.project.files())
        code = {name: text for name, text in sources.items() if language_of(name) in CODE}
        findings = [
            f"{name} has an unfinished part." for name, text in code.items() if _UNFINISHED.search(text)
        ]
        findings += [*await self._writer.review(path, code), *await self._checks.looks(path)]
        if README not in sources:
            await project.shell.changes.write(README, await self._readme())
        await project.tell(review=tuple(findings))
        return Verdict(ok=True, text=f"Notes: {len(findings)}.", output="\n".join(findings))

    async def _readme(self) -> str:
        standing = await self.project.standing()
        commands = "\n".join(f"- {line}" for line in standing.lines)
        listed = "\n".join(f"{number}. {each}" for number, each in enumerate(standing.requirements, 1))
        title, description = self.project.workspace.root.name, self._wish.description.strip()
        return f"# {title}\n\n{description}\n\n{commands}\n\n## Requirements\n\n{listed}\n"
