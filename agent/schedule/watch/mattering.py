"""Which of a page's changes matter to the user's question. In doubt a change is told."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from itertools import islice

from deepthink.agent.schedule.watch.changes import Change, changes_between
from deepthink.agent.schedule.watch.noise import SUFFIX, any_of, date_pattern, listed
from deepthink.agent.schedule.watch.pieces import Piece, pieces_of
from deepthink.engine.core import Deepthink
from deepthink.engine.evidence.ranking import Query, Ranker
from deepthink.engine.evidence.words import names, numbers, phrases_in, terms
from deepthink.engine.language import plain_language
from deepthink.engine.progress import Report
from deepthink.engine.text import CURRENCY_SIGNS

_ASPECTS = ("money", "time", "stock")
_MOST_JUDGED = 300
_MOST_OF_THE_WORDS = 0.66
_ANSWERS = 0.0
_ALIKE = 0.28
_SOMEWHAT_ALIKE = 0.15
_SAYS_THE_SAME = 0.9


class Question:
    """`aspects` are the kinds of value that it asks for, and `subject` the stems of its other words."""

    def __init__(self, text: str, title: str, language: str) -> None:
        said = phrases_in(text)
        self.aspects = {aspect for aspect in _ASPECTS if said & listed(f"asking_{aspect}")}
        self.is_compound = bool(said & listed("joiners"))
        self.text = re.sub(rf"\b(?:{any_of('asking')})\b", " ", text, flags=re.IGNORECASE)
        named = " ".join(word for aspect in _ASPECTS for word in said & listed(f"asking_{aspect}"))
        self.subject = set(terms(self.text, language)) - set(terms(named, language))
        self._language = language
        self._dates = date_pattern()
        self.in_title = self.covered_by(title)

    def covered_by(self, *texts: str) -> frozenset[str]:
        """Outside English a stem may be part of a compound."""
        stems = set(terms(" ".join(texts), self._language))
        whole = " ".join(stems) if self._language != "en" else ""
        return frozenset(term for term in self.subject if term in stems or (len(term) > 3 and term in whole))

    def about(self, *pieces: Piece) -> frozenset[str]:
        return self.in_title | self.covered_by(
            *(text for each in pieces for text in (each.wording, *each.place))
        )

    @property
    def query(self) -> Query:
        """Without the page's own name, to which most of the page is alike."""
        return Query(" ".join(self.text.split())).without(
            lambda word: bool(self.covered_by(word) & self.in_title)
        )

    def is_asked_for(self, text: str) -> bool:
        """Whether the text holds a value of a kind that the question asks for."""
        said, text = phrases_in(text), text.casefold()
        shown = {aspect for aspect in self.aspects if said & listed(aspect)}
        shown |= {"money"} if re.search(f"[{CURRENCY_SIGNS}]", text) else set()
        shown |= {"time"} if "time" in self.aspects and self._dates.search(text) else set()
        return bool(shown & self.aspects)


async def changes_that_matter(
    engine: Deepthink, old: str, new: str, *, title: str, question: str, language: str, report: Report
) -> tuple[list[Change], list[str]]:
    """The changes, and notices of any encoder that their judging had to do without."""
    sort = partial(_sorted_by_rules, old, new, title, question, language)
    sure, unsure = await engine.parser.call(sort, deadline=120)
    if not (unsure or (language == "en" and await asyncio.to_thread(_like_rewordings, sure))):
        return sure, []
    ranker = Ranker(engine.encoders, engine.parser)
    ranker.multilingual = language != "en" or plain_language(question) not in (None, "en")
    notices = await engine.encoders.prepare(ranker.multilingual, report)
    kept = sure + await _by_meaning(
        ranker, Question(question, title, language), unsure[:_MOST_JUDGED], language
    )
    reworded = set(await _reworded(engine, kept) if language == "en" else [])
    kept = [change for change in kept if change not in reworded]
    return sorted(kept, key=lambda change: (change.after is None, change.latest.start)), notices


def _sorted_by_rules(
    old: str, new: str, title: str, text: str, language: str
) -> tuple[list[Change], list[Change]]:
    """A worker's job: the changes that matter for sure, and those that only their meaning can decide."""
    question = Question(text, title, language)
    changes = [each for each in changes_between(old, new, text, language) if not _is_trifle(each, language)]
    if not (changes and (question.subject or question.aspects)):
        return changes, []
    pieces = [*pieces_of(old, language), *pieces_of(new, language)]
    rivals = {(_shape(piece, question), question.about(piece)) for piece in pieces}
    on_the_page = question.covered_by(old, new)
    verdicts = {
        change: _verdict(change, question, on_the_page)
        for change in changes
        if not _is_of_another(change, question, rivals)
    }
    unsure = [change for change, verdict in verdicts.items() if verdict is None]
    unsure.sort(key=lambda change: -len(question.about(change.latest)))
    return [change for change, verdict in verdicts.items() if verdict], unsure


