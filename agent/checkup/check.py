"""What one trial found."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Literal

from deepthink.engine import error_log
from deepthink.engine.errors import DeepthinkError

Standing = Literal["ok", "optional", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    """A run can do without what has a warning. What is `optional` is missing, and serves one feature."""

    name: str
    status: Standing
    detail: str


class Lacking(DeepthinkError):
    """Not there, or not yet, and no failure."""


async def checked(name: str, trial: Awaitable[str], otherwise: Standing = "warning") -> Check:
    """A trial gives what it found, or raises a sentence with the remedy."""
    try:
        return Check(name, "ok", await trial)
    except Lacking as error:
        return Check(name, "warning", str(error))
    except DeepthinkError as error:
        return Check(name, otherwise, str(error))
    except Exception as error:  # noqa: BLE001 - one broken piece must not hide the state of the others
        return Check(name, otherwise, error_log.sentence(error, error_log.record(error)))
