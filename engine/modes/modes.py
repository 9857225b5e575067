"""All the modes, built in or from a plugin, and solving one in a worker."""

import asyncio
import difflib
import json
import os
import pkgutil
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from deepthink.engine.errors import InputError, WorkerError
from deepthink.engine.modes import catalog
from deepthink.engine.modes.mode import Mode, ModeInput, Solution, refusal
from deepthink.engine.modes.stated import disagreements
from deepthink.engine.settings import first_problem
from deepthink.engine.text import one_line, shorten
from deepthink.engine.workers.worker import Worker

if TYPE_CHECKING:
    from deepthink.engine.sandbox.sandbox import Sandbox

PLUGINS = "deepthink.modes"
DEADLINE_SECONDS = 30.0
MOST_MEGABYTES = 2000
MOST_CHARACTERS = 1_000_000
_WATCH_SECONDS = 0.1

_NOT_FINITE = {"Infinity": "infinity", "-Infinity": "-infinity", "NaN": None}


class Modes:
    """Only modes that run programs need the `sandbox`."""

    def __init__(self, sandbox: "Sandbox | None") -> None:
        self.deadline = DEADLINE_SECONDS
        self.most_megabytes = MOST_MEGABYTES
        self._sandbox = sandbox
        self._worker = Worker("solver")
        # z3 has one context a process, which two threads must not share.
        self._turn = asyncio.Lock()

    def names(self) -> list[str]:
        return list(every_mode())

    def get(self, name: str) -> Mode[Any]:
        return mode_named(name)

    async def solve(self, name: str, data: dict[str, Any]) -> Solution:
        """Bad input raises `InputError`, which names the field."""
        mode = await asyncio.to_thread(mode_named, name)
        given = await asyncio.to_thread(checked, mode, data)
        solution = await self._in_the_worker(mode.name, data, self.deadline)
        if mode.running:
            assert self._sandbox is not None
            solution = await mode.running(given, solution, self._sandbox)
        return _flagged(given, solution)

    async def close(self) -> None:
        await self._worker.close()

    async def _in_the_worker(self, name: str, data: dict[str, Any], deadline: float) -> Solution:
        async with self._turn:
            try:
                async with asyncio.timeout(deadline):
                    return await self._within_memory(partial(_unflagged, name, data), deadline + 1)
            except (TimeoutError, MemoryError) as error:
                await self._worker.close()
                is_late = isinstance(error, TimeoutError)
                room = f"{deadline:g} seconds" if is_late else f"{self.most_megabytes:,} MB of memory"
                raise WorkerError(
                    f"The {name} mode found no result in {room} and was stopped; make the problem smaller."
                ) from None
            except asyncio.CancelledError:
                # A solver cannot be interrupted, and the next problem must not wait for it.
                await self._worker.close()
                raise

    async def _within_memory(self, job: Callable[[], Solution], deadline: float) -> Solution:
        """Watched from outside, since only Linux would hold a process to a limit of its own."""
        import psutil

        process = await self._worker.call(os.getpid, deadline=deadline)
        solving = asyncio.ensure_future(self._worker.call(job, deadline=deadline))
        try:
            while not (await asyncio.wait([solving], timeout=_WATCH_SECONDS))[0]:
                with suppress(psutil.Error):
                    if psutil.Process(process).memory_info().rss > self.most_megabytes * 10**6:
                        raise MemoryError
            return solving.result()
        finally:
            solving.cancel()


def solved(name: str, data: dict[str, Any]) -> Solution:
    """In this process, with no deadline and no sandbox: for a mode that uses another, and for tests."""
    mode = mode_named(name)
    given = checked(mode, data)
    return _flagged(given, _finite(mode.solve(given)))


