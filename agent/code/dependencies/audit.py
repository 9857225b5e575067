"""All that the project's own files say of its dependencies. They say nothing of vulnerabilities."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, canonicalize_version

from deepthink.agent.code.dependencies.advisories import Package
from deepthink.agent.code.dependencies.installed import installed_in
from deepthink.agent.code.dependencies.locks import LOCKS, Locked
from deepthink.agent.code.dependencies.manifests import MISSHAPEN, Declared, Manifest, manifests_in
from deepthink.agent.code.graph import Imports
from deepthink.agent.code.index import Index
from deepthink.agent.code.project import Project, family_of
from deepthink.agent.code.sources import granted_file, is_under, text_in
from deepthink.agent.code.wording import some
from deepthink.agent.workspace.environment import without_credentials
from deepthink.engine.errors import ToolError
from deepthink.engine.text import counted

_LARGEST_LOCK = 50_000_000
_FAMILIES = {"PyPI": "python", "npm": "script"}
_PROVIDERS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python opencv-python-headless",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "git": "gitpython",
    "attr": "attrs",
}
_COPYLEFT = re.compile(r"GPL|General Public|SSPL|BUSL|EUPL")


@dataclass
class Audit:
    """`packages` are a registry's, at known versions. `unversioned` names those whose version is not."""

    lines: list[str] = field(default_factory=list)
    packages: list[Package] = field(default_factory=list)
    unversioned: list[str] = field(default_factory=list)


def audited(index: Index, path: str) -> Audit:
    project = Project(index, path)
    manifests, problems = manifests_in(project.workspace, filter(project.is_asked, project.files))
    if not manifests:
        raise ToolError(
            " ".join(problems)
            or "It has no pyproject.toml, requirements.txt, package.json, Cargo.toml, go.mod or pom.xml."
        )
    groups: dict[tuple[Path, str], list[Manifest]] = defaultdict(list)
    for each in manifests:
        folder = each.place.parent
        groups[folder.parent if folder.name == "requirements" else folder, each.ecosystem].append(each)
    audit, imports = Audit(), Imports(project)
    for (folder, ecosystem), group in groups.items():
        inner = [at for at, kind in groups if kind == ecosystem and at != folder and is_under(at, folder)]
        part = _Part(project, folder, group)
        files = [
            at
            for at in project.code
            if is_under(at, folder) and not any(is_under(at, each) for each in inner)
        ]
        findings = [*part.of_versions(), *part.of_use(imports, files), *part.of_licences()]
        audit.lines += [
            part.headline(),
            *(f"  {title}: {some([*dict.fromkeys(names)], 15)}" for title, names in findings if names),
        ]
        versions = (*part.known, *part.other_pins())
        audit.packages += [Package(ecosystem, e.name, e.version) for e in versions if not e.is_unlisted]
        audit.unversioned += [
            each.name for each in part.declared if not (each.is_unlisted or part.versions[each.name])
        ]
    audit.lines = [without_credentials(line) for line in (*audit.lines, *problems)]
    audit.packages = sorted(set(audit.packages))
    return audit


