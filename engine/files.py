"""Writing files so that a crash or a full disk never leaves half of one."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from deepthink.engine.errors import InputError, StorageError

_NAME = re.compile(r"[^\W_][\w-]*")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)


def is_device_name(name: str) -> bool:
    """Windows has no file of such a name, whatever its ending."""
    return bool(_WINDOWS_DEVICE.match(name))


def checked_name(name: str, thing: str, longest: int) -> str:
    """A name that the user gives to a `thing` which is kept in a file or folder of that name.

    In lower case, since some file systems would take “Work” and “work” for one.
    """
    name = name.strip().lower()
    if not _NAME.fullmatch(name) or len(name) > longest or is_device_name(name):
        raise InputError(f"“{name}” cannot name {thing}; use up to {longest} letters, digits and dashes.")
    return name


def expanded(path: str | Path) -> Path:
    """With the home folder for a leading “~”. Unlike `Path.expanduser`, it takes “~draft.md” for a name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the system's errors about `path` into one clear sentence."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(path) from error
        raise StorageError(
            f"Cannot write to {path} ({error.strerror or error}); check the folder and its permissions."
        ) from error


def disk_full(path: Path) -> StorageError:
    return StorageError(f"The disk that holds {path} is full; free some space and try again.")


def write_atomically(path: Path, content: str | bytes, *, mode: int | None = None) -> None:
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if mode is not None:
                    os.chmod(file.fileno() if os.chmod in os.supports_fd else draft, mode)  # noqa: PTH101
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def means_a_folder(target: Path) -> bool:
    """Where a file or a folder may be named: it is one, or it is a new name with no ending."""
    return target.is_dir() or not (target.suffix or target.exists())


def check_writable(folder: Path) -> None:
    # Imported here, since this module is loaded before the window is first painted.
    import tempfile

    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"written")
