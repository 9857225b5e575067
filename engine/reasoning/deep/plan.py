"""What a question will take, known before any call."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

# The most that a prompt's own words take.
PROMPT_TOKENS = 300

# Whether a role's own model is a small one, on which its caps depend.
IsSmall = Callable[[str], bool]


@dataclass(frozen=True)
class Plan:
    """A round is calls that can be made at once, and `widest` is the most in any round.

    Tokens are the most for all calls together, without the question, which every call is taken to hold.
    `exact` calls are those made if nothing is retried or settled by code; others are an upper bound.
    `roles` may split the plan by who is called, so that each is priced by its own model.
    """

    calls: int = 0
    rounds: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    exact: bool = False
    widest: int = 1
    roles: Mapping[str, "Plan"] = field(default_factory=dict)

    @classmethod
    def round(cls, role: str, calls: int, *, reads: int, writes: int, exact: bool = False) -> "Plan":
        """So many calls at once, each of which `reads` and `writes` at most so many tokens."""
        sizes = (calls, int(calls > 0), calls * reads, calls * writes)
        return cls(*sizes, exact, max(1, calls), {role: cls(*sizes, widest=max(1, calls))})

    def __add__(self, other: "Plan") -> "Plan":
        """One after the other."""
        return Plan(
            self.calls + other.calls,
            self.rounds + other.rounds,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            all(each.exact or not each.calls for each in (self, other)),
            max(self.widest, other.widest),
            {
                role: self.roles.get(role, Plan()) + other.roles.get(role, Plan())
                for role in {**self.roles, **other.roles}
            },
        )

    def __mul__(self, times: int) -> "Plan":
        return sum([self] * times, Plan())
