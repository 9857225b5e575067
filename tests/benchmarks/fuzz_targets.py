"""The parsers that `fuzz.py` tries, each with samples of good input and the errors that it declares."""

import importlib
import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from pydantic import BaseModel

from deepthink.agent.builder.patches import patched
from deepthink.agent.builder.replies import file_in
from deepthink.agent.journal import front
from deepthink.agent.journal.entry import parse_entry
from deepthink.agent.researching.arithmetic import slip_in
from deepthink.agent.researching.passages import cut
from deepthink.agent.researching.stock.mentions import mentions_in
from deepthink.agent.schedule.timing import Timing
from deepthink.agent.skills.library import Library
from deepthink.app.server.bodies import _parsed
from deepthink.app.server.dialects.anthropic import Anthropic
from deepthink.app.server.dialects.openai import OpenAI
from deepthink.app.window.widgets import blocks, typesetting
from deepthink.engine.documents.parse import parse
from deepthink.engine.documents.source import Source
from deepthink.engine.errors import DocumentError, InputError, ReplyError
from deepthink.engine.evidence.sentences import sentences
from deepthink.engine.evidence.support import broken_rule
from deepthink.engine.home import Home
from deepthink.engine.models import completion, structured
from deepthink.engine.models.calls import Request
from deepthink.engine.modes.export.mermaid import mermaid
from deepthink.engine.modes.export.svg import svg
from deepthink.engine.modes.modes import solved
from deepthink.engine.modes.solving import expressions, syntax
from deepthink.engine.reasoning.answers import AnswerType
from deepthink.engine.reasoning.constants import variations
from deepthink.engine.reasoning.likeness import are_alike
from deepthink.engine.reasoning.replies import fenced_blocks
from deepthink.engine.reasoning.tournaments.suite import cases_of, code_in, examples_in
from deepthink.engine.reasoning.tournaments.verdicts import verdict_in
from tests.benchmarks.fuzz_grammars import odd_input, scraps, with_formulas
from tests.support import documents


class Target(NamedTuple):
    """A sample is text, bytes, JSON as a dict, or a function that makes up text from a `Random`.

    `share` is its part of the time. With `has_deadline`, the product ends a slow call, so that is no finding.
    """

    parse: Callable
    samples: list
    declared: tuple = ()
    share: int = 1
    has_deadline: bool = False


class Decision(BaseModel):
    choice: int
    weights: list[float] = []


DECISIONS = [
    '<think>{"choice": 1}</think>Here:\n```json\n{"choice": 2, "weights": [0.5, 1e3], "a": "\\u00e9"}\n```',
    "{'choice': 3, weights: [1, 2,], // a remark\n 'more': {'a': [null, true]}}",
]
ANSWERS = [
    "So 3 * 4 = 12 [1].\n\n**Final answer:** \\boxed{\\frac{24}{2}} dollars, because it is so.",
    "The answer is 1,234.5 million (about 12%). Yes, it is true.",
    'Answer: twenty-one and 1/2, or 2e3\n```json\n[1, {"a": 2}]\n```',
]
VERDICTS = ['{"critique_a": "Fine.", "critique_b": "Slow.", "winner": "A"}', "A is clearer.\n**Winner:** B"]
CODE = [
    "Here is `main.py`:\n\n```python\n# file: main.py\nprint(1)\n```\n",
    "main.py\n<<<<<<< SEARCH\nprint(1)\n=======\nprint(2)\n>>>>>>> REPLACE\n",
    "--- a/main.py\n+++ b/main.py\n@@ -1,1 +1,1 @@\n-print(1)\n+print(2)\n",
    '{"files": [{"path": "main.py", "content": "print(3)"}]}',
]
ENTRIES = [
    "---\nformat: 1\nid: 12e345\nrun: 3fa9\nkind: explore\ntitle: 'Owls: 1'\n"
    "created: 2026-01-02T03:04:05+01:00\n"
    'status: done\ntags: [a, "b c"] # mine\nstarred: true\n---\n# Owls\n\nText.[^1]\n',
    "---\ntags:\n  - &a one\n  - *a\nabout: |\n  Two\n  lines\n"
    "map: {a: [1]}\ntag: #x #y\ncreated: 2026-01-02\n...\n",
]
SKILLS = [
    "---\nname: My skill\ndescription: Use it when: asked\ndisable-model-invocation: true\n---\nDo it.\n"
]
FORMULAS = ["2*x^2 - sqrt(y)/3.5e2 + if(a > 1, -b, 7)", "not (p and q) -> r or x <= 10"]
TEX = [
    r"It is $\frac{a^2}{\sqrt[3]{b_1}}$, not $5.",
    "$$\n\\begin{aligned} x &= \\sum_{i=1}^n i \\end{aligned}\n$$",
]
MARKDOWN = [
    *TEX,
    "> - a \\(x\\) **b** ![c](d)\n\n| a | $ b $ |\n|-|-|\n| 1<br>2 | &#36; |\n\n```py\nx\n```\n\\[y=1\\]",
]
FIGURES = [
    "Acme's share price rose 2% to $180.50 on 3 May 2026, and diluted EPS was (6.10) in Q1 FY2025.",
    "Beta: 1,25; volatility 30 percent; the 10-year Treasury yield is 420 basis points, or $5 billion.",
    "Sales rose from 200 to 250, or 25%. Of them 3 out of 12 (25%) were sold by Dr. A. Smith in 1932.",
]
PAGE = "# The bridge #\n\nIs it old? It is, as **we** [say](a) [1].\n\n- One\n\n| a | b |\n|-|-|\n| 1 | 2 |\n"
TIMES = ["weekdays at 7:30", "mon, wed and fri at 5pm, noon", "every 6 hours", "monthly on the 3rd"]
TIMES += ["*/15 9-17 1,L * 1-5", "0 0 29 2 *", "0 8 * * 5#3"]

