"""The first-person account of an exploration, as Markdown paragraphs.

Code tells what happened, from the record. The only statements about the world are the discoveries' checked
notes, each with its footnote, so the account cannot hold a fact that they lack.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from deepthink.agent.browsing.events import Discovered
from deepthink.agent.browsing.record import Record
from deepthink.agent.browsing.site_names import short_titles
from deepthink.agent.journal.markup import escape
from deepthink.agent.journal.wording import Wording

BEST = 5
_TOLD = 7
_TOLD_IN_A_CHAPTER = 4
_PAGES_A_PARAGRAPH = 2
_NAMED = 2


def best_of(discoveries: Sequence[Discovered], count: int = BEST) -> list[Discovered]:
    """The most relevant, best first, with each further one from the same page counting for less."""
    left, taken = list(discoveries), Counter[str]()
    best: list[Discovered] = []
    while left and len(best) < count:
        best.append(max(left, key=lambda each: each.relevance - 0.08 * taken[each.url]))
        left.remove(best[-1])
        taken[best[-1].url] += 1
    return best


def cited(discovery: Discovered) -> str:
    return f"{escape(discovery.note)}[^{discovery.number}]"


class Account:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._words = Wording(record.language)
        self._parents = {page.url: page.parent for page in record.pages}
        self._titles = short_titles({page.url: page.title for page in record.pages})

    def opening(self) -> str:
        record, words = self._record, self._words
        if not record.pages:
            aim = words.say("set_out", topic=self._quoted(record.topic)) if record.topic else ""
            return f"{aim} {words.say('nothing_read')}".strip()
        if record.topic:
            sentences = [words.say("set_out", topic=self._quoted(record.topic))]
            if question := next((focus.question for focus in record.focuses[:1]), None):
                sentences.append(words.say("first_question", question=escape(question)))
        else:
            sentences = [words.say("toured" if record.toured else "set_out_freely")]
            if interests := list(dict.fromkeys(self._quoted(focus.interest) for focus in record.focuses)):
                sentences.append(words.say("drifted", interests=words.listed(interests[:BEST])))
        sentences.append(
            words.say(
                "tally" if record.discoveries else "tally_none",
                start=self._page(record.pages[0].url),
                pages=words.count("page", len(record.pages)),
                fruitful=len(record.fruitful),
            )
        )
        if record.steers:
            sentences.append(words.say("steered", text=words.listed([*map(self._quoted, record.steers[:3])])))
        return " ".join(sentences)

    def story(self) -> list[str]:
        """A short run's middle: the finds in the order they were made, and then the one that stands out."""
        discoveries, words = self._record.discoveries, self._words
        told = best_of(discoveries, _TOLD)
        chosen = self._record.conclusion and self._record.conclusion.best
        told.sort(key=lambda discovery: discovery.number != chosen)
        kept = [told.pop(0)] if len(told) > 2 else []
        paragraphs = self._journey(told, is_first=True)
        return paragraphs + [f"{words.say('stayed')} {cited(discovery)}" for discovery in kept]

    def chapters(self) -> list[tuple[str, list[str]]]:
        """A long run's middle: a heading and paragraphs for each focus that found something."""
        record, words, chapters = self._record, self._words, list[tuple[str, list[str]]]()
        ends = [focus.step for focus in record.focuses[1:]] + [len(record.steps) + 1]
        for focus, end in zip(record.focuses, ends, strict=False):
            found = [each for each in record.discoveries if focus.step < each.step <= end]
            if found:
                subject = focus.question if record.topic and focus.question else focus.interest
                heading = words.say("chapter", n=len(chapters) + 1, title=escape(subject))
                chapters.append((heading, self._journey(best_of(found, _TOLD_IN_A_CHAPTER), is_first=False)))
        return chapters

    def ending(self, questions: Sequence[str]) -> str:
        record, words, sentences = self._record, self._words, []
        stepping_stones = set(self._parents.values())
        dry = [p.url for p in record.pages[1:] if p.url not in record.fruitful | stepping_stones]
        if dry and record.discoveries:
            sentences.append(words.say("dead_ends", pages=words.listed([*map(self._page, dry[:_NAMED])])))
        failed = {step.arguments["url"] for step in record.steps if step.action == "open" and not step.ok}
        if failed := failed - set(self._parents):
            sentences.append(words.say("failures", pages=words.count("page", len(failed))))
        if record.status in ("stopped", "interrupted", "failed", "running"):
            sentences.append(words.say(record.status, error=escape(record.error or "")))
        if questions and record.status != "running":
            sentences.append(words.say("wonder", question=escape(questions[0])))
        return " ".join(sentences)

    def _journey(self, told: Sequence[Discovered], *, is_first: bool) -> list[str]:
        in_order = sorted(told, key=lambda discovery: discovery.number)
        stops, previous = list[str](), None
        for url, found in groupby(in_order, key=lambda discovery: discovery.url):
            arrival = self._arrival(url, previous, len(stops), is_first=is_first and not stops)
            stops.append(" ".join([arrival, *map(cited, found)]))
            previous = url
        return [
            " ".join(stops[at : at + _PAGES_A_PARAGRAPH]) for at in range(0, len(stops), _PAGES_A_PARAGRAPH)
        ]

    def _arrival(self, url: str, previous: str | None, variant: int, *, is_first: bool) -> str:
        """How the page was reached, in words that the trail bears out."""
        words, page = self._words, self._page(url)
        if is_first and url == self._record.discoveries[0].url:
            before = list(self._parents).index(url) + 1
            return words.say(
                "first_find_late" if before > 3 else "first_find",
                page=page,
                pages=words.count("page", before),
            )
        if previous is None:
            return words.say("lingered", page=page)
        return words.say("followed" if self._parents[url] == previous else "turned", variant - 1, page=page)

    def _page(self, url: str) -> str:
        return self._quoted(self._titles[url])

    def _quoted(self, text: str) -> str:
        return self._words.quoted(escape(text))
