"""What the commands have in common: their flags, and opening the home."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from deepthink.app.cli.grouping import Flags

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink
    from deepthink.engine.settings import Settings

T = TypeVar("T")

BaseUrlFlag = Annotated[str | None, typer.Option("--base-url", metavar="URL", help="The provider's address.")]
LanguageFlag = Annotated[
    str | None, typer.Option("--language", metavar="CODE", help="The language to work in, such as de.")
]
AllowFlag = Annotated[
    list[str] | None,
    typer.Option("--allow", metavar="ORIGIN", help="Also admit this origin, even a local one."),
]
PaceFlag = Annotated[
    Literal["human", "brisk", "instant"] | None,
    typer.Option("--pace", help="How fast the pointer moves and keys are typed."),
]
PolicyFlag = Annotated[
    Literal["auto", "guided", "open"] | None,
    typer.Option("--policy", help="Whether code guides the model. With auto, it guides the built-in one."),
]
MaxCallsFlag = Annotated[int | None, typer.Option("--max-calls", help="End after this many model calls.")]
MaxCostFlag = Annotated[
    float | None, typer.Option("--max-cost", metavar="DOLLARS", help="End after this many US dollars.")
]
SeedFlag = Annotated[int | None, typer.Option("--seed", help="Fix the choices that are made by chance.")]
ApproveFlag = Annotated[
    Literal["ask", "deny", "all"] | None,
    typer.Option("--approve", help="What to do where approval is needed; ask by default."),
]
ProfileFlag = Annotated[
    str | None,
    typer.Option("--browser-profile", metavar="NAME", help="Whose sign-ins to use; see `browser list`."),
]
CdpFlag = Annotated[
    str | None, typer.Option("--cdp-url", metavar="URL", help="Attach to a browser that is already running.")
]
OverwriteFlag = Annotated[bool, typer.Option("--overwrite", help="Replace what is there already.")]


class ModelFlags(Flags):
    title = "Model"

    provider: Annotated[
        str | None, typer.Option("--provider", metavar="NAME", help="Who runs the model; see `models list`.")
    ]
    model: Annotated[
        str | None, typer.Option("--model", metavar="NAME", help="The model's name, or a GGUF file's path.")
    ]
    base_url: BaseUrlFlag


class LimitFlags(Flags):
    title = "Limits"

    max_calls: MaxCallsFlag
    max_total_tokens: Annotated[
        int | None, typer.Option("--max-total-tokens", help="End after this many tokens in all.")
    ]
    max_cost: MaxCostFlag


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def with_engine(
    work: Callable[["Deepthink"], Awaitable[T]], choice: ModelFlags | None = None, *, pace: str | None = None
) -> T:
    async def main() -> T:
        async with engine_for(choice, pace=pace) as engine:
            return await work(engine)

    return asyncio.run(main())


@asynccontextmanager
async def engine_for(
    choice: ModelFlags | None, *, pace: str | None = None, language: str | None = None
) -> AsyncIterator["Deepthink"]:
    """`pace` and `language` stand in for the settings, for jobs that have no such option of their own."""
    # Imported here, so that --help and bad usage answer at once.
    from deepthink.agent.wiring import opened

    def with_flags(settings: "Settings") -> "Settings":
        browser = settings.browser.model_copy(update=given(pace=pace))
        return settings.model_copy(update=given(browser=browser, language=language))

    async with opened(**vars(choice) if choice else {}) as engine:
        engine.override_settings(with_flags)
        yield engine


def stored_settings() -> "Settings":
    """For a command that need not open the home."""
    from deepthink.engine.home import Home
    from deepthink.engine.settings_file import load_settings

    return load_settings(Home.find().settings)
