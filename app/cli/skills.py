"""`deepthink skills`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepthink.app.cli.grouping import Commands
from deepthink.app.cli.terminal import table
from deepthink.engine.home import Home
from deepthink.engine.text import shorten

if TYPE_CHECKING:
    from deepthink.agent.skills.library import Library, Skill

commands = Commands("List and read the skills that the agent can load.")

FoldersFlag = Annotated[
    list[Path] | None, typer.Option("--workspace", metavar="DIR", help="Add this folder's own skills.")
]


@commands.command("list")
def list_skills(context: typer.Context, workspace: FoldersFlag = None) -> None:
    """List the skills, and say where your own go."""
    library = _library(workspace)
    skills = library.skills.values()
    context.obj.result(
        {
            "skills": [*map(_described, skills)],
            "folder": str(library.own_folder),
            "notices": library.problems,
        },
        table((each.name, each.source, shorten(each.description, 90)) for each in skills),
    )
    context.obj.remark(*library.problems, f"Your own go in {library.own_folder}.")


@commands.command()
def show(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="The name of the skill.")],
    workspace: FoldersFlag = None,
) -> None:
    """Print a skill's instructions."""
    library = _library(workspace)
    skill = library.get(name)
    context.obj.result(_described(skill) | {"text": skill.text, "files": library.files(skill)}, skill.text)


def _library(folders: list[Path] | None) -> "Library":
    from deepthink.agent.skills.library import Library
    from deepthink.agent.workspace.workspace import Workspace

    home = Home.find()
    return Library(home, Workspace(folders, home) if folders else None)


def _described(skill: "Skill") -> dict[str, Any]:
    return {
        "name": skill.name,
        "description": skill.description,
        "source": skill.source,
        "path": str(skill.folder),
    }
