"""JavaScript on QuickJS under WASI, in a worker: each program gets a new instance."""

import json
import math
from collections.abc import Callable

import quickjs_rs
import wasmtime

from deepthink import resources
from deepthink.engine.sandbox import image
from deepthink.engine.sandbox.limits import LIMITS

_LIMITS = LIMITS["javascript"]


class JavaScript:
    def __init__(self) -> None:
        # quickjs-rs takes no engine, and its own has a shallow stack. This is why its version is pinned.
        quickjs_rs._wasmtime._SHARED_ENGINE = image.new_engine()
        self._prelude = "\n".join(resources.text(f"sandbox/{name}.js") for name in ("inspect", "node"))
        # The first instance compiles QuickJS, which must not count against a program's time.
        self.run("", lambda _printed: None)

    def run(self, source: str, write: Callable[[bytes], None]) -> str | None:
        try:
            with quickjs_rs.Runtime(memory_limit=_LIMITS.memory) as runtime:
                # The app ends this process when the time is up.
                context = runtime.new_context(timeout=math.inf)
                context.register("__write", lambda text: write(text.encode()))
                error = self._drive(context, source)
        except quickjs_rs.QuickJSError:
            # The prelude catches a program's errors, unless no memory is left to do it with.
            return _LIMITS.out_of_memory
        except wasmtime.Trap:
            return "RangeError: Maximum call stack size exceeded"
        return _LIMITS.out_of_memory if error and error.startswith("InternalError: out of memory") else error

    def _drive(self, context: quickjs_rs.Context, source: str) -> str | None:
        context.eval(f"globalThis.__program = (() => {{ {self._prelude}\nreturn program; }})(); null")
        context.eval(f"__program.start({json.dumps(source)})")
        # The public eval_async runs only one batch of promise jobs, and would drop the rest of a long loop.
        while context._engine_ctx.run_pending_jobs() or context.eval("__program.fireTimer()"):
            pass
        error: str | None = context.eval("__program.finish()")
        return error
