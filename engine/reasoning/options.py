"""How a question is to be answered."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from deepthink.engine.options import RunOptions
from deepthink.engine.reasoning.deep.options import (
    BranchOptions,
    EvolveOptions,
    RoleSetup,
    TournamentOptions,
    grouped,
)
from deepthink.engine.runs.budget import Budget
from deepthink.engine.settings import MOST_CALLS, MOST_CHECKS, Preset

TypeName = Literal["string", "integer", "double", "boolean", "json"]
StrategyName = Literal[
    "consistency",
    "debate",
    "plan",
    "tools",
    "reflexion",
    "mixture",
    "analytical",
    "cognitive",
    "tournament",
    "branches",
    "adaptive",
    "evolve",
]

RUN_CODE = "run_code"

_PRESETS: dict[Preset, dict[str, Any]] = {
    "quick": {"depth": 0, "checks": 0, "code": False},
    "think": {"depth": 1, "checks": 1, "code": True},
    "deep": {"depth": 3, "checks": 3, "code": True},
}
# Each call takes a built-in model many seconds, so its presets keep to what code can check or count.
_SMALL_PRESETS: dict[Preset, dict[str, Any]] = {
    **_PRESETS,
    "think": {"depth": 0, "checks": 0, "code": True},
    "deep": {"depth": 0, "checks": 0, "code": True, "strategy": "consistency"},
}


class ReasoningOptions(RunOptions):
    """What is None is settled by the preset or the strategy. A `json_schema` makes the type `json`."""

    type: TypeName | None = None
    json_schema: dict[str, Any] | None = None
    preset: Preset | None = None
    depth: Annotated[int, Field(ge=0, le=3)] | None = None
    checks: Annotated[int, Field(ge=0, le=MOST_CHECKS)] | None = None
    code: bool | None = None
    blind: bool = False
    strategy: StrategyName | None = None
    samples: Annotated[int, Field(ge=1, le=100)] | None = None
    rounds: Annotated[int, Field(ge=1, le=100)] | None = None
    models: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    native_thinking: bool = False
    memory: bool = False
    # Whether `reflexion` recalls the lessons of other runs, and keeps its own for them.
    lessons: bool = True
    history: Literal["compress", "window", "whole"] | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    max_total_tokens: Annotated[int, Field(ge=1)] | None = None
    max_cost: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    concurrency: Annotated[int, Field(ge=1, le=MOST_CALLS)] | None = None
    profile: str | None = None
    roles: dict[str, RoleSetup] = Field(default_factory=dict)
    tournament: TournamentOptions = TournamentOptions()
    branches: BranchOptions = BranchOptions()
    evolve: EvolveOptions = EvolveOptions()

    @property
    def budget(self) -> Budget:
        return Budget(calls=self.max_calls, tokens=self.max_total_tokens, cost=self.max_cost)

    def settled(self, *, is_small: bool) -> Self:
        """With depth, checks and code decided. A strategy gets none of them unless they were asked for."""
        strategy = self.strategy or ("tools" if self.tools else "mixture" if self.models else None)
        if self.preset:
            usual = (_SMALL_PRESETS if is_small else _PRESETS)[self.preset]
        else:
            usual = _PRESETS["quick"] if strategy else {"depth": 1, "checks": 0, "code": True}
        given = {
            name: value for name, value in {**dict(self), "strategy": strategy}.items() if value is not None
        }
        if strategy == "tools" and self.code is not False:
            given["tools"] = tuple(dict.fromkeys([*self.tools, RUN_CODE]))
        return self.model_copy(update=usual | given | ({"type": "json"} if self.json_schema else {}))

    @model_validator(mode="before")
    @classmethod
    def _group(cls, values: Any) -> Any:
        return grouped(values) if isinstance(values, dict) else values

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.tools and (self.models or self.strategy not in (None, "tools")):
            raise ValueError("tools go with the strategy “tools” only")
        if self.models and self.strategy not in (None, "mixture"):
            raise ValueError("several models go with the strategy “mixture” only")
        if self.json_schema and self.type not in (None, "json"):
            raise ValueError("a schema goes with the type “json” only")
        return self
