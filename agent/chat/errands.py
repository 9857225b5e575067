"""What a message may ask for besides an answer: an errand on the web, or the use of journal or memory."""

import asyncio
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Literal

from pydantic import BaseModel

from deepthink.agent.acting.grant import Grant
from deepthink.agent.acting.privacy import holds_private_things
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.result import ExploreResult
from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.result import TaskResult
from deepthink.agent.browsing.territory import addresses_in
from deepthink.agent.chat.commands import command_in
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.handing import as_agent, in_a_mode, is_the_agents
from deepthink.agent.chat.telling import FROM_THE_JOURNAL, of_exploration, of_recall, of_research, of_task
from deepthink.agent.notebooks.wishes import wish_in
from deepthink.agent.recall.questions import asks_the_journal
from deepthink.agent.tools.bench import Bench, Outings
from deepthink.agent.tools.reach import Reach, note_private
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import InputError, ToolError
from deepthink.engine.evidence.sentences import sentences
from deepthink.engine.evidence.words import phrases_in
from deepthink.engine.language import in_any_language, plain_language
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.deep.options import GROUP_OF
from deepthink.engine.reasoning.history import Exchange
from deepthink.engine.reasoning.memory import Memory, Recollection
from deepthink.engine.reasoning.solving import solve
from deepthink.engine.reasoning.thinking import Candidate, Thinking
from deepthink.engine.registry import Call, Registry, Tool, ToolResult
from deepthink.engine.runs.run import Replay, Run
from deepthink.engine.text import one_line, shorten

# Longer messages are material to work on, and what they quote is no order.
_LONGEST_ORDER = 500
_EXPLORING_STEPS = 15
_LONGEST_QUESTION = 2000
_SEEN = "Code checked this against what was seen in the browser."
_CHECKS = {
    "explore": _SEEN,
    "do": _SEEN,
    "research": "Code checked each sentence against its quote.",
    "journal": "Code checked each sentence against its quote in the journal.",
}


class Unwatched:
    def __init__(self, engine: Deepthink) -> None:
        self._engine = engine

    async def explore(self, options: ExploreOptions, parent: Run) -> ExploreResult:
        from deepthink.agent.browsing.explore.exploration import Exploration

        return await Exploration(self._engine, options, parent=parent).go()

    async def do(self, options: TaskOptions, parent: Run) -> TaskResult:
        from deepthink.agent.browsing.task.task import Task

        return await Task(self._engine, options, parent=parent).go()


class Wish(BaseModel):
    wish: Literal["answer", "explore", "do"]
    topic: str


async def reply(
    outings: Outings, thinking: Thinking, *, grant: Grant | None = None, attended: bool = False
) -> Candidate:
    """A chat turn's answer. With a `grant` it is the agent's, which has the errands among its tools."""
    if grant or (isinstance(thinking.run, Replay) and await is_the_agents(thinking.run)):
        return await as_agent(thinking, grant, outings, attended=attended)
    if (command := command_in(thinking.question)) and command[0] == "build":
        # It brings the agent and the browser with it, which would hold up the loop.
        await asyncio.to_thread(import_module, "deepthink.agent.chat.building")
        from deepthink.agent.chat.building import build_in_chat

        return await build_in_chat(thinking, command[1], attended=attended)
    if wish := await asyncio.to_thread(wish_in, thinking.question):
        return await in_a_mode(thinking, wish)
    # A search makes the calls that its plan stated, and none to find out whether it was wanted.
    if thinking.options.strategy in GROUP_OF or (call := await _errand_in(thinking)) is None:
        return await solve(thinking)
    return await _run_errand(outings, thinking, call)


