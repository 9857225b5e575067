"""The folder where one model's server and its clients find each other."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from deepthink.engine.files import write_atomically, writing_to
from deepthink.engine.locks import try_lock
from deepthink.engine.models.builtin.tickets import Tickets


@dataclass(frozen=True)
class Served:
    """An OpenAI-compatible endpoint on loopback."""

    name: str
    base_url: str
    key: str = field(repr=False)


class Desk:
    """A server holds `running` all its life, and ends when no lease is held.

    It comes and goes only while it holds `door`, and clients look only while they do. So a client with a
    lease never gets the address of a server that has gone or is about to.
    """

    def __init__(self, cache: Path, weights: Path) -> None:
        self.folder = cache / "servers" / hashlib.sha256(os.fsencode(weights)).hexdigest()[:16]
        self.door = self.folder / "door.lock"
        self.running = self.folder / "running.lock"
        self.log = self.folder / "server.log"
        self.leases = Tickets(self.folder / "leases")
        self.turns = Tickets(self.folder / "turns")
        self._address = self.folder / "private" / "address.json"

    def has_server(self) -> bool:
        if lock := try_lock(self.running):
            lock.release()
        return lock is None

    def served(self) -> Served | None:
        try:
            return Served(**json.loads(self._address.read_bytes()))
        except FileNotFoundError:
            return None

    def announce(self, served: Served) -> None:
        with writing_to(self._address):
            self._address.parent.mkdir(mode=0o700, exist_ok=True)
            self._address.parent.chmod(0o700)
        write_atomically(self._address, json.dumps(asdict(served)))

    def withdraw(self) -> None:
        self._address.unlink(missing_ok=True)
