"""Looking symbols up: a file's outline, where a name is defined, and where it is used."""

import re
from collections import defaultdict
from difflib import get_close_matches
from pathlib import Path

from deepthink.agent.code.facts import Symbol
from deepthink.agent.code.meanings import OUTSIDE, Meaning, Usage
from deepthink.agent.code.occurrences import Occurrence
from deepthink.agent.code.project import Project
from deepthink.agent.code.surveying import ANONYMOUS
from deepthink.agent.code.wording import section, some
from deepthink.engine.errors import ToolError
from deepthink.engine.text import counted, one_line, shorten


def split_name(written: str) -> tuple[str, str]:
    """`Cart.total()` is the owner `Cart` and the name `total`."""
    *owners, name = re.split(r"\.|::", written.strip().removesuffix("()"))
    if not re.fullmatch(r"#?[\w$]{1,200}", name):
        raise ToolError(
            f"“{shorten(one_line(written), 80)}” is not a name; give one, as total or Cart.total."
        )
    return next(reversed(owners), ""), name


def located(project: Project, each: Occurrence) -> str:
    return f"{project.shown(each.place)}:{each.line} {each.text}"


def outline(project: Project, limit: int) -> list[str]:
    asked = project.asked_code()
    if project.place in asked:
        lines = [
            f"{'  ' * _depth(each)}{_lines(each)} {each.signature}"
            for each in asked[project.place].symbols
            if each.name != ANONYMOUS
        ]
        return lines or ["It defines nothing."]
    rows = []
    for place, facts in asked.items():
        tops = [each for each in facts.symbols if not each.owner and each.name != ANONYMOUS]
        names = dict.fromkeys(each.name for each in sorted(tops, key=lambda each: each.kind == "variable"))
        rows += [f"{project.shown(place)}: {some([*names], 12)}"] if names else []
    return section("What each file defines", rows, limit) or ["It defines nothing."]


def definitions(project: Project, query: str, limit: int) -> list[str]:
    """The exact name if there is one, and else the names that contain it."""
    owner, name = split_name(query)
    every = [(place, each) for place, facts in project.asked_code().items() for each in facts.symbols]
    alike = [(place, each) for place, each in every if name.casefold() in each.name.casefold()]
    alike = [(place, each) for place, each in alike if _is_of(owner, place, each.owner)]
    exact = [(place, each) for place, each in alike if each.name == name]
    found = sorted(exact or alike, key=lambda pair: (project.is_test(pair[0]), len(pair[1].name)))
    rows = [
        f"{project.shown(at)}:{_lines(each)} {each.kind} {each.title}: {each.signature}" for at, each in found
    ]
    title = f"Definitions of {query}" if exact else "Nothing has just that name. These contain it"
    return section(title, rows, limit) or [f"Nothing defines {query}.{_hint(project, name)}"]


def references(project: Project, query: str, limit: int) -> list[str]:
    """Uses are looked for in the whole project. Its `place` chooses among things of one name."""
    owner, name = split_name(query)
    project.asked_code()
    usage = Usage(project, name)
    found, lines = chosen(usage, owner, None), []
    doubtful = dict.fromkeys(each for meaning in found for each in usage.doubtful(meaning))
    for meaning, first in list(found.items())[:limit]:
        uses = [each for each in usage.of(meaning) if each != first]
        title = counted(len(uses), "reference")
        lines.append(located(project, first))
        lines += section(title, _rows(project, uses), limit) or [f"{title}."]
    lines += [f"And {len(found) - limit:,} more things of that name."] * (len(found) > limit)
    title = "These may mean it too; without types that cannot be told"
    lines += section(title, _rows(project, list(doubtful)), limit)
    if not found:
        uses = [each for each in usage.meanings if project.is_asked(each.place)]
        lines = section(f"Nothing here defines {query}. The name is used at", _rows(project, uses), limit)
    return lines or [f"No code names {query}.{_hint(project, name)} For strings and comments, use grep."]


def chosen(usage: Usage, owner: str, line: int | None) -> dict[Meaning, Occurrence]:
    """What may be meant, each with its definition. Locals count only at a `line`, or if there is no other."""
    project, every = usage.project, usage.definitions()
    here = {
        (meaning, each.role == "definition")
        for each, meaning in usage.meanings.items()
        if meaning != OUTSIDE and project.is_asked(each.place) and line in (None, each.line)
    }
    found = {}
    for meaning, first in every.items():
        classes = [name for _, name in usage.classes_with(meaning)] if meaning.kind == "member" else [""]
        if any(_is_of(owner, first.place, name) for name in classes) and meaning in dict(here):
            found[meaning] = first
    ranks = {each: (each.kind == "local", (each, True) not in here) for each in found}
    return {each: first for each, first in found.items() if ranks[each] == min(ranks.values())}


def _rows(project: Project, uses: list[Occurrence]) -> list[str]:
    roles: dict[tuple[str, str], list[str]] = defaultdict(list)
    for each in sorted(uses, key=lambda each: project.is_test(each.place)):
        roles[f"{project.shown(each.place)}:{each.line}", each.text].append(each.role)
    return [f"{where} ({found[0]}) {text}" for (where, text), found in roles.items()]


def _is_of(asked: str, place: Path, owner: str) -> bool:
    """What stands before the dot may be a class or a module."""
    return asked in ("", owner.rpartition(".")[2]) or (not owner and asked in (place.stem, place.parent.name))


def _hint(project: Project, name: str) -> str:
    names = sorted({each.name for facts in project.code.values() for each in facts.symbols} - {name})
    near = get_close_matches(name, names, 4, 0.7)
    return f" The nearest names are {', '.join(near)}." if near else ""


def _lines(symbol: Symbol) -> str:
    return f"{symbol.line}-{symbol.end}" if symbol.end > symbol.line else str(symbol.line)


def _depth(symbol: Symbol) -> int:
    return symbol.owner.count(".") + 1 if symbol.owner else 0
