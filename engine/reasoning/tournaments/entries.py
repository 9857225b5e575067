"""Candidates as they enter a tournament, with what code can tell of them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from deepthink.engine.errors import ReplyError
from deepthink.engine.models.calls import Reply
from deepthink.engine.prompts import Message
from deepthink.engine.reasoning.deep.crew import Crew, reply_tokens
from deepthink.engine.reasoning.deep.events import Critiqued, Entered
from deepthink.engine.reasoning.deep.refusals import Refusals
from deepthink.engine.reasoning.deep.room import Cut
from deepthink.engine.reasoning.replies import reply_text
from deepthink.engine.reasoning.thinking import Candidate
from deepthink.engine.reasoning.tournaments.trials import Tests, Trial

# Every text in a prompt gets as much room as any other, and so many shares keep a few sentences of each.
TEXT_SHARES = 8
_TEMPERATURE = 1.0
_SEEDS = 2**31


@dataclass(frozen=True)
class Entry:
    """A `flaw` makes it no answer at all."""

    id: str
    candidate: Candidate
    trial: Trial | None = None
    flaw: str = ""

    @property
    def text(self) -> str:
        return self.candidate.text.strip()

    @property
    def merit(self) -> tuple[bool, int, bool]:
        """What code has found. Only between equals in this is a judge needed."""
        return (
            (not self.flaw, self.trial.passed, self.trial.is_clean)
            if self.trial
            else (not self.flaw, 0, False)
        )

    @property
    def findings(self) -> str:
        return self.flaw or str(self.trial or "")


class Nursery:
    """Writes candidates, tests them and tells of them. `best` is the first with the most merit so far.

    With the `refusals` of its round, a candidate whose request is refused is only a flawed one.
    """

    def __init__(self, crew: Crew, tests: Tests | None, seed: int) -> None:
        self.tests = tests
        self.best: Entry | None = None
        self._crew = crew
        self._thinking = crew.thinking
        self._seed = seed

    async def sample(self, number: int, refusals: Refusals | None = None) -> Entry:
        messages = self._thinking.asking("answer", ending=self._thinking.ending)
        candidate, flaw = await self._write("sampler", f"gen0/c{number}", messages, number, refusals)
        entered = Entered(id=f"c{number}", kind="answer", generation=0, text=candidate.text, origin="sampled")
        return await self.enter(entered, candidate, flaw)

    async def rewrite(
        self,
        parent: Entry,
        critiques: list[str],
        number: int,
        generation: int,
        refusals: Refusals | None = None,
    ) -> Entry:
        rubric = self._thinking.options.tournament.rubric
        findings = "" if parent.trial and parent.trial.is_clean else parent.findings

        def render(cut: Cut) -> list[Message]:
            return self._thinking.asking(
                "tournament_rewrite",
                draft=cut(parent.text, TEXT_SHARES),
                findings=findings,
                critiques=[cut(each, TEXT_SHARES) for each in dict.fromkeys(critiques)],
                rubric=rubric,
                ending=self._thinking.ending,
            )

        messages = await self._crew.fitted("rewriter", render, writes=self._most_tokens("rewriter"))
        written = await self._write("rewriter", f"gen{generation}/c{number}", messages, number, refusals)
        return await self._enter_child(parent, f"c{number}", generation, "rewritten", *written)

    async def polish(self, parent: Entry, number: int, generation: int) -> Entry:
        def render(cut: Cut) -> list[Message]:
            draft = cut(parent.text, TEXT_SHARES)
            return self._thinking.asking("tournament_polish", draft=draft, ending=self._thinking.ending)

        messages = await self._crew.fitted("polisher", render, writes=self._most_tokens("polisher"))
        written = await self._write("polisher", "polish", messages, number, temperature=0)
        return await self._enter_child(parent, f"c{number}", generation, "polished", *written)

    async def enter(self, entered: Entered, candidate: Candidate, flaw: str = "") -> Entry:
        thinking, path, trial = self._thinking, f"tests/{entered.id}", None
        await self._crew.tell(entered)
        if self.tests and not flaw:
            testing = partial(
                self.tests.run,
                thinking.engine.sandbox,
                candidate.text,
                candidate.value,
                report=thinking.report,
            )
            trial = await thinking.run.step(path, candidate.text, testing, Trial)
        entry = Entry(entered.id, candidate, trial, flaw)
        if entry.findings:
            is_clean = bool(trial and trial.is_clean)
            await self._crew.tell(
                Critiqued(path=path, id=entry.id, by="code", text=entry.findings, ok=is_clean)
            )
        if not flaw and (self.best is None or entry.merit > self.best.merit):
            self.best = entry
        return entry

    async def _enter_child(
        self, parent: Entry, id: str, generation: int, how: str, candidate: Candidate, flaw: str
    ) -> Entry:
        entered = Entered(
            id=id,
            kind="answer",
            generation=generation,
            text=candidate.text,
            origin=f"{how} from {parent.id}",
            parents=(parent.id,),
        )
        return await self.enter(entered, candidate, flaw)

    async def _write(
        self,
        role: str,
        path: str,
        messages: list[Message],
        number: int,
        refusals: Refusals | None = None,
        temperature: float | None = None,
    ) -> tuple[Candidate, str]:
        """Also gives its flaw, if it has one."""
        thinking, options = self._thinking, self._thinking.options
        manner: dict[str, Any] = {
            "max_tokens": self._most_tokens(role),
            "temperature": next(
                each for each in (temperature, options.temperature, _TEMPERATURE) if each is not None
            ),
            "seed": (self._seed + number) % _SEEDS,
            "shape": thinking.shape,
            "think": options.native_thinking,
        }
        is_capped = bool(options.max_tokens) or not options.native_thinking
        caller = refusals or self._crew
        reply = await caller.say(role, path, messages, is_capped=is_capped, **manner)
        if reply and reply.cut_off and not (reply.text.strip() or options.max_tokens):
            await thinking.run.notice("A model spent a whole reply on thinking, and was given more room.")
            reply = await caller.say(role, f"{path}/again", messages, **manner)
        candidate, flaw = await self._read(reply)
        if flaw:
            thinking.unusable += [path, f"{path}/again"]
        return candidate, flaw

    def _most_tokens(self, role: str) -> int:
        return reply_tokens(self._thinking.options, is_small=self._crew.model(role).is_small)

    async def _read(self, reply: Reply | None) -> tuple[Candidate, str]:
        if reply is None:
            return Candidate(""), "It is empty."
        try:
            return await self._thinking.candidate_in(reply), ""
        except ReplyError:
            text = reply_text(reply)
        if not text.strip():
            return Candidate(""), "It is empty."
        if reply.cut_off:
            return Candidate(text), "It was cut off before its answer, and must be shorter."
        wanted = self._thinking.form.wanted
        return Candidate(text), f"It does not end with the answer that is wanted: {wanted}."
