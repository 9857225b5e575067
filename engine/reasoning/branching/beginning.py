"""How a search by branches begins."""

from deepthink.engine.reasoning.branching.branch import Version
from deepthink.engine.reasoning.branching.staff import Job, Staff
from deepthink.engine.reasoning.branching.tree import Tree
from deepthink.engine.reasoning.thinking import Thinking


async def begin(thinking: Thinking, revisions: int, *, needs_spare: bool) -> Tree:
    """A tree with no branches yet. A spare is a plain answer, to stand if a limit comes early."""

    async def as_first_decided() -> bool:
        return needs_spare

    tree = Tree(await Staff.of(thinking), revisions)
    # Limits can change when a run is resumed, and its course must not.
    if await thinking.run.step("branches/spare", None, as_first_decided, bool):
        values: dict[str, object] = {"strategy": "", "findings": [], "guidance": ""}
        if plain := await tree.staff.write(Job("executor", "branches/plain", "A plain answer", values, None)):
            tree.spare = Version("plain", plain)
            tree.offer()
            await tree.tell_answer(tree.spare, "in case a limit comes first")
    return tree
