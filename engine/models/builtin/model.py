"""The built-in model as the app sees it: choose it, fetch it, have it served."""

import asyncio
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from deepthink.engine.errors import InputError, ModelError
from deepthink.engine.files import expanded, writing_to
from deepthink.engine.locks import POLL_SECONDS, locked
from deepthink.engine.models import catalog
from deepthink.engine.models.builtin import jobs, server
from deepthink.engine.models.builtin.desk import Desk, Served
from deepthink.engine.models.builtin.tickets import Ticket
from deepthink.engine.models.catalog import Entry, Machine
from deepthink.engine.models.hub import Hub, NotOnHub
from deepthink.engine.progress import Progress, Report, unreported
from deepthink.engine.workers.worker import start_shared

__all__ = ["BuiltinModel", "Served"]

_LOAD_SECONDS = 600
_TURN_POLL_SECONDS = 0.02


class BuiltinModel:
    """`name` is in the catalog, or is the path of a GGUF file. None chooses for this computer.

    Where it chose, `entry` becomes a smaller one if a fetch finds that the hub lacks the first.
    """

    def __init__(self, hub: Hub, name: str | None = None) -> None:
        self._hub = hub
        self._own_file: Path | None = None
        self._stand_ins: list[Entry] = []
        self._lease: Ticket | None = None
        self._starting = asyncio.Lock()
        known = {entry.name: entry for entry in catalog.entries()}
        if not name:
            self.entry, *self._stand_ins = self._choices()
        elif name in known:
            self.entry = known[name]
        else:
            self._own_file = _checked_gguf(name, list(known))
            self.entry = Entry(self._own_file.stem, self._own_file.name, self._own_file.stat().st_size, "")

    @property
    def path(self) -> Path:
        return self._own_file or self._path_of(self.entry)

    @property
    def downloaded(self) -> bool:
        return self.path.exists()

    async def fetch(self, report: Report = unreported) -> None:
        while self._own_file is None:
            entry = self.entry
            try:
                return await self._hub.install(entry, self.path, jobs.convert, report)
            except NotOnHub:
                if entry is self.entry:
                    if not self._stand_ins:
                        raise
                    self.entry = self._stand_ins.pop(0)
        return None

    async def remove(self) -> None:
        if self._own_file:
            raise InputError(
                f"{self._own_file} is your own file, so Deepthink leaves it; delete it yourself."
            )
        await self.close()
        await self._hub.remove(self.entry)

    async def start(self, report: Report = unreported) -> Served:
        """Where the model is served. Call this before each request: a server that died is started anew."""
        async with self._starting:
            await self.fetch(report)
            had_lease = self._lease is not None
            if self._lease is None or not self._lease.path.exists():
                self._end_lease()
                self._lease = self._desk.leases.take()
            try:
                async with asyncio.timeout(_LOAD_SECONDS):
                    return await self._served(self._desk, report)
            except TimeoutError:
                self._end_lease()
                raise self._not_loaded("did not load in time") from None
            except BaseException:
                if not had_lease:
                    self._end_lease()
                raise

    async def close(self) -> None:
        """Stop using the server. It ends unless another client uses it."""
        self._end_lease()

    @asynccontextmanager
    async def turn(self, urgent: bool = False) -> AsyncIterator[None]:
        """Wait until it is this call's turn, among all processes. Urgent calls pass those that are not."""
        turns = self._desk.turns
        ticket = turns.take(rank=0 if urgent else 1)
        try:
            while await asyncio.to_thread(turns.any_before, ticket):  # noqa: ASYNC110 - other processes
                await asyncio.sleep(_TURN_POLL_SECONDS)
            yield
        finally:
            ticket.give_back()

    @property
    def _desk(self) -> Desk:
        return Desk(self._hub.cache, self.path)

    def _path_of(self, entry: Entry) -> Path:
        return self._hub.folder(entry) / "model.gguf"

    def _choices(self) -> list[Entry]:
        """What is downloaded comes first, even if it is too large to be chosen: the user asked for it."""
        automatic = [entry for entry in catalog.entries() if entry.cores is not None]
        suited = catalog.suited_to(Machine.find())
        return [entry for entry in [*suited, *automatic] if self._path_of(entry).exists()][:1] or suited

    def _end_lease(self) -> None:
        lease, self._lease = self._lease, None
        if lease:
            lease.give_back()

    async def _served(self, desk: Desk, report: Report) -> Served:
        process, loading = None, False
        while True:
            ending = process.returncode if process else 0
            async with locked(desk.door):
                has_server = desk.has_server()
                if has_server and (served := desk.served()):
                    return served
            if self._lease is None:
                raise ModelError(f"{self.entry.title} was closed while it loaded; try again.")
            if ending:
                raise self._not_loaded("could not be loaded")
            if not loading:
                loading = True
                report(Progress(f"Loading {self.entry.title}"))
            if not has_server and ending is not None:
                process = await asyncio.to_thread(self._launch, desk)
            await asyncio.sleep(POLL_SECONDS)

    def _launch(self, desk: Desk) -> "subprocess.Popen[bytes]":
        job = partial(server.serve, desk, self.path, self.entry.name)
        with writing_to(desk.log):
            return start_shared("built-in model", job, desk.log, server.ENVIRONMENT)

    def _not_loaded(self, what: str) -> ModelError:
        return ModelError(
            f"{self.entry.title} {what} (see {self._desk.log}); free some memory, "
            "get the file again if it is damaged, or choose another model."
        )


def _checked_gguf(name: str, known: list[str]) -> Path:
    try:
        path = expanded(name).absolute()
        with path.open("rb") as file:
            magic = file.read(4)
    except (OSError, ValueError, RuntimeError):
        if name.lower().endswith(".gguf") or Path(name).name != name:
            raise InputError(f"There is no readable file at {name}; give the path of a GGUF file.") from None
        raise InputError(
            f"There is no built-in model “{name}”; use {', '.join(known)} or the path of a GGUF file."
        ) from None
    if magic != b"GGUF":
        raise InputError(f"{path} is not a GGUF file; give a model in that format.")
    return path
