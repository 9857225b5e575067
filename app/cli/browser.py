"""`deepthink browser`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.shared import ProfileFlag, stored_settings

if TYPE_CHECKING:
    from deepthink.browser.profiles import Profiles

commands = Commands("Manage the browser profiles in which sign-ins last.")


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
    profile: ProfileFlag = None,
) -> None:
    """Open an ordinary browser window on a profile, to sign in there. A new name makes a profile."""
    from deepthink.browser import signing_in

    settings, profiles = stored_settings().browser, _profiles()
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
def delete(
    context: typer.Context, profile: Annotated[str, typer.Argument(help="The profile's name.")]
) -> None:
    """Delete a profile, with all its sign-ins."""
    removed = _profiles().remove(profile)
    said = f"Deleted the profile “{profile}”." if removed else f"There is no profile “{profile}”."
    context.obj.result({"profile": profile, "deleted": removed}, said)


def _profiles() -> "Profiles":
    from deepthink.browser.profiles import Profiles
    from deepthink.engine.home import Home

    return Profiles(Home.find().browser_profiles)
