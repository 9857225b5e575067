"""What a command is given beside plain words: files, stdin, NAME=VALUE pairs and secrets."""

import getpass
import sys
from collections.abc import Iterable
from pathlib import Path

from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded

STDIN = "-"
_MOST_BYTES = 8_000_000


def bytes_in(file: str | Path, remedy: str = "check the path") -> bytes:
    try:
        if str(file) == STDIN:
            content = sys.stdin.buffer.read(_MOST_BYTES + 1)
        else:
            with expanded(file).open("rb") as opened:
                content = opened.read(_MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{name_of(file)} cannot be read ({reason}); {remedy}.") from None
    if len(content) > _MOST_BYTES:
        raise InputError(f"{name_of(file)} is larger than {_MOST_BYTES // 10**6} MB; give a part of it.")
    return content


def text_in(file: str | Path) -> str:
    """Of a text file that is not empty."""
    from deepthink.engine.documents.encoding import decode

    content = bytes_in(file, "give a text file")
    if content.startswith(b"%PDF") or (text := decode(content)) is None:
        raise InputError(
            f"{name_of(file)} is not text; give text, which `deepthink read` makes of a document."
        )
    if not text.strip():
        raise InputError(f"{name_of(file)} is empty; give some text.")
    return text


def text_or_stdin(argument: str) -> str:
    return text_in(STDIN) if argument == STDIN else argument


def name_of(file: str | Path) -> str:
    return "What came from stdin" if str(file) == STDIN else str(file)


def pairs_in(flag: str, given: Iterable[str] | None, form: str = "NAME=VALUE") -> dict[str, str]:
    """No value is repeated in an error, since it may be a secret."""
    values: dict[str, str] = {}
    for pair in given or ():
        name, sign, value = pair.partition("=")
        if not (sign and (name := name.strip())):
            raise InputError(f"{flag} takes {form}; put “=” between the two.")
        if name in values:
            raise InputError(f"{flag} names “{name}” twice; give it once, as {form}.")
        values[name] = value
    return values


def secret_for(label: str) -> str:
    """From a hidden prompt, or else a line of stdin, so that it stays out of the shell's history."""
    return getpass.getpass(f"{label}: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


def folders_of(paths: Iterable[Path] | None) -> tuple[str, ...]:
    return tuple(str(expanded(path).absolute()) for path in paths or ())
