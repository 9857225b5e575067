"""The signs that a name is also reached where no rename can follow: by a string, or from a library."""

import re
from collections.abc import Iterator
from pathlib import Path

from deepthink.agent.code.languages import language_of, line_of, parsed, text_of
from deepthink.agent.code.meanings import Meaning, Usage
from deepthink.agent.code.occurrences import Occurrence, word
from deepthink.agent.code.project import family_of
from deepthink.agent.code.sources import text_in
from deepthink.agent.code.symbols import located

_SPECIAL = re.compile(r"__\w+__|constructor|toString|toJSON|valueOf|then")
# Such as "visit_" + kind, or f"do_{verb}".
_PREFIX = re.compile(r"""["'`]([A-Za-z]\w*_)(?:["'`] *\+|\$?\{|%s)""")
_SETTINGS = (".toml", ".cfg", ".ini")
# These call no method of their heirs.
_INERT = {"object", "Object", "ABC", "Generic", "Protocol", "NamedTuple", "Enum", "Exception", "Error"}


def hazards_of(usage: Usage, meaning: Meaning) -> list[str]:
    """Each as a line for the caller."""
    if meaning.kind == "local":
        return []
    first = usage.definitions()[meaning]
    return [*_from_outside(usage, meaning, first), *_computed(usage, first), *_quoted(usage, first)]


def _from_outside(usage: Usage, meaning: Meaning, first: Occurrence) -> Iterator[str]:
    project, where = usage.project, located(usage.project, first)
    if _SPECIAL.fullmatch(usage.name):
        yield f"{where} (the language itself uses this name)"
    elif meaning.kind == "member" and not usage.name.startswith(("_", "#")):
        bases = {base for each in usage.classes_with(meaning) for base in usage.classes.outside_bases(each)}
        if bases := bases - _INERT:
            yield f"{where} (it may override a member of {', '.join(sorted(bases))})"
    elif meaning.kind == "top":
        entry_point = re.compile(rf"\b{re.escape(first.place.stem)}:{re.escape(usage.name)}\b")
        for place in (each for each in project.files if each.suffix in _SETTINGS):
            if found := entry_point.search(text := text_in(place) or ""):
                yield f"{_at(usage, place, text, found.start())} {found[0]}"


def _computed(usage: Usage, first: Occurrence) -> Iterator[str]:
    """The name may be put together from a prefix, or be what another name is put together from."""
    name, code = usage.name.casefold(), usage.project.code
    defined = {symbol.name.casefold() for facts in code.values() for symbol in facts.symbols}
    if "_" not in name and not any(each.endswith(f"_{name}") for each in defined):
        return
    for place in (each for each in code if family_of(each) == family_of(first.place)):
        for found in _PREFIX.finditer(text := text_in(place) or ""):
            if name.startswith(prefix := found[1].casefold()) or prefix + name in defined:
                yield f"{_at(usage, place, text, found.start())} (names are made here from “{found[1]}”)"


def _quoted(usage: Usage, first: Occurrence) -> Iterator[str]:
    """A string that is the name, or a dotted path to it, as `getattr` and `mock.patch` take."""
    known = {(each.place, each.span) for each in usage.meanings}
    whole = re.compile(rf"[\"'`]?(?:[\w.]+[.:])?{re.escape(usage.name)}[\"'`]?")
    for place, code in usage.code.items():
        if (language := language_of(place)) is None or language.family != family_of(first.place):
            continue
        root = parsed(language, code)
        for match in word(usage.name).finditer(code):
            node = root.descendant_for_byte_range(*match.span())
            is_whole = node and "string" in node.type and whole.fullmatch(text_of(node))
            if node and is_whole and (place, match.span()) not in known:
                yield f'{usage.project.shown(place)}:{line_of(node)} (the string "{text_of(node)}")'


def _at(usage: Usage, place: Path, text: str, offset: int) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"{usage.project.shown(place)}:{line}"
