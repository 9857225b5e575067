"""A request as its separate orders, and the literal things that each names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from deepthink.agent.browsing.territory import addresses_in

QUOTED = re.compile(r"""(?s)"([^"]*)"|“([^”]*)”|```(?:\w*\n)?(.*?)```|`([^`]*)`|(?<!\w)'(.*?)'(?!\w)""")

_VERBS = (
    "create|make|write|save|store|put|add|append|replace|change|edit|update|fix|rename|move|copy|delete|remove"
    "|undo|revert|roll|flip|toss|pick|run|execute|commit|list|show|read|open|fetch|find|search|look|tell|say"
    "|summari[sz]e|explain|translate|count|remember|forget|calculate|compute|draw|check|what|how|which"
)
_BREAK = re.compile(
    r"(?:(?<=[.?!;])(?<!^\d\.)(?<!\n\d\.)\s+|\n+"
    r"|,?\s+(?:and\s+)?(?:then|afterwards|after that|finally),?\s+|,?\s+and\s+|,\s+)"
    rf"(?:(?:[-*]|\d+[.)])\s+)?(?:(?:and|then|next|now|also|finally|please),?\s+)*(?=(?:{_VERBS})\b)",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"(?:(?:please|first|now|can you|could you|would you|i want you to|i'd like you to|\d+[.)]|[-*]),?\s+)+",
    re.IGNORECASE,
)
# What follows is the content itself, however many verbs it has.
_CONTENT_FOLLOWS = re.compile(
    r"\b(?:containing|that says|saying|with the (?:text|content)s?|remember that)\b:?\s+(?!\0)"
)
# Up to the end of such a sentence, no verb is an order.
_SUPPOSING = re.compile(
    r"(?:if|unless|don['’]t|do not|never|why|what (?:happens|would|will|if)|how to|(?:is|would) it"
    r"|(?:how |what )?(?:do|can|could|may|shall|should|would) (?:i|we))\b",
    re.IGNORECASE,
)
_BEFORE_A_NAME = r"(?:(?:the|my|an?|new|empty|text|python|file|folder|directory|called|named|contents? of) )*"
_FILE_NAME = re.compile(r"[\w./~-]*\w\.[A-Za-z][A-Za-z0-9]{0,7}|[\w./~-]*[A-Za-z_][\w.-]*/")
_NO_FILES = ("e.g", "i.e", "a.m", "p.m", "u.s", "node.js", "vue.js", "next.js", "asp.net")
_MOST_CLAUSES = 8


def clauses_in(message: str) -> list[str]:
    """Nothing inside quotation marks parts two."""
    masked = _masked(message)
    content = _CONTENT_FOLLOWS.search(masked)
    clauses, start = [], 0
    for gap in list(_BREAK.finditer(masked))[: _MOST_CLAUSES - 1]:
        sentence = re.split(r"[.?!;]\s+|\n", masked[start : gap.start() + 1])[-1]
        if _SUPPOSING.match(_impolite(sentence.strip())) and not sentence.rstrip().endswith(tuple(".?!;")):
            continue
        if not (content and start <= content.start() < gap.start() and "then" not in gap[0].lower()):
            clauses.append(message[start : gap.start()])
            start = gap.end()
    return [_impolite(each.strip()) for each in (*clauses, message[start:]) if each.strip()]


