"""What a project's manifests declare."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from deepthink.agent.code.sources import granted_file, text_in
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.documents import trees
from deepthink.engine.documents.limits import Unreadable

# What reading a file of the wrong shape comes to.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, Unreadable)

_EXACT = re.compile(r"=*v?(\d+(\.\d+)*([-+.]?[a-zA-Z][\w.+-]*)?)")
_INCLUDE = re.compile(r"(?:-r|--requirement[= ])\s*(.+)")
_REQUIREMENTS = re.compile(r"(.*[-_.])?requirements([-_.].*)?\.txt")


@dataclass(frozen=True)
class Declared:
    """`exact` is the version, if `wanted` allows only one. One that `is_unlisted` comes from no registry."""

    name: str
    wanted: str = ""
    exact: str | None = None
    is_for_development: bool = False
    is_unlisted: bool = False


@dataclass
class Manifest:
    """`ecosystem` is as OSV names it. `unread` has the entries that could not be understood."""

    place: Path
    ecosystem: str
    name: str = ""
    about: str = ""
    declared: list[Declared] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def manifests_in(workspace: Workspace, files: Iterable[Path]) -> tuple[list[Manifest], list[str]]:
    """And a sentence for each that cannot be read."""
    found, problems = [], []
    for place in files:
        is_list = _REQUIREMENTS.fullmatch(place.name) or (place.parent.name, place.suffix) == (
            "requirements",
            ".txt",
        )
        if read := partial(_requirements, workspace) if is_list else _READERS.get(place.name):
            try:
                found.append(read(place, text_in(place) or ""))
            except MISSHAPEN:
                problems.append(f"{workspace.shown(place)} is not valid, and was left out.")
    return found, problems


def _add_requirement(manifest: Manifest, line: str, is_for_development: bool) -> None:
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        manifest.unread.append(line)
        return
    exact = [
        each.version
        for each in requirement.specifier
        if each.operator[:2] == "==" and "*" not in each.version
    ]
    manifest.declared.append(
        Declared(
            canonicalize_name(requirement.name),
            requirement.url or str(requirement.specifier),
            next(iter(exact), None),
            is_for_development,
            is_unlisted=bool(requirement.url),
        )
    )


def _requirements(workspace: Workspace, place: Path, text: str) -> Manifest:
    """With those of the files that it includes, each read once."""
    manifest, files, seen = Manifest(place, "PyPI"), [(place, text)], {place}
    for file, content in files:
        is_for_development = bool(re.search("dev|test|doc|lint", f"{place.stem} {file.stem}"))
        for written in re.sub(r"\\\r?\n", " ", content).splitlines():
            line = re.split(r"(?:^|\s)(?:#|--hash)", written)[0].strip()
            if include := _INCLUDE.fullmatch(line):
                other = granted_file(workspace, file.parent / include[1].strip("\"'"))
                if other is None or (more := text_in(other)) is None:
                    manifest.unread.append(line)
                elif other not in seen:
                    seen.add(other)
                    files.append((other, more))
            elif line.startswith(("-c", "--constraint", "-e", "--editable")):
                manifest.unread.append(line)
            elif line and not line.startswith("-"):
                _add_requirement(manifest, line, is_for_development)
    return manifest


def _pyproject(place: Path, text: str) -> Manifest:
    table = tomllib.loads(text)
    poetry, project = table.get("tool", {}).get("poetry", {}), table.get("project", {})
    told = poetry | project
    manifest = Manifest(place, "PyPI", str(told.get("name", "")), str(told.get("description", "")))
    manifest.commands = [f"Command {name}: {target}" for name, target in told.get("scripts", {}).items()]
    extras = project.get("optional-dependencies", {}) | table.get("dependency-groups", {})
    for group, lines in {"": project.get("dependencies", ()), **extras}.items():
        for line in (each for each in lines if isinstance(each, str)):
            _add_requirement(manifest, line, bool(group))
    groups = [
        poetry.get("dev-dependencies", {}),
        *(g.get("dependencies", {}) for g in poetry.get("group", {}).values()),
    ]
    for number, group in enumerate([poetry.get("dependencies", {}), *groups]):
        named = {str(canonicalize_name(name)): value for name, value in group.items() if name != "python"}
        manifest.declared += _of_table(named, number > 0, is_bare_exact=True)
    return manifest


def _of_table(table: dict[str, Any], is_for_development: bool, *, is_bare_exact: bool) -> Iterator[Declared]:
    for name, value in table.items():
        details = value if isinstance(value, dict) else {"version": value}
        source = details.get("git") or details.get("url") or details.get("path")
        wanted = str(source or details.get("version", "workspace" * ("workspace" in details)))
        exact = _EXACT.fullmatch(wanted) if is_bare_exact or wanted.startswith("=") else None
        yield Declared(
            details.get("package", name), wanted, exact and exact[1], is_for_development, bool(source)
        )


def _package(place: Path, text: str) -> Manifest:
    table = json.loads(text)
    manifest = Manifest(place, "npm", str(table.get("name", "")), str(table.get("description", "")))
    manifest.commands = [f"npm run {name}: {command}" for name, command in table.get("scripts", {}).items()]
    manifest.commands += [f"Its {key}: {table[key]}" for key in ("main", "bin") if key in table]
    for key in ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies"):
        for name, wanted in table.get(key, {}).items():
            exact = _EXACT.fullmatch(wanted) if re.match(r"=?v?\d+\.\d+\.\d", wanted) else None
            is_unlisted = bool(re.search("[:/]", wanted)) and not wanted.startswith(("npm:", "catalog:"))
            manifest.declared.append(
                Declared(name, wanted, exact and exact[1], key != "dependencies", is_unlisted)
            )
    return manifest


def _cargo(place: Path, text: str) -> Manifest:
    table = tomllib.loads(text)
    manifest = Manifest(place, "crates.io", str(table.get("package", {}).get("name", "")))
    for part in (table, table.get("workspace", {}), *table.get("target", {}).values()):
        for key in ("dependencies", "dev-dependencies", "build-dependencies"):
            manifest.declared += _of_table(part.get(key, {}), key != "dependencies", is_bare_exact=False)
    return manifest


def _go(place: Path, text: str) -> Manifest:
    name = re.search(r"(?m)^module\s+(\S+)", text)
    manifest = Manifest(place, "Go", name[1] if name else "")
    replaced = set(re.findall(r"(?m)^\s*(?:replace\s+)?(\S+)(?: v\S+)? +=>", text))
    for block in re.findall(r"(?m)^require\s*(\([^)]*\)|.*)", text):
        for module, version in re.findall(r"([^\s(]+)\s+v(\d[^\s)]*)", block):
            manifest.declared.append(Declared(module, f"v{version}", version, is_unlisted=module in replaced))
    return manifest


def _pom(place: Path, text: str) -> Manifest:
    root = trees.tree_of_text(text)
    manifest = Manifest(place, "Maven", root.findtext("{*}artifactId", ""))
    properties = {f"${{{trees.name(each)}}}": each.text or "" for each in root.iterfind("{*}properties/*")}
    for each in root.iterfind("{*}dependencies/{*}dependency"):
        group, artifact, wanted, scope = (
            each.findtext(f"{{*}}{key}", "").strip() for key in ("groupId", "artifactId", "version", "scope")
        )
        wanted = properties.get(wanted, wanted) or "inherited"
        exact = wanted if _EXACT.fullmatch(wanted) else None
        manifest.declared.append(Declared(f"{group}:{artifact}", wanted, exact, scope == "test"))
    return manifest


_READERS: dict[str, Callable[[Path, str], Manifest]] = {
    "pyproject.toml": _pyproject,
    "package.json": _package,
    "Cargo.toml": _cargo,
    "go.mod": _go,
    "pom.xml": _pom,
}
