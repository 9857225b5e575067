"""The parts of a reply as models write it: thinking, fences, and a final answer that is marked."""

import re

from deepthink.engine.models.calls import Reply

_FENCED = re.compile(r"```(?:([\w+-]*)[ \t]*\n)?(.*?)(?:```|\Z)", re.DOTALL)
_WORD = r"\b(?:answer|antwort|respuesta)[*_ ]*"
_BOLD_END = r"(?:[*_]+(?=\s))?"
# A model may repeat its instruction, which has the label in quotation marks.
_UNQUOTED = r'(?!["”](?!\w))'
_LABELLED = re.compile(
    rf"(?:{_WORD}(?:is ?)?[:=]{_UNQUOTED}{_BOLD_END}\s*(?:[-*] (?=\S))?|^#### (?=[-$]?\d[\d,.]* *$))(.+)",
    re.IGNORECASE | re.MULTILINE,
)
_BOXED = re.compile(r"\\boxed\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_IN_A_SENTENCE = re.compile(rf"(?<!if the )(?<!whether the ){_WORD}is\b{_BOLD_END}\s*(.+)", re.IGNORECASE)
_BRACKETED = re.compile(
    r"(?:^|(?<=[:=] )|(?<=\bis ))\[\s*([-+]?(?:[\d./]|,\d{3})+|true|false|yes|no)\s*\]\W*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_CITATIONS = re.compile(
    r"^\W*(?:sources?|references?)\b.*|(?<=[^\s:=])(?<!\bis)(?: ?\[\d{1,2}\])+(?=[.,;]|\s|\Z)",
    re.IGNORECASE | re.MULTILINE,
)
_WRAPPED = re.compile(r"(\*{1,2}|`|\"|\$)(.+?)\.?\1|“(.+?)\.?”|\\[(\[](.+)\\[)\]]")


def reply_text(reply: Reply) -> str:
    """Some models put all that they say into their thinking. Thinking that was cut off is no answer."""
    return reply.text if reply.text.strip() or reply.cut_off else reply.thinking


def without_citations(text: str) -> str:
    """Some models end sentences with “[3]”, which is no number of theirs."""
    return _CITATIONS.sub("", text)


def final_of(text: str) -> str | None:
    """What a reply marks as its final answer, if anything. A label or a box outranks a turn of phrase."""
    ranks = [(_BOXED, _LABELLED), (_IN_A_SENTENCE,), (_BRACKETED,)]
    found = ([match for pattern in rank for match in pattern.finditer(text)] for rank in ranks)
    if not (marks := next(filter(None, found), None)):
        return None
    last = max(marks, key=lambda match: match.start(1))
    said = unfenced(text[last.start(1) :]) if last[1].startswith("```") else last[1]
    said = re.sub(r"\\text(?:bf)?\{([^{}]*)\}", r"\1", said).strip().removesuffix(".")
    while wrapped := _WRAPPED.fullmatch(said):
        said = (wrapped[2] or wrapped[3] or wrapped[4]).strip()
    # A bold line that began before the mark leaves its end behind.
    return said.removesuffix("**").removesuffix(".").strip() or None


def fenced_blocks(text: str) -> list[str]:
    """The last may lack its closing fence."""
    return [content.strip("\n") for _, content in _FENCED.findall(text)]


def unfenced(text: str) -> str:
    whole = _FENCED.fullmatch(text.strip())
    return whole[2].strip() if whole and "```" not in whole[2] else text
