"""What the commands have in common: their flags, and opening the home."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink

T = TypeVar("T")

ProviderFlag = Annotated[
    str | None, typer.Option("--provider", help="Who runs the model; see `models list`.")
]
ModelFlag = Annotated[str | None, typer.Option("--model", help="The model's name, or a GGUF file's path.")]
BaseUrlFlag = Annotated[str | None, typer.Option("--base-url", help="The provider's address.")]
AllowFlag = Annotated[
    list[str] | None,
    typer.Option("--allow", metavar="ORIGIN", help="Also admit this origin, even a local one. Repeatable."),
]
PaceFlag = Annotated[
    str | None, typer.Option("--pace", metavar="human|brisk|instant", help="Speed of input.")
]
PolicyFlag = Annotated[
    str | None, typer.Option("--policy", metavar="auto|guided|open", help="Who picks actions.")
]
MaxCallsFlag = Annotated[int | None, typer.Option("--max-calls", help="End after this many model calls.")]
MaxTotalTokensFlag = Annotated[
    int | None, typer.Option("--max-total-tokens", help="End after this many tokens in all.")
]
MaxCostFlag = Annotated[float | None, typer.Option("--max-cost", help="End after this many US dollars.")]
SeedFlag = Annotated[int | None, typer.Option("--seed", help="Fix the pointer's paths and chance choices.")]
ApproveFlag = Annotated[
    str | None, typer.Option("--approve", metavar="ask|deny|all", help="What to do where approval is needed.")
]
ProfileFlag = Annotated[
    str | None,
    typer.Option("--browser-profile", metavar="P", help="Whose sign-ins to use; see `browser list`."),
]
CdpFlag = Annotated[
    str | None, typer.Option("--cdp-url", metavar="URL", help="Attach to a browser that is already running.")
]


def with_engine(
    work: Callable[["Deepthink"], Awaitable[T]],
    provider: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
) -> T:
    # Imported here, so that --help and bad usage answer at once.
    from deepthink.agent.wiring import opened

    async def main() -> T:
        async with opened(provider=provider, model=model, base_url=base_url) as engine:
            return await work(engine)

    return asyncio.run(main())
