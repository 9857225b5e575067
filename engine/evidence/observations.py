"""What an action was seen to do. A claim that something is done rests on these."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

ObservationKind = Literal["opened", "sent", "value", "appeared", "download", "upload", "dialog", "tab"]


class Observation(BaseModel):
    """One fact, seen by code. It is not `ok` if it tells of a failure, such as a request that was refused.

    `subject` is the address that was opened or sent to, the field's name, or the file's path. `value` is
    what the field now holds, the text that appeared, or the dialog's message.
    """

    model_config = ConfigDict(frozen=True)

    kind: ObservationKind
    ok: bool = True
    text: str
    subject: str = ""
    value: str = ""
    status: int | None = None
