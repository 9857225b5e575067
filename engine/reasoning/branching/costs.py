"""The most that each part of a search can take: every program is run, and every artifact repaired."""

from dataclasses import dataclass, replace

from deepthink.engine.reasoning.branching.roles import TRIES, Role, allowance, player_of
from deepthink.engine.reasoning.deep.plan import IsSmall, Plan
from deepthink.engine.reasoning.options import ReasoningOptions


@dataclass(frozen=True)
class Costs:
    options: ReasoningOptions
    usual_revisions: int
    is_small: IsSmall

    @property
    def revisions(self) -> int:
        given = self.options.branches.revisions
        return self.usual_revisions if given is None else given

    def turns(self, role: Role, count: int = 1, *, runs_code: bool = True) -> Plan:
        """Of so many who work at once."""
        most = allowance(role, self.options, is_small=self.is_small(player_of(role)))
        programs = Plan.round(player_of(role), count, reads=most.reads, writes=most.program_tokens)
        artifacts = Plan.round(player_of(role), count, reads=most.reads, writes=most.writes)
        return programs * (most.programs * runs_code) + artifacts * TRIES

    def in_each_branch(self, *roles: Role) -> Plan:
        """Roles that work side by side."""
        sizes = self.options.branches
        plans = [self.turns(role, sizes.strategies) for role in roles if role != "pool" or sizes.pool]
        rounds = max((each.rounds for each in plans), default=0)
        return replace(sum(plans, Plan()), rounds=rounds, widest=max(1, len(plans) * sizes.strategies))

    @property
    def strategies(self) -> Plan:
        return self._varied("strategist")

    @property
    def hypotheses(self) -> Plan:
        count = self.options.branches.hypotheses
        return self._varied("theorist") + self.turns("tester", count) if count else Plan()

    def spare(self, lead: Plan) -> Plan:
        """A plain answer comes first where a limit may end the run before any branch has one.

        `lead` is what comes before the strategies.
        """
        options, opening = self.options, lead + self.strategies + self.hypotheses
        calls = (opening + self.in_each_branch("executor")).calls
        is_tight = options.max_cost or options.max_total_tokens or (options.max_calls or calls) < calls
        return self.turns("executor", runs_code=False) if is_tight else Plan()

    def _varied(self, role: Role) -> Plan:
        return self.turns(role) + (self.turns("reviewer") + self.turns(role)) * self.revisions
