"""`deepthink profiles`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.searching import CodeFlag, ConcurrencyFlag, MaxTokensFlag, SearchFlags, TemperatureFlag
from deepthink.app.cli.shared import LimitFlags, OverwriteFlag, SeedFlag
from deepthink.app.cli.terminal import Terminal, table
from deepthink.engine.errors import InputError
from deepthink.engine.home import Home
from deepthink.engine.text import counted, shorten

if TYPE_CHECKING:
    from deepthink.engine.reasoning.deep.profiles import Profiles

commands = Commands("Save, list, show and delete named options for deep searches.")

Name = Annotated[str, typer.Argument(help="The profile's name.")]


@commands.command("list")
def list_profiles(context: typer.Context) -> None:
    """List the profiles: those that ship, and then your own."""
    from deepthink.engine.reasoning.deep.describing import described

    terminal: Terminal = context.obj
    profiles, listed = _profiles(), []
    for name in profiles.names():
        try:
            listed.append(described(profiles.get(name)))
        except InputError as error:
            terminal.say(str(error))
    rows = (
        (
            each["name"],
            each["strategy"],
            counted(each["calls"], "call"),
            counted(each["rounds"], "round"),
            _sizes(each),
        )
        for each in listed
    )
    terminal.result({"profiles": listed}, table(rows))


@commands.command()
def show(context: typer.Context, name: Name) -> None:
    """Print a profile's options, and the calls that it takes."""
    import tomlkit

    from deepthink.engine.reasoning.deep.describing import described

    facts = described(profile := _profiles().get(name))
    heading = f"# {profile.name}: up to {facts['calls']} calls in {facts['rounds']} rounds"
    context.obj.result(facts, f"{heading}\n{tomlkit.dumps(profile.options)}".strip())


@commands.command()
def save(
    context: typer.Context,
    name: Name,
    strategy: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of tournament, branches, adaptive and evolve.")
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="Begin from this profile.")] = None,
    overwrite: OverwriteFlag = False,
    code: CodeFlag = None,
    temperature: TemperatureFlag = None,
    seed: SeedFlag = None,
    concurrency: ConcurrencyFlag = None,
    max_tokens: MaxTokensFlag = None,
    *,
    limits: LimitFlags,
    search: SearchFlags,
) -> None:
    """Save options, which are flags of `ask`, for use with `ask --profile NAME`."""
    from deepthink.engine.reasoning.deep.describing import described, save_checked
    from deepthink.engine.reasoning.options import ReasoningOptions

    asked = search.options() | {"strategy": strategy, "profile": profile, "code": code, "seed": seed}
    asked |= {"temperature": temperature, "concurrency": concurrency, "max_tokens": max_tokens}
    asked |= vars(limits)
    saved = save_checked(Home.find(), name, ReasoningOptions.checked(**asked), replace=overwrite)
    context.obj.result(described(saved), f"Saved. Use it with: deepthink ask --profile {saved.name} TASK")


@commands.command()
def delete(context: typer.Context, name: Name) -> None:
    """Delete one of your own profiles."""
    _profiles().delete(name)
    context.obj.result({"name": name, "deleted": True}, f"Deleted the profile {name}.")


def _profiles() -> "Profiles":
    from deepthink.engine.reasoning.deep.profiles import Profiles

    return Profiles(Home.find())


def _sizes(facts: dict[str, Any]) -> str:
    from deepthink.engine.reasoning.deep.options import GROUP_OF

    group = facts["options"].get(GROUP_OF[facts["strategy"]], {})
    return shorten(" ".join(f"{name}={value}" for name, value in group.items() if type(value) is int), 70)
