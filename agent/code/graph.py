"""The import graph: who imports whom, cycles, coupling, and what a change affects."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from deepthink.agent.code.facts import Import
from deepthink.agent.code.project import Project, family_of
from deepthink.agent.code.resolving import Resolver
from deepthink.agent.code.sources import is_under
from deepthink.agent.code.wording import section, some
from deepthink.engine.text import counted

Part = tuple[str, ...]

_NODE_MODULES = """assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process
    punycode querystring readline repl stream string_decoder timers tls tty url util v8 vm worker_threads
    zlib"""
_STANDARD = {
    "python": sys.stdlib_module_names,
    "script": frozenset(_NODE_MODULES.split()),
    "rust": frozenset({"std", "core", "alloc", "crate", "self", "super"}),
    "java": frozenset({"java", "javax"}),
}
# Each of these is loaded for every file beneath it, with no import.
_IMPLICIT = ("__init__.py", "conftest.py")
_UNSEEN = "[Imports that are computed at run time, and use through data or a command line, are not seen.]"


class Imports:
    """`uses` and `users` lead from a file to files, each with the import that joins the two.

    `outside` has the libraries that each file imports, less the language's own, and `lost` the imports
    from the project that lead nowhere.
    """

    def __init__(self, project: Project) -> None:
        resolver = Resolver(project)
        self.uses: dict[Path, dict[Path, Import]] = {place: {} for place in project.code}
        self.users: dict[Path, dict[Path, Import]] = {}
        self.outside: dict[Path, set[str]] = {place: set() for place in project.code}
        self.lost: list[tuple[Path, Import]] = []
        for place, facts in project.code.items():
            for imported in sorted(facts.imports, key=lambda each: each.deferred):
                targets = resolver.targets(place, imported)
                self._join(place, targets, imported)
                self._note_the_rest(place, imported, bool(targets), resolver)
            self._join(place, resolver.neighbours(place), Import("", 1, deferred=True))

    def libraries(self, places: Iterable[Path]) -> list[str]:
        counts = Counter(name for place in places for name in sorted(self.outside[place]))
        return [f"{name} ({count})" for name, count in counts.most_common()]

    def _note_the_rest(self, place: Path, imported: Import, is_found: bool, resolver: Resolver) -> None:
        module = imported.module
        if is_found or resolver.module(place, module):
            names = resolver.missing_names(place, imported)
            self.lost += [(place, imported._replace(module=f"{name} of {module}")) for name in names]
        elif resolver.is_inside(place, module):
            self.lost.append((place, imported))
        elif (library := _library(family_of(place), module)) and not resolver.is_namespace(library):
            self.outside[place].add(library)

    def _join(self, place: Path, targets: Iterable[Path], imported: Import) -> None:
        for target in targets:
            self.uses[place].setdefault(target, imported)
            self.users.setdefault(target, {}).setdefault(place, imported)


def imports(project: Project, limit: int) -> list[str]:
    asked, graph, shown = project.asked_code(), Imports(project), project.shown
    if project.place in asked:
        uses, users = graph.uses[project.place], graph.users.get(project.place, {})
        lines = [
            f"{shown(project.place)} imports {counted(len(uses), 'file')}, and is imported by {len(users)}.",
            *section("It imports", [f"{shown(to)}{_when(how)}" for to, how in uses.items()], limit),
            *section(
                "Imported by", [f"{shown(by)}:{how.line}{_when(how)}" for by, how in users.items()], limit
            ),
        ]
    else:
        edges = [f"{shown(a)} → {some([*map(shown, graph.uses[a])], 12)}" for a in asked if graph.uses[a]]
        between = _between(project, graph)
        parts = [f"{a} → {b} ({count})" for (a, b), count in between.most_common()]
        title = "Imports between its parts, and with the rest"
        lines = section("Imports", edges, limit) if len(edges) <= limit else section(title, parts, limit)
        lines.insert(0, f"Files that import others in the project: {len(edges):,} of {len(asked):,}.")
    lost = [f"{shown(place)}:{each.line} {each.module}" for place, each in graph.lost if place in asked]
    cycles = [" → ".join(map(shown, cycle)) for cycle in _cycles(_at_load(graph), asked)]
    return [
        *lines,
        *(section("Cycles at load time", cycles, limit) or ["No cycle at load time."]),
        *section("Imports of what is missing, or what git ignores", lost, limit),
        f"Libraries, with how many files import each: {some(graph.libraries(asked), 25) or 'none'}.",
    ]


def impact(project: Project, limit: int) -> list[str]:
    graph, shown = Imports(project), project.shown
    changed = [place for place in project.files if project.is_asked(place)]
    if not any(place in graph.users for place in changed):
        project.asked_code()
    way: dict[Path, Path | None] = dict.fromkeys(changed)
    reached = list(changed)
    for place in reached:
        beneath = place.name in _IMPLICIT and (place in changed or place.name == "conftest.py")
        implicit = [each for each in project.code if is_under(each, place.parent)] if beneath else []
        for user in (*graph.users.get(place, ()), *implicit):
            if user not in way:
                way[user] = place
                reached.append(user)
    direct, indirect, tests = [], [], []
    for place in reached[len(changed) :]:
        through = way[place]
        assert through is not None
        is_direct = way[through] is None
        if project.is_test(place):
            tests.append(shown(place) + f" (through {shown(through)})" * (not is_direct))
        elif is_direct:
            direct.append(f"{shown(place)}:{graph.uses[place].get(through, Import('', 1)).line}")
        else:
            indirect.append(f"{shown(place)} (through {shown(through)})")
    return [
        f"A change to {shown(project.place)} can affect {counted(len(way) - len(changed), 'other file')}.",
        *section("Directly", direct, limit),
        *(section("Tests, the nearest first", tests, limit) or ["No test outside it imports it."]),
        *section("Indirectly, the nearest first", indirect, limit),
        _UNSEEN,
    ]


def coupling(project: Project, limit: int) -> list[str]:
    """Martin's measures. Tests are left out, since they import everything and nothing imports them."""
    graph, shown = Imports(project), project.shown
    own = [place for place in project.asked_code() if not project.is_test(place)]
    inward: dict[Part, set[Path]] = {_part(project.heart, place): set() for place in own}
    outward: dict[Part, set[Path]] = {part: set() for part in inward}
    for user, used in _edges(project, graph):
        if (source := _part(project.heart, user)) != (target := _part(project.heart, used)):
            outward.get(source, set()).add(used)
            inward.get(target, set()).add(user)
    rows = []
    for part in sorted(inward, key=lambda part: -len(inward[part]) - len(outward[part])):
        ins, outs = len(inward[part]), len(outward[part])
        if ins + outs:
            share = outs / (ins + outs)
            rows.append(f"{_shown(project, part)}: in {ins}, out {outs}, instability {share:.2f}")
    between = _between(project, graph)
    mutual = [
        f"{a} ⇄ {b} ({count} and {between[b, a]})"
        for (a, b), count in between.items()
        if a < b and between[b, a]
    ]
    widest = Counter({place: len(graph.uses[place]) for place in own if graph.uses[place]})
    title = "Files that import each part (in), files that it imports (out), and out / (in + out); no tests"
    return [
        *(section(title, rows, limit) or ["No part imports another."]),
        *section("Parts that import each other", mutual, limit),
        *section("Most imported", most_imported(project, graph)[:8], limit),
        *section("Importing the most", [f"{shown(p)} ({n})" for p, n in widest.most_common(8)], limit),
    ]


