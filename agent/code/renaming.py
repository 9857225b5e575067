"""Planning a rename: the new content of each file, or the reason why there can be none."""

import keyword
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from deepthink.agent.code.hazards import hazards_of
from deepthink.agent.code.index import Index
from deepthink.agent.code.languages import Language, grammar_of, language_of, parsed
from deepthink.agent.code.meanings import OUTSIDE, Meaning, Usage
from deepthink.agent.code.occurrences import Occurrence, word
from deepthink.agent.code.project import Project, family_of
from deepthink.agent.code.scopes import WHOLE_FILE, is_in
from deepthink.agent.code.sources import bytes_of, text_in
from deepthink.agent.code.symbols import chosen, located, split_name
from deepthink.agent.code.wording import section
from deepthink.agent.workspace.texts import Text
from deepthink.engine.errors import ToolError
from deepthink.engine.text import counted, one_line, shorten

Unsure = Literal["stop", "rename", "leave"]

_MOST_SHOWN = 25
_HAZARDS = "It may also be reached in ways that no rename changes, which you would have to mend"
# Words that a grammar knows, and that may be names all the same.
_SOFT_KEYWORDS = """get set of from as async target meta type module namespace declare global require any
    number string boolean symbol object unknown never is using default union open record to with item block
    path ident expr stmt pat ty vis literal lifetime tt raw final override requires exports provides uses"""


@dataclass(frozen=True)
class Rename:
    """`path` and `line` say which one is meant. `skip` has places to leave, as `file` or `file:line`."""

    name: str
    to: str
    path: str = "."
    line: int | None = None
    unsure: Unsure = "stop"
    skip: tuple[str, ...] = ()


@dataclass
class Plan:
    """`contents` has each file's bytes before and after, with None for no file."""

    contents: dict[str, tuple[bytes | None, bytes | None]] = field(default_factory=dict)
    places: int = 0
    notes: list[str] = field(default_factory=list)


def planned(index: Index, rename: Rename) -> Plan:
    project = Project(index, rename.path)
    owner, name = split_name(rename.name)
    usage = Usage(project, name)
    meaning = _meant(usage, owner, rename.line)
    sure, doubtful = usage.of(meaning), usage.doubtful(meaning)
    to = _checked(rename.to, name, sure[0], meaning)
    doubtful = [each for each in doubtful if not _is_skipped(project, each, rename.skip)]
    hazards = hazards_of(usage, meaning)
    if (doubtful or hazards) and rename.unsure == "stop":
        raise ToolError(_undecided(project, name, sure, doubtful, hazards))
    changing = [each for each in sure if not _is_skipped(project, each, rename.skip)]
    changing += doubtful * (rename.unsure == "rename")
    _check_free(usage, Usage(project, to), meaning, changing)
    plan = Plan(places=len({(each.place, each.span) for each in changing}))
    by_file: dict[Path, list[Occurrence]] = defaultdict(list)
    for each in changing:
        by_file[each.place].append(each)
    for place, found in by_file.items():
        before, after = _rewritten(usage, place, found, to)
        is_class_file = place == meaning.home and place.name == f"{name}.java" and meaning.kind == "top"
        if is_class_file:
            plan.contents[str(place.with_stem(to))] = (None, after)
        plan.contents[str(place)] = (before, None if is_class_file else after)
    lines = dict.fromkeys(_left(usage, meaning, changing))
    left = section("The word is also here, and was left", [*lines], _MOST_SHOWN)
    plan.notes = [*section(_HAZARDS, hazards, _MOST_SHOWN), *left, *project.caveats()]
    return plan


def _meant(usage: Usage, owner: str, line: int | None) -> Meaning:
    project = usage.project
    found = chosen(usage, owner, line)
    if len(found) > 1:
        choices = [located(project, each) for each in found.values()]
        title = f"{len(found)} things are called {usage.name}; say which, with `path` and `line`"
        raise ToolError("\n".join(section(title, choices, _MOST_SHOWN)))
    if not found:
        where = project.shown(project.place) + (f":{line}" if line else "")
        raise ToolError(f"Nothing at “{where}” that the project defines is called so; look with code_search.")
    return next(iter(found))


def _checked(to: str, name: str, sample: Occurrence, meaning: Meaning) -> str:
    """`Class.new` is taken for `new`."""
    _, to = split_name(to)
    language = language_of(sample.place)
    assert language is not None
    if to == name:
        raise ToolError("The new name is the old one; give another.")
    is_word = (to.replace("$", "_") if language.family == "script" else to).isidentifier()
    if not is_word or (_is_keyword(language, to) and (language.family, meaning.kind) != ("script", "member")):
        raise ToolError(f"“{to}” cannot be a name in {language.name}; give another.")
    return to


