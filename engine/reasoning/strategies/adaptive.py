"""An orchestrator directs the workers of `branches` for a few passes, and then writes the answer."""

from deepthink.engine.reasoning.branching import moves
from deepthink.engine.reasoning.branching.beginning import begin
from deepthink.engine.reasoning.branching.branch import Branch, Digest, Version
from deepthink.engine.reasoning.branching.costs import Costs
from deepthink.engine.reasoning.branching.ideas import SHOWN_EARLIER, add_hypotheses, add_strategies
from deepthink.engine.reasoning.branching.orchestrating import Pass, first_pass, next_pass
from deepthink.engine.reasoning.branching.roles import WORKERS, Role
from deepthink.engine.reasoning.branching.staff import Job
from deepthink.engine.reasoning.branching.tree import Tree
from deepthink.engine.reasoning.deep.crew import Crew
from deepthink.engine.reasoning.deep.plan import IsSmall, Plan
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.text import counted

ROLES: tuple[Role, ...] = (*WORKERS, "orchestrator")

_REVISIONS = 3


def plan(options: ReasoningOptions, is_small: IsSmall) -> Plan:
    sizes, costs = options.branches, Costs(options, _REVISIONS, is_small)
    each, orders = costs.in_each_branch, costs.turns("orchestrator")
    ideas = costs.strategies + costs.hypotheses
    correction = each("pool") + each("corrector") + each("critic")
    first = ideas + each("executor") + each("critic") + correction + orders
    # A correction costs at least as much as the execution that a new branch has in its place.
    later = each("distiller") + ideas + correction * 2 + orders
    return costs.spare(orders) + orders + first + later * (sizes.passes - 1) + costs.turns("writer")


async def solve(thinking: Thinking) -> Candidate:
    crew = Crew(thinking)
    await crew.mind_the_limit(plan(thinking.options, crew.is_small))
    costs = Costs(thinking.options, _REVISIONS, crew.is_small)
    needs_spare = costs.spare(costs.turns("orchestrator")).calls > 0
    tree = await begin(thinking, costs.revisions, needs_spare=needs_spare)
    ordered: Pass | None = await first_pass(tree)
    while ordered:
        tree.generation += 1
        path = f"branches/pass{tree.generation}"
        await _carry_out(tree, path, ordered)
        ordered = await next_pass(tree, path)
    return await _write(tree)


async def _carry_out(tree: Tree, path: str, ordered: Pass) -> None:
    """Each open branch takes a step, and a second unless its critic finds the first sound."""
    every = tree.thinking.options.branches.distil_every
    await together(
        moves.distil(tree, path, each) for each in tree.open if len(each.reviewed) - each.distilled >= every
    )
    if ordered.strategies:
        await add_strategies(tree, f"{path}/strategies", ordered.strategies, ordered.guidance)
    await add_hypotheses(tree, f"{path}/hypotheses", ordered.hypotheses, ordered.guidance)
    going = tree.open
    for step in (f"{path}/step1", f"{path}/step2"):
        digests = tree.digests()
        await together(_advance(tree, step, each, digests[each.id], ordered.guidance) for each in going)
        going = [each for each in going if not each.versions or each.latest.verdict != "sound"]


async def _advance(tree: Tree, path: str, branch: Branch, others: list[Digest], guidance: str) -> None:
    if branch.versions:
        await moves.fill_pool(tree, path, branch)
        await moves.correct(tree, path, branch, others, guidance)
    else:
        await moves.execute(tree, path, branch, guidance)
    if branch.versions:
        await moves.criticise(tree, path, branch)


async def _write(tree: Tree) -> Candidate:
    finalists = sorted(tree.finalists, key=lambda each: not each.is_frozen)
    values = {"branches": finalists, "findings": tree.findings[-SHOWN_EARLIER:]}
    if (written := await tree.staff.write(Job("writer", "branches/final", "The answer", values))) is None:
        return await tree.choose_leader("The orchestrator wrote no answer")
    final, sources = Version("final", written), counted(len(finalists), "branch", "branches")
    await tree.tell_answer(final, "written by the orchestrator", [each.latest.id for each in finalists])
    return await tree.choose(final, f"The orchestrator wrote this from {sources}.")
