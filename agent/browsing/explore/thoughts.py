"""All that the explorer asks of the model. Each answer is checked, and has a fallback made by code."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from deepthink.agent.browsing.explore.events import Discovered
from deepthink.agent.browsing.picks import pick_among
from deepthink.agent.researching.claims import Note
from deepthink.engine.errors import ReplyError
from deepthink.engine.evidence.support import Check, keeps_order, support
from deepthink.engine.evidence.words import phrases_in, terms, tokens, unknown_to
from deepthink.engine.language import shipped, word_set
from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.model import Model
from deepthink.engine.models.structured import Shape
from deepthink.engine.prompts import prompt
from deepthink.engine.runs.run import Run
from deepthink.engine.text import one_line

_SHORT_ENOUGH = 16
_WORTH_SHORTENING = 0.85
_QUESTION = re.compile(r"(?:[^.!?;:]|\.(?! )){12,160}[?？]")
# The reranker's score for a passage that plainly answers a question.
_ANSWERS = 3.0
_MOST_KEYWORDS = 4
_MOST_QUESTIONS = 3
_LONGEST_UNUSABLE_STREAK = 3


class Curiosity(BaseModel):
    keywords: list[str]
    question: str


class Closing(BaseModel):
    questions: list[str]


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
        picked = await self.ask(path, "pick", pick_among(len(options)), 16, wish=wish, options=options)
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
        keywords = [one_line(keyword) for keyword in answer.keywords if 0 < len(tokens(keyword)) <= 4]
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
        if language not in shipped():
            await self._run.notice("Notes in this language cannot be checked, so the quotes stand alone.")
            return quote, "verbatim"
        if not draft and self.can_write and len(tokens(quote)) > _SHORT_ENOUGH:
            answer = await self.ask(path, "note", Note, 70, quote=quote)
            draft = answer.note if answer else ""
        draft = one_line(draft)
        # One that was cut off is no sentence, and one that is hardly shorter is no help.
        if not draft.rstrip(')"”').endswith((".", "!")) or len(draft) > _WORTH_SHORTENING * len(quote):
            return quote, "verbatim"
        # Small models garble who does what when they rearrange a passage or join its sentences.
        if self._model.builtin and (". " in draft or not keeps_order(draft, quote, language)):
            return quote, "verbatim"
        verdict = await support(self._encoders, draft, quote, language)
        if not verdict.supported or verdict.check == "verbatim":
            return quote, "verbatim"
        if verdict.check == "similarity":
            await self._run.notice(
                "In this language, notes were checked for numbers, names, negation and likeness to their "
                "quotes, which is weaker than the entailment check used for English."
            )
        return draft, verdict.check

    async def open_questions(self, topic: str, best: Sequence[Discovered]) -> list[str]:
        """What the best finds raise, less any question that one of them already answers."""
        notes = [discovery.note for discovery in best]
        answer = self.can_write and await self.ask("end", "closing", Closing, 110, topic=topic, notes=notes)
        questions = self._questions(answer.questions, " ".join([topic, *notes])) if answer else []
        return [question for question in questions if not await self._is_answered(question, best)]

    async def _is_answered(self, question: str, found: Sequence[Discovered]) -> bool:
        quotes = [discovery.quote for discovery in found]
        logits = await self._encoders.rerank(question, quotes) if self._language == "en" else None
        return max(logits or [0]) > _ANSWERS

    def _questions(self, drafts: Sequence[str], known: str) -> list[str]:
        """Those that bear on what is known, and slip in no name, number or premise of their own."""
        language, kept = self._language, dict[frozenset[str], str]()
        premises = word_set(language, "premises") | word_set(language, "negations")
        for question in map(one_line, drafts):
            words = frozenset(terms(question, language))
            if (
                _QUESTION.fullmatch(question)
                and not words.isdisjoint(terms(known, language))
                and premises.isdisjoint(phrases_in(question))
                and not unknown_to(known, question, language)
            ):
                kept.setdefault(words, question)
        return list(kept.values())[:_MOST_QUESTIONS]
