"""A page's whole text in parts that fit a prompt."""

from deepthink.agent.browsing.sight import Page
from deepthink.engine.errors import ToolError

PART_CHARACTERS = 4000


def part_of(page: Page, number: int) -> str:
    parts = _parts(page.text)
    if not parts:
        raise ToolError("The page has no text.")
    if not 1 <= number <= len(parts):
        raise ToolError(f"There is no part {number}; the page has {len(parts)}.")
    cut = " The page was too long, and is cut here." * (page.truncated and number == len(parts))
    return f"Read part {number} of {len(parts)} of “{page.title}”.{cut}\n{parts[number - 1]}"


def _parts(text: str) -> list[str]:
    """Cut at the end of a line if one is near, and else of a word."""
    parts, start = [], 0
    while start < len(text):
        end = start + PART_CHARACTERS
        if end < len(text):
            breaks = (text.rfind(sign, start + PART_CHARACTERS // 2, end) + 1 for sign in "\n ")
            end = next(filter(None, breaks), end)
        parts.append(text[start:end].strip())
        start = end
    return [part for part in parts if part]
