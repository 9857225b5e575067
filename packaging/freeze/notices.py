"""The licences of all that a frozen build carries, in one file. A licence that cannot ship ends the build."""

import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path, PurePath

_OPENING = """\
Deepthink is under the MIT licence, which is in LICENSE. This build also carries the software below.
Models are not part of it; they are downloaded on first use, under licences that the manual names.

Qt, PySide6, shiboken6, pynput and python-xlib are used unchanged under the GNU LGPL, as are the FFmpeg
libraries inside OpenCV and the GEOS library inside Shapely. Each stays in files of its own, which you may
replace with another version. The source of Qt and PySide6 is at https://download.qt.io/official_releases,
and what Qt itself includes is listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html. The source of
each other package is at its address below.

The program that starts the build is PyInstaller's bootloader, whose licence lets it ship with any program.
"""
# What stands in for the text that a package's own files lack.
_STANDARD_TEXTS = (
    "GNU LESSER GENERAL PUBLIC LICENSE Version 3",
    "GNU GENERAL PUBLIC LICENSE Version 3",
    "Apache License Version 2.0",
    "Permission is hereby granted, free of charge",
)
_LICENCE_FILE = re.compile(r"(^|/)licenses/|(licen[cs]e|copying|notice)[^/]*$", re.IGNORECASE)
_COPYLEFT = re.compile(r"\bA?GPL|GNU (Affero )?General Public")
_COPYLEFT_LIBRARY = re.compile(r"(lib)?(readline|gdbm|x264|x265|postproc|rubberband)\b")
_RULE = "=" * 100


class LicenceError(Exception):
    """The build holds something that it may not pass on, or lacks a text that must go with it."""


def notices(distributions: Iterable[metadata.Distribution], system_libraries: Iterable[str]) -> str:
    packages = sorted(distributions, key=lambda each: each.name.lower())
    sections = [_python(), *map(_package, packages), *_debian_packages(system_libraries)]
    text = "\n".join([_OPENING, *(f"{_RULE}\n{section.strip()}\n" for section in sections)])
    words = " ".join(text.split())
    if missing := [title for title in _STANDARD_TEXTS if title not in words]:
        raise LicenceError(f"No package brings the text of: {'; '.join(missing)}.")
    return text


def refuse_copyleft(distributions: Iterable[metadata.Distribution], file_names: Iterable[str]) -> None:
    found = [each.name for each in distributions if is_copyleft(licence_of(each))]
    found += [name for name in file_names if _COPYLEFT_LIBRARY.match(PurePath(name).name)]
    if found:
        raise LicenceError(f"These are under the GPL or AGPL, and cannot ship: {', '.join(found)}.")


def is_copyleft(licence: str) -> bool:
    """Whether every choice that it offers is the GPL or the AGPL."""
    return all(_COPYLEFT.search(choice) for choice in re.split(r" OR |; ", licence))


def licence_of(distribution: metadata.Distribution) -> str:
    about = distribution.metadata
    classes = [
        each.split(" :: ")[-1] for each in about.get_all("Classifier", []) if each.startswith("License")
    ]
    stated = about.get("License-Expression") or "; ".join(classes) or about.get("License") or "See below"
    return stated.strip().splitlines()[0]


def _package(distribution: metadata.Distribution) -> str:
    about = distribution.metadata
    texts = dict.fromkeys(
        Path(path.locate()).read_text(encoding="utf-8", errors="replace").strip()
        for path in distribution.files or ()
        if _LICENCE_FILE.search(path.as_posix()) and path.suffix not in (".py", ".pyc", ".pyi", ".json")
    )
    authors = about.get("Author") or about.get("Author-email") or f"the authors of {distribution.name}"
    lacking = (
        f"Copyright {authors}. The package brings no text of its licence; this file has the standard one."
    )
    heading = [
        f"{distribution.name} {distribution.version}",
        f"Licence: {licence_of(distribution)}",
        f"https://pypi.org/project/{distribution.name}/{distribution.version}/",
    ]
    return "\n\n".join(["\n".join(heading), *(texts or [lacking])])


def _python() -> str:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    text = next(place for place in places if place.exists()).read_text(encoding="utf-8")
    return f"Python {platform.python_version()}, and another build of it in the sandbox\n\n{text}"


def _debian_packages(libraries: Iterable[str]) -> Iterator[str]:
    """By name, since dpkg may know a library under /lib or /usr/lib."""
    for name in sorted({Path(library).resolve().name for library in libraries}):
        owner = subprocess.run(["dpkg-query", "--search", f"*/{name}"], capture_output=True, text=True)
        if owner.returncode:
            raise LicenceError(f"No Debian package owns {name}, so its licence is unknown.")
        package = owner.stdout.partition(":")[0]
        text = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
        yield f"{name}, of Debian's {package}\n\n{text}"
