"""The filter, which continues, refines or replaces the branches that have stalled."""

from deepthink.engine.reasoning.branching.artifacts import Ruling
from deepthink.engine.reasoning.branching.branch import Branch
from deepthink.engine.reasoning.branching.ideas import SHOWN_EARLIER, novel
from deepthink.engine.reasoning.branching.staff import Job
from deepthink.engine.reasoning.branching.tree import Tree
from deepthink.engine.reasoning.several import together


async def filter_stalled(tree: Tree, path: str) -> None:
    """A branch has stalled if its last critique did not find it sound."""
    stalled = [each for each in tree.branches if each.verdict != "sound"]
    rulings = await together(_rule_on(tree, path, each) for each in stalled)
    for branch, ruling in zip(stalled, rulings, strict=True):
        await _apply(tree, branch, ruling or Ruling(reason="The filter gave no ruling.", action="continue"))


async def _rule_on(tree: Tree, path: str, branch: Branch) -> Ruling | None:
    def fault(ruling: Ruling) -> str | None:
        if ruling.action == "continue" or novel([ruling.strategy], tree.strategies):
            return None
        return f"To {ruling.action} it, give a `strategy` that has not been tried."

    known = [each for each in tree.strategies if each != branch.strategy][-SHOWN_EARLIER:]
    values = {
        "strategy": branch.strategy,
        "memory": branch.memory,
        "text": branch.latest.candidate.text if branch.versions else "",
        "critique": branch.reviewed[-1].critique if branch.reviewed else None,
        "known": known,
    }
    job = Job("filter", f"{path}/{branch.id}/filter", f"Filtering {branch.id}", values)
    return await tree.staff.decide(job, Ruling, fault=fault)


async def _apply(tree: Tree, branch: Branch, ruling: Ruling) -> None:
    if ruling.action == "continue":
        await tree.decide(branch.id, "continued", ruling.reason)
    # Two rulings that were made at once may name the same strategy.
    elif not (strategies := novel([ruling.strategy], tree.strategies)):
        await tree.decide(branch.id, "continued", "The filter gave no strategy that was new.")
    elif ruling.action == "refine":
        await tree.refine(branch, strategies[0], ruling.reason)
    else:
        await tree.shelve(branch, "replaced", ruling.reason)
        await tree.plant(strategies[0], "a replacement", [branch.id])
