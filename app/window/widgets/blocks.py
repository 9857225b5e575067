"""A model's Markdown as blocks of HTML, of which only the last ones change while it grows."""

import re
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from deepthink.app.window.widgets.maths import find_maths
from deepthink.app.window.widgets.prose import markdown_parser, pieces
from deepthink.app.window.widgets.typesetting import Formula
from deepthink.engine.text import printable

# Invisible characters that begin the lines above and below a block of code.
CODE_HEAD, CODE_FOOT = "\u2063", "\u2064"
# What stands in a block's HTML for each of its formulas.
FORMULA = "<formula>"

# Those marks, and what Qt takes for the end of a paragraph, a table or a picture.
_RESERVED = re.compile(f"[{CODE_HEAD}{CODE_FOOT}\u2028\u2029\ufdd0\ufdd1\ufffc]")
_HALF_A_FENCE = re.compile(r"\n *``?\Z")
_EMPTY = re.compile(r"(?:</?(?:p|ul|ol|li|blockquote)\b[^>]*>)*")
_LINE_BREAK = re.compile(r"<br ?/?>")
_DEFINITION = re.compile(r"((async )?def \w+\(.*\).*|class \w+(\(.*\))?):\s*")


class Code(NamedTuple):
    language: str
    text: str


@dataclass(frozen=True)
class Block:
    """Each of `formulas` comes with its source. With `is_code`, the block is nothing but its one code."""

    html: str
    formulas: tuple[tuple[Formula, str], ...] = ()
    codes: tuple[Code, ...] = ()
    is_code: bool = False


class Blocks:
    """Text that only grows is not parsed again, but for its last two blocks, which may yet join."""

    def __init__(self) -> None:
        self._settled: list[Block] = []
        self._source = ""

    def of(self, markdown: str) -> list[Block]:
        if not markdown.startswith(self._source):
            self._settled, self._source = [], ""
        rest = markdown[len(self._source) :]
        parsed = list(pieces(_parser().parse(_HALF_A_FENCE.sub("", clean(rest))), -1))
        blocks = [*self._settled, *map(_block, parsed)]
        if len(parsed) > 2 and (lines := parsed[-2][0].map):
            self._source += "\n".join(rest.split("\n")[: lines[0]]) + "\n"
            self._settled = blocks[:-2]
        # Qt would give the style of an empty list or heading to the paragraph before it.
        return [block for block in blocks if not _EMPTY.fullmatch(block.html)]


def clean(text: str) -> str:
    return _RESERVED.sub("", printable(text))


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


@cache
def _parser() -> MarkdownIt:
    parser = markdown_parser()
    # Models end a line where they mean it to end.
    parser.options["breaks"] = True
    find_maths(parser)
    parser.block.ruler.before("fence", "bare_code", _bare_code, {"alt": ["paragraph"]})
    return parser


def _bare_code(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Small models often leave the fence off, and as prose Python would lose its indentation."""

    def is_indented(line: int) -> bool:
        return line < end and state.sCount[line] > state.sCount[start]

    first = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    if not (len(first) < 300 and _DEFINITION.fullmatch(first) and is_indented(start + 1)):
        return False
    if not silent:
        state.line = start + 1
        while is_indented(following := state.skipEmptyLines(state.line)):
            state.line = following + 1
        token = state.push("fence", "code", 0)
        token.info, token.map = "python", [start, state.line]
        token.content = state.getLines(start, state.line, state.sCount[start], True)
    return True


def _block(tokens: list[Token]) -> Block:
    formulas, codes = list[tuple[Formula, str]](), list[Code]()
    is_code, is_table = tokens[0].type in ("fence", "code_block"), tokens[0].type == "table_open"
    for token in (each for outer in tokens for each in (outer, *(outer.children or ()))):
        if token.type == "maths":
            formulas.append((Formula(token.content, token.info == "display"), token.markup))
            _replace(token, f'<p class="formula" align="center">{FORMULA}</p>' if token.block else FORMULA)
        elif token.type in ("fence", "code_block"):
            codes.append(code := Code("".join(token.info.split()[:1])[:30], token.content.strip("\n")))
            head = f'<p class="head">{CODE_HEAD}{escape(code.language or "text")}</p>'
            lines = f'<pre class="code">{escape(code.text)}</pre>'
            _replace(token, f'{head}{lines}<p class="foot">{CODE_FOOT}</p>')
        elif token.type == "image":
            address = escape(str(token.attrGet("src")))
            _replace(token, f'<a href="{address}">[{escape(token.content or "picture")}]</a>')
        elif token.type == "text":
            # Entities have been read by now. A cell has no other way to break a line than the tag.
            text = clean(token.content)
            _replace(token, "<br>".join(map(escape, _LINE_BREAK.split(text) if is_table else [text])))
    html = _parser().renderer.render(tokens, _parser().options, {})
    return Block(html.replace(">\n<", "><").strip(), tuple(formulas), tuple(codes), is_code)


def _replace(token: Token, html: str) -> None:
    token.type, token.content, token.children = "html_inline", html, None
