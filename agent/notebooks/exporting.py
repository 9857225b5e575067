"""The formats and bundles of a notebook, and writing them so that no file is overwritten unasked."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from deepthink.agent.journal.folder import slug_of
from deepthink.agent.notebooks.documents.html import html
from deepthink.agent.notebooks.documents.jupyter import jupyter
from deepthink.agent.notebooks.documents.latex import latex
from deepthink.agent.notebooks.documents.markdown import markdown
from deepthink.agent.notebooks.documents.text import text
from deepthink.agent.notebooks.notebook import Notebook
from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded, is_device_name, write_atomically, writing_to
from deepthink.engine.modes.diagram import Diagram
from deepthink.engine.modes.export.dot import dot
from deepthink.engine.modes.export.graphml import graphml
from deepthink.engine.modes.export.mermaid import mermaid
from deepthink.engine.modes.export.plantuml import plantuml
from deepthink.engine.modes.export.svg import sheet
from deepthink.engine.modes.export.tikz import tikz


@dataclass(frozen=True)
class Format:
    """It holds either the whole `document`, or only the `diagrams`."""

    title: str
    suffix: str
    document: Callable[[Notebook], str] | None = None
    diagrams: Callable[[Sequence[Diagram]], str] | None = None


def _models(notebook: Notebook) -> dict[int, str]:
    return {
        each.number: each.solution.modelica
        for each in notebook.standing
        if each.solution and each.solution.modelica
    }


def _modelica(notebook: Notebook) -> str:
    """Several models may share a name, so each gets a package."""
    models = _models(notebook)
    if not models:
        raise InputError(
            "Modelica is for system models, and there is none here; give the systemsthinking mode a `model` "
            "of stocks and flows."
        )
    if len(models) == 1:
        return f"{models.popitem()[1].rstrip()}\n"
    packages = (
        f"package Thought{at}\n{indent(each.rstrip(), '  ')}\nend Thought{at};\n"
        for at, each in models.items()
    )
    return f"package Notebook\n{indent(''.join(packages), '  ')}end Notebook;\n"


FORMATS = {
    "markdown": Format("Markdown", ".md", markdown),
    "latex": Format("LaTeX", ".tex", latex),
    "json": Format("JSON", ".json", lambda notebook: notebook.model_dump_json(indent=2) + "\n"),
    "html": Format("HTML", ".html", html),
    "jupyter": Format("Jupyter", ".ipynb", jupyter),
    "ascii": Format("Plain text", ".txt", text),
    "mermaid": Format("Mermaid", ".mmd", diagrams=mermaid),
    "dot": Format("Graphviz DOT", ".dot", diagrams=dot),
    "svg": Format("SVG", ".svg", diagrams=sheet),
    "tikz": Format("TikZ", ".tikz", diagrams=tikz),
    "graphml": Format("GraphML", ".graphml", diagrams=graphml),
    "plantuml": Format("PlantUML", ".puml", diagrams=plantuml),
    "modelica": Format("Modelica", ".mo", _modelica),
}
BUNDLES = {
    "academic": ("latex", "markdown", "json"),
    "presentation": ("mermaid", "html", "ascii"),
    "documentation": ("markdown", "html", "svg", "plantuml"),
    "archive": tuple(FORMATS),
    "minimal": ("markdown", "json"),
}


@dataclass(frozen=True)
class Export:
    """A `format` or a `bundle`, and where it goes. With no `out`, a format is only printed.

    `out` is a folder for a bundle, and if it is one or ends in a slash.
    `diagram` picks one, counted from 1.
    """

    format: str | None = None
    bundle: str | None = None
    out: str | Path | None = None
    diagram: int | None = None
    overwrite: bool = False

    @property
    def name(self) -> str:
        """Of the format or the bundle. This checks the choice, and so can be asked before any work."""
        if self.bundle is None:
            return format_named(self.format or (self._file and self._file.suffix) or "markdown")
        if self.format or self.diagram is not None:
            raise InputError(
                "A bundle has its own formats and all the diagrams; leave out --format and --diagram."
            )
        if self.bundle not in BUNDLES:
            raise InputError(f"There is no bundle “{self.bundle}”; choose one of {', '.join(BUNDLES)}.")
        return self.bundle

    def check(self) -> None:
        if self.name and self._file:
            _refuse_taken([self._file], self.overwrite)

    def text(self, notebook: Notebook) -> str:
        return exported(notebook, self.name, self.diagram)

    def write(self, notebook: Notebook) -> list[Path]:
        if self._file:
            return _write({self._file: self.text(notebook)}, self.overwrite)
        endings = (
            _bundled(notebook, self.name) if self.bundle else {FORMATS[self.name].suffix: self.text(notebook)}
        )
        return _write(_named(expanded(self.out or ""), _stem(notebook), endings), self.overwrite)

    @property
    def _file(self) -> Path | None:
        if not self.out or self.bundle or str(self.out).endswith(("/", os.sep)):
            return None
        with writing_to(path := expanded(self.out)):
            return None if path.is_dir() else path


def format_named(name: str) -> str:
    """By its name, or by the ending of its files."""
    wanted = name.lower().removeprefix(".")
    others = {"text": "ascii", "gv": "dot", "htm": "html"} | {
        each.suffix[1:]: key for key, each in FORMATS.items()
    }
    if (wanted := others.get(wanted, wanted)) not in FORMATS:
        raise InputError(f"There is no format “{name}”; give --format one of {', '.join(FORMATS)}.")
    return wanted


def exported(notebook: Notebook, name: str, diagram: int | None = None) -> str:
    chosen, diagrams = FORMATS[format_named(name)], notebook.diagrams
    if chosen.document:
        if diagram is not None:
            raise InputError(f"{chosen.title} holds the whole notebook; leave out --diagram.")
        return chosen.document(notebook)
    if diagram is not None and not 1 <= diagram <= len(diagrams):
        titles = ", ".join(f"{number} ({each.title})" for number, each in enumerate(diagrams, 1))
        raise InputError(f"There is no diagram {diagram}; choose among {titles}.")
    assert chosen.diagrams is not None
    return chosen.diagrams(diagrams if diagram is None else [diagrams[diagram - 1]])


def export_into(notebook: Notebook, folder: Path, name: str) -> list[Path]:
    """A format or a bundle, under a name that no file in the folder has."""
    endings = (
        _bundled(notebook, name) if name in BUNDLES else {FORMATS[name].suffix: exported(notebook, name)}
    )
    choices = (
        _named(folder, _stem(notebook) + f"-{count}" * (count > 1), endings) for count in itertools.count(1)
    )
    return _write(next(files for files in choices if not any(map(os.path.lexists, files))), overwrite=False)


def _bundled(notebook: Notebook, bundle: str) -> dict[str, str]:
    """The text for each ending of a file's name."""

    def files(name: str) -> Iterator[tuple[str, str]]:
        suffix, count = FORMATS[name].suffix, len(notebook.diagrams)
        # A Mermaid file has one kind of diagram, and a Gantt chart should stay one.
        if name == "mermaid" and count > 1:
            yield from ((f".{at}{suffix}", exported(notebook, name, at)) for at in range(1, count + 1))
        elif name != "modelica" or _models(notebook):
            yield suffix, exported(notebook, name)

    return dict(pair for name in BUNDLES[bundle] for pair in files(name))


def _stem(notebook: Notebook) -> str:
    stem = slug_of(notebook.title)
    return f"notebook-{stem}" if is_device_name(stem) else stem


def _named(folder: Path, stem: str, endings: Mapping[str, str]) -> dict[Path, str]:
    return {folder / f"{stem}{ending}": content for ending, content in endings.items()}


def _refuse_taken(paths: Sequence[Path], overwrite: bool) -> None:
    for path in filter(os.path.lexists, paths):
        if not path.is_file():
            raise InputError(f"{path} is there, and is no ordinary file; choose another place with --out.")
        if not overwrite:
            raise InputError(f"{path} already exists; choose another place with --out, or add --overwrite.")


def _write(files: Mapping[Path, str], overwrite: bool) -> list[Path]:
    """Each new name is claimed before any is written, and a failure takes the new files away again."""
    _refuse_taken(list(files), overwrite)
    with ExitStack() as undoing:
        for path in files:
            if not (overwrite and os.path.lexists(path)):
                with writing_to(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.touch(exist_ok=False)
                undoing.callback(path.unlink, missing_ok=True)
        for path, content in files.items():
            write_atomically(path.resolve(), content)
        undoing.pop_all()
    return [path.resolve() for path in files]
