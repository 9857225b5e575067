"""From a call of a slow tool to the job that does the same, with the options that a caller may set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from deepthink.agent.tools.bench import Bench
from deepthink.agent.tools.reach import Reach, note_private
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import ToolError
from deepthink.engine.progress import Report
from deepthink.engine.reasoning.deep.options import BranchOptions, EvolveOptions, TournamentOptions
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.runs.run import Run

if TYPE_CHECKING:
    from pydantic import BaseModel

    from deepthink.engine.reasoning.deep.planning import Estimate
    from deepthink.engine.reasoning.tournaments.jobs import Job

Slow = Literal["deepthink_reason", "rank", "mutate", "research", "explore", "do"]

# The tool whose work each kind of run is.
TOOL_OF: dict[str, Slow] = {
    "ask": "deepthink_reason",
    "rank": "rank",
    "mutate": "mutate",
    "research": "research",
    "explore": "explore",
    "task": "do",
}

_LIMITS_OF = {"research": {"max_calls", "max_cost"}, "explore": {"max_calls"}, "do": {"max_calls"}}


class Search(EvolveOptions, BranchOptions, TournamentOptions):
    """Give only what you want to change. n to judge_tokens are for the strategy tournament, strategies to
    revisions for branches and adaptive, and population to try_on for evolve.
    """

    profile: str | None = Field(None, description="A named set of these; see the tool profiles.")
    samples: int | None = Field(None, description="For the strategies that are no deep search.")
    rounds: int | None = Field(None, description="Likewise.")
    max_tokens: int | None = Field(None, description="The longest reply.")
    temperature: float | None = None
    seed: int | None = None
    # These read and write the user's files.
    benchmark: SkipJsonSchema[None] = None
    save: SkipJsonSchema[None] = None


Calls = Annotated[int, Field(ge=1, description="The most model calls.")]
Dollars = Annotated[float, Field(gt=0, allow_inf_nan=False, description="The most US dollars.")]
Tokens = Annotated[int, Field(ge=1, description="The most tokens in all.")]


def given(search: Search | None = None, **values: object) -> dict[str, Any]:
    """The options that the caller set."""
    values |= search.model_dump(exclude_unset=True) if search else {}
    return {name: value for name, value in values.items() if value is not None}


class Work(Protocol):
    """Ready to `go`."""

    @property
    def run(self) -> Run: ...

    async def go(self) -> "BaseModel": ...


@dataclass(frozen=True)
class Order:
    """`arguments` have been checked by the tool, and `options` hold the sizes and limits that were given."""

    tool: Slow
    arguments: dict[str, Any]
    options: dict[str, Any]

    def __post_init__(self) -> None:
        if unfit := sorted(self.options.keys() - _LIMITS_OF.get(self.tool, self.options.keys())):
            raise ToolError(f"A job of {self.tool} takes no {unfit[0]}; leave it out.")

    async def estimate(self, engine: Deepthink) -> "Estimate | None":
        """None for a job on the web, whose calls depend on what it finds."""
        from deepthink.engine.reasoning.deep.planning import planned

        if self.tool in _LIMITS_OF:
            return None
        if self.tool == "deepthink_reason":
            return await planned(engine, self.arguments["prompt"], self._reasoning_options())
        return await self._move(engine).estimate()

    async def work(self, engine: Deepthink, bench: Bench, report: Report) -> Work:
        """For an order that has passed the gate. It is a child of the bench's run."""
        from deepthink.engine.reasoning.messages import as_messages
        from deepthink.engine.reasoning.reasoning import Reasoning

        work: Work
        if self.tool in _LIMITS_OF:
            work = await self._on_the_web(engine, bench, report)
        elif self.tool == "deepthink_reason":
            messages = as_messages(self.arguments["prompt"])
            work = Reasoning(engine, messages, self._reasoning_options(), report=report)
        else:
            work = self._move(engine).reasoning(report)
        work.run.bind_to(bench.run)
        return work

    def _reasoning_options(self, *taken: str) -> ReasoningOptions:
        values = {
            "code" if name == "enableCode" else name: value
            for name, value in self.arguments.items()
            if value is not None and name not in ("prompt", *taken)
        }
        return ReasoningOptions.checked(**values | self.options, lessons=False)

    def _move(self, engine: Deepthink) -> "Job":
        from deepthink.engine.reasoning.tournaments.jobs import Job

        values = self.arguments
        if self.tool == "mutate":
            options = self._reasoning_options("task", "candidate", "critiques")
            return Job.mutate(
                engine, values["task"], values["candidate"], options, critiques=values["critiques"]
            )
        options = self._reasoning_options("task", "candidates", "opponents")
        return Job.rank(engine, values["task"], values["candidates"], options, opponents=values["opponents"])

    async def _on_the_web(self, engine: Deepthink, bench: Bench, report: Report) -> Work:
        from deepthink.agent.browsing.explore.exploration import Exploration
        from deepthink.agent.browsing.explore.options import ExploreOptions
        from deepthink.agent.browsing.task.options import TaskOptions
        from deepthink.agent.browsing.task.task import Task
        from deepthink.agent.researching.options import ResearchOptions
        from deepthink.agent.researching.research import Research

        reach, values = Reach.of(bench), self.arguments | self.options
        start = values.pop("start", "")
        urls = tuple(map(reach.checked, values.pop("urls", [start] if start else [])))
        for url in urls:
            await reach.note_reading(url)
        if self.tool == "research":
            return Research(engine, ResearchOptions.checked(**values, urls=urls), report=report)
        if self.tool == "explore":
            options = ExploreOptions.checked(**values, start=next(iter(urls), None))
            return Exploration(engine, options, report=report)
        await note_private(bench.run)
        return Task(engine, TaskOptions.checked(**values, starts=urls, approve=bench.stance), report=report)
