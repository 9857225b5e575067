"""How a command is described, in `--help` and in the manual's reference."""

from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption

Row = tuple[str, str]

ARGUMENTS, FLAGS = "Arguments", "Flags"
_EPILOG = "Every command takes --json, to print one JSON object, and --debug, to add a traceback to errors."
_PLACEHOLDERS = {"int": "N", "float": "X", "Path": "PATH"}


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write(formatter, self, ctx.command_path, self.sections)

    @property
    def synopsis(self) -> str:
        """What follows the command's name: its arguments, and the flags that it cannot do without."""
        needed = (each for each in self.params if each.required or not isinstance(each, TyperOption))
        return " ".join(map(spelling, needed))

    @property
    def sections(self) -> dict[str, list[Row]]:
        return _sections_of(self.params)


class Group(TyperGroup):
    """With no command, a group lists what it holds."""

    synopsis = "[COMMAND]"

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["list"] * ("list" in self.commands))

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write(formatter, self, ctx.command_path, self.sections | _sections_of(self.params))

    @property
    def sections(self) -> dict[str, list[Row]]:
        return {"Commands": [self.row_of(name) for name, each in self.commands.items() if not each.hidden]}

    def row_of(self, name: str) -> Row:
        return name, paragraphs_of(self.commands[name])[0]


def paragraphs_of(command: Any) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in (command.help or "").split("\n\n")]


def spelling(parameter: Any) -> str:
    """Such as `[TOPIC]`, `WORDS...`, `--steps N` or `--code, --no-code`."""
    if isinstance(parameter, TyperOption):
        names = ", ".join([*parameter.opts, *parameter.secondary_opts])
        return names if parameter.is_flag else f"{names} {_placeholder(parameter)}"
    name: str = parameter.metavar or "|".join(choices_of(parameter)) or parameter.name.upper()
    return (name if parameter.required else f"[{name}]") + ("" if parameter.nargs == 1 else "...")


def choices_of(parameter: Any) -> list[str]:
    return [*map(str, parameter.type_descriptor.choices or ())]


def type_of(parameter: Any) -> str:
    """Of one value, also where the flag may be repeated."""
    name = "str" if choices_of(parameter) else str(parameter.bare_type())
    return name.removeprefix("list[").removesuffix("]")


def _placeholder(flag: TyperOption) -> str:
    return flag.metavar or "|".join(choices_of(flag)) or _PLACEHOLDERS.get(type_of(flag), "TEXT")


def _remarks(parameter: Any) -> Iterator[str]:
    yield parameter.help or ""
    if not isinstance(parameter, TyperOption):
        return
    if parameter.multiple:
        yield "Repeatable."
    if parameter.default is not None and not parameter.is_flag:
        yield f"The default is {parameter.default}."
    if parameter.envvar:
        yield f"Also read from {parameter.envvar}."


def _sections_of(parameters: list[Any]) -> dict[str, list[Row]]:
    sections: dict[str, list[Row]] = {}
    for each in parameters:
        title = (each.rich_help_panel or FLAGS) if isinstance(each, TyperOption) else ARGUMENTS
        sections.setdefault(title, []).append((spelling(each), " ".join(_remarks(each))))
    return sections


def _write(formatter: Any, command: Command | Group, path: str, sections: dict[str, list[Row]]) -> None:
    formatter.write_usage(path, f"{command.synopsis} [FLAGS]".strip())
    formatter.write_paragraph()
    formatter.write_text("\n\n".join(paragraphs_of(command)))
    for title, rows in sections.items():
        with formatter.section(title):
            formatter.write_dl(rows)
    formatter.write_paragraph()
    formatter.write_text(_EPILOG)
