"""A first look at a project: what it is, what it is made of, and how it is run."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from deepthink.agent.code.dependencies.manifests import manifests_in
from deepthink.agent.code.graph import Imports, most_imported
from deepthink.agent.code.languages import language_of
from deepthink.agent.code.project import Project
from deepthink.agent.code.sources import is_under, text_in
from deepthink.agent.code.wording import section, some
from deepthink.engine.text import counted, one_line, shorten

_NOTABLE = {
    "Documents": r"(readme|contributing|changelog|licen[sc]e|architecture|agents|claude|security)(\.\w+)?",
    "CI": r"\.github/workflows/.*|\.gitlab-ci\.yml|\.circleci/config\.yml|jenkinsfile|\.ci/.*"
    r"|azure-pipelines\.yml",
    "Containers and deployment": r"(.*/)?(dockerfile[\w.-]*|(docker-)?compose[\w.-]*\.ya?ml|procfile"
    r"|fly\.toml|vercel\.json|netlify\.toml|chart\.yaml)",
    "Build files": r"makefile|justfile|cmakelists\.txt|build\.gradle(\.kts)?|setup\.(py|cfg)|tox\.ini",
    "Databases": r".*\.(db|sqlite3?)|(.*/)?schema\.sql",
    "Likely entry points": r"(.*/)?(__main__|main|manage|cli)\.(py|go|rs|c|cpp|[jt]s|java)"
    r"|(src/)?(index|app|server)\.\w+",
}


def overview(project: Project, limit: int) -> list[str]:
    top = project.place if project.place.is_dir() else project.place.parent
    files = [place for place in project.files if is_under(place, top)]
    tests = [place for place in files if place in project.code and project.is_test(place)]
    lines = [
        f"{top.name}: {counted(len(files), 'file')} that git does not ignore, {len(tests):,} of them tests."
    ]
    lines += _first_paragraph(top, files)
    lines += [f"Languages: {some(found)}."] if (found := _languages(project, files)) else []
    lines += section("Folders", _folders(project, top, files), limit)
    manifests, problems = manifests_in(project.workspace, files)
    for manifest in manifests[:5]:
        names = list(dict.fromkeys(each.name for each in manifest.declared if not each.is_for_development))
        about = shorten(one_line(f"{manifest.name} {manifest.about}"), 160)
        lines.append(f"{project.shown(manifest.place)}: {about}".rstrip(": "))
        lines += [f"  Needs: {some(names, 20)}"] * bool(names)
        lines += [f"  {shorten(one_line(each), 140)}" for each in manifest.commands[:10]]
    lines += [f"And {len(manifests) - 5} more manifests."] * (len(manifests) > 5)
    lines += _notable(project, top, files)
    if central := most_imported(project, Imports(project)):
        lines.append(f"Most imported: {', '.join(central[:8])}.")
    return [*lines, *(f"[{each}]" for each in problems[:2])]


def _first_paragraph(top: Path, files: list[Path]) -> list[str]:
    for place in files:
        if place.parent == top and place.stem.lower() == "readme":
            paragraphs = re.split(
                r"\n\s*\n", re.sub(r"(?m)^#.*|^.+\r?\n[=-]{3,}\s*$", "", text_in(place) or "")
            )
            prose = next((each for each in paragraphs if re.match(r"[>*\s]*[^\W\d]", each)), "")
            return [f"{place.name}: {shorten(one_line(prose), 400)}"] * bool(prose)
    return []


def _languages(project: Project, files: list[Path]) -> list[str]:
    lines, counts = Counter[str](), Counter[str]()
    for place in files:
        if place in project.facts and (language := language_of(place)):
            lines[language.name] += project.facts[place].lines
            counts[language.name] += 1
    return [
        f"{name} ({counted(n, 'line')} in {counted(counts[name], 'file')})" for name, n in lines.most_common()
    ]


def _folders(project: Project, top: Path, files: list[Path]) -> list[str]:
    below = [place.parts[len(top.parts) : -1] for place in files]
    rows = []
    for name, count in Counter(parts[0] for parts in below if parts).most_common():
        inner = Counter(f"{parts[1]}/" for parts in below if parts[1:] and parts[0] == name)
        within = f" ({some([each for each, _ in inner.most_common()], 10)})" * bool(inner)
        rows.append(f"{project.shown(top / name)}/: {counted(count, 'file')}{within}")
    return rows


def _notable(project: Project, top: Path, files: list[Path]) -> Iterator[str]:
    names = {
        place: "/".join(place.parts[len(top.parts) :]).lower()
        for place in files
        if not project.is_test(place)
    }
    for title, pattern in _NOTABLE.items():
        if found := [project.shown(place) for place, name in names.items() if re.fullmatch(pattern, name)]:
            yield f"{title}: {some(found, 6)}."
