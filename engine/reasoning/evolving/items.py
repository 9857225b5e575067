"""Questions with answers that code can check: the shipped ones, or those of the user's CSV or JSONL file."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

from pydantic import BaseModel

from deepthink import resources
from deepthink.engine.documents.records import records_in
from deepthink.engine.errors import InputError, ReplyError
from deepthink.engine.reasoning.answers import AnswerType, shown, truth_of
from deepthink.engine.reasoning.likeness import are_alike
from deepthink.engine.text import counted, one_line, storable

_QUESTION = ("question", "prompt", "input", "problem")
_ANSWER = ("answer", "target", "expected", "output")
_FEWEST = 4
_LONGEST_ANSWER = 200
_NUMBER = re.compile(r"[-+−]?(\d+|\d{1,3}(,\d{2,3})*,\d{3})(\.\d+)?")
_CHOICE = re.compile(r"[(\[]?([a-z])[)\]]?")
_DECIMAL_COMMA = re.compile(r"[-+−]?(\d+,(\d\d?|\d{4,})|0,\d+)")


class Item(BaseModel):
    question: str
    answer: str

    @property
    def form(self) -> AnswerType:
        if _NUMBER.fullmatch(self.answer):
            return AnswerType("double")
        is_truth = self.answer.isalpha() and truth_of(self.answer) is not None
        return AnswerType("boolean" if is_truth else "string")

    def is_answered_by(self, reply: str) -> bool:
        with suppress(ReplyError):
            if _bare(AnswerType("string").read(reply)) == _bare(self.answer):
                return True
        # A float cannot hold a long whole number.
        is_whole = self.form.name == "double" and not self.answer.partition(".")[2].strip("0")
        try:
            return are_alike((AnswerType("integer") if is_whole else self.form).read(reply), self.answer)
        except ReplyError:
            return False


class Split(BaseModel):
    training: list[Item]
    held_out: list[Item]


def items_in(path: Path | None) -> list[Item]:
    """A question that stands twice counts once, so that it cannot be both trained on and held out."""
    path = path or resources.FOLDER / "evolving" / "questions.jsonl"
    items: dict[str, Item] = {}
    for place, item in _items(path):
        earlier = items.setdefault(one_line(item.question).casefold(), item)
        if not are_alike(earlier.answer, item.answer):
            raise InputError(f"{place} gives an earlier question another answer; keep one of the two.")
    if len(items) < _FEWEST:
        raise InputError(
            f"{path} has {counted(len(items), 'question')}; give at least {_FEWEST}, so some can be held out."
        )
    return list(items.values())


def split(items: Sequence[Item], training: int, held_out: int, seed: int) -> Split:
    """Too few items are shared out in the same proportion."""
    if (wanted := training + held_out) > len(items):
        held_out = min(held_out, max(1, len(items) * held_out // wanted))
        training = len(items) - held_out
    chosen = Random(seed).sample(items, training + held_out)
    return Split(training=chosen[:training], held_out=chosen[training:])


def _bare(answer: str) -> str:
    """Without the spaces around a list's commas, or the brackets around the letter of a choice."""
    said = re.sub(" ?, ?", ",", one_line(answer).casefold()).removesuffix(".")
    return choice[1] if (choice := _CHOICE.fullmatch(said)) else said


def _items(path: Path) -> Iterator[tuple[str, Item]]:
    for place, record in records_in(path):
        question, answer = (_field(record, names, place) for names in (_QUESTION, _ANSWER))
        if len(answer) > _LONGEST_ANSWER:
            raise InputError(f"{place} has an answer too long to check; give the final answer alone.")
        if _DECIMAL_COMMA.fullmatch(answer):
            answer = answer.replace(",", ".")
        yield place, Item(question=question, answer=answer)


def _field(record: Mapping[str, Any], names: Sequence[str], place: str) -> str:
    value = next((record[name] for name in names if record.get(name) not in (None, "")), "")
    if not (text := storable(shown(value)).strip()):
        raise InputError(f"{place} has no {names[0]}; give one under {json.dumps(names[0])}.")
    return text