def _is_keyword(language: Language, name: str) -> bool:
    if language.family == "python":
        return keyword.iskeyword(name)
    is_known = grammar_of(language).id_for_node_kind(name, False) is not None
    return (is_known and name not in _SOFT_KEYWORDS.split()) or name in ("this", "true", "false", "null")


def _is_skipped(project: Project, each: Occurrence, skip: Sequence[str]) -> bool:
    shown = project.shown(each.place)
    return not {shown, f"{shown}:{each.line}"}.isdisjoint(one.removeprefix("./") for one in skip)


def _undecided(
    project: Project, name: str, sure: list[Occurrence], doubtful: list[Occurrence], hazards: list[str]
) -> str:
    title = f"Without types, {len(doubtful)} more may or may not"
    advice = 'unsure="rename", and any that are something else in `skip`; or with ' * bool(doubtful)
    return "\n".join(
        [
            f"Nothing was changed. {name} is surely meant in {counted(len(sure), 'place')}.",
            *section(title, [located(project, each) for each in doubtful], 2 * _MOST_SHOWN),
            *section(_HAZARDS, hazards, _MOST_SHOWN),
            f'Call again with {advice}unsure="leave".',
        ]
    )


def _check_free(old: Usage, new: Usage, meaning: Meaning, changing: list[Occurrence]) -> None:
    """The new name must not meet itself: in a class, in a package, or by one binding hiding another."""
    plain = [each for each in changing if each.form == "plain" or each.scope != WHOLE_FILE]
    classes = old.classes_with(meaning) if meaning.kind == "member" else set()
    for other, own in new.meanings.items():
        is_member = own is not None and own.kind == "member" and not classes.isdisjoint(new.classes_with(own))
        is_hidden = other.form == "plain" and any(_meet(each, other) for each in plain)
        if is_member or is_hidden or (own == meaning and meaning.kind == "top"):
            raise ToolError(
                f"Nothing was changed, since {new.name} is in use there already "
                f"({located(old.project, other)}); choose another name."
            )


def _meet(one: Occurrence, other: Occurrence) -> bool:
    inner, outer = sorted((one, other), key=lambda each: each.scope[1] - each.scope[0])
    return one.place == other.place and is_in(outer.span[0], inner.scope)


def _rewritten(usage: Usage, place: Path, found: list[Occurrence], to: str) -> tuple[bytes, bytes]:
    """Every other byte stays, in the file's own encoding."""
    before, code, language = bytes_of(place), usage.code[place], language_of(place)
    file, shown = Text.of(before) if before else None, usage.project.shown(place)
    if not (before and file and language) or file.text.encode(errors="surrogateescape") != code:
        raise ToolError(f"“{shown}” changed meanwhile; try again.")
    for span, each in sorted({each.span: each for each in found}.items(), reverse=True):
        new = _template(usage, each).format(old=usage.name, new=to)
        code = code[: span[0]] + new.encode() + code[span[1] :]
    if parsed(language, code).has_error and not usage.project.code[place].flaw:
        raise ToolError(f"Nothing was changed, since “{shown}” would no longer parse; choose another name.")
    try:
        return before, file.encoded(code.decode(errors="surrogateescape"))
    except UnicodeError:
        raise ToolError(
            f"“{shown}” is in {file.encoding}, which cannot hold that name; use another."
        ) from None


def _template(usage: Usage, each: Occurrence) -> str:
    """A library's name that the project gives a fallback for is imported under the new name."""
    if each.module is not None and each.binding and usage.source_of(each) == OUTSIDE:
        return "{old} as {new}" if family_of(each.place) == "python" else "{old}: {new}"
    return each.template


def _left(usage: Usage, meaning: Meaning, changing: list[Occurrence]) -> Iterator[str]:
    """Comments, strings, documents and whatever is of unknown meaning. A local's reach is its scope."""
    project, pattern = usage.project, word(usage.name)
    yield from (located(project, each) for each in usage.open_keywords(meaning) if each not in changing)
    known = {each for each, own in usage.meanings.items() if own and own != meaning}
    settled = Counter(at[:2] for at in {(e.place, e.line, e.span) for e in (*changing, *known)})
    for place in [meaning.home] if meaning.kind == "local" and meaning.home else project.files:
        text = text_in(place) or ""
        start = 0
        for number, line in enumerate(
            text.encode(errors="replace").split(b"\n") if usage.name in text else (), 1
        ):
            is_near = meaning.kind != "local" or any(is_in(start, each.scope) for each in changing[:1])
            if is_near and len(pattern.findall(line)) > settled[place, number]:
                words = one_line(line.decode(errors="replace"))
                yield f"{project.shown(place)}:{number} {shorten(words, 120)}"
            start += len(line) + 1
