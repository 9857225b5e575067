"""The sizes of a deep search, and how its roles are set up."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from deepthink.engine.files import expanded


class Group(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class RoleSetup(Group):
    """`model` is `provider:model`, or a model of the main one's provider."""

    model: str | None = None
    instructions: str = ""


class TournamentOptions(Group):
    n: int = Field(8, ge=2, le=200, description="Candidates.")
    k: int = Field(3, ge=1, le=199, description="Opponents of each candidate in a generation.")
    t: int = Field(2, ge=0, le=50, description="Generations of comparing and rewriting.")
    m: int = Field(4, ge=1, le=199, description="Opponents of each candidate in the last round.")
    rubric: str = Field("", description="What the judge is to go by.")
    polish: bool = Field(False, description="Tidy the winner in one more call.")
    both_orders: bool = Field(False, description="Judge each pair in both orders, and report position bias.")
    tests: str = Field("", description="Python tests, which settle comparisons in the sandbox.")
    examples: bool = Field(True, description="Use the task's examples, such as doctests, as tests.")
    judge_tokens: int | None = Field(None, ge=1, description="The longest verdict, in tokens.")


class BranchOptions(Group):
    """For `branches` and `adaptive`. With no `revisions`, each of the two takes its own most."""

    strategies: int = Field(3, ge=1, le=5, description="Branches, each with a strategy of its own.")
    hypotheses: int = Field(4, ge=0, le=10, description="Hypotheses to test.")
    iterations: int = Field(3, ge=1, le=10, description="Times that a branch is critiqued and corrected.")
    passes: int = Field(3, ge=1, le=10, description="The orchestrator's most passes, in adaptive.")
    pool: int = Field(5, ge=0, le=10, description="Varied alternatives that a corrector is shown.")
    refresh_every: int = Field(2, ge=1, le=10, description="Iterations between new hypotheses.")
    distil_every: int = Field(5, ge=1, le=10, description="Iterations between distillations.")
    revisions: int | None = Field(
        None, ge=0, le=3, description="The most revisions of strategies and hypotheses that are too close."
    )


class EvolveOptions(Group):
    population: int = Field(10, ge=2, le=100, description="Prompts in a generation.")
    generations: int = Field(6, ge=1, le=50, description="Generations of prompts.")
    benchmark: Path | None = Field(None, description="Your own questions and answers, as CSV or JSONL.")
    items: int = Field(12, ge=1, le=1000, description="The most items to score prompts on.")
    held_out: int = Field(12, ge=1, le=1000, description="The most items to keep for the last scoring.")
    try_on: tuple[str, ...] = Field((), description="An open problem to try the winner on.")
    save: str | None = Field(None, description="Save the winning prompt under this name.")

    @field_validator("benchmark")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        """A run may be resumed, and a profile used, from another folder."""
        return path and expanded(path).absolute()


GROUPS: dict[str, type[Group]] = {
    "tournament": TournamentOptions,
    "branches": BranchOptions,
    "evolve": EvolveOptions,
}
GROUP_OF = {"tournament": "tournament", "branches": "branches", "adaptive": "branches", "evolve": "evolve"}
# The options of a shared group that only one of its strategies reads.
_ONLY_FOR = {"iterations": "branches", "refresh_every": "branches", "passes": "adaptive"}


def unread_by(strategy: str | None) -> dict[str, str]:
    """The options of its own group that a strategy has no use for, each with the strategy that has."""
    group = GROUP_OF.get(strategy or "")
    return {
        name: owner for name, owner in _ONLY_FOR.items() if owner != strategy and GROUP_OF[owner] == group
    }


def given_in(group: BaseModel | Mapping[str, Any]) -> dict[str, Any]:
    """What was said, as against what is only the default."""
    return group.model_dump(exclude_unset=True) if isinstance(group, BaseModel) else dict(group)


def grouped(values: Mapping[str, Any]) -> dict[str, Any]:
    """Options with those that were given by their own names, such as `n`, moved into their groups."""
    values = dict(values)
    for name, group in GROUPS.items():
        if loose := {field: values.pop(field) for field in group.model_fields if field in values}:
            values[name] = given_in(values.get(name, {})) | loose
    return values
