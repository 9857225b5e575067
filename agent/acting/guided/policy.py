"""The guided agent: the request's orders are its to-do list, and it stops at the first that fails."""

import asyncio
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deepthink.agent.acting.events import Todo, TodosChanged
from deepthink.agent.acting.guided.aims import Aim
from deepthink.agent.acting.guided.choosing import chosen
from deepthink.agent.acting.guided.clauses import Clause, clauses_in
from deepthink.agent.acting.guided.plays import Plays, Told
from deepthink.agent.acting.guided.recipes import aim_of
from deepthink.agent.acting.work import Work
from deepthink.engine.errors import ReplyError, ToolError
from deepthink.engine.reasoning.strategies.tools import call_at
from deepthink.engine.reasoning.thinking import Candidate
from deepthink.engine.reasoning.transcript import Used
from deepthink.engine.registry import ToolResult
from deepthink.engine.text import one_line, shorten

_MOST_PATHS = 2000


class _Order(BaseModel):
    """What was decided for a clause, and from which `known` paths. It is stored, since the folder changes."""

    aim: Aim
    known: list[str]
    subject: str | None


class Guided(Work):
    async def go(self) -> Candidate:
        await self.begin()
        clauses, told, subject = clauses_in(self.thinking.question), list[Told](), self.setting.subject
        for number, clause in enumerate(clauses):
            await self._show(clauses, number, is_doing=True)
            path = f"{self.path}/order{number + 1}"
            order = await self.thinking.run.step(
                path, clause, partial(self._order, path, clause, subject), _Order
            )
            told.append(await self._carry_out(path, clause, order, told[-1].value if told else ""))
            subject = order.subject
            if not told[-1].ok:
                break
        done = sum(each.ok for each in told)
        await self._show(clauses, done, is_doing=False)
        if self.thinking.form.name:
            return replace(await self.conclude(), achieved=done == len(clauses))
        parts = [*(each.text for each in told), *(f"Not done: {clause}" for clause in clauses[len(told) :])]
        if not (text := "\n\n".join(filter(None, parts))):
            raise ReplyError("The model's reply was empty; ask again, or choose another model.")
        return self.thinking.offer(Candidate(text, achieved=done == len(clauses)))

    async def do(self, tool: str, /, **arguments: Any) -> ToolResult:
        if len(self.history) >= self.setting.steps:
            await self.note_spent()
            raise ToolError("The limit of steps is reached.")
        path = f"{self.path}/turn{len(self.history) + 1}/call1"
        result = await self.use(path, call := call_at(path, tool, arguments))
        self.history.append(Used([(call, result)]))
        return result

    async def _order(self, path: str, text: str, subject: str | None) -> _Order:
        clause = Clause(text, await asyncio.to_thread(self._paths), subject)
        aim = aim_of(clause)
        # With no folder, a word like “node.js” is no file to read.
        if aim is None or (aim.play == "consult" and aim.tool not in self.toolbox.tools):
            aim = await chosen(self, path, clause)
        written = aim.arguments.get("path") if aim.tool in ("write_file", "edit_file") else None
        subject = aim.arguments.get("to") or written or next(reversed(clause.paths), subject)
        return _Order(aim=aim, known=list(clause.known), subject=subject)

    async def _carry_out(self, path: str, clause: str, order: _Order, before: str) -> Told:
        aim = order.aim
        if aim.refusal:
            return Told(False, aim.refusal)
        try:
            if aim.arguments.get("content", "") is None:
                if not (before := before or self._last_reply()):
                    raise ToolError("There is nothing to save yet; say what the file should hold.")
                aim = aim.model_copy(
                    update={"arguments": aim.arguments | {"content": f"{before.rstrip()}\n"}}
                )
            told: Told = await getattr(Plays(self, path, clause, order.known), aim.play)(aim)
        except ToolError as error:
            return Told(False, str(error))
        return told

    async def _show(self, clauses: list[str], done: int, *, is_doing: bool) -> None:
        if len(clauses) > 1 and not self.is_subagent:
            items = tuple(
                Todo(
                    text=shorten(one_line(clause), 200),
                    status="done" if at < done else "doing" if at == done and is_doing else "pending",
                )
                for at, clause in enumerate(clauses)
            )
            await self.thinking.run.emit_once(
                f"{self.path}/list{done}{'+' * is_doing}", TodosChanged(items=items)
            )

    def _last_reply(self) -> str:
        replies = [turn["content"] for turn in self.thinking.conversation if turn["role"] == "assistant"]
        return replies[-1] if replies else ""

    def _paths(self) -> list[str]:
        if (workspace := self.toolbox.bench.workspace) is None:
            return []
        entries = islice(workspace.entries(), _MOST_PATHS)
        return [
            workspace.shown(Path(entry.path)) + "/" * entry.is_dir(follow_symlinks=False) for entry in entries
        ]
