"""What an order is taken to mean."""

from typing import Any, Literal

from pydantic import BaseModel

Play = Literal["call", "consult", "compose", "append", "change", "mend", "test", "answer"]


class Aim(BaseModel):
    """`call` reports the tool's result as it is, and `consult` has the model answer from it."""

    play: Play
    tool: str = ""
    arguments: dict[str, Any] = {}
    refusal: str = ""


def call(tool: str, /, **arguments: Any) -> Aim:
    return Aim(play="call", tool=tool, arguments=arguments)


def refusal(why: str) -> Aim:
    return Aim(play="answer", refusal=why)