PICTURE, SCHEMA = "data:image/png;base64,AAAA", {"type": "object", "properties": {"city": {"type": "string"}}}
SAMPLING = {"model": "m", "max_tokens": 9, "temperature": 1, "stream": True, "deepthink": {"depth": 0}}
OPENAI = SAMPLING | {
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": PICTURE}}]},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": [{"type": "text", "text": "Rain"}]},
    ],
    "tools": [{"type": "function", "function": {"name": "f", "parameters": SCHEMA}}],
    "tool_choice": {"type": "function", "function": {"name": "f"}},
    "response_format": {"type": "json_schema", "json_schema": {"name": "s", "schema": SCHEMA}},
    "stop": ["x"],
    "n": 2,
}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
PAPER = {"type": "document", "source": {"type": "content", "content": [{"type": "text", "text": "A"}]}}
ANTHROPIC = SAMPLING | {
    "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
    "messages": [
        {"role": "user", "content": [IMAGE, PAPER]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {"a": 1}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [IMAGE]}]},
    ],
    "tools": [{"name": "f", "input_schema": SCHEMA}],
    "tool_choice": {"type": "tool", "name": "f"},
    "thinking": {"type": "enabled", "budget_tokens": 1024},
    "stop_sequences": ["x"],
}


def decision(text):
    completion.tool_call("1", "f", text, Request("m", "", [], 1, False)).model_dump_json()
    structured.parse(Decision, text)


def answer(text):
    for name in (None, "string", "integer", "double", "boolean", "json"):
        with suppress(ReplyError):
            value = AnswerType(name, language="de" if len(text) % 2 else "en").read(text)
            json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
            are_alike(value, text), variations(text, "python", value)


def suite(text):
    return examples_in(text), code_in(text), cases_of(text)


def mode_input(text):
    for diagram in solved(*json.loads(text)).diagrams:
        svg(diagram), mermaid([diagram])


def code(text):
    return (
        fenced_blocks(text),
        file_in(text, "main.py"),
        patched({"main.py": "print(1)\n"}, text, ["main.py"]),
    )


def entry(text):
    parse_entry(text, Path(__file__))[0].model_dump_json()
    return front.with_tags(text, ["new"], {"a", "one"}), front.with_flag(text, "starred", False)


def skill_in(folder):
    (file := folder / "skills" / "mine" / "SKILL.md").parent.mkdir(parents=True)

    def skill(text):
        file.write_text(text, encoding="utf-8")
        return Library(Home(*[folder] * 5))

    return skill


def formula(text):
    syntax.parse(text, "formula")
    expressions.condition(text, "formula")


def tex(text):
    return [typesetting._draw(formula) for block in blocks.Blocks().of(text) for formula, _ in block.formulas]


def figures(text):
    for mark, is_row in ((".", False), (",", True)):
        list(mentions_in(text, mark, date(2026, 6, 1), is_row=is_row))


def prose(text):
    return sentences(text, "en"), slip_in(text, "en"), broken_rule(text, FIGURES[2], "en")


def timing(text):
    moment = datetime(2026, 10, 25, 0, 30, tzinfo=UTC)
    assert Timing.of(text, "Europe/Berlin").after(moment, moment) > moment


def document(data):
    documents.read(data).text.encode()


def sample_documents():
    """Those that the readers' own tests read."""
    samples = []

    def noting(source):
        # Some are readable only by their names, which a damaged copy does not keep.
        with suppress(DocumentError):
            if len(source.data) < 20_000 and parse(Source(source.data)):
                samples.append(source.data)
        return parse(source)

    with patch.object(documents, "parse", noting):
        for name in ("office", "data", "text", "webpage", "layout"):
            for title, test in vars(importlib.import_module(f"tests.engine.documents.test_{name}")).items():
                is_plain = title.startswith("test_") and not hasattr(test, "hypothesis")
                if is_plain and not inspect.signature(test).parameters:
                    test()
    office = importlib.import_module("tests.engine.documents.test_office")
    return [*dict.fromkeys(samples), office.as_xlsx(), office.as_xls(), office.as_ods()]


def targets(scratch):
    return {
        "decisions": Target(decision, DECISIONS, (ReplyError,)),
        "answers": Target(answer, [*ANSWERS, scraps]),
        "verdicts": Target(verdict_in, [*VERDICTS, scraps]),
        "suites": Target(suite, [scraps], (InputError,)),
        "code": Target(code, CODE),
        "entries": Target(entry, ENTRIES),
        "skills": Target(skill_in(scratch), SKILLS),
        "formulas": Target(formula, FORMULAS, (InputError,)),
        "modes": Target(mode_input, [with_formulas, odd_input], (InputError,), share=6, has_deadline=True),
        "markdown": Target(lambda text: blocks.Blocks().of(text), MARKDOWN),
        "tex": Target(tex, TEX, has_deadline=True),
        "figures": Target(figures, FIGURES),
        "prose": Target(prose, FIGURES),
        "passages": Target(lambda text: cut(text, (), (), "en"), [PAGE]),
        "schedules": Target(timing, TIMES, (InputError,)),
        "openai": Target(lambda text: OpenAI(_parsed(text.encode()), {}), [OPENAI], (InputError,)),
        "anthropic": Target(lambda text: Anthropic(_parsed(text.encode()), {}), [ANTHROPIC], (InputError,)),
        "documents": Target(document, sample_documents(), (DocumentError,), share=8),
    }
