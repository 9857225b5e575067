"""Running untrusted Python and JavaScript.

Each running program has a worker to itself. Time, output and cancelling are all enforced by killing that
worker, which also stops a program that sleeps, and touches no other.
"""

import asyncio
import shutil
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from deepthink import resources
from deepthink.engine.errors import InputError, SandboxError, StorageError, WorkerError
from deepthink.engine.locks import locked
from deepthink.engine.progress import Progress, Report, unreported
from deepthink.engine.sandbox import image, jobs
from deepthink.engine.sandbox.limits import LIMITS, OUTPUT_CHARACTERS, TOO_MUCH_OUTPUT
from deepthink.engine.text import storable
from deepthink.engine.workers.worker import Worker

Language = Literal["python", "javascript"]

_NAMES: dict[str, Language] = {
    "python": "python",
    "py": "python",
    "javascript": "javascript",
    "js": "javascript",
}
_RUNS_AT_ONCE = 4
_LOAD_SECONDS = 120
_BUILD_STAGE_SECONDS = 1800
_LONGEST_EXPRESSION = 2000


class CodeResult(BaseModel):
    """`output` is what was printed, even by a program that then failed."""

    ok: bool
    output: str
    error: str | None
    seconds: float


class Sandbox:
    def __init__(self, cache: Path) -> None:
        self._folder = cache / "sandbox"
        self._turns = {language: asyncio.Semaphore(_RUNS_AT_ONCE) for language in LIMITS}
        self._idle: defaultdict[Language, list[Worker]] = defaultdict(list)
        self._workers: set[Worker] = set()

    async def built(self) -> bool:
        """Whether Python is ready to load. JavaScript needs no build."""
        return await asyncio.to_thread(image.find, self._folder) is not None

    async def prepare(self, language: Language, report: Report = unreported) -> None:
        async with self._ready(_language(language), report):
            pass

    async def run(self, source: str, language: str = "python", *, report: Report = unreported) -> CodeResult:
        """A program that fails gives a result too. Its time starts once the sandbox is ready."""
        known = _language(language)
        if not isinstance(source, str):
            raise InputError(f"A program must be text, not {type(source).__name__}; pass its source code.")
        source = storable(source).removeprefix("\ufeff")
        async with self._ready(known, report) as worker:
            started = time.monotonic()
            output, error = await self._watch(worker, known, source)
            return CodeResult(
                ok=error is None, output=output, error=error, seconds=time.monotonic() - started
            )

    async def equivalent(self, first: str, second: str) -> bool:
        """Whether two expressions are the same text, or equal by sympy. False when unsure."""
        first, second = first.strip(), second.strip()
        if first == second:
            return bool(first)
        if max(len(first), len(second)) > _LONGEST_EXPRESSION:
            return False
        comparer = await asyncio.to_thread(resources.text, "sandbox/equivalence.py")
        result = await self.run(f"{comparer}\nprint(equivalent({first!a}, {second!a}))")
        return result.output == "True\n"

    async def close(self) -> None:
        """Ends whatever is running or being built."""
        workers, self._workers = self._workers, set()
        self._idle.clear()
        await asyncio.gather(*(worker.close() for worker in workers))

    async def _watch(self, worker: Worker, language: Language, source: str) -> tuple[str, str | None]:
        limits, output, error = LIMITS[language], "", None
        updates = worker.stream(partial(jobs.run, language, self._folder, source), deadline=_LOAD_SECONDS)
        try:
            async with asyncio.timeout(limits.seconds), aclosing(updates):
                async for update in updates:
                    output, error = output + update.printed, update.error
                    if len(output) > OUTPUT_CHARACTERS:
                        error = TOO_MUCH_OUTPUT
                        break
                else:
                    return output, error
        except TimeoutError:
            error = limits.out_of_time
        except WorkerError:
            error = "The sandbox stopped while the program was running."
        await self._dismiss(worker)
        return output[:OUTPUT_CHARACTERS], error

    @asynccontextmanager
    async def _ready(self, language: Language, report: Report) -> AsyncIterator[Worker]:
        """A worker that has the language loaded, for the caller alone."""
        async with self._turns[language]:
            idle = self._idle[language]
            worker = idle.pop() if idle else self._hire()
            try:
                await self._load(worker, language, report)
                yield worker
            except BaseException:
                await self._dismiss(worker)
                raise
            if worker in self._workers:
                idle.append(worker)

    async def _load(self, worker: Worker, language: Language, report: Report) -> None:
        async def load() -> None:
            await worker.call(partial(jobs.load, language, self._folder), deadline=_LOAD_SECONDS)

        waiting = partial(report, Progress("Waiting for the Python sandbox to be built"))
        try:
            with suppress(SandboxError):
                return await load()
            async with locked(self._folder / "build.lock", waiting):
                # Whoever held the lock may have built it.
                with suppress(SandboxError):
                    return await load()
                await self._build(report)
                await load()
        except (StorageError, WorkerError) as error:
            raise SandboxError(f"The sandbox could not be prepared: {error}") from error

    async def _build(self, report: Report) -> None:
        builder = self._hire()
        stages = builder.stream(partial(image.build, self._folder), deadline=_BUILD_STAGE_SECONDS)
        try:
            async with aclosing(stages):
                async for stage in stages:
                    report(Progress(f"Building the Python sandbox, once: {stage}"))
        finally:
            await self._dismiss(builder)
            await asyncio.to_thread(shutil.rmtree, image.workshop(self._folder), ignore_errors=True)

    def _hire(self) -> Worker:
        worker = Worker("sandbox")
        self._workers.add(worker)
        return worker

    async def _dismiss(self, worker: Worker) -> None:
        self._workers.discard(worker)
        await worker.close()


def _language(name: object) -> Language:
    if language := _NAMES.get(str(name).strip().lower()):
        return language
    raise InputError(f"There is no sandbox for {name!r}; choose python or javascript.")
