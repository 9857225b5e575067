"""Reading `settings.toml`, and changing it without losing the user's own lines."""

import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock
from pydantic import ValidationError
from tomlkit.exceptions import InvalidCharInStringError, InvalidUnicodeValueError, TOMLKitError

from deepthink.engine.documents.encoding import decode
from deepthink.engine.errors import SettingError
from deepthink.engine.files import write_atomically, writing_to
from deepthink.engine.settings import FORMAT, SINGLE_QUOTES, Settings, first_problem


def load_settings(path: Path) -> Settings:
    return _checked(_document(path).unwrap(), path)


def stated_journal_folder(path: Path) -> str | None:
    """Whatever mistakes the rest of the file has."""
    with suppress(OSError):
        text = decode(path.read_bytes()) or ""
        for part in (text, *re.split(r"(?m)^(?=[ \t]*\[)", text)):
            with suppress(ValueError, LookupError, TypeError):
                folder = tomllib.loads(part)["journal"]["folder"]
                return folder if isinstance(folder, str) else None
    return None


def change_settings(path: Path, changes: Mapping[str, Any]) -> Settings:
    """Set keys such as `explore.tabs`; None removes one. Comments and unknown keys stay."""
    with writing_to(path), FileLock(path.with_suffix(".lock")):
        return _changed(path, changes)


def _changed(path: Path, changes: Mapping[str, Any]) -> Settings:
    before = _document(path)
    wanted = _edited(before.unwrap(), changes, lambda value: tomlkit.item(value).unwrap())
    settings = _checked(wanted, path)
    lines = before.as_string()
    lines += "\n" * (lines[-1:] not in ("", "\n"))
    # Beside dotted keys, tomlkit puts a new table's heading above lines that are not the table's own.
    for form in (tomlkit.item, _inline):
        with suppress(ValueError, TOMLKitError):
            text = tomlkit.dumps(_edited(tomlkit.parse(lines), changes, form))
            if _by_key(tomlkit.parse(text).unwrap()) == _by_key(wanted):
                write_atomically(path, text)
                return settings
    raise SettingError(f"{path} cannot be changed without harm to its other lines; make the change there.")


def _edited(document: Any, changes: Mapping[str, Any], form: Callable[[Any], Any]) -> Any:
    document.setdefault("format", FORMAT)
    for name, value in changes.items():
        *sections, key = name.split(".")
        table = document
        while sections and sections[0] in table:
            table = table[sections.pop(0)]
        if value is not None:
            for section in reversed(sections):
                key, value = section, {key: value}
            table[key] = form(value)
        elif not sections:
            table.pop(key, None)
    return document


def _by_key(value: Any, key: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    """Without empty tables, since a dotted one goes with its last key."""
    if not isinstance(value, dict):
        return {key: value}
    return dict(pair for name, each in value.items() for pair in _by_key(each, (*key, name)).items())


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(each) for key, each in value.items()})
    return table


def _document(path: Path) -> tomlkit.TOMLDocument:
    try:
        content = path.read_bytes()
        is_utf16 = content[:2] in (b"\xff\xfe", b"\xfe\xff")
        return tomlkit.parse(content.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return tomlkit.document()
    except (InvalidCharInStringError, InvalidUnicodeValueError) as error:
        raise SettingError(f"{path} cannot be read as TOML ({error}); {SINGLE_QUOTES}.") from None
    except (OSError, UnicodeError, TOMLKitError) as error:
        raise SettingError(f"{path} cannot be read as TOML ({error}); correct it or remove it.") from None


def _checked(values: dict[str, Any], path: Path) -> Settings:
    if isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise SettingError(f"{path} was written by a newer Deepthink; update Deepthink to use it.")
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise SettingError(f"A setting in {path} is wrong ({first_problem(error)}); correct it.") from None
