"""What changes on a page without the page saying anything new: date stamps, counters and adverts."""

import re
import unicodedata
from collections.abc import Set
from operator import itemgetter

from deepthink.agent.schedule.watch.pieces import Piece
from deepthink.engine.evidence.words import phrases_in
from deepthink.engine.language import in_any_language
from deepthink.engine.text import CURRENCY_SIGNS

# Ticks, crosses, stars and coloured dots, which often are all that shows a status.
_PICTOGRAPHS = "\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff"
# As in the grade AA+, or in C#.
SUFFIX = re.compile(r"(?<=\w)[-+−–#]++(?!\w)")
_TOKEN = re.compile(
    rf"(?<!\w)[-−](?=\d)|\d+(?:[.,:]\d+)*|\w+|{SUFFIX.pattern}|[{CURRENCY_SIGNS}%<>≤≥{_PICTOGRAPHS}]"
)
_NO_PRICE = rf"(?<![{CURRENCY_SIGNS}\d.,])(?<![{CURRENCY_SIGNS}] )"
_COUNT = (
    rf"{_NO_PRICE}#?\d[\d.,]*+(?: \d{{3}})*+[km]?\+?(?! ?(?:[{CURRENCY_SIGNS}]|eur|usd|gbp|dollar|pound))"
)
_YEAR_OR_DELAY = re.compile(rf"{_NO_PRICE}\b(?:20\d\d|\d[\d.]* ?(?:ms|s|seconds))\b")
_COPYRIGHT = re.compile(r"©|\bcopyright\b")
# Such as "on", "um" or "a las". What is "updated to" a date is no stamp.
_SMALL_WORDS = r"(?: (?!(?:to|auf)\b)[^\W\d]{1,3}\b){0,2}"
_LONGEST_OUTAGE = 600
_LONGEST_FIRST_OUTAGE = 200


def listed(name: str) -> frozenset[str]:
    return in_any_language(name, "watch_words")


def any_of(name: str, but: Set[str] = frozenset()) -> str:
    return "|".join(sorted(map(re.escape, listed(name) - but), key=len, reverse=True))


def date_pattern() -> re.Pattern[str]:
    """Dates and times of day, in text that is in lower case."""
    day, month = r"\d\d?(?:st|nd|rd|th|\.)?", rf"(?:{any_of('months')})\b\.?"
    forms = (
        r"\d{4}-\d\d-\d\d(?:t[\d:.+z-]+)?",
        r"\d\d?[./]\d\d?[./]\d{2,4}",
        rf"(?:{day} (?:de |of )?{month}|{month} {day}\b)(?:,? (?:de )?\d{{4}})?",
        rf"{month} (?:de )?\d{{4}}",
        r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?",
        r"\d\d? ?[ap]m",
        rf"(?:{any_of('days')})",
    )
    return re.compile(rf"\b(?:{'|'.join(forms)})(?!\w)")