async def _run_errand(outings: Outings, thinking: Thinking, call: Call) -> Candidate:
    """What it found is told by code, so no model can reword it."""
    errands = _Errands(thinking, outings)
    tools = [Tool(errands.explore, "read"), Tool(errands.do, "external"), Tool(errands.remember, "write")]
    tools += [Tool(errands.research, "read"), Tool(errands.journal, "read")]
    if call.tool == "do" and await thinking.run.is_unfinished("errand"):
        # `do` itself finds the task that was begun, and never begins a second.
        await thinking.run.forget("errand")
    result = await Registry(tools).call(thinking.run, "errand", call)
    await thinking.stage("errand", "tool", call.tool, " ".join(call.arguments.values()), ok=result.ok)
    told = Candidate(result.text, how="")
    if call.tool == "remember" or not result.ok:
        return told
    return replace(told, checked="checked", how=_CHECKS[call.tool])


def is_for_the_journal(message: str, *, has_files: bool) -> bool:
    """Beside an attachment, "my notes" means that."""
    if command := command_in(text := message.strip()):
        return command[0] == "journal"
    return len(text) <= _LONGEST_ORDER and not has_files and asks_the_journal(text)


async def _errand_in(thinking: Thinking) -> Call | None:
    text = thinking.question.strip()
    if command := command_in(text):
        name, said = command
        return _exploring(said, said, _place) if name == "explore" else Call(name, {"text": said})
    if len(text) > _LONGEST_ORDER:
        return None
    if (fact := _to_remember(text)) and thinking.options.memory:
        await thinking.run.step(
            "remember", fact, partial(keep_note, thinking.engine.memory, fact), Recollection
        )
        await thinking.run.notice(f"Remembered: {fact}")
    has_files = bool((await thinking.run.stored("question", Exchange)).attached.texts)
    if is_for_the_journal(text, has_files=has_files):
        return Call("journal", {"text": text})
    if question := _to_research(text):
        return Call("research", {"text": question})
    addresses, words = addresses_in(text), phrases_in(text)
    may_explore, may_do = (not words.isdisjoint(in_any_language(name)) for name in ("exploring", "errands"))
    # A small model takes too many questions for errands, so for a task it needs a site to go to.
    if not (may_explore or addresses or (may_do and not thinking.is_small)):
        return None
    turns = await _fit_for_a_search(thinking, has_files=has_files)
    message = replace(thinking, facts={}, conversation=turns).problem
    wish = await thinking.decide("wish", prompt("wish", message=message), Wish)
    if wish is None or wish.wish == "answer":
        return None
    if wish.wish == "do":
        # The goal names the origins that a task may visit, so it is the user's own words and no model's.
        return Call("do", {"text": text}) if addresses or not thinking.is_small else None
    return _exploring(wish.topic, text, _site)


async def _fit_for_a_search(thinking: Thinking, *, has_files: bool) -> list[Message]:
    """Nothing private must end up in a search.

    Any reply may repeat it, and so may the summary of earlier messages, which is in the system's turn.
    """
    earlier = await Conversations(thinking.engine).runs_before(thinking.run.id)
    # A reply outlasts its run, if that is deleted.
    is_private = has_files or any(FROM_THE_JOURNAL in turn["content"] for turn in thinking.conversation)
    is_private = is_private or await holds_private_things(thinking, earlier)
    roles = ("user",) if is_private else ("user", "assistant")
    return [turn for turn in thinking.conversation if turn["role"] in roles]


def _exploring(topic: str, message: str, place: Callable[[str], str]) -> Call:
    """Where to start is taken from the user's message alone, since naming an origin or a folder admits it."""
    start = next(filter(None, map(place, message.split())), "")
    return Call(
        "explore", {"topic": " ".join(word for word in topic.split() if not place(word)), "start": start}
    )


def _site(word: str) -> str:
    return next(iter(addresses_in(word)), "")


def _place(word: str) -> str:
    """A folder counts only in a command. In plain words it may just be what the question is about."""
    return _site(word) or (word if re.match(r"file:|/\w|(~|\.\.?|[A-Za-z]:)[/\\]\w", word) else "")


async def keep_note(memory: Memory, text: str) -> Recollection:
    return await memory.set(shorten(one_line(text), 120), text)


