"""Finding TeX in Markdown. A dollar sign is money unless what it encloses looks like a formula."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

_CLOSERS = {"$$": "$$", r"\[": r"\]"}
_MOST_LINES = 60
_INLINE = re.compile(
    r"""\$\$(?P<display>.{1,2000}?)\$\$
    | \\\[(?P<bracketed>.{1,2000}?)\\\]
    | \\\((?P<round>.{1,2000}?)\\\)
    | (?<![A-Za-z0-9])\$(?P<tight>(?!\s)(?:\\.|[^$\\`\n]){1,500})(?<!\s)\$(?![0-9A-Za-z{(])
    | (?<![0-9])\$[ ](?P<spaced>(?:\\.|[^$\\`\n]){1,500})[ ]\$(?![ ]?[0-9])""",
    re.VERBOSE | re.DOTALL,
)
_MATHEMATICAL = re.compile(r"\\[A-Za-z]|[=^+]|(?<!\\)_")
_WORD = re.compile(r"[^\W\d_]{3}")


def find_maths(parser: MarkdownIt) -> None:
    """Adds tokens of the type `maths`. Their `markup` is the source, and their `info` may be `display`."""
    parser.inline.ruler.before("escape", "maths", _inline)
    parser.block.ruler.before("fence", "maths", _block, {"alt": ["paragraph", "blockquote", "list"]})


def _inline(state: StateInline, silent: bool) -> bool:
    match = _INLINE.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    form = str(match.lastgroup)
    tex = match[form].strip()
    # `\[` is also how Markdown writes a plain bracket, and some languages put a space before a dollar sign.
    is_doubtful = form == "bracketed" or (form == "spaced" and _WORD.search(tex))
    if not tex or (is_doubtful and not _MATHEMATICAL.search(tex)):
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup = tex, match[0]
        token.info = "display" if form in ("display", "bracketed") else ""
    state.pos = match.end()
    return True


def _block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, which might otherwise be taken for a list or a heading."""
    start = state.bMarks[first] + state.tShift[first]
    closer = _CLOSERS.get(state.src[start : start + 2])
    if closer is None:
        return False
    for last in range(first, min(end, first + _MOST_LINES)):
        source = state.getLines(first, last + 1, state.blkIndent, False).strip()
        tex, closed, rest = source[2:].partition(closer)
        if closed or state.isEmpty(last):
            break
    if not closed or rest or not tex.strip():
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup, token.info = tex.strip(), source, "display"
        state.line = last + 1
        token.map = [first, state.line]
    return True
