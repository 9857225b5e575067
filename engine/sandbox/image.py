"""The Python sandbox's image: CPython and sympy for WASI, compiled for this computer and kept in one file.

The file's name holds what it was made from and the checksum of its content, so one rename publishes it.
A frozen build ships an image for any processor of its kind, and lacks the tools to make one.
"""

import hashlib
import importlib.metadata
import importlib.util
import os
import platform
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from deepthink import resources
from deepthink.engine.errors import SandboxError
from deepthink.engine.files import write_atomically, writing_to
from deepthink.engine.program import IS_FROZEN
from deepthink.engine.workers.priority import lower_priority

if TYPE_CHECKING:
    import wasmtime

WASM_STACK = 16 << 20
SHIPPED = resources.FOLDER / "sandbox" / "image"
_LIBRARIES = ("sympy", "mpmath")
_SOURCES = ("guest.py", "guest.wit")


def new_engine(target: str | None = None) -> "wasmtime.Engine":
    """With a target triple, it compiles without this processor's own features."""
    import wasmtime

    config = wasmtime.Config()
    if target:
        config.target = target
    config.max_wasm_stack = WASM_STACK
    # With a smaller stack for async calls, which Config cannot set, the engine is silently a null pointer.
    wasmtime._ffi.wasmtime_config_async_stack_size_set(config.ptr(), 2 * WASM_STACK)
    return wasmtime.Engine(config)


def find(folder: Path) -> Path | None:
    """The image, if it is current and whole. Loading runs it as machine code, and checks neither."""
    for path in (SHIPPED if IS_FROZEN else folder).glob(f"{_stem()}-*.cwasm"):
        with suppress(OSError), path.open("rb") as file:
            checksum = 0
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
            if path.name == _name(checksum):
                return path
    return None


def workshop(folder: Path) -> Path:
    """Where a build keeps all that is unfinished."""
    return folder / "building"


def build(folder: Path, target: str | None = None) -> Iterator[str]:
    """Yields the name of each stage. It changes the process's environment, so it needs a worker to itself."""
    from wasmtime.component import Component

    if IS_FROZEN:
        raise SandboxError(f"The Python sandbox in {SHIPPED} is damaged; install Deepthink again.")
    lower_priority()
    bench = workshop(folder)
    yield "collecting sympy"
    with writing_to(folder):
        _collect(bench)
    yield "loading its libraries"
    _componentize(bench)
    yield "compiling it"
    compiled = bytes(Component.from_file(new_engine(target), bench / "guest.wasm").serialize())
    name = _name(zlib.crc32(compiled))
    write_atomically(bench / name, compiled)
    for stale in folder.glob("*.cwasm"):
        # Windows keeps a file that another version of the app has open.
        with suppress(OSError):
            stale.unlink()
    with writing_to(folder):
        (bench / name).replace(folder / name)


def _collect(bench: Path) -> None:
    """Copies, so that the build sees no other installed package and writes beside none."""
    shutil.rmtree(bench, ignore_errors=True)
    packages = bench / "lib" / "site-packages"
    needless = shutil.ignore_patterns("__pycache__", "tests", "benchmarks")
    for library in _LIBRARIES:
        found = importlib.util.find_spec(library)
        assert found is not None and found.origin is not None
        shutil.copytree(Path(found.origin).parent, packages / library, ignore=needless)
    for name in _SOURCES:
        (packages / name).write_text(resources.text(f"sandbox/{name}"), encoding="utf-8")


def _componentize(bench: Path) -> None:
    import componentize_py  # type: ignore[import-untyped]

    packages = bench / "lib" / "site-packages"
    # It has only a command line, finds packages by VIRTUAL_ENV, and unpacks CPython as temporary files.
    os.environ.update(dict.fromkeys(("VIRTUAL_ENV", "TMPDIR", "TMP"), str(bench)))
    sys.argv = [
        "componentize-py",
        "--quiet",
        "--wit-path",
        str(packages / "guest.wit"),
        "componentize",
        "guest",
    ]
    sys.argv += ["--python-path", str(packages), "--output", str(bench / "guest.wasm")]
    try:
        componentize_py.script()
    except AssertionError as error:
        reason = " ".join(str(error).split())[-300:]
        raise SandboxError(
            f"The Python sandbox could not be built ({reason}); check the free disk space and try again."
        ) from error


def _stem() -> str:
    """wasmtime itself refuses an image that needs features which this processor lacks."""
    versions = map(importlib.metadata.version, ("wasmtime", "componentize-py", *_LIBRARIES))
    sources = (resources.text(f"sandbox/{name}") for name in _SOURCES)
    recipe = "\n".join((sys.platform, platform.machine(), *versions, *sources))
    return f"python-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"


def _name(checksum: int) -> str:
    return f"{_stem()}-{checksum:08x}.cwasm"
