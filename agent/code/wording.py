"""Reports as lines: bounded lists that say what they leave out."""

from collections.abc import Sequence

from deepthink.engine.text import printable, shorten

_LONGEST_LINE = 600


def section(title: str, lines: Sequence[str], limit: int) -> list[str]:
    """Nothing, if there are no lines."""
    more = [f"  And {len(lines) - limit:,} more."] * (len(lines) > limit)
    return [f"{title}:", *(f"  {line}" for line in lines[:limit]), *more] if lines else []


def some(names: Sequence[str], limit: int = 8) -> str:
    return ", ".join(names[:limit]) + f" and {len(names) - limit:,} more" * (len(names) > limit)


def fitted(lines: Sequence[str], room: int) -> str:
    """Whole lines, within `room` characters. The caveats, which are in brackets at the end, always stay."""
    lines = [shorten(printable(line), _LONGEST_LINE) for line in lines]
    if sum(len(line) + 1 for line in lines) <= room:
        return "\n".join(lines)
    ending = ["[The rest is left out; ask about less.]", *(each for each in lines[-4:] if each[:1] == "[")]
    room -= sum(len(line) + 1 for line in ending)
    kept = [line for line in lines if (room := room - len(line) - 1) >= 0]
    return "\n".join([*kept, *ending])
