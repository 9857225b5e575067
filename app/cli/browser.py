"""`deepthink browser`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from deepthink.browser.profiles import Profiles

commands = typer.Typer(help="Manage the browser profiles in which sign-ins last.")


@commands.command("list")
def list_profiles(context: typer.Context) -> None:
    """List the profiles."""
    names = _profiles().names()
    said = "\n".join(names) or "There is no profile yet; the first task or sign-in makes one."
    context.obj.result({"profiles": [{"name": name} for name in names]}, said)


@commands.command("sign-in")
def sign_in(
    context: typer.Context,
    url: Annotated[str | None, typer.Argument(help="The page to open.")] = None,
    profile: Annotated[
        str | None, typer.Option("--browser-profile", metavar="P", help="The profile; a new name makes one.")
    ] = None,
) -> None:
    """Open an ordinary browser window on a profile. Sign in there, then close it."""
    from deepthink.browser import signing_in
    from deepthink.engine.home import Home
    from deepthink.engine.settings import load_settings

    settings, profiles = load_settings(Home.find().settings).browser, _profiles()
    name = profiles.checked_name(settings.profile if profile is None else profile)
    address = signing_in.checked_address(url)

    async def waiting() -> None:
        context.obj.say(f"Waiting for the profile “{name}”, which a run or another window is using.")

    async def open_window() -> list[str]:
        async with profiles.held(name, waiting) as folder:
            context.obj.say("Sign in, then close the window.")
            return await signing_in.sign_in(settings.executable, folder, address)

    notices = asyncio.run(open_window())
    said = "\n".join([f"Tasks that use the profile “{name}” start from what you left in it.", *notices])
    context.obj.result({"profile": name, "notices": notices}, said)


@commands.command()
def remove(
    context: typer.Context, profile: Annotated[str, typer.Argument(help="The profile's name.")]
) -> None:
    """Remove a profile, with all its sign-ins."""
    removed = _profiles().remove(profile)
    said = f"Removed the profile “{profile}”." if removed else f"There is no profile “{profile}”."
    context.obj.result({"profile": profile, "removed": removed}, said)


def _profiles() -> "Profiles":
    from deepthink.browser.profiles import Profiles
    from deepthink.engine.home import Home

    return Profiles(Home.find().browser_profiles)
