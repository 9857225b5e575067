"""Trying a system prompt on items, and drawing a lesson from those that it got wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from random import Random

from pydantic import BaseModel

from deepthink.engine.evidence.words import names, numbers
from deepthink.engine.prompts import Message, prompt
from deepthink.engine.reasoning.deep.crew import Crew
from deepthink.engine.reasoning.deep.events import Critiqued
from deepthink.engine.reasoning.deep.refusals import Refusals
from deepthink.engine.reasoning.evolving.items import Item
from deepthink.engine.reasoning.several import together
from deepthink.engine.text import one_line, shorten

FAILURES_SHOWN = 2
SHOWN_CHARACTERS = 600

_LESSON_WORDS = range(4, 41)


class Lesson(BaseModel):
    rule: str


@dataclass(frozen=True)
class Trial:
    """`failures` are the items that were missed, each with the reply, or None if it was refused."""

    items: int
    failures: list[tuple[Item, str | None]]

    @property
    def accuracy(self) -> Fraction:
        return Fraction(self.items - len(self.failures), self.items)

    def __str__(self) -> str:
        return f"{self.items - len(self.failures)} of {self.items}"


def under(system: str, messages: Sequence[Message]) -> list[Message]:
    """With `system` before any system prompt that is already there."""
    own = [each["content"] for each in messages if each["role"] == "system"]
    content = "\n\n".join(filter(None, [system, *own]))
    turns = [each for each in messages if each["role"] != "system"]
    return [Message(role="system", content=content), *turns] if content else turns


def scoring(crew: Crew) -> Refusals:
    """For all the prompts that are tried at once."""
    return Refusals(crew, "counts as a wrong item")


async def tried(
    crew: Crew, refusals: Refusals, path: str, id: str, system: str, items: Sequence[Item], *, on: str
) -> Trial:
    async def reply_to(number: int, item: Item) -> str | None:
        asking = under(system, prompt("evolving/item", question=item.question, wanted=item.form.wanted))
        reply = await refusals.say("solver", f"{path}/item{number}", asking, temperature=0)
        if reply is None:
            return None
        # The last number of unfinished work is no answer, even where it happens to be the right one.
        return "" if reply.cut_off else reply.text

    replies = await together(reply_to(number, item) for number, item in enumerate(items, 1))
    pairs = zip(items, replies, strict=True)
    trial = Trial(
        len(items), [(item, reply) for item, reply in pairs if not item.is_answered_by(reply or "")]
    )
    missed = (
        f"- {shorten(one_line(item.question), 120)} Expected {item.answer}, but {_gist(reply)}"
        for item, reply in trial.failures
    )
    text = "\n".join([f"Right on {trial} {on} items.", *missed])
    await crew.tell(Critiqued(path=path, id=id, by="code", text=text))
    return trial


async def lesson_from(
    crew: Crew, refusals: Refusals, path: str, system: str, trial: Trial, random: Random
) -> str | None:
    """A rule that holds a problem's own numbers or names would only learn the answers, and is refused."""
    # An item that the server refused teaches nothing, and would be refused here too.
    answered = [(item, reply) for item, reply in trial.failures if reply is not None]
    failures = random.sample(answered, min(FAILURES_SHOWN, len(answered)))
    shown = [
        {
            "question": shorten(item.question, SHOWN_CHARACTERS),
            "reply": reply[-SHOWN_CHARACTERS:] or "(nothing that ended in an answer)",
            "answer": item.answer,
        }
        for item, reply in failures
    ]
    asking = prompt("evolving/reflect", instructions=system, failures=shown)
    deciding = partial(crew.decide, "reflector", path, asking, Lesson)
    if not failures or (lesson := await refusals.attempt(path, asking, deciding)) is None:
        return None
    rule, own = one_line(lesson.rule), " ".join(f"{item.question} {item.answer}" for item, _ in failures)
    is_general = not (numbers(rule, "en") & numbers(own, "en") or _named(rule) & _named(own))
    return rule if is_general and len(rule.split()) in _LESSON_WORDS and rule not in system else None


def _named(text: str) -> set[str]:
    return names(text.partition(" ")[2], "en")


def _gist(reply: str | None) -> str:
    if reply is None:
        return "the request was refused."
    return f"it ended “{one_line(reply)[-60:]}”" if reply.strip() else "it was empty or cut off."
