"""Whether a conversation holds private things, which any of its replies may then repeat."""

from collections.abc import Sequence

from deepthink.agent.tools.reach import is_private
from deepthink.engine.reasoning.events import Stage
from deepthink.engine.reasoning.thinking import Thinking
from deepthink.engine.runs.budget import Budget

_PRIVATE_ERRANDS = ("journal", "do")


async def holds_private_things(thinking: Thinking, earlier: Sequence[str]) -> bool:
    """`earlier` are the runs of the conversation's replies."""
    if thinking.facts or any(turn.get("images") for turn in thinking.conversation):
        return True
    runs = thinking.engine.runs
    for id in earlier:
        stages = (event.payload(Stage) for event in await runs.events(id))
        if await is_private(runs.replaying(id, Budget())) or any(
            isinstance(each, Stage) and (each.path.startswith("recall/") or each.title in _PRIVATE_ERRANDS)
            for each in stages
        ):
            return True
    return False
