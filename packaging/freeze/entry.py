"""Where a frozen build starts. It stands in for `python -P -m MODULE` for Deepthink's own child processes."""

import os
import runpy
import sys


def _restore_environment() -> None:
    """Chromium, git and the user's programs must not find this build's libraries."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    # With these, a child would take the library path for set already.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


def _supply_streams() -> None:
    """On Windows, a program without a console starts with none."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def main() -> None:
    _restore_environment()
    _supply_streams()
    module = "deepthink.app.main"
    match sys.argv:
        case [_, "-P", "-m", named, *_] if named.startswith("deepthink."):
            module = named
            del sys.argv[1:4]
    runpy.run_module(module, run_name="__main__")


if __name__ == "__main__":
    main()
