"""Handing a message to the agent or to a reasoning mode, with what the conversation has done so far."""

import asyncio
from importlib import import_module

from deepthink.agent.acting.grant import Grant
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.notebooks.chatting import notebook_of, think_through
from deepthink.agent.notebooks.wishes import ModeWish
from deepthink.agent.tools.bench import Outings
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.runs.run import Run


async def load_the_agent() -> None:
    """It brings every tool with it, which would hold up the loop."""
    await asyncio.to_thread(import_module, "deepthink.agent.acting.acting")


async def is_the_agents(run: Run) -> bool:
    await load_the_agent()
    from deepthink.agent.acting.acting import is_acting

    return await is_acting(run)


async def as_agent(thinking: Thinking, grant: Grant | None, outings: Outings, *, attended: bool) -> Candidate:
    await load_the_agent()
    from deepthink.agent.acting.acting import act

    earlier = await Conversations(thinking.engine).runs_before(thinking.run.id)
    return await act(thinking, grant, attended=attended, earlier=earlier, outings=outings)


async def in_a_mode(thinking: Thinking, wish: ModeWish) -> Candidate:
    """A conversation's thoughts share one notebook."""
    for run in reversed(await Conversations(thinking.engine).runs_before(thinking.run.id)):
        if notebook := await notebook_of(thinking.engine, run):
            return await think_through(thinking, wish, notebook)
    return await think_through(thinking, wish)
