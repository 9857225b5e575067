"""What a run may spend, and what it has spent."""

from pydantic import BaseModel, ConfigDict


class Usage(BaseModel):
    """`cost` is in US dollars, and None once any call had no known price."""

    model_config = ConfigDict(frozen=True)

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Budget(BaseModel):
    """None is no limit."""

    model_config = ConfigDict(frozen=True)

    calls: int | None = None
    tokens: int | None = None
    cost: float | None = None
    steps: int | None = None
    seconds: float | None = None

    def limit_reached(self, usage: Usage) -> str | None:
        """The limit, in words, that forbids one more model call."""
        if self.calls is not None and usage.calls >= self.calls:
            return f"{self.calls} model calls"
        if self.tokens is not None and usage.tokens >= self.tokens:
            return f"{self.tokens} tokens"
        if self.cost is not None and (usage.cost is None or usage.cost >= self.cost):
            return f"${self.cost:.2f}"
        return None