def _is_of_another(change: Change, question: Question, rivals: set[tuple[object, frozenset[str]]]) -> bool:
    """Of two rows or prices, the question is about the one with more of its words; so too of two columns."""
    shape, about = _shape(change.latest, question), question.about(*change.sides)
    if shape and any(shape == other and about < covered for other, covered in rivals):
        return True
    named = {name for name in change.latest.columns[1:] if question.covered_by(name)}
    changed = {name for name, _ in _changed_cells(change)}
    return bool(named and changed) and not (named & changed or question.is_compound)


def _verdict(change: Change, question: Question, on_the_page: frozenset[str]) -> bool | None:
    piece, about, subject = change.latest, question.about(*change.sides), question.subject
    own = question.covered_by(*(side.wording for side in change.sides))
    if question.is_asked_for(_changed_part(change)):
        return (piece.is_short and on_the_page <= about) or len(about) >= len(subject) / 2 or None
    if question.aspects and not question.is_compound:
        # Such as "The Pro plan is no longer sold", which holds no price.
        return None if own and len(change.sides) == 1 and not piece.is_short else False
    # The page's own name says nothing of which line is meant.
    telling = (subject - question.in_title) or subject
    if telling & (question.covered_by(change.sides[0].text) ^ question.covered_by(piece.text)):
        return True  # The change is that a word of the question has come or gone.
    found = telling & (about if piece.is_short else own | question.covered_by(piece.label))
    return (bool(found) and len(found) >= _MOST_OF_THE_WORDS * len(telling)) or None


def _shape(piece: Piece, question: Question) -> object:
    """What the pieces that could be mistaken for each other have in common."""
    return piece.columns or (piece.is_short and question.is_asked_for(piece.text))


def _changed_cells(change: Change) -> set[tuple[str, str]]:
    return set(change.sides[0].cells) ^ set(change.latest.cells)


def _changed_part(change: Change) -> str:
    if change.latest.columns and (cells := _changed_cells(change)):
        # A row's first cell may be what names its values.
        return " ".join([change.latest.cells[0][1], *map(" ".join, sorted(cells))])
    return " ".join(f"{side.label * side.is_short} {side.wording}" for side in change.sides)


def _is_trifle(change: Change, language: str) -> bool:
    """Only small words differ, and none that could turn the sense."""
    if not (change.before and change.after) or change.after.is_short:
        return False
    words = [phrases_in(side.text) for side in change.sides]
    differing = {word for word in words[0] ^ words[1] if " " not in word}
    return bool(differing) and differing <= listed("trifles") and _has_same_numbers(change, language)


def _has_same_numbers(change: Change, language: str) -> bool:
    """A grade's plus or minus counts as one."""
    old, new = change.sides[0].text, change.latest.text
    return numbers(old, language) == numbers(new, language) and SUFFIX.findall(old) == SUFFIX.findall(new)


def _may_be_reworded(change: Change) -> bool:
    if len(change.sides) == 1 or change.latest.is_short or not _has_same_numbers(change, "en"):
        return False
    return names(change.sides[0].text, "en") == names(change.latest.text, "en")


def _like_rewordings(changes: Sequence[Change]) -> list[Change]:
    return list(islice(filter(_may_be_reworded, changes), _MOST_JUDGED))


async def _by_meaning(
    ranker: Ranker, question: Question, changes: list[Change], language: str
) -> list[Change]:
    sides = [(change, side) for change in changes for side in change.sides]
    texts, query = [_in_context(side) for _, side in sides], question.query
    alike = await ranker.by_meaning(query, texts) if texts else None
    if alike is None:
        return [change for change in changes if question.about(change.latest) - question.in_title]
    answers = await ranker.by_answer(query, texts, language)
    matter = {
        change
        for (change, _), likeness, answer in zip(sides, alike, answers, strict=True)
        if likeness >= _ALIKE or (answer > _ANSWERS and likeness >= _SOMEWHAT_ALIKE)
    }
    return [change for change in changes if change in matter]


def _in_context(piece: Piece) -> str:
    """The first heading is the page's, and would make every sentence seem to be about the question."""
    place = piece.place[-2:] if piece.is_short else piece.headings[1:][-1:]
    return ": ".join([*place, piece.wording])


async def _reworded(engine: Deepthink, changes: Sequence[Change]) -> list[Change]:
    """Those whose two sides each follow from the other."""
    changes = await asyncio.to_thread(_like_rewordings, changes)
    pairs = [(change.sides[0].text, change.latest.text) for change in changes]
    chances = await engine.encoders.entail([*pairs, *(pair[::-1] for pair in pairs)]) if pairs else None
    if not chances:
        return []
    both = map(min, chances[: len(pairs)], chances[len(pairs) :])
    return [change for change, chance in zip(changes, both, strict=True) if chance >= _SAYS_THE_SAME]
