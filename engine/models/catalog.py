"""The models that Deepthink can download and run itself, from `resources/catalog.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

import psutil

from deepthink import resources


@dataclass(frozen=True)
class Source:
    """Files of one repository on the hub. The first holds the weights."""

    repository: str
    files: tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """`size` is the download in bytes. `languages` are those it can write; none means not known."""

    name: str
    title: str
    size: int
    licence: str
    languages: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    cores: int | None = None
    memory: float = 0


@dataclass(frozen=True)
class Machine:
    """`cores` are the real ones that this process may use, and `memory` is in GB."""

    cores: int
    memory: float

    @classmethod
    def find(cls) -> "Machine":
        cores = psutil.cpu_count(logical=False) or psutil.cpu_count() or 1
        if affinity := getattr(psutil.Process(), "cpu_affinity", None):
            cores = min(cores, len(affinity()))
        return cls(cores, psutil.virtual_memory().total / 1e9)


def entries() -> list[Entry]:
    """The language models, best first."""
    return [_entry(fields) for fields in _catalog()["model"]]


def encoders() -> list[Entry]:
    return [_entry(fields) for fields in _catalog()["encoder"]]


def suited_to(machine: Machine) -> list[Entry]:
    """The language models that may be chosen without being named, best first."""
    return [
        entry
        for entry in entries()
        if entry.cores is not None and entry.cores <= machine.cores and entry.memory <= machine.memory
    ]


@cache
def _catalog() -> dict[str, Any]:
    return tomllib.loads(resources.text("catalog.toml"))


def _entry(fields: dict[str, Any]) -> Entry:
    sources = tuple(Source(source["repository"], tuple(source["files"])) for source in fields["sources"])
    return Entry(**{**fields, "sources": sources, "languages": tuple(fields.get("languages", ()))})
