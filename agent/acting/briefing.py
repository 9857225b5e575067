"""What the agent knows as it begins. It is stored, so a resumed run begins with the same."""

import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from pydantic import BaseModel

from deepthink.agent.acting.events import Todo, TodosChanged
from deepthink.agent.acting.privacy import holds_private_things
from deepthink.agent.browsing.territory import addresses_in
from deepthink.agent.skills.context import skills_index, workspace_notes
from deepthink.agent.tools.bench import Bench
from deepthink.engine.errors import AddressRefused
from deepthink.engine.reasoning.events import Stage
from deepthink.engine.reasoning.thinking import Thinking
from deepthink.engine.reasoning.transcript import abridged
from deepthink.engine.text import one_line, shorten
from deepthink.engine.web.addresses import Origin

# Each gives more for the agent's system prompt, as texts under their titles.
CONTEXTS: tuple[Callable[[Bench], Awaitable[dict[str, str]]], ...] = (skills_index, workspace_notes)

_EARLIER_CHARACTERS = {True: 600, False: 4000}
_OF_EACH_CALL = {True: 120, False: 400}


class Briefing(BaseModel):
    """`done` tells of the calls of the conversation's earlier turns, and `used` names their tools."""

    named: tuple[str, ...] = ()
    private: bool = False
    done: tuple[str, ...] = ()
    used: tuple[str, ...] = ()
    subject: str | None = None
    todos: tuple[Todo, ...] = ()


async def briefing_of(thinking: Thinking, earlier: Sequence[str]) -> Briefing:
    runs, stages, todos = thinking.engine.runs, dict[tuple[str, str], Stage](), tuple[Todo, ...]()
    for id in earlier:
        for event in await runs.events(id):
            if isinstance(payload := event.payload(Stage, TodosChanged), Stage):
                stages[id, payload.path] = payload
            elif isinstance(payload, TodosChanged):
                todos = payload.items
    calls = [
        each for each in stages.values() if each.kind == "tool" and each.title not in ("todo", "tool_search")
    ]
    return Briefing(
        named=_named(thinking),
        private=await holds_private_things(thinking, earlier),
        done=_latest(
            [_line(each, thinking.is_small) for each in calls], _EARLIER_CHARACTERS[thinking.is_small]
        ),
        used=tuple(dict.fromkeys(each.title for each in reversed(calls))),
        subject=next(filter(None, map(_path_of, reversed(calls))), None),
        todos=todos if any(each.status != "done" for each in todos) else (),
    )


async def context_of(bench: Bench) -> dict[str, str]:
    return {title: text for provide in CONTEXTS for title, text in (await provide(bench)).items()}


def _named(thinking: Thinking) -> tuple[str, ...]:
    """From the user's own messages alone. An attachment, a summary or a reply names nothing."""
    named = []
    for turn in thinking.conversation:
        for address in addresses_in(turn["content"]) if turn["role"] == "user" else ():
            with suppress(AddressRefused):
                Origin.of(address)
                named.append(address)
    return tuple(dict.fromkeys(named))


def _line(call: Stage, is_small: bool) -> str:
    length = _OF_EACH_CALL[is_small]
    outcome = "was cut short" if call.ok is None else "gave" if call.ok else "failed"
    output = json.dumps(abridged(call.output, length), ensure_ascii=False) if call.output else ""
    return f"{call.title}({shorten(one_line(call.text), length // 2)}) {outcome} {output}".strip()


def _path_of(call: Stage) -> str | None:
    with suppress(ValueError, AttributeError):
        arguments = json.loads(call.text)
        if call.ok and isinstance(path := arguments.get("to") or arguments.get("path"), str):
            return path
    return None


def _latest(lines: list[str], room: int) -> tuple[str, ...]:
    kept: list[str] = []
    for line in reversed(lines):
        if (room := room - len(line)) < 0:
            break
        kept.insert(0, line)
    return tuple(kept)
