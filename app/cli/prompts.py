"""`deepthink prompts`."""

from typing import Annotated

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.shared import LanguageFlag, MaxCallsFlag, ModelFlags, with_engine
from deepthink.app.cli.terminal import table
from deepthink.engine.errors import InputError
from deepthink.engine.home import Home
from deepthink.engine.reasoning.evolving.saved import SavedPrompts

commands = Commands("Keep and try the system prompts that `ask --strategy evolve` makes.")

Name = Annotated[str, typer.Argument(help="The name of the prompt.")]


@commands.command("list")
def list_prompts(context: typer.Context) -> None:
    """List the saved prompts."""
    prompts, saved = SavedPrompts(Home.find()), []
    for name in prompts.names():
        try:
            saved.append(prompts.get(name))
        except InputError as error:
            context.obj.say(str(error))
    rows = table((each.name, f"{each.created.astimezone():%Y-%m-%d}", each.about) for each in saved)
    context.obj.result(
        {"prompts": [each.model_dump(mode="json") for each in saved]}, rows or "None is saved."
    )


@commands.command()
def show(context: typer.Context, name: Name) -> None:
    """Print a prompt. `ask --saved-prompt NAME` uses it."""
    saved = SavedPrompts(Home.find()).get(name)
    context.obj.result(saved.model_dump(mode="json"), saved.text)


@commands.command()
def save(
    context: typer.Context,
    run: Annotated[str, typer.Argument(help="A finished run of the strategy evolve.")],
    name: Name,
) -> None:
    """Save the winner of an earlier run."""
    from deepthink.engine.reasoning.evolving.using import save_winner

    saved = with_engine(lambda engine: save_winner(engine, run, name))
    context.obj.result(saved.model_dump(mode="json"), f"Saved “{name}”.")


@commands.command("try")
def try_prompt(
    context: typer.Context,
    name: Name,
    problems: Annotated[list[str], typer.Argument(help="The problems, each as one argument.")],
    language: LanguageFlag = None,
    max_calls: MaxCallsFlag = None,
    *,
    choice: ModelFlags,
) -> None:
    """Answer open problems with a prompt and without it, side by side."""
    from deepthink.engine.reasoning.evolving.using import try_beside_plain

    system = SavedPrompts(Home.find()).get(name).text
    trials = with_engine(
        lambda engine: try_beside_plain(engine, system, problems, language=language, max_calls=max_calls),
        choice,
    )
    if len(trials) < len(problems):
        context.obj.say(f"The limit of calls left room for {len(trials)} of the {len(problems)} problems.")
    shown = "# {problem}\n\n## With {name}\n\n{evolved}\n\n## Plain\n\n{plain}"
    context.obj.result({"trials": trials}, "\n\n".join(shown.format(name=name, **each) for each in trials))


@commands.command()
def delete(context: typer.Context, name: Name) -> None:
    """Delete a saved prompt."""
    SavedPrompts(Home.find()).delete(name)
    context.obj.result({"name": name, "deleted": True}, f"Deleted “{name}”.")
