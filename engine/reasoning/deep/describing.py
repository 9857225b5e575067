"""A profile beside its plan: the calls that it takes, and whether it can work at all."""

from typing import Any

from deepthink.engine.home import Home
from deepthink.engine.reasoning.deep.planning import check_role_names
from deepthink.engine.reasoning.deep.profiles import Profile, Profiles
from deepthink.engine.reasoning.deep.settling import settle
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.solving import plan
from deepthink.engine.reasoning.strategies import roles_of


def described(profile: Profile) -> dict[str, Any]:
    planned = plan(ReasoningOptions.checked(**profile.options).settled(is_small=False), is_small=False)
    return {
        "name": profile.name,
        "strategy": profile.strategy,
        "shipped": profile.is_shipped,
        "calls": planned.calls,
        "rounds": planned.rounds,
        "options": profile.options,
    }


def save_checked(home: Home, name: str, options: ReasoningOptions, *, replace: bool = False) -> Profile:
    """Options that no run could take are refused here, and not at the profile's first use."""
    options = settle(options, home, is_small=False)
    check_role_names(options, roles_of(options.strategy))
    plan(options, is_small=False)
    return Profiles(home).save(name, options, replace=replace)