@dataclass(frozen=True)
class Clause:
    """`known` are the workspace's paths, with a / after a folder. `subject` is the one that “it” means."""

    text: str
    known: Sequence[str] = ()
    subject: str | None = None

    @cached_property
    def urls(self) -> list[str]:
        return addresses_in(self.text)

    @cached_property
    def quotes(self) -> list[str]:
        """What is quoted, and is not the name of a file."""
        quoted = [
            next(part for part in match.groups() if part is not None) for match in QUOTED.finditer(self.text)
        ]
        return [each for each in quoted if not self._path(each)]

    @cached_property
    def paths(self) -> list[str]:
        """In the order of mention. A bare name stands for the only file that has it."""
        words = re.findall(rf"{QUOTED.pattern.removeprefix('(?s)')}|(\S+)", self.text)
        names = ["".join(parts).strip("()").rstrip(".,;:!?") for parts in words]
        named = [path for name in names if not addresses_in(name) and (path := self._path(name))]
        means_it = self.subject and re.search(
            r"^\w+ (?:it|that file|this file|the file)\b", self.text.lower()
        )
        return list(dict.fromkeys([*[self.subject or ""] * bool(means_it), *named]))

    @property
    def files(self) -> list[str]:
        """Those of the paths that are there."""
        return [path for path in self.paths if path in self.known and not path.endswith("/")]

    @cached_property
    def bare(self) -> str:
        """In lower case, with every literal replaced by the word for its kind."""
        words = QUOTED.sub(lambda match: "file" if self._path(match[0][1:-1]) else "text", self.text).split()
        kinds = ("url" if addresses_in(word) else "file" if self._is_a_file(word) else word for word in words)
        return " ".join(kinds).lower()

    def after(self, pattern: str) -> str | None:
        """What the clause goes on with, as it was written."""
        match = re.search(rf"(?:{pattern})[:,]?\s+(.+)", self.text, re.IGNORECASE | re.DOTALL)
        return unquoted(match[1]) if match else None

    def parts(self, pattern: str) -> list[str] | None:
        """The groups of a pattern for the whole clause, which sees what is quoted as one word."""
        match = re.fullmatch(pattern, _masked(self.text), re.IGNORECASE | re.DOTALL)
        return [self.text[slice(*span)] for span in match.regs[1:]] if match else None

    def paths_after(self, pattern: str) -> list[str]:
        """Those that come straight after these words."""
        found = re.finditer(rf"(?i)(?=(?:{pattern}) {_BEFORE_A_NAME}(\S+))", _masked(self.text))
        return list(dict.fromkeys(path for each in found if (path := self._path_at(each.span(1)))))

    @property
    def lists_files(self) -> bool:
        """As in “a.txt and b.txt”."""
        pairs = re.finditer(r"(?<!\S)(?=(\S+)(?:,| and) (\S+))", _masked(self.text))
        return any(all(self._path_at(span) in self.known for span in pair.regs[1:]) for pair in pairs)

    def _path_at(self, span: tuple[int, int]) -> str | None:
        return self._path(unquoted(self.text[slice(*span)].rstrip(".,;:!?")))

    def _is_a_file(self, word: str) -> bool:
        return bool(re.search(r"[./]\w", word) and self._path(word.rstrip(".,;:!?")))

    def _calls_a_folder(self, name: str) -> bool:
        """“Run the tests” does not mean the folder of that name."""
        pattern = rf"\b(?:in|into|to|under|folder|directory) \W?{name}\b|\b{name}\W? (?:folder|dir)"
        return bool(re.search(pattern, self.text))

    def _path(self, name: str) -> str | None:
        is_bare, name = "/" not in name, name.removeprefix("./")
        if name in self.known:
            return name
        if f"{name}/" in self.known and self._calls_a_folder(re.escape(name)):
            return f"{name}/"
        alike = [
            path for path in self.known if PurePosixPath(path).name.lower() == name.lower() and "." in name
        ]
        alike = alike or [path for path in self.known if name.isupper() and PurePosixPath(path).stem == name]
        if len(alike) == 1 and is_bare:
            return alike[0]
        return name if _FILE_NAME.fullmatch(name) and name.lower() not in _NO_FILES else None


def unquoted(text: str) -> str:
    text = text.strip()
    match = QUOTED.fullmatch(text.removesuffix("."))
    return next(part for part in match.groups() if part is not None) if match else text.removesuffix(".")


def _masked(text: str) -> str:
    return QUOTED.sub(lambda match: "\0" * len(match[0]), text)


def _impolite(text: str) -> str:
    return text[match.end() :] if (match := _POLITE.match(text)) else text