class _Part:
    """The manifests of one ecosystem in one folder."""

    def __init__(self, project: Project, folder: Path, manifests: list[Manifest]) -> None:
        self._project, self._manifests, self._ecosystem = project, manifests, manifests[0].ecosystem
        self._own = {str(canonicalize_name(each.name)) for each in manifests}
        self.declared = [each for manifest in manifests for each in manifest.declared]
        self._unlisted = self._own | {each.name for each in self.declared if each.is_unlisted}
        self._lock, self._locked = self._lock_above(folder)
        self._installed = installed_in(project.workspace, folder) if self._ecosystem == "PyPI" else {}
        self.known = self._known()
        self.versions: dict[str, set[str]] = defaultdict(set)
        for each in self.known:
            self.versions[each.name].add(each.version)

    def headline(self) -> str:
        names = ", ".join(self._project.shown(each.place) for each in self._manifests)
        held = (
            f"{self._project.shown(self._lock)} locks {len(self._locked):,}" if self._lock else "no lock file"
        )
        if self._lock and not self._locked and self.declared:
            held = f"{self._project.shown(self._lock)} is empty or not valid"
        installed = f", and {len(self._installed):,} are installed" * bool(self._installed)
        count = counted(len({each.name for each in self.declared}), "dependency", "dependencies")
        return f"{names} ({self._ecosystem}): {count}{f'; {held}' * (self._ecosystem in LOCKS)}{installed}."

    def other_pins(self) -> Iterator[Locked]:
        """Those that the lock contradicts. It may be stale, or be that of another project above this one."""
        for each in self.declared:
            known = map(canonicalize_version, self.versions[each.name])
            if each.exact and canonicalize_version(each.exact) not in known:
                yield Locked(each.name, each.exact, each.name in self._unlisted)

    def of_versions(self) -> Iterator[tuple[str, list[str]]]:
        listed = [each for each in self.declared if not each.is_unlisted and each.name not in self._own]
        locked = {each.name for each in self._locked}
        if self._locked:
            yield (
                "Declared, but not in the lock",
                [e.name for e in listed if e.name not in locked and "npm:" not in e.wanted],
            )
        elif self._ecosystem in LOCKS:
            yield (
                "Not pinned, so installs can differ",
                [f"{e.name} {e.wanted}".strip() for e in listed if not e.exact],
            )
        unfit = (each for each in listed if self.versions[each.name] and not self._fits(each))
        yield (
            "At a version that is not allowed",
            [f"{e.name} {min(self.versions[e.name])} for {e.wanted}" for e in unfit],
        )
        yield (
            "Not from a registry",
            [f"{each.name} ({each.wanted})" for each in self.declared if each.is_unlisted],
        )
        yield (
            "In several versions",
            [f"{n} ({', '.join(sorted(v))})" for n, v in self.versions.items() if len(v) > 1],
        )
        yield (
            "Deprecated when locked",
            [f"{each.name} {each.version}" for each in self._locked if each.deprecation],
        )
        yield "Run a script when installed", [each.name for each in self._locked if each.has_script]
        yield "Not understood", [line for each in self._manifests for line in each.unread]

    def of_use(self, imports: Imports, files: list[Path]) -> Iterator[tuple[str, list[str]]]:
        used: dict[str, Path] = {}
        files = [place for place in files if family_of(place) == _FAMILIES.get(self._ecosystem)]
        for place in files:
            used |= {module: place for module in sorted(imports.outside[place]) if module not in used}
        if not files:
            return
        providers = {module: self._providers(module) for module in used}
        names = self._own | {each.name for each in self.declared}
        is_guess = self._ecosystem == "PyPI" and not self._installed
        doubt = " (by name alone, with no .venv to tell which package has which module)" * is_guess
        missing = [
            f"{m} ({self._project.shown(at)})" for m, at in used.items() if names.isdisjoint(providers[m])
        ]
        yield f"Imported, but not declared{doubt}", missing
        wanted = dict.fromkeys(each.name for each in self.declared if not each.is_for_development)
        needed = set().union(*providers.values())
        title = "Declared, but no import was seen (it may be a plugin, a command or loaded by name)"
        yield title, [name for name in wanted if name not in needed and not name.startswith("@types/")]

    def of_licences(self) -> Iterator[tuple[str, list[str]]]:
        told = {each.name: each.licence for each in self._locked if each.licence}
        told |= {
            name: " ".join(each.licence.split()) for name, each in self._installed.items() if each.licence
        }
        counts = [f"{name} ({count})" for name, count in Counter(told.values()).most_common()]
        yield f"Licences, as {len(told):,} packages state them", counts
        yield (
            "Copyleft, or with limits on use",
            [f"{n} ({each})" for n, each in told.items() if _COPYLEFT.search(each)],
        )

    def _providers(self, module: str) -> set[str]:
        if self._ecosystem != "PyPI":
            return {module, f"@types/{module}"}
        name = str(canonicalize_name(module))
        recorded = {package for package, each in self._installed.items() if module in each.modules}
        names = (each.name for each in self.declared)
        alike = {each for each in names if re.fullmatch(rf"(py|python-)?{re.escape(name)}(-.+)?", each)}
        return recorded or {name, *alike, *_PROVIDERS.get(module, "").split()}

    def _fits(self, declared: Declared) -> bool:
        versions = self.versions[declared.name]
        with suppress(ValueError):
            if self._ecosystem == "PyPI":
                return any(
                    SpecifierSet(declared.wanted).contains(each, prereleases=True) for each in versions
                )
        return declared.exact is None or declared.exact in versions

    def _known(self) -> list[Locked]:
        """By the lock, else by a pin, else by what is installed."""
        known = [each for each in self._locked if each.version]
        pinned = [(each.name, each.exact) for each in self.declared if each.exact]
        installed = [(name, each.version) for name, each in self._installed.items() if not self._locked]
        for source in (pinned, installed):
            names = {each.name for each in known}
            known += [
                Locked(name, version, name in self._unlisted) for name, version in source if name not in names
            ]
        return known

    def _lock_above(self, folder: Path) -> tuple[Path | None, list[Locked]]:
        """The members of a monorepo share the lock at its top."""
        workspace = self._project.workspace
        for above in filter(workspace.holds, (folder, *folder.parents)):
            for name, read in LOCKS.get(self._ecosystem, {}).items():
                if file := granted_file(workspace, above / name):
                    with suppress(yaml.YAMLError, *MISSHAPEN):
                        return file, list(dict.fromkeys(read(text_in(file, _LARGEST_LOCK) or "")))
                    return file, []
        return None, []
