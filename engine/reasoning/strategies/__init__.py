"""Ways to reach a draft. A new one is a module with a `solve`, and its name in `StrategyName`."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from deepthink.engine.reasoning.options import StrategyName
from deepthink.engine.reasoning.thinking import Candidate, Thinking

Strategy = Callable[[Thinking], Awaitable[Candidate]]


def strategy_named(name: StrategyName) -> Strategy:
    solve: Strategy = import_module(f"{__name__}.{name}").solve
    return solve
