"""The agent as a run of its own, outside any conversation."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from deepthink.agent.acting import KIND
from deepthink.agent.acting.acting import GRANT, act, check_grant, equipped, is_acting
from deepthink.agent.acting.grant import Grant
from deepthink.agent.browsing.territory import addresses_in
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.attachments import Attachment
from deepthink.engine.errors import InputError, ToolError
from deepthink.engine.models.calls import ToolCall
from deepthink.engine.progress import Report, unreported
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import ReasoningRecord
from deepthink.engine.reasoning.strategies.tools import Loop
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.runs.budget import Budget

_CALL = "agent/call"


async def begun(
    engine: Deepthink,
    messages: Sequence[Message],
    options: ReasoningOptions,
    grant: Grant,
    *,
    attachments: Sequence[Attachment] = (),
    attended: bool = False,
    report: Report = unreported,
) -> Reasoning:
    """Ready to `go`. A grant that cannot work raises now, before there is a run."""
    if options.strategy not in (None, "tools") or options.models or options.profile or options.depth:
        raise InputError(
            "The agent takes no strategy, profile or depth; leave that out, or ask for it in words."
        )
    await check_grant(engine, grant)
    options = options.model_copy(update={"strategy": None, "preset": "quick"})
    solve = partial(_go_on, grant, attended)
    return Reasoning(
        engine,
        messages,
        options,
        attachments=attachments,
        kind=KIND,
        solve=solve,
        prepares=False,
        report=report,
    )


async def resuming(
    engine: Deepthink, id: str, changes: Mapping[str, Any], *, attended: bool, report: Report = unreported
) -> Reasoning:
    """Changed `steps` are further ones."""
    stored = engine.runs.replaying(id, Budget())
    if not await is_acting(stored):
        raise InputError(f"Run {id} ended before the agent began; ask it anew.")
    if "steps" in changes:
        stages = ReasoningRecord.of(id, await engine.runs.events(id)).stages.values()
        taken = sum(each.kind == "tool" and each.ok is not None for each in stages)
        changes = {**changes, "steps": changes["steps"] + taken}
    grant, limits = (await stored.stored(GRANT, Grant)).resumed_with(changes)
    await check_grant(engine, grant)
    solve = partial(_go_on, grant, attended)
    return await Reasoning.resuming(engine, id, limits, solve=solve, prepares=False, report=report)


async def calling(
    engine: Deepthink,
    name: str,
    arguments: dict[str, Any],
    grant: Grant,
    *,
    max_calls: int | None = None,
    attended: bool = False,
    report: Report = unreported,
) -> Reasoning:
    """A run of one call that the user gives in person, so that an address in it counts as named."""
    given = [arguments.get("url"), arguments.get("start"), *_listed(arguments.get("urls"))]
    named = [address for each in given if isinstance(each, str) for address in addresses_in(each)]
    grant = grant.model_copy(update={"allow": (*grant.allow, *named)})
    await check_grant(engine, grant)
    messages = as_messages(f"{name} {json.dumps(arguments, ensure_ascii=False)}")
    options = ReasoningOptions.checked(preset="quick", history="whole", max_calls=max_calls)
    solve = partial(_go_on, grant, attended, call=ToolCall(id="call", name=name, arguments=arguments))
    return Reasoning(engine, messages, options, kind=KIND, solve=solve, prepares=False, report=report)


async def replaying(thinking: Thinking) -> Candidate:
    return await _go_on(await thinking.run.stored(GRANT, Grant), False, thinking)


async def _go_on(grant: Grant, attended: bool, thinking: Thinking, call: ToolCall | None = None) -> Candidate:
    run = thinking.run
    if not (call or await run.has_begun(_CALL)):
        return await act(thinking, grant, attended=attended)
    call = await (run.keep(_CALL, call, ToolCall) if call else run.stored(_CALL, ToolCall))
    async with equipped(thinking, await run.keep(GRANT, grant, Grant), attended) as thinking.tools:
        result = await Loop(thinking).use("call", call)
    if not result.ok:
        raise ToolError(result.text)
    return Candidate(result.text, how="")


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []
