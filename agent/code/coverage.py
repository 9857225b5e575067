"""Coverage, from a report that the project's own tools wrote. Nothing is estimated."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path

from deepthink.agent.code.coverage_formats import Lines, measured_in
from deepthink.agent.code.project import Project
from deepthink.agent.code.sources import existing, granted_file, text_in
from deepthink.agent.code.wording import section, some
from deepthink.engine.errors import ToolError
from deepthink.engine.text import counted

_LARGEST_REPORT = 100_000_000
_USUAL = """coverage.xml coverage.json coverage.lcov lcov.info coverage.info coverage.out cover.out
    cobertura.xml coverage/lcov.info coverage/coverage-final.json coverage/cobertura-coverage.xml
    target/site/jacoco/jacoco.xml build/reports/jacoco/test/jacocoTestReport.xml"""
_HOW = (
    "make one with run_command, as by `coverage run -m pytest && coverage xml`, `c8 -r lcov npm test` or "
    "`go test -coverprofile=coverage.out ./...`, or name yours in `report`"
)


def coverage(project: Project, report: str | None, limit: int) -> list[str]:
    file = existing(project.workspace, report) if report else _newest_report(project)
    if not (measured := measured_in(text_in(file, _LARGEST_REPORT) or "")):
        raise ToolError(
            f"“{project.shown(file)}” has no lines in a known format (LCOV, Cobertura, JaCoCo, Istanbul, "
            f"Go, or coverage.py's JSON); {_HOW}."
        )
    files, strangers = _placed(project, file, measured)
    asked = {place: lines for place, lines in files.items() if project.is_asked(place)}
    own = {place: lines for place, lines in asked.items() if not project.is_test(place)} or asked
    if not own:
        raise ToolError(
            f"{project.shown(file)} measured nothing in “{project.shown(project.place)}”; {_HOW}."
        )
    written, shown = file.stat().st_mtime, project.shown
    every = [is_run for lines in own.values() for is_run in lines.values()]
    gaps = sorted((place for place in own if not all(own[place].values())), key=lambda at: -_missed(own[at]))
    absent = [
        at for at in project.code if project.is_asked(at) and at not in files and not project.is_test(at)
    ]
    stale = [shown(place) for place in files if _changed_after(place, written)]
    return [
        f"{_share(every)} of {len(every):,} lines in {counted(len(own), 'file')} were run"
        f"{', tests aside' * (len(own) < len(asked))}, by {shown(file)} of "
        f"{datetime.fromtimestamp(written):%Y-%m-%d %H:%M}.",
        *section(
            "Lines not run",
            [f"{shown(at)} ({_share([*own[at].values()])} run): {_gaps(own[at])}" for at in gaps],
            limit,
        ),
        *section("Functions with such lines, the most complex first", _functions(project, own), limit),
        *section(
            "Not in the report at all",
            [shown(at) for at in absent if project.code[at].symbols],
            min(limit, 8),
        ),
        *[f"[The report also names files that are not here: {some(strangers, 3)}.]"] * bool(strangers),
        *[f"[Changed since the report, so measure again: {some(stale, 5)}.]"] * bool(stale),
    ]


def _newest_report(project: Project) -> Path:
    folders = filter(project.workspace.holds, (project.place, *project.place.parents))
    places = (granted_file(project.workspace, folder / name) for folder in folders for name in _USUAL.split())
    if found := list(filter(None, places)):
        return max(found, key=lambda place: place.stat().st_mtime)
    raise ToolError(f"There is no coverage report; {_HOW}.")


def _placed(
    project: Project, report: Path, measured: dict[str, Lines]
) -> tuple[dict[Path, Lines], list[str]]:
    """A report may be from another machine, so a name means the file whose path ends most like it.

    Of several names for one file, the most alike has it, and then the shortest. In a tie, none does.
    """
    named, known = defaultdict(list), set(project.files)
    for place in project.files:
        named[place.name].append(place)
    claims: dict[Path, dict[str, tuple[bool, int, int]]] = defaultdict(dict)
    for name in measured:
        parts = Path(name).parts
        exact = [folder / name for folder in report.parents if folder / name in known]
        likeness = {place: _alike(place.parts, parts) for place in named[Path(name).name]}
        best = exact[:1] or [place for place, count in likeness.items() if count == max(likeness.values())]
        if len(best) == 1:
            claims[best[0]][name] = (bool(exact), likeness[best[0]], -len(parts))
    owners = {}
    for place, ranks in claims.items():
        is_exact, *_ = highest = max(ranks.values())
        first, *tied = (name for name, rank in ranks.items() if rank == highest)
        if is_exact or not tied:
            owners[first] = place
    files = {place: measured[name] for name, place in owners.items()}
    return files, [name for name in measured if name not in owners]


def _alike(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _functions(project: Project, files: dict[Path, Lines]) -> list[str]:
    found = []
    for place, lines in files.items():
        for each in project.code[place].symbols if place in project.code else ():
            missed = sum(lines.get(line) is False for line in range(each.line, each.end + 1))
            if each.complexity and missed:
                facts = f"{counted(missed, 'line')} not run, complexity {each.complexity}"
                found.append((-each.complexity, f"{project.shown(place)}:{each.line} {each.title}: {facts}"))
    return [row for _, row in sorted(found)]


def _gaps(lines: Lines) -> str:
    def runs() -> Iterator[str]:
        for is_run, group in groupby(sorted(lines), lines.__getitem__):
            first, *rest = group
            yield from () if is_run else [f"{first}-{rest[-1]}" if rest else str(first)]

    return some(list(runs()), 15)


def _missed(lines: Lines) -> int:
    return len(lines) - sum(lines.values())


def _share(lines: list[bool]) -> str:
    """Rounded down, so that 100% is all."""
    return f"{1000 * sum(lines) // len(lines) / 10:g}%"


def _changed_after(place: Path, moment: float) -> bool:
    with suppress(OSError):
        return place.stat().st_mtime > moment
    return False
