"""The parts of an entry's Markdown that the journal itself knows: notes, links, questions and tags."""

import re
from collections.abc import Collection
from functools import cache

from deepthink.agent.journal.markup import unescape
from deepthink.engine.language import phrases, shipped
from deepthink.engine.store.words import VOWEL_SIGNS

TITLE = re.compile(r"\A\s*# +(.+)\n?")
_QUESTION = re.compile(r"^[ \t]*[-*+] \[( )\] +(.+)$", re.MULTILINE)
_CODE = (
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)"
    r"|`[^`\n]+`"
)
# `\w` leaves out combining accents, the vowel signs of many scripts, and emoji.
_SIGNS = (
    f"\u0300-\u036f{VOWEL_SIGNS}\u0900-\u0963\u0966-\u0eff\u3099\u309a"
    "\u200c\u200d\u2600-\u27bf\ufe0f\U0001f000-\U0001faff"
)
_TAG = re.compile(rf"{_CODE}|#(?<!\S#)(?P<tag>[\d/-]*+[\w{_SIGNS}][\w{_SIGNS}/-]*)", re.MULTILINE)
_NOT_PROSE = re.compile(
    r"^```mermaid(?s:.*?)^```|^(?:```|~~~).*|!\[[^\]\n]*\]\([^)\n]*\)|\[\^\w+\]:?"
    r"|\[(?P<label>(?:\\.|[^\[\]\\\n])*)\]\([^\s)]*\)|^(?:#{1,6} |> ?|[-*+] (?:\[.\] )?|[|: -]{3,}$)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])|\*\*|`|^\*|\*$",
    re.MULTILINE,
)


def heading(name: str, language: str) -> str:
    return f"## {phrases(language, 'journal')[name]}"


def notes_start(body: str, kind: str) -> tuple[int, int] | None:
    """Where the user's own part begins, with and without its heading. It runs to the end of the file."""
    if kind == "note":
        title = TITLE.match(body)
        return (title.end(), title.end()) if title else (0, 0)
    found = _headed("my_notes", "").search(body)
    return found.span() if found else None


def without_notes(body: str, kind: str) -> tuple[str, str]:
    """What the entry says, less its links to related ones; and the user's notes."""
    start, end = notes_start(body, kind) or (len(body), len(body))
    return related_links().sub("", body[:start]).strip(), body[end:].strip("\n").rstrip()


def without_notes_heading(body: str) -> str:
    """For what a model or a page wrote, where that heading would make all the rest the user's own."""
    return _headed("my_notes", "").sub(r"#\g<0>", body)


def related_links() -> re.Pattern[str]:
    return _headed("related", r"\n*(?:- \[.*\]\(\S+\)(?:\n|\Z))+\n?")


def questions_in(text: str, notes: str) -> list[str]:
    """Unticked boxes. Among the user's own, only those that ask something: the rest are chores."""
    own = [match[2] for match in _QUESTION.finditer(notes) if match[2].rstrip().endswith(("?", "？"))]
    return [unescape(each.strip()) for each in [*(match[2] for match in _QUESTION.finditer(text)), *own]]


def with_tick(text: str, question: str, done: bool) -> str:
    for box in re.finditer(r"(?m)^[ \t]*[-*+] \[([ xX])\] +(.+)$", text):
        if unescape(box[2].strip()) == question and (box[1] == " ") == done:
            return text[: box.start(1)] + ("x" if done else " ") + text[box.end(1) :]
    return text


def as_tag(typed: str) -> str:
    return "-".join(typed.lstrip("# ").split())


def inline_tags(body: str) -> list[str]:
    return [match["tag"] for match in _TAG.finditer(body) if match["tag"]] if "#" in body else []


def without_inline_tags(body: str, folded: Collection[str]) -> str:
    """The word stays, since it may be part of a sentence."""
    return _TAG.sub(lambda match: tag if (tag := match["tag"] or "").casefold() in folded else match[0], body)


def prose_of(markdown: str) -> str:
    """The words that a reader sees, a paragraph to a line."""
    plain = _NOT_PROSE.sub(lambda match: unescape(match["label"] or "") or match["escaped"] or "", markdown)
    return "\n".join(filter(None, map(str.strip, plain.split("\n"))))


@cache
def _headed(name: str, rest: str) -> re.Pattern[str]:
    headings = "|".join(re.escape(heading(name, language)) for language in shipped())
    return re.compile(rf"^(?:{headings})[ \t]*(?:\n|\Z){rest}", re.MULTILINE | re.IGNORECASE)
