"""The Python sandbox from the inside. It runs under WASI, and the app never imports it.

The build imports this module and keeps the memory that results. Each run starts from that memory with no
files, so a module exists only if it was imported here.
"""

import builtins
import gc
import importlib
import linecache
import os
import pkgutil
import random
import re
import sys
import traceback
import warnings
from contextlib import suppress
from types import ModuleType
from typing import Any

FILE = "program.py"
STANDARD = """
    __future__ _pydecimal _pylong _strptime _suggestions abc annotationlib argparse array ast base64 binascii
    bisect calendar cmath codecs collections collections.abc colorsys contextlib contextvars copy csv
    dataclasses datetime decimal difflib doctest enum fnmatch fractions functools gc getopt graphlib hashlib
    heapq hmac html html.parser inspect io ipaddress itertools json keyword locale logging math numbers
    operator os.path pathlib pickle platform pprint queue re reprlib secrets shlex statistics string
    string.templatelib struct textwrap threading time timeit tokenize tomllib types typing unicodedata
    unittest unittest.mock urllib.parse uuid weakref xml.etree.ElementTree zlib
    encodings.ascii encodings.cp1252 encodings.latin_1 encodings.raw_unicode_escape encodings.rot_13
    encodings.unicode_escape encodings.utf_16 encodings.utf_16_be encodings.utf_16_le encodings.utf_32
    encodings.utf_8_sig
"""
# Parts that need a screen, a compiler or another library, or that print when imported.
USELESS = re.compile(r"\.(this|conftest|testing|pygletplot|autolev|_antlr|_compilation|galgebra)\b")
HINTS = {
    ModuleNotFoundError: "Only sympy, mpmath and the pure standard library (math, fractions, itertools, "
    "statistics and the like) are here.",
    EOFError: "There is no input: put the values in the program.",
    OSError: "There are no files, network or processes here.",
}


class WitWorld:
    def run(self, source: str) -> str | None:
        main = _start_afresh(source)
        try:
            exec(compile(source, FILE, "exec"), vars(main))
        except SystemExit as leaving:
            return None if leaving.code in (None, 0) else _describe(leaving)
        except MemoryError:
            return "MemoryError"
        except BaseException as error:  # noqa: BLE001 - whatever a program raises is its result
            return _describe(error)
        finally:
            for stream in (sys.stdout, sys.__stdout__, sys.__stderr__):
                with suppress(AttributeError, ValueError, OSError):
                    stream.flush()  # type: ignore[union-attr]
        return None


def _start_afresh(source: str) -> ModuleType:
    random.seed()
    sys.modules["sympy.core.random"].seed()
    os.environ.clear()
    sys.argv = [FILE]
    # By the line, so that what was printed is out before a limit ends the run.
    sys.stdout.reconfigure(  # type: ignore[union-attr]
        encoding="utf-8", errors="replace", line_buffering=True, write_through=False
    )
    sys.stderr = sys.stdout
    linecache.cache[FILE] = (len(source), None, source.splitlines(keepends=True), FILE)
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = FILE
    return main


def _describe(error: BaseException) -> str:
    lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE
    ]
    if isinstance(error, SyntaxError) and error.filename == FILE:
        lines, summary = [error.lineno or 1], f"{type(error).__name__}: {error.msg}"
    else:
        summary = "".join(
            traceback.TracebackException.from_exception(error, limit=-1).format_exception_only()
        )
    summary = " ".join(summary.split())[:300]
    if lines:
        summary += f" (line {lines[-1]}: {linecache.getline(FILE, lines[-1]).strip()[:100]})"
    hints = [hint for kind, hint in HINTS.items() if isinstance(error, kind)]
    # Half of a surrogate pair could not cross to the app.
    return ". ".join([summary, *hints]).encode(errors="replace").decode()


def _import_all(name: str) -> None:
    if USELESS.search(name):
        return
    # What WASI or a missing optional library cannot support is left out.
    with suppress(ImportError):
        module = importlib.import_module(name)
        if name.startswith(("sympy", "mpmath")):
            for part in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
                _import_all(part.name)


def _import_sympy() -> Any:
    # WASI has no ctypes, and sympy asks it only for the size of a long.
    stand_in = sys.modules["ctypes"] = ModuleType("ctypes")
    vars(stand_in).update(c_long=None, sizeof=lambda _kind: 4)
    sympy = importlib.import_module("sympy")
    del sys.modules["ctypes"]
    return sympy


def _furnish() -> None:
    sympy = _import_sympy()
    # After the import, which turns sympy's own warnings on. They would be taken for a program's output.
    warnings.simplefilter("ignore")
    for name in (*STANDARD.split(), "mpmath", "sympy"):
        _import_all(name)
    # sympy fills its tables on first use, which every run would otherwise pay for.
    sympy.simplify(sympy.solve("x**2 - 2")[0] + sympy.integrate("x * sin(x)"))
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    sys.unraisablehook = lambda _failure: None
    sys.set_int_max_str_digits(0)
    gc.collect()
    # A collection that visited these objects would make each run copy all their pages.
    gc.freeze()


_furnish()
