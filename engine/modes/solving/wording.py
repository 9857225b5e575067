"""Turns of phrase that many modes share."""

from collections.abc import Mapping, Sequence

from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.text import one_line, shorten

_LABEL_LENGTH = 60


def label(text: str) -> str:
    """Short enough for a node of a diagram."""
    return shorten(one_line(text), _LABEL_LENGTH)


def quoted(text: str) -> str:
    return f"“{shorten(one_line(text), 2 * _LABEL_LENGTH).rstrip('.')}”"


def structure_only(unjudged: str) -> str:
    return f"Only the structure was checked, not {unjudged}."


def listed(names: Sequence[str], last: str = "and", most: int = 12) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names) or "none"


def spoken(value: bool | float | str | None) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else figure(value)


def assigned(values: Mapping[str, bool | float | str]) -> str:
    """Such as "p = true and x = 2.5"."""
    return listed([f"{name} = {spoken(value)}" for name, value in values.items()])
