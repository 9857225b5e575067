"""What a notebook's document says, in order, in plain text."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from deepthink.agent.notebooks.events import MAIN, Thought
from deepthink.agent.notebooks.notebook import Notebook
from deepthink.agent.notebooks.summary import Summary
from deepthink.engine.errors import InputError
from deepthink.engine.modes.diagram import Diagram
from deepthink.engine.modes.export.tidy import line, plain
from deepthink.engine.modes.mode import Solution, Table
from deepthink.engine.modes.modes import mode_named
from deepthink.engine.modes.solving.numbers import fine_figure

_JSON_WIDTH = 84
_INPUTS = {
    "user": "The input:",
    "agent": "The input, as the agent stated it:",
    "model": "The input, as the model stated it. The result is only as right as this is:",
    "template": "The example's input:",
}


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Paragraph:
    """It may have line ends. A `note` is about the document, and a `result` is what code worked out."""

    text: str
    role: Literal["plain", "note", "result", "warning"] = "plain"


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Grid:
    """A table whose cells are text, and whose rows are as long as its header."""

    title: str
    header: list[str]
    rows: list[list[str]]
    are_numbers: list[bool]

    @classmethod
    def of(cls, table: Table) -> "Grid":
        width = max(1, len(table.header), *map(len, table.rows))
        given: list[Sequence[object]] = [table.header, *table.rows]
        header, *rows = ([*row, *[None] * (width - len(row))] for row in given)
        are_numbers = [
            all(type(row[at]) in (int, float) or not row[at] for row in rows) for at in range(width)
        ]
        return cls(
            line(table.title), list(map(_cell, header)), [list(map(_cell, row)) for row in rows], are_numbers
        )


@dataclass(frozen=True)
class Input:
    mode: str
    data: dict[str, Any]
    solution: Solution

    @property
    def text(self) -> str:
        return pretty(self.data)


Block = Heading | Paragraph | Bullets | Grid | Input | Diagram


def blocks_of(notebook: Notebook) -> list[Block]:
    """A thought that was revised keeps its text and its result's sentence, and no more."""
    facts = [f"Notebook {notebook.run}" if notebook.run else "", f"{notebook.created.astimezone():%Y-%m-%d}"]
    facts += [f"Tags: {', '.join(notebook.tags)}"] * bool(notebook.tags)
    blocks: list[Block] = [
        Heading(line(notebook.title), 1),
        Paragraph(" | ".join(filter(None, facts)), "note"),
    ]
    if len(notebook.thoughts) == 1 and notebook.run is None:
        return [*blocks, *of_thought(notebook.thoughts[0])]
    summary, revised = Summary.of(notebook), notebook.revised
    blocks += [
        Heading("Summary", 2),
        Paragraph(summary.lead),
        *[Bullets(summary.points)] * bool(summary.points),
    ]
    blocks += [notebook.map] * (len(notebook.thoughts) > 1)
    blocks += _switches(notebook, 0)
    for thought in notebook.thoughts:
        blocks.append(Heading(f"Thought {thought.number}{': ' * bool(kind := kind_of(thought))}{kind}", 2))
        blocks += [Paragraph(links, "note")] if (links := _links(thought, revised)) else []
        if thought.number in revised:
            blocks += _paragraphs(thought.text) + [Paragraph(plain(thought.gist))] * bool(thought.solution)
        else:
            blocks += of_thought(thought)
        blocks += _switches(notebook, thought.number)
    return blocks


def for_a_reply(drafts: Sequence[Thought], *, inputs: Sequence[str] = ("model",)) -> list[Block]:
    """The results alone, the merged one first. `inputs` are the authors whose input is shown too."""
    blocks: list[Block] = []
    for draft in sorted((each for each in drafts if each.solution), key=lambda each: not each.merge):
        shown = draft.model_copy(update={"text": "", "input": draft.input if draft.by in inputs else None})
        blocks += [
            Heading(kind_of(draft), 3),
            *(each for each in of_thought(shown) if not isinstance(each, Diagram)),
        ]
    return blocks


def of_thought(thought: Thought) -> Iterator[Block]:
    yield from _paragraphs(thought.text)
    if (solution := thought.solution) is None:
        return
    yield Paragraph(plain(solution.summary), "result")
    if not (solution.computed or thought.merge):
        yield Paragraph("Nothing was computed: only the structure was checked.", "note")
    yield from (Paragraph(plain(each), "warning") for each in thought.warnings)
    if findings := [line(each) for each in solution.findings if line(each) not in line(solution.summary)]:
        yield Bullets(findings)
    yield from map(Grid.of, solution.tables)
    yield from solution.diagrams
    if thought.mode and thought.input is not None:
        yield from (Paragraph(_INPUTS[thought.by], "note"), Input(thought.mode, thought.input, solution))


def pretty(value: object, indent: str = "", taken: int = 0) -> str:
    """JSON in which whatever fits on a line stays on one."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(indent) + taken + len(flat) <= _JSON_WIDTH or not isinstance(value, dict | list) or not value:
        return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in flat)
    inner, (opening, closing) = f"{indent}  ", "{}" if isinstance(value, dict) else "[]"
    pairs = (
        [(f"{pretty(key)}: ", value[key]) for key in value]
        if isinstance(value, dict)
        else [("", each) for each in value]
    )
    body = ",\n".join(f"{inner}{key}{pretty(each, inner, len(key))}" for key, each in pairs)
    return f"{opening}\n{body}\n{indent}{closing}"


def kind_of(thought: Thought) -> str:
    if thought.merge:
        return f"Merged by {thought.merge}"
    try:
        return mode_named(thought.mode).title if thought.mode else ""
    except InputError:
        # Its plugin is gone, and the notebook must still be readable.
        return thought.mode or ""


def _links(thought: Thought, revised: dict[int, int]) -> str:
    links = [
        thought.by == "template" and "A template.",
        thought.branch != MAIN and f"In the branch {thought.branch}, after thought {thought.after}.",
        thought.revises and f"Revises thought {thought.revises}.",
        thought.merges and f"Merges thoughts {', '.join(map(str, thought.merges))}.",
        thought.number in revised and f"Revised by thought {revised[thought.number]}.",
    ]
    return " ".join(each for each in links if isinstance(each, str))


def _switches(notebook: Notebook, after: int) -> list[Block]:
    return [
        Paragraph(line(f"Switched to the {each.mode} mode. {each.reason}"), "note")
        for each in notebook.switches
        if each.after == after and (after or each.reason)
    ]


def _paragraphs(text: str) -> list[Block]:
    return [Paragraph(each) for each in map(plain, text.replace("\r\n", "\n").split("\n\n")) if each]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else fine_figure(value) if isinstance(value, float) else line(str(value))
