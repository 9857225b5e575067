"""What a client asks for and what it gets, whichever API it speaks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field

from deepthink.engine.errors import InputError
from deepthink.engine.models.calls import ToolCall
from deepthink.engine.models.structured import schema_in
from deepthink.engine.options import Options
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.options import ReasoningOptions, StrategyName, TypeName
from deepthink.engine.runs.budget import Usage
from deepthink.engine.settings import MOST_CHECKS, ServingSettings

Ending = Literal["finished", "stop", "length", "tools", "filtered"]
Channel = Literal["text", "reasoning"]


class Tuning(Options):
    """How the engine is to answer. What is None is left to the server."""

    model: str | None = None
    depth: Annotated[int, Field(ge=0, le=3)] | None = None
    checks: Annotated[int, Field(ge=0, le=MOST_CHECKS)] | None = None
    type: TypeName | None = None
    code: bool | None = Field(None, validation_alias=AliasChoices("enableCode", "code"))
    strategy: StrategyName | None = None
    max_calls: Annotated[int, Field(ge=1)] | None = Field(None, validation_alias="maxCalls")
    trace: bool = False


@dataclass(frozen=True)
class Order:
    """`wishes` are the client's options for the model, its tools among them, under OpenAI's names."""

    messages: list[Message]
    tuning: Tuning
    wishes: dict[str, Any] = field(default_factory=dict)
    max_tokens: int | None = None
    temperature: float | None = None
    stop: tuple[str, ...] = ()
    streams: bool = False
    # Whether the reply says which text of `stop` ended it.
    names_stop: bool = False
    # Whether the reply goes on from a last message of the assistant's, and must not repeat it.
    continues: bool = False
    shows_thinking: bool = False

    def __post_init__(self) -> None:
        if not self.messages:
            raise InputError("There is nothing to answer; send at least one message.")
        choice = self.wishes.get("tool_choice")
        if isinstance(choice, dict) and not self.offered:
            raise InputError("tool_choice names a tool that is not among the tools; add it there.")
        if choice == "required" and not self.tools:
            raise InputError("tool_choice requires a call, but there are no tools; send some.")

    @property
    def tools(self) -> list[dict[str, Any]]:
        return [tool["function"] for tool in self.wishes.get("tools", ())]

    @property
    def offered(self) -> list[dict[str, Any]]:
        """The tools that `tool_choice` leaves."""
        choice = self.wishes.get("tool_choice")
        if isinstance(choice, dict):
            return [tool for tool in self.tools if tool["name"] == choice["function"]["name"]]
        return [] if choice == "none" else self.tools

    @property
    def must_call(self) -> bool:
        return self.wishes.get("tool_choice", "auto") not in ("auto", "none")

    @property
    def sampling(self) -> dict[str, Any]:
        """The wishes that also suit a call whose prompt is ours."""
        names = ("top_p", "top_k", "presence_penalty", "frequency_penalty", "reasoning_effort", "seed")
        return {name: self.wishes[name] for name in names if name in self.wishes}

    @property
    def schema(self) -> dict[str, Any] | None:
        return schema_in(self.wishes.get("response_format"))

    @property
    def is_begun(self) -> bool:
        """Whether the client has written the start of the reply."""
        return self.messages[-1]["role"] == "assistant"

    @property
    def has_files(self) -> bool:
        parts = (part for each in self.messages for part in each.get("parts", ()))
        return any(part["type"] not in ("text", "image_url") for part in parts)

    def most_calls(self, usual: ServingSettings) -> int | None:
        return min(filter(None, (self.tuning.max_calls, usual.max_calls)), default=None)

    def options(self, usual: ServingSettings) -> ReasoningOptions:
        tuning = self.tuning
        is_bare = bool(self.tools or tuning.strategy or self.is_begun or self.has_files)
        values: dict[str, Any] = {"depth": 0, "checks": 0, "code": False}
        if not is_bare:
            values = {"depth": usual.depth, "checks": usual.checks, "code": usual.code}
        elif tuning.strategy:
            del values["code"]
        values |= tuning.model_dump(exclude={"model", "trace"}, exclude_none=True)
        values["max_calls"] = self.most_calls(usual)
        values |= {"max_tokens": self.max_tokens, "temperature": self.temperature}
        return ReasoningOptions.checked(**values, language=usual.language, history="whole", lessons=False)


def sharing_calls(choices: Sequence[Order], usual: ServingSettings) -> Sequence[Order]:
    """The choices of one request, each with its share of that request's cap on calls."""
    if (most := choices[0].most_calls(usual)) is None:
        return choices
    if (count := len(choices)) > most:
        raise InputError(f"`n` is {count}, but this request's cap on calls is {most}; ask for fewer choices.")
    shares = (most // count + (index < most % count) for index in range(count))
    return [
        replace(order, tuning=order.tuning.model_copy(update={"max_calls": share}))
        for order, share in zip(choices, shares, strict=True)
    ]


@dataclass(frozen=True)
class Answer:
    """`stop` is the text that ended it, if one is known to have. `trace` is there if it was asked for."""

    text: str
    reasoning: str
    calls: list[ToolCall]
    ending: Ending
    stop: str | None
    usage: Usage
    model: str
    trace: dict[str, Any] | None
