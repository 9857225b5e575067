"""How a server likes to be asked, as learned from what it refused."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from deepthink.engine.models.calls import Asking, Failure
from deepthink.engine.models.failures import is_about_length, is_about_the_limits_name, is_about_the_request
from deepthink.engine.models.structured import is_strict, schema_in
from deepthink.engine.prompts import Message, prompt

# Models that think count their thinking against the limit, and would have none left to answer with.
THINKING_TOKENS = 4000

# Each option that a call can do without, and the words by which a refusal names it.
_SIGNS = {
    "stream_options": "stream_options|include_usage",
    "reasoning_effort": "reasoning|think",
    "response_format": "response_?format|schema|grammar",
    "parallel_tool_calls": "parallel_?tool",
    "tools": r"(?s)(?=.*(tool|function))(?=.*(support|enable|require|unknown|unrecogni|allowed))",
    "stream": r"\bstream",
    **{
        name: rf"\b{name.replace('_', '[_ ]?')}\b"
        for name in ("temperature", "top_p", "top_k", "seed", "stop")
    },
    **{name: name.replace("_", "[_ ]?") for name in ("presence_penalty", "frequency_penalty")},
}
# What is blamed first for a refusal that names nothing.
_SUSPECTS = ("response_format", "stream")


@dataclass(frozen=True)
class Manner:
    thinking_tokens: int
    refused: frozenset[str] = frozenset()

    def fitted(self, asking: Asking, sampling: dict[str, Any]) -> tuple[list[Message], dict[str, Any]]:
        """The messages and options to send. `sampling` is from settings."""
        usual, room = None if asking.is_verbatim else 0, self.thinking_tokens * (not asking.is_capped)
        options: dict[str, Any] = {
            **sampling,
            "max_tokens": asking.max_tokens and asking.max_tokens + room,
            "temperature": sampling.get("temperature", usual)
            if asking.temperature is None
            else asking.temperature,
            "seed": asking.seed,
            "stop": list(asking.stop) or None,
            **asking.wishes,
        }
        if asking.think and "reasoning_effort" not in self.refused:
            # Providers want their own temperature while a model thinks.
            options |= {"reasoning_effort": "medium", "temperature": None}
        # Half of a JSON value could not be mended after a break.
        if asking.streams and not asking.schema and "stream" not in self.refused:
            options |= {"stream": True, "stream_options": {"include_usage": True}}
        if asking.tools:
            options["tools"] = [{"type": "function", "function": vars(tool)} for tool in asking.tools]
        if "max_tokens" in self.refused:
            options["max_completion_tokens"] = options["max_tokens"]
        messages, constrains = asking.messages, "response_format" not in self.refused
        if asking.schema and is_strict(asking.schema) and constrains:
            wanted = {"name": "reply", "schema": asking.schema, "strict": True}
            options["response_format"] = {"type": "json_schema", "json_schema": wanted}
        elif schema := asking.schema or (None if constrains else schema_in(options.get("response_format"))):
            (words,) = prompt("schema", text=messages[-1]["content"], schema=json.dumps(schema))
            last = messages[-1].copy()
            last.pop("parts", None)
            messages = [*messages[:-1], {**last, "content": words["content"]}]
        return messages, {
            name: value for name, value in options.items() if value is not None and name not in self.refused
        }

    def after(self, failure: Failure, sent: dict[str, Any]) -> "Manner":
        """A plainer way to ask, if the failure may have been about the way. Else this one."""
        if "max_tokens" in sent and is_about_the_limits_name(failure):
            return self._without("max_tokens")
        if is_about_length(failure):
            if self.thinking_tokens:
                return replace(self, thinking_tokens=0)
            return self._without("reasoning_effort") if "reasoning_effort" in sent else self
        if not is_about_the_request(failure):
            return self
        named = (
            name
            for name, sign in _SIGNS.items()
            if name in sent and re.search(sign, failure.detail, re.IGNORECASE)
        )
        suspects = (name for name in _SUSPECTS if name in sent and failure.status != 500)
        blamed = next(named, None) or next(suspects, None)
        return self._without(blamed) if blamed else self

    def merged(self, other: "Manner") -> "Manner":
        """Calls in parallel may each have learned something."""
        return Manner(min(self.thinking_tokens, other.thinking_tokens), self.refused | other.refused)

    def _without(self, name: str) -> "Manner":
        return replace(self, refused=self.refused | {name})
