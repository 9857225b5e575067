"""Reading what may have been stored by another version of Deepthink."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import ValidationError

T = TypeVar("T")


def leniently(validate: Callable[..., T], stored: object) -> T:
    """Fields that are unknown here are left out, also where a user's input may not have any."""
    try:
        return validate(stored)
    except ValidationError:
        # Only now, since this also drops the fields that a model keeps on purpose.
        return validate(stored, extra="ignore")
