"""A call of a tool in flight: its progress, its cancelling, and its questions to the host's model.

Up to the protocol of 2025 such a question is a request of the server's. Since then it is the call's result,
and the client calls again with the answer; the tool's task waits here in between.
"""

import asyncio
import logging
import secrets
from collections import deque
from contextlib import suppress
from itertools import count
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from deepthink.agent.mcp.caller import CALLER, Sample, Sampled
from deepthink.agent.mcp.session import Outcome, Session
from deepthink.app.server.mcp.samples import request_for, sampled_from
from deepthink.app.server.mcp.server import Context
from deepthink.engine.errors import ModelError
from deepthink.engine.progress import Progress
from deepthink.engine.text import one_line, storable

# Hosts give up on a call that is silent for a minute.
_HEARTBEAT_SECONDS = 10
# Questions that are asked together go in one round, since clients allow few rounds.
_GATHERING_SECONDS = 0.1
# The host may first ask its user.
_SAMPLE_SECONDS = 600
_MOST_UNTOLD = 20


class Calls:
    def __init__(self) -> None:
        self._parked: dict[str, _Call] = {}

    async def answer(
        self, context: Context, session: Session, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.request_state is None:
            call = _Call(context, session, params)
        elif (parked := self._parked.pop(params.request_state, None)) is None:
            return _result(Outcome(False, "That call no longer waits for the host's model; make it anew."))
        else:
            (call := parked).take(context, params.input_responses or {})
        try:
            questions = await call.attend()
        except BaseException:
            call.task.cancel()
            raise
        if not questions:
            return _result(call.task.result())
        self._parked[state := secrets.token_urlsafe(16)] = call
        call.task.add_done_callback(lambda _: self._forget_later(state))
        return types.InputRequiredResult(input_requests=questions, request_state=state)

    def _forget_later(self, state: str) -> None:
        """A client that comes back late still gets what the call ended with."""
        if state in self._parked:
            asyncio.get_running_loop().call_later(_SAMPLE_SECONDS, self._parked.pop, state, None)


class _Call:
    """The `Caller` of one call."""

    def __init__(self, context: Context, session: Session, params: types.CallToolRequestParams) -> None:
        self.samples = 0
        self._context = context
        self._doing = f"Calling {one_line(params.name)[:80]}"
        self._untold = deque([self._doing], _MOST_UNTOLD)
        self._numbers = count(1)
        self._news = asyncio.Event()
        self._questions: dict[str, tuple[types.CreateMessageRequest, asyncio.Future[Any]]] = {}
        self.task = asyncio.create_task(self._go(session, params))
        self.task.add_done_callback(lambda _: self._news.set())

    def report(self, progress: Progress) -> None:
        share = f": {progress.done * 100 // progress.total}%" if progress.total else ""
        if (doing := one_line(progress.label) + share) != self._doing:
            self._doing = doing
            self._untold.append(doing)
            self._news.set()

    async def sample(self, sample: Sample) -> Sampled:
        able = self._context.session.client_capabilities
        if able is None or able.sampling is None:
            raise ModelError("This host does not lend its model; the user must turn sampling off.")
        is_modern = self._context.protocol_version in MODERN_PROTOCOL_VERSIONS
        try:
            async with asyncio.timeout(_SAMPLE_SECONDS):
                return sampled_from(await (self._by_result if is_modern else self._by_request)(sample))
        except TimeoutError:
            raise ModelError("The host's model did not answer in time; try again.") from None
        except (MCPError, ValidationError) as error:
            raise ModelError(f"The host did not lend its model ({one_line(str(error))[:200]}).") from None

    def take(self, context: Context, answers: dict[str, Any]) -> None:
        """The client has called again. What it leaves unanswered is asked once more."""
        self._context = context
        for key, answer in answers.items():
            if (question := self._questions.pop(key, None)) and not question[1].done():
                question[1].set_result(answer)

    async def attend(self) -> dict[str, Any]:
        """Tell the progress until the call has ended, or has questions; those are returned."""
        while True:
            self._news.clear()
            while self._untold:
                await self._context.session.report_progress(next(self._numbers), None, self._untold.popleft())
            if self.task.done():
                return {}
            if self._questions:
                await asyncio.sleep(_GATHERING_SECONDS)
            if self._questions:
                return {key: request for key, (request, _) in self._questions.items()}
            try:
                await asyncio.wait_for(self._news.wait(), _HEARTBEAT_SECONDS)
            except TimeoutError:
                self._untold.append(self._doing)

    async def _go(self, session: Session, params: types.CallToolRequestParams) -> Outcome:
        CALLER.set(self)
        try:
            return await session.call(params.name, params.arguments or {})
        except Exception as error:
            logging.getLogger(__name__).exception("The tool %s failed", params.name)
            return Outcome(
                False, f"Something unexpected failed ({type(error).__name__}); see the server's log."
            )

    async def _by_request(self, sample: Sample) -> object:
        within = ServerMessageMetadata(related_request_id=self._context.request_id)
        session = self._context.session
        return await session.send_request(request_for(sample), types.CreateMessageResult, metadata=within)

    async def _by_result(self, sample: Sample) -> object:
        key, answer = secrets.token_hex(4), asyncio.get_running_loop().create_future()
        self._questions[key] = request_for(sample), answer
        self._news.set()
        try:
            return await answer
        finally:
            with suppress(KeyError):
                del self._questions[key]


def _result(outcome: Outcome) -> types.CallToolResult:
    result = types.CallToolResult(
        content=[types.TextContent(text=storable(outcome.text))], is_error=not outcome.ok
    )
    if outcome.data is not None:
        result.structured_content = outcome.data
    return result
