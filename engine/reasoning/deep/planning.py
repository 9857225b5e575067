"""What a question will take and cost, and refusing one that cannot work, before any call."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from deepthink.engine.errors import InputError
from deepthink.engine.models.model import Model
from deepthink.engine.reasoning.deep.crew import model_of
from deepthink.engine.reasoning.deep.options import GROUP_OF
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.deep.settling import settle
from deepthink.engine.reasoning.evolving.saved import SavedPrompts
from deepthink.engine.reasoning.fitting import MOST_ROOM
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.solving import plan
from deepthink.engine.reasoning.strategies import roles_of
from deepthink.engine.text import counted, estimated_tokens

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink


@dataclass(frozen=True)
class Estimate:
    """`cost` is in US dollars if every reply is as long as it may be, and None with no known price.

    `at_once` is how many calls the widest round's model is sent together, and `widest` how many it has.
    `uncut` is the calls of the whole, where a limit allows fewer.
    """

    calls: int
    rounds: int
    cost: float | None
    exact: bool
    widest: int
    at_once: int | None
    uncut: int | None = None

    @property
    def sentence(self) -> str:
        calls = f"{counted(self.calls, 'model call')} in {counted(self.rounds, 'round')}"
        cost = (
            "No price is known for the model."
            if self.cost is None
            else f"If every reply is as long as it may be, that costs ${max(self.cost, 0.01):,.2f}."
            if self.cost
            else "It costs nothing."
        )
        cut = f", by the limit; the whole search can take {self.uncut:,}" if self.uncut else ""
        return f"{calls if self.exact else f'At most {calls}'}{cut}. {cost} {self._pace}".strip()

    @property
    def _pace(self) -> str:
        if self.at_once is None:
            return "The built-in model takes the calls one at a time." * (self.widest > 1)
        return (
            f"The widest round has {self.widest} calls, and {self.at_once} are made at once; "
            f"a concurrency of {self.widest} makes it faster."
        ) * (self.widest > self.at_once)


async def planned(
    engine: "Deepthink",
    question: str,
    options: ReasoningOptions,
    model: Model | None = None,
    *,
    beside: Sequence[str] = (),
) -> Estimate:
    """Makes no run and calls no model, and needs no key. `beside` goes with the question."""
    model = model or engine.model
    options = settle(options, engine.home, is_small=model.is_small)
    whole = await _workable(engine, options, model)
    tokens = estimated_tokens(question) + min(MOST_ROOM, sum(map(estimated_tokens, beside)))
    return await estimate(engine, whole, tokens, options, model)


async def checked_plan(engine: "Deepthink", options: ReasoningOptions, model: Model) -> Plan:
    """For a run that is about to begin. `options` are settled."""
    whole = await _workable(engine, options, model)
    for role, part in whole.roles.items():
        if part.calls and (own := model_of(engine, role, options, model)) is not model:
            await _check_model(own, options)
    if options.tournament.tests and options.depth:
        # The search finds a broken sandbox at its own start, but thinking ahead is paid for before that.
        await engine.sandbox.prepare("python")
    return whole


async def _workable(engine: "Deepthink", options: ReasoningOptions, model: Model) -> Plan:
    roles = await asyncio.to_thread(roles_of, options.strategy)
    check_roles(engine, options, roles)
    if options.evolve.save is not None:
        await asyncio.to_thread(SavedPrompts(engine.home).check_free, options.evolve.save)
    small = {role: model_of(engine, role, options, model).is_small for role in roles}
    return await asyncio.to_thread(plan, options, is_small=model.is_small, by_role=small.__getitem__)


async def _check_model(model: Model, options: ReasoningOptions) -> None:
    """A role's turn may come only after many other calls have been paid for."""
    if not model.builtin:
        await model.endpoint.connect()
    if options.max_cost and await model.cost_of(1, 1) is None:
        raise InputError(f"{model.name} has no known price; cap the calls or tokens in place of the cost.")


def check_roles(engine: "Deepthink", options: ReasoningOptions, roles: Sequence[str]) -> None:
    check_role_names(options, roles)
    for setup in options.roles.values():
        if setup.model:
            engine.model_named(setup.model)


def check_role_names(options: ReasoningOptions, roles: Sequence[str]) -> None:
    for role in options.roles:
        if not roles:
            raise InputError(f"Only a deep search has roles; choose one of {', '.join(GROUP_OF)}.")
        if role not in roles:
            raise InputError(f"There is no role “{role}” here; use one of {', '.join(roles)}.")


async def estimate(
    engine: "Deepthink", plan: Plan, question: int, options: ReasoningOptions, model: Model
) -> Estimate:
    """`question` is its size in tokens."""
    crew = [model_of(engine, role, options, model) for role in {*options.roles, *roles_of(options.strategy)}]
    everyone = [model, *crew, *map(engine.model_named, options.models)]
    # A plan that does not say who makes its calls is priced as if the dearest made them all.
    is_split = not options.models and sum(each.calls for each in plan.roles.values()) == plan.calls
    parts = (
        [([model_of(engine, role, options, model)], part) for role, part in plan.roles.items() if part.calls]
        if is_split
        else [(everyone, plan)]
    )
    costs = [(await _cost(models, part, question), part.calls) for models, part in parts]
    busiest, _ = max(parts, key=lambda each: each[1].widest, default=(everyone, plan))
    is_built_in = all(each.builtin for each in busiest)
    calls = plan.calls if options.max_calls is None else min(plan.calls, options.max_calls)
    return Estimate(
        calls,
        min(plan.rounds, calls),
        _of_the_dearest(calls, costs),
        plan.exact and calls == plan.calls,
        plan.widest,
        None if is_built_in else options.concurrency or engine.settings.models.concurrency,
        plan.calls if calls < plan.calls else None,
    )


def _of_the_dearest(calls: int, costs: Sequence[tuple[float | None, int]]) -> float | None:
    """What so many calls can cost. `costs` are those of each role, with its number of calls."""
    if any(cost is None for cost, _ in costs):
        return None
    total = 0.0
    for price, count in sorted(((cost / count, count) for cost, count in costs if cost), reverse=True):
        total += price * min(count, calls)
        calls -= min(count, calls)
    return round(total, 6)


async def _cost(models: Sequence[Model], plan: Plan, question: int) -> float | None:
    reads = plan.input_tokens + plan.calls * question
    costs = [await model.cost_of(reads, plan.output_tokens) for model in models]
    return None if None in costs else max(each or 0.0 for each in costs)
