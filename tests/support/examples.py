"""Finding the examples in the README and the manual."""

import re
import shlex
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support.reference import DOCS, ROOT

# The reference is generated from the command line itself.
PAGES = [ROOT / "README.md", *sorted(set(DOCS.glob("*.md")) - {DOCS / "command-reference.md"})]
_PROGRAMS = ("deepthink", "packaging/start.sh")


@dataclass(frozen=True)
class Line:
    """A command, with any file that its output goes to, or variable that takes it."""

    arguments: list[str]
    file: str | None = None
    variable: str | None = None

    def __str__(self):
        return shlex.join(self.arguments)


def blocks_of(page):
    """Each with its language, which for an indented block is told from its text."""
    for token in _tokens_of(page):
        if token.type in ("fence", "code_block"):
            yield token.info or _language_of(token.content), token.content


def lines_of(page):
    for language, text in blocks_of(page):
        for line in text.replace("\\\n", " ").splitlines() if language == "sh" else ():
            yield from _commands_in(line)


def mentions_of(page):
    """The words of each command that stands in a sentence."""
    spans = (
        each for token in _tokens_of(page) for each in token.children or () if each.type == "code_inline"
    )
    return [words[1:] for each in spans if (words := each.content.split())[:1] == ["deepthink"]]


def _tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def _language_of(text):
    if text.startswith("{"):
        return "json"
    if re.match(r"\w+(,\w+)+\n", text):
        return "csv"
    return "python" if text.startswith("await ") else "sh"


def _commands_in(line):
    if not any(f"{program} " in line for program in _PROGRAMS):
        return
    if caught := re.match(r"(\w+)=\$\((.*)\)", line):
        yield Line(shlex.split(caught[2])[1:], variable=caught[1])
        return
    for part in line.split(" && "):
        words = shlex.split(part, comments=True)
        end = next((at for at, word in enumerate(words) if word in (">", "|")), len(words))
        if words[1:] and words[0] in _PROGRAMS:
            yield Line(words[1:end], file=words[end + 1] if words[end : end + 1] == [">"] else None)
