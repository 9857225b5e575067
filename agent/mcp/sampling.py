"""The calling program's model, in place of a provider. It tells neither tokens nor price."""

from collections.abc import Callable

from deepthink.agent.mcp.caller import CALLER, Sample
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import BudgetSpent, ModelError, NoNativeTools
from deepthink.engine.models.calls import Asking, Reply
from deepthink.engine.models.completion import Facts
from deepthink.engine.models.endpoint import Connection, Endpoint
from deepthink.engine.models.limiter import Limiter
from deepthink.engine.models.manner import Manner
from deepthink.engine.models.model import Model
from deepthink.engine.models.providers import Choice, Provider
from deepthink.engine.models.relay import Relay
from deepthink.engine.models.rotation import Rotation
from deepthink.engine.progress import Report, unreported
from deepthink.engine.runs.budget import Usage
from deepthink.engine.text import one_line, storable

_HOST = Choice(Provider("host", "The host's model", "", hosted=True), None, "mcp:sampling")
_PLAIN = Manner(0, frozenset({"tools", "response_format", "stream", "reasoning_effort"}))
_USUAL_TOKENS = 4096


class HostModel(Model):
    def __init__(self, engine: Deepthink, most_calls: int) -> None:
        worker, limiter = engine.roster.worker, Limiter(lambda: engine.settings.models.concurrency)
        super().__init__(_HOST, worker, engine.keys, engine.hub, limiter, lambda: engine.settings)
        self.endpoint = endpoint = _Sampler(
            _HOST, None, worker, engine.keys, limiter, lambda: engine.settings
        )
        endpoint.manner, endpoint.most_calls = _PLAIN, most_calls

    async def cost_of(self, input_tokens: int, output_tokens: int) -> None:
        return None

    async def warm_up(self) -> None:
        """There is no litellm to import."""

    async def _facts(self) -> Facts:
        return Facts(is_priced=False, sees=False, context=None, input_price=0, output_price=0)


class _Sampler(Endpoint):
    most_calls: int

    async def connect(self, report: Report = unreported) -> Connection:
        return Connection(_HOST.provider.title, "", Rotation([]))

    async def ask(
        self, asking: Asking, relay: Relay, *, run: str, urgent: bool, admit: Callable[[], None]
    ) -> Reply:
        if asking.has_tools:
            raise NoNativeTools("The host's model is given no tools; describe them in the prompt.")
        if (caller := CALLER.get()) is None:
            raise ModelError("The host's model answers only while a call waits; use a provider for this.")
        messages, options = self.manner.fitted(asking, {})
        limit = options.get("max_tokens", _USUAL_TOKENS)
        async with self.limiter.slot(run):
            if caller.samples >= self.most_calls:
                raise BudgetSpent(
                    f"This call has used its {self.most_calls} calls of the host's model; ask for less, "
                    "or have the user raise --sampling-calls."
                )
            admit()
            caller.samples += 1
            said = await caller.sample(
                Sample(messages, limit, options.get("temperature"), options.get("stop"))
            )
        usage = Usage(calls=1, cost=None)
        return Reply(text=storable(said.text), cut_off=said.cut_off, model=one_line(said.model), usage=usage)