def checked(mode: Mode[Any], data: object) -> ModeInput:
    remedy = f"see `deepthink think {mode.name} --example`"
    if not isinstance(data, dict):
        raise InputError(f"The input must be a JSON object; {remedy}.")
    try:
        size = len(json.dumps(data, ensure_ascii=False).encode().decode())
    except (RecursionError, TypeError, ValueError):
        raise InputError(f"The input is nested too deeply, or is not valid Unicode JSON; {remedy}.") from None
    if size > MOST_CHARACTERS:
        raise InputError(f"The input has over {MOST_CHARACTERS:,} characters; make the problem smaller.")
    try:
        given: ModeInput = mode.input.model_validate(data)
    except ValidationError as error:
        raise refusal(_problem_in(error).rstrip("."), remedy) from None
    return given


def bare_name(name: str) -> str:
    """“Game theory” and “game-theory” both name `gametheory`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def mode_named(name: str) -> Mode[Any]:
    wanted = bare_name(name)
    mode = next((each for each in _built_in() if each.name == wanted), None) or _plugins()[0].get(wanted)
    if mode is None:
        close = difflib.get_close_matches(wanted, every_mode(), 1)
        remedy = f"try {close[0]}, or see" if close else "see"
        raise InputError(
            f"There is no mode “{shorten(one_line(name), 60)}”; {remedy} `deepthink think --list`."
        )
    return mode


def every_mode() -> dict[str, Mode[Any]]:
    """By name, in alphabetical order."""
    modes = [*_built_in(), *_plugins()[0].values()]
    return {mode.name: mode for mode in sorted(modes, key=lambda mode: mode.name)}


def plugin_problems() -> list[str]:
    return _plugins()[1]


def _built_in() -> Iterator[Mode[Any]]:
    for module in pkgutil.iter_modules(catalog.__path__):
        yield from getattr(import_module(f"{catalog.__name__}.{module.name}"), "MODES", ())


@cache
def _plugins() -> tuple[dict[str, Mode[Any]], list[str]]:
    """An entry point names a `Mode`, or a sequence of them. One that is broken costs the others nothing."""
    from importlib.metadata import entry_points

    modes: dict[str, Mode[Any]] = {}
    problems = []
    for entry in entry_points(group=PLUGINS):
        try:
            offered = entry.load()
            for mode in offered if isinstance(offered, list | tuple) else [offered]:
                _check_plugin(mode, {*modes, *(each.name for each in _built_in())})
                modes[bare_name(mode.name)] = mode
        except Exception as error:  # noqa: BLE001 - a plugin's import may raise anything
            cause = f"{type(error).__name__}: {one_line(str(error))}"
            problems.append(f"The plugin “{entry.name}” was left out ({cause}); update or uninstall it.")
    return modes, problems


def _check_plugin(mode: object, taken: set[str]) -> None:
    if not (isinstance(mode, Mode) and issubclass(mode.input, ModeInput)):
        raise TypeError("it offers no Mode whose input is a ModeInput")
    if bare_name(mode.name) in taken:
        raise ValueError(f"there is already a mode {mode.name}")


def _problem_in(error: ValidationError) -> str:
    """A misspelt field is both unknown and missing, and the two together say what to do."""
    places = {each["type"]: ".".join(map(str, each["loc"])) for each in reversed(error.errors())}
    if unknown := places.get("extra_forbidden"):
        missing = f", and {places['missing']} is missing" if "missing" in places else ""
        return f"{shorten(one_line(unknown), 100)}: there is no such field{missing}"
    problem = first_problem(error).replace(" after validation", "").replace(".[key]: string", ": a name")
    return re.sub(r"(a valid )?dictionary( or instance of \w+)?", "an object", problem)


def _unflagged(name: str, data: dict[str, Any]) -> Solution:
    mode = mode_named(name)
    return _finite(mode.solve(checked(mode, data)))


def _finite(solution: Solution) -> Solution:
    """JSON has no infinity and no NaN."""
    text = json.dumps(solution.model_dump())
    return Solution.model_validate(json.loads(text, parse_constant=_NOT_FINITE.get))


def _flagged(given: ModeInput, solution: Solution) -> Solution:
    warnings = [*disagreements(given.stated, solution.result), *solution.warnings]
    return solution.model_copy(update={"warnings": warnings})
