"""Code that is there more than once, also where its variables and values differ."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from deepthink.agent.code.languages import kinds, language_of, line_of, parsed
from deepthink.agent.code.project import Project
from deepthink.agent.code.sources import code_in
from deepthink.agent.code.wording import section, some
from deepthink.engine.text import counted

_WINDOW = 50
_FEWEST_LINES = 5
# A table of data repeats a few kinds of token.
_FEWEST_KINDS = 14
_MOST_TOKENS = 3_000_000
_SKIPPED = kinds(
    """comment line_comment block_comment import_statement import_from_statement import_declaration
    use_declaration preproc_include"""
)
_VALUES = kinds(
    """string template_string interpreted_string_literal raw_string_literal string_literal number integer
    float int_literal integer_literal float_literal number_literal decimal_integer_literal"""
)


@dataclass
class _Tokens:
    """`shapes` are the same for every variable and for every value; `texts` are not. Both are hashes."""

    place: Path
    shapes: list[int] = field(default_factory=list)
    texts: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class _Stretch:
    place: Path
    line: int
    end: int
    text: int


def duplication(project: Project, limit: int) -> list[str]:
    asked = project.asked_code()
    own = [place for place in asked if not project.is_test(place)] or list(asked)
    files, total = [], 0
    for place in own:
        if total < _MOST_TOKENS:
            files.append(_tokens(place))
            total += len(files[-1].shapes)
    groups: dict[_Stretch, list[_Stretch]] = defaultdict(list)
    for first, copy in _pairs(files):
        groups[first].append(copy)
    rows = []
    for first, copies in sorted(
        groups.items(), key=lambda pair: -(pair[0].end - pair[0].line) * len(pair[1])
    ):
        places = [f"{project.shown(each.place)}:{each.line}-{each.end}" for each in (first, *copies)]
        how = (
            "the same" if all(each.text == first.text for each in copies) else "alike but for names or values"
        )
        rows.append(f"{first.end - first.line + 1} lines, {how}: {some(places, 6)}")
    scope = f"{counted(len(files), 'file')}{', tests aside' * (len(own) < len(asked))}"
    title = f"{counted(len(rows), 'repeated stretch', 'repeated stretches')} in {scope}"
    return [
        *(
            section(title, rows, limit)
            or [f"No stretch of {_WINDOW} tokens and {_FEWEST_LINES} lines repeats in {scope}."]
        ),
        *[f"[{len(own) - len(files):,} more files were not compared; name a folder.]"]
        * (len(files) < len(own)),
    ]


def _tokens(place: Path) -> _Tokens:
    language, code, tokens = language_of(place), code_in(place), _Tokens(place)
    stack = [parsed(language, code)] if language and code else []
    is_member = False
    while stack:
        node = stack.pop()
        if (kind := node.type) in _SKIPPED:
            continue
        if node.child_count and kind not in _VALUES:
            stack += reversed(node.children)
            continue
        is_free = kind in _VALUES or (kind == "identifier" and not is_member)
        tokens.texts.append(hash(node.text))
        tokens.shapes.append(hash(kind == "identifier") if is_free else tokens.texts[-1])
        tokens.lines.append(line_of(node))
        is_member = kind in (".", "::")
    return tokens


def _pairs(files: list[_Tokens]) -> Iterator[tuple[_Stretch, _Stretch]]:
    """Each stretch that was seen before, as long as it can be made, with its first appearance."""
    seen: dict[int, tuple[_Tokens, int]] = {}
    for file in files:
        covered = 0
        for at in range(len(file.shapes) - _WINDOW + 1):
            window = tuple(file.shapes[at : at + _WINDOW])
            first, start = seen.setdefault(hash(window), (file, at))
            room = min(len(file.shapes) - at, at - start if first is file else len(first.shapes) - start)
            if at < covered or room < _WINDOW:
                continue
            length = next((n for n in range(room) if first.shapes[start + n] != file.shapes[at + n]), room)
            covered, copy = at + length, _stretch(file, at, max(length, 1))
            if (
                copy.end - copy.line + 1 >= _FEWEST_LINES
                and len(set(file.shapes[at:covered])) >= _FEWEST_KINDS
            ):
                yield _stretch(first, start, length), copy


def _stretch(file: _Tokens, start: int, length: int) -> _Stretch:
    text = hash(tuple(file.texts[start : start + length]))
    return _Stretch(file.place, file.lines[start], file.lines[start + length - 1], text)
