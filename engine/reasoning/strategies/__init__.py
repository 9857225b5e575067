"""Ways to reach a draft. A new one is a module with `solve` and `plan`, and its name in `StrategyName`."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from deepthink.engine.reasoning.deep.plan import IsSmall, Plan
from deepthink.engine.reasoning.options import ReasoningOptions, StrategyName
from deepthink.engine.reasoning.thinking import Candidate, Thinking

Strategy = Callable[[Thinking], Awaitable[Candidate]]


def strategy_named(name: StrategyName) -> Strategy:
    solve: Strategy = import_module(f"{__name__}.{name}").solve
    return solve


def plan_of(
    name: StrategyName, options: ReasoningOptions, *, is_small: bool, by_role: IsSmall | None = None
) -> Plan:
    """Raises `InputError` for options with which the strategy cannot work.

    A deep search's roles may have models of their own, which `by_role` tells of.
    """
    plan: Callable[..., Plan] = import_module(f"{__name__}.{name}").plan
    if roles_of(name):
        return plan(options, by_role or (lambda _: is_small))
    return plan(options, is_small=is_small)


def roles_of(name: StrategyName | None) -> tuple[str, ...]:
    """Only a deep search has any."""
    return getattr(import_module(f"{__name__}.{name}"), "ROLES", ()) if name else ()