def most_imported(project: Project, graph: Imports) -> list[str]:
    counts = Counter(used for _, used in _edges(project, graph) if project.is_asked(used))
    return [f"{project.shown(place)} ({count})" for place, count in counts.most_common()]


def _edges(project: Project, graph: Imports) -> Iterator[tuple[Path, Path]]:
    for user, uses in graph.uses.items():
        if not project.is_test(user):
            yield from ((user, used) for used in uses)


def _between(project: Project, graph: Imports) -> Counter[tuple[str, str]]:
    edges = [pair for pair in _edges(project, graph) if any(map(project.is_asked, pair))]
    pairs = ((_part(project.heart, user), _part(project.heart, used)) for user, used in edges)
    counts = Counter(pair for pair in pairs if pair[0] != pair[1])
    return Counter({(_shown(project, a), _shown(project, b)): count for (a, b), count in counts.items()})


def _part(heart: Path, place: Path) -> Part:
    """The file or folder that holds it, directly beneath the last folder that it shares with the question."""
    shared = len(
        list(takewhile(lambda pair: pair[0] == pair[1], zip(place.parts, heart.parts, strict=False)))
    )
    return place.parts[: shared + 1]


def _shown(project: Project, part: Part) -> str:
    return project.shown(place := Path(*part)) + "/" * place.is_dir()


def _at_load(graph: Imports) -> dict[Path, list[Path]]:
    return {place: [to for to, how in uses.items() if not how.deferred] for place, uses in graph.uses.items()}


def _cycles(uses: dict[Path, list[Path]], asked: Mapping[Path, object]) -> list[list[Path]]:
    """The shortest way round from each file that is on one, unless an earlier cycle has shown that file."""
    import networkx

    graph: networkx.DiGraph[Path] = networkx.DiGraph((a, b) for a, targets in uses.items() for b in targets)
    cycles: list[list[Path]] = []
    for knot in networkx.strongly_connected_components(graph):
        left = knot & asked.keys() if len(knot) > 1 else set()
        while left:
            start = min(left)
            ways = [networkx.shortest_path(graph, step, start) for step in uses[start] if step in knot]
            cycles.append([start, *min(ways, key=len)])
            left -= set(cycles[-1])
    return sorted(cycles, key=lambda cycle: (len(cycle), cycle))


def _library(family: str, module: str) -> str | None:
    if family == "script":
        name = "/".join(module.split("/")[: 1 + module.startswith("@")])
        is_package = re.fullmatch(r"(@[\w.-]+/)?\w[\w.-]*", name)
        return name if is_package and name not in _STANDARD[family] else None
    if family == "go":
        return "/".join(module.split("/")[:3]) if "." in module.partition("/")[0] else None
    if family == "c":
        return module.strip("<>").partition("/")[0] if "/" in module else None
    parts = re.split(r"\.|::", module)
    if parts[0] in _STANDARD[family] or (family == "rust" and not parts[0].islower()):
        return None
    return ".".join(parts[:2]) if family == "java" else parts[0]


def _when(imported: Import) -> str:
    return " (same package)" if not imported.module else " (not at load time)" * imported.deferred
