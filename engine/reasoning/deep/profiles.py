"""Named sets of options for a deep search: three that ship, and the user's own, as TOML files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from deepthink.engine.errors import InputError
from deepthink.engine.files import is_device_name, write_atomically, writing_to
from deepthink.engine.home import Home
from deepthink.engine.reasoning.deep.options import GROUP_OF, given_in, grouped
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.settings import first_problem
from deepthink.engine.text import storable

FORMAT = 1
SHIPPED: dict[str, dict[str, int]] = {
    "quick": {"n": 4, "k": 2, "t": 1, "m": 2},
    "balanced": {"n": 8, "k": 3, "t": 2, "m": 4},
    "paper": {"n": 20, "k": 4, "t": 3, "m": 10},
}

_NAME = re.compile(r"\w[\w.-]{0,59}")
_LIMITS = {"max_tokens", "max_calls", "max_total_tokens", "max_cost", "concurrency", "temperature", "seed"}


@dataclass(frozen=True)
class Profile:
    """`options` are those of `ReasoningOptions`, in a form that JSON can hold."""

    name: str
    options: dict[str, Any]
    is_shipped: bool = False

    @property
    def strategy(self) -> str:
        return str(self.options["strategy"])

    def under(self, options: ReasoningOptions) -> ReasoningOptions:
        """What `options` say outranks the profile."""
        if options.strategy and GROUP_OF.get(options.strategy) != GROUP_OF[self.strategy]:
            raise InputError(
                f"The profile “{self.name}” is for the strategy {self.strategy}, not {options.strategy}; "
                "leave one of the two out."
            )
        group, roles = GROUP_OF[self.strategy], dict(self.options.get("roles", {}))
        for role, setup in options.roles.items():
            roles[role] = roles.get(role, {}) | setup.model_dump(exclude_defaults=True)
        given = {name: value for name, value in options if value is not None}
        merged = {group: self.options.get(group, {}) | given_in(given[group]), "roles": roles}
        return ReasoningOptions.checked(**self.options | given | merged)


class Profiles:
    """A name's case does not count, since on some systems a file's does not."""

    def __init__(self, home: Home) -> None:
        self._folder = home.config / "profiles"

    def names(self) -> list[str]:
        saved = (path.stem for path in sorted(self._folder.glob("*.toml")))
        return [*SHIPPED, *(name for name in saved if name not in SHIPPED and _is_name(name))]

    def list(self) -> list[Profile]:
        """Those that can be read. `get` says what is wrong with another of `names`."""
        return [profile for name in self.names() if (profile := self._readable(name))]

    def get(self, name: str) -> Profile:
        if (name := name.lower()) in SHIPPED:
            return Profile(
                name, {"strategy": "tournament", "tournament": dict(SHIPPED[name])}, is_shipped=True
            )
        path = self._saved(name)
        try:
            stored = tomlkit.parse(path.read_bytes().decode("utf-8-sig")).unwrap()
            if not isinstance(format := stored.pop("format", FORMAT), int):
                raise ValueError("its format is not a whole number")
            if format > FORMAT:
                raise InputError(f"{path} is from a newer Deepthink; update this one.")
            kept = _kept_of(ReasoningOptions(**stored))
            if others := sorted(grouped(stored).keys() - kept.keys() - {"code", "roles"}):
                raise ValueError(f"a profile of this strategy has no {others[0]}")
            return Profile(name, kept)
        except (OSError, ValueError, TOMLKitError) as error:
            problem = first_problem(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{path} cannot be used ({problem}); correct or delete it.") from None

    def save(self, name: str, options: ReasoningOptions, *, replace: bool = False) -> Profile:
        """Keeps the strategy with all its sizes, its roles and any limits."""
        if not _is_name(name := name.lower()):
            raise InputError(f"“{name}” cannot name a profile; use up to 60 letters, digits and hyphens.")
        if name in SHIPPED:
            raise InputError(f"The profile “{name}” comes with Deepthink; choose another name.")
        if (path := self._folder / f"{name}.toml").exists() and not replace:
            raise InputError(f"There is a profile “{name}” already; choose another name, or replace it.")
        try:
            kept = _kept_of(options)
        except ValueError as error:
            raise InputError(
                f"That cannot be saved ({error}); choose one of {', '.join(GROUP_OF)}."
            ) from None
        write_atomically(path, storable(tomlkit.dumps({"format": FORMAT, **kept})))
        return Profile(name, kept)

    def delete(self, name: str) -> None:
        if (name := name.lower()) in SHIPPED:
            raise InputError(f"The profile “{name}” comes with Deepthink; only your own can be deleted.")
        with writing_to(path := self._saved(name)):
            path.unlink()

    def _saved(self, name: str) -> Path:
        if name not in (names := self.names()):
            raise InputError(f"There is no profile “{name}”; use one of {', '.join(names)}.")
        return self._folder / f"{name}.toml"

    def _readable(self, name: str) -> Profile | None:
        try:
            return self.get(name)
        except InputError:
            return None


def _is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name == name.lower() and not is_device_name(name)


def _kept_of(options: ReasoningOptions) -> dict[str, Any]:
    if options.strategy is None or options.strategy not in GROUP_OF:
        raise ValueError("a profile needs the strategy of a deep search")
    kept = {"strategy", GROUP_OF[options.strategy], *_LIMITS} | ({"roles"} if options.roles else set())
    kept |= {"code"} if options.code else set()
    # A name to save a prompt under would be taken from the second run on.
    return options.model_dump(mode="json", include=kept, exclude={"evolve": {"save"}}, exclude_none=True)
