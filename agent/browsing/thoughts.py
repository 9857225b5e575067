"""All that the explorer asks of the model. Each answer is checked, and has a fallback made by code."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, create_model, field_validator

from deepthink.agent.browsing.events import Concluded, Discovered
from deepthink.engine.errors import ReplyError
from deepthink.engine.evidence.support import Check, support
from deepthink.engine.evidence.words import terms, tokens, unknown_to
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.model import Model
from deepthink.engine.models.structured import Shape
from deepthink.engine.prompts import prompt
from deepthink.engine.runs.run import Run

_SHORT_ENOUGH = 14
_FINALISTS = 3
_MOST_KEYWORDS = 4
_MOST_QUESTIONS = 3
_LONGEST_UNUSABLE_STREAK = 3


class Curiosity(BaseModel):
    keywords: list[str]
    question: str


class Note(BaseModel):
    note: str


class Closing(BaseModel):
    title: str
    questions: list[str]


class _Pick(BaseModel):
    choice: int

    @field_validator("choice", mode="before")
    @classmethod
    def _number(cls, value: object) -> object:
        return int(value) if isinstance(value, str) and value.strip().isdecimal() else value


class Thoughts:
    def __init__(self, model: Model, encoders: Encoders, run: Run, language: str) -> None:
        self._model = model
        self._encoders = encoders
        self._run = run
        self._language = language
        self._unusable = 0

    @property
    def can_write(self) -> bool:
        return self._model.writes(self._language)

    async def ask(self, path: str, name: str, shape: type[Shape], tokens: int, **values: Any) -> Shape | None:
        """None if the model's replies cannot be used. A model that is down is an error."""
        messages = prompt(name, language=self._language, **values)
        try:
            answer = await self._model.decide(self._run, f"{path}/{name}", messages, shape, max_tokens=tokens)
        except ReplyError:
            self._unusable += 1
            if self._unusable == _LONGEST_UNUSABLE_STREAK:
                await self._run.notice("The model's replies could not be used, so code chose in its place.")
            return None
        self._unusable = 0
        return answer

    async def pick(self, path: str, wish: str, options: Sequence[str]) -> int:
        """The index of the option that the model prefers; the first, which code prefers, if it cannot say."""
        if len(options) == 1:
            return 0
        numbers: Any = Literal[tuple(range(1, len(options) + 1))]
        shape = create_model("Pick", __base__=_Pick, choice=(numbers, ...))
        picked = await self.ask(path, "pick", shape, 16, wish=wish, options=options)
        return picked.choice - 1 if picked else 0

    async def wonder(
        self, path: str, interest: str, site: str, notes: Sequence[str]
    ) -> tuple[list[str], str | None]:
        """Words that pages about an interest would use, and a question about it."""
        answer = self.can_write and await self.ask(
            path, "focus", Curiosity, 90, topic=interest, site=site, notes=notes
        )
        if not answer:
            return [], None
        keywords = [_one_line(keyword) for keyword in answer.keywords if 0 < len(tokens(keyword)) <= 4]
        questions = self._questions([answer.question], " ".join([interest, site, *notes]))
        return list(dict.fromkeys(keywords))[:_MOST_KEYWORDS], next(iter(questions), None)

    async def note(self, path: str, quote: str, language: str, draft: str = "") -> tuple[str, Check]:
        """A plain sentence that the quote supports, or else the quote itself."""
        if language != self._language:
            await self._run.notice(
                "Some pages were in another language. Their quotes stand as they are, "
                "because a translation could not be checked."
            )
            return quote, "verbatim"
        if not draft and self.can_write and len(tokens(quote)) > _SHORT_ENOUGH:
            answer = await self.ask(path, "note", Note, 70, quote=quote)
            draft = answer.note if answer else ""
        draft = _one_line(draft)
        if draft[-1:] not in ".!。" or len(draft) > len(quote) + 40:
            draft = f"{draft}." if draft[-1:].isalnum() and len(draft) < len(quote) else ""
        verdict = await support(self._encoders, draft, quote, language)
        if not verdict.supported or verdict.check == "verbatim":
            return quote, "verbatim"
        if verdict.check == "similarity":
            await self._run.notice(
                "In this language, notes were checked for numbers, names, negation and likeness to their "
                "quotes, which is weaker than the entailment check used for English."
            )
        return draft, verdict.check

    async def conclude(self, topic: str, best: Sequence[Discovered]) -> Concluded:
        notes = [discovery.note for discovery in best]
        kept = best[await self.pick("end", topic, notes[:_FINALISTS])].number
        answer = self.can_write and await self.ask("end", "closing", Closing, 130, topic=topic, notes=notes)
        if not answer:
            return Concluded(best=kept)
        known, title = " ".join([topic, *notes]), _one_line(answer.title).strip("\"“”'.")
        # A title may capitalise every word, so its words are held to the notes instead of its names.
        words = terms(title, self._language)
        foreign = set(words) - set(terms(known, self._language))
        fits = (
            0 < len(words) <= 8
            and len(foreign) <= len(words) / 4
            and not unknown_to(known, title.lower(), "en")
        )
        return Concluded(
            best=kept, title=title if fits else None, questions=self._questions(answer.questions, known)
        )

    def _questions(self, drafts: Sequence[str], known: str) -> list[str]:
        """Those that are one question, bear on what is known, and slip in no name or number."""
        kept: dict[frozenset[str], str] = {}
        for question in map(_one_line, drafts):
            is_question = re.fullmatch(r"(?:[^.!?]|\.(?! )){12,200}[?？]", question)
            words = frozenset(terms(question, self._language))
            is_related = not words.isdisjoint(terms(known, self._language))
            if is_question and is_related and not unknown_to(known, question, self._language):
                kept.setdefault(words, question)
        return list(kept.values())[:_MOST_QUESTIONS]


def _one_line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())
