"""Python under WASI, in a worker: the image is loaded once, and each program gets a new instance of it."""

from collections.abc import Callable
from pathlib import Path

import wasmtime
from wasmtime.component import Component, Linker

from deepthink.engine.errors import SandboxError
from deepthink.engine.sandbox import image
from deepthink.engine.sandbox.limits import LIMITS

_LIMITS = LIMITS["python"]


class Python:
    def __init__(self, folder: Path) -> None:
        if (path := image.find(folder)) is None:
            raise SandboxError(f"The Python sandbox is missing from {folder}; try again to build it.")
        self._engine = image.new_engine()
        try:
            self._component = Component.deserialize_file(self._engine, str(path))
        except wasmtime.WasmtimeError as error:
            raise SandboxError(
                f"The Python sandbox cannot be loaded ({' '.join(str(error).split())}); "
                "set DEEPTHINK_CACHE to a folder from which programs may run."
            ) from error
        self._linker = Linker(self._engine)
        self._linker.add_wasip2()

    def run(self, source: str, write: Callable[[bytes], None]) -> str | None:
        # A new configuration grants no folder, address, variable or input.
        wasi = wasmtime.WasiConfig()
        wasi.stdout_custom = write
        with wasmtime.Store(self._engine) as store:
            store.set_wasi(wasi)
            store.set_limits(memory_size=_LIMITS.memory)
            try:
                run = self._linker.instantiate(store, self._component).get_func(store, "run")
                assert run is not None
                error: str | None = run(store, source)
            except wasmtime.ExitTrap as leaving:
                return f"SystemExit: {leaving.code}" if leaving.code else None
            except wasmtime.WasmtimeError as trap:
                reason = str(trap).strip().splitlines()[-1].strip()
                return f"Python crashed ({reason}), most likely from recursion that was too deep."
        return _LIMITS.out_of_memory if error == "MemoryError" else error