def _to_remember(text: str) -> str | None:
    cues = _any_of(in_any_language("remembering"))
    if not (said := re.match(rf"(?:please,? )?(?:{cues})[:,]? (.+)", one_line(text), re.IGNORECASE)):
        return None
    spans = sentences(said[1], plain_language(text) or "en")
    fact = said[1][: spans[0][1]] if spans else ""
    return None if "?" in fact else fact.rstrip(".!")


def _to_research(text: str) -> str | None:
    """“Research shows that…” asks for none, so the bare verb counts only before a word that asks."""
    orders, verbs, askers = (
        _any_of(in_any_language(name, "recall_words"))
        for name in ("research_orders", "researching", "askers")
    )
    said = re.match(rf"(?:(?:{orders}) |(?:{verbs}),? (?=(?:{askers})\b))(.+)", one_line(text), re.IGNORECASE)
    return said[1] if said else None


def _any_of(phrases: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))


class _Errands:
    def __init__(self, thinking: Thinking, outings: Outings) -> None:
        self._thinking = thinking
        self._outings = outings

    async def explore(self, topic: str, start: str) -> ToolResult:
        """Browse about a topic, from an address or a folder if one is given."""
        await self._refuse_a_second()
        options = ExploreOptions.checked(topic=topic, start=start, steps=_EXPLORING_STEPS)
        await self._note_reading([start] if start else [])
        result = await self._outings.explore(options, self._thinking.run)
        return ToolResult(ok=bool(result.discoveries), text=of_exploration(result))

    async def do(self, text: str) -> ToolResult:
        """Do a task in the browser."""
        if not text:
            raise ToolError("Say what to do after /do.")
        await self._refuse_a_second()
        result = await self._outings.do(TaskOptions.checked(goal=text), self._thinking.run)
        return ToolResult(ok=result.confirmed, text=of_task(result))

    async def research(self, text: str) -> ToolResult:
        """Write a report, from a web search and from any addresses in the question."""
        from deepthink.agent.researching.options import ResearchOptions
        from deepthink.agent.researching.research import Research

        thinking, question = self._thinking, " ".join(word for word in text.split() if not _site(word))
        if not question:
            raise ToolError("Say what to find out after /research.")
        await self._refuse_a_second()
        options = ResearchOptions.checked(question=question, urls=addresses_in(text))
        await self._note_reading(addresses_in(text))
        result = await Research(thinking.engine, options, report=thinking.report, parent=thinking.run).go()
        return ToolResult(ok=bool(result.claims), text=of_research(result))

    async def journal(self, text: str) -> ToolResult:
        """Answer from the journal."""
        from deepthink.agent.recall.answering import answer_from_journal

        thinking, question = self._thinking, one_line(text)[:_LONGEST_QUESTION]
        if not question:
            raise ToolError("Ask a question after /journal.")
        answer = await answer_from_journal(
            thinking.engine,
            thinking.run,
            thinking.model,
            question,
            thinking.options.language,
            thinking.report,
        )
        return ToolResult(ok=bool(answer.claims), text=of_recall(answer))

    async def remember(self, text: str) -> ToolResult:
        """Keep a note for later conversations."""
        try:
            await keep_note(self._thinking.engine.memory, text)
        except InputError as error:
            raise ToolError(str(error)) from None
        return ToolResult(ok=True, text="I will remember that. Memory lists it, and can delete it.")

    async def _note_reading(self, places: Iterable[str]) -> None:
        """A folder or a local address makes the rest of the conversation private."""
        engine, run = self._thinking.engine, self._thinking.run
        for place in places:
            if _site(place):
                await Reach(Bench(engine, run, named=(place,))).note_reading(place)
            else:
                await note_private(run)

    async def _refuse_a_second(self) -> None:
        for child in await self._thinking.engine.runs.children(self._thinking.run.id):
            raise ToolError(
                f"This began run {child}, and is not begun twice. "
                f"Go on with `deepthink runs resume {child}`, or choose Try again to start afresh."
            )
