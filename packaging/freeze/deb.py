"""A Debian package of the frozen folder. It has no scripts, and owns nothing in any user's home."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from string import Template

from icons import SIZES

_LINUX = Path(__file__).parents[1] / "linux"
_NAME = "deepthink-desktop"


def make_deb(frozen: Path, icons: Path, version: str) -> Path:
    architecture = _output("dpkg", "--print-architecture")
    package = frozen.parent / f"{_NAME}_{version}_{architecture}.deb"
    with tempfile.TemporaryDirectory(dir=frozen.parent) as scratch:
        root = Path(scratch, "debian", _NAME)
        _lay_out(root, frozen, icons)
        files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
        (root / "DEBIAN").mkdir()
        control = Template((_LINUX / "control").read_text(encoding="utf-8")).substitute(
            version=version,
            architecture=architecture,
            size=sum(path.stat().st_size for path in files) // 1024,
            libraries=_libraries_needed(root, files),
        )
        (root / "DEBIAN/control").write_text(control, encoding="utf-8")
        (root / "DEBIAN/md5sums").write_text("".join(_checksums(root, files)), encoding="utf-8")
        subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
        subprocess.run(
            ["dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", root, package], check=True
        )
    return package


def _lay_out(root: Path, frozen: Path, icons: Path) -> None:
    shutil.copytree(frozen, root / "opt/deepthink", symlinks=True, copy_function=os.link)
    copies = {
        "applications/deepthink.desktop": _LINUX / "deepthink.desktop",
        "icons/hicolor/scalable/apps/deepthink.svg": icons / "deepthink.svg",
        **{f"icons/hicolor/{size}x{size}/apps/deepthink.png": icons / f"{size}.png" for size in SIZES},
        f"doc/{_NAME}/copyright": frozen / "LICENSE",
        f"doc/{_NAME}/THIRD-PARTY-NOTICES.txt": frozen / "THIRD-PARTY-NOTICES.txt",
    }
    for name, source in copies.items():
        target = root / "usr/share" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/deepthink").symlink_to("/opt/deepthink/deepthink")


def _libraries_needed(root: Path, files: list[Path]) -> str:
    """Read from the binaries themselves, which also proves that none of them lacks a library."""
    binaries = [path for path in files if _is_binary(path)]
    private = {f"-l{path.parent}" for path in binaries}
    # The tool insists on being run in a source package.
    (root.parent / "control").touch()
    command = ["dpkg-shlibdeps", "-O", "--warnings=0", "--ignore-missing-info", *sorted(private), *binaries]
    return _output(*command, folder=root.parents[1]).removeprefix("shlibs:Depends=")


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF" and path.suffix != ".cwasm"


def _checksums(root: Path, files: list[Path]) -> Iterator[str]:
    for path in files:
        with path.open("rb") as file:
            yield f"{hashlib.file_digest(file, 'md5').hexdigest()}  {path.relative_to(root)}\n"


def _output(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
