"""One reply in a conversation."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, Self

from deepthink.agent.acting.grant import Grant
from deepthink.agent.chat import KIND
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.errands import Unwatched, is_for_the_journal, reply
from deepthink.agent.chat.handing import is_the_agents, load_the_agent
from deepthink.agent.chat.messages import ChatMessage, Outcome, Setup
from deepthink.agent.chat.searching import is_ordinary, search_options
from deepthink.agent.chat.work import Work
from deepthink.agent.notebooks.wishes import wish_in
from deepthink.agent.tools.bench import Outings
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.attachments import Attachment
from deepthink.engine.errors import DeepthinkError, InputError, Stopped
from deepthink.engine.models.providers import Choice
from deepthink.engine.progress import Report, unreported
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.history import TURNS_WITH_IMAGES
from deepthink.engine.reasoning.messages import as_messages
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.reasoning import Reasoning
from deepthink.engine.reasoning.record import GenerateResult
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.events import Streamed


class Turn:
    """Watch and stop it through `reasoning`, then `go`. Its messages are already stored when it is made.

    A front end that gives `outings` has a person before it, who answers approvals.
    """

    def __init__(
        self, engine: Deepthink, reasoning: Reasoning, grant: Grant | None, work: Work | None = None
    ) -> None:
        self.grant = grant
        self.reasoning = reasoning
        self.work = work or Work(reasoning.run.id)
        self._conversations = Conversations(engine)
        self._answer = ""
        reasoning.watch(self._keep)
        reasoning.subscribe(self.work.add)

    @classmethod
    async def sending(
        cls,
        engine: Deepthink,
        id: str,
        text: str,
        images: Sequence[str] = (),
        *,
        attachments: Sequence[Attachment] = (),
        instead_of: int | None = None,
        outings: Outings | None = None,
        report: Report = unreported,
    ) -> Self:
        """A new message, or an edit of the one with that id. If this raises, nothing has been stored."""
        conversations = Conversations(engine)
        earlier = await conversations.before(id, instead_of)
        if attachments and not text.strip():
            text = f"Summarise {', '.join(each.name for each in attachments)}."
        (question,) = as_messages(text, images=images)
        reasoning, grant = await _reasoning(engine, id, earlier, [question], outings, report, attachments)
        parent = earlier[-1].id if earlier else None
        asked = await conversations.add(
            id, parent, "user", text, images=question.get("images", ()), attachments=attachments
        )
        await conversations.add(id, asked, "assistant", run=reasoning.run.id)
        return cls(engine, reasoning, grant)

    @classmethod
    async def retrying(
        cls,
        engine: Deepthink,
        id: str,
        message: ChatMessage,
        *,
        outings: Outings | None = None,
        report: Report = unreported,
    ) -> Self:
        """Another version of a reply."""
        conversations = Conversations(engine)
        earlier = await conversations.before(id, message.id)
        # The likeliest reply would only be the same one again.
        varied = {"temperature": 0.7, "seed": message.versions} if message.text else {}
        reasoning, grant = await _reasoning(engine, id, earlier, [], outings, report, (), **varied)
        await conversations.add(id, message.parent, "assistant", run=reasoning.run.id)
        return cls(engine, reasoning, grant)

    @classmethod
    async def resuming(
        cls,
        engine: Deepthink,
        run: str,
        changes: dict[str, Any] | None = None,
        *,
        outings: Outings | None = None,
        attended: bool = False,
        **more: Any,
    ) -> Self:
        """Go on with a reply that was stopped or cut short, without paying again for its finished calls."""
        conversations, used = Conversations(engine), await engine.runs.model_of(run)
        if "model" not in more and used:
            more["model"] = engine.roster.model(Choice.of(used.provider, used.name, used.base_url))
        grant = await _grant_left(engine, run)
        solve = partial(reply, outings or Unwatched(engine), grant=grant, attended=attended or bool(outings))
        reasoning = await Reasoning.resuming(engine, run, changes, solve=solve, **more)
        return cls(engine, reasoning, grant, await conversations.work(run))

    async def go(self) -> GenerateResult:
        """However it ends, even cancelled, the reply is stored with what there is of it."""
        reasoning, began = self.reasoning, time.monotonic()
        record, failure = reasoning.record, DeepthinkError("Something unexpected failed; try again.")
        try:
            return await reasoning.go()
        except DeepthinkError as error:
            failure = error
            raise
        finally:
            if record.status == "running":
                record.fail(failure)
            result = GenerateResult.of(record, reasoning.run.usage)
            outcome = Outcome.model_validate(
                dict(result)
                | {"stages": len(result.trace), "model": reasoning.thinking.model.label}
                | {"seconds": round(time.monotonic() - began, 1)}
                | {"has_work": self.work.has_any or self.grant is not None}
                | ({"status": "stopped"} if isinstance(failure, Stopped) else {})
            )
            await self._conversations.finish(result.run, result.text or self._answer.strip(), outcome)

    def _keep(self, streamed: Streamed) -> None:
        self._answer += streamed.text * (streamed.kind == "answer")


async def _reasoning(
    engine: Deepthink,
    id: str,
    earlier: list[ChatMessage],
    new: list[Message],
    outings: Outings | None,
    report: Report,
    attached: Sequence[Attachment],
    **manner: Any,
) -> tuple[Reasoning, Grant | None]:
    conversations = Conversations(engine)
    setup = (await conversations.get(id)).setup
    pictured = [each.id for each in earlier if each.images][-TURNS_WITH_IMAGES:]
    images = {number: await conversations.images(number) for number in pictured}
    turns = [Message(role=each.role, content=each.text, images=images.get(each.id, [])) for each in earlier]
    attachments = await conversations.documents_of(earlier, attached)
    messages = as_messages(_answered([*turns, *new]), setup.system.strip())
    question = messages[-1]["content"]
    is_plain = await asyncio.to_thread(is_ordinary, question)
    grant = setup.grant if setup.agent and is_plain else None
    if grant:
        # Now, so that no stop comes between the run's start and its being known as the agent's.
        await load_the_agent()
    chosen = await asyncio.to_thread(_chosen, setup, is_plain=is_plain)
    usual = {"native_thinking": setup.think, "memory": engine.settings.chat.memory}
    # The agent and the modes load a built-in model themselves, and the journal only if it has something.
    loads_itself = grant or wish_in(question) or is_for_the_journal(question, has_files=bool(attachments))
    reasoning = Reasoning(
        engine,
        messages,
        ReasoningOptions.checked(**usual | ({} if setup.searches and is_plain else manner) | chosen),
        model=engine.model_named(setup.model) if setup.model else None,
        attachments=attachments,
        kind=KIND,
        solve=partial(reply, outings or Unwatched(engine), grant=grant, attended=bool(outings)),
        prepares=(setup.searches and is_plain) or not loads_itself,
        report=report,
    )
    return reasoning, grant


def _chosen(setup: Setup, *, is_plain: bool) -> dict[str, Any]:
    """A search and the agent go their own way, which no preset adds to."""
    if setup.searches and is_plain:
        return search_options(setup)
    if setup.searches or setup.agent:
        return {"preset": "quick"}
    return {"preset": setup.preset, "strategy": setup.strategy}


async def _grant_left(engine: Deepthink, run: str) -> Grant | None:
    """For a reply of the agent's. What has been taken back since it began is gone for it too."""
    if not await is_the_agents(engine.runs.replaying(run, Budget())):
        return None
    setup = (await Conversations(engine).of_run(run)).setup
    if not setup.agent:
        raise InputError("This reply is the agent's, which is off in its conversation; turn it on to resume.")
    return setup.grant


def _answered(turns: list[Message]) -> list[Message]:
    """Without the earlier questions that got no reply. One that made a model fail would do so again."""
    pairs = [
        (asked, said)
        for asked, said in pairwise(turns)
        if (asked["role"], said["role"]) == ("user", "assistant") and said["content"]
    ]
    return [*(turn for pair in pairs for turn in pair), turns[-1]]
