"""What goes into a frozen build, beyond what PyInstaller finds by reading imports, and what stays out."""

import re
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path, PurePath

Entry = tuple[str, str, str]
"""As PyInstaller lists a file: its name in the build, its source and its kind."""

OWN = "deepthink-desktop"
# These import their own modules by name, so all of them are taken.
_BY_NAME = (
    *(OWN, "litellm", "tiktoken", "ddgs", "keyring", "wakepy", "pynput", "rapidocr", "mss", "quickjs-rs"),
    "tzdata",
    *(
        f"tree-sitter-{name}"
        for name in ("c", "cpp", "go", "java", "javascript", "python", "rust", "typescript")
    ),
)
# Their import graph reaches these, but Deepthink's use of them does not. readline is also under the GPL.
UNUSED = (
    *(
        "componentize_py",
        "setuptools",
        "pkg_resources",
        "hf_xet",
        "PyInstaller",
        "tkinter",
        "readline",
        "curses",
    ),
    *("PySide6.QtNetwork", "PySide6.QtTest", "sympy.testing.runtests"),
)
_UNUSED_FILES = re.compile(
    r"(^|/)(tests?|benchmarks|include|__pycache__)/|\.(pyi|pxd|pyx|c|h|cc|cpp|hpp|a|lib|pth)$|^\.\./"
    r"|^litellm/proxy/(_experimental/out|swagger|public_endpoints)/|^botocore/data/"
    # Second copies of a library that the package loads under another name.
    r"|^onnxruntime/capi/libonnxruntime\.so|^z3/lib/libz3\.so\."
)
# PyInstaller's own hook chooses among Qt's files.
_HOOKED = ("PySide6_Essentials", "shiboken6")
# The LGPL asks that users can replace these, so they stay as source files.
REPLACEABLE = ("pynput", "Xlib")

# Several other parts of Qt, such as its virtual keyboard, are offered under the GPL alone.
_QT_LIBRARIES = {"Core", "DBus", "Gui", "OpenGL", "Svg", "WaylandClient", "Widgets", "XcbQpa"}
_QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\.|imageformats/(lib)?q(gif|ico|jpeg|svg|webp)\."
    r"|iconengines/|styles/|platformthemes/libqxdg|platforminputcontexts/lib(compose|ibus)"
    r"|wayland-decoration-client/|wayland-shell-integration/libxdg"
)
# Desktops often lack these, or name them differently. The rest, OpenSSL too, come from the user's system,
# whose drivers, certificates and security updates go with them.
_CARRIED = re.compile(
    r"lib(python3|bz2|ffi|gomp|lzma|sqlite3|xcb-(cursor|icccm|image|keysyms|render-util|shape|util))\b"
)


def hidden_imports() -> list[str]:
    paths = (path for name in _BY_NAME for path in _files(metadata.distribution(name)) if _is_module(path))
    names = {".".join((*path.parent.parts, path.name.partition(".")[0])) for path in paths}
    return sorted(name.removesuffix(".__init__") for name in names if not name.startswith("litellm.proxy."))


def own_files() -> Iterator[Entry]:
    """Some of the resources are Python, which runs in the sandbox and is read as text."""
    for path in metadata.files(OWN) or ():
        if path.parts[:2] in (("deepthink", "resources"), ("deepthink", "manual")) and path.suffix != ".pyc":
            yield str(path), str(path.locate()), "DATA"


def sources_of(entries: Iterable[Entry]) -> list[metadata.Distribution]:
    """The distributions that these files come from."""
    taken = {source for _, source, _ in entries}
    return [
        each
        for each in metadata.distributions()
        if any(str(path.locate()) in taken for path in each.files or ())
    ]


def data_of(distributions: Iterable[metadata.Distribution]) -> Iterator[Entry]:
    """All that is no module: tables, fonts, libraries that are loaded by path, and the metadata."""
    for distribution in distributions:
        if distribution.name not in _HOOKED:
            for path in _files(distribution):
                if not _is_module(path) and path.name not in ("RECORD", "direct_url.json", "uv_cache.json"):
                    yield str(PurePath(path)), str(path.locate()), "DATA"


def is_wanted(entry: Entry) -> bool:
    name, source, kind = entry
    # A link stands or falls with the file that it leads to.
    path = PurePath(source if kind == "SYMLINK" else name).as_posix()
    if path.startswith("PySide6/"):
        return _is_wanted_of_qt(path)
    if sys.platform == "linux" and kind == "BINARY" and is_from_system(source):
        return bool(_CARRIED.match(name))
    return not _UNUSED_FILES.search(path)


def is_from_system(source: str) -> bool:
    return not Path(source).is_relative_to(sys.prefix)


def _is_wanted_of_qt(path: str) -> bool:
    if "/plugins/" in path:
        return bool(_QT_PLUGINS.search(path))
    library = re.search(r"Qt6?([A-Z]\w+)\.", path)
    return "/translations/" not in path and (library is None or library[1] in _QT_LIBRARIES)


def _files(distribution: metadata.Distribution) -> list[metadata.PackagePath]:
    return [path for path in distribution.files or () if not _UNUSED_FILES.search(path.as_posix())]


def _is_module(path: PurePath) -> bool:
    is_code = path.suffix in (".py", ".pyd") or bool(re.search(r"\.(abi3|cpython-[\w-]+)\.so$", path.name))
    return is_code and all(part.isidentifier() for part in path.parent.parts)