class Noise:
    """What the question itself asks about, such as the number of visitors, is no noise."""

    def __init__(self, question: str) -> None:
        asked = phrases_in(question)
        self._dates = date_pattern()
        self._stamps = frozenset() if asked & listed("asking_stamps") else listed("stamps")
        stamp, date = rf"\b(?:{any_of('stamps')})\b", f"(?:{self._dates.pattern}|{_YEAR_OR_DELAY.pattern})"
        dates = rf"{date}(?:,?{_SMALL_WORDS}[ ,(|·–—-]+{date}){{0,4}}"
        after = rf"{stamp}(?: by(?: \w+){{1,3}}?)?(?: today)?{_SMALL_WORDS}\W+(?:today\W+(?:at )?)?{dates}"
        self._stamped = re.compile(rf"{after}|{dates} (?!{after}){stamp}")
        self._keeps_dates = bool(asked & listed("asking_time"))
        self._adverts = re.compile(rf"\W*(?:{any_of('adverts', but=asked)})(?:\s*$|\s*[:·|–—\])]|\s+-)")
        counters = any_of("counters", but=asked)
        # The number in "30 days for online orders" or "Comments close 5 May" counts something else.
        units = "|".join(map(any_of, ("spans", "months", "stock")))
        self._counts = re.compile(
            rf"{_COUNT}(?= (?:(?!(?:{units})\b)\w+ ){{0,2}}(?:{counters})\b)"
            rf"|\b(?:{counters})(?: \w+){{0,2}}"
            rf"(?: ?[:(] ?{_COUNT}(?!:\d| (?:{units})\b)|[ .]+{_COUNT}(?! ?[\w%]|[:/-]\d))"
            rf"|\b(?:\d+|an?) (?:{any_of('spans')}) ago\b|\b(?:vor|hace) \w+ (?:{any_of('spans')})\b"
        )
        self._counter = re.compile(rf"(?:\w+ )?(?:{counters})(?: \w+)?\W*")

    def gist(self, piece: Piece) -> str:
        """What it says, less its noise, its case and its punctuation. Empty if it says nothing."""
        if any(self._adverts.match(_folded(text)) for text in (piece.text, piece.heading)):
            return ""
        if piece.columns:
            # By name alone, so that columns with the same name or none keep their order.
            cells = sorted(piece.cells, key=itemgetter(0))
            return " | ".join(self._plain(cell, name) for name, cell in cells)
        return self._plain(piece.text, piece.label if piece.is_value else "", piece.headings)

    def is_advert_mark(self, piece: Piece) -> bool:
        """A line such as "Advertisement", which speaks of the next one."""
        return bool(self._adverts.fullmatch(_folded(piece.text)))

    def _plain(self, text: str, label: str, headings: tuple[str, ...] | None = None) -> str:
        if self._counter.fullmatch(_folded(label)) and re.fullmatch(_COUNT, _folded(text)):
            return ""
        text = self._counts.sub(" ", _folded(text))
        undated = self._dates.sub(" ", text)
        # A date that stands alone at the head of a page is that of the visit.
        is_dateline = headings is not None and len(headings) <= 1 and not label and not self._keeps_dates
        if is_dateline and undated != text and not re.search(r"\d|\w{4}", undated):
            return ""
        if self._is_stamp(text if re.search(r"\d", label) else f"{label} {text}"):
            text = self._unstamped(text, label)
        return " ".join(_TOKEN.findall(text))

    def _unstamped(self, text: str, label: str) -> str:
        """Only a date next to the stamp's word goes: "Updated: the exam is on 5 May" keeps its own."""
        if not re.search(r"\d", label) and self._is_stamp(label):
            return self._timeless(text)
        text = self._stamped.sub(lambda found: self._timeless(found[0]), text)
        return _YEAR_OR_DELAY.sub(" ", text) if _COPYRIGHT.search(text) else text

    def _timeless(self, text: str) -> str:
        return _YEAR_OR_DELAY.sub(" ", self._dates.sub(" ", text))

    def _is_stamp(self, text: str) -> bool:
        """To someone who asks for a date, "Deadline updated: 5 May" is none."""
        said = phrases_in(text)
        return bool("©" in text or said & self._stamps) and not (self._keeps_dates and said & listed("time"))


def is_outage(text: str, baseline: str | None, *, is_doubted: bool, question: str = "") -> bool:
    """Whether a page that came with no error is only a note, or an empty frame, in place of the real one.

    It `is_doubted` if its reader said that text may be missing.
    """
    if baseline is None:
        return _is_only_a_note(text.strip(), question)
    signs = (phrases_in(text[:_LONGEST_OUTAGE]) & listed("outages")) - phrases_in(baseline[:_LONGEST_OUTAGE])
    if not (signs or is_doubted or not text.strip()) or len(text) > _LONGEST_OUTAGE:
        return False
    lines = set(filter(str.strip, baseline.splitlines()))
    return len(lines & set(text.splitlines())) < len(lines) / 2


def _is_only_a_note(text: str, question: str) -> bool:
    """With nothing to compare it to, more is asked, or a small page with "Sign in" could never be watched."""
    if len(text) > _LONGEST_FIRST_OUTAGE:
        return False
    signs = (phrases_in(text) & listed("outages")) - phrases_in(question)
    return not text or len(signs) > 1 or bool(signs & phrases_in(text.partition("\n")[0]))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
