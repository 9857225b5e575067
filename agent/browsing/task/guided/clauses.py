"""One thing that a goal asks for, and what its words are good for."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile, groupby, pairwise, takewhile

from deepthink.agent.browsing.task.guided.vocabulary import LITERALS, Token, Vocabulary

SETTING_VERBS = frozenset({"enter", "choose", "untick", "use"})

PERSONAL = frozenset({"name", "firstname", "lastname", "address", "city", "postcode", "phone", "password"})


@dataclass(frozen=True)
class Clause:
    """One thing to do. Tokens before `own` only lead up to it, as in "Find the order of May and ...".

    Those from `facts` on were sentences of their own, such as "My name is Ada".

    `verb` is a class from the language's list, or "ask", "never", "unfold" (a menu on the way to an entry),
    or "" if none is known.
    """

    source: str
    words: Vocabulary
    tokens: tuple[Token, ...]
    verb: str
    head: Token | None = None
    own: int = 0
    facts: int | None = None

    @property
    def text(self) -> str:
        return self.source[self.tokens[0].start : self.tokens[-1].end]

    @property
    def deed(self) -> str:
        """The key of a verb that a button might carry, such as "delete"."""
        key = self.head.key if self.head and self.verb == "deed" else ""
        return "buy" if key == "checkout" else key

    @property
    def count(self) -> Token | None:
        """The 2 of "add 2 mugs"."""
        counts = [
            token for before, token in pairwise(self.tokens) if before == self.head and token.sort == "number"
        ]
        return counts[0] if counts and self.deed in ("add", "buy") else None

    @cached_property
    def content(self) -> list[Token]:
        """What is left without grammar. A capital makes a name of any word."""
        return [token for token in self.tokens if self._is_content(token)]

    @cached_property
    def names(self) -> list[Token]:
        """What picks out one thing among many of a kind, and so must be matched."""
        return [each for each in self.content if each.sort != "word" or self.is_name(each)]

    @cached_property
    def values(self) -> set[Token]:
        """What a deed will need for a form. Nothing is, where the deed is to delete."""
        if self.deed in ("", "delete"):
            return set()
        fields = PERSONAL | ({"username"} if self.deed in ("signin", "signup") else set())
        fields |= {"to"} if self.deed in ("send", "forward", "share") else set()
        found, is_open = set(), False
        for token in self.tokens:
            opens = token.key in fields or self.words.is_one_of("posing", token)
            is_open = opens or (is_open and token.text != "," and not self.words.is_one_of("joiners", token))
            is_a_fact = self.facts is not None and token.start >= self.facts
            if is_open or is_a_fact or token == self.count or token.sort in ("secret", "phone", "email"):
                found.add(token)
        return found

    @cached_property
    def every_key(self) -> frozenset[str]:
        return frozenset(
            key for token in self.tokens for key in (token.key, *self.words.sequence(token.text))
        )

    @cached_property
    def controls(self) -> set[str]:
        return {token.control for token in self.tokens if token.start >= self.own} - {"", "any"}

    @property
    def ordinal(self) -> int:
        return next((token.ordinal for token in self.tokens if token.ordinal), 0)

    @property
    def referred_to(self) -> list[Token]:
        """In "enter the order number in the form", the words for what the page is to supply."""
        rest = self.tokens[self.tokens.index(self.head) + 1 :] if self.head else ()
        phrase = list(takewhile(lambda token: not self.words.is_one_of("into", token), rest))
        return [token for token in phrase if token in self.content or token.ordinal]

    @property
    def query(self) -> str:
        """What a search is for."""
        if quoted := next((token for token in self.tokens if token.sort == "quoted"), None):
            return quoted.text
        own = [token for token in self.tokens if self.head and token.start > self.head.start]
        marks = [at for at, token in enumerate(own) if self.words.is_one_of("searched", token)]
        if self.head and " " not in self.head.text and marks:
            own = own[marks[0] + 1 :]
        places = [at for at, token in enumerate(own) if token.control or token.key == "shop"]
        kept = [token for token in own[: places[0] if places else None] if token in self.content]
        return self.written(kept) if kept else ""

    def with_value(self, value: str) -> "Clause":
        """With a quotation in the place of what it referred to."""
        assert self.head is not None
        at = self.tokens.index(self.head) + 1
        rest = dropwhile(lambda token: not self.words.is_one_of("into", token), self.tokens[at:])
        given = Token(value, "", "quoted", self.head.end, self.tokens[-1].end)
        return replace(self, tokens=(*self.tokens[:at], given, *rest))

    def has(self, listed: str) -> bool:
        return any(self.words.is_one_of(listed, token) for token in self.tokens)

    def is_name(self, token: Token) -> bool:
        if token.text[:1] in "@#" or any(map(str.isdigit, token.text)):
            return not token.ordinal
        if token.text == token.text.lower() or _begins(self.source, token):
            return False
        # German gives every noun a capital, but a name no article.
        before = self.source[: token.start].split()[-1:]
        return self.words.language != "de" or self.words.listed("articles").isdisjoint(before)

    def keys(self, tokens: list[Token]) -> frozenset[str]:
        each = ({t.key} if t.sort in ("word", "stop") else self.words.keys(t.text) for t in tokens)
        return frozenset().union(*each)

    def written(self, tokens: list[Token]) -> str:
        return tokens[0].text if len(tokens) == 1 else self.source[tokens[0].start : tokens[-1].end]

    def runs(self, among: list[Token]) -> list[list[Token]]:
        """Each literal by itself, and each stretch of neighbouring words."""
        grouped = groupby(self.tokens, lambda t: t in among and (t.start + 1 if t.sort in LITERALS else -1))
        return [list(run) for is_kept, run in grouped if is_kept]

    def subject(self, among: list[Token]) -> str:
        """The words that a person would search for."""
        runs = self.runs([token for token in among if not token.verb or self.is_name(token)])
        best = max(runs, key=lambda run: (sum(each in self.names for each in run), len(run)), default=None)
        return self.written(best) if best else ""

    def _is_content(self, token: Token) -> bool:
        if token.sort == "mark" or token == self.head:
            return False
        if self.verb == "ask" and token.sort != "stop":
            return not (self.words.is_one_of("asking", token) or token.control == "any")
        if token.ordinal:
            return False
        if token.sort == "stop":
            return token.text != "I" and self.is_name(token)
        if token.control:
            return self.is_name(token) and self.words.language != "de"
        return not token.verb or token.verb in ("deed", "search") or self.is_name(token)


def _begins(text: str, token: Token) -> bool:
    return re.search(r"(?:^|[.!?]\s|\n)[\s¿¡]*$", text[max(0, token.start - 6) : token.start]) is not None
