"""What every stage and strategy works with: the question, the models, working memory and the trace."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from deepthink.engine.errors import ReplyError
from deepthink.engine.evidence.words import numbers
from deepthink.engine.models.calls import Delta, Reply
from deepthink.engine.models.model import Model
from deepthink.engine.models.roster import Role
from deepthink.engine.models.structured import Shape
from deepthink.engine.progress import Progress, Report
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.answers import AnswerType, shown
from deepthink.engine.reasoning.deep.options import GROUP_OF
from deepthink.engine.reasoning.events import Checked, Stage, StageKind
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.record import ReasoningRecord
from deepthink.engine.reasoning.replies import reply_text
from deepthink.engine.registry import Registry
from deepthink.engine.runs.events import Streamed
from deepthink.engine.runs.run import Run
from deepthink.engine.text import shorten

if TYPE_CHECKING:
    from deepthink.engine.core import Deepthink


REPLY_TOKENS = {True: 1024, False: 4096}
NOTE_TOKENS = {True: 250, False: 1000}
_NOTES_CHARACTERS = {True: 3000, False: 24_000}
_CONTEXT_TURNS = 4


@dataclass(frozen=True)
class Candidate:
    """`value` has the answer's type. With no type it is the text's short final answer, if it marks one."""

    text: str
    value: Any = None
    thinking: str = ""
    checked: Checked = "unchecked"
    how: str = "Nothing has checked this answer."
    follow_ups: tuple[str, ...] = ()
    achieved: bool = True
    cut_off: bool = False

    @property
    def gist(self) -> str:
        return self.text if self.value is None else shown(self.value)


@dataclass
class Thinking:
    engine: "Deepthink"
    run: Run
    record: ReasoningRecord
    options: ReasoningOptions
    form: AnswerType
    model: Model
    tools: Registry
    report: Report
    conversation: list[Message] = field(default_factory=list)
    # Working memory: what this run has worked out so far, which later stages are shown.
    notes: dict[str, str] = field(default_factory=dict)
    # What is given beside the question, such as memories and the results of tools. Checkers see it too.
    facts: dict[str, str] = field(default_factory=dict)
    # Whether a reply with no type must mark a short final answer, to be compared with others.
    needs_final: bool = False
    # Whether the strategy's conclusion is the last word, and so may stream as the answer.
    may_commit: bool = False
    # What stands if the budget ends first.
    best: Candidate | None = None
    # The steps of replies that held no answer.
    unusable: list[str] = field(default_factory=list)
    # The answer's text, as far as it has been streamed.
    committed: str = ""
    # Stored calls count like new ones, so that a resumed run makes the same choices.
    calls: int = 0
    # A client's own options for the calls that write answers, such as `top_p`.
    wishes: dict[str, Any] = field(default_factory=dict)

    @property
    def question(self) -> str:
        return self.conversation[-1]["content"]

    @property
    def given(self) -> str:
        return "\n\n".join([self.question, *(f"[{title}]\n{text}" for title, text in self.facts.items())])

    @property
    def problem(self) -> str:
        """The question with what led to it, for a prompt that stands apart from the conversation."""
        *earlier, _ = self.conversation
        system = [each for each in earlier if each["role"] == "system"]
        room = _NOTES_CHARACTERS[self.is_small] // _CONTEXT_TURNS
        # A small model mixes up the figures of two questions, so one with its own stands alone.
        stands_alone = self.is_small and len(numbers(self.question, self.form.language)) > 1
        turns = system + earlier[len(system) :][-_CONTEXT_TURNS:] * (not stands_alone)
        lines = [f"{each['role'].title()}: {shorten(each['content'], room)}" for each in turns]
        return "\n".join([*lines, "", self.given]).strip()

    @property
    def is_small(self) -> bool:
        return self.model.is_small

    @property
    def is_urgent(self) -> bool:
        """A deep search is long, and a short question need not wait behind its calls."""
        return self.options.strategy not in GROUP_OF

    def affords(self, calls: int) -> bool:
        return self.options.max_calls is None or self.calls + calls <= self.options.max_calls

    def asking(self, name: str, /, **values: object) -> list[Message]:
        """The conversation, with its last message set in a prompt."""
        (turn,) = prompt(f"reasoning/{name}", question=self.given, notes=self._recent_notes(), **values)
        last = self.conversation[-1].copy()
        if turn["content"] != self.question.strip():
            last["content"] = turn["content"]
        return [*self.conversation[:-1], last]

    async def say(
        self,
        path: str,
        messages: list[Message],
        *,
        role: Role = "main",
        model: Model | None = None,
        streams: Literal["answer", "draft"] | None = None,
        **manner: Any,
    ) -> Reply:
        """`manner` is as for `Model.say`."""
        self.calls += 1
        if "max_tokens" not in manner:
            cap = self.options.max_tokens
            manner |= {"max_tokens": cap or REPLY_TOKENS[self.is_small], "is_capped": bool(cap)}
            manner.setdefault("wishes", self.wishes)
        manner.setdefault("temperature", self.options.temperature)
        if streams and self.run.watchers:
            manner["on_delta"] = partial(self._pass_on, path, streams)
        return await (model or self.model_for(role, messages)).say(
            self.run, path, messages, urgent=self.is_urgent, **manner
        )

    async def note(self, path: str, title: str, messages: list[Message], *, role: Role = "main") -> str:
        """A short piece of work that is not itself an answer."""
        self.report(Progress(title))
        limit = NOTE_TOKENS[self.is_small]
        text = (await self.say(path, messages, role=role, streams="draft", max_tokens=limit)).text.strip()
        await self.stage(path, "note", title, text)
        return text

    async def decide(
        self, path: str, messages: list[Message], shape: type[Shape], *, role: Role = "main"
    ) -> Shape | None:
        """None if the model gives nothing usable, also when it is asked again."""
        self.calls += 1
        model, limit = self.model_for(role, messages), NOTE_TOKENS[self.is_small]
        try:
            return await model.decide(
                self.run, path, messages, shape, max_tokens=limit, urgent=self.is_urgent
            )
        except ReplyError:
            return None

    async def draft(
        self,
        path: str,
        title: str,
        name: str = "answer",
        /,
        *,
        values: dict[str, Any] | None = None,
        **manner: Any,
    ) -> Candidate:
        """An answer by the prompt `name`. If it has no value of its type, that is asked for once more."""
        self.report(Progress(title))
        messages = self.asking(name, ending=self.ending, **(values or {}))
        manner = {"streams": "draft", "think": self.options.native_thinking, "shape": self.shape, **manner}
        return await self.read(
            path, title, messages, await self.say(path, messages, **manner), manner.get("model")
        )

    async def conclude(
        self, path: str, title: str, name: str = "answer", /, *, role: Role = "main", **values: Any
    ) -> Candidate:
        """A strategy's last draft."""
        streams = "answer" if self.may_commit else "draft"
        return self.offer(await self.draft(path, title, name, values=values, role=role, streams=streams))

    async def read(
        self, path: str, title: str, messages: list[Message], reply: Reply, model: Model | None = None
    ) -> Candidate:
        """As `candidate_in`, but it asks once more for a value that is missing, and tells the trace."""
        try:
            candidate = await self._with_value(path, messages, reply, model)
        except ReplyError as problem:
            self.unusable += [path, f"{path}/again"]
            await self.stage(path, "draft", title, reply_text(reply).strip(), ok=False, output=str(problem))
            raise
        output = None if candidate.value is None else candidate.gist
        await self.stage(path, "draft", title, candidate.text.strip(), output=output)
        return candidate

    async def candidate_in(self, reply: Reply) -> Candidate:
        """`ReplyError` if the reply is empty, or has no value of the answer's type."""
        if reply.cut_off:
            await self.run.notice("A reply was cut off at its limit of tokens.")
        if not (text := reply_text(reply)).strip():
            raise ReplyError("The model's reply was empty; ask again, or choose another model.")
        if reply.cut_off and self.form.name:
            raise ReplyError("The model's reply was cut off before its answer; allow it more tokens.")
        return Candidate(text, self.form.read(text), reply.thinking, cut_off=reply.cut_off)

    def offer(self, candidate: Candidate) -> Candidate:
        self.best = candidate
        return candidate

    def commit(self, text: str) -> None:
        """Stream what is left of the answer."""
        if rest := text.removeprefix(self.committed):
            self._pass_on("answer", "answer", Delta(rest))

    async def stage(self, path: str, kind: StageKind, title: str, text: str, **more: Any) -> None:
        """A resumed run goes through its finished stages again, and they are not told twice."""
        stage = Stage(path=path, kind=kind, title=title, text=text, **more)
        if self.record.stages.get(path) != stage:
            await self.run.emit(stage)

    @property
    def ending(self) -> str:
        """What a prompt says about the form of the answer."""
        if not (self.form.name or self.needs_final or self.options.language):
            return ""
        schema = json.dumps(self.form.schema, ensure_ascii=False) if self.form.schema else ""
        is_marked = self.form.name or self.needs_final
        (turn,) = prompt(
            "reasoning/ending",
            type=self.form.name,
            wanted=self.form.wanted if is_marked else "",
            schema=schema,
            language=self.options.language,
        )
        return turn["content"]

    @property
    def shape(self) -> type[BaseModel] | dict[str, Any] | None:
        """What an answer can be constrained to."""
        schema = self.form.schema
        return (self.form.shape or schema) if schema and schema.get("type") == "object" else None

    async def _with_value(
        self, path: str, messages: list[Message], reply: Reply, model: Model | None
    ) -> Candidate:
        try:
            return await self.candidate_in(reply)
        except ReplyError as problem:
            if not ((text := reply_text(reply)).strip() and self.affords(1)):
                raise
            value = await self._ask_again(path, messages, text, problem, model)
        return Candidate(f"{text}\n\nAnswer: {shown(value)}", value, reply.thinking, cut_off=reply.cut_off)

    async def _ask_again(
        self, path: str, messages: list[Message], text: str, problem: ReplyError, model: Model | None
    ) -> Any:
        again = messages + prompt(
            "reasoning/again",
            reply=text,
            wanted=self.form.wanted,
            problem=problem.args[0],
            is_json=self.form.name == "json",
        )
        limit: dict[str, Any] = {} if self.form.name == "json" else {"max_tokens": 60}
        reply = await self.say(f"{path}/again", again, model=model, shape=self.shape, temperature=0, **limit)
        if reply.cut_off:
            raise problem
        return self.form.read(reply.text)

    def model_for(self, role: Role, messages: list[Message]) -> Model:
        roles: list[Role] = ["vision", role] if any(each.get("images") for each in messages) else [role]
        own = (model for each in roles if (model := self.engine.model_for(each)) is not self.engine.model)
        return next(own, self.model)

    def _recent_notes(self) -> dict[str, str]:
        """Each note gets an equal share of the room, so that a long run does not outgrow the context."""
        share = _NOTES_CHARACTERS[self.is_small] // max(1, len(self.notes))
        return {title: shorten(text, share) for title, text in self.notes.items() if text}

    def _pass_on(self, path: str, kind: Literal["answer", "draft"], delta: Delta) -> None:
        if kind == "answer" and not delta.thinking:
            self.committed += delta.text
        self.run.signal(Streamed(path, "thinking" if delta.thinking else kind, delta.text))
