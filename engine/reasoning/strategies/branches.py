"""Several strategies are followed side by side, each critiqued and corrected, and a judge picks one."""

from deepthink.engine.reasoning.branching import moves
from deepthink.engine.reasoning.branching.artifacts import Choice
from deepthink.engine.reasoning.branching.beginning import begin
from deepthink.engine.reasoning.branching.costs import Costs
from deepthink.engine.reasoning.branching.filtering import filter_stalled
from deepthink.engine.reasoning.branching.ideas import add_hypotheses, add_strategies
from deepthink.engine.reasoning.branching.roles import WORKERS, Role
from deepthink.engine.reasoning.branching.staff import Job
from deepthink.engine.reasoning.branching.tree import Tree
from deepthink.engine.reasoning.deep.crew import Crew
from deepthink.engine.reasoning.deep.plan import IsSmall, Plan
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.thinking import Candidate, Thinking

ROLES: tuple[Role, ...] = (*WORKERS, "filter", "judge")

_REVISIONS = 2


def plan(options: ReasoningOptions, is_small: IsSmall) -> Plan:
    sizes, costs = options.branches, Costs(options, _REVISIONS, is_small)
    each, gaps = costs.in_each_branch, sizes.iterations - 1
    # An execution that is repeated takes the place of an iteration's calls, but not of its rounds.
    waiting = Plan(rounds=each("executor").rounds)
    return (
        costs.spare(Plan())
        + costs.strategies
        + costs.hypotheses * (1 + gaps // sizes.refresh_every)
        + each("executor")
        + (each("critic", "pool") + each("corrector")) * sizes.iterations
        + waiting * (gaps - gaps // sizes.distil_every) * (sizes.strategies > 1)
        + (each("distiller") + each("filter") + each("executor")) * (gaps // sizes.distil_every)
        + costs.turns("judge", int(sizes.strategies > 1))
    )


async def solve(thinking: Thinking) -> Candidate:
    crew = Crew(thinking)
    await crew.mind_the_limit(plan(thinking.options, crew.is_small))
    sizes, costs = thinking.options.branches, Costs(thinking.options, _REVISIONS, crew.is_small)
    tree = await begin(thinking, costs.revisions, needs_spare=costs.spare(Plan()).calls > 0)
    await add_strategies(tree, "branches/strategies", sizes.strategies)
    await add_hypotheses(tree, "branches/hypotheses", sizes.hypotheses)
    for number in range(1, sizes.iterations + 1):
        path = f"branches/iteration{number}"
        await _iterate(tree, path, number)
        # After the last iteration nobody would read a memory or a test.
        if number == sizes.iterations:
            break
        if number % sizes.distil_every == 0:
            await together(moves.distil(tree, path, each) for each in tree.branches)
            await filter_stalled(tree, path)
        if number % sizes.refresh_every == 0:
            await add_hypotheses(tree, f"{path}/hypotheses", sizes.hypotheses)
    return await _judge(tree)


async def _iterate(tree: Tree, path: str, number: int) -> None:
    await together(moves.execute(tree, path, each) for each in tree.branches if not each.versions)
    tree.generation, going = number, [each for each in tree.branches if each.versions]
    await together(move(tree, path, each) for move in (moves.criticise, moves.fill_pool) for each in going)
    digests = tree.digests()
    await together(moves.correct(tree, path, each, digests[each.id]) for each in going)


async def _judge(tree: Tree) -> Candidate:
    finalists = dict(enumerate(tree.finalists, 1))
    choice = None
    if len(finalists) > 1:
        shown = [(each.strategy, each.latest.candidate.text) for each in finalists.values()]
        choice = await tree.staff.decide(
            Job("judge", "branches/judge", "Judging", {"finalists": shown}),
            Choice,
            numbers={"best": list(finalists)},
            fault=lambda made: None if made.best in finalists else f"There is no solution {made.best}.",
        )
    if choice is None or choice.best not in finalists:
        return await tree.choose_leader("The judge named no answer")
    how = f"A judge chose this among the answers of {len(finalists)} branches."
    return await tree.choose(finalists[choice.best].latest, how, choice.reason)
