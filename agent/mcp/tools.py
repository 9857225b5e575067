"""The tools that only a caller from outside has: long jobs, a tournament's two moves, and profiles."""

from deepthink.agent.mcp.job_tools import JobTools
from deepthink.agent.mcp.jobs import Jobs
from deepthink.agent.mcp.moves import Moves
from deepthink.agent.tools.toolbox import Toolbox
from deepthink.engine.registry import Tool

_PHRASES = {
    "job_plan": ("how many model calls will it take", "estimate the cost first"),
    "job_start": ("run a long job in the background", "deep search", "a tournament of answers"),
    "job_status": ("is the job finished", "progress of a background job", "list my jobs"),
    "job_result": ("get the answer of a finished job",),
    "job_cancel": ("stop a running job",),
    "job_resume": ("continue a stopped or interrupted job",),
    "job_export": ("save a run's candidates and comparisons as files",),
    "rank": ("which of these answers is best", "order candidates by pairwise comparison"),
    "mutate": ("improve an answer from feedback", "revise a draft"),
    "profiles": ("presets for a deep search", "saved settings of a tournament"),
}


def own_tools(toolbox: Toolbox, jobs: Jobs) -> list[Tool]:
    long, moves = JobTools(toolbox, jobs), Moves(toolbox)
    tools = [
        Tool(long.job_plan, "read"),
        Tool(long.job_start, "external", asks=long.asks_to_start),
        Tool(long.job_status, "read"),
        Tool(long.job_result, "read"),
        Tool(long.job_cancel, "write"),
        Tool(long.job_resume, "external"),
        Tool(long.job_export, "write"),
        Tool(moves.rank, "read"),
        Tool(moves.mutate, "read"),
        Tool(moves.profiles, "write"),
    ]
    for tool in tools:
        tool.phrases = _PHRASES[tool.name]
    return tools
