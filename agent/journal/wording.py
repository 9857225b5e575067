"""The sentences that code writes, in a run's language."""

from collections.abc import Sequence
from datetime import datetime

from deepthink.engine.language import phrases


class Wording:
    def __init__(self, language: str) -> None:
        self._phrases = phrases(language)

    def say(self, name: str, variant: int = 0, /, **values: object) -> str:
        phrase = self._phrases[name]
        return str((phrase[variant % len(phrase)] if isinstance(phrase, list) else phrase).format(**values))

    def count(self, name: str, number: int) -> str:
        return self.say(name, int(number != 1), n=number)

    def quoted(self, text: str) -> str:
        return self.say("quoted", text=text)

    def listed(self, items: Sequence[str]) -> str:
        *others, last = items
        return f"{', '.join(others)} {self.say('and')} {last}" if others else last

    def date(self, moment: datetime) -> str:
        return self.say("date", day=moment.day, month=self.say("months", moment.month - 1), year=moment.year)

    def focus(self, interest: str, question: str | None, pages: int, discoveries: int) -> str:
        text = self.say(
            "focus_later" if discoveries else "focus_first",
            interest=self.quoted(interest),
            pages=self.count("page", pages),
            discoveries=self.count("discovery", discoveries),
        )
        return f"{text} {self.say('focus_question', question=question)}" if question else text
