"""Thinking before answering: an analysis, then a plan, then a sanity check."""

from deepthink.engine.reasoning.thinking import Thinking

_STAGES = {"analysis": "Analysis", "approach": "Plan", "sanity": "Sanity check"}


async def think_ahead(thinking: Thinking) -> None:
    for name, title in list(_STAGES.items())[: thinking.options.depth]:
        # The last call is kept for the answer.
        if thinking.affords(2):
            thinking.notes[title] = await thinking.note(f"depth/{name}", title, thinking.asking(name))
