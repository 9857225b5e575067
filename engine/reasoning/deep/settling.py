"""From what the user said of a search to all of its options."""

from typing import Any

from deepthink.engine.errors import InputError
from deepthink.engine.home import Home
from deepthink.engine.reasoning.deep.options import (
    GROUP_OF,
    GROUPS,
    BranchOptions,
    Group,
    given_in,
    unread_by,
)
from deepthink.engine.reasoning.deep.profiles import SHIPPED, Profiles
from deepthink.engine.reasoning.options import ReasoningOptions


def settle(options: ReasoningOptions, home: Home, *, is_small: bool) -> ReasoningOptions:
    """A profile, or an option that only one strategy has, implies that strategy."""
    asked = options.branches
    if options.profile:
        options = Profiles(home).get(options.profile).under(options)
    meant = {name: field for name in GROUPS if (field := _first_given(getattr(options, name)))}
    implied = "adaptive" if "passes" in given_in(options.branches) else next(iter(meant), None)
    strategy: str | None = options.strategy or implied
    for name, field in meant.items():
        if name != GROUP_OF.get(strategy or ""):
            raise InputError(f"The option {field} is for the strategy {name}, not {strategy}; leave it out.")
    if strategy in GROUP_OF and (options.samples or options.rounds):
        sizes = [name for name, size in getattr(options, GROUP_OF[strategy]) if type(size) is int]
        raise InputError(
            f"The strategy {strategy} takes no {'samples' if options.samples else 'rounds'}; "
            f"its sizes are {', '.join(sizes)}."
        )
    changes: dict[str, Any] = {"strategy": strategy}
    if unread := unread_by(strategy):
        _refuse_unread(asked, strategy)
        # A profile names every option of the group, and serves both of its strategies.
        changes["branches"] = {
            name: size for name, size in given_in(options.branches).items() if name not in unread
        }
    if strategy == "tournament":
        changes["tournament"] = _tournament(options, is_small)
    return ReasoningOptions.checked(**dict(options) | changes).settled(is_small=is_small)


def _refuse_unread(asked: BranchOptions, strategy: str | None) -> None:
    """Stored options name their defaults too, so only a change counts."""
    changed = asked.model_dump(exclude_defaults=True)
    for name, owner in unread_by(strategy).items():
        if name in changed:
            raise InputError(f"The option {name} is for the strategy {owner}, not {strategy}; leave it out.")


def _first_given(group: Group) -> str | None:
    """Options that have been stored and read again name every field, and so only a change counts there."""
    is_whole = group.model_fields_set == set(type(group).model_fields)
    return next(iter(group.model_dump(exclude_unset=True, exclude_defaults=is_whole)), None)


def _tournament(options: ReasoningOptions, is_small: bool) -> dict[str, Any]:
    given, usual = given_in(options.tournament), SHIPPED["quick" if is_small else "balanced"]
    count = given.get("n", usual["n"])
    fitted = {name: min(usual[name], count - 1) for name in ("k", "m")}
    sizes = usual | {name: size + count * size % 2 for name, size in fitted.items()} | given
    if options.code is not False:
        return sizes
    if options.tournament.tests:
        raise InputError("Tests are code that must be run; allow code, or leave the tests out.")
    return sizes | {"examples": False}
