"""Groups of commands, and groups of flags that several commands take."""

import inspect
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Annotated, Any, ClassVar, TypeVar, get_args, get_type_hints

import typer

from deepthink.app.cli.usage import Command, Group

Function = TypeVar("Function", bound=Callable[..., Any])


class Flags:
    """A subclass's annotations are flags, which a command gets by having one parameter of that class.

    Each is None unless it is given. `title` heads them in the help.
    """

    title: ClassVar[str | None] = None

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    @classmethod
    def declared(cls) -> dict[str, Any]:
        hints = get_type_hints(cls, include_extras=True)
        return {name: titled(hints[name], cls.title) for name in inspect.get_annotations(cls)}


class Commands(typer.Typer):
    def __init__(self, help: str, cls: type[Group] = Group) -> None:
        super().__init__(help=help, cls=cls, add_completion=False, pretty_exceptions_enable=False)

    def command(self, name: str | None = None, **settings: Any) -> Callable[[Function], Function]:
        register = super().command(name, cls=Command, **settings)

        def add(function: Function) -> Function:
            register(_with_groups_spread(function))
            return function

        return add


def titled(flag: Any, title: str | None) -> Any:
    kind, option = get_args(flag)
    (option := copy(option)).rich_help_panel = title
    return Annotated[kind, option]


def _with_groups_spread(function: Callable[..., Any]) -> Callable[..., Any]:
    """Typer knows only plain parameters, so it is shown a group's flags one by one."""
    signature = inspect.signature(function)
    groups = {
        name: (kind, kind.declared())
        for name, parameter in signature.parameters.items()
        if inspect.isclass(kind := parameter.annotation) and issubclass(kind, Flags)
    }

    @wraps(function)
    def call(**values: Any) -> Any:
        gathered = {
            name: kind(**{flag: values.pop(flag) for flag in flags}) for name, (kind, flags) in groups.items()
        }
        return function(**values, **gathered)

    own = [parameter for name, parameter in signature.parameters.items() if name not in groups]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
        for _, flags in groups.values()
        for name, flag in flags.items()
    ]
    vars(call)["__signature__"] = signature.replace(parameters=[*own, *added])
    return call
