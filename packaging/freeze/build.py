"""Freezes the Deepthink that this Python has installed, into dist/. build.sh and build.ps1 run it."""

import os
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import metadata
from pathlib import Path

from contents import OWN
from deb import make_deb
from icons import draw_icons

from deepthink.engine.sandbox import image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "build" / "freeze"
DIST = ROOT / "dist"

_SYSTEMS = {"linux": "unknown-linux-gnu", "darwin": "apple-darwin", "win32": "pc-windows-msvc"}
_PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}


def main() -> None:
    _say("Building the Python sandbox")
    # That changes the environment and the priority of its process.
    with ProcessPoolExecutor(1) as apart:
        apart.submit(_build_sandbox).result()
    draw_icons(WORK / "icons")
    _say("Freezing")
    options = ["--noconfirm", "--clean", "--log-level=WARN", f"--workpath={WORK}", f"--distpath={DIST}"]
    # -P, since the checkout's own metadata would be taken for the installed one.
    freeze = [sys.executable, "-P", "-m", "PyInstaller", *options, str(HERE / "deepthink.spec")]
    # PyInstaller imports what it collects, and ONNX Runtime reports each import to its makers.
    subprocess.run(freeze, check=True, env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"})
    for notice in (ROOT / "LICENSE", WORK / "THIRD-PARTY-NOTICES.txt"):
        shutil.copy(notice, DIST / "deepthink")
    _say("Packing")
    _say(f"Made {DIST / 'deepthink'} and {_pack(metadata.version(OWN))}")


def _build_sandbox() -> None:
    """For any processor of this kind, not for this one's features alone."""
    folder = WORK / "sandbox"
    if image.find(folder) is None:
        list(image.build(folder, f"{_processor()}-{_SYSTEMS[sys.platform]}"))
        shutil.rmtree(image.workshop(folder))


def _pack(version: str) -> Path:
    if sys.platform == "linux":
        return make_deb(DIST / "deepthink", WORK / "icons", version)
    if sys.platform == "win32":
        return Path(
            shutil.make_archive(str(DIST / f"{OWN}-{version}-{_processor()}"), "zip", DIST, "deepthink")
        )
    return _disk_image(DIST / f"{OWN}-{version}-{_processor()}.dmg")


def _disk_image(path: Path) -> Path:
    """The notices go beside the app, since a file that is added to it would break its signature."""
    volume = WORK / "volume"
    shutil.rmtree(volume, ignore_errors=True)
    shutil.copytree(DIST / "Deepthink.app", volume / "Deepthink.app", symlinks=True)
    for name in ("LICENSE", "THIRD-PARTY-NOTICES.txt"):
        shutil.copy(DIST / "deepthink" / name, volume)
    (volume / "Applications").symlink_to("/Applications")
    subprocess.run(
        ["hdiutil", "create", "-ov", "-volname", "Deepthink", "-srcfolder", volume, path], check=True
    )
    return path


def _processor() -> str:
    machine = platform.machine().lower()
    return _PROCESSORS.get(machine, machine)


def _say(words: str) -> None:
    print(f"deepthink: {words}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
