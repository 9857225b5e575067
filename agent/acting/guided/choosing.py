"""For an order that no recipe knows: code ranks a few tools, and the model picks one and fills it in."""

import re
from typing import Any

from deepthink.agent.acting.guided.aims import Aim
from deepthink.agent.acting.guided.clauses import Clause
from deepthink.agent.acting.guided.recipes import computed
from deepthink.agent.acting.work import Work
from deepthink.agent.tools.families import FAMILIES
from deepthink.agent.tools.toolbox import summary_of
from deepthink.engine.evidence.words import terms
from deepthink.engine.models.structured import json_values
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.strategies.tools import closed
from deepthink.engine.registry import Tool

# A question that only shares a word with a tool scores about 0.5.
_FLOOR = 0.55
# With such a lead over the next, the model is not asked.
_CLEAR = 0.15
_MOST_CHOICES = 3
_ARGUMENT_TOKENS = 300
_LONGEST_TEXT = 600
# Any other tool's result is short or finished, and the model could only spoil it.
_TO_BE_READ = ("read_file", "fetch", "web_search")
_QUESTION = re.compile(r"(?:what|which|where|when|who|how|is|are|does|do|find|tell)\b")


async def chosen(work: Work, path: str, clause: Clause) -> Aim:
    """An effect that the user would not be asked about is never left to the model's choice."""
    tools = [tool for tool in work.usable() if tool.effect == "read" or _is_outside_and_asks(tool)]
    # A skill is a list of steps, which only the open agent can follow.
    tools = [tool for tool in tools if tool.name != "skill"]
    ranked = [pair for pair in await work.setting.finder.ranked(clause.bare, tools) if pair[1] >= _FLOOR]
    if not ranked or ranked[0][0].name == "grep":
        return _from_the_workspace(work, clause)
    rivals = [tool for tool, score in ranked[:_MOST_CHOICES] if ranked[0][1] - score < _CLEAR]
    tool = await _picked(work, f"{path}/pick", clause, rivals) if len(rivals) > 1 else rivals[0]
    if tool.name == "run_code":
        return computed(clause)
    arguments = await _filled(work, f"{path}/arguments", clause, tool)
    return Aim(play="consult" if tool.name in _TO_BE_READ else "call", tool=tool.name, arguments=arguments)


def _is_outside_and_asks(tool: Tool) -> bool:
    return tool.effect == "external" and tool.asks is not None and tool.family not in FAMILIES


def _from_the_workspace(work: Work, clause: Clause) -> Aim:
    """A question that names no file may still be about one."""
    words = [word for word in re.findall(r"[A-Za-z_]\w{2,}", clause.text) if terms(word, "en")]
    if not (words and "grep" in work.toolbox.tools and _QUESTION.match(clause.bare)):
        return Aim(play="answer")
    pattern = "|".join(dict.fromkeys(rf"\b{word.removesuffix('s')}" for word in words))
    return Aim(play="consult", tool="grep", arguments={"pattern": pattern, "ignore_case": True})


async def _picked(work: Work, path: str, clause: Clause, rivals: list[Tool]) -> Tool:
    choices = {tool.name: summary_of(tool) for tool in rivals}
    asking = prompt("agent/pick", request=clause.text, choices=choices)
    picked = await _decided(work, path, asking, {"tool": {"type": "string", "enum": list(choices)}})
    return next((tool for tool in rivals if tool.name == picked.get("tool")), rivals[0])


async def _filled(work: Work, path: str, clause: Clause, tool: Tool) -> dict[str, Any]:
    """What the clause names literally is put in by code. The model gives what else the tool needs."""
    literal = {"path": clause.paths, "url": clause.urls, "text": clause.quotes}
    literal |= {name: [clause.text] for name in ("query", "question", "prompt", "description")}
    known = {name: values[0] for name, values in literal.items() if values and name in tool.parameters}
    required = tool.json_schema.get("required", ())
    wanted = {
        name: _bounded(schema)
        for name, schema in tool.properties.items()
        if name not in known and isinstance(schema, dict) and (name in required or "enum" in schema)
    }
    if not wanted:
        return known
    asking = prompt("agent/arguments", request=clause.text, tool=tool, names=list(wanted))
    given = await _decided(work, path, asking, wanted)
    return known | {name: value for name, value in given.items() if name in wanted}


def _bounded(schema: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in schema.items() if name in ("type", "enum", "items")}
    return kept | ({"maxLength": _LONGEST_TEXT} if kept == {"type": "string"} else {})


async def _decided(
    work: Work, path: str, asking: list[Message], properties: dict[str, Any]
) -> dict[str, Any]:
    reply = await work.thinking.say(
        path, asking, shape=closed(properties), max_tokens=_ARGUMENT_TOKENS, temperature=0
    )
    return next((each for each in json_values(reply.text, "{") if isinstance(each, dict)), {})
