"""A project's dependencies. Installing them is the only thing that a build needs the network for."""

import asyncio
import json
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress

from deepthink.agent.builder.design import MANIFESTS, Design, Kind
from deepthink.agent.builder.project import Project
from deepthink.agent.builder.python_source import is_standard
from deepthink.agent.flows.runner import Verdict
from deepthink.agent.flows.shell import Shell
from deepthink.agent.workspace.toolchains import PYTHON, needed
from deepthink.agent.workspace.workspace import Workspace
from deepthink.engine.errors import ToolError
from deepthink.engine.runs.requests import Request
from deepthink.engine.text import shorten

OWN_PYTHON = ".venv/Scripts/python" if sys.platform == "win32" else ".venv/bin/python"

_SECONDS = 900
# A name and versions, and so no address, path or option.
_PLAIN = {
    "python": re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w, -]+\])?( *[<>=!~]=? *[\w.*+]+,?)*(?<!\.whl)", re.ASCII),
    "node": re.compile(r"(@[\w.-]+/)?\w[\w.-]*(@[\w^~<>=*][\w.^~<>=*| -]*)?", re.ASCII),
}
_IN_NODE = {
    *("assert", "child_process", "crypto", "events", "fs", "http", "https", "os", "path", "process"),
    *("readline", "stream", "url", "util"),
}
_TEST_RUNNERS = {"pytest", "jest", "mocha"}


def manifest_of(design: Design) -> dict[str, str]:
    """The file that lists its packages, less those that come with the language."""
    names = [each.strip() for each in design.packages if each.strip() not in _TEST_RUNNERS]
    if design.kind == "python":
        names = [each for each in names if _PLAIN["python"].fullmatch(each) and not is_standard(each)]
        return {MANIFESTS["python"]: "".join(f"{each}\n" for each in names)} if names else {}
    if design.kind == "web":
        return {}
    names = [each for each in names if _PLAIN["node"].fullmatch(each) and each not in _IN_NODE]
    split = [(each[0] + each[1:].partition("@")[0], each[1:].partition("@")[2] or "*") for each in names]
    scripts = {"start": shlex.join(["node", design.entry]), "test": "node --test"}
    package = {"private": True, "main": design.entry, "scripts": scripts, "dependencies": dict(split)}
    return {MANIFESTS["node"]: json.dumps(package, indent=2) + "\n"}


def packages_in(kind: Kind, files: Mapping[str, str]) -> list[str]:
    text = files.get(MANIFESTS.get(kind, ""), "")
    if kind == "python":
        return [line for each in text.splitlines() if (line := each.partition("#")[0].strip())]
    with suppress(ValueError, AttributeError, RecursionError):
        groups = [each for name, each in json.loads(text).items() if name.lower().endswith("dependencies")]
        return [f"{name}@{version}" for group in groups for name, version in group.items()]
    return []


def installing(kind: Kind) -> list[list[str]]:
    if kind == "node":
        return [["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]]
    return [[PYTHON, "-m", "venv", ".venv"], [OWN_PYTHON, "-m", "pip", "install", "-r", MANIFESTS["python"]]]


async def install(project: Project, kind: Kind, packages: list[str], path: str) -> Verdict:
    """Once for each list of packages. A refusal is a fault like any other, so a repair may drop them."""
    bench, done = project.bench, f"{project.path}/installed"
    if await bench.run.has_begun(done, packages):
        return Verdict(ok=True, text="")
    if odd := [each for each in packages if not _PLAIN[kind].fullmatch(each)]:
        return Verdict(
            ok=False, text=f"“{shorten(odd[0], 80)}” in {MANIFESTS[kind]} is not a package's name."
        )
    await asyncio.to_thread(needed, installing(kind)[0][0], project.workspace)
    if not await _may_install(project, kind, packages):
        text = f"Installing was not approved; do without {', '.join(packages)}, also in {MANIFESTS[kind]}."
        return Verdict(ok=False, text=text)
    online = await asyncio.to_thread(Workspace, project.workspace.folders, bench.engine.home, network=True)
    for number, command in enumerate(installing(kind), 1):
        verdict = await Shell(bench, online).must_pass(command, _SECONDS, "read", f"{path}/install{number}")
        if not verdict.ok and "ensurepip" in verdict.output:
            raise ToolError(
                "This computer's Python cannot make a .venv; install python3-venv, and try again."
            )
        if not verdict.ok:
            return verdict
    await bench.run.keep(done, packages, list[str])
    return Verdict(ok=True, text=f"Installed {', '.join(packages)}.")


async def _may_install(project: Project, kind: Kind, packages: list[str]) -> bool:
    bench, approved = project.bench, f"{project.path}/approved"
    if project.workspace.network or await bench.run.has_begun(approved, packages):
        return True
    request = Request(
        kind="command",
        action="Use the network to install packages that the model chose",
        origin="PyPI" if kind == "python" else "the npm registry",
        values={"packages": ", ".join(packages), "folder": str(project.workspace.root)},
    )
    if is_approved := bool(bench.consent and await bench.consent(request)):
        await bench.run.keep(approved, packages, list[str])
    return is_approved
