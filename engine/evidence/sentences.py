"""Cutting a text into sentences, and into the passages that can stand as quotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from deepthink.engine.evidence.words import tokens
from deepthink.engine.language import word_set

_FINISHED = re.compile(r"[.!。！।][\"'”’»)\]]*(\[\w{1,3}\])*$")
_FOOTNOTES = re.compile(r"(?:\[\w{1,3}\]\s*)+")
_SHORTEST_WORDS = 7
_LONGEST = 360


@dataclass(frozen=True)
class Passage:
    """One or two sentences. One that `leans` begins with a word such as "it" that it does not explain."""

    start: int
    end: int
    leans: bool


def sentences(text: str, language: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it."""
    import sentencex

    spans: list[tuple[int, int]] = []
    for found in sentencex.get_sentence_boundaries(language, text):
        start, end = found["start_index"], found["end_index"]
        start += len(text[start:end]) - len(text[start:end].lstrip())
        if marks := _FOOTNOTES.match(text, start, end):
            start = marks.end()
        end = start + len(text[start:end].rstrip())
        if end <= start:
            continue
        is_in_a_name = text[start - 1 : start] == "." and text[start].isalnum()
        if spans and (is_in_a_name or _is_unfinished(text[spans[-1][0] : spans[-1][1]], language)):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def passages(paragraph: str, language: str) -> Iterator[Passage]:
    """Each sentence that reads as a statement, with the one before it where it leans on that."""
    spans = sentences(paragraph, language)
    for index, (start, end) in enumerate(spans):
        leans = _leans(paragraph[start:end], language)
        if leans and index and end - spans[index - 1][0] <= _LONGEST:
            start = spans[index - 1][0]
            leans = _leans(paragraph[start:end], language)
        if _is_statement(paragraph[start:end]):
            yield Passage(start, end, leans)


def _is_unfinished(sentence: str, language: str) -> bool:
    last = sentence.rpartition(" ")[2].lstrip("(").casefold()
    open_bracket = sentence.count("(") > sentence.count(")") and len(sentence) < _LONGEST
    return last in word_set(language, "abbreviations") or open_bracket


def _leans(sentence: str, language: str) -> bool:
    words = [word.casefold() for word in tokens(sentence[:40])]
    return not word_set(language, "leaning").isdisjoint({" ".join(words[:count]) for count in (1, 2, 3)})


def _is_statement(text: str) -> bool:
    letters = sum(character.isalpha() or character == " " for character in text)
    return (
        len(text) <= _LONGEST
        and bool(_FINISHED.search(text))
        and len(tokens(text)) >= _SHORTEST_WORDS
        and letters >= 0.8 * len(text)
    )
