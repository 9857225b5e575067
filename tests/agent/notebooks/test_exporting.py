"""Exports, as the tools that read them see them."""

import ast
import json
import re
import subprocess
from xml.etree import ElementTree

import nbformat
import networkx
import pytest
from markdown_it import MarkdownIt
from PySide6.QtSvg import QSvgRenderer

from deepthink.agent.notebooks.events import Thought
from deepthink.agent.notebooks.exporting import BUNDLES, FORMATS, Export, export_into, exported
from deepthink.agent.notebooks.notebook import Notebook
from deepthink.engine.errors import InputError, StorageError
from deepthink.engine.modes.modes import every_mode, solved
from tests.support.notebooks import AWKWARD, SIGNS, awkward_notebook

LINES = [line for text in AWKWARD for line in text.splitlines()]


def graphviz(source, kind):
    done = subprocess.run(["dot", f"-T{kind}"], input=source.encode(), capture_output=True, check=True)
    assert b"syntax" not in done.stderr
    return done.stdout.decode()


def text_in(xml):
    return " ".join(" ".join(ElementTree.fromstring(xml).itertext()).split())


def jupyter(source):
    nbformat.validate(notebook := nbformat.from_dict(json.loads(source)))
    return notebook


async def test_every_example_solves_with_no_warning_and_exports_in_every_format(engine):
    for name, mode in every_mode().items():
        solution = await engine.modes.solve(name, json.loads(json.dumps(mode.example)))
        assert solution.warnings == [], name
        notebook = Notebook.unsaved(mode.title, [Thought(mode=name, input=mode.example, solution=solution)])
        texts = {
            each: exported(notebook, each) for each in FORMATS if each != "modelica" or solution.modelica
        }
        assert all(map(str.strip, texts.values())), name
        assert all(text_in(texts[each]) for each in ("svg", "graphml", "html"))
        assert graphviz(texts["dot"], "canon") and jupyter(texts["jupyter"])
        assert Notebook.model_validate_json(texts["json"]) == notebook


def test_two_system_models_of_one_name_get_a_package_each():
    tank = {
        "model": {"stocks": {"water": 5}, "flows": [{"name": "leak", "rate": "water / 2", "source": "water"}]}
    }
    thought = Thought(solution=solved("systemsthinking", tank))
    assert exported(Notebook.unsaved("One", [thought]), "modelica").startswith("model ")
    both = exported(Notebook.unsaved("Two", [thought, thought]), "modelica")
    assert re.findall(r"package (\w+)", both) == ["Notebook", "Thought1", "Thought2"]
    assert both.count("der(water)") == 2


@pytest.mark.parametrize("name", ["svg", "html", "graphml", "dot", "markdown"])
def test_awkward_text_comes_out_as_it_went_in(name):
    source = exported(awkward_notebook(), name)
    if name == "markdown":
        page = MarkdownIt("commonmark", {"xhtmlOut": True}).enable("table").render(source)
        source = re.sub(r"<pre>.*?</pre>", "", f"<div>{page}</div>", flags=re.DOTALL)
        assert source.count("<h1>") == 1 and "<ol" not in source and source.count("<table>") == 2
    source = graphviz(source, "svg") if name == "dot" else source
    assert [line for line in LINES if line not in text_in(source)] == []
    assert "<i>" not in source and "\x1b" not in source


def test_qt_draws_the_svg_and_networkx_reads_the_graphml():
    notebook = awkward_notebook()
    assert QSvgRenderer(exported(notebook, "svg").encode()).isValid()
    graph = networkx.parse_graphml(exported(notebook, "graphml", 3))
    assert [data["label"] for _, data in graph.nodes(data=True)] == AWKWARD
    assert graph.number_of_edges() == 7 and graph.nodes["d0n2"]["end"] == 4


def test_a_jupyter_cell_holds_the_input_as_python():
    notebook = awkward_notebook()
    cells = [cell.source for cell in jupyter(exported(notebook, "jupyter")).cells if cell.cell_type == "code"]
    (call,) = (ast.parse(each).body[0].value for each in cells if each.startswith("think("))
    assert ast.literal_eval(call.args[1]) == notebook.thoughts[0].input


@pytest.mark.parametrize("name", ["latex", "tikz"])
def test_latex_has_no_sign_that_it_would_obey(name):
    preamble, body = exported(awkward_notebook(), name).split(r"\begin{document}")
    assert r"a\_b 5\% \& \textless{}i\textgreater{}x\textless{}/i\textgreater{} \textquotedbl{}q" in body
    bare = re.sub(r"\\[^a-zA-Z]|%\n", "", body)
    assert not re.search(r"[_%#$^~]|\\N", bare) and bare.count("{") == bare.count("}")
    assert all(f"{{{ord(each):04X}}}" in preamble for each in "П你α≤")


def test_a_diagram_keeps_its_kind_where_the_format_has_it():
    notebook = awkward_notebook()
    kinds = [exported(notebook, "mermaid", at).split()[0] for at in (1, 2, 3, None)]
    assert kinds == ["flowchart", "stateDiagram-v2", "gantt", "flowchart"]
    assert re.findall(r"@start(\w+)", exported(notebook, "plantuml")) == ["uml", "uml", "gantt", "uml"]
    assert SIGNS not in exported(notebook, "mermaid") + exported(notebook, "plantuml")
    with pytest.raises(InputError, match="no diagram 5"):
        exported(notebook, "svg", 5)
    with pytest.raises(InputError, match="system models"):
        exported(notebook, "modelica")


def test_a_bundle_writes_nothing_if_one_of_its_files_is_there(tmp_path):
    notebook = Notebook.unsaved("../Plan: B", [Thought(text="One.")])
    (mine := tmp_path / "plan-b.json").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        Export(bundle="academic", out=tmp_path).write(notebook)
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"
    assert [each.name for each in export_into(notebook, tmp_path, "minimal")] == [
        "plan-b-2.md",
        "plan-b-2.json",
    ]
    written = Export(bundle="academic", out=tmp_path, overwrite=True).write(notebook)
    assert [each.suffix for each in written] == [".tex", ".md", ".json"] and "One." in mine.read_text()
    assert all(export_into(notebook, tmp_path / name, name) for name in BUNDLES)


def test_a_failed_write_leaves_no_empty_files(tmp_path, monkeypatch):
    def refuse(path, _content):
        raise StorageError(f"The disk that holds {path} is full.")

    monkeypatch.setattr("deepthink.agent.notebooks.exporting.write_atomically", refuse)
    with pytest.raises(StorageError):
        Export(bundle="minimal", out=tmp_path).write(Notebook(title="Empty"))
    assert list(tmp_path.iterdir()) == []
